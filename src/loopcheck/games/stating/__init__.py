"""A game as it is typed, and the equations that follow from it."""
