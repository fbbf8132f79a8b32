"""Closed forms: backward induction in SymPy, for the bounds, constraints and kinks that bind at one play."""
