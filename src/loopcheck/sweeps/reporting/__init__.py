"""The folder of a sweep: its table, its page and what is already done."""
