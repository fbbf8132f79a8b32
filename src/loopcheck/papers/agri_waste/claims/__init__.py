"""The paper's claims. Importing each module registers those that it computes."""

from loopcheck.papers.agri_waste.claims import conclusions, equations, simulations, stability
from loopcheck.papers.agri_waste.claims.registry import CLAIMS

__all__ = ["CLAIMS", "conclusions", "equations", "simulations", "stability"]
