"""Sorting a table of judgments into comparison matrices."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from loopcheck.anp.stating.comparisons import (
    Comparisons,
    check_connected,
    check_judgment,
    geometric_mean,
    mirrored,
)
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.tabular.cells import folded
from loopcheck.inputs.tabular.tables import Table

UNNAMED = "(unnamed)"


@dataclass(frozen=True, eq=False)
class Block:
    """The comparisons of one cluster's nodes with respect to a node.

    If `cluster` is "", they are of clusters with respect to a cluster; or, outside a network, of the
    items of a table whose title is `with_respect_to`.
    """

    with_respect_to: str
    cluster: str
    pooled: Comparisons
    respondents: Mapping[str, Comparisons]
    place: Place

    def changed(self, i: int, j: int, value: float) -> Block:
        """Return this with one pooled judgment replaced. Each respondent's moves by the same factor."""
        pair, factor = (self.pooled.items[i], self.pooled.items[j]), value / self.pooled.matrix[i, j]
        each = dict(self.respondents)
        for name, one in each.items():
            if set(pair) <= set(one.items):
                a, b = map(one.items.index, pair)
                each[name] = one.changed(a, b, one.matrix[a, b] * factor)
        return replace(self, pooled=self.pooled.changed(i, j, value), respondents=each)


@dataclass
class Draft:
    """One matrix while its judgments are gathered, by respondent."""

    place: Place
    items: dict[str, None] = field(default_factory=dict)
    answers: dict[str, dict[tuple[str, str], tuple[float, Place]]] = field(default_factory=dict)

    def add(self, respondent: str, a: str, b: str, value: float, place: Place) -> None:
        answers = self.answers.setdefault(respondent, {})
        for pair, same in (((a, b), value), ((b, a), 1 / value)):
            if pair in answers:
                earlier, where = answers[pair]
                if not (mirrored(earlier, 1 / same) or mirrored(1 / earlier, same)):
                    cause = f"'{a}' against '{b}' is {value:g}, which contradicts row {where.row}"
                    remedy = "Correct or delete one, or tell them apart in a column called respondent"
                    raise InputError(cause, remedy, place)
                if earlier >= 1:  # of 3 and 0.33, it is the larger that was meant exactly
                    return
                del answers[pair]
        answers[a, b] = value, place


def _comparisons(items: Iterable[str], answers: Mapping[tuple[str, str], tuple[float, Place]]) -> Comparisons:
    at = {item: index for index, item in enumerate(items)}
    matrix = np.where(np.eye(len(at)), 1.0, np.nan)
    for (a, b), (value, _) in answers.items():
        matrix[at[a], at[b]], matrix[at[b], at[a]] = value, 1 / value
    return Comparisons(tuple(at), matrix)


def block_of(about: str, cluster: str, draft: Draft, items: Sequence[str]) -> Block:
    """Return a finished matrix, with its `items` in this order."""
    each = {}
    for name, answers in draft.answers.items():
        named = {item for pair in answers for item in pair}
        each[name or UNNAMED] = _comparisons((item for item in items if item in named), answers)
    whole = [_comparisons(items, answers) for answers in draft.answers.values()]
    pooled = geometric_mean(whole or [_comparisons(items, {})])
    check_connected(pooled, draft.place, f" with respect to '{about}'" * bool(about))
    return Block(about, cluster, pooled, each if any(draft.answers) else {}, draft.place)


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each name to itself, and its folded form to it if no other name shares that."""
    alike = defaultdict(list)
    for name in names:
        alike[folded(name)].append(name)
    exact = {name: name for group in alike.values() for name in group}
    return {lower: group[0] for lower, group in alike.items() if len(group) == 1} | exact


def _find(spellings: Mapping[str, str], names: Iterable[str]) -> list[str]:
    return [spellings.get(name) or spellings.get(folded(name), "") for name in names]


class _Names:
    """Decides whether a row is about nodes or clusters."""

    def __init__(self, cluster_of: Mapping[str, str], table: Table) -> None:
        self.cluster_of, self.table = cluster_of, table
        self.nodes, self.clusters = _spellings(cluster_of), _spellings(dict.fromkeys(cluster_of.values()))

    def resolve(self, index: int, names: list[str]) -> tuple[list[str], str]:
        """Return the row's names as the nodes table spells them, and their cluster ("" for clusters)."""
        nodes, clusters = _find(self.nodes, names), _find(self.clusters, names)
        homes = [self.cluster_of[node] for node in nodes[1:] if node]
        if all(nodes) and len(set(homes)) == 1 and not (len(names) == 3 and clusters == names != nodes):
            return nodes, homes[0]
        if all(clusters):
            return clusters, ""
        for column, name, node, cluster in zip(
            ("with_respect_to", "a", "b"), names, nodes, clusters, strict=False
        ):
            if not node and not cluster:
                known = dict.fromkeys([*self.cluster_of, *self.cluster_of.values()])
                raise unknown_name("node or cluster", name, known, self.table.place(index, column))
        if all(nodes):
            cause = f"'{nodes[1]}' is in the cluster '{homes[0]}', but '{nodes[2]}' is in '{homes[1]}'"
            remedy = "Compare nodes of one cluster, and weigh the clusters in rows of their own"
            raise InputError(cause, remedy, self.table.place(index))
        raise InputError("the row mixes nodes and clusters", "Name only one kind", self.table.place(index))


def blocks_of(table: Table, cluster_of: Mapping[str, str]) -> tuple[Block, ...]:
    """Return the comparison matrices that the rows of a judgments table fill."""
    names = _Names(cluster_of, table)
    drafts: dict[tuple[str, str], Draft] = {}
    columns = ["with_respect_to", "a", "b", "value", "respondent"]
    for index, (about, a, b, value, respondent) in enumerate(table.frame[columns].to_numpy().tolist()):
        (about, *items), cluster = names.resolve(index, [about, a, b] if b else [about, a])
        draft = drafts.setdefault((about, cluster), Draft(table.place(index)))
        draft.items.update(dict.fromkeys(items))
        if math.isnan(value):
            continue
        place = table.place(index, "value")
        check_judgment(value, place)
        if len(set(items)) == 2:
            draft.add(respondent, items[0], items[1], value, place)
        elif value != 1:
            cause = f"the row gives {value:g}, but has no second item to compare '{a}' with"
            raise InputError(cause, "Name another in column b, or empty the value", place)
    nodes = {name: at for at, name in enumerate(cluster_of)}
    clusters = {name: at for at, name in enumerate(dict.fromkeys(cluster_of.values()))}
    return tuple(
        block_of(*key, draft, sorted(draft.items, key=(nodes if key[1] else clusters).__getitem__))
        for key, draft in drafts.items()
    )
