"""A model of agents as it is stated: its keys, names, formulas and parameters."""
