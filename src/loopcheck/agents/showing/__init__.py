"""A model of agents in LaTeX, and its flows as a figure."""
