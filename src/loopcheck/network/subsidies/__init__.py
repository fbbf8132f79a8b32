"""How an equilibrium moves with the subsidies, and the best mix of them."""
