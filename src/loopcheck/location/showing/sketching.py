"""Coordinates from distances, for a map of a problem that has none."""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from loopcheck.location.stating.problem import Problem


def sketch(problem: Problem) -> dict[str, tuple[float, float]]:
    """Return positions that roughly keep the distances, by multidimensional scaling on up to 50 pivots."""
    names = list(dict.fromkeys([*problem.sources, *(s for tier in problem.tiers for s in tier.sites)]))
    number = {name: i for i, name in enumerate(names)}
    lengths: dict[tuple[int, int], float] = {}
    for route in problem.routes:
        start, end = ([number[n] for n in problem.members(t)] for t in (route.from_tier, route.to_tier))
        for i, j in np.argwhere(~np.isnan(route.distance)):
            lengths[start[i], end[j]] = route.distance[i, j] + 1e-9
    ends = np.array(list(lengths), dtype=np.int32).reshape(-1, 2).T
    graph = coo_array((list(lengths.values()), tuple(ends)), shape=(len(names),) * 2)
    pivots = np.unique(np.linspace(0, len(names) - 1, 50).astype(int))
    paths = dijkstra(graph, directed=False, indices=pivots).T
    paths[np.isinf(paths)] = 1.5 * paths[np.isfinite(paths)].max() or 1.0
    squares = paths**2
    centred = squares - squares.mean(0) - squares.mean(1, keepdims=True) + squares.mean()
    left, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    xy = np.zeros((len(names), 2))
    xy[:, : min(2, len(sizes))] = left[:, :2] * np.sqrt(sizes[:2])
    xy *= np.where(xy[0] > 0, -1, 1)  # the signs of singular vectors vary between machines
    return {name: (float(x), float(y)) for name, (x, y) in zip(names, xy, strict=True)}
