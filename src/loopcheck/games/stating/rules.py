"""The part of a game that does not depend on the parameters' values, derived once."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from loopcheck.errors import InputError
from loopcheck.games.stating.algebra import Monomials, assemble, monomials, tidy

Profile = tuple[int, ...]  # one strategy for each player, by position


@dataclass(frozen=True)
class Player:
    """A population whose members choose among strategies.

    Attributes
    ----------
    name : str
    strategies : tuple of str
    shares : tuple of str
        The name of each strategy's share but the last, which is the remainder.
    """

    name: str
    strategies: tuple[str, ...]
    shares: tuple[str, ...]


def point_label(point: Iterable[Any]) -> str:
    """Write a state as ``(0, 2/3)``: short fractions exactly, anything else to four digits."""
    short = [str(v) if isinstance(v, sympy.Rational) and v.q <= 100 else f"{float(v):.4g}" for v in point]
    return f"({', '.join(short)})"


@dataclass(frozen=True, eq=False)
class Rules:
    """Players with either a payoff table or typed advantages."""

    players: tuple[Player, ...]
    payoffs: Mapping[Profile, tuple[sympy.Expr, ...]] | None = None
    typed: tuple[sympy.Expr, ...] = ()

    @cached_property
    def shares(self) -> tuple[sympy.Symbol, ...]:
        return tuple(sympy.Symbol(name) for player in self.players for name in player.shares)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(player.strategies) for player in self.players)

    @cached_property
    def blocks(self) -> tuple[slice, ...]:
        """Where each player's shares stand in a state."""
        ends = itertools.accumulate(size - 1 for size in self.sizes)
        return tuple(slice(end - size + 1, end) for end, size in zip(ends, self.sizes, strict=True))

    @cached_property
    def symbols(self) -> frozenset[sympy.Symbol]:
        formulas = itertools.chain(self.typed, *(self.payoffs or {}).values())
        return frozenset().union(*(formula.free_symbols for formula in formulas))

    @cached_property
    def corners(self) -> dict[Profile, tuple[int, ...]]:
        """The state of each pure profile, from (0, 0, ...) upwards."""
        profiles = itertools.product(*(reversed(range(size)) for size in self.sizes))
        return {
            profile: tuple(
                int(k == s) for s, m in zip(profile, self.sizes, strict=True) for k in range(m - 1)
            )
            for profile in profiles
        }

    def describe(self, profile: Profile) -> str:
        """The strategies of a profile; nothing if the game was typed as advantages, which names none."""
        pairs = zip(self.players, profile, strict=True)
        return "" if self.payoffs is None else ", ".join(player.strategies[s] for player, s in pairs)

    @cached_property
    def solved(self) -> dict[Any, Any]:
        """The equilibria last found, by the parameters' values. They travel with a result to its report."""
        return {}

    def against_others(self, player: int, cells: np.ndarray) -> sympy.Expr:
        """Average a table over the other players' strategies, as a polynomial in their shares."""
        others = [block for i, block in enumerate(self.blocks) if i != player]
        cells = cells.copy()
        for axis in range(cells.ndim):  # x*a + (1 - x)*b = b + x*(a - b)
            view = np.moveaxis(cells, axis, 0)
            view[:-1] -= view[-1:]
        terms = []
        for index in np.ndindex(cells.shape):
            factors = [(*self.shares[block], 1)[k] for block, k in zip(others, index, strict=True)]
            terms.append(sympy.Mul(cells[index], *factors))
        return sympy.Add(*terms)

    def table(self, player: int) -> np.ndarray:
        """One player's payoffs, with their own strategy as the first axis."""
        assert self.payoffs is not None
        cells = np.empty(self.sizes, dtype=object)
        for profile, payoffs in self.payoffs.items():
            cells[profile] = tidy(payoffs[player])
        return np.moveaxis(cells, player, 0)

    @cached_property
    def _raw_advantages(self) -> tuple[sympy.Expr, ...]:
        if self.payoffs is None:
            return self.typed
        tables = map(self.table, range(len(self.players)))
        gaps = [table[:-1] - table[-1:] for table in tables]
        return tuple(
            self.against_others(i, gap[k, ...]) for i, gap in enumerate(gaps) for k in range(len(gap))
        )

    @cached_property
    def terms(self) -> tuple[Monomials | None, ...]:
        """Each advantage by product of shares; None where it is not a polynomial in them."""
        found = [monomials(advantage, self.shares) for advantage in self._raw_advantages]
        return tuple(
            None if terms is None else {p: c for p, raw in terms.items() if (c := tidy(raw)) != 0}
            for terms in found
        )

    @cached_property
    def advantages(self) -> tuple[sympy.Expr, ...]:
        """For each share, its strategy's expected payoff less that of the player's last strategy."""
        return tuple(
            raw if terms is None else assemble(terms, self.shares)
            for raw, terms in zip(self._raw_advantages, self.terms, strict=True)
        )

    @cached_property
    def multilinear(self) -> bool:
        """Whether the advantages are those of a payoff table in which no share appears."""
        for own in self.blocks:
            for terms in self.terms[own]:
                if terms is None or any(sum(p[b]) > (b != own) for p in terms for b in self.blocks):
                    return False
        return True

    def _worth(self, profile: Profile, player: int) -> list[sympy.Expr]:
        """What each of a player's strategies earns at a corner, up to a common term."""
        if self.payoffs is not None and self.symbols.isdisjoint(self.shares):
            before, after = profile[:player], profile[player + 1 :]
            return [self.payoffs[*before, k, *after][player] for k in range(self.sizes[player])]
        state = dict(zip(self.shares, map(sympy.Integer, self.corners[profile]), strict=True))
        worth = [advantage.xreplace(state) for advantage in self.advantages[self.blocks[player]]]
        if any(value.has(sympy.nan, sympy.zoo, sympy.I) for value in worth):
            cause = f"a payoff has no finite, real value at the corner {point_label(self.corners[profile])}"
            raise InputError(cause, "Keep divisors and logarithms away from zero, as in 1/(x + 0.001)")
        return [*worth, sympy.S.Zero]

    @cached_property
    def corner_eigenvalues(self) -> dict[Profile, tuple[sympy.Expr, ...]]:
        """At a corner the Jacobian is triangular, and its eigenvalues are the gains from switching alone."""
        gains: dict[tuple[sympy.Expr, sympy.Expr], sympy.Expr] = {}

        def gain(new: sympy.Expr, old: sympy.Expr) -> sympy.Expr:
            if (new, old) not in gains:
                gains[new, old] = -gains[old, new] if (old, new) in gains else tidy(new - old)
            return gains[new, old]

        def switches(profile: Profile, player: int) -> list[sympy.Expr]:
            worth, now = self._worth(profile, player), profile[player]
            return [gain(other, worth[now]) for k, other in enumerate(worth) if k != now]

        return {p: tuple(g for i in range(len(p)) for g in switches(p, i)) for p in self.corners}
