"""The limit of a weighted supermatrix, from its structure and not from a long run of powers."""

from __future__ import annotations

from dataclasses import dataclass

import networkx as nx
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from loopcheck.anp.solving.perron import perron

CONVENTIONS = {
    "power": "The powers of the supermatrix converge, and every column of their limit is the same.",
    "cesaro": "The network is cyclic, so its powers never settle. The limit is their average (Cesàro).",
    "reducible": (
        "Influence drains into one closed part of the network. The limit is the long-run average of the "
        "powers (Cesàro), and nodes outside that part get 0."
    ),
    "reducible-from-sources": (
        "The network has several closed parts, so the columns of its (Cesàro) limit differ. The "
        "priorities average the columns of its sources: the nodes that nothing upstream links to."
    ),
    "hierarchy": (
        "The network is a hierarchy, so its powers vanish. The limit is the sum of the powers, and the "
        "priorities are the goal's column (the average, if there are several), scaled to sum to 1."
    ),
    "perron": (
        "Some nodes are sinks, with empty columns, so influence leaks away. The priorities are the "
        "Perron vector: the shares of what is left in the long run."
    ),
}


@dataclass(frozen=True, eq=False)
class Structure:
    """What the pattern of links decides, whatever their weights.

    `parts` are the sets of nodes that all reach each other, upstream first, and `feeders` the other
    nodes that link into each. `start` spreads 1 over the parts that have none.
    """

    parts: list[np.ndarray]
    feeders: list[np.ndarray]
    start: np.ndarray
    convention: str


def structure_of(weighted: np.ndarray) -> Structure:
    """Classify a supermatrix whose columns sum to 1 or 0."""
    links = weighted > 0
    count, labels = connected_components(csr_array(links), connection="strong")
    into, out_of = (labels[ends] for ends in np.nonzero(links))
    flow = nx.DiGraph()
    flow.add_nodes_from(range(count))
    flow.add_edges_from(
        divmod(edge, count) for edge in np.unique((out_of * count + into)[into != out_of]).tolist()
    )
    order = list(nx.topological_sort(flow))
    parts = [np.flatnonzero(labels == label) for label in order]
    feeders = [np.flatnonzero(links[part].any(axis=0) & (labels != labels[part[0]])) for part in parts]
    start = np.isin(labels, [label for label in order if not flow.in_degree(label)]) & links.any(axis=0)
    if count == len(links) and not links.diagonal().any():
        convention = "hierarchy"
    elif not links.any(axis=0).all():
        convention = "perron"
    elif count == 1:
        aperiodic = links.diagonal().any() or nx.is_aperiodic(nx.DiGraph(links))
        convention = "power" if aperiodic else "cesaro"
    else:
        closed = sum(not flow.out_degree(label) for label in order)
        convention = "reducible" if closed == 1 else "reducible-from-sources"
    return Structure(parts, feeders, start / start.sum(), convention)


def _long_run(weighted: np.ndarray, structure: Structure, starts: np.ndarray) -> np.ndarray:
    """Return the leading term of (tI - W)^-1 `starts` as t falls to the spectral radius.

    That is the Cesàro limit if the columns sum to 1, and a Perron vector otherwise. Going downstream,
    each part either attains the radius, which raises the order of the pole, or passes its inflow on.
    """
    blocks = [weighted[np.ix_(part, part)] for part in structure.parts]
    roots = [perron(block) for block in blocks]
    radius = max(root for root, _ in roots)
    terms, orders = np.zeros(starts.shape), np.zeros(starts.shape, dtype=int)
    for part, feeders, block, (root, right) in zip(
        structure.parts, structure.feeders, blocks, roots, strict=True
    ):
        order = orders[feeders].max(axis=0, initial=0)
        inflow = weighted[np.ix_(part, feeders)] @ (terms[feeders] * (orders[feeders] == order))
        inflow += starts[part] * (order == 0)
        if root >= radius * (1 - 1e-11):
            left = perron(block.T)[1]
            terms[part] = np.outer(right, left @ inflow / (left @ right))
            orders[part] = order + inflow.any(axis=0)
        else:
            terms[part], orders[part] = np.linalg.solve(radius * np.eye(len(part)) - block, inflow), order
    return terms * (orders == max(orders.max(), 1))


def limit_of(weighted: np.ndarray, structure: Structure, starts: np.ndarray) -> np.ndarray:
    """Return where each column of `starts` ends up, scaled to sum to 1 unless nothing is left of it."""
    if structure.convention == "hierarchy":
        total = np.zeros(starts.shape)
        for part, feeders in zip(structure.parts, structure.feeders, strict=True):
            total[part] = weighted[np.ix_(part, feeders)] @ (total[feeders] + starts[feeders])
    else:
        total = _long_run(weighted, structure, starts).clip(min=0)
    sums = total.sum(axis=0)
    return total / np.where(sums, sums, 1)


def limit_vector(weighted: np.ndarray, structure: Structure) -> np.ndarray:
    """Return the limit priorities."""
    return limit_of(weighted, structure, structure.start[:, None])[:, 0]
