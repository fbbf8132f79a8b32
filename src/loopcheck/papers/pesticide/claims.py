"""The paper's claims, in the order of its tables, weights, simpler models, full model and field results."""

from __future__ import annotations

from functools import partial

import numpy as np
import sympy

from loopcheck import anp, location
from loopcheck.ledger import ClaimSet, Finding, Verdict, agrees, holds, rounding
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.pesticide import published
from loopcheck.papers.pesticide.published import TIERS
from loopcheck.papers.pesticide.siting import GAP
from loopcheck.papers.pesticide.study import Study

CLAIMS = ClaimSet()
TABLES = ("table-1.csv", "table-2.csv")
DISTRICT = (*TABLES, "sites.yml")


@CLAIMS.claim("pesticide-collection", rests_on=TABLES)
def collection(study: Study) -> Finding:
    table = published.collection(study.printed)
    return Finding(
        f"{study.printed.areas['waste'].sum():.2f} lots arise in {len(table)} areas",
        f"{table['Table 2'].sum():.2f} collected; {table['equal'].sum()} areas agree to the last digit",
        holds(table["equal"].all(), otherwise=Verdict.INCONSISTENT),
        table,
    )


@CLAIMS.claim("pesticide-sites-listed", rests_on=["table-2.csv", "sites.yml"])
def sites_listed(study: Study) -> Finding:
    chosen = study.printed.sites.chosen
    listed = study.printed.flows.groupby("to_tier")["to"].unique()
    return Finding(
        "the text: " + "; ".join(" ".join(sorted(chosen[tier])) for tier in TIERS),
        "Table 2: " + "; ".join(" ".join(sorted(listed[tier])) for tier in TIERS),
        holds(all(set(listed[tier]) == set(chosen[tier]) for tier in TIERS), otherwise=Verdict.INCONSISTENT),
    )


@CLAIMS.claim("pesticide-existing-landfill", rests_on=["table-2.csv", "sites.yml"])
def existing_landfill(study: Study) -> Finding:
    existing = study.printed.sites.existing_landfill
    used = sorted(set(study.printed.flows.query("to_tier == 'landfill'")["to"]))
    return Finding(
        f"the existing site is at {existing}",
        f"Table 2 sends its landfill flows to {' '.join(used)}",
        holds(used == [existing], otherwise=Verdict.INCONSISTENT),
    )


@CLAIMS.claim("pesticide-processing-total", rests_on=["table-2.csv"])
def processing_total(study: Study) -> Finding:
    collected, processed = study.printed.received[["recycling", "processing"]]
    slack = published.slack(study.printed, "recycling", "processing")
    explicable = Verdict.NOT_CHECKABLE if processed < collected else Verdict.INCONSISTENT
    return Finding(
        f"{processed:.2f} lots go to processing",
        f"{collected:.2f} must; {collected - processed:.2f} are not listed",
        holds(abs(collected - processed) <= slack, otherwise=explicable),
    )


@CLAIMS.claim("pesticide-output-total", rests_on=TABLES)
def output_total(study: Study) -> Finding:
    reused, buried = study.printed.received[["redistribution", "landfill"]]
    waste = study.printed.areas["waste"].sum()
    slack = published.slack(study.printed, "recycling", "redistribution", "landfill")
    return Finding(
        f"{reused:.2f} + {buried:.2f} = {reused + buried:.2f} lots leave processing",
        f"{waste:.2f} exist; the listed output is {(reused + buried) / waste:.0%} of that",
        holds(reused + buried <= waste + slack, otherwise=Verdict.INCONSISTENT),
    )


