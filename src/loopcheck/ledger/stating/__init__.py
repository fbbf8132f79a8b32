"""From a paper's folder to its checks."""
