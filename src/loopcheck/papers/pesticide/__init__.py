"""Pesticide waste: a return register, a ranking of factors and a four-tier collection network.

Li and Huang, Sustainability 10(10), 3622 (2018).
"""

from loopcheck.papers.pesticide.claims import CLAIMS
from loopcheck.papers.pesticide.study import Study

__all__ = ["CLAIMS", "Study"]
