"""Trajectories and where they end, by Dormand and Prince's eighth-order method, many at once.

The method is in Hairer, Nørsett and Wanner, Solving Ordinary Differential Equations I. SciPy's own driver
bounds the error averaged over a stacked system, so that one trajectory in thousands may be far off, and it
gives them all one step. The drivers here use its coefficients and bound each column's error.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import DOP853, LSODA

from loopcheck.errors import InputError, SolveError
from loopcheck.games.clock import checkpoint
from loopcheck.games.field import Leg, own_legs
from loopcheck.games.game import Game, horizon, read_states
from loopcheck.progress import tell

if TYPE_CHECKING:
    import pandas as pd


Rates = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (t, u, data) -> du/dt
Stop = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (t, u, du/dt, columns)

MAX_STEPS = 50_000
OVERDRAFT = 20
TOO_FAST = (
    f"The trajectory needs more than {MAX_STEPS:,} steps: it circles very often, or an advantage is "
    "infinite somewhere on its way. Shorten 'until'."
)


def _interpolant() -> np.ndarray:
    """The weight of each stage in each term of the method's dense output."""
    step, old, new = np.pad(DOP853.B, (0, 4)), np.eye(16)[0], np.eye(16)[12]
    return np.vstack([step, old - step, 2 * step - old - new, DOP853.D])


_DENSE = _interpolant()
_STAGES = [row[:stage] for stage, row in enumerate(DOP853.A)]
_CLOSING = np.vstack([np.pad(DOP853.B, (0, 1)), DOP853.E5, DOP853.E3])[:, :12]


def _mix(weights: np.ndarray, k: np.ndarray) -> np.ndarray:
    count = weights.shape[-1]
    return (weights @ k[:count].reshape(count, -1)).reshape(*weights.shape[:-1], *k.shape[1:])


