"""Maps and charts of a plan, and files for other programs."""
