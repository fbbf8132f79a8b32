"""Trajectories, and where they end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import LSODA

from loopcheck.errors import InputError, SolveError
from loopcheck.games.paths.stepping import MAX_STEPS, TOO_FAST, Stop, advance, sample
from loopcheck.games.stating.legs import Leg, own_legs
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.states import horizon, read_states
from loopcheck.progress import tell

if TYPE_CHECKING:
    import pandas as pd

CHUNK = 16_384  # numbers of a state array that are integrated together: their stages fit in the cache
MAX_OUTPUT = 100_000_000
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
        if not leg.field.rules.multilinear and len(k := np.flatnonzero(resting)):
            own = leg.data if leg.data.shape[1] == 1 else leg.data[:, columns[k]]
            x = leg.field.shares(u[:, k])
            times = [t[k]] if leg.moving is None else [t[k], leg.begin[:1]]
            near = np.max([leg.field.scales_near(x, leg.constants(time, own)) for time in times], axis=0)
            resting[k] = leg.field.at_rest(u[:, k], rates[:, k], slow * near)
        if leg.moving is not None:
            data = leg.data if leg.data.shape[1] == 1 else leg.data[:, columns]
            for now, last in zip(leg.moving(t, data), leg.moving(t + 1e18, data), strict=True):
                resting &= np.abs(now - last) <= still[:, columns].max(axis=0)
        return resting

    return stop


def settle(legs: Sequence[Leg], x: np.ndarray, tolerance: float = 1e-10) -> np.ndarray:
    """Give the state in which each column of shares comes to rest, or NaN."""
    return _settle_lifted(legs, legs[-1].field.lift(x), tolerance)


def _settle_lifted(legs: Sequence[Leg], u: np.ndarray, tolerance: float) -> np.ndarray:
    last = legs[-1]
    u = states_at(legs[:-1], u, last.begin, tolerance)
    with np.errstate(all="ignore"):
        forever = np.array([np.inf])
        stop = _resting(last, u.shape[1], tolerance)
        u = advance(
            last.rates, u, last.data, (last.begin, forever), last.steps(forever), tolerance, stop, PATIENCE
        )
        ends = last.field.shares(u)
    return np.where(np.abs(ends - ends.round()) < 1e-6, ends.round(), ends)


def destinations(game: Game, start: ArrayLike | None = None, *, tolerance: float = 1e-10) -> np.ndarray:
    """Find where trajectories end, however long that takes, with the game's schedule.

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
        Shaped like `start`. A state within 1e-6 of a face is put on it. A trajectory that does not come to
        rest, such as a closed orbit, gives NaN.
    """
    _check_tolerance(tolerance)
    starts = read_states(game.rules, game.start if start is None else start)
    x, legs = np.atleast_2d(starts).T, own_legs(game)
    ends = []
    for part in _chunks(x):
        if part.start:
            tell(f"Following starts to their ends: {part.start:,} of {x.shape[1]:,}")
        ends.append(settle(legs, x[:, part], tolerance))
    return np.hstack(ends).T.reshape(starts.shape)


def neighbours_ends(game: Game) -> np.ndarray:
    """Give the ends, one a row, of the starts a hair away from the game's own and on the same face."""
    legs = own_legs(game)
    u = legs[0].field.lift(read_states(game.rules, game.start)[:, None])
    nudges = 1e-9 * np.eye(len(u))
    ends = _settle_lifted(legs, u + np.hstack([nudges, -nudges]), 1e-10).T
    return ends[~np.isnan(ends).any(axis=1)]
