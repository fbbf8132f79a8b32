"""Claims about the five simulations."""

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.agri_waste.claims.registry import CLAIMS, PLAIN, listed
from loopcheck.papers.agri_waste.leaders import Race
from loopcheck.papers.agri_waste.study import Study

STRATEGIES = ("refuse", "optimise")  # where the share is 0 and 1


@CLAIMS.claim("agri-simulation-2-strategies", rests_on=["outcomes.csv"])
def strategies_2(study: Study) -> Finding:
    said, end = (
        [study.published.outcomes[2][firm] for firm in ("reprocessor", "recycler")],
        study.published.end(2),
    )
    meant = [STRATEGIES[share] for share in end]
    verdict = holds(said == meant, otherwise=Verdict.INCONSISTENT)
    return Finding(f"{end} is {listed(said)}", f"{end} is {listed(meant)}", verdict)


@CLAIMS.claim("agri-leader-4", rests_on=[*PLAIN, "outcomes.csv"])
def leader_4(study: Study) -> Finding:
    race, printed = Race(study.game(4), study.settled), study.published.outcomes[4]["leader"]
    rates = dict(zip(("reprocessor", "recycler"), race.rates, strict=True))
    faster = rates[printed] > min(rates.values()) > 0
    computed = "final rates: " + listed(f"{firm} {rate:g}" for firm, rate in rates.items())
    computed += f"; first from the assumed start: {race.leader}"
    return Finding(f"the {printed} leads", computed, holds(faster))
