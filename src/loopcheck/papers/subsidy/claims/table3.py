"""Claims about Table 3."""

import pandas as pd

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.subsidy import patterns
from loopcheck.papers.subsidy.claims.register import CLAIMS
from loopcheck.papers.subsidy.study import Study


@CLAIMS.claim("subsidy-table-3-order", ["table-3.csv", "experiments.yml", "statements.yml"])
def _order(study: Study) -> Finding:
    cells, stated = study.published.cells.astype({"printed": float}), study.published.statements.table_order
    table = cells.pivot(index=["outcome", "rate"], columns="policy", values="printed")
    wrong = {
        outcome: int((table.loc[outcome, order].diff(axis="columns") > 0).any(axis="columns").sum())
        for outcome, order in stated.items()
    }
    against = [f"{outcome} at {count} rates" for outcome, count in wrong.items() if count]
    computed = f"the table keeps {len(wrong) - len(against)}, and reverses {', '.join(against) or 'none'}"
    return Finding(f"{len(stated)} orderings", computed, holds(not against, otherwise=Verdict.INCONSISTENT))


def _fits(study: Study, *, relabel: bool) -> pd.Series:
    """Say in which scenarios returns over sales gives the recycling rate, to the cells' rounding."""
    table = patterns.scenarios(study.published.cells, relabel=relabel)
    slack, rate = patterns.roundings(study.published.cells), patterns.recycling_rate
    error = sum(
        (rate(table.assign(**{name: table[name] + slack[name]})) - rate(table)).abs() for name in table
    )
    return (rate(table) - table["recycling_rate"]).abs() <= slack["recycling_rate"] + error


@CLAIMS.claim("subsidy-table-3-rate", ["table-3.csv", "experiments.yml"])
def _rate(study: Study) -> Finding:
    printed, relabelled = _fits(study, relabel=False), _fits(study, relabel=True)
    computed = (
        f"returns over sales gives {printed.sum()} as labelled, {relabelled.sum()} with the labels swapped"
    )
    return Finding(
        f"{len(printed)} values of h", computed, holds(printed.all(), with_changes=relabelled.all())
    )
