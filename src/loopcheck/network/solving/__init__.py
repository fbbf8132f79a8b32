"""From the conditions to an equilibrium."""
