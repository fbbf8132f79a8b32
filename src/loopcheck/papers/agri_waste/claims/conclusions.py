"""Claims about what a subsidy does, and the paper's conclusions."""

import numpy as np

from loopcheck import games
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.agri_waste.claims.registry import CLAIMS, PLAIN, SUBSIDISED
from loopcheck.papers.agri_waste.policy import BOTH
from loopcheck.papers.agri_waste.study import Study


def _threshold(game: games.Game, rate: str, other: str) -> float:
    """The growth rate above which (1, 1) is stable, with the other firm's at the top of its range."""
    ranges = games.stable_ranges(game.with_parameters({other: 1}), rate)
    return float(ranges["above"][ranges["corner"] == str(BOTH)].min())


@CLAIMS.claim("agri-conclusion-1", rests_on=PLAIN)
def conclusion_1(study: Study) -> Finding:
    found = {
        rate: _threshold(study.game(1), rate, other)
        for rate, other in (("gamma", "theta"), ("theta", "gamma"))
    }
    needs = " and ".join(f"{rate} > {threshold:.4f}" for rate, threshold in found.items())
    computed = (
        "(1, 1) is stable for no growth rates"
        if np.isnan(list(found.values())).any()
        else f"(1, 1) needs {needs}"
    )
    return Finding(
        "gamma and theta each have a threshold", computed, holds(all(0 < each < 1 for each in found.values()))
    )


@CLAIMS.claim("agri-conclusion-3", rests_on=[*SUBSIDISED, "outcomes.csv"])
def conclusion_3(study: Study) -> Finding:
    race, printed = study.race, study.published.outcomes[5]["leader"]
    share, (first, second) = race.share(printed), race.rates
    # With equal final rates the start decides for ever; with unequal ones the faster firm wins in the end.
    faster = "reprocessor" if first > second else "recycler"
    undecided = first == second and 0 < share < 1
    verdict = Verdict.NOT_CHECKABLE if undecided else holds(faster == printed and min(first, second) > 0)
    computed = f"it does from {share:.0%} of starts; final rates {first:g} and {second:g}"
    computed += f"; first from the assumed start: {race.leader}"
    return Finding(f"the {printed} settles first", computed, verdict)


@CLAIMS.claim("agri-cover-costs", rests_on=SUBSIDISED)
def cover_costs(study: Study) -> Finding:
    policy, values = study.policy, study.policy.game.values()
    cost = float(max(values["C_m"], values["C_r"]))
    computed = f"any S_y above {policy.sure:.4g} leads to (1, 1) from every start inside the square"
    without = policy.basin(0)
    return Finding(f"S_y must be at least {cost:g}", computed, holds(policy.sure >= cost and without == 0))


@CLAIMS.claim("agri-withdrawal", rests_on=SUBSIDISED)
def withdrawal(study: Study) -> Finding:
    policy = study.policy
    computed = "no time is safe"
    if policy.end is not None:
        computed = f"from the assumed start, S_y = {policy.subsidy:g} can stop after t = {policy.end:.3f}"
    return Finding("the subsidy can be reduced later", computed, holds(policy.end is not None))
