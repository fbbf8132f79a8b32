"""The paper's claims. Importing each module registers its own."""

from loopcheck.papers.pesticide.claims import methods, network, practice, tables, weights
from loopcheck.papers.pesticide.claims.registry import CLAIMS

__all__ = ["CLAIMS", "methods", "network", "practice", "tables", "weights"]
