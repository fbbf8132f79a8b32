"""What the readings of inequality (16) do to its solutions: their values, existence and uniqueness."""

from typing import Any

import numpy as np
import pandas as pd
import sympy

from loopcheck import network

READINGS = ("printed", "printed-bounded", "derived")


def compare(model: network.Network) -> pd.DataFrame:
    """Solve `model` under each reading; a row without an equilibrium has no numbers."""
    rows = []
    for reading in READINGS:
        found = network.solve(model.with_parameters(reading=reading))
        row: dict[str, Any] = {
            "θ": f"{model.parameters['theta']:g}",
            "reading": reading,
            "equilibrium": "found" if found.converged else "none found",
        }
        if found.converged:
            values = found.outcomes
            row |= {
                "abatement e": values["e"],
                "new units made": values["q_m"],
                "emissions": values["emissions"],
            }
        rows.append(row)
    return pd.DataFrame(rows)


def shortage(model: network.Network, theta: float) -> tuple[float, float]:
    """Bound any solution of the printed (16): the most new units made, and the fewest one market wants.

    With no upper bounds, no row of a solution is negative. The rows of e and q_m then cap production,
    returns and lambda1; the links' rows cap the market price; and demand at that price must be met.
    If the second number exceeds the first, there is no solution. The argument uses the example's shapes:
    a quadratic cost of production, rising marginal costs, and demand that other prices only raise.
    """
    f, values, (makers, _, _) = model.functions, model.parameters, model.size
    q, q_n, q_r, p_n, p_r = sympy.symbols("q q_n q_r p_n p_r")
    curvature, first_unit = (float(f["production"].diff(q, order).subs(q, 0)) for order in (2, 1))
    excess = theta**2 / values["alpha"] - curvature
    if excess <= 0:
        return np.inf, 0.0
    new, remade = makers * first_unit / excess, makers * first_unit * values["alpha"] / (theta * values["r"])
    links = (f["wholesale_manufacturer"] + f["wholesale_retailer"] + f["retail"]).diff(q_n) + f[
        "shopping_new"
    ]
    price = first_unit + links.subs({q: new, q_n: new, q_r: remade})
    alone = f["demand_new"].replace(
        sympy.Function("total"), lambda own: own
    )  # the other market's prices are 0
    return new, float(alone.subs({p_n: price, p_r: 0}))


def twin(equilibrium: network.Equilibrium, units: float) -> np.ndarray:
    """Return the point at which each manufacturer sends one retailer more new and fewer remade units."""
    swap = units * np.array([[1, -1], [-1, 1]])
    solution = equilibrium.solution
    solution["q_ms_n"] += swap
    solution["q_ms_r"] -= swap
    return np.concatenate([values.ravel() for values in solution.values()])
