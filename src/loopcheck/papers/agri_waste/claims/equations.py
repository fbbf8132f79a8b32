"""Claims about the payoff tables and the equations that follow from them."""

from functools import partial

import pandas as pd
import sympy

from loopcheck.inputs.formulas import parse_formula
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.agri_waste.claims.registry import CLAIMS, listed
from loopcheck.papers.agri_waste.derivation import SUBSIDISED, compare
from loopcheck.papers.agri_waste.study import Study

GROUPS = {
    "agri-equations-1-3": ("1", "2", "3"),
    "agri-equation-4": ("4",),
    "agri-equations-5-7": ("5", "6", "7"),
    "agri-equation-8": ("8",),
    "agri-equation-9": ("9",),
    "agri-equation-10": ("10",),
    "agri-equation-11": ("11",),
    "agri-equation-12": ("12",),
}


def equations(numbers: tuple[str, ...], study: Study) -> Finding:
    rows = compare(study.published, study.derived, *numbers)
    wrong, mended = rows["name"][~rows["equal"]].unique(), rows["equal with brackets"].all()
    computed = "identical to those derived"
    if len(wrong):
        computed = f"different for {listed(wrong)}" + ("; the same once brackets are added" if mended else "")
    printed = f"{len(rows)} formulas, for {listed(rows['name'].unique())}"
    detail = rows[["equation", "name", "printed", "derived", "equal"]]
    return Finding(printed, computed, holds(not len(wrong), with_changes=mended), detail)


for _name, _numbers in GROUPS.items():
    _table = "table-3.yml" if _numbers[0] in SUBSIDISED else "table-2.yml"
    CLAIMS.claim(_name, rests_on=[_table, "equations.yml"])(partial(equations, _numbers))


@CLAIMS.claim("agri-fixed-subsidy", rests_on=["table-2.yml", "table-3.yml"])
def fixed_subsidy(study: Study) -> Finding:
    rows = [
        (table, profile, parse_formula(recycler).diff(sympy.Symbol("S_0")) == 1)
        for table in (2, 3)
        for profile, (_, recycler) in study.payoffs(table).items()
    ]
    cells = pd.DataFrame(rows, columns=["table", "reprocessor, recycler", "S_0 is paid"])
    paid = cells["S_0 is paid"]
    verdict = holds(paid.all(), otherwise=Verdict.INCONSISTENT)
    return Finding(
        "a fixed subsidy", f"paid in {paid.sum()} of the two tables' {len(paid)} cells", verdict, cells
    )
