"""From a problem to its cheapest plan, or to the reason that there is none."""
