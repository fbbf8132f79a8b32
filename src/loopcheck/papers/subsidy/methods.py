"""The paper's method with its own step and with a shorter one, against Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from loopcheck import network, style
from loopcheck.papers.subsidy.study import Study

SAFE = 0.9  # of the longest step that the row for e allows, 1 / alpha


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
    newton = study.solve(theta=study.strongest.network.parameters["theta"], alpha=study.assumed_alpha)
    label, safe = study.label(study.assumed_alpha), min(step, SAFE / study.assumed_alpha)
    hasty = network.solve(
        newton.network, "fixed-step", step=step, tolerance=tolerance, least_change=tolerance
    )
    careful = network.solve(newton.network, "fixed-step", step=safe, tolerance=tolerance)
    return [
        Run(study.label(study.alpha), step, "residual", study.strongest_by_projection, study.strongest),
        Run(label, step, "change", hasty, newton),
        Run(label, safe, "residual", careful, newton),
    ]


def summary(found: Sequence[Run]) -> pd.DataFrame:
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
    ax = style.axes(ax, size=(6.4, 4))
    looks = ((style.BLUE, "-"), (style.RED, "-."), (style.GREEN, "--"))
    for run, (colour, dashes) in zip(found, looks, strict=True):
        label = f"{run.alpha}, step {run.step:.2g}, stops on the {run.stops_on}"
        network.plot_history(run.result, ax, label=label, color=colour, linestyle=dashes)
        if not run.result.converged:
            ax.plot(run.result.iterations, run.result.history[-1], "X", color=colour, markersize=9)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17))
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
