"""Claims about Table 3 that turn on two of its labels."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.subsidy import patterns
from loopcheck.papers.subsidy.claims.register import CLAIMS
from loopcheck.papers.subsidy.study import Study

FILES = ["table-3.csv", "experiments.yml"]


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
    slack, rate = patterns.roundings(study.published.cells), patterns.recycling_rate
    error = sum(
        (rate(table.assign(**{name: table[name] + slack[name]})) - rate(table)).abs() for name in table
    )
    fits = (rate(table) - table["recycling_rate"]).abs() <= slack["recycling_rate"] + error
    verdict = holds(fits.all(), otherwise=Verdict.INCONSISTENT)
    return Finding(f"{len(fits)} recycling rates", f"returns over sales gives {fits.sum()}", verdict)


def _or_relabelled(check: Callable[[Study, pd.DataFrame], Finding], study: Study) -> Finding:
    cells = study.published.cells
    return repaired(
        lambda: check(study, patterns.scenarios(cells)),
        "the labels G1 and G2 are swapped on the rows of q_ms_r",
        lambda: check(study, patterns.scenarios(cells, relabel=True)),
    )


CLAIMS.claim("subsidy-table-3-order", [*FILES, "statements.yml"])(partial(_or_relabelled, _order))
CLAIMS.claim("subsidy-table-3-rate", FILES)(partial(_or_relabelled, _rate))
