"""How far one judgment must move, with the others fixed, to change the ranking."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from loopcheck.anp.solving.limits import limit_vector, structure_of
from loopcheck.anp.solving.perron import priority_vector
from loopcheck.anp.solving.priorities import BLOCK, Priorities
from loopcheck.anp.solving.repairs import scale_end
from loopcheck.anp.solving.supermatrices import absorbing, assemble
from loopcheck.anp.solving.weights import Weights, ranks
from loopcheck.anp.stating.comparisons import Comparisons
from loopcheck.anp.stating.networks import DecisionNetwork
from loopcheck.errors import InputError
from loopcheck.progress import tell

MAX_WORK = 400_000  # judgments times items
STEP = math.log(1.25)
COLUMNS = ["a", "b", "value", "tips_at", "factor", "rises", "falls"]


class _Matrix(NamedTuple):
    """One comparison matrix, and the final priorities as a function of its local ones."""

    key: tuple[str, ...]
    weights: Weights
    outcome: Callable[[np.ndarray], np.ndarray]


def matrices_of(result: Weights | Priorities) -> Iterator[_Matrix]:
    """Yield each comparison matrix behind a result."""
    if isinstance(result, Weights):
        yield _Matrix((), result, lambda vector: vector)
        return
    matrices = assemble(result.network, [weights.vector for weights in result.local.values()])
    structure = structure_of(absorbing(matrices.weighted(), result.sinks))

    def outcome(block: Any, original: np.ndarray, vector: np.ndarray) -> np.ndarray:
        matrices.put(block, vector)
        weighted = matrices.weighted()
        matrices.put(block, original)
        return limit_vector(absorbing(weighted, result.sinks), structure)

    for block, (key, weights) in zip(result.network.blocks, result.local.items(), strict=True):
        yield _Matrix(key, weights, partial(outcome, block, weights.vector))


def _watched(result: Weights | Priorities, among: str | None) -> tuple[tuple[str, ...], np.ndarray]:
    names = result.comparisons.items if isinstance(result, Weights) else result.network.nodes
    if among is None:
        return names, np.arange(len(names))
    network = DecisionNetwork(names) if isinstance(result, Weights) else result.network
    return names, np.array([names.index(node) for node in network.clusters[network.cluster_named(among)]])


def _neighbours(vector: np.ndarray, watched: np.ndarray, top: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs (ahead, behind) whose order makes the ranking. Items that tie have no order."""
    rank = ranks(vector[watched])
    level = np.unique(rank, return_inverse=True)[1]
    ordered = (level[:, None] == 0) & (level > 0) if top else level[:, None] + 1 == level
    ahead, behind = np.nonzero(ordered)
    return watched[ahead], watched[behind]


def _first_root(margin: Callable[[float], float], reach: float) -> float | None:
    """Return the root of `margin` nearest 0 on the way to `reach`, looking a step at a time."""
    steps = np.linspace(0, reach, math.ceil(abs(reach) / STEP) + 1)
    for near, far in itertools.pairwise(steps):
        if margin(far) < -1e-12:
            return float(near if margin(near) <= 0 else brentq(margin, near, far, xtol=1e-10))
    return None


def _tipping_point(
    matrix: _Matrix, i: int, j: int, pairs: tuple[np.ndarray, np.ndarray], within: float
) -> tuple[float, int] | None:
    """Return the least change in a judgment's logarithm that swaps one of `pairs`, and which."""
    comparisons: Comparisons = matrix.weights.comparisons
    value, end = comparisons.matrix[i, j], math.log(scale_end(comparisons))

    def leads(shift: float) -> np.ndarray:
        moved = comparisons.changed(i, j, value * math.exp(shift))
        final = matrix.outcome(priority_vector(moved.matrix, matrix.weights.vector)[1])
        return final[pairs[0]] - final[pairs[1]]

    found = None
    for way in (-1, 1):
        room = max(0.0, min(within, end - way * math.log(value)))
        if (root := _first_root(lambda shift: leads(shift).min(), way * room)) is not None:
            found, within = (root, int(leads(root + way * 1e-8).argmin())), abs(root)
    return found


def sensitivity(
    result: Weights | Priorities, *, among: str | None = None, top: bool = False, most: int | None = 10
) -> pd.DataFrame:
    """Return the judgments that change the ranking soonest when one at a time is moved.

    Each is moved both ways in steps of at most 25%, as far as the scale goes (1/9 to 9, or the largest
    judgment), and the first crossing is then found exactly. For several respondents, it is their
    geometric mean that moves. A judgment that cannot change the ranking is not listed.

    Parameters
    ----------
    result : Weights or Priorities
    among : str, optional
        The cluster whose ranking matters. By default it is the ranking of all nodes.
    top : bool
        Count only a change of first place.
    most : int or None
        How many to return; None for all.

    Returns
    -------
    DataFrame
        When "`a` is `value` times `b`" reaches `tips_at`, which is `factor` times more or less, `rises`
        overtakes `falls`. A network's table starts with `with_respect_to` and `cluster`.
    """
    if isinstance(result, Priorities) and not result.local:
        raise InputError(
            "a finished supermatrix has no judgments to move", "Give nodes and judgments instead"
        )
    names, watched = _watched(result, among)
    matrices = list(matrices_of(result))
    judgments = [(matrix, i, j) for matrix in matrices for i, j in matrix.weights.comparisons.pairs]
    if len(judgments) * len(names) > MAX_WORK:
        cause = f"{len(judgments):,} judgments of {len(names):,} items are too many to move one at a time"
        raise InputError(cause, f"Their product may be at most {MAX_WORK:,}")
    pairs = _neighbours(result.vector, watched, top)
    rows: list[tuple[Any, ...]] = []
    for count, (matrix, i, j) in enumerate(judgments if len(pairs[0]) else (), 1):
        tell(f"Moving judgment {count:,} of {len(judgments):,}")
        within = math.log(rows[most - 1][-3]) if most and len(rows) >= most else math.inf
        if found := _tipping_point(matrix, i, j, pairs, within):
            (shift, pair), comparisons = found, matrix.weights.comparisons
            value = float(comparisons.matrix[i, j])
            judgment = (*matrix.key, comparisons.items[i], comparisons.items[j], value)
            swap = names[pairs[1][pair]], names[pairs[0][pair]]
            row = (*judgment, value * math.exp(shift), math.exp(abs(shift)), *swap)
            bisect.insort(rows, row, key=lambda each: round(each[-3], 7))
    return pd.DataFrame(rows[:most], columns=COLUMNS if isinstance(result, Weights) else BLOCK + COLUMNS)
