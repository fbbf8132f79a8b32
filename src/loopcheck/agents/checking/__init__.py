"""Whether a solution of the conditions is an equilibrium, whether it is unique, and how it moves."""
