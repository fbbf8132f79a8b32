"""Newton's method on a stage's conditions, for many plays at once, with an active set for the bounds."""

from __future__ import annotations

import numpy as np

from loopcheck.agents.stages.calculus import Array, Mask
from loopcheck.agents.stages.levels import ROUNDING, Level

STEPS, FLOOR, RIDGE, HUGE = 40, 1e-12, 1e-13, 1e15
MAX_ENTRIES = 1_000_000  # of the Jacobians held at one time


def _solved(matrices: Array, right: Array) -> Array:
    for ridge in (RIDGE, 37 * RIDGE):
        try:
            return np.linalg.solve(matrices + ridge * np.eye(right.shape[1]), right[..., None])[..., 0]
        except np.linalg.LinAlgError:
            continue
    return (np.linalg.pinv(matrices) @ right[..., None])[..., 0]


def step(jacobian: Array, values: Array, held: Mask) -> tuple[Array, Mask]:
    """Return Newton's step with some unknowns held, and mark where the equations have no solution.

    There the step is very long and goes the way that the conditions push, as up a linear objective.
    """
    matrices = np.where(held[:, :, None] | held[:, None, :], np.eye(held.shape[1]), jacobian)
    rows = np.abs(matrices).max(axis=2)
    rows[rows == 0] = 1
    matrices /= rows[:, :, None]
    units = np.abs(matrices).max(axis=1)
    units[units == 0] = 1
    matrices /= units[:, None, :]
    right = np.where(held, 0, -values / rows)
    change, size = _solved(matrices, right), np.abs(right).max(axis=1)
    singular = ~(np.abs(change).max(axis=1) <= 1e8 * size)
    if singular.any():
        some, wanted = matrices[singular], right[singular]
        turned = some.transpose(0, 2, 1)
        least = _solved(turned @ some, (turned @ wanted[..., None])[..., 0])
        fits = np.abs((some @ least[..., None])[..., 0] - wanted).max(axis=1) <= 1e-4 * size[singular]
        change[singular] = np.where(fits[:, None], least, change[singular])
        singular[singular] = ~fits
    return np.where(held, 0, change / units), singular


class _Run:
    """The plays that are still being solved. `pull` ties each unknown to where it began, as a spring."""

    def __init__(self, level: Level, plays: Array, moving: Mask, pull: Array | None) -> None:
        self.level, self.moving, self.plays, self.rows = level, moving, plays.copy(), np.arange(len(plays))
        self.lower, self.upper = level.bounds(plays)
        x = np.clip(plays[:, level.columns], self.lower, self.upper)
        for bound in (self.lower, self.upper):
            x = np.where(np.abs(x - bound) < FLOOR + ROUNDING * np.abs(x), bound, x)
        self.plays[:, level.columns] = self.x = x
        self.home, self.pull = x, np.zeros_like(x) if pull is None else pull
        self.values = level.conditions(self.plays)
        self.stuck, self.strikes = np.zeros(len(plays), dtype=bool), np.zeros(len(plays), dtype=int)
        self.differentiate()

    def keep(self, rows: Mask) -> None:
        if not rows.all():
            for name in vars(self).keys() - {"level", "moving"}:
                setattr(self, name, getattr(self, name)[rows])

    def differentiate(self) -> None:
        jacobian, outside = self.level.conditions.slopes(self.plays, self.level.columns, self.level.earlier)
        self.jacobian, self.outside = (np.where(np.isfinite(each), each, 0) for each in (jacobian, outside))
        diagonal = np.arange(self.x.shape[1])
        self.jacobian[:, diagonal, diagonal] += self.pull

    def rounding(self) -> Array:
        """How far from zero each condition may be, given the size of its terms."""
        own = np.einsum("nij,nj->ni", np.abs(self.jacobian), ROUNDING * np.abs(self.x) + FLOOR * self.moving)
        return own + ROUNDING * self.outside + 1e-100

    def errors(self) -> Array:
        """How far each condition is from holding, in units of its rounding."""
        pressed = np.where(self.values >= 0, self.x <= self.lower, self.x >= self.upper) & ~np.isnan(
            self.values
        )
        return np.where(pressed | ~self.moving, 0, np.abs(self.values) / self.rounding())

    def advance(self, errors: Array, count: int) -> Mask:
        """Take one step, and mark the plays for which there is still hope."""
        bound = (self.x <= self.lower) | (self.x >= self.upper)
        settled = (np.where(bound, 0, errors) <= 1e4).all(axis=1)
        freed = bound & (errors > 1) & (settled | self.stuck | (count % 4 == 0))[:, None]
        if count > 6:  # one at a time, which cannot cycle as easily
            freed &= freed.cumsum(axis=1) == 1
        values = np.where(errors > 1e-4, self.values, 0)
        change, self.stuck = step(self.jacobian, values, (bound & ~freed) | ~self.moving)
        far = np.where(self.stuck, 1e3 * (1 + np.abs(self.x).max(axis=1)), np.inf)[:, None]
        target = np.clip(self.x + np.clip(change, -far, far), self.lower, self.upper)
        # Freed and yet sent outwards: the objective curves up, so the other bound is the next to try.
        other = np.where(self.x <= self.lower, self.upper, self.lower)
        jump = freed & (target == self.x) & np.isfinite(other) & (settled & (freed.sum(axis=1) == 1))[:, None]
        before = self.x
        self.move(np.where(jump, other, target))
        idle = (self.x == before).all(axis=1) & (count > 6)
        self.strikes += self.stuck
        return ~idle & (self.strikes <= 4 + self.moving.sum()) & (np.abs(self.x) < HUGE).all(axis=1)

    def move(self, target: Array) -> None:
        """Go to `target`, or part of the way where a formula is undefined there."""
        rows: slice | Mask = slice(None)
        for _ in range(12):
            self.plays[:, self.level.columns] = target
            self.values[rows] = self.level.conditions(self.plays[rows])
            rows = (~np.isfinite(self.values) & self.moving).any(axis=1)
            if not rows.any():
                break
            target = np.where(rows[:, None], (self.x + target) / 2, target)
        self.x = self.plays[:, self.level.columns]
        self.values += self.pull * (self.x - self.home)


