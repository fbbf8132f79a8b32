"""A claim about the words that describe a simulation."""

from collections.abc import Sequence

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.agri_waste.claims.registry import CLAIMS, listed
from loopcheck.papers.agri_waste.study import Study

STRATEGIES = ("refuse", "optimise")  # where the share is 0 and 1


@CLAIMS.claim("agri-simulation-2-strategies", rests_on=["outcomes.csv", "stability.yml"])
def strategies_2(study: Study) -> Finding:
    end, said = study.published.end(2), study.published.outcomes[2]
    meant = [STRATEGIES[share] for share in end]

    def named(words: Sequence[str]) -> Finding:
        agreed = list(words) == meant
        computed = "the words agree" if agreed else f"the words do not agree, since {end} is {listed(meant)}"
        return Finding(f"{end} is {listed(words)}", computed, holds(agreed, otherwise=Verdict.INCONSISTENT))

    return repaired(
        lambda: named([said["reprocessor"], said["recycler"]]),
        "the words are those that section 5.2 (2) has for the same point",
        lambda: named(study.published.stability.propositions[2].strategies),
    )
