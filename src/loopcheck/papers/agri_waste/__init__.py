"""Chapter 1: a recycler and a reprocessor of agricultural waste, in an evolutionary game."""

from loopcheck.papers.agri_waste.claims import CLAIMS
from loopcheck.papers.agri_waste.study import Study

__all__ = ["CLAIMS", "Study"]
