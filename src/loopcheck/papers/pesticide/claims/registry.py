"""The set that the claims join, and the published files that they rest on."""

from loopcheck.ledger import ClaimSet

CLAIMS = ClaimSet()
TABLES = ("table-1.csv", "table-2.csv")
DISTRICT = (*TABLES, "sites.yml")
