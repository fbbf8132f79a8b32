"""Claims about the simpler siting models and the form of the full one: equations 5 to 15."""

import numpy as np
import sympy

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.pesticide.claims.registry import CLAIMS, DISTRICT
from loopcheck.papers.pesticide.district import GAP
from loopcheck.papers.pesticide.study import Study

EQUATIONS = "equations.yml"


def _text(formula: sympy.Expr) -> str:
    return str(formula).replace("**", "^").replace("*", " ")


@CLAIMS.claim("pesticide-gravity", rests_on=[EQUATIONS, *DISTRICT])
def gravity(study: Study) -> Finding:
    simple, distance = study.simple, study.printed.equations["distance"]
    mended = distance.subs({sympy.Symbol(f"{axis}_0"): sympy.Symbol(f"{axis}_i") for axis in "xy"})
    plain, repaired = simple.gravity_step(distance), simple.gravity_step(mended)
    miss, left = (float(np.hypot(*(point - simple.centre.point))) for point in (plain, repaired))
    return Finding(
        f"d_i = {_text(distance)}",
        f"assumed map: {miss:.2f} km from the optimum as printed, {left:.2f} km with x_i and y_i",
        holds(miss < 1e-6, with_changes=left < 1e-6),
    )


@CLAIMS.claim("pesticide-marginal-cost", rests_on=[EQUATIONS])
def marginal_cost(study: Study) -> Finding:
    cost, marginal = (study.printed.equations[name] for name in ("storage_cost", "marginal_cost"))
    s, u = sympy.symbols("s u")
    slope, swapped = cost.diff(s), cost.subs({s: u, u: s}, simultaneous=True)
    return Finding(
        f"Z = {_text(cost)}, v = {_text(marginal)}",
        f"dZ/ds = {_text(slope)}; for Z = {_text(swapped)} it is {_text(swapped.diff(s))}",
        holds(
            sympy.expand(slope - marginal) == 0, with_changes=sympy.expand(swapped.diff(s) - marginal) == 0
        ),
    )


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
    linear, linked, unlinked = (costs[name] for name in costs.columns[2:])
    return Finding(
        "transport cost × Y_j, summed over depots, with no constraints",
        f"assumed map, one depot: {unlinked[0]:.0f} as printed; {linked[0]:.0f} through open depots only",
        holds(np.allclose(unlinked, linear, GAP), with_changes=np.allclose(linked, linear, GAP)),
    )


@CLAIMS.claim("pesticide-objective", rests_on=[EQUATIONS])
def objective(study: Study) -> Finding:
    printed, cost = (set(study.printed.equations[name].args) for name in ("objective", "economic_cost"))
    added, dropped = sympy.Add(*(printed - cost)), sympy.Add(*(cost - printed))

    def has(formula: sympy.Expr, *starts: str) -> bool:
        return any(str(name).startswith(starts) for name in formula.free_symbols)

    only_nuisance = all(has(term, "P_") for term in printed - cost)
    return Finding(
        f"{len(printed)} sums in equation 15, {len(cost)} in equations 10 to 12",
        f"equation 15 adds {_text(added)} and drops {_text(dropped)}",
        holds(
            not has(added + dropped, "X_", "Y_"), with_changes=only_nuisance and not has(dropped, "X_", "Y_")
        ),
    )


@CLAIMS.claim("pesticide-linear", rests_on=[EQUATIONS, *DISTRICT])
def linear(study: Study) -> Finding:
    formula = study.printed.equations["objective"]
    degree = sympy.total_degree(formula, *(x for x in formula.free_symbols if str(x)[:2] in ("X_", "Y_")))
    plan, tier = study.siting.capped, study.problem.tier("processing")
    inflow = plan.flows.query("to_tier == 'processing'").groupby("to")["amount"].sum()
    product = sum(
        tier.nuisance[tier.index(c)] * x * (c in plan.open["processing"]) for c, x in inflow.items()
    )
    return Finding(
        "linear in the flows X and the choices Y",
        f"degree {degree}; in our plan the nuisance is {product:.0f} with Y_c and "
        f"{plan.nuisance:.0f} without",
        holds(degree == 1, with_changes=bool(np.isclose(product, plan.require().nuisance))),
    )
