"""A claim about the payoff tables themselves."""

import pandas as pd
import sympy

from loopcheck.inputs.formulas import parse_formula
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.agri_waste.claims.registry import CLAIMS
from loopcheck.papers.agri_waste.study import Study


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
