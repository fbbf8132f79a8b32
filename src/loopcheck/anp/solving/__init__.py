"""From judgments to weights, and how firm those are."""
