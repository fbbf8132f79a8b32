"""Trajectories: where they end, and what tips them."""
