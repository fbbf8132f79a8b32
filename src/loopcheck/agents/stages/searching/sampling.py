"""Where a mover's choices are tried: across their range, and ever closer around the best."""

from __future__ import annotations

import itertools
from functools import cache

import numpy as np
from numpy.typing import NDArray

from loopcheck.agents.stages.calculus import Array, Mask
from loopcheck.agents.stages.levels import Level

REACH = 1e3  # an open range is tried to this many times the largest choice


@cache
def design(count: int, size: int) -> tuple[Array, NDArray[np.intp]]:
    """Return a Latin hypercube that reaches the faces of the unit cube, and each point's nearest others."""
    random = np.random.default_rng(count + size)
    face = 0.0 if size == 1 else 0.06
    levels = np.clip(np.linspace(-face, 1 + face, count), 0, 1)
    points = np.column_stack([random.permutation(levels) for _ in range(size)])
    if 2**size <= count // 4:
        points[: 2**size] = (np.arange(2**size)[:, None] >> np.arange(size)) & 1 if size > 1 else points[:2]
    distances = sum((each[:, None] - each) ** 2 for each in points.T)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, 1 : min(3 * size - 1, count - 1) + 1]
    if size == 1:  # an end has one neighbour
        nearest[:, 1] = np.where(np.isin(points[:, 0], (0, 1)), nearest[:, 0], nearest[:, 1])
    return points, nearest


@cache
def faces(most: int, size: int) -> Array:
    """Return points with each coordinate at an end or in between: all of them, or `most`."""
    if 3**size <= most:
        return np.array(list(itertools.product([0.0, 0.3, 1.0], repeat=size)))
    drawn = np.random.default_rng(size).choice([0.0, 0.3, 1.0], (most - 3, size), p=[0.5, 0.3, 0.2])
    return np.vstack([np.outer([0.0, 0.3, 1.0], np.ones(size)), drawn])


def local_peaks(scores: Array, nearest: NDArray[np.intp]) -> Mask:
    """Mark the points that beat their neighbours. On a plateau the earlier point wins."""
    around, own = scores[:, nearest], scores[:, :, None]
    earlier = np.arange(len(nearest))[:, None] < nearest
    return np.isfinite(scores) & ((own > around) | ((own == around) & earlier)).all(axis=2)


def origin(lower: Array, upper: Array) -> Array:
    """Return the bound from which a choice is measured, or 0 if it has none."""
    return np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper, 0))


def ranges(level: Level, places: NDArray[np.intp], plays: Array) -> tuple[Array, Array, Array, Array]:
    """Return some unknowns' bounds, their distance from them, and the size of each play's largest choice."""
    lower, upper = (each[:, places] for each in level.bounds(plays))
    largest = np.abs(plays[:, level.earlier + level.onwards]).max(axis=1, keepdims=True, initial=1)
    scale = np.abs(plays[:, np.array(level.columns)[places]] - origin(lower, upper))
    return lower, upper, np.where(scale > 1e-9 * largest, scale, largest), largest


def spread(points: Array, lower: Array, upper: Array, scale: Array, largest: Array, wide: bool) -> Array:
    """Map the unit cube to each play's ranges: evenly to three times `scale`, and thinly beyond.

    A `wide` spread gives an open range equal room for each power of ten.
    """
    lower, upper, scale, largest = (each[:, None, :] for each in (lower, upper, scale, largest))
    width, endless = upper - lower, np.isinf(lower) & np.isinf(upper)
    share = np.where(endless, np.abs(2 * points - 1), points)
    way = np.where(endless, np.sign(points - 0.5), np.where(np.isfinite(lower), 1, -1))
    if wide:
        closed = width * share
        opened = np.where(share > 0, 1e-3 * (1e6 * REACH * largest) ** share, 0)
    else:
        knee = np.minimum(np.where(width > 30 * scale, 3 * scale, np.inf), width / 2)
        closed = np.where(share < 0.5, 2 * share * knee, knee + (2 * share - 1) * (width - knee))
        beyond = 3 * scale * (REACH * np.maximum(largest / scale, 1)) ** (4 * share - 3).clip(0) ** 1.5
        opened = np.where(share < 0.75, 4 * share * scale, beyond)
    return np.clip(origin(lower, upper) + way * np.where(np.isfinite(width), closed, opened), lower, upper)


def offspring(elite: Array, count: int, random: np.random.Generator) -> Array:
    """Breed from each play's best points, best first. Their differences follow a ridge or a cliff's edge."""
    members, size = elite.shape[1:]
    first = random.integers(members, size=count)
    second = (first + random.integers(1, members, size=count)) % members
    base = elite[:, (members * random.random(count) ** 3).astype(int)]
    stride = 10 ** random.uniform(-0.7, 0.5, (count, 1))
    jitter = random.standard_normal((count, size)) * (random.random((count, 1)) < 0.25)
    return base + stride * (elite[:, first] - elite[:, second] + jitter * elite.std(axis=1, keepdims=True))
