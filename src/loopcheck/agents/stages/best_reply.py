"""The search for one mover's best reply, while the others of its stage stay put.

Choices are tried across their range, and ever closer around the best. Newton's method only proposes. Each
proposal is judged by letting the later stages answer it afresh, and stands only if no choice that was tried
does better.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from loopcheck.agents.stages.adjoints import KINK
from loopcheck.agents.stages.levels import (
    EXACT,
    NOISE,
    SCORE,
    WEIGHTS,
    Level,
    Mask,
    Player,
    Roles,
    at,
    beats,
    copies,
    same,
    unbeaten,
)
from loopcheck.agents.stages.newton import STEPS, newton, refreshed
from loopcheck.symbolic.compiling import Array

REACH = 1e3  # an open range is tried to this many times the largest choice


@cache
def design(count: int, size: int) -> tuple[Array, NDArray[np.intp]]:
    """Return a Latin hypercube that reaches the faces of the unit cube, and each point's nearest others."""
    random = np.random.default_rng(count + size)
    face = 0.0 if size == 1 else 0.06
    levels = np.clip(np.linspace(-face, 1 + face, count), 0, 1)
    points = np.column_stack([random.permutation(levels) for _ in range(size)])
    if 2**size <= count // 4:
        points[: 2**size] = (np.arange(2**size)[:, None] >> np.arange(size)) & 1 if size > 1 else points[:2]
    distances = sum((each[:, None] - each) ** 2 for each in points.T)
    wanted = min(3 * size - 1, count - 1)
    nearest = np.sort(np.argpartition(distances, wanted, axis=1)[:, : wanted + 1], axis=1)
    order = np.argsort(np.take_along_axis(distances, nearest, 1), axis=1, kind="stable")
    nearest = np.take_along_axis(nearest, order[:, 1:], 1)
    if size == 1:  # an end has one neighbour
        nearest[:, 1] = np.where(np.isin(points[:, 0], (0, 1)), nearest[:, 0], nearest[:, 1])
    return points, nearest


@cache
def faces(most: int, size: int) -> Array:
    """Return points with each coordinate at an end or in between: all of them, or `most`."""
    if 3**size <= most:
        return np.array(list(itertools.product([0.0, 0.3, 1.0], repeat=size)))
    drawn = np.random.default_rng(size).choice([0.0, 0.3, 1.0], (most - 3, size), p=[0.5, 0.3, 0.2])
    return np.vstack([np.outer([0.0, 0.3, 1.0], np.ones(size)), drawn])


def local_peaks(scores: Array, nearest: NDArray[np.intp]) -> Mask:
    """Mark the points that beat their neighbours. On a plateau the earlier point wins."""
    around, own = scores[:, nearest], scores[:, :, None]
    earlier = np.arange(len(nearest))[:, None] < nearest
    return np.isfinite(scores) & ((own > around) | ((own == around) & earlier)).all(axis=2)


def origin(lower: Array, upper: Array) -> Array:
    """Return the bound from which a choice is measured, or 0 if it has none."""
    return np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper, 0))


def ranges(level: Level, places: NDArray[np.intp], plays: Array) -> tuple[Array, Array, Array, Array]:
    """Return some unknowns' bounds, their distance from them, and the size of each play's largest choice."""
    lower, upper = (each[:, places] for each in level.bounds(plays))
    largest = np.abs(plays[:, level.earlier + level.onwards]).max(axis=1, keepdims=True, initial=1)
    scale = np.abs(plays[:, np.array(level.columns)[places]] - origin(lower, upper))
    return lower, upper, np.where(scale > 1e-9 * largest, scale, largest), largest


