"""A game's tables and LaTeX."""
