"""A plan, and its audit."""