def spread(points: Array, lower: Array, upper: Array, scale: Array, largest: Array, wide: bool) -> Array:
    """Map the unit cube to each play's ranges: evenly to three times `scale`, and thinly beyond.

    A `wide` spread gives an open range equal room for each power of ten.
    """
    lower, upper, scale, largest = (each[:, None, :] for each in (lower, upper, scale, largest))
    width, endless = upper - lower, np.isinf(lower) & np.isinf(upper)
    share = np.where(endless, np.abs(2 * points - 1), points)
    way = np.where(endless, np.sign(points - 0.5), np.where(np.isfinite(lower), 1, -1))
    if wide:
        closed = width * share
        opened = np.where(share > 0, 1e-3 * (1e6 * REACH * largest) ** share, 0)
    else:
        knee = np.minimum(np.where(width > 30 * scale, 3 * scale, np.inf), width / 2)
        closed = np.where(share < 0.5, 2 * share * knee, knee + (2 * share - 1) * (width - knee))
        beyond = 3 * scale * (REACH * np.maximum(largest / scale, 1)) ** (4 * share - 3).clip(0) ** 1.5
        opened = np.where(share < 0.75, 4 * share * scale, beyond)
    return np.clip(origin(lower, upper) + way * np.where(np.isfinite(width), closed, opened), lower, upper)


def offspring(elite: Array, count: int, random: np.random.Generator) -> Array:
    """Breed from each play's best points, best first. Their differences follow a ridge or a cliff's edge."""
    members, size = elite.shape[1:]
    first = random.integers(members, size=count)
    second = (first + random.integers(1, members, size=count)) % members
    base = elite[:, (members * random.random(count) ** 3).astype(int)]
    stride = 10 ** random.uniform(-0.7, 0.5, (count, 1))
    jitter = random.standard_normal((count, size)) * (random.random((count, 1)) < 0.25)
    return base + stride * (elite[:, first] - elite[:, second] + jitter * elite.std(axis=1, keepdims=True))


Judge = Callable[[Array], Array]  # lets the later stages answer each play, and scores it


@dataclass(frozen=True)
class Effort:
    """For one mover: points for each choice, starts of Newton's method, regimes, and rounds of climbing."""

    points: int
    starts: int
    regimes: int
    rounds: int
    thorough: bool = False

    @property
    def steps(self) -> int:
        """How long Newton's method may take. It has failed, as a rule, when it takes long."""
        return STEPS if self.thorough else STEPS // 3


def kept_to(level: Level, judged: Judge, found: Array, met: Mask) -> Array:
    """Judge the plays that meet the conditions, and mark as exact those that the later stages keep to."""
    found[:, SCORE:] = -np.inf, 0, 0
    kept = judged(found[met])
    kept[:, EXACT] = same(kept, found[met], level.onwards) & np.isfinite(kept[:, SCORE])
    found[met] = kept
    return found


