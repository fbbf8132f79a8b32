"""Claims about the equilibria and their stability, all decided in symbols."""

import itertools
from collections.abc import Sequence
from functools import partial

import pandas as pd
import sympy

from loopcheck import games
from loopcheck.inputs.formulas import parse_formula
from loopcheck.ledger import Finding, holds
from loopcheck.ledger.proving import same
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.agri_waste.claims.registry import CLAIMS, PLAIN, SUBSIDISED, listed
from loopcheck.papers.agri_waste.derivation import X, Y
from loopcheck.papers.agri_waste.policy import BOTH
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
    return Finding(f"{listed(printed)} and E4", computed, verdict, mixed, evidence="proved")


def _labelled(labels: dict[Corner, str], cases: pd.DataFrame) -> Finding:
    """Test labels for the corners against every pattern of signs in `cases`."""
    right = (cases[list(map(str, labels))] == list(labels.values())).all(axis=1)
    return Finding(
        listed(f"{corner} {kind}" for corner, kind in sorted(labels.items())),
        f"right in {right.sum()} of {len(cases)} patterns of sign",
        holds(right.all()),
        cases,
        evidence="proved",
    )


def labels(number: int, study: Study) -> Finding:
    statement = study.published.stability.propositions[number]
    (x, y), cases = statement.stable, study.signs.where({statement.stable: "stable"})
    if statement.stable == BOTH:
        change, kept = "each firm must also gain by optimising alone", cases.query("a == '+' and c == '+'")
    else:
        change = f"{1 - x, 1 - y} and {BOTH} swap labels, and a partner does not put the recycler off"
        kept = cases[(cases["c"] == "-") | (cases["c + e"] == "+")]
    opposite = {corner: "unstable" if corner == (1 - x, 1 - y) else "saddle" for corner in statement.labels}
    return repaired(lambda: _labelled(statement.labels, cases), change, lambda: _labelled(opposite, kept))


for _number in (2, 3, 4):
    CLAIMS.claim(f"agri-labels-{_number}", rests_on=["table-2.yml", "stability.yml"])(
        partial(labels, _number)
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
    profits = pd.DataFrame(rows, columns=["simulation", "firm (with an assumed C_g)", *cells])
    beaten = profits["simulation"][profits[list(cells)].max(axis=1) > profits["optimise, optimise"]].unique()

    def given(other: int, counterexamples: Sequence[int]) -> Finding:
        proved = _best_for_both(cells, study.tables[2], other)
        computed = "proved" if proved else "not proved"
        if counterexamples:
            computed = f"a firm does better elsewhere in simulations {listed(counterexamples)}"
        printed = "under Proposition 4, (1, 1) is best for both"
        return Finding(printed, computed, holds(proved), profits, evidence="proved")

    change = "each firm must also gain by optimising alone"
    return repaired(lambda: given(1, list(beaten)), change, lambda: given(0, ()))


@CLAIMS.claim("agri-subsidised-equilibria", rests_on=[*SUBSIDISED, "stability.yml"])
def subsidised_equilibria(study: Study) -> Finding:
    printed, (corners, others) = (
        study.published.stability.subsidised_equilibria,
        _rest_points(study.tables[3]),
    )
    small = study.policy.sure / 2
    inner = [each.label for each in games.find_equilibria(study.policy.at(small)) if each.where == "interior"]

    def with_mixed(count: int) -> Finding:
        computed = f"{len(printed) + count} of the {len(corners) + others} equilibria are listed"
        computed += f", and {listed(inner)} at S_y = {small:.4g} is not" if inner and not count else ""
        verdict = holds(corners == set(printed) and others == count)
        return Finding(listed(printed), computed, verdict, evidence="proved")

    change = "the mixed point E_4 of section 5.1 joins the list"
    return repaired(lambda: with_mixed(0), change, lambda: with_mixed(1))
