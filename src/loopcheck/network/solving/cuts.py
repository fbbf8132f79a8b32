"""Help for Newton's method when the emissions subsidy makes the problem non-monotone.

With every cut e held still, the subsidy is just a lower unit cost. So we solve for the flows, move
each cut to its best value for those flows, and repeat. This cannot settle on a saddle.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from loopcheck import vi
from loopcheck.agents.settling import settle
from loopcheck.network.solving.system import NetworkSystem
from loopcheck.vi.problem import Array

ROUNDS = 40


def guesses(system: NetworkSystem) -> Iterator[Array]:
    """Yield starts on the way down from the largest cuts, then on the way up from none."""
    if np.any(system.network.parameters["theta"]):
        yield from _alternate(system, system.network.parameters["e_m"])
        yield from _alternate(system, 0.0)


def prefer_best_replies(system: NetworkSystem, found: vi.Solution, **options: Any) -> vi.Solution:
    """Move from a solution at which a manufacturer would deviate to a better one, if one is found."""
    if not (found.converged and _doubtful(system, found)):
        return found
    better = settle(system, start=found.x, tolerance=found.tolerance, **options)
    if better.trouble or not better.found.iterations:
        return found
    return replace(better.found, history=np.concatenate([found.history, better.found.history[1:]]))


def _doubtful(system: NetworkSystem, found: vi.Solution) -> bool:
    """Tell whether some manufacturer could cut more while its problem is not concave in the cut."""
    part = system.slices["e"]
    room = found.problem.upper[part] - found.x[part] > found.tolerance
    if system.network.reading != "derived" or not (room.any() and np.any(system.network.parameters["theta"])):
        return False
    slopes, given = system.jacobian(found.problem.inside(found.x)), system.data.arrays
    making, remaking = (np.maximum(slopes.diagonal(name), 1e-100) for name in ("q_m", "q_md"))
    paid = (given["theta"] * given["r"] * given["sigma_h"])[:, None] * np.ones(system.shapes["q_md"])
    # The curvature of its loss in e, once its output has adjusted at fixed prices.
    curvature = given["alpha"] - given["theta"] ** 2 / making - (paid**2 / remaking).sum(1)
    return bool((room & (curvature < 0)).any())


def _alternate(system: NetworkSystem, cuts: Any) -> Iterator[Array]:
    part, lower, upper = system.slices["e"], system.problem.lower.copy(), system.problem.upper.copy()
    caps, x = upper[part].copy(), None
    for _ in range(ROUNDS):
        lower[part] = upper[part] = cuts
        held = vi.Problem(system.function, system.problem.start, lower, upper, factorise=system.factorise)
        solution = vi.solve(held, start=x, max_iterations=100)
        if not solution.converged:
            return
        yield (x := solution.x)
        cuts = np.clip(x[part] - solution.point.values[part] / system.network.parameters["alpha"], 0, caps)
        if np.abs(cuts - x[part]).max() <= 1e-4 * cuts.max():
            return
