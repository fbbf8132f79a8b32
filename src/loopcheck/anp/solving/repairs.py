"""Which judgments make a matrix inconsistent, and what values would mend it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from loopcheck.anp.solving.perron import priority_vector
from loopcheck.anp.stating.comparisons import Comparisons
from loopcheck.anp.stating.random_index import CR_LIMIT, consistency_ratio

MAX_STEPS = 30


class Change(NamedTuple):
    """A new value for "`a` is `value` times as important as `b`", and the CR that follows."""

    a: str
    b: str
    value: float
    suggested: float
    cr_after: float


def scale_end(comparisons: Comparisons) -> float:
    """Return the top of the scale in use: 9, unless a judgment goes beyond it."""
    largest = float(np.nanmax(comparisons.matrix))
    return largest if largest > 9.1 else 9.0  # 0.11 is a ninth


def _ladder(comparisons: Comparisons) -> np.ndarray:
    upper = [float(step) for step in range(1, 10)]
    while upper[-1] < scale_end(comparisons):
        upper.append(float(round(upper[-1] * 1.2)))
    return np.array([1 / step for step in upper[:0:-1]] + upper)


def _best_value(comparisons: Comparisons, i: int, j: int, weights: np.ndarray, table: str) -> Change:
    """Walk along the scale while lambda_max falls, from the ratio of the two weights."""
    ladder = _ladder(comparisons)

    def eigenvalue(step: int) -> float:
        return priority_vector(comparisons.changed(i, j, ladder[step]).matrix, weights)[0]

    at = int(np.argmin(abs(np.log(ladder * weights[j] / weights[i]))))
    least = eigenvalue(at)
    for way in (-1, 1):
        while 0 <= at + way < len(ladder) and (trial := eigenvalue(at + way)) < least - 1e-12:
            at, least = at + way, trial
    a, b, value = comparisons.items[i], comparisons.items[j], float(comparisons.matrix[i, j])
    return Change(a, b, value, float(ladder[at]), consistency_ratio(least, len(weights), table))


def suspects(comparisons: Comparisons, table: str) -> list[Change]:
    """Return single changes that lower CR, best first, from the judgments farthest from the weights."""
    size = len(comparisons.items)
    lambda_max, weights = priority_vector(comparisons.matrix)
    strain = np.nan_to_num(comparisons.matrix * weights / weights[:, None])
    tried = 28 if size <= 15 else 5
    farthest = np.argsort(-np.triu(strain + strain.T, 1), axis=None, kind="stable")[:tried]
    pairs = [(i, j) for i, j in (divmod(int(at), size) for at in farthest) if i < j and strain[i, j]]
    pairs = [(i, j) if comparisons.matrix[i, j] >= 1 else (j, i) for i, j in pairs]
    now = consistency_ratio(lambda_max, size, table)
    changes = (_best_value(comparisons, i, j, weights, table) for i, j in pairs)
    helpful = [change for change in changes if change.cr_after < now - 1e-9]
    return sorted(helpful, key=lambda c: (round(c.cr_after, 9), round(abs(np.log(c.suggested / c.value)), 9)))


def repairs(comparisons: Comparisons, table: str) -> list[Change]:
    """Return changes to make in turn, each the best single one, until CR is under 0.1."""
    size = len(comparisons.items)
    cr = consistency_ratio(priority_vector(comparisons.matrix)[0], size, table)
    steps: list[Change] = []
    while cr >= CR_LIMIT and len(steps) < (MAX_STEPS if size <= 100 else 1):
        if not (found := suspects(comparisons, table)):
            break
        steps.append(best := found[0])
        i, j = comparisons.items.index(best.a), comparisons.items.index(best.b)
        comparisons, cr = comparisons.changed(i, j, best.suggested), best.cr_after
    return steps