def _attempt(
    f: Rates, t: Any, u: np.ndarray, h: Any, k: np.ndarray, data: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Step from u, whose rates are in k[0]. Return the new state and each column's error in tolerances."""
    flat, times = k.reshape(len(k), -1), t + np.multiply.outer(DOP853.C, h)
    for stage in range(1, 12):
        inner = (_STAGES[stage] @ flat[:stage]).reshape(u.shape)
        inner *= h
        inner += u
        k[stage] = f(times[stage], inner, data)
    change, fifth, third = _mix(_CLOSING, k) * h
    new = u + change
    k[12] = f(t + h, new, data)
    allowed = tolerance + 1e-13 * (np.abs(u) + np.abs(change))
    fifth, third = ((fifth / allowed) ** 2).max(axis=0), ((third / allowed) ** 2).max(axis=0)
    error = fifth / np.sqrt(fifth + 0.01 * third + 1e-300)
    return new, np.where(np.isnan(error), np.inf, error)


def _growth(error: np.ndarray) -> np.ndarray:
    return np.clip(0.85 * error**-0.125, 0.2, 10)


def sample(
    f: Rates, u: np.ndarray, data: np.ndarray, times: np.ndarray, steps: tuple[float, float], tolerance: float
) -> Iterator[np.ndarray]:
    """Yield the states at ``times[1:]``, in blocks shaped (time, row, column), from u at ``times[0]``.

    All columns share each step, so that interpolating is one matrix product. `steps` is (first, longest).
    """
    t, end, done = times[0], times[-1], 1
    h, longest = steps
    k = np.empty((16, *u.shape))
    k[0] = f(t, u, data)
    for count in range(MAX_STEPS):
        checkpoint()
        h = min(h, longest, end - t)
        new, errors = _attempt(f, t, u, h, k, data, tolerance)
        error = errors.max()
        if error <= 1:
            reached = end if h >= end - t else t + h
            due = int(np.searchsorted(times, reached, side="right"))
            if due > done:
                for stage, weights, c in zip((13, 14, 15), DOP853.A_EXTRA, DOP853.C_EXTRA, strict=True):
                    k[stage] = f(t + c * h, u + h * _mix(weights[:stage], k), data)
                part = (times[done:due, None] - t) / (h or 1)
                block = _mix(h * np.cumprod(np.where(np.arange(7) % 2, 1 - part, part), axis=1) @ _DENSE, k)
                block += u
                yield block
            if reached == end:
                return
            t, u, k[0], done = reached, new, k[12], due
        h *= float(_growth(error))
        if count == 2000 and (t - times[0]) * MAX_STEPS < (end - times[0]) * 20:
            break  # at this pace it would take a hundred times the limit
    raise SolveError(TOO_FAST)


def advance(
    f: Rates,
    u: np.ndarray,
    data: np.ndarray,
    span: tuple[np.ndarray, np.ndarray],
    steps: tuple[np.ndarray, np.ndarray],
    tolerance: float,
    stop: Stop | None = None,
    budget: int = MAX_STEPS,
    at_least: Any = 0.0,
) -> np.ndarray:
    """Take each column through its own span with its own steps, or until `stop` marks it.

    `data` has one column for each, or one for all. Columns that use up the budget of steps come back as NaN.
    One that has not reached the time `at_least` may take `OVERDRAFT` times as many.
    """
    count = u.shape[1]
    out, columns = np.full_like(u, np.nan), np.arange(count)
    t, end, h, longest = (np.broadcast_to(a, count).astype(float) for a in (*span, *steps))
    rates = f(t, u, data)
    at_least = np.broadcast_to(at_least, count)
    for taken in range(OVERDRAFT * budget):
        checkpoint()
        finished = t >= end
        if stop is not None:
            finished |= stop(t, u, rates, columns)
        going = ~finished & (t + h > t) & (t < 1e200)
        if taken >= budget:
            going &= t < at_least[columns]
        if not going.all():
            out[:, columns[finished]] = u[:, finished]
            if not going.any():
                break
            columns, t, end, h, longest = (a[going] for a in (columns, t, end, h, longest))
            u, rates, data = u[:, going], rates[:, going], data if data.shape[1] == 1 else data[:, going]
        h = np.minimum(np.minimum(h, longest), end - t)
        k = np.empty((13, *u.shape))
        k[0] = rates
        new, error = _attempt(f, t, u, h, k, data, tolerance)
        good = error <= 1
        t = np.where(good, np.where(h >= end - t, end, t + h), t)
        u, rates, h = np.where(good, new, u), np.where(good, k[12], rates), h * _growth(error)
    return out


CHUNK = 16_384  # numbers of a state array that are integrated together: their stages fit in the cache
MAX_OUTPUT = 100_000_000
SNAP = 1e-6  # an end this near a face is put on it
PATIENCE = 1000  # steps, after which a trajectory that still moves has not settled


@dataclass(frozen=True)
class Trajectories:
    """The shares over time, from one or many starts.

    Attributes
    ----------
    game : Game
    times : ndarray
    states : ndarray
        Shaped (time, share) for one start and (start, time, share) for a list of starts.
    """

    game: Game
    times: np.ndarray
    states: np.ndarray

    @property
    def final(self) -> np.ndarray:
        """The state at the last time, with one row for each start, if there is a list of them."""
        return self.states[..., -1, :]

    @property
    def paths(self) -> np.ndarray:
        """The states, always shaped (start, time, share)."""
        return self.states if self.states.ndim == 3 else self.states[None]

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each time, with ``start`` (if there are several), ``time`` and the shares."""
        import pandas as pd

        count = len(self.paths)
        frame = pd.DataFrame(self.paths.reshape(-1, len(self.game.shares)), columns=list(self.game.shares))
        frame.insert(0, "time", np.tile(self.times, count), allow_duplicates=True)
        if self.states.ndim == 3:
            frame.insert(
                0, "start", np.repeat(np.arange(1, count + 1), len(self.times)), allow_duplicates=True
            )
        return frame

    def __repr__(self) -> str:
        return f"<{len(self.paths)} trajectories at {len(self.times)} times up to {self.times[-1]:g}>"


def _stiff(leg: Leg, u: np.ndarray, times: np.ndarray, tolerance: float) -> np.ndarray:
    """Follow one column that rests for long at a stable mixed state, where explicit steps must stay short."""
    alive, out = np.isfinite(u), np.tile(u, (len(times) - 1, 1))

    def rates(t: Any, v: np.ndarray) -> np.ndarray:
        full = u.copy()
        full[alive] = v
        return leg.rates(t, full[:, None], leg.data)[alive, 0]

    if not alive.any():
        return out
    longest = leg.steps(times[-1:])[1][0]
    solver = LSODA(rates, times[0], u[alive], times[-1], max_step=longest, rtol=1e-12, atol=tolerance)
    for _ in range(MAX_STEPS):
        checkpoint()
        if solver.step() or not np.isfinite(solver.y).all():
            break
        due = (times[1:] >= solver.t_old) & (times[1:] <= solver.t)
        if due.any():
            out[np.ix_(due, alive)] = solver.dense_output()(times[1:][due]).T
        if solver.status == "finished":
            return out
    raise SolveError(TOO_FAST)


def _blocks(legs: Sequence[Leg], u: np.ndarray, times: np.ndarray, tolerance: float) -> Iterator[np.ndarray]:
    """Yield the logarithmic states at the times after zero."""
    for leg in legs:
        begin, end = leg.begin[0], min(leg.end[0], times[-1])
        if begin >= end:
            return
        wanted = times[(times > begin) & (times <= end)]
        grid, left = np.unique([begin, *wanted, end]), len(wanted)
        first, longest = (step[0] for step in leg.steps(np.array([end])))
        blocks: Any = sample(leg.rates, u, leg.data, grid, (first, longest), tolerance)
        if not leg.field.rules.multilinear and (end - begin) * leg.scales().max() > 5000:
            blocks = [np.stack([_stiff(leg, column, grid, tolerance) for column in u.T], axis=-1)]
        for block in blocks:
            yield block[:left]
            left, u = max(0, left - len(block)), block[-1]


def _times(game: Game, until: float | None, times: int | ArrayLike) -> np.ndarray:
    if isinstance(times, int):
        if not 2 <= times <= 1_000_000:
            raise InputError(f"`times` is {times}.", "Ask for between 2 and 1,000,000 times.")
        return np.unique(np.linspace(0, game.until if until is None else horizon(until), times))
    grid = np.asarray(times, dtype=float)
    if grid.ndim != 1 or not (
        len(grid) and np.isfinite(grid).all() and grid[0] >= 0 and (np.diff(grid) > 0).all()
    ):
        raise InputError("`times` must be a count, or a rising list of times from 0 on.")
    return grid


def _check_tolerance(tolerance: float) -> None:
    if not 1e-14 <= tolerance <= 0.01:
        raise InputError(f"`tolerance` is {tolerance:g}", "Give a number from 1e-14 to 0.01")


def simulate(
    game: Game,
    start: ArrayLike | None = None,
    until: float | None = None,
    *,
    times: int | ArrayLike = 201,
    tolerance: float = 1e-10,
) -> Trajectories:
    """Follow the replicator dynamics from time 0, with the game's schedule.

    Parameters
    ----------
    game : Game
    start : array_like, optional
        One state or a list of states; the game's own start by default. A share that starts at 0 stays there.
    until : float, optional
        The last time; the game's own by default.
    times : int or array_like
        How many evenly spaced times to report, or the times themselves, which then replace `until`.
    tolerance : float
        The error allowed in each step of each trajectory, in the logarithm of a ratio of shares.

    Returns
    -------
    Trajectories
    """
    _check_tolerance(tolerance)
    starts = read_states(game.rules, game.start if start is None else start)
    x, grid, legs = np.atleast_2d(starts).T, _times(game, until, times), own_legs(game)
    if x.size * len(grid) > MAX_OUTPUT:
        raise InputError(
            f"that is more than {MAX_OUTPUT:,} numbers.", "Ask for fewer starts or fewer `times`."
        )
    field, out = legs[0].field, np.empty((len(x), len(grid), x.shape[1]))
    out[:, 0] = x
    with np.errstate(all="ignore"):
        for columns in _chunks(x):
            done = int(grid[0] == 0)
            for block in _blocks(legs, field.lift(x[:, columns]), grid, tolerance):
                out[:, done : done + len(block), columns] = field.shares(block.swapaxes(0, 1))
                done += len(block)
    return Trajectories(game, grid, out.T if starts.ndim == 2 else out.T[0])


def _chunks(x: np.ndarray) -> list[slice]:
    width = max(256, CHUNK // len(x))
    return [slice(first, first + width) for first in range(0, x.shape[1], width)]


def states_at(
    legs: Sequence[Leg], u: np.ndarray, until: np.ndarray, tolerance: float, budget: int = MAX_STEPS
) -> np.ndarray:
    """Take logarithmic states from time 0 to each column's own time; NaN where that takes too many steps."""
    with np.errstate(all="ignore"):
        for leg in legs:
            end = np.minimum(leg.end, until)
            u = advance(leg.rates, u, leg.data, (leg.begin, end), leg.steps(end), tolerance, None, budget)
    return u


def _resting(leg: Leg, count: int, tolerance: float) -> Stop:
    """A test for the end: the state is at rest, and any parameter that moves has reached its limit."""
    limit = leg.constants(leg.begin + 1e18, leg.data)
    # Only where payoffs depend on shares can a mixed state attract, and steps then hover at the tolerance.
    slow = 1e-11 if leg.field.rules.multilinear else max(1e-8, 30 * tolerance)
    scales = np.maximum(leg.field.scales(limit, len(leg.begin)), leg.scales())
    still = np.broadcast_to(slow * scales, (len(scales), count))

    def stop(t: np.ndarray, u: np.ndarray, rates: np.ndarray, columns: np.ndarray) -> np.ndarray:
        resting = leg.field.at_rest(u, rates, still[:, columns])
        k = np.flatnonzero(resting)
        if not len(k):
            return resting
        own = leg.data if leg.data.shape[1] == 1 else leg.data[:, columns[k]]
        if not leg.field.rules.multilinear:
            x = leg.field.shares(u[:, k])
            times = [t[k]] if leg.moving is None else [t[k], leg.begin[:1]]
            near = np.max([leg.field.scales_near(x, leg.constants(time, own)) for time in times], axis=0)
            resting[k] = leg.field.at_rest(u[:, k], rates[:, k], slow * near)
        if leg.moving is not None:
            last = leg.rates(t[k] + 1e18, u[:, k], own)
            resting[k] &= leg.field.agree(rates[:, k], last, still[:, columns[k]])
        return resting

    return stop


def settle(
    legs: Sequence[Leg], u: np.ndarray, tolerance: float = 1e-10, until: float | np.ndarray = 0.0
) -> np.ndarray:
    """Give the shares at which each logarithmic state comes to rest, or NaN. It waits past `until`."""
    last = legs[-1]
    u = states_at(legs[:-1], u, last.begin, tolerance)
    with np.errstate(all="ignore"):
        forever = np.array([np.inf])
        stop, steps = _resting(last, u.shape[1], tolerance), last.steps(forever)
        u = advance(
            last.rates, u, last.data, (last.begin, forever), steps, tolerance, stop, PATIENCE, 2 * until
        )
        ends = last.field.shares(u)
    return np.where(np.abs(ends - ends.round()) < SNAP, ends.round(), ends)


def sure_ends(legs: Sequence[Leg], x: np.ndarray, until: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Settle columns of shares, and mark each whose neighbours, a hair to either side, end differently.

    If such a start ends where one of them does, rounding pushed it off the border, and its end is NaN.
    """
    u = legs[0].field.lift(x)
    ends, on_border = settle(legs, u, until=until), np.zeros(x.shape[1], dtype=bool)
    resting = np.flatnonzero(~np.isnan(ends).any(axis=0))
    if len(resting):
        u, twice = u[:, resting], np.tile(resting, 2)
        hair = 1e-9 * np.cos(1 + 2.4 * np.arange(len(u)))[:, None]  # along no line of symmetry
        near = settle([leg.take(twice) for leg in legs], np.hstack([u + hair, u - hair]), until=until[twice])
        sides = np.array(np.hsplit(near, 2))
        on_border[resting] = np.ptp(sides, axis=0).max(axis=0) > 1e-3
        fell = (np.abs(sides - ends[:, resting]).max(axis=1) < 1e-3).any(axis=0)
        ends[:, resting[fell & on_border[resting]]] = np.nan
    return ends, on_border


def destinations(game: Game, start: ArrayLike | None = None, *, tolerance: float = 1e-10) -> np.ndarray:
    """Find where trajectories come to rest, with the game's schedule.

    Parameters
    ----------
    game : Game
    start : array_like, optional
        One state or a list of states; the game's own start by default.
    tolerance : float
        As in `simulate`.

    Returns
    -------
    ndarray
        Shaped like `start`. A state within 1e-6 of a face is put on it. A trajectory that still moves
        after 1,000 steps, such as a closed orbit, gives NaN. The game's own is followed past its `until`.
    """
    _check_tolerance(tolerance)
    starts = read_states(game.rules, game.start if start is None else start)
    x, legs = np.atleast_2d(starts).T, own_legs(game)
    ends = []
    for part in _chunks(x):
        if part.start:
            tell(f"Following starts to their ends: {part.start:,} of {x.shape[1]:,}")
        u = legs[0].field.lift(x[:, part])
        ends.append(settle(legs, u, tolerance, game.until if start is None else 0.0))
    return np.hstack(ends).T.reshape(starts.shape)
