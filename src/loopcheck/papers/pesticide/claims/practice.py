"""Claims about what happened in the district. No model can test them: each needs a measurement."""

from functools import partial

from loopcheck.ledger import Finding, Verdict
from loopcheck.papers.pesticide.claims.registry import CLAIMS
from loopcheck.papers.pesticide.study import Study

# For each claim, the paper's words and what a test would need.
NEEDS = {
    "trial": ('"achieved remarkable results"', "return rates before and during the trial"),
    "market": ('"were welcomed by the market"', "the prices, sales or answers from the market research"),
    "benefits": (
        "four ecological and three social benefits",
        "a measure of each, with and without the scheme",
    ),
}


def _unmeasured(name: str, _: Study) -> Finding:
    printed, needed = NEEDS[name]
    return Finding(printed, f"nothing: a test needs {needed}", Verdict.NOT_CHECKABLE)


for _name in NEEDS:
    CLAIMS.claim(f"pesticide-{_name}", rests_on=())(partial(_unmeasured, _name))
