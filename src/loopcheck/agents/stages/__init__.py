"""Games in which some agents move first, and the closed forms of small models."""
