"""Claims about the simpler siting models and the form of the full one: equations 5 to 15."""

import numpy as np
import sympy

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.pesticide.claims.registry import CLAIMS, DISTRICT
from loopcheck.papers.pesticide.district import GAP
from loopcheck.papers.pesticide.study import Study

EQUATIONS = "equations.yml"


def _text(formula: sympy.Expr) -> str:
    return str(formula).replace("**", "^").replace("*", " ")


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
