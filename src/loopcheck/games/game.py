"""A game: its rules, which are derived once, and its parameters, start and schedule."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.derived import follow, ordered, read_parameter
from loopcheck.inputs.formulas import parse_formula, substitute
from loopcheck.inputs.parameters import exact, normal_name, number
from loopcheck.inputs.suppositions import Supposition
from loopcheck.symbolic.compiling import MAX_TERMS, tidy

Profile = tuple[int, ...]  # one strategy for each player, by position
State = Sequence[object] | np.ndarray | Mapping[str, object]  # shares as typed: in order, or by name
Monomials = dict[tuple[int, ...], sympy.Expr]  # the coefficient of each product of shares, by their powers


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


def _share_text(share: Any) -> str:
    if isinstance(share, sympy.Rational) and share.q <= 100:
        return str(share)
    texts = (f"{float(share):.{digits}g}" for digits in range(4, 18))
    return next(text for text in texts if text != "1" or float(share) == 1)


def point_label(point: Iterable[Any]) -> str:
    """Write a state as ``(0, 2/3)``: short fractions exactly, others to four digits, or more if near 1."""
    return f"({', '.join(map(_share_text, point))})"


def _gather(pairs: Sequence[tuple[tuple[int, ...], sympy.Expr]]) -> Monomials:
    groups: dict[tuple[int, ...], list[sympy.Expr]] = {}
    for powers, coefficient in pairs:
        groups.setdefault(powers, []).append(coefficient)
    return {powers: sympy.Add(*terms) for powers, terms in groups.items()}


def _multiply(factors: Sequence[Monomials]) -> Monomials | None:
    result = factors[0]
    for factor in factors[1:]:
        if len(result) * len(factor) > MAX_TERMS:
            return None
        result = _gather(
            [(tuple(map(int.__add__, p, q)), a * b) for p, a in result.items() for q, b in factor.items()]
        )
    return result


def monomials(expr: sympy.Expr, shares: Sequence[sympy.Symbol]) -> Monomials | None:
    """Give the coefficient of each product of shares, or None if this is no manageable polynomial in them."""
    if expr.free_symbols.isdisjoint(shares):
        return {(0,) * len(shares): expr}
    if expr.is_Symbol:
        return {tuple(int(share == expr) for share in shares): sympy.S.One}
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= (100 if expr.base.is_Symbol else 4):
        parts = [monomials(expr.base, shares)] * int(expr.exp)
    elif expr.is_Add or expr.is_Mul:
        parts = [monomials(arg, shares) for arg in expr.args]
    else:
        return None
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return None
    return _gather([pair for part in known for pair in part.items()]) if expr.is_Add else _multiply(known)


def assemble(terms: Monomials, shares: Sequence[sympy.Symbol]) -> sympy.Expr:
    """Write monomials as one formula, grouped by product of shares."""
    return sympy.Add(
        *(sympy.Mul(c, *(s**p for s, p in zip(shares, powers, strict=True))) for powers, c in terms.items())
    )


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

    @property
    def two_by_two(self) -> bool:
        """Whether two players have two strategies each, and payoffs that are free of shares."""
        return self.sizes == (2, 2) and self.multilinear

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


SLACK = 1e-12  # by which shares in floating point may sum to more than 1


def horizon(value: object, place: Place | None = None) -> float:
    time = number(value, place)
    if not 0 <= time <= 1e100:
        raise InputError(f"'until' is {time:g}", "Give a time from 0 to 1e100", place)
    return time


def centre(rules: Rules) -> tuple[Fraction, ...]:
    """The state in which every strategy of a player is equally common."""
    return tuple(Fraction(1, size) for size in rules.sizes for _ in range(size - 1))


def _wrong_length(rules: Rules, count: int, place: Place | None) -> InputError:
    names = ", ".join(share.name for share in rules.shares)
    remedy = f"Give {names}: each player's shares but that of the last strategy, with a point for decimals"
    return InputError(f"a state has {len(rules.shares)} numbers here, not {count}", remedy, place)


def listed(rules: Rules, state: object, place: Place | None = None) -> list[Any]:
    """Put a state given as a list, a lone number or a mapping from share names in the order of the shares."""
    names = [share.name for share in rules.shares]
    if isinstance(state, Mapping):
        if unknown := [name for name in state if name not in names]:
            raise unknown_name("share", unknown[0], names, place)
        state = [state[name] for name in names if name in state]
    values = (
        list(state) if isinstance(state, Sequence | np.ndarray) and not isinstance(state, str) else [state]
    )
    if len(values) != len(names):
        raise _wrong_length(rules, len(values), place)
    return values


def read_state(rules: Rules, state: object, place: Place | None = None) -> tuple[Fraction, ...]:
    """Read one state exactly."""
    values = tuple(exact(value, place) for value in listed(rules, state, place))
    for share, value in zip(rules.shares, values, strict=True):
        if not 0 <= value <= 1:
            remedy = "A share lies between 0 and 1; write 0.5 for 50%"
            raise InputError(f"the share {share} is {float(value):g}", remedy, place)
    for player, block in zip(rules.players, rules.blocks, strict=True):
        if len(player.shares) > 1 and (total := float(sum(values[block]))) > 1 + SLACK:
            remedy = f"Keep the sum at 1 or less; the remainder plays {player.strategies[-1]}"
            raise InputError(f"the shares of {player.name} sum to {total:g}", remedy, place)
    return values


def read_states(rules: Rules, states: object) -> np.ndarray:
    """Read one state, or a list of them with one a row, as floats."""
    try:
        array = np.array(states, dtype=float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 2 or not len(array):
        return np.array(read_state(rules, states), dtype=float)
    if array.shape[1] != len(rules.shares):
        raise _wrong_length(rules, array.shape[1], None)
    good = (array >= 0).all(axis=1) & (array <= 1).all(axis=1)
    for block in rules.blocks:
        good &= array[:, block].sum(axis=1) <= 1 + SLACK
    for row in np.flatnonzero(~good):
        read_state(rules, array[row], Place(key=f"start {row + 1}"))
    return array


TIME = sympy.Symbol("(t)")  # no formula can spell this name, so no parameter has it
MAX_CHANGES = 200
MAX_PARTS = 5000  # of a parameter's formula, with those that it uses written into it


def _parts(formula: sympy.Expr, counted: dict[int, int]) -> int:
    """Count the parts of a formula as it would be written, visiting a shared part once."""
    if id(formula) not in counted:
        counted[id(formula)] = 1 + sum(_parts(part, counted) for part in formula.args)
    return counted[id(formula)]


def written_in(formula: sympy.Expr, others: Mapping[sympy.Symbol, sympy.Expr], name: str) -> sympy.Expr:
    """Put other formulas into that of the parameter `name`, unless nesting makes it too long."""
    whole = formula.xreplace(others)
    if _parts(whole, {}) > MAX_PARTS:
        cause = f"written out in the other parameters, its formula has more than {MAX_PARTS:,} parts"
        raise InputError(cause, "Give it, or one that it uses, a number", Place(key=name))
    return whole


@dataclass(frozen=True)
class Change:
    """From `time` on, the parameter `name` is `formula`. In both, a name means its unchanged value."""

    name: str
    time: sympy.Expr
    formula: sympy.Expr


def _change(name: str, when: Any, value: Any, names: Collection[str], place: Place) -> Change:
    time, formula = parse_formula(when, place, names), parse_formula(value, place, [*names, "t"])
    if time.is_negative:
        raise InputError(f"the time {when} is before the start", "Give a time of 0 or more", place)
    if "t" in names and formula.has(sympy.Symbol("t")):
        raise InputError("t is both the time and a parameter", "Give the parameter another name", place)
    return Change(name, time, formula.xreplace({sympy.Symbol("t"): TIME}))


def read_schedule(
    given: Mapping[str, Any], names: Collection[str], place: Callable[..., Place]
) -> tuple[Change, ...]:
    """Read ``{name: {time: formula}}``; a lone formula holds from time 0."""
    changes: list[Change] = []
    for typed, entry in given.items():
        name, where = normal_name(typed), place("schedule", typed)
        if name not in names:
            raise unknown_name("parameter", typed, names, where)
        if isinstance(entry, list | tuple):
            raise InputError("a schedule is not a list", "Write {time: value}, such as {5: 0}", where)
        stages = entry if isinstance(entry, Mapping) else {0: entry}
        if len(changes) + len(stages) > MAX_CHANGES:
            raise InputError(f"the schedule has more than {MAX_CHANGES} changes", "Use a formula of t", where)
        changes += [_change(name, when, value, names, where) for when, value in stages.items()]
    return tuple(changes)


@dataclass(frozen=True, repr=False)
class Game:
    """An evolutionary game. Make one with `load_game` or `make_game`.

    A *state* lists each player's shares but that of the last strategy, in the order of `shares`.

    Attributes
    ----------
    given : mapping of str to Fraction or None
        Each parameter's exact value; None for a symbol that has none.
        Equilibria and basins are those of these values.
    start : tuple of Fraction
    until : float
    schedule : tuple
        The changes of parameters over time, which trajectories follow.
    derived : mapping of str to sympy.Expr
        The formula of each parameter that follows from others.
    definitions : mapping of str to sympy.Expr
        What ``define`` names, written out in the parameters and the shares.
    found : collection of str
        The parameters that were given no value, and for which one was found that meets the suppositions.
    """

    rules: Rules
    given: Mapping[str, Fraction | None]
    start: tuple[Fraction, ...]
    until: float
    schedule: tuple[Change, ...] = ()
    derived: Mapping[str, sympy.Expr] = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    encoding: str = "utf-8"
    definitions: Mapping[str, sympy.Expr] = field(default_factory=dict)
    supposed: tuple[Supposition, ...] = ()
    found: Collection[str] = ()

    @property
    def suppositions(self) -> list[str]:
        """The entries of its ``suppose``, as typed."""
        return [each.text for each in self.supposed]

    @property
    def fixed(self) -> Collection[str]:
        """A game has no cases, so none sets a parameter."""
        return ()

    def defined(self) -> dict[str, float]:
        """Return the value of each definition that is free of shares."""
        plain = {name: each for name, each in self.definitions.items() if not each.has(*self.rules.shares)}
        values = self.values() if plain else {}
        return {name: float(substitute(each, values, Place(key=name))) for name, each in plain.items()}

    @property
    def players(self) -> tuple[Player, ...]:
        """The players, in order."""
        return self.rules.players

    @property
    def shares(self) -> tuple[str, ...]:
        """The names of a state's entries."""
        return tuple(share.name for share in self.rules.shares)

    @property
    def advantages(self) -> dict[str, sympy.Expr]:
        """For each share, its strategy's expected payoff less that of the player's last strategy."""
        return dict(zip(self.shares, self.rules.advantages, strict=True))

    @property
    def parameters(self) -> dict[str, Fraction | float | None]:
        """All that `with_parameters` takes: those `given`, each share's start, and ``until``."""
        starts = {f"start_{x}": value for x, value in zip(self.shares, self.start, strict=True)}
        run: dict[str, Fraction | float] = {**starts, "until": self.until}
        return {**self.given, **{name: value for name, value in run.items() if name not in self.given}}

    def values(self) -> dict[str, Fraction]:
        """Return the parameters, or raise `InputError` if one has no value."""
        known = {name: value for name, value in self.given.items() if value is not None}
        if missing := [name for name in self.given if name not in known and name not in self.derived]:
            raise InputError(f"no value for {', '.join(missing)}", "Give each a number under `parameters`")
        return known

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Self:
        """Return a copy with other values, such as ``game.with_parameters(S=0.2)``.

        Besides parameters it takes ``until``, and ``start_x`` for the start of each share ``x``.
        Numbers are read as typed: 0.1 is exactly one tenth. The equations are not derived again.
        A parameter that is a formula of others follows them, until it is set itself.
        """
        parameters, derived, until = dict(self.given), dict(self.derived), self.until
        start = {f"start_{name}": value for name, value in zip(self.shares, self.start, strict=True)}
        for typed, value in {**(changes or {}), **more}.items():
            name, place = normal_name(typed), Place(key=typed)
            if name in parameters:
                given = read_parameter(value, parameters, place)
                if isinstance(given, Fraction):
                    parameters[name] = given
                    derived.pop(name, None)
                else:
                    derived[name] = given
            elif name in start:
                start[name] = exact(value, place)
            elif name == "until":
                until = horizon(value, place)
            else:
                raise unknown_name("parameter", typed, self.parameters)
        state = tuple(start.values())
        if state != self.start:
            read_state(self.rules, state)
        if derived:
            derived = ordered(derived)
            parameters = follow(derived, parameters)
        changed = {normal_name(name) for name in (*(changes or ()), *more)} if self.found else ()
        found = [name for name in self.found if name not in changed]
        return replace(self, given=parameters, start=state, until=until, derived=derived, found=tuple(found))

    def with_start(self, start: State | float) -> Self:
        """Return a copy that starts from another state."""
        return replace(self, start=read_state(self.rules, start))

    def with_schedule(self, schedule: Mapping[str, Any] | None) -> Self:
        """Return a copy with another schedule, or with none.

        ``{"S": {5: 0}}`` ends S at time 5; ``{"S": {5: "S*exp(5 - t)"}}`` tapers it from then on.
        """
        changes = read_schedule(schedule or {}, self.given, lambda *keys: Place(key=" > ".join(keys)))
        return replace(self, schedule=changes)

    def share_label(self, share: str) -> str:
        """Say what a share is, as in ``x: firm, abate``."""
        for player in self.players:
            if share in player.shares and self.rules.payoffs is not None:
                return f"{share}: {player.name}, {player.strategies[player.shares.index(share)]}"
        return share

    def __repr__(self) -> str:
        players = "; ".join(f"{player.name}: {' or '.join(player.strategies)}" for player in self.players)
        return f"<Game of {players}; {len(self.given)} parameters>"
