"""Judgments, as single matrices and as networks."""
