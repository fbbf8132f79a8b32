"""The set of claims, and the published files that they rest on."""

from collections.abc import Iterable

from loopcheck.ledger import ClaimSet

CLAIMS = ClaimSet()

PLAIN = ("table-2.yml", "simulations.csv")  # simulations 1 to 4
SUBSIDISED = ("table-3.yml", "simulations.csv")  # simulation 5


def listed(items: Iterable[object]) -> str:
    """Join items for a finding."""
    return ", ".join(map(str, items)) or "none"
