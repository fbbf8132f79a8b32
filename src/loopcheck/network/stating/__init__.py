"""A closed-loop network, and reading one from a file."""
