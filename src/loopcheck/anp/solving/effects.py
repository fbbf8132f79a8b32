"""Which judgments of a network have no effect on its limit priorities."""

from __future__ import annotations

from collections import Counter

import numpy as np

from loopcheck.anp.solving.priorities import Priorities
from loopcheck.anp.solving.sensitivity import matrices_of
from loopcheck.anp.stating.comparisons import listing

MAX_WORK = 20_000_000  # matrices tried, times the nodes squared


def _idle(result: Priorities) -> tuple[list[str], int]:
    """Return the nodes and clusters whose matrices change nothing, and how many matrices were left untried.

    A matrix surely counts if its node keeps some priority, or its cluster has such a node that links to
    two clusters. Any other is given arbitrary weights, to see whether the limit moves.
    """
    network, limit = result.network, result.priorities
    if not result.local:
        return [node for node in limit if not limit[node]] * (result.convention == "reducible"), 0
    live = {node for node in limit if limit[node] or result.convention == "hierarchy"}
    links = Counter(node for node, cluster in result.local if cluster and node in live)
    sharing = {network.cluster_of[node] for node in links if links[node] > 1}
    doubtful = {
        (about, cluster)
        for (about, cluster), weights in result.local.items()
        if len(weights.vector) > 1 and about not in (live if cluster else sharing)
    }
    if len(doubtful) * len(limit) ** 2 > MAX_WORK:
        return [], len(doubtful)
    rng, idle = np.random.default_rng(0), {}
    for matrix in matrices_of(result) if doubtful else ():
        if matrix.key in doubtful:
            moved = matrix.outcome(rng.dirichlet(np.ones(len(matrix.weights.vector))))
            idle[matrix.key] = np.allclose(moved, result.vector, rtol=1e-10, atol=1e-13)
    return list(
        dict.fromkeys(
            about if cluster else f"the cluster {about}" for (about, cluster), still in idle.items() if still
        )
    ), 0


def without_effect(result: Priorities) -> list[str]:
    """Return sentences on the judgments that the limit does not depend on."""
    idle, untried = _idle(result)
    notes = []
    if idle:
        notes.append(
            f"The judgments with respect to {listing(idle, 20)} have no effect: others would give the same."
        )
    if untried:
        notes.append(f"The network is too large to try whether {untried:,} of its matrices have any effect.")
    cluster_of = result.network.cluster_of
    linked = {(cluster_of[node], cluster) for node, cluster in result.local if cluster}
    for (about, cluster), weights in result.local.items():
        if not cluster and (spare := [name for name in weights.weights if (about, name) not in linked]):
            notes.append(
                f"No node of '{about}' links to {listing(spare)}, so the weight given there has no effect."
            )
    return notes
