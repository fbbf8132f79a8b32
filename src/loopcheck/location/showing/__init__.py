"""Maps and charts of a plan."""
