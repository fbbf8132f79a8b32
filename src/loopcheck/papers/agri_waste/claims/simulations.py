"""Claims about the five simulations."""

from functools import partial

import pandas as pd

from loopcheck import games
from loopcheck.inputs.formulas import parse_formula
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.agri_waste.claims.registry import CLAIMS, PLAIN, SUBSIDISED, listed
from loopcheck.papers.agri_waste.leaders import Race
from loopcheck.papers.agri_waste.signs import meets, value
from loopcheck.papers.agri_waste.study import Study

STRATEGIES = ("refuse", "optimise")  # where the share is 0 and 1


@CLAIMS.claim("agri-parameter-ranges", rests_on=["table-1.csv", "table-3.yml", *PLAIN])
def parameter_ranges(study: Study) -> Finding:
    table, ranges = study.published.text("table-1.csv"), []
    for name, above, below in table[["name", "above", "below"]].to_numpy():
        ranges += [pair for pair in ((above, name), (name, below)) if all(pair)]
    rows = [
        (number, f"{low} < {high}", value(parse_formula(high) - parse_formula(low), study.game(number)) > 0)
        for number in study.published.values
        for low, high in ranges
    ]
    tests = pd.DataFrame(rows, columns=["simulation", "range", "met"])
    verdict = holds(tests["met"].all(), otherwise=Verdict.INCONSISTENT)
    printed = f"{len(ranges)} bounds, for {len(study.published.values)} simulations"
    return Finding(printed, f"{tests['met'].sum()} of {len(tests)} are met", verdict, tests)


def _condition_met(number: int, study: Study) -> bool:
    """Say whether a simulation meets the proposition that the paper names for it, if it names one."""
    named = study.published.outcomes[number]["proposition"]
    return not named or meets(study.published.stability.propositions[int(named)], study.game(number))


def _words(number: int, study: Study) -> tuple[list[str], list[str]]:
    """The strategies that the paper names at a simulation's end, and those of the point that it gives."""
    said = study.published.outcomes[number]
    return [said["reprocessor"], said["recycler"]], [
        STRATEGIES[share] for share in study.published.end(number)
    ]


def end_point(number: int, study: Study) -> Finding:
    game, printed = study.game(number), study.published.end(number)
    audit, basins = games.audit(game, printed, "stable"), games.basin_shares(game)
    reached = games.outcome_map(game, {"until": [game.until]})["ends_at"].iloc[0]
    shares = [
        f"{each.label} from {share:.1%}" for each, share in zip(basins.equilibria, basins.shares, strict=True)
    ]
    computed = f"{reached} from the assumed start; over all starts, {listed(shares)}"
    return Finding(
        f"ends at {printed}", computed, holds(audit.holds and reached == str(printed)), audit.to_frame()
    )


def whole_report(number: int, study: Study) -> Finding:
    """The end point, together with the condition and the strategies that the paper names beside it."""
    found, (said, meant) = end_point(number, study), _words(number, study)
    faults = [
        fault
        for fault, met in (
            ("misses its proposition", _condition_met(number, study)),
            ("other strategies", said == meant),
        )
        if not met
    ]
    verdict = Verdict.INCONSISTENT if faults else found.verdict
    return Finding(
        f"{found.printed}: {listed(said)}", "; ".join([found.computed, *faults]), verdict, found.detail
    )


for _number, _files in {
    1: PLAIN,
    3: (*PLAIN, "stability.yml"),
    4: (*PLAIN, "stability.yml"),
    5: SUBSIDISED,
}.items():
    CLAIMS.claim(f"agri-simulation-{_number}", rests_on=[*_files, "outcomes.csv"])(
        partial(whole_report, _number)
    )

# Simulation 2 has a separate fault in each of the three parts.
CLAIMS.claim("agri-simulation-2", rests_on=[*PLAIN, "outcomes.csv"])(partial(end_point, 2))


@CLAIMS.claim("agri-simulation-2-condition", rests_on=[*PLAIN, "outcomes.csv", "stability.yml"])
def condition_2(study: Study) -> Finding:
    statement = study.published.stability.propositions[int(study.published.outcomes[2]["proposition"])]
    parts = [(text, "<") for text in statement.negative] + [(text, ">") for text in statement.positive]
    values = [f"{float(value(parse_formula(text), study.game(2))):+g}" for text, _ in parts]
    printed = " and ".join(f"{text} {sign} 0" for text, sign in parts)
    verdict = holds(_condition_met(2, study), otherwise=Verdict.INCONSISTENT)
    return Finding(printed, f"the left sides are {' and '.join(values)}", verdict)


@CLAIMS.claim("agri-simulation-2-strategies", rests_on=["outcomes.csv"])
def strategies_2(study: Study) -> Finding:
    (said, meant), end = _words(2, study), study.published.end(2)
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
