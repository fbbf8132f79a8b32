"""Single equilibria: one in words, the three readings of inequality (16), and the paper's method.

The words must be true for any inputs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sympy
from matplotlib.axes import Axes

from loopcheck import network, style
from loopcheck.outputs import markdown_text
from loopcheck.papers.subsidy.published import LETTERS, MATHS, NOISE, OUTCOMES, SUBSIDIES
from loopcheck.papers.subsidy.study import Study

_TOTALS = {
    "emissions": "emissions",
    "returns": "returns",
    "manufacturer_profit": "a manufacturer's profit",
    "retailer_profit": "a retailer's profit",
}
READINGS = ("printed", "printed-bounded", "derived")
SAFE = 0.9  # of the longest step that the row for e allows, 1 / alpha


def _moves(words: str, before: float, after: float) -> str:
    if abs(after - before) < 0.005:
        return f"leaves {words} at {after:z.2f}"
    return f"{'raises' if after > before else 'lowers'} {words} from {before:z.2f} to {after:z.2f}"


def _abatement(level: float, ceiling: float) -> str:
    if level > ceiling + NOISE:
        return (
            f"Abatement is {level:.2f} a unit, more than the {ceiling:g} that a unit emits, so emissions are "
            "negative. This reading allows that; no plant does."
        )
    if level > ceiling - NOISE:
        return "Abatement is at its ceiling: the plants emit nothing."
    if level > NOISE:
        return f"Manufacturers cut the emissions of each unit by {level / ceiling:.1%}."
    return "No manufacturer abates."


def headline(study: Study, result: network.Equilibrium, unpaid: network.Equilibrium) -> str:
    """Say what the inputs are and what comes of them, in Markdown."""
    given, now, before = result.network.parameters, result.outcomes, unpaid.outcomes
    paid = [f"{MATHS[name]} = {given[name]:g}" for name in SUBSIDIES if given[name]]
    text = (
        f"**With {', '.join(paid) or 'no subsidy'}**, {study.label(given['alpha'])} and the reading "
        f"`{result.network.reading}`, the markets buy {now['sales_new']:z.2f} new and "
        f"{now['sales_remanufactured']:z.2f} remanufactured units, and hand back {now['recycling_rate']:.1%} "
        f"of them. {_abatement(now['e'], given['e_m'])}\n\n"
    )
    if result.checks.deviation == "profitable":
        text += "These values meet the conditions, but a manufacturer could do better, as shown below.\n\n"
    if not paid:
        return text + (
            f"Emissions are {now['emissions']:z.2f}. A manufacturer earns {now['manufacturer_profit']:z.2f}, "
            f"and a retailer {now['retailer_profit']:z.2f}."
        )
    *first, last = (_moves(words, before[name], now[name]) for name, words in _TOTALS.items())
    return text + f"The policy costs the government {now['outlay']:z.2f}. It {', '.join(first)}, and {last}."


def tables(result: network.Equilibrium, unpaid: network.Equilibrium) -> tuple[pd.DataFrame, pd.DataFrame]:
    """List the quantities, then the prices, with any change from no subsidy and their derivatives."""
    slopes = network.sensitivities(result, list(SUBSIDIES)).set_index("outcome").loc[list(OUTCOMES)]
    if any(result.network.parameters[name] for name in SUBSIDIES):
        slopes.insert(1, "change from no subsidy", slopes["value"] - pd.Series(unpaid.outcomes))
    prices = slopes.index.str.startswith("p_")
    slopes = slopes.rename(index=OUTCOMES, columns={name: f"per unit of {LETTERS[name]}" for name in LETTERS})
    table = (slopes.round(9) + 0.0).reset_index()
    return table[~prices], table[prices]


def trust(checks: network.Checks) -> str:
    """List what the checks found, in Markdown."""
    said = "\n".join(checks.sentences())
    said = said.replace("q_ms_n", "new units on a link").replace("q_ms_r", "remanufactured units on a link")
    return "\n".join(f"- {markdown_text(sentence)}" for sentence in said.splitlines())


def by_reading(model: network.Network) -> pd.DataFrame:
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
    handling = f["wholesale_manufacturer"] + f["wholesale_retailer"] + f["retail"]
    links = handling.diff(q_n) + f["shopping_new"]
    price = first_unit + links.subs({q: new, q_n: new, q_r: remade})
    alone = f["demand_new"].replace(sympy.Function("total"), lambda own: own)  # other prices are 0
    return new, float(alone.subs({p_n: price, p_r: 0}))


def twin(equilibrium: network.Equilibrium, units: float) -> np.ndarray:
    """Return the point at which each manufacturer sends one retailer more new and fewer remade units."""
    swap = units * np.array([[1, -1], [-1, 1]])
    solution = equilibrium.solution
    solution["q_ms_n"] += swap
    solution["q_ms_r"] -= swap
    return np.concatenate([values.ravel() for values in solution.values()])


@dataclass(frozen=True)
class Run:
    """One run of the modified projection method, and Newton's answer to the same problem."""

    alpha: str
    step: float
    stops_on: str
    result: network.Equilibrium
    newton: network.Equilibrium

    @property
    def error(self) -> float:
        """The largest difference from Newton's answer in any variable."""
        return float(np.abs(self.result.x - self.newton.x).max())


