"""The one set that the chapter's claims register with."""

from loopcheck.ledger import ClaimSet

CLAIMS = ClaimSet()
SOLVED = ("network.yml", "experiments.yml")  # what any solved scenario rests on
