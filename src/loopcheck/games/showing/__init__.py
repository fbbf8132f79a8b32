"""A game's figures, tables and LaTeX."""
