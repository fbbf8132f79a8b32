"""Backward induction by numbers, on many plays at once."""
