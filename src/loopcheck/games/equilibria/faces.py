"""The faces of the state space: on each, a fixed set of strategies is in use."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from loopcheck.games.stating.field import spread
from loopcheck.games.stating.rules import Rules

Support = tuple[tuple[int, ...], ...]  # for each player, the strategies in use


def _splits(room: Sequence[int], total: int) -> Iterator[tuple[int, ...]]:
    if not room:
        yield from [()] if total == 0 else []
        return
    for first in range(max(0, total - sum(room[1:])), min(room[0], total) + 1):
        yield from ((first, *rest) for rest in _splits(room[1:], total - first))


def supports(sizes: Sequence[int], dimension: int) -> Iterator[Support]:
    """Every face of one dimension."""
    for extra in _splits([size - 1 for size in sizes], dimension):
        choices = (itertools.combinations(range(size), n + 1) for size, n in zip(sizes, extra, strict=True))
        yield from itertools.product(*choices)


@dataclass(frozen=True)
class Face:
    """An open face. Its coordinates are the shares in use, but for each player's last one in use."""

    rules: Rules
    support: Support

    @cached_property
    def free(self) -> list[int]:
        """The positions in a state of the face's coordinates."""
        return [
            b.start + k for b, used in zip(self.rules.blocks, self.support, strict=True) for k in used[:-1]
        ]

    @cached_property
    def variables(self) -> list[sympy.Symbol]:
        return [self.rules.shares[i] for i in self.free]

    @cached_property
    def groups(self) -> list[slice]:
        """Each player's part of the coordinates."""
        ends = itertools.accumulate(len(used) - 1 for used in self.support)
        return [slice(end - len(used) + 1, end) for end, used in zip(ends, self.support, strict=True)]

    def in_use(self, coordinates: Any) -> list[Any]:
        """The share of every strategy in use. All are positive on the open face."""
        return [s for group in self.groups for s in (*coordinates[group], 1 - sum(coordinates[group]))]

    def state(self, coordinates: Any) -> list[Any]:
        """The whole state, from numbers, symbols or arrays."""
        shares, state = iter(self.in_use(coordinates)), []
        for size, used in zip(self.rules.sizes, self.support, strict=True):
            state += [next(shares) if k in used else 0 for k in range(size)][:-1]
        return state

    def states(self, coordinates: np.ndarray) -> np.ndarray:
        return np.array(np.broadcast_arrays(*self.state(coordinates)))

    def shares_in_use(self, coordinates: np.ndarray) -> np.ndarray:
        return np.array(np.broadcast_arrays(*self.in_use(coordinates)))

    def gaps(self, advantages: Any, *, used: bool) -> list[Any]:
        """What each strategy in use (or each out of use) earns above its player's last strategy in use.

        The first are zero at an equilibrium on this face; the second are eigenvalues there.
        """
        gaps = []
        for block, support in zip(self.rules.blocks, self.support, strict=True):
            worth = [*advantages[block], 0]
            compared = support[:-1] if used else [k for k in range(len(worth)) if k not in support]
            gaps += [worth[k] - worth[support[-1]] for k in compared]
        return gaps

    def spread(self, count: int) -> np.ndarray:
        return spread(tuple(len(used) for used in self.support if len(used) > 1), count)

    def within(self, other: Face) -> bool:
        return all(set(a) <= set(b) for a, b in zip(self.support, other.support, strict=True))

    @cached_property
    def fixed(self) -> list[sympy.Eq]:
        """The equations that put a state on this face."""
        pairs = zip(self.rules.shares, self.state(self.variables), strict=True)
        return [sympy.Eq(share, value, evaluate=False) for share, value in pairs if share != value]

    @property
    def where(self) -> str:
        if not self.fixed:
            return "interior"
        return {0: "corner", 1: "edge"}.get(len(self.free), "face")

    def __str__(self) -> str:
        return ", ".join(f"{equation.lhs} = {equation.rhs}" for equation in self.fixed) or "the interior"
