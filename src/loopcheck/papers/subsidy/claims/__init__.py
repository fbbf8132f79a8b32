"""The claims that `data/subsidy/claims.yml` cannot state as data."""

from loopcheck.papers.subsidy.claims import equations, model, table3  # noqa: F401  # each registers claims
from loopcheck.papers.subsidy.claims.register import CLAIMS

__all__ = ["CLAIMS"]
