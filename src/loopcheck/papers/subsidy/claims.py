"""The claims that `data/subsidy/claims.yml` cannot state as data: on equations, solutions and Table 3.

Each is first run as printed. If it fails, one named correction is applied and it is run again.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import sympy

from loopcheck import network
from loopcheck.inputs.formulas import parse_formula
from loopcheck.ledger import ClaimSet, Finding, Verdict, holds
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.subsidy import equilibria, table3
from loopcheck.papers.subsidy.algebra import Algebra, differing
from loopcheck.papers.subsidy.published import LETTERS, NOISE, Equations
from loopcheck.papers.subsidy.study import Study

CLAIMS = ClaimSet()
SOLVED = ("network.yml", "experiments.yml")  # what any solved scenario rests on
EQUATIONS = ["equations.yml"]
SWAPPED = 3  # units moved between links, to show a second equilibrium
CHANGES = {
    "printed-bounded": "we add the limit e <= e_m to the printed model",
    "derived": "we add the limit e <= e_m, and give the row for e the factor θ that profit (1) implies",
}
TABLE_FILES = ["table-3.csv", "experiments.yml"]


def corrected(algebra: Algebra, corrections: Mapping[str, str]) -> Algebra:
    """Return the algebra of a print in which each key, a piece of a formula, is replaced by its value."""
    text = algebra.equations.model_dump_json()
    for printed, meant in corrections.items():
        text = text.replace(printed, meant)
    return replace(algebra, equations=Equations.model_validate_json(text))


def _claim(name: str, check: Callable[[Algebra], Finding], change: str, pieces: Mapping[str, str]) -> None:
    def finding(study: Study) -> Finding:
        algebra = study.algebra
        return repaired(lambda: check(algebra), change, lambda: check(corrected(algebra, pieces)))

    CLAIMS.claim(name, EQUATIONS)(finding)


def _rows(algebra: Algebra, tier: str) -> Finding:
    printed = algebra.printed(tier)
    gaps = differing(printed, algebra.derived(tier))
    computed = f"{len(printed) - len(gaps)} rows are the same" + "".join(
        f", and the row of {name} lacks a term: {gap}" for name, gap in gaps.items()
    )
    return Finding(f"{len(printed)} rows", computed, holds(not gaps), evidence="proved")


def _markets(algebra: Algebra) -> Finding:
    conditions, rows = algebra.equations.tiers["market"].conditions, algebra.printed("market")
    unmatched = [
        name
        for name, text in conditions.items()
        if parse_formula(text, functions=("sum_s",)) != rows[name].subs("lambda5", 0)
    ]
    computed = f"{len(conditions) - len(unmatched)} agree"
    if turned := algebra.reversed_conditions():
        computed += f", and those of {' and '.join(turned)} are reversed"
    verdict = holds(not unmatched, otherwise=Verdict.INCONSISTENT)
    return Finding(f"(15) restates {len(conditions)} conditions", computed, verdict, evidence="proved")


def _prices(algebra: Algebra) -> Finding:
    columns = ["section", "price", "printed formula (dc and df are marginal costs)"]
    detail = pd.DataFrame(algebra.equations.prices, columns=columns)
    detail["follows"] = [error == 0 for error in algebra.price_errors()]
    wrong = " and ".join(detail["price"][~detail["follows"]].unique())
    computed = f"{detail['follows'].sum()} follow" + (f", and the others are for {wrong}" if wrong else "")
    return Finding(f"{len(detail)} formulas", computed, holds(not wrong), detail, evidence="proved")


def _dimensions(algebra: Algebra) -> Finding:
    printed, counted = zip(*map(algebra.dimensions, algebra.equations.tiers), strict=True)
    wrong = [ours for theirs, ours in zip(printed, counted, strict=True) if sympy.expand(theirs - ours) != 0]
    computed = f"{len(printed) - len(wrong)} of {len(printed)} agree"
    if wrong:
        computed += f", and the others are {' and '.join(map(str, wrong))}"
    return Finding("; ".join(map(str, printed)), computed, holds(not wrong), evidence="proved")


_claim(
    "subsidy-manufacturers",
    lambda algebra: _rows(algebra, "manufacturer"),
    "the second term of the row for e is multiplied by θ",
    {"q_m - r*sigma_h": "q_m - theta*r*sigma_h"},
)
_claim(
    "subsidy-markets",
    _markets,
    "≥ becomes ≤ in (10) and (12)",
    {f"q_d_{kind} - sum_s(q_sd_{kind})": f"sum_s(q_sd_{kind}) - q_d_{kind}" for kind in "nr"},
)
_claim(
    "subsidy-price-formulas",
    _prices,
    "one formula gains p_ms_r, and in two the terms that stand for lambda5 change sign",
    {'"dc_d_r + dc_s_r"': '"dc_d_r + dc_s_r + p_ms_r"'}
    | {f"+ p_d_{kind} - c_{kind} - p_sd_{kind}": f"- p_d_{kind} + c_{kind} + p_sd_{kind}" for kind in "nr"},
)
_claim(
    "subsidy-dimensions",
    _dimensions,
    "the last two counts become 2*S*(M + D + 1) and D*(2*S + M + 3)",
    {"2*S*(M + D + 2)": "2*S*(M + D + 1)", "2*D*(S + M + 1)": "D*(2*S + M + 3)"},
)
CLAIMS.claim("subsidy-retailers", EQUATIONS)(lambda study: _rows(study.algebra, "retailer"))


@CLAIMS.claim("subsidy-theorem-1", EQUATIONS)
def _theorem(study: Study) -> Finding:
    printed = study.algebra.printed()
    gaps = differing(printed, study.algebra.printed_sum())
    computed = f"the sum gives {len(printed) - len(gaps)} of its {len(printed)} rows"
    return Finding("(4) + (8) + (15) = (16)", computed, holds(not gaps), evidence="proved")


def _or_else(reading: str, check: Callable[[Study], Finding], study: Study) -> Finding:
    """Run a check on the printed model and, if it fails there, under `reading`."""
    first, second = (partial(check, replace(study, reading=each)) for each in ("printed", reading))
    return repaired(first, CHANGES[reading], second)


@CLAIMS.claim("subsidy-first-of-its-kind", ["table-1.csv"])
def _first_of_its_kind(study: Study) -> Finding:
    table = study.published.text("table-1.csv").set_index("study")
    counts = table.filter(like="_subsidy").astype(int).sum(axis="columns")
    own, most = counts.iloc[-1], counts.iloc[:-1].max()
    computed = f"it has {own} of the subsidies; no other row of the table has more than {most}"
    return Finding("only this paper has all three", computed, holds(own == 3 > most))


def _existence(study: Study) -> Finding:
    printed, rates = "an equilibrium exists", study.published.experiments.alone
    if study.reading == "printed":
        rows = [(theta, *equilibria.shortage(study.model, theta)) for theta in rates]
        detail = pd.DataFrame(rows, columns=["θ", "made, at most", "wanted, at least"])
        detail = detail[detail["wanted, at least"] > detail["made, at most"]]
        if len(detail):
            computed = f"provably none at θ = {', '.join(map(str, detail['θ']))}"
            return Finding(printed, computed, Verdict.NOT_REPRODUCED, detail)
    solved = [study.solve(**{name: rate}) for name in LETTERS for rate in rates]
    return Finding(printed, f"one in all {len(solved)} scenarios of Table 3", Verdict.REPRODUCED)


def _method(study: Study) -> Finding:
    settings = study.published.experiments
    printed, theta = f"step {settings.step:g}, tolerance {settings.tolerance:g}", settings.alone[-1]
    scenario = study.model.with_parameters(theta=theta)
    found = network.solve(scenario, "fixed-step", step=settings.step, tolerance=settings.tolerance)
    if not found.converged:
        return Finding(printed, f"at θ = {theta} it does not converge", Verdict.NOT_REPRODUCED)
    same = np.abs(found.x - study.strongest.x).max() < 1e-4
    where = "within 0.0001 of" if same else "away from"
    return Finding(printed, f"at θ = {theta} it converges, {where} Newton's answer", holds(same))


def _nash(study: Study) -> Finding:
    experiments = study.published.experiments
    scenarios = [(name, experiments.alone[-1]) for name in ("beta_d", "beta_m")]
    scenarios += [("theta", rate) for rate in experiments.together["theta"]]
    printed = "no member gains by deviating"
    for name, rate in scenarios:
        if study.solve(**{name: rate}).checks.deviation not in ("none", "none-found"):
            computed = f"a manufacturer gains at {LETTERS[name]} = {rate}"
            return Finding(printed, computed, Verdict.NOT_REPRODUCED)
    computed = f"no gain was found in {len(scenarios)} scenarios of Table 3"
    return Finding(printed, computed, Verdict.REPRODUCED, evidence="sampled")


CLAIMS.claim("subsidy-existence", SOLVED)(partial(_or_else, "printed-bounded", _existence))
CLAIMS.claim("subsidy-method", SOLVED)(partial(_or_else, "printed-bounded", _method))
CLAIMS.claim("subsidy-nash", SOLVED)(partial(_or_else, "derived", _nash))


@CLAIMS.claim("subsidy-uniqueness", SOLVED)
def _uniqueness(study: Study) -> Finding:
    rate = study.published.experiments.alone[0]
    found = study.solve(reading="printed", beta_d=rate)
    second = found.problem.residual(equilibria.twin(found, SWAPPED)) <= found.tolerance
    flow, free = found.outcomes["q_ms_n"], found.checks.not_unique
    computed = f"not unique: {', '.join(free) or 'nothing'}"
    if second:
        computed += f"; at βd = {rate} a link can carry {flow:.2f} or {flow + SWAPPED:.2f} new units"
    return Finding("the equilibrium is unique", computed, holds(not free and not second))


@CLAIMS.claim("subsidy-betas-abatement", SOLVED)
def _betas_abatement(study: Study) -> Finding:
    """Without a carbon subsidy the limit plays no part, so `derived` is the paper's own problem (1)."""
    rates, rows = study.published.experiments.alone, []
    for source, reading in (("(16)", "printed"), ("(1)", "derived")):
        for name in ("beta_d", "beta_m"):
            e = np.array([study.solve(reading=reading, **{name: rate}).outcomes["e"] for rate in rates])
            rows.append((source, LETTERS[name], *e[[0, -1]].round(9) + 0.0, (np.diff(e) > NOISE).all()))
    detail = pd.DataFrame(rows, columns=["under", "subsidy", "lowest rate", "highest rate", "rises"])
    rises = detail.groupby("under")["rises"].all()
    moves = (f"under {source}, {low:.3g} → {high:.3g}" for source, _, low, high, _ in rows[::2])
    computed = f"as βd goes from {rates[0]} to {rates[-1]}: {'; '.join(moves)}"
    verdict = holds(rises.all(), otherwise=Verdict.INCONSISTENT if rises.any() else Verdict.NOT_REPRODUCED)
    return Finding("abatement rises with βd and with βm", computed, verdict, detail)


