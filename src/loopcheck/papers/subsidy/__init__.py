"""Three subsidies in a closed-loop network: Systems 11(3), 126."""

from loopcheck.papers.subsidy.claims import CLAIMS
from loopcheck.papers.subsidy.study import Study

__all__ = ["CLAIMS", "Study"]
