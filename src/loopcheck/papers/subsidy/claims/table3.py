"""Claims about Table 3."""

import pandas as pd

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.subsidy import patterns
from loopcheck.papers.subsidy.claims.register import CLAIMS, SOLVED
from loopcheck.papers.subsidy.study import Study
from loopcheck.papers.subsidy.table import side_by_side

TABLE = ("table-3.csv", *SOLVED)


@CLAIMS.claim("subsidy-table-3", TABLE)
def _cells(study: Study) -> Finding:
    cells = side_by_side(study)
    first, what = cells.iloc[0], "the first"
    computed = f"{cells['agrees'].sum()} agree; {what} is {first['computed']:.4f}"
    return Finding(
        f"{len(cells)} cells; {what} is {first['printed']}", computed, holds(cells["agrees"].all())
    )


@CLAIMS.claim("subsidy-table-3-feasible", TABLE)
def _feasible(study: Study) -> Finding:
    cells, sigma_h = study.published.cells, study.example.parameters["sigma_h"]
    short, slack = patterns.shortfall(patterns.scenarios(cells), sigma_h), patterns.roundings(cells)
    broken = short > patterns.LINKS * (slack["q_ms_r"] + sigma_h * slack["q_md"])
    computed = f"{broken.sum()} break (3), by {short.min():.2f} to {short.max():.2f} units a manufacturer"
    verdict = holds(not broken.any(), otherwise=Verdict.INCONSISTENT)
    return Finding(
        f"{len(short)} equilibria", computed, verdict, short.rename("sold, not made").reset_index()
    )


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


def _fits(study: Study, column: str, formula: patterns.Formula, *, relabel: bool = False) -> pd.Series:
    """Say in which scenarios a formula in the other cells gives this column, to their rounding."""
    table, slack = (
        patterns.scenarios(study.published.cells, relabel=relabel),
        patterns.roundings(study.published.cells),
    )
    error = sum(
        (formula(table.assign(**{name: table[name] + slack[name]})) - formula(table)).abs() for name in table
    )
    return (formula(table) - table[column]).abs() <= slack[column] + error


@CLAIMS.claim("subsidy-table-3-rate", ["table-3.csv", "experiments.yml"])
def _rate(study: Study) -> Finding:
    printed, relabelled = (
        _fits(study, "recycling_rate", patterns.recycling_rate, relabel=r) for r in (False, True)
    )
    computed = (
        f"returns over sales gives {printed.sum()} as labelled, {relabelled.sum()} with the labels swapped"
    )
    return Finding(
        f"{len(printed)} values of h", computed, holds(printed.all(), with_changes=relabelled.all())
    )


@CLAIMS.claim("subsidy-table-3-emissions", TABLE)
def _emissions(study: Study) -> Finding:
    values, makers = study.example.parameters, study.example.size[0]
    system = _fits(study, "emissions", lambda table: makers * patterns.own_emissions(table, values))
    one = _fits(study, "emissions", lambda table: patterns.own_emissions(table, values))
    computed = f"the printed flows give {system.sum()} for the system, {one.sum()} for one manufacturer"
    return Finding(f"{len(one)} values for the system", computed, holds(system.all(), with_changes=one.all()))
