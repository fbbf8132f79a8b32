"""The stationary feedback equilibrium of a linear-quadratic differential game, on numbers and exactly.

With z = (states, 1, choices), each flow is z'Fz/2 and the rates are Rz. Try the value y'Py/2, with
y = (states, 1). The stages of each instant are then a quadratic game in the Hamiltonians, solved backwards.
The Hamilton-Jacobi-Bellman equations become coupled Riccati equations for the quadratic part of each P, and
linear ones for the rest. The solution wanted is the one under which the states settle. See Dockner,
Jorgensen, Long and Sorger, "Differential Games in Economics and Management Science" (2000), chapter 7.

One piece of code serves both kinds of number: its arrays hold floats, or exact `Ratio` objects.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from loopcheck.symbolic.algebra import GENERATORS, SQRT, Ratio, UndecidedError, variable, variables_of
from loopcheck.symbolic.conditions import Condition, compare, defined, every
from loopcheck.symbolic.functions import Solved

if TYPE_CHECKING:
    from loopcheck.symbolic.decisions import Oracle
    from loopcheck.symbolic.piecewise import Case

MAX_EXACT = 4  # quadratic coefficients
STARTS, STEPS, BUDGET = 200, 60, 4_000_000  # of Newton's method; and of the exact solve, in Z3's steps


class NoFeedbackError(Exception):
    """A game has no equilibrium of this kind, or several. `agent` is the one at fault, if any."""

    def __init__(self, cause: str, agent: int | None = None) -> None:
        super().__init__(cause)
        self.agent = agent


def determinant(matrix: np.ndarray) -> Any:
    """Expand along the first row. It divides by nothing, so the entries may be formulas."""
    if len(matrix) == 1:
        return matrix[0, 0]
    minors = ((j, each) for j, each in enumerate(matrix[0]) if each)
    terms = (each * determinant(np.delete(matrix[1:], j, 1)) * (-1) ** j for j, each in minors)
    return sum(terms, matrix[0, 0] * 0)


def hurwitz(drift: np.ndarray) -> list[Any]:
    """Return what must all be positive for x' = drift x to settle (Lienard and Chipart's test)."""
    n, zero = len(drift), drift[0, 0] * 0
    sums = [zero + 1]
    for size in range(1, n + 1):
        minors = (determinant(-drift[np.ix_(rows, rows)]) for rows in itertools.combinations(range(n), size))
        sums.append(sum(minors, zero))
    table = np.array(
        [[sums[k] if 0 <= (k := 2 * j - i + 1) <= n else zero for j in range(n)] for i in range(n)]
    )
    return [*sums[1:], *(determinant(table[:size, :size]) for size in range(n - 1, 1, -2))]


def solved(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve a linear system, of numbers or of formulas. Raise `ZeroDivisionError` if it is singular."""
    if matrix.dtype != object:
        try:
            return np.linalg.solve(matrix, right)
        except np.linalg.LinAlgError:
            raise ZeroDivisionError from None
    rows = np.column_stack([matrix, right])
    for i in range(len(rows)):
        pivot = next((j for j in range(i, len(rows)) if rows[j, i]), i)
        rows[[i, pivot]] = rows[[pivot, i]]
        rows[i] = rows[i] / rows[i, i]
        for j in (j for j in range(len(rows)) if j != i and rows[j, i]):
            rows[j] = rows[j] - rows[i] * rows[j, i]
    return rows[:, len(rows) :].reshape(right.shape)


class Play(NamedTuple):
    """What guessed values lead to: z as `moves` times y, and the `miss` in each agent's equation."""

    moves: np.ndarray
    miss: np.ndarray
    curvatures: list[tuple[int, np.ndarray]]  # of each agent's Hamiltonian, in its own choices of a stage


