"""The paper's claims. Importing each module registers its own."""

from loopcheck.papers.pesticide.claims import methods, network, tables, weights
from loopcheck.papers.pesticide.claims.registry import CLAIMS

__all__ = ["CLAIMS", "methods", "network", "tables", "weights"]
