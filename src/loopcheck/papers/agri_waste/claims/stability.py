"""Claims about the equilibria and their stability, all decided in symbols."""

import itertools
from functools import partial

import pandas as pd
import sympy

from loopcheck import games
from loopcheck.inputs.formulas import parse_formula
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.ledger.proving import same
from loopcheck.papers.agri_waste.claims.registry import CLAIMS, PLAIN, SUBSIDISED, listed
from loopcheck.papers.agri_waste.derivation import X, Y
from loopcheck.papers.agri_waste.published import Corner
from loopcheck.papers.agri_waste.signs import meets, value
from loopcheck.papers.agri_waste.study import Study


def _rest_points(game: games.Game) -> tuple[set[tuple[int, ...]], int]:
    """Solve for the equilibria of general parameters: those that are numbers, and how many others."""
    # Each equation is a product, so one of its factors must vanish; the factors are linear.
    factors = map(sympy.Mul.make_args, games.replicator_equations(game).values())
    points = {point for pair in itertools.product(*factors) for point in sympy.linsolve(pair, X, Y)}
    corners = {tuple(map(int, point)) for point in points if all(share.is_Integer for share in point)}
    return corners, len(points) - len(corners)


@CLAIMS.claim("agri-equilibria", rests_on=["table-2.yml", "equations.yml", "stability.yml"])
def equilibria(study: Study) -> Finding:
    printed, (corners, others) = study.published.stability.corners, _rest_points(study.tables[2])
    rows = [(name, text, study.derived[2][name]) for name, text in study.published.mixed_point.items()]
    mixed = pd.DataFrame(rows, columns=["name", "printed", "derived"])
    mixed["equal"] = [same(parse_formula(text), derived) for _, text, derived in rows]
    agreed = others == 1 and mixed["equal"].all()
    computed = f"{listed(sorted(corners))} and {'the same' if agreed else 'a different'} E4"
    verdict = holds(corners == set(printed) and agreed)
    return Finding(f"{listed(printed)} and E4", computed, verdict, mixed)


def _labels(labels: dict[Corner, str]) -> str:
    return ", ".join(f"{corner} {kind}" for corner, kind in sorted(labels.items()))


def _when(needed: list[str] | None) -> str:
    return "never" if needed is None else f"if also {' and '.join(needed)}" if needed else "always"


def swapped_labels(number: int, study: Study) -> Finding:
    statement = study.published.stability.propositions[number]
    (x, y), labels = statement.stable, statement.labels
    swapped = {corner: "unstable" if corner == (1 - x, 1 - y) else "saddle" for corner in labels}
    as_printed, changed = (study.signs.also_needed(statement.stable, each) for each in (labels, swapped))
    # With e > 0, as in every simulation, the recycler cannot gain alone and lose by joining.
    cases = study.signs.where({statement.stable: "stable"})
    usual = cases[(cases["c"] == "-") | (cases["c + e"] == "+")]
    mended = usual.index.isin(study.signs.where(swapped).index).all()
    computed = f"as printed: {_when(as_printed)}; with {(1 - x, 1 - y)} the unstable corner: {_when(changed)}"
    return Finding(_labels(labels), computed, holds(as_printed == [], with_changes=mended), cases)


for _number in (2, 3):
    CLAIMS.claim(f"agri-labels-{_number}", rests_on=["table-2.yml", "stability.yml"])(
        partial(swapped_labels, _number)
    )


@CLAIMS.claim("agri-labels-4", rests_on=[*PLAIN, "stability.yml", "outcomes.csv"])
def labels_4(study: Study) -> Finding:
    statement, end = study.published.stability.propositions[4], study.published.end(1)
    needed = study.signs.also_needed(statement.stable, statement.labels)
    clash = meets(statement, study.game(1)) and end in statement.labels
    computed = f"as printed: {_when(needed)}"
    computed += f"; simulation 1 meets Proposition 4 and is said to end at {end}" if clash else ""
    verdict = Verdict.INCONSISTENT if clash else holds(needed == [], with_changes=needed is not None)
    return Finding(
        _labels(statement.labels), computed, verdict, study.signs.where({statement.stable: "stable"})
    )


def _best_for_both(cells: dict[str, list[sympy.Expr]], game: games.Game, other: int) -> bool:
    """Prove that each firm earns most in the first cell, if optimising pays against a share `other`."""
    gains = [
        gain.subs({X: other, Y: other}) - sympy.Dummy(positive=True) for gain in game.advantages.values()
    ]
    costs = sympy.solve(gains, sympy.symbols("C_m C_r"))
    positive = {symbol: sympy.Dummy(positive=True) for symbol in map(sympy.Symbol, game.parameters)}
    both, *others = cells.values()
    # Over the cell where it alone refuses, a firm's lead is the gain that Proposition 4 makes positive.
    granted = {sympy.expand(gain.subs({X: 1, Y: 1})) for gain in game.advantages.values()}
    leads = {sympy.expand(both[firm] - cell[firm]) for cell in others for firm in (0, 1)} - granted
    return all(sympy.expand(lead.xreplace(costs)).xreplace(positive).is_positive for lead in leads)


@CLAIMS.claim("agri-best-for-both", rests_on=[*PLAIN, "stability.yml"])
def best_for_both(study: Study) -> Finding:
    cells = {profile: list(map(parse_formula, cell)) for profile, cell in study.payoffs(2).items()}
    statement = study.published.stability.propositions[4]
    rows = [
        (number, firm, *(float(value(cell[k], study.game(number))) for cell in cells.values()))
        for number in (1, 2, 3, 4)
        if meets(statement, study.game(number))
        for k, firm in enumerate(("reprocessor", "recycler"))
    ]
    profits = pd.DataFrame(rows, columns=["simulation", "firm (C_g assumed)", *cells])
    beaten = profits["simulation"][profits[list(cells)].max(axis=1) > profits["optimise, optimise"]].unique()
    as_printed, proved = (_best_for_both(cells, study.tables[2], other) for other in (1, 0))
    computed = f"{'proved' if proved else 'not proved'} if also a > 0 and c > 0"
    computed += f"; a firm does better elsewhere in simulations {listed(beaten)}" if len(beaten) else ""
    verdict = holds(as_printed, with_changes=proved)
    return Finding("under Proposition 4, (1, 1) is best for both", computed, verdict, profits)


@CLAIMS.claim("agri-subsidised-equilibria", rests_on=[*SUBSIDISED, "stability.yml"])
def subsidised_equilibria(study: Study) -> Finding:
    printed, (corners, others) = (
        study.published.stability.subsidised_equilibria,
        _rest_points(study.tables[3]),
    )
    found = games.find_equilibria(study.policy.at(study.policy.sure / 2))
    inner = [each.label for each in found if each.where == "interior"]
    computed = listed(sorted(corners)) + (" and E4" if others else "")
    computed += f", which is {listed(inner)} at S_y = {study.policy.sure / 2:.4g}" if inner else ""
    agreed = corners == set(printed)
    return Finding(listed(printed), computed, holds(agreed and not others, with_changes=agreed))
