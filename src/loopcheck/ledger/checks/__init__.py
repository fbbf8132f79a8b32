"""The kinds of check. Each states one simple thing about a paper's models, and runs to a `Trial`."""
