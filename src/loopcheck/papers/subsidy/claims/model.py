"""Claims about the model itself: its derivation, its solutions and the method that finds them."""

import numpy as np
import pandas as pd
import sympy

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.subsidy import readings
from loopcheck.papers.subsidy.algebra import differing
from loopcheck.papers.subsidy.claims.register import CLAIMS, SOLVED
from loopcheck.papers.subsidy.study import Study

EQUATIONS = ["equations.yml"]
SWAPPED = 3  # units moved between links, to show a second equilibrium


@CLAIMS.claim("subsidy-first-of-its-kind", ["table-1.csv"])
def _first_of_its_kind(study: Study) -> Finding:
    table = study.published.text("table-1.csv").set_index("study")
    counts = table.filter(like="_subsidy").astype(int).sum(axis="columns")
    own, most = counts.iloc[-1], counts.iloc[:-1].max()
    computed = f"it has {own} of the subsidies; no other row of the table has more than {most}"
    return Finding("only this paper has all three", computed, holds(own == 3 > most))


def _rows(study: Study, tier: str) -> Finding:
    printed = study.algebra.printed(tier)
    gaps = differing(printed, study.algebra.derived(tier))
    computed = f"{len(printed) - len(gaps)} rows are the same" + "".join(
        f"; the row of {name} needs {gap} added" for name, gap in gaps.items()
    )
    one_factor = all(gap.subs("theta", 1) == 0 for gap in gaps.values())
    return Finding(f"{len(printed)} rows", computed, holds(not gaps, with_changes=one_factor))


CLAIMS.claim("subsidy-manufacturers", EQUATIONS)(lambda study: _rows(study, "manufacturer"))
CLAIMS.claim("subsidy-retailers", EQUATIONS)(lambda study: _rows(study, "retailer"))


@CLAIMS.claim("subsidy-markets", EQUATIONS)
def _markets(study: Study) -> Finding:
    count, turned = (
        len(study.published.equations.tiers["market"].conditions),
        study.algebra.reversed_conditions(),
    )
    computed = f"reversed in (15): {', '.join(turned) or 'none'}"
    return Finding(
        f"(15) restates {count} conditions", computed, holds(not turned, otherwise=Verdict.INCONSISTENT)
    )


@CLAIMS.claim("subsidy-theorem-1", EQUATIONS)
def _theorem(study: Study) -> Finding:
    printed = study.algebra.printed()
    gaps = differing(printed, study.algebra.printed_sum())
    computed = f"the sum gives {len(printed) - len(gaps)} of its {len(printed)} rows"
    return Finding("(4) + (8) + (15) = (16)", computed, holds(not gaps))


@CLAIMS.claim("subsidy-price-formulas", EQUATIONS)
def _price_formulas(study: Study) -> Finding:
    detail = pd.DataFrame(study.published.equations.prices, columns=["section", "price", "printed formula"])
    detail["follows"] = [error == 0 for error in study.algebra.price_errors()]
    wrong = detail[~detail["follows"]]
    prices = ", ".join(wrong["price"].unique())
    computed = f"{len(detail) - len(wrong)} follow" + (f"; the others are for {prices}" if prices else "")
    restated = wrong["price"].isin(detail["price"][detail["follows"]]).all()
    return Finding(f"{len(detail)} formulas", computed, holds(wrong.empty, with_changes=restated), detail)


@CLAIMS.claim("subsidy-dimensions", EQUATIONS)
def _dimensions(study: Study) -> Finding:
    printed, counted = zip(*map(study.algebra.dimensions, study.published.equations.tiers), strict=True)
    same = all(sympy.expand(a - b) == 0 for a, b in zip(printed, counted, strict=True))
    return Finding("; ".join(map(str, printed)), "; ".join(map(str, counted)), holds(same))


@CLAIMS.claim("subsidy-existence", SOLVED)
def _existence(study: Study) -> Finding:
    rates = study.published.experiments.alone
    rows = [(theta, *readings.shortage(study.model, theta)) for theta in rates]
    detail = pd.DataFrame(rows, columns=["θ", "made, at most", "wanted, at least"])
    detail = detail[detail["wanted, at least"] > detail["made, at most"]]
    none = ", ".join(map(str, detail["θ"]))
    derived = len(study.grid("alone"))
    computed = f"as printed, provably none at θ = {none}; " if none else ""
    computed += f"reading {study.reading} has one in all {derived} scenarios"
    return Finding("an equilibrium exists", computed, holds(detail.empty, with_changes=derived > 0), detail)


@CLAIMS.claim("subsidy-method", SOLVED)
def _method(study: Study) -> Finding:
    settings, found = study.published.experiments, study.strongest_by_projection.require()
    same = np.abs(found.x - study.strongest.x).max() < 1e-4
    where = "within 0.0001 of" if same else "away from"
    computed = f"at θ = {settings.alone[-1]} it converges, {where} Newton's answer"
    verdict = holds(same and study.reading == "printed", with_changes=same)
    return Finding(f"step {settings.step:g}, tolerance {settings.tolerance:g}", computed, verdict)


@CLAIMS.claim("subsidy-uniqueness", SOLVED)
def _uniqueness(study: Study) -> Finding:
    found = study.strongest
    second = found.problem.residual(readings.twin(found, SWAPPED)) <= found.tolerance
    flow, free = found.outcomes["q_ms_n"], found.checks.not_unique
    computed = f"not unique: {', '.join(free) or 'nothing'}"
    if second:
        computed += f"; a link can carry {flow:.2f} or {flow + SWAPPED:.2f} new units"
    return Finding("the equilibrium is unique", computed, holds(not free and not second))


@CLAIMS.claim("subsidy-nash", SOLVED)
def _nash(study: Study) -> Finding:
    rates = study.published.experiments.together["theta"]
    found = [study.solve(theta=theta).checks.deviation for theta in rates]
    content = sum(each in ("none", "none-found") for each in found)
    computed = f"no gain from deviating found at {content} of the rates θ = {', '.join(map(str, rates))}"
    same = content == len(rates)
    verdict = holds(same and study.reading == "printed", with_changes=same)
    return Finding("no member gains by deviating", computed, verdict)
