"""Setting local priorities into the unweighted and weighted supermatrices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loopcheck.anp.stating.judgments import Block
from loopcheck.anp.stating.networks import DecisionNetwork


@dataclass(frozen=True, eq=False)
class Supermatrices:
    """The unweighted supermatrix and the cluster weights, with the index of each node's cluster."""

    unweighted: np.ndarray
    cluster_weights: np.ndarray
    home: np.ndarray
    nodes: dict[str, int]
    clusters: dict[str, int]

    def weighted(self) -> np.ndarray:
        """Multiply each block by its cluster's weight, and rescale over the blocks that a column has."""
        product = self.unweighted * self.cluster_weights[np.ix_(self.home, self.home)]
        sums = product.sum(axis=0)
        return product / np.where(sums, sums, 1)

    def put(self, block: Block, vector: np.ndarray) -> None:
        """Write one block's local priorities in place."""
        matrix, at = (self.unweighted, self.nodes) if block.cluster else (self.cluster_weights, self.clusters)
        matrix[[at[item] for item in block.pooled.items], at[block.with_respect_to]] = vector


def assemble(network: DecisionNetwork, vectors: Sequence[np.ndarray]) -> Supermatrices:
    """Place each block's vector. Where no row weighs the clusters that one links to, they count equally."""
    nodes = {name: at for at, name in enumerate(network.nodes)}
    clusters = {name: at for at, name in enumerate(network.clusters)}
    home = np.array([clusters[network.cluster_of[node]] for node in nodes])
    linked = np.zeros((len(clusters), len(clusters)))
    for block in network.blocks:
        if block.cluster:
            linked[clusters[block.cluster], home[nodes[block.with_respect_to]]] = 1
    equal = linked / linked.sum(axis=0).clip(min=1)
    matrices = Supermatrices(np.zeros((len(nodes), len(nodes))), equal, home, nodes, clusters)
    for block, vector in zip(network.blocks, vectors, strict=True):
        matrices.put(block, vector)
    return matrices


def absorbing(weighted: np.ndarray, sinks: str) -> np.ndarray:
    """Return the matrix whose limit is taken: under "absorb", each sink keeps what reaches it."""
    return weighted + np.diag(~weighted.any(axis=0) & weighted.any(axis=1)) if sinks == "absorb" else weighted
