"""Claims about the ranking of factors: equations 1 to 4 and Figure 5."""

import numpy as np

from loopcheck import anp
from loopcheck.ledger import Finding, Verdict, agrees, holds, rounding
from loopcheck.papers.pesticide import tables
from loopcheck.papers.pesticide.claims.registry import CLAIMS
from loopcheck.papers.pesticide.study import Study

FACTORS = ("factors.yml",)
EXACT = 1e-9


@CLAIMS.claim("pesticide-factor-count", rests_on=FACTORS)
def factor_count(study: Study) -> Finding:
    factors = study.printed.factors
    return Finding(
        f"R has {len(factors.weights)} entries",
        f"the text lists {len(factors.cluster_of)} factors in {len(factors.clusters)} clusters",
        holds(len(factors.weights) == len(factors.cluster_of), otherwise=Verdict.INCONSISTENT),
    )


@CLAIMS.claim("pesticide-weighted-columns", rests_on=FACTORS)
def weighted_columns(study: Study) -> Finding:
    ours, full = (abs(each.column_sums - 1) < EXACT for each in (study.ranking, study.ranking.fully_linked))
    return Finding(
        "each column of the product sums to 1",
        f"{full.sum()} of {len(full)} do if all factors are linked, and {ours.sum()} with our assumed links",
        holds(full.all()) if full.all() == ours.all() else Verdict.NOT_CHECKABLE,
    )


@CLAIMS.claim("pesticide-limit", rests_on=FACTORS)
def limit(study: Study) -> Finding:
    result = study.ranking.result
    power = np.linalg.matrix_power(result.weighted.to_numpy(), 256)
    settled = (abs(power - result.vector[:, None]).max(axis=0) < EXACT).sum()
    return Finding(
        "a high power has equal columns, which are the weights",
        f"assumed network: {settled} of {len(power)} columns of the 256th power equal the limit priorities",
        holds(settled == len(power)),
    )


@CLAIMS.claim("pesticide-weights-sum", rests_on=FACTORS)
def weights_sum(study: Study) -> Finding:
    weights, error = study.printed.weights, max(map(rounding, study.printed.factors.weights))
    audit = anp.audit(weights.to_numpy(), rounding=error)
    return Finding(
        f"the entries of R sum to {weights.sum():.3f}",
        f"a column of the limit sums to 1; rounding explains at most {error * len(weights):.3f}",
        holds(audit["met"].all(), otherwise=Verdict.INCONSISTENT),
        audit,
    )


@CLAIMS.claim("pesticide-weights", rests_on=FACTORS)
def weights(study: Study) -> Finding:
    printed, ours = study.printed.factors.weights, study.ranking.result.vector
    return Finding(
        " ".join(printed),
        "assumed judgments: " + " ".join(f"{weight:.3f}" for weight in ours),
        holds(all(map(agrees, printed, ours)), otherwise=Verdict.NOT_CHECKABLE),
    )


@CLAIMS.claim("pesticide-large-factors", rests_on=FACTORS)
def large_factors(study: Study) -> Finding:
    table = tables.text_order(study.printed)
    ranks = sorted(table.loc[table["called large"] == "yes", "rank"])
    return Finding(
        f"{len(ranks)} of {len(table)} factors are called large",
        f"if R follows the order of the text, they rank {', '.join(map(str, ranks))}",
        holds(max(ranks) == len(ranks), otherwise=Verdict.NOT_CHECKABLE),
    )
