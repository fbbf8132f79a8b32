"""The two textbook methods that came before the mixed-integer model."""