def _order(study: Study, table: pd.DataFrame) -> Finding:
    stated, policies = study.published.statements.table_order, study.published.experiments.policies
    against = []
    for outcome, order in stated.items():
        ranked = table[outcome].unstack("subsidy")[[policies[policy] for policy in order]]
        if count := (ranked.diff(axis="columns") > 0).any(axis="columns").sum():
            against.append(f", and reverses {outcome} at {count} rates")
    computed = f"the table keeps {len(stated) - len(against)}{''.join(against)}"
    return Finding(f"{len(stated)} orderings", computed, holds(not against, otherwise=Verdict.INCONSISTENT))


def _rate(study: Study, table: pd.DataFrame) -> Finding:
    """Count the scenarios in which returns over sales gives the recycling rate, to the cells' rounding."""
    slack, rate = table3.roundings(study.published.cells), table3.recycling_rate
    error = sum(
        (rate(table.assign(**{name: table[name] + slack[name]})) - rate(table)).abs() for name in table
    )
    fits = (rate(table) - table["recycling_rate"]).abs() <= slack["recycling_rate"] + error
    verdict = holds(fits.all(), otherwise=Verdict.INCONSISTENT)
    return Finding(f"{len(fits)} recycling rates", f"returns over sales gives {fits.sum()}", verdict)


def _or_relabelled(check: Callable[[Study, pd.DataFrame], Finding], study: Study) -> Finding:
    cells = study.published.cells
    return repaired(
        lambda: check(study, table3.scenarios(cells)),
        "the labels G1 and G2 are swapped on the rows of q_ms_r",
        lambda: check(study, table3.scenarios(cells, relabel=True)),
    )


CLAIMS.claim("subsidy-table-3-order", [*TABLE_FILES, "statements.yml"])(partial(_or_relabelled, _order))
CLAIMS.claim("subsidy-table-3-rate", TABLE_FILES)(partial(_or_relabelled, _rate))
