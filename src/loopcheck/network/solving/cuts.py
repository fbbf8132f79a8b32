"""Help for Newton's method when the emissions subsidy makes the problem non-monotone.

With every cut e held still, the subsidy is just a lower unit cost. So we solve for the flows, move
each cut to its best value for those flows, and repeat. This cannot settle on a saddle.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from loopcheck import vi
from loopcheck.network.checking.deviation import cut_curvature, deviations
from loopcheck.network.elimination import Elimination
from loopcheck.network.outcomes import with_prices
from loopcheck.network.system import System
from loopcheck.vi.problem import Array

ROUNDS = 40
RESTARTS = 3


def guesses(system: System) -> Iterator[Array]:
    """Yield starts on the way down from the largest cuts, then on the way up from none."""
    if np.any(system.network.parameters["theta"]):
        yield from _alternate(system, system.network.parameters["e_m"])
        yield from _alternate(system, 0.0)


def prefer_best_replies(system: System, found: vi.Solution, **options: Any) -> vi.Solution:
    """Move from a solution at which a manufacturer would deviate to a better one, if one is found."""
    if not (found.converged and _doubtful(system, found)):
        return found
    current = deviations(system, with_prices(system, found.x))
    for _ in range(RESTARTS):
        if not current.gains.any() or not (path := list(_alternate(system, current.cuts, found.x))):
            break
        other = vi.solve(found.problem, start=path[-1], tolerance=found.tolerance, **options)
        if not other.converged:
            break
        left = deviations(system, with_prices(system, other.x))
        if left.gains.sum() > 0.99 * current.gains.sum():
            break
        found, current = replace(other, history=np.concatenate([found.history, other.history])), left
    return found


def _doubtful(system: System, found: vi.Solution) -> bool:
    """Tell whether some manufacturer could cut more while its problem is not concave in the cut."""
    part = system.slices["e"]
    room = found.problem.upper[part] - found.x[part] > found.tolerance
    if system.network.reading != "derived" or not (room.any() and np.any(system.network.parameters["theta"])):
        return False
    slopes = system.slopes(found.problem.inside(found.x))
    return bool(
        (room & (cut_curvature(system, slopes["q_m", "q_m"], slopes["q_md", "q_md"]).ravel() < 0)).any()
    )


def _alternate(system: System, cuts: Any, x: Array | None = None) -> Iterator[Array]:
    part, lower, upper = system.slices["e"], np.zeros(system.size), system.upper()
    caps, steps = upper[part].copy(), partial(Elimination, system)
    for _ in range(ROUNDS):
        lower[part] = upper[part] = cuts
        held = vi.Problem(system.function, np.ones(system.size), lower, upper, factorise=steps)
        solution = vi.solve(held, start=x, max_iterations=100)
        if not solution.converged:
            return
        yield (x := solution.x)
        cuts = np.clip(x[part] - solution.point.values[part] / system.network.parameters["alpha"], 0, caps)
        if np.abs(cuts - x[part]).max() <= 1e-4 * cuts.max():
            return
