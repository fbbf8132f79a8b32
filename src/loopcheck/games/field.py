"""The replicator equations as a NumPy function, in coordinates that cannot leave the simplex.

A player with two strategies is one row, log(x / (1 - x)). Any other player has a row for the logarithm of
each share, up to a common term. Either way a row's rate of change is an advantage, and a share that
starts at zero is an infinite entry that stays so. Each column is one trajectory.

A schedule cuts time into legs, on each of which the equations are smooth.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy

from loopcheck.errors import InputError
from loopcheck.games.game import TIME, Change, Game, Monomials, Rules, written_in
from loopcheck.symbolic.compiling import Values, compiled, evaluate

EXTINCT = 20  # a falling share below exp(-20) has died out
DENSE = 60  # terms, past which one matrix product is quicker than a formula for each advantage
NEAR = 0.01  # of the way from a state to another
FLOOR = -100  # a share below exp(-100) has no further effect on any advantage


@dataclass(frozen=True, eq=False)
class Field:
    """A game's advantages as a function of the shares and of `constants`, the parts that hold no share."""

    rules: Rules
    constants: tuple[sympy.Expr, ...]
    function: Callable[..., Any]

    @cached_property
    def _binary(self) -> bool:
        return max(self.rules.sizes) == 2

    @cached_property
    def _rows(self) -> list[tuple[slice, slice]]:
        """For each player, their shares in a state and their rows in the logarithmic coordinates."""
        pairs, first = [], 0
        for block, size in zip(self.rules.blocks, self.rules.sizes, strict=True):
            count = 1 if size == 2 else size
            pairs.append((block, slice(first, first + count)))
            first += count
        return pairs

    def lift(self, x: np.ndarray) -> np.ndarray:
        """Turn shares into logarithmic coordinates."""
        parts = []
        for block in self.rules.blocks:
            own = x[block]
            rest = 1 - own.sum(axis=0, keepdims=True)
            if len(own) > 1:
                rest[rest < 1e-15] = 0  # 0.7 + 0.2 + 0.1 is meant to be 1
            with np.errstate(divide="ignore"):
                parts.append(np.log(own) - np.log(rest) if len(own) == 1 else np.log(np.vstack([own, rest])))
        return np.vstack(parts)

    def shares(self, u: np.ndarray, floor: float = 0) -> np.ndarray:
        """Turn logarithmic coordinates back into shares. The caller silences overflow.

        With a `floor`, no share is below about exp(floor): arithmetic that underflows is many times slower.
        """
        if self._binary:
            x = np.negative(u)
            if floor:
                np.maximum(np.minimum(x, -floor, out=x), floor, out=x)
            np.exp(x, out=x)
            x += 1
            return np.divide(1, x, out=x)
        parts = []
        for _, rows in self._rows:
            own = u[rows]
            logs = -own if len(own) == 1 else own - own.max(axis=0)
            weights = np.exp(np.maximum(np.minimum(logs, -floor), floor) if floor else logs)
            parts.append(1 / (1 + weights) if len(own) == 1 else weights[:-1] / weights.sum(axis=0))
        return np.concatenate(parts)

    def advantages(self, x: np.ndarray, constants: Any) -> np.ndarray:
        out = np.empty_like(x)
        for row, value in enumerate(self.function(x, constants)):
            out[row] = value
        return out

    def rates(self, u: np.ndarray, constants: Any) -> np.ndarray:
        advantages = self.advantages(self.shares(u, FLOOR), constants)
        if self._binary:
            return advantages
        out = np.zeros_like(u)
        for block, rows in self._rows:
            out[rows.start : rows.start + block.stop - block.start] = advantages[block]
        return out

    def velocity(self, x: np.ndarray, constants: Any) -> np.ndarray:
        """The time derivative of the shares themselves."""
        gain = self.advantages(x, constants)
        for block in self.rules.blocks:
            gain[block] -= (x[block] * gain[block]).sum(axis=0)
        return x * gain

    def spectra(self, x: np.ndarray, constants: Any, noise: float) -> np.ndarray:
        """The Jacobian's eigenvalues, a row for each column of shares, `denoised`."""
        slopes = np.nan_to_num(linearise(lambda v: self.velocity(v, constants), x)[1], posinf=0, neginf=0)
        units = self.share_units(x, constants).T[:, :, None]
        slopes[np.abs(slopes) <= noise * units] = 0
        singular = np.linalg.svd(slopes / units, compute_uv=False)
        return denoised(np.linalg.eigvals(slopes), singular, units.min(axis=1), noise)

    def _largest(self, states: Iterable[np.ndarray], constants: Any) -> np.ndarray:
        with np.errstate(all="ignore"):
            values = np.abs([self.advantages(state, constants) for state in states])
        sizes = np.nan_to_num(values, posinf=0).max(axis=0)
        return np.array([sizes[block].max(axis=0) for block in self.rules.blocks])

    def scales(self, constants: Any, columns: int) -> np.ndarray:
        """The typical size of each player's advantages, from a few states spread over the inside."""
        states = spread(self.rules.sizes, 8).T
        return self._largest((np.repeat(state[:, None], columns, axis=1) for state in states), constants)

    def scales_near(self, x: np.ndarray, constants: Any) -> np.ndarray:
        """Like `scales`, but from states beside each column of shares: a steep payoff has no one size."""
        states = (x + NEAR * (state[:, None] - x) for state in spread(self.rules.sizes, 8).T)
        return self._largest(states, constants) * 10 / NEAR

    def units(self, x: np.ndarray, constants: Any) -> np.ndarray:
        """What counts as large for each player at each column of shares. Players need not share a unit."""
        units = np.minimum(self.scales(constants, 1), self.scales_near(x, constants))
        return np.where(units > 0, units, np.maximum(units.max(axis=0), 1e-300))

    def share_units(self, x: np.ndarray, constants: Any) -> np.ndarray:
        """The `units`, with a row for each share."""
        return np.repeat(self.units(x, constants), np.subtract(self.rules.sizes, 1), axis=0)

    def agree(self, rates: np.ndarray, others: np.ndarray, within: np.ndarray) -> np.ndarray:
        """Mark the columns in which two sets of rates are the same, to `within` an amount for each player."""
        gaps = [np.abs(rates[rows] - others[rows]).max(axis=0) for _, rows in self._rows]
        return np.asarray((np.array(gaps) <= within).all(axis=0))

    def at_rest(self, u: np.ndarray, rates: np.ndarray, still: np.ndarray) -> np.ndarray:
        """Mark the columns in which each share is dying out, or changes more slowly than `still`."""
        resting = np.ones(u.shape[1], dtype=bool)
        for (_, rows), slow in zip(self._rows, still, strict=True):
            own, rate = u[rows], rates[rows]
            if len(own) == 1:
                behind, gaining = np.abs(own), -np.sign(own) * rate
                gaining = np.where(own == 0, rate, gaining)
            else:
                leader = own.argmax(axis=0)[None]
                behind, gaining = own.max(axis=0) - own, rate - np.take_along_axis(rate, leader, axis=0)
            gone = np.isinf(behind) | ((behind > EXTINCT) & (gaining < 0))
            resting &= (gone | (np.abs(gaining) <= slow)).all(axis=0)
        return resting