@dataclass(frozen=True, eq=False)
class Quadratic:
    """A game. The choices are in the order of their `stages`, and each row of `limits` times z is >= 0."""

    owners: tuple[int, ...]
    stages: tuple[int, ...]
    discount: Any
    start: np.ndarray
    flows: np.ndarray
    rates: np.ndarray
    limits: np.ndarray

    def packed(self) -> list[Any]:
        """Return it as one list, to be the arguments of a function."""
        sizes = [len(self.start), len(self.flows), len(self.owners), *self.owners, *self.stages]
        return [*sizes, self.discount, *self.start, *self.flows.flat, *self.rates.flat, *self.limits.flat]

    @classmethod
    def unpacked(cls, entries: Sequence[Any]) -> Quadratic:
        """Undo `packed`."""
        n, agents, count = (round(float(np.real(each))) for each in entries[:3])
        whole = tuple(round(float(np.real(each))) for each in entries[3 : 3 + 2 * count])
        size, numbers = n + 1 + count, np.array(entries[3 + 2 * count :])
        (discount,), start, flows, rates, limits = np.split(
            numbers, np.cumsum([1, n, agents * size**2, n * size])
        )
        arrays = flows.reshape(agents, size, size), rates.reshape(n, size), limits.reshape(-1, size)
        return cls(whole[:count], whole[count:], discount, start, *arrays)

    @property
    def n(self) -> int:
        """The number of states."""
        return len(self.start)

    @property
    def squares(self) -> list[tuple[int, int, int]]:
        """Where the quadratic coefficients of the values stand."""
        pairs = list(itertools.combinations_with_replacement(range(self.n), 2))
        return [(agent, *pair) for agent in range(len(self.flows)) for pair in pairs]

    def values(self, squares: Sequence[Any] | np.ndarray, slopes: Any = 0) -> np.ndarray:
        """Return the states' rows of each P, from its quadratic and its linear coefficients."""
        found = self.flows[:, : self.n, : self.n + 1] * 0
        for (agent, a, b), each in zip(self.squares, squares, strict=True):
            found[agent, a, b] = found[agent, b, a] = each
        found[:, :, -1] += slopes
        return found

    def play(self, values: np.ndarray) -> Play:
        """Solve the stages of one instant, from the last."""
        n, forms, curvatures = self.n, self.flows.copy(), []
        for form, own in zip(forms, values, strict=True):
            form[: n + 1] += (pull := own.T @ self.rates)
            form[:, : n + 1] += pull.T
        moves = np.eye(len(forms[0]), dtype=int) + forms[0] * 0
        for stage in sorted(set(self.stages), reverse=True):
            mine = {n + 1 + k: agent for k, agent in enumerate(self.owners) if self.stages[k] == stage}
            rows, first = np.array([forms[agent][k] for k, agent in mine.items()]), min(mine)
            for agent in dict.fromkeys(mine.values()):
                at = [k for k in mine if mine[k] == agent]
                curvatures.append((agent, own := forms[agent][np.ix_(at, at)]))
                if own.dtype == float and np.linalg.eigvalsh(own).max() >= 0:
                    raise NoFeedbackError("is not strictly concave in its choices", agent)
            step = np.vstack([moves[:first, :first], -solved(rows[:, first:], rows[:, :first])])
            forms, moves = np.array([step.T @ form @ step for form in forms]), moves @ step
        return Play(moves, forms[:, :n] - values * self.discount, curvatures)

    def riccati(self, squares: Sequence[Any] | np.ndarray) -> np.ndarray:
        """Return the miss in each equation for a quadratic coefficient."""
        miss = self.play(self.values(squares)).miss
        return np.array([miss[at] for at in self.squares])

    def drift(self, squares: Sequence[Any] | np.ndarray) -> np.ndarray:
        """Return the slopes of the rates in the states, when all follow their strategies."""
        return (self.rates @ self.play(self.values(squares)).moves)[:, :-1]

    def completed(self, squares: Sequence[Any] | np.ndarray) -> Equilibrium:
        """Solve the linear equations for the rest of the values, and for the steady state."""
        shape = len(self.flows), self.n

        def miss(slopes: np.ndarray) -> np.ndarray:
            return self.play(self.values(squares, slopes.reshape(shape))).miss[:, :, -1].ravel()

        units = np.eye(shape[0] * shape[1], dtype=int)
        base = miss(units[0] * 0)
        step = 1 if base.dtype == object else float(np.abs(base).max() / abs(self.discount)) or 1.0
        matrix = np.array([(miss(each * step) - base) / step for each in units]).T
        slopes = -solved(matrix, base)
        slopes = slopes if base.dtype == object else slopes - solved(matrix, miss(slopes))
        values = self.values(squares, slopes.reshape(shape))
        moves, one = self.play(values).moves, self.discount * 0 + 1
        rates = self.rates @ moves
        start, steady = np.append(self.start, one), np.append(-solved(rates[:, :-1], rates[:, -1]), one)
        return Equilibrium(np.array(squares), values @ start, moves, moves @ start, moves @ steady)


class Equilibrium(NamedTuple):
    """`prices` holds each agent's value of more of each state, at the start. `first` and `steady` are z."""

    squares: np.ndarray
    prices: np.ndarray
    moves: np.ndarray
    first: np.ndarray
    steady: np.ndarray

    def outputs(self) -> list[Any]:
        """Return the values of `Feedback`, in order."""
        return [*self.prices.flat, *self.steady]