@dataclass(frozen=True)
class Ascent:
    """One mover's search. A score of infinity says that its gain has no limit."""

    level: Level
    player: Player
    effort: Effort
    judged: Judge
    random: np.random.Generator

    def solved(self, plays: Array, settle: Roles = WEIGHTS) -> Array:
        """Solve the mover's own conditions from each play, after settling the weights of these roles."""
        return kept_to(self.level, self.judged, *self._newton(plays, settle, self.player.moving))

    def _newton(self, plays: Array, settle: Roles, moving: Mask) -> tuple[Array, Mask]:
        plays = refreshed(self.level, plays, settle, moving)
        return newton(self.level, plays, moving, climber=self.player, steps=self.effort.steps)

    def peaks(self, plays: Array) -> Array:
        """Return candidates for the best move after each history, beginning with the nearest."""
        found = self._by_regime(plays)
        best = np.where(np.isfinite(found[:, 0, SCORE, None]), found[:, 0], plays)
        for wide in (True, False) if self.effort.thorough else (False,):
            found = np.concatenate([found, self._survey(best, found, wide)], axis=1)
            chosen = unbeaten(found)
            best = np.where(chosen.any(axis=1, keepdims=True), at(found, chosen), best)
        if self.effort.thorough:
            around = self.around(best, 8 * self.effort.starts, -4)
            found = np.concatenate([found, self._by_regime(best), self._from_best(around, found)], axis=1)
        return found

    def _by_regime(self, plays: Array) -> Array:
        """Solve from each play as it is, and then with other bounds and kinks made to bind.

        That finds a peak in a regime too thin to be sampled, such as one where a follower is indifferent.
        """
        columns, patterns = self.level.regimes(self.effort.regimes)
        starts = copies(plays, len(patterns) + 1)
        wanted = np.ones(starts.shape[:2], dtype=bool)
        if len(patterns):
            starts[:, 1:, columns] = patterns
            forced = starts[:, 1:].reshape(-1, plays.shape[1])
            forced, met = self._newton(forced, [], self.player.moving & ~self.level.weights)
            starts[:, 1:], wanted[:, 1:] = forced.reshape(starts[:, 1:].shape), met.reshape(len(plays), -1)
        starts[wanted] = self.solved(starts[wanted], settle=[KINK])
        return starts

    def _survey(self, plays: Array, known: Array, wide: bool) -> Array:
        """Try choices across the whole range, and go up from those that beat their neighbours."""
        size = len(self.player.columns)
        points, nearest = design(self.effort.points * min(size, 4), size)
        tried = copies(plays, len(points))
        tried[..., self.player.columns] = spread(points, *ranges(self.level, self.player.places, plays), wide)
        tried = self.feasible(self.judged(tried))
        return self._from_best(tried, known, local_peaks(tried[..., SCORE], nearest))

    def moved(self, plays: Array, shifts: Array) -> Array:
        """Try each play with each of these shifts of the mover's choices, kept within their bounds."""
        lower, upper = (each[:, None, self.player.places] for each in self.level.bounds(plays))
        tried = copies(plays, shifts.shape[-2])
        tried[..., self.player.columns] = np.clip(tried[..., self.player.columns] + shifts, lower, upper)
        return self.feasible(self.judged(tried))

    def around(self, plays: Array, count: int, near: int, far: int = 0) -> Array:
        """Try choices at random distances from each play, from 10^near to 10^far of their size."""
        lower, upper, scale, _ = ranges(self.level, self.player.places, plays)
        shifts = self.random.standard_normal((count, len(self.player.columns)))
        shifts *= 0.3 * 10 ** self.random.uniform(near, far, (count, 1))
        return self.moved(plays, shifts * np.minimum(scale, upper - lower)[:, None])

    def feasible(self, tried: Array) -> Array:
        """Move the plays that break a constraint to the nearest that do not, where that is worth its cost."""
        level, player, broken = self.level, self.player, np.isneginf(tried[..., SCORE])
        if broken.any() and (player.equations.any() or (player.equations.size and self.effort.thorough)):
            plays = tried[broken]
            lower, upper, scale, _ = ranges(level, player.places, plays)
            pull = np.zeros((len(plays), len(level.columns)))
            pull[:, player.places] = 100 * player.size(plays) / np.minimum(scale, upper - lower + 1e-9) ** 2
            moved, met = newton(
                level, refreshed(level, plays, moving=player.moving), player.moving, pull=pull
            )
            plays[met] = self.judged(moved[met])
            tried[broken] = plays
        return tried

    def _from_best(self, tried: Array, known: Array, tops: Mask | None = None) -> Array:
        """Solve the conditions from the best plays tried. Where that leads to no better play, climb."""
        tops = np.zeros(tried.shape[:2], dtype=bool) if tops is None else tops
        order = np.lexsort((-tried[..., SCORE], ~tops), axis=1)[:, : self.effort.starts]
        rows = np.arange(len(tried))[:, None]
        starts, tops = tried[rows, order], tops[rows, order]
        wanted = tops | self.effort.thorough | ~tops.any(axis=1, keepdims=True)
        found = copies(tried[:, 0], order.shape[1])
        found[wanted] = self.solved(starts[wanted])
        every = np.concatenate([known, found], axis=1)
        best = at(every, np.where(every[..., EXACT] > 0, every[..., SCORE], -np.inf))
        best[best[:, EXACT] == 0, SCORE] = -np.inf
        higher = np.where(beats(found, starts)[..., None], found, starts)
        highest = np.arange(order.shape[1]) == higher[..., SCORE].argmax(axis=1)[:, None]
        doubt = tops & ((found[..., EXACT] == 0) | beats(starts, found))
        if not self.effort.thorough:  # only from the best tenth of the points
            doubt &= (tried[:, None, :, SCORE] > starts[..., SCORE, None]).mean(axis=2) <= 0.1
        doubt |= highest & beats(higher, best[:, None])
        doubt &= ~((best[:, EXACT] > 0) & self.player.concave(best))[:, None]
        if doubt.any():
            higher[doubt] = self._climb(higher[doubt], best[doubt.nonzero()[0], SCORE])
        return np.concatenate([found, higher], axis=1)

    def outwards(self, plays: Array) -> tuple[Array, Mask]:
        """Try the open choices at up to a million times their size, and mark where the gain never falls."""
        lower, upper, _, _ = ranges(self.level, self.player.places, plays)
        away = np.where(np.isinf(upper - lower), plays[:, self.player.columns] - origin(lower, upper), 0)
        ray = copies(plays, 5)
        ray[..., self.player.columns] += np.array([0, 1, 1e2, 1e4, 1e6])[:, None] * away[:, None]
        ray[away.any(axis=1)] = self.judged(ray[away.any(axis=1)])
        return ray, np.isfinite(ray[..., SCORE]).all(axis=1) & ~beats(ray[:, :-1], ray[:, 1:]).any(axis=1)

    def _climb(self, plays: Array, rivals: Array) -> Array:
        """Go uphill without derivatives, by differential evolution, until Newton's method can finish.

        A climb is given up once its points have drawn together far below the score of its rival.
        """
        columns, rounds = self.player.columns.tolist(), self.effort.rounds
        members, count = 4 + 4 * len(columns), (24 if self.effort.thorough else 8) * (1 + len(columns))
        plays, rows = plays.copy(), np.arange(len(plays))
        elite = np.concatenate([plays[:, None], self.around(plays, count, -2)], axis=1)
        for turn in range(rounds + 1):
            order = np.argsort(-elite[..., SCORE], axis=1, kind="stable")[:, :members]
            crowd, elite = elite, elite[np.arange(len(rows))[:, None], order]
            plays[rows] = best = elite[:, 0]
            span = best[:, SCORE] - elite[:, -1, SCORE]
            done = (span <= 1e-4 * best[:, NOISE]) | (best[:, SCORE] + 100 * span < rivals[rows])
            done = (
                (done & (turn > 1))
                | same(elite, best[:, None], columns, 1e-11).all(axis=1)
                | (turn == rounds)
            )
            due = np.flatnonzero(done | (turn in (0, 2, 5, 10, 20, 40)))
            if len(due):
                plays[rows[due]], finished = self._finished(elite[due], crowd[due])
                done[due] |= finished
            rows, elite = rows[~done], elite[~done]
            if not len(rows):
                break
            shifts = offspring(elite[..., columns], count, self.random) - elite[:, :1, columns]
            elite = np.concatenate([elite, self.moved(elite[:, 0], shifts)], axis=1)
        return plays

    def _on_the_ridge(self, plays: Array, points: Array) -> Array:
        """Solve from each play, binding each kink and edge that the points around it straddle."""
        columns = np.array(self.level.columns)[self.level.weights]
        self.level.settle(plays := plays.copy())
        self.level.settle(flat := points.reshape(-1, plays.shape[1]).copy())
        sides = flat.reshape(points.shape)[..., columns]
        split = ((sides != plays[:, None, columns]) & np.isfinite(points[..., SCORE, None])).any(axis=1)
        plays[:, columns] = np.where(split, 0.5, plays[:, columns])
        found, some = copies(plays, 1)[:, 0], split.any(axis=1)
        found[some] = self.solved(plays[some], settle=[])
        return found

    def _finished(self, elite: Array, crowd: Array) -> tuple[Array, Mask]:
        """End the climbs from which Newton's method finds a peak, and those that have no end."""
        found = self.solved(plays := elite[:, 0])
        peak = (found[:, EXACT] > 0) & ~beats(plays, found)
        for points in (elite, crowd) if self.level.weights.any() else ():
            if not peak.all():
                found[~peak] = self._on_the_ridge(plays[~peak], points[~peak])
                peak = (found[:, EXACT] > 0) & ~beats(plays, found)
        endless = ~peak & (np.abs(plays[:, self.player.columns]).max(axis=1) > 1e13)
        ray, steady = self.outwards(plays[~peak])
        endless[~peak] |= steady & beats(ray, ray[:, :1]).any(axis=1) & (ray[:, -1, SCORE] > ray[:, 1, SCORE])
        plays = np.where(peak[:, None], found, plays)
        plays[endless, SCORE] = np.inf
        return plays, peak | endless
