"""Two players with two strategies each: the basins in closed form.

Turn the square so that the stable corner is (1, 1). Then dx/dt = x(1 - x) b (y - y*) and
dy/dt = y(1 - y) e (x - x*), and e K(x*, x) - b K(y*, y) is constant along trajectories, where K is the
Kullback-Leibler divergence. The basin's boundary is the falling branch on which that constant is zero.
"""

from __future__ import annotations

import numpy as np
from scipy.special import rel_entr

from loopcheck.games.equilibria.corners import Gains
from loopcheck.games.stating.rules import Profile, Rules

# The tanh-sinh rule on (0, 1): its nodes crowd at the ends, where the boundary may turn sharply.
_STEPS = np.linspace(-2.7, 2.7, 49)
_NODES = (1 + np.tanh(np.pi / 2 * np.sinh(_STEPS))) / 2
_WEIGHTS = np.cosh(_STEPS) * _NODES * (1 - _NODES)
_WEIGHTS /= _WEIGHTS.sum()
ERROR = 1e-6

Saddle = tuple[float, float, float]  # x*, y* and b / (b + e), with the stable corner at (1, 1)


def has_closed_form(rules: Rules) -> bool:
    return rules.sizes == (2, 2) and rules.multilinear


def saddle_of(gains: Gains, stable: Profile) -> Saddle | None:
    """Where the boundary of a stable corner's basin bends; None if the corner attracts every inner state."""
    near, far = gains[stable], gains[1 - stable[0], 1 - stable[1]]
    if max(far) > 0:
        return None
    b, e = -near[0] - far[0], -near[1] - far[1]
    return float(-far[1] / e), float(-far[0] / b), float(b / (b + e))


def _level(share: np.ndarray, pivot: np.ndarray) -> np.ndarray:
    return np.sign(share - pivot) * (rel_entr(pivot, share) + rel_entr(1 - pivot, 1 - share))


def _height(x: np.ndarray, pivot_x: np.ndarray, pivot_y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The boundary's y above each x, by bisection."""
    with np.errstate(invalid="ignore"):
        wanted = -(1 - weight) * _level(x, pivot_x)
        y = np.full_like(wanted, 0.5)
        for halving in range(2, 34):
            y += np.where(weight * _level(y, pivot_y) < wanted, 0.5**halving, -(0.5**halving))
    return y


def areas(saddles: list[Saddle]) -> np.ndarray:
    """The area of the basin, for many games at once."""
    pivot_x, pivot_y, weight = np.array(saddles).reshape(-1, 3).T[:, :, None]
    x = np.hstack([pivot_x * _NODES, pivot_x + (1 - pivot_x) * _NODES])
    widths = np.hstack([pivot_x * _WEIGHTS, (1 - pivot_x) * _WEIGHTS])
    return 1 - (widths * _height(x, pivot_x, pivot_y, weight)).sum(axis=1)


def boundary(saddle: Saddle, corner: tuple[int, ...], count: int) -> np.ndarray:
    """Points along the boundary, evenly spaced, in the game's own coordinates."""
    pivot_x, pivot_y, weight = map(np.array, saddle)
    grid = np.linspace(0, 1, 1001)[1:-1]
    by_x = np.column_stack([grid, _height(grid, pivot_x, pivot_y, weight)])
    by_y = np.column_stack([_height(grid, pivot_y, pivot_x, 1 - weight), grid])
    points = np.vstack([[0, 1], by_x, by_y, saddle[:2], [1, 0]])
    along = points[:, 0] - points[:, 1]
    order, wanted = np.argsort(along), np.linspace(-1, 1, count)
    x = np.interp(wanted, along[order], points[order, 0])
    curve = np.clip(np.column_stack([x, x - wanted]), 0, 1)
    return np.where(np.array(corner) == 1, curve, 1 - curve)
