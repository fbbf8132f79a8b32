"""From objectives to conditions, once for each family, and from conditions to a solution."""