def _parts(game: Quadratic, unit: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return c, L and Q, such that the Riccati equations at ``unit * v`` are c + Lv + Q(v, v)."""
    steps = unit * np.eye(len(game.squares))
    constant = game.riccati(steps[0] * 0)
    up, down = (np.array([game.riccati(way * each) for each in steps]) for way in (1, -1))
    second = np.empty((len(steps),) * 3)
    for a, b in itertools.combinations_with_replacement(range(len(steps)), 2):
        second[:, a, b] = second[:, b, a] = (game.riccati(steps[a] + steps[b]) - up[a] - up[b] + constant) / 2
    return constant, (up - down).T / 2, second


def _roots(game: Quadratic) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the distinct solutions that Newton's method reaches from many starts, each with its Jacobian."""
    unit = 1.0
    for _ in range(3):  # the size at which the terms balance
        constant, first, second = _parts(game, unit)
        c, b, a = (np.abs(each).max() for each in (constant, first, second))
        if (
            0.01
            < (change := np.sqrt(c / a) if min(c, a) > 1e-13 * b else c / b if c > 1e-13 * b else 1)
            < 100
        ):
            break
        unit *= change
    else:
        constant, first, second = _parts(game, unit)
    generator = np.random.default_rng(0)
    v = generator.normal(size=(STARTS, len(constant))) * 10 ** generator.uniform(-2, 3, (STARTS, 1))
    v[0] = 0
    for _ in range(STEPS):
        half = np.einsum("iab,sb->sia", second, v)
        miss, slopes = constant + np.einsum("sia,sa->si", first + half, v), first + 2 * half
        sizes = np.abs(constant) + np.einsum("sia,sa->si", np.abs(first) + np.abs(half), np.abs(v))
        met = (np.abs(miss) <= 1e-11 * sizes + 1e-15 * np.abs(first).max()).all(axis=1)
        if not (going := ~met & (np.abs(v).max(axis=1) < 1e8) & (np.linalg.det(slopes) != 0)).any():
            break
        v[going] -= np.linalg.solve(slopes[going], miss[going, :, None])[..., 0]
    while met.any():
        at = int(np.argmax(met))
        yield unit * v[at], slopes[at] / unit
        met &= np.abs(v - v[at]).max(axis=1) > 1e-6 * np.abs(v[at]).max() + 1e-10


@lru_cache(maxsize=4096)
def equilibrium(entries: tuple[Any, ...]) -> Equilibrium:
    """Return the stable equilibrium of a packed game of numbers, or raise `NoFeedbackError`."""
    game, real = Quadratic.unpacked(entries), Quadratic.unpacked(np.real(entries).tolist())
    if not np.isfinite(entries).all():
        raise NoFeedbackError("a coefficient of the flows or the rates is undefined")
    try:
        stable = [each for each in _roots(real) if _settles(real.drift(each[0]), real.discount)]
        if len(stable) != 1:
            raise NoFeedbackError(
                f"{len(stable)} equilibria with quadratic values are stable, and nothing chooses among them"
                if stable
                else "no equilibrium with quadratic values was found under which the states settle"
            )
        ((squares, slopes),) = stable
        for _ in range(3):  # on the equations themselves, which also passes a complex step on
            squares = squares - solved(slopes, game.riccati(squares))
        return game.completed(squares)
    except ZeroDivisionError:
        raise NoFeedbackError("the first-order conditions do not fix every choice") from None


def _settles(drift: np.ndarray, discount: float) -> bool:
    return bool(np.linalg.eigvals(drift).real.max() < -1e-9 * discount)


def _rationalised(value: Ratio, oracle: Oracle) -> Ratio:
    """Clear a square root from the denominator, which lets factors cancel, unless that adds a pole."""
    below = value.denominator
    for name in (name for name in below.generators[:1] if GENERATORS[name].kind == SQRT):
        a, b = below.coefficients(name)
        if norm := below * (conjugate := a - b * variable(name)):
            cleared = value.numerator * conjugate / norm
            return value if oracle.possible(compare(cleared.denominator, "=")) else cleared
    return value


def _exactly(game: Quadratic, oracle: Oracle) -> list[tuple[Condition, list[Ratio]]]:
    """Return each stable equilibrium's outputs, and the condition under which it is one."""
    from loopcheck.symbolic.decisions import Guide
    from loopcheck.symbolic.equations import solutions

    if len(game.squares) > MAX_EXACT:
        raise UndecidedError("the Riccati equations are too many for exact algebra")
    unknowns = [f"square {n}" for n in range(len(game.squares))]
    squares = [variable(name) for name in unknowns]
    play = game.play(game.values(squares))
    minors = (determinant(-m[:size, :size]) for _, m in play.curvatures for size in range(1, len(m) + 1))
    given = every(
        [*(compare(each, ">") for each in (game.discount, *minors)), *map(defined, play.moves.flat)]
    )
    equations = every(compare(each.numerator, "=") for each in game.riccati(squares))
    found = []
    for solution in solutions(given & equations, unknowns, oracle):
        if len(solution.values) < len(unknowns):
            raise UndecidedError("the Riccati equations leave a coefficient open")
        squares = [solution.values[name] for name in unknowns]
        where = every([solution.where, *(compare(each, ">") for each in hurwitz(game.drift(squares)))])
        if oracle.possible(where):
            whole = game.completed(squares)
            tidy = np.frompyfunc(partial(_rationalised, oracle=oracle.within(where)), 1, 1)
            found.append((where, Equilibrium(*(np.asarray(tidy(each)) for each in whole))))
            if isinstance(oracle, Guide):
                break
    if any(
        oracle.possible(a & b) and (x.squares != y.squares).any()
        for (a, x), (b, y) in itertools.combinations(found, 2)
    ):
        raise UndecidedError("several equilibria may be stable")
    ends = (
        (where, each, [*(game.limits @ each.first), *(game.limits @ each.steady)]) for where, each in found
    )
    return [
        (every([where, *map(defined, each.outputs()), *(compare(s, ">=") for s in room)]), each.outputs())
        for where, each, room in ends
    ]


@lru_cache(maxsize=256)
def _decided(entries: tuple[Ratio, ...], given: Condition) -> list[tuple[Condition, list[Ratio]]]:
    from loopcheck.symbolic.decisions import Budget, Decider

    game = Quadratic.unpacked(entries)
    if game.n > 1 and len(game.limits) and variables_of(entries):
        raise UndecidedError("with several states, algebra cannot tell where no bound binds along the path")
    return _exactly(game, Decider(given, Budget(BUDGET)))


@lru_cache(maxsize=256)
def _guided(
    entries: tuple[Ratio, ...], point: tuple[tuple[str, str, float], ...]
) -> list[tuple[Condition, list[Ratio]]]:
    from loopcheck.symbolic.decisions import Guide

    near = {name: (middle, error) for name, middle, error in point}
    balls = Guide.near(near).point
    try:
        squares = equilibrium(tuple(float(each.ball(balls)) for each in entries)).squares.tolist()
    except NoFeedbackError as error:
        raise UndecidedError(str(error)) from None
    near |= {f"square {n}": (repr(e), 1e-9 * max(map(abs, squares)) + 1e-30) for n, e in enumerate(squares)}
    return _exactly(Quadratic.unpacked(entries), Guide.near(near))


class Feedback(Solved):
    """``Feedback(k, *packed)`` is output k of the equilibrium of a packed game."""

    @staticmethod
    def _imp_(which: Any, *entries: Any) -> Any:
        def output(row: np.ndarray) -> Any:
            try:
                return equilibrium(tuple(row.tolist())).outputs()[round(float(np.ravel(which)[0]))]
            except NoFeedbackError:
                return np.nan

        varying = [each for each in entries if isinstance(each, np.ndarray) and each.ndim]
        if all(each.size and (each == each.flat[0]).all() for each in varying):  # as in a search of one game
            return np.full(
                np.broadcast_shapes(*{each.shape for each in varying}),
                output(np.array([e.flat[0] if isinstance(e, np.ndarray) else e for e in entries])),
            )
        columns = np.broadcast_arrays(*entries)
        rows, back = np.unique(np.reshape(columns, (len(columns), -1)).T, axis=0, return_inverse=True)
        return np.array([output(row) for row in rows])[back].reshape(columns[0].shape)

    def cases(self, arguments: Sequence[Ratio], oracle: Oracle) -> list[Case]:
        from loopcheck.symbolic.decisions import Decider, Guide
        from loopcheck.symbolic.piecewise import Case

        which, entries = int(arguments[0].fraction), tuple(arguments[1:])
        names = variables_of(entries)
        if isinstance(oracle, Decider):
            found = _decided(entries, oracle.bearing_on(names))
        elif isinstance(oracle, Guide) and names <= oracle.point.keys():
            balls = ((name, oracle.point[name]) for name in sorted(names))
            found = _guided(
                entries, tuple((n, e.mid().str(40, radius=False), float(e.rad())) for n, e in balls)
            )
        else:
            raise UndecidedError("the Riccati equations have nothing to guide them")
        return [Case(where, outputs[which]) for where, outputs in found]
