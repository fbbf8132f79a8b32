"""The ledger: each published claim, what we compute for it, and the verdict that CI holds it to."""

from loopcheck.ledger.claims import ClaimSet, Entry, Outcome, accept, check, read_ledger
from loopcheck.ledger.verdicts import MEANINGS, Finding, Verdict, agrees, holds, rounding

__all__ = [
    "MEANINGS",
    "ClaimSet",
    "Entry",
    "Finding",
    "Outcome",
    "Verdict",
    "accept",
    "agrees",
    "check",
    "holds",
    "read_ledger",
    "rounding",
]
