"""A siting problem, and reading one from files."""
