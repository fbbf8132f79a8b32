"""Claims about what a subsidy does, and the paper's conclusions."""

import numpy as np
import pandas as pd

from loopcheck import games
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.agri_waste.claims.registry import CLAIMS, PLAIN, SUBSIDISED
from loopcheck.papers.agri_waste.leaders import Race
from loopcheck.papers.agri_waste.policy import BOTH, Policy
from loopcheck.papers.agri_waste.signs import meets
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


@CLAIMS.claim("agri-conclusion-3", rests_on=[*SUBSIDISED, "table-2.yml", "outcomes.csv"])
def conclusion_3(study: Study) -> Finding:
    race, printed = study.race, study.published.outcomes[5]["leader"]
    share, (first, second) = race.share(printed), race.rates
    # With equal final rates the start decides for ever; with unequal ones the faster firm wins in the end.
    faster = "reprocessor" if first > second else "recycler"
    undecided = first == second and 0 < share < 1
    verdict = Verdict.NOT_CHECKABLE if undecided else holds(faster == printed and min(first, second) > 0)
    unsubsidised = " and ".join(f"{rate:g}" for rate in Race(study.game(4), study.settled).rates)
    computed = (
        f"in simulation 5 it does from {share:.0%} of starts, with final rates {first:g} and {second:g}; "
        f"in simulation 4 the final rates are {unsubsidised}"
    )
    return Finding(f"the {printed} settles first", computed, verdict)


def _reducible(markets: pd.DataFrame) -> Finding:
    """Test that keeping cooperation takes less subsidy than starting it, wherever starting it takes any."""
    needy = markets[markets["to start it"] > 0]
    falls = needy["to keep it"] < needy["to start it"] - 1e-9
    computed = ", and ".join(
        f"simulation {number} takes {start:.4g} to start and {keep:.4g} to keep"
        for number, start, keep in needy[["simulation", "to start it", "to keep it"]].itertuples(index=False)
    )
    return Finding(
        "a grown market needs less subsidy",
        computed or "no such market needs a subsidy",
        holds(falls.all() and len(falls) > 0),
        markets,
    )


@CLAIMS.claim("agri-withdrawal", rests_on=[*SUBSIDISED, "stability.yml"])
def withdrawal(study: Study) -> Finding:
    rows, joining = [], study.published.stability.propositions[4]
    for number in (1, 2, 3, 4):
        policy = Policy(study.tables[3].with_parameters({**study.game(number).values(), "S_y": 0}))
        rows.append((number, meets(joining, study.game(number)), policy.sure, policy.upkeep))
    markets = pd.DataFrame(rows, columns=["simulation", "meets Proposition 4", "to start it", "to keep it"])
    return repaired(
        lambda: _reducible(markets),
        "the market must meet Proposition 4 without the subsidy",
        lambda: _reducible(markets[markets["meets Proposition 4"]]),
    )