@CLAIMS.claim("pesticide-senders", rests_on=DISTRICT)
def senders(study: Study) -> Finding:
    table = published.readings(study.printed)
    sender, origin = ((table[f"letter as {name}"] == "possible").sum() for name in ("sender", "origin"))
    return Finding(
        f"{len(table)} flows after collection, each with a letter",
        f"{sender} are possible if the letter is the sender, {origin} if it is the area of origin",
        holds(len(table) in (sender, origin), otherwise=Verdict.INCONSISTENT),
    )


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
    further_nodes_explain_it = weights.sum() < 1 and (weights >= 0).all()
    otherwise = Verdict.NOT_CHECKABLE if further_nodes_explain_it else Verdict.INCONSISTENT
    return Finding(
        f"the entries of R sum to {weights.sum():.3f}",
        f"a column of the limit sums to 1; rounding explains at most {error * len(weights):.3f}",
        holds(audit["met"].all(), otherwise=otherwise),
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
    table = published.text_order(study.printed)
    ranks = sorted(table.loc[table["called large"] == "yes", "rank"])
    computed = f"if R follows the order of the text, they rank {', '.join(map(str, ranks))}"
    if published.likely_weights(study.printed) is not None:
        in_blocks, every = published.labellings(study.printed)
        computed += (
            f"; if they are listed from the largest down, R falls into clusters, as in {in_blocks} of "
        )
        computed += f"{every} labellings"
    return Finding(
        f"{len(ranks)} of {len(table)} factors are called large",
        computed,
        holds(max(ranks) == len(ranks), otherwise=Verdict.NOT_CHECKABLE),
    )


EQUATIONS = "equations.yml"


def _text(formula: sympy.Expr) -> str:
    return str(formula).replace("**", "^")


@CLAIMS.claim("pesticide-gravity", rests_on=[EQUATIONS, *DISTRICT])
def gravity(study: Study) -> Finding:
    simple, printed = study.simple, study.printed.equations["distance"]
    mended = printed.subs({sympy.Symbol(f"{axis}_0"): sympy.Symbol(f"{axis}_i") for axis in "xy"})

    def step(distance: sympy.Expr) -> Finding:
        miss = float(np.hypot(*(simple.gravity_step(distance) - simple.centre.point)))
        return Finding(f"d_i = {_text(distance)}", f"{miss:.2f} km from the optimum", holds(miss < 1e-6))

    return repaired(lambda: step(printed), "x_i and y_i replace x_0 and y_0", lambda: step(mended))


@CLAIMS.claim("pesticide-marginal-cost", rests_on=[EQUATIONS])
def marginal_cost(study: Study) -> Finding:
    printed, marginal = (study.printed.equations[name] for name in ("storage_cost", "marginal_cost"))
    s, u = sympy.symbols("s u")

    def slope(cost: sympy.Expr) -> Finding:
        return Finding(
            f"Z = {_text(cost)}, v = {_text(marginal)}",
            f"the slope is {_text(cost.diff(s))}",
            holds(sympy.expand(cost.diff(s) - marginal) == 0),
            evidence="proved",
        )

    swapped = printed.subs({s: u, u: s}, simultaneous=True)
    return repaired(lambda: slope(printed), "the two letters in Z_c change places", lambda: slope(swapped))


@CLAIMS.claim("pesticide-heuristic", rests_on=DISTRICT)
def heuristic(study: Study) -> Finding:
    excess = study.simple.shortfalls["excess (%)"]
    return Finding(
        "the optimum is not guaranteed",
        f"assumed costs: it misses in {(excess > 0).sum()} of {len(excess)} cases, "
        f"by up to {excess.max():.1f}%",
        holds(excess.max() > 0, otherwise=Verdict.NOT_CHECKABLE),
    )


@CLAIMS.claim("pesticide-two-stage", rests_on=DISTRICT)
def two_stage(study: Study) -> Finding:
    costs = study.simple.two_stage_costs

    def least(column: str) -> Finding:
        return Finding(
            "transport cost × Y_j, summed over depots, with no constraints",
            f"the least cost with one depot is {costs[column][0]:.0f}",
            holds(np.allclose(costs[column], costs["linear model"], GAP)),
        )

    change = "all waste must pass through open depots"
    return repaired(lambda: least("product, as printed"), change, lambda: least("product, open depots only"))


def _choices(formula: sympy.Expr) -> list[sympy.Symbol]:
    """List the flows and switches in a formula."""
    return [name for name in formula.free_symbols if str(name).startswith(("X_", "Y_"))]


@CLAIMS.claim("pesticide-objective", rests_on=[EQUATIONS])
def objective(study: Study) -> Finding:
    equations = study.printed.equations
    dropped = sympy.expand(equations["economic_cost"] + equations["nuisance"] - equations["objective"])
    return Finding(
        f"{len(equations['objective'].args)} sums in equation 15",
        f"equations 10 to 13 exceed it by {_text(dropped)}",
        holds(not _choices(dropped)),
        evidence="proved",
    )


@CLAIMS.claim("pesticide-linear", rests_on=[EQUATIONS, *DISTRICT])
def linear(study: Study) -> Finding:
    printed = "linear in the flows and the switches"
    formula, term = (study.printed.equations[name] for name in ("objective", "nuisance"))
    degree = sympy.total_degree(formula, *_choices(formula))

    def without_switch() -> Finding:
        plain = formula.subs(term, term.subs(sympy.Symbol("Y_c"), 1))
        plan, tier = study.siting.capped, study.problem.tier("processing")
        inflow = plan.flows.query("to_tier == 'processing'").groupby("to")["amount"].sum()
        product = sum(
            tier.nuisance[tier.index(c)] * x * (c in plan.open["processing"]) for c, x in inflow.items()
        )
        left, nuisance = sympy.total_degree(plain, *_choices(plain)), plan.require().nuisance
        computed = (
            f"degree {left}, and our plan's nuisance is {product:.0f} with Y_c and {nuisance:.0f} without"
        )
        return Finding(printed, computed, holds(left == 1 and bool(np.isclose(product, nuisance))))

    change = "a shut site receives nothing, so that the nuisance needs no Y_c"
    return repaired(lambda: Finding(printed, f"degree {degree}", holds(degree == 1)), change, without_switch)


@CLAIMS.claim("pesticide-constraints", rests_on=DISTRICT)
def constraints(study: Study) -> Finding:
    siting, printed = study.siting, "balance and capacity for the network as a whole"

    def in_total() -> Finding:
        closed, total = siting.networkwide.to_closed, study.problem.volumes
        shares = ", ".join(f"{closed[tier] / total[tier]:.0%} of {tier}" for tier in closed.index[:-1])
        return Finding(printed, f"unbuilt sites get {shares}", holds(siting.networkwide_audit.ok))

    def by_site() -> Finding:
        audit = location.audit(siting.capped_problem, siting.capped.flows, siting.capped.open)
        return Finding(printed, f"the audit finds {len(audit.failures)} faults", holds(audit.ok))

    return repaired(in_total, "each constraint is written for each site", by_site)


def _sites(tier: str, study: Study) -> Finding:
    """Compare one tier's sites. Agreement on assumed inputs would be chance, so there is one verdict."""
    siting = study.siting
    free, capped = (" ".join(plan.open[tier]) for plan in (siting.cheapest, siting.capped))
    return Finding(
        " ".join(sorted(study.printed.sites.chosen[tier])),
        f"assumed district: {free} with no cap on nuisance; {capped} with the cap",
        Verdict.NOT_CHECKABLE,
    )


for _tier, _name in (("recycling", "sites"), ("processing", "sites"), ("redistribution", "site")):
    CLAIMS.claim(f"pesticide-{_tier}-{_name}", rests_on=DISTRICT)(partial(_sites, _tier))


# For each claim, the paper's words and what a test would need.
NEEDS = {
    "trial": ('"achieved remarkable results"', "return rates before and during the trial"),
    "market": ('"were welcomed by the market"', "the prices, sales or answers from the market research"),
    "benefits": (
        "four ecological and three social benefits",
        "a measure of each, with and without the scheme",
    ),
}


def _unmeasured(name: str, _: Study) -> Finding:
    printed, needed = NEEDS[name]
    return Finding(printed, f"nothing: a test needs {needed}", Verdict.NOT_CHECKABLE)


for _name in NEEDS:
    CLAIMS.claim(f"pesticide-{_name}", rests_on=())(partial(_unmeasured, _name))
