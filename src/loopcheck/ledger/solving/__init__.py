"""A paper's models, at the points that its claims ask about."""
