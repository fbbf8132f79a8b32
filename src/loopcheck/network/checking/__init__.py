"""How far an equilibrium, or a printed table, can be trusted."""
