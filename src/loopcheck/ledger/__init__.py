"""The ledger: each published claim, what we compute for it, and the verdict that CI holds it to."""

from loopcheck.ledger.claims import ClaimSet
from loopcheck.ledger.verdicts import Finding, Verdict, agrees, holds, rounding

__all__ = ["ClaimSet", "Finding", "Verdict", "agrees", "holds", "rounding"]
