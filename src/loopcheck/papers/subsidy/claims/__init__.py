"""The functions that compute the chapter's claims. `data/subsidy/claims.yml` holds their words."""

from loopcheck.papers.subsidy.claims import model, policies, table3  # noqa: F401  # each registers its claims
from loopcheck.papers.subsidy.claims.register import CLAIMS

__all__ = ["CLAIMS"]
