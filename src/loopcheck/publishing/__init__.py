"""Building the book: regenerate every result, check it against the ledger, and write the site."""
