"""Claims about the printed equations. Each named correction is applied to the print, and checked again."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import pandas as pd
import sympy

from loopcheck.inputs.formulas import parse_formula
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.subsidy.algebra import Algebra, differing
from loopcheck.papers.subsidy.claims.register import CLAIMS
from loopcheck.papers.subsidy.published import Equations
from loopcheck.papers.subsidy.study import Study

EQUATIONS = ["equations.yml"]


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
        f", and the row of {name} needs {gap} added" for name, gap in gaps.items()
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
    detail = pd.DataFrame(algebra.equations.prices, columns=["section", "price", "printed formula"])
    detail["follows"] = [error == 0 for error in algebra.price_errors()]
    wrong = " and ".join(detail["price"][~detail["follows"]].unique())
    computed = f"{detail['follows'].sum()} follow" + f", and the others are for {wrong}" * bool(wrong)
    detail["printed formula"] = detail["printed formula"].str.replace(r"\bd([cf]_)", r"∂\1", regex=True)
    return Finding(f"{len(detail)} formulas", computed, holds(not wrong), detail, evidence="proved")


def _dimensions(algebra: Algebra) -> Finding:
    printed, counted = zip(*map(algebra.dimensions, algebra.equations.tiers), strict=True)
    wrong = [ours for theirs, ours in zip(printed, counted, strict=True) if sympy.expand(theirs - ours) != 0]
    computed = f"{len(printed) - len(wrong)} of {len(printed)} agree"
    computed += f", and the others are {' and '.join(map(str, wrong))}" * bool(wrong)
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
