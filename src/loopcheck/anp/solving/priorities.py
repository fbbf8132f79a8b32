"""A network's limit priorities, with every matrix on the way to them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from loopcheck.anp.solving.limits import CONVENTIONS, Structure, limit_of, limit_vector, structure_of
from loopcheck.anp.solving.supermatrices import Supermatrices, absorbing, assemble
from loopcheck.anp.solving.weights import (
    CHANGES,
    CONSISTENCY,
    Weights,
    advice_rows,
    consistency_rows,
    ranks,
    weigh,
)
from loopcheck.anp.stating.comparisons import as_square
from loopcheck.anp.stating.networks import DecisionNetwork, from_supermatrix
from loopcheck.anp.stating.random_index import DEFAULT_TABLE, look_up
from loopcheck.errors import InputError, unknown_name

SINKS = ("perron", "absorb")
BLOCK = ["with_respect_to", "cluster"]


@dataclass(frozen=True, eq=False)
class Priorities:
    """What `solve` returns. In each matrix, column j holds priorities with respect to j.

    Attributes
    ----------
    network : DecisionNetwork
    vector : numpy.ndarray
        The limit priorities, in the order of the nodes. They sum to 1.
    local : mapping
        The `Weights` of each comparison matrix, by ``(with_respect_to, cluster)``. The cluster is ""
        where clusters are weighed.
    random_index, sinks : str
        The options of `solve`.
    """

    network: DecisionNetwork
    vector: np.ndarray
    local: dict[tuple[str, str], Weights]
    random_index: str
    sinks: str
    _weighted: np.ndarray
    _structure: Structure

    @property
    def priorities(self) -> dict[str, float]:
        """Each node's limit priority."""
        return dict(zip(self.network.nodes, self.vector.tolist(), strict=True))

    @property
    def by_cluster(self) -> dict[str, dict[str, float]]:
        """The priorities scaled to sum to 1 within each cluster; zeros if the cluster gets nothing."""
        limit, shares = self.priorities, {}
        for cluster, nodes in self.network.clusters.items():
            total = sum(limit[node] for node in nodes) or 1
            shares[cluster] = {node: limit[node] / total for node in nodes}
        return shares

    @property
    def convention(self) -> str:
        """The limit taken, one of power, cesaro, reducible, reducible-from-sources, hierarchy and perron."""
        return self._structure.convention

    @property
    def explanation(self) -> str:
        """The convention, in a sentence or two."""
        absorbed = self.sinks == "absorb" and not self._weighted.any(axis=0).all()
        return ("Each sink was made to keep what reaches it. " if absorbed else "") + CONVENTIONS[
            self.convention
        ]

    @property
    def equally_weighted(self) -> list[str]:
        """The clusters that link to several but have no rows to weigh them, so count them equally."""
        if not self.local:
            return []
        links = (self.cluster_weights > 0).sum()
        return [name for name in self.network.clusters if links[name] > 1 and (name, "") not in self.local]

    def _assembled(self) -> Supermatrices:
        if not self.local:
            raise InputError("this network was given as a weighted supermatrix", "Give its judgments instead")
        return assemble(self.network, [weights.vector for weights in self.local.values()])

    def _labelled(self, matrix: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(matrix, index=list(self.network.nodes), columns=list(self.network.nodes))

    @property
    def unweighted(self) -> pd.DataFrame:
        """The local priorities, in which each cluster's block of a column sums to 1."""
        return self._labelled(self._assembled().unweighted)

    @property
    def cluster_weights(self) -> pd.DataFrame:
        """The weight of each cluster with respect to each."""
        names = list(self.network.clusters)
        return pd.DataFrame(self._assembled().cluster_weights, index=names, columns=names)

    @property
    def weighted(self) -> pd.DataFrame:
        """The supermatrix whose columns sum to 1, or to 0 for a sink."""
        return self._labelled(self._weighted)

    @cached_property
    def limit(self) -> pd.DataFrame:
        """The limit supermatrix under `convention`. Each column sums to 1, or is empty."""
        matrix = absorbing(self._weighted, self.sinks)
        return self._labelled(limit_of(matrix, self._structure, np.eye(len(matrix))))

    def _rows(self, rows_of: Callable[[Weights], list[dict[str, Any]]]) -> list[dict[str, Any]]:
        compared = {key: weights for key, weights in self.local.items() if len(weights.vector) > 1}
        return [
            dict(zip(BLOCK, key, strict=True)) | row for key, one in compared.items() for row in rows_of(one)
        ]

    def consistency(self) -> pd.DataFrame:
        """Return `Weights.consistency` for every matrix of two or more items."""
        return pd.DataFrame(self._rows(consistency_rows), columns=[*BLOCK, *CONSISTENCY])

    def advice(self) -> pd.DataFrame:
        """Return `Weights.advice` for every matrix and respondent whose CR is 0.1 or more."""
        return pd.DataFrame(self._rows(advice_rows), columns=[*BLOCK, "respondent", "kind", *CHANGES])

    def to_frame(self) -> pd.DataFrame:
        """Return each node's priority and rank and, if there are clusters, its share of its cluster."""
        frame = pd.DataFrame(
            {"node": self.network.nodes, "priority": self.vector, "rank": ranks(self.vector)}
        )
        if self.network.cluster_of:
            shares = {node: share for each in self.by_cluster.values() for node, share in each.items()}
            frame.insert(1, "cluster", frame["node"].map(self.network.cluster_of))
            frame["in_cluster"] = frame["node"].map(shares)
        return frame

    def to_dict(self) -> dict[str, Any]:
        """Return its part of what ``loopcheck anp --json`` prints."""
        keys = ("priorities", "by_cluster", "convention", "explanation", "random_index", "equally_weighted")
        lists = {"consistency": self._rows(consistency_rows), "advice": self._rows(advice_rows)}
        return {key: getattr(self, key) for key in keys} | lists

    def __repr__(self) -> str:
        return f"{self.to_frame().to_string(index=False)}\nConvention: {self.convention}"

    def _repr_html_(self) -> str:
        return (
            f"{self.to_frame().to_html(index=False, float_format='{:.4f}'.format)}<p>{self.explanation}</p>"
        )


def solve(
    network: DecisionNetwork | Any, *, random_index: str = DEFAULT_TABLE, sinks: str = "perron"
) -> Priorities:
    """Return a network's limit priorities, lim W^r where that exists.

    Each comparison matrix gives local priorities. These fill the unweighted supermatrix, and the
    cluster weights turn it into W. The limit suits W's structure, and `convention` names it.

    Parameters
    ----------
    network : DecisionNetwork, DataFrame or array
        A network, or a weighted supermatrix whose column j holds the priorities with respect to j.
    random_index : {"saaty-2005", "saaty-1980"}
    sinks : {"perron", "absorb"}
        A sink is a node with an empty column. "perron" leaves it so; "absorb" gives it a link to itself.
    """
    look_up(1, random_index)
    if sinks not in SINKS:
        raise unknown_name("treatment of sinks", sinks, SINKS)
    if not isinstance(network, DecisionNetwork):
        network = from_supermatrix(as_square(network))
    local = {
        (b.with_respect_to, b.cluster): weigh(b.pooled, b.respondents, random_index) for b in network.blocks
    }
    weighted = network.supermatrix
    if weighted is None:
        weighted = assemble(network, [weights.vector for weights in local.values()]).weighted()
    matrix = absorbing(weighted, sinks)
    structure = structure_of(matrix)
    return Priorities(
        network, limit_vector(matrix, structure), local, random_index, sinks, weighted, structure
    )