def denoised(values: np.ndarray, singular: np.ndarray, unit: float | np.ndarray, noise: float) -> np.ndarray:
    """Set to zero what a relative `noise` in a Jacobian cannot tell from zero, in its eigenvalues.

    Its rank shows in the `singular` values that it has with each row in its player's own unit, so the
    large payoffs of one player never hide the small ones of another. `unit` is the smallest player's.
    """
    by_size = np.abs(values).argsort(axis=-1).argsort(axis=-1)
    values = np.where(by_size < (singular <= noise).sum(axis=-1, keepdims=True), 0, values)
    floor = noise * np.maximum(unit, np.abs(values))
    real, imaginary = (np.where(np.abs(part) > floor, part, 0) for part in (values.real, values.imag))
    return real + 1j * imaginary


def linearise(system: Callable[[np.ndarray], np.ndarray], v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Values (column, equation) and derivatives (column, equation, row), the latter by a complex step."""
    size, count = v.shape
    nudged = v[:, :, None] + 1e-30j * np.eye(size)[:, None, :]
    with np.errstate(all="ignore"):
        values = system(nudged.reshape(size, -1)).reshape(-1, count, size).swapaxes(0, 1)
        return values.real[:, :, 0], values.imag * 1e30


@lru_cache(maxsize=64)
def spread(sizes: tuple[int, ...], count: int) -> np.ndarray:
    """Give states drawn evenly from all players' simplices, one a column, the same on every call.

    The array is shared, so it must not be changed.
    """
    rng = np.random.default_rng(0)
    return np.vstack([rng.dirichlet(np.ones(size), count).T[:-1] for size in sizes])


def _horner(terms: Monomials, shares: tuple[sympy.Symbol, ...]) -> sympy.Expr:
    if not terms or not shares:
        return sympy.Add(*terms.values())
    by_power: dict[int, Monomials] = {}
    for powers, coefficient in terms.items():
        by_power.setdefault(powers[0], {})[powers[1:]] = coefficient
    return sympy.Add(*(shares[0] ** p * _horner(rest, shares[1:]) for p, rest in by_power.items()))


def _products(x: np.ndarray, blocks: tuple[slice, ...]) -> np.ndarray:
    """Every product of one share, or 1, from each of these players."""
    products = one = np.ones_like(x[:1])
    for block in blocks:
        products = (products[:, None] * np.concatenate([x[block], one])).reshape(-1, x.shape[1])
    return products


def _dense_field(rules: Rules) -> Field:
    """A large payoff table as one matrix, which multiplies every product of the players' shares."""
    slots: dict[sympy.Expr, int] = {sympy.S.Zero: 0}
    index = np.zeros((len(rules.shares), *rules.sizes), dtype=int)
    for row, terms in enumerate(rules.terms):
        for powers, coefficient in (terms or {}).items():
            cell = ((*powers[block], 1).index(1) for block in rules.blocks)
            index[row, *cell] = slots.setdefault(coefficient, len(slots))
    index = index.reshape(len(index), -1)

    # The products of the first players' shares multiply afterwards, which keeps every array small.
    lefts = np.cumprod([1, *rules.sizes])
    split = int(np.argmin(len(index) * lefts + 2 * index.shape[1] / lefts))

    def function(x: np.ndarray, constants: Any) -> np.ndarray:
        if isinstance(constants, list):
            constants = np.array(np.broadcast_arrays(*constants), dtype=float).reshape(len(slots), -1)
        if constants.shape[1] > 1:
            products = _products(x, rules.blocks)
            return np.array([(constants[row] * products).sum(axis=0) for row in index])
        right = _products(x, rules.blocks[split:])
        partial = constants[index, 0].reshape(-1, len(right)) @ right
        if not split:
            return partial
        left = _products(x, rules.blocks[:split])
        return np.einsum("ijk,jk->ik", partial.reshape(len(index), *left.shape), left)

    return Field(rules, tuple(slots), function)


@lru_cache(maxsize=64)
def field_of(rules: Rules) -> Field:
    """Compile a game's advantages, once for all values of its parameters."""
    if rules.multilinear and sum(len(terms or ()) for terms in rules.terms) > DENSE:
        return _dense_field(rules)
    slots: dict[sympy.Expr, sympy.Symbol] = {}
    shares = rules.shares

    def slot(constant: sympy.Expr) -> sympy.Symbol:
        return slots.setdefault(constant, sympy.Symbol(f"(c{len(slots)})"))

    def hoist(expr: sympy.Expr) -> sympy.Expr:
        if expr.free_symbols.isdisjoint(shares):
            return expr if expr.is_Integer and abs(expr) < 100 else slot(expr)
        if expr.is_Add:
            constant, rest = expr.as_independent(*shares, as_Add=True)
            return sympy.Add(hoist(constant), *map(hoist, sympy.Add.make_args(rest)))
        return expr if expr.is_Symbol else expr.func(*map(hoist, expr.args))

    formulas = [
        hoist(advantage) if terms is None else _horner({p: slot(c) for p, c in terms.items()}, shares)
        for advantage, terms in zip(rules.advantages, rules.terms, strict=True)
    ]
    if not slots:
        slot(sympy.S.Zero)  # so that the arrays keep their shape
    return Field(rules, tuple(slots), compiled([shares, list(slots.values())], formulas))


LARGEST = 10**100


@dataclass(frozen=True)
class Leg:
    """A stretch of time on which the equations are smooth; arrays have a column for each set of values.

    `data` holds the field's constants or, if these move, the parameters from which `moving` gives them.
    """

    field: Field
    begin: np.ndarray
    end: np.ndarray
    data: np.ndarray
    moving: Callable[..., list[Any]] | None

    def constants(self, t: float | np.ndarray, data: np.ndarray) -> np.ndarray | list[Any]:
        return data if self.moving is None else self.moving(t, data)

    def take(self, columns: np.ndarray) -> Leg:
        """The leg for these columns, which may repeat. A lone column stands for any number."""
        if len(self.begin) == 1:
            return self
        return replace(self, begin=self.begin[columns], end=self.end[columns], data=self.data[:, columns])

    def rates(self, t: np.ndarray, u: np.ndarray, data: np.ndarray) -> np.ndarray:
        return self.field.rates(u, self.constants(t, data))

    def scales(self) -> np.ndarray:
        return self.field.scales(self.constants(self.begin, self.data), len(self.begin))

    def steps(self, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and the longest step; the latter keeps a passing change from being stepped over."""
        first = 0.5 / np.maximum(self.scales().max(axis=0), 1e-150)
        if self.moving is None:
            return first, np.full_like(first, np.inf)
        return np.minimum(first, 0.01), (end - self.begin) / 100


def check_size(exact: Sequence[Fraction]) -> None:
    if any(abs(value.numerator) > LARGEST * value.denominator for value in exact):
        raise InputError("a payoff difference is larger than 1e100", "State the payoffs in larger units")


def numbers(formulas: Sequence[sympy.Expr], values: Values) -> list[float]:
    """Evaluate exactly and round once, so that large payoffs cancel before they cost any digits."""
    exact = evaluate(formulas, values)
    check_size(exact)
    return [float(value) for value in exact]


def _followed(game: Game, changes: dict[str, Change]) -> tuple[Change, ...]:
    """Add a change for each parameter that follows from one that has changed."""
    for name, formula in game.derived.items():
        moved = {each: changes[each.name].formula for each in formula.free_symbols if each.name in changes}
        if moved and name not in changes:
            changes[name] = Change(name, sympy.S.Zero, written_in(formula, moved, name))
    return tuple(changes.values())


@lru_cache(maxsize=256)
def _formulas(
    field: Field, changes: tuple[Change, ...], names: tuple[str, ...]
) -> tuple[list[sympy.Expr], Callable[..., list[Any]] | None]:
    current = {sympy.Symbol(change.name): change.formula for change in changes}
    formulas = [constant.xreplace(current) for constant in field.constants]
    if any(formula.has(sympy.zoo, sympy.nan, sympy.I) for formula in formulas):
        raise InputError("the schedule leaves a payoff without a finite, real value.", "Check `schedule`.")
    if not any(formula.has(TIME) for formula in formulas):
        return formulas, None
    return formulas, compiled([TIME, [sympy.Symbol(name) for name in names]], formulas)


def own_legs(game: Game) -> list[Leg]:
    """The legs of a game's schedule, with one column."""
    field, values = field_of(game.rules), game.values()
    times = [max(0.0, time) for time in numbers([change.time for change in game.schedule], values)]
    ordered = sorted(zip(times, game.schedule, strict=True), key=lambda pair: pair[0])
    legs = []
    for begin, end in itertools.pairwise([*sorted({0.0, *times}), np.inf]):
        changes = _followed(game, {change.name: change for time, change in ordered if time <= begin})
        formulas, moving = _formulas(field, changes, tuple(game.given))
        data = numbers(formulas, values) if moving is None else [float(values[name]) for name in game.given]
        legs.append(Leg(field, np.array([begin]), np.array([end]), np.array(data)[:, None], moving))
    return legs


def stacked(legs: Sequence[Leg]) -> Leg:
    """Put legs that are `moving` alike side by side."""
    begin, end, data = zip(*((leg.begin, leg.end, leg.data) for leg in legs), strict=True)
    return replace(legs[0], begin=np.hstack(begin), end=np.hstack(end), data=np.hstack(data))


def own_constants(game: Game) -> np.ndarray:
    """The field's constants, as one column, with the schedule left aside."""
    return np.array(numbers(field_of(game.rules).constants, game.values()))[:, None]