def runs(study: Study) -> list[Run]:
    """Run the paper's settings; then, with the assumed alpha, a stop on the change and a safe step."""
    step, tolerance = study.published.experiments.step, study.published.experiments.tolerance
    dear = study.solve(theta=study.strongest.network.parameters["theta"], alpha=study.assumed_alpha)

    def run(newton: network.Equilibrium, step: float, stops_on: str) -> Run:
        least = tolerance if stops_on == "change" else 0.0
        found = network.solve(
            newton.network, "fixed-step", step=step, tolerance=tolerance, least_change=least
        )
        return Run(study.label(newton.network.parameters["alpha"]), step, stops_on, found, newton)

    safe = min(step, SAFE / study.assumed_alpha)
    return [run(study.strongest, step, "residual"), run(dear, step, "change"), run(dear, safe, "residual")]


def run_summary(found: Sequence[Run]) -> pd.DataFrame:
    """Tabulate how each run ended."""
    return pd.DataFrame(
        {
            "cost of abatement": run.alpha,
            "step": f"{run.step:.2g}",
            "stops on the": run.stops_on,
            "thousand iterations": round(run.result.iterations / 1000),
            "status": run.result.status,
            "largest error": run.error,
        }
        for run in found
    )


def histories(found: Sequence[Run]) -> pd.DataFrame:
    """Return the residual of each run at every fiftieth iteration."""
    parts = (
        pd.DataFrame({"alpha": run.alpha, "step": run.step, "residual": run.result.history})[::50]
        for run in found
    )
    return pd.concat(parts).rename_axis("iteration").reset_index()


def plot_runs(found: Sequence[Run], ax: Axes | None = None) -> Axes:
    """Draw each run's residual, with a cross where one stops short of a solution."""
    ax = style.axes(ax, size=(style.WIDTH, 4))
    looks = ((style.BLUE, "-"), (style.RED, "-."), (style.GREEN, "--"))
    for run, (colour, dashes) in zip(found, looks, strict=True):
        label = f"{run.alpha}, step {run.step:.2g}, stops on the {run.stops_on}"
        network.plot_history(run.result, ax, label=label, color=colour, linestyle=dashes)
        if not run.result.converged:
            ax.plot(run.result.iterations, run.result.history[-1], "X", color=colour, markersize=9)
    ax.figure.legend(loc="outside lower center")
    return ax


def lesson(found: Sequence[Run]) -> str:
    """Say what the stop on the change did, in Markdown."""
    _, hasty, careful = found
    rule = "It is tempting to stop when the point no longer changes, rather than when the residual is small."
    if hasty.error < 0.01:
        return rf"{rule} Here that does little harm. It can be a trap once the step exceeds $1/\alpha$."
    stuck, answer = hasty.result.solution["e"].mean(), hasty.newton.outcomes["e"]
    return (
        rf"{rule} **That is a trap.** The row for $e$ has slope $\alpha$, so a step longer than $1/\alpha$ "
        f"overshoots, and the second move undoes the first. With {hasty.alpha} the run comes to rest at "
        f"$e$ = {stuck:.2f}, where the answer is {answer:.2f}, and its worst variable is off by "
        f"{hasty.error:.1f}. A step of {careful.step:.2g} "
        f"{'reaches' if careful.result.converged else 'does not reach'} the solution."
    )