def newton(
    level: Level, plays: Array, moving: Mask | None = None, pull: Array | None = None, steps: int = STEPS
) -> tuple[Array, Mask]:
    """Solve the conditions of the `moving` unknowns from each play. Those that fail are returned as given."""
    moving = np.ones(len(level.columns), dtype=bool) if moving is None else moving
    solved, met = plays.copy(), np.zeros(len(plays), dtype=bool)
    most = max(MAX_ENTRIES // len(moving) ** 2, 1)
    for first in range(0, len(plays), most):
        part = slice(first, first + most)
        run = _Run(level, plays[part], moving, None if pull is None else pull[part])
        for count in range(steps + 1):
            errors = run.errors()
            done, going = (errors <= 1).all(axis=1), np.isfinite(errors).all(axis=1)
            solved[part][run.rows[done]], met[part][run.rows[done]] = run.plays[done], True
            run.keep(going := going & ~done)
            if count == steps or not going.any():
                break
            if count:
                run.differentiate()
            run.keep(run.advance(errors[going], count))
    return solved, met


def with_adjoints(level: Level, plays: Array, moving: Mask | None) -> Array:
    """Bring the adjoints up to date, where their equations, which are linear, have a solution."""
    if not level.adjoints.any():
        return plays
    return newton(level, plays, level.adjoints if moving is None else level.adjoints & moving, steps=1)[0]


def stationary(
    level: Level, plays: Array, moving: Mask | None = None, pull: Array | None = None, fresh: bool = True
) -> tuple[Array, Mask]:
    """Like `newton`, for plays whose weights and adjoints are out of date.

    Unless the later stages' answers are `fresh` they say nothing of the edges, which then stay as they are.
    """
    plays = plays.copy()
    level.settle(plays, edges=fresh)
    return newton(level, with_adjoints(level, plays, moving), moving, pull)


def only_equilibrium(level: Level, plays: Array) -> Mask:
    """Mark the solutions of the conditions that are proved to be the stage's only equilibrium.

    A concave problem that is not strictly so, such as a linear one, has one answer if none lies next to it.
    """
    proved = level.strictly_monotone(plays)
    if level.alone and not proved.all():
        rest = ~proved & level.players[0].concave(plays)
        if rest.any():
            run = _Run(level, plays[rest], np.ones(len(level.columns), dtype=bool), None)
            held = ((run.x <= run.lower) | (run.x >= run.upper)) & (np.abs(run.values) > 1e3 * run.rounding())
            push = np.abs(run.jacobian).max(axis=2) * np.sin(np.arange(1, held.shape[1] + 1))
            proved[rest] = ~step(run.jacobian, np.where(push == 0, 1, push), held)[1]
    return proved
