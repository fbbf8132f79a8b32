"""Newton's method on a stage's conditions, for many plays at once, with an active set for the bounds."""

from __future__ import annotations

import numpy as np

from loopcheck.agents.stages.calculus import Array, Mask
from loopcheck.agents.stages.levels import ROUNDING, WEIGHTS, Level, Player, Roles
from loopcheck.agents.stages.searching.linear import step, uphill

STEPS, FLOOR, HUGE = 40, 1e-12, 1e15
MAX_ENTRIES = 1_000_000  # of the Jacobians held at one time


class _Run:
    """The plays that are still being solved. `pull` ties each unknown to where it began, as a spring."""

    def __init__(self, level: Level, plays: Array, moving: Mask, pull: Array | None = None) -> None:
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
        self.jacobian[:, self.level.weighted] = 0  # as it is on the edge, which is the only place it matters
        diagonal = np.arange(self.x.shape[1])
        self.jacobian[:, diagonal, diagonal] += self.pull

    def rounding(self) -> Array:
        """How far from zero each condition may be, given the size of its terms."""
        own = np.einsum("nij,nj->ni", np.abs(self.jacobian), ROUNDING * np.abs(self.x) + FLOOR * self.moving)
        return own + ROUNDING * self.outside + 1e-100

    def errors(self) -> Array:
        """How far each condition is from holding, in units of its rounding."""
        pressed = np.where(self.values >= 0, self.x <= self.lower, self.x >= self.upper)
        excused = (pressed & ~np.isnan(self.values)) | ~self.moving
        return np.where(excused, 0, np.abs(self.values) / self.rounding())

    def advance(self, errors: Array, count: int, climber: Player | None) -> Mask:
        """Take one step, and mark the plays for which there is still hope."""
        bound = (self.x <= self.lower) | (self.x >= self.upper)
        settled = (np.where(bound, 0, errors) <= 1e4).all(axis=1)
        freed = bound & (errors > 1) & (settled | self.stuck | (count % 4 == 0))[:, None]
        if self.level.twins.any():
            freed &= (self.x > 0) | ~((self.x > 0) @ self.level.twins)
        if count > 6:  # one at a time, which cannot cycle as easily
            freed &= freed.cumsum(axis=1) == 1
        values, held = np.where(errors > 1e-4, self.values, 0), (bound & ~freed) | ~self.moving
        if climber:
            change, self.stuck = uphill(
                self.jacobian, values, held, climber.places, climber.units(self.plays)
            )
        else:
            change, self.stuck = step(self.jacobian, values, held)
        if self.level.adjoints.any():
            # The conditions are linear in an edge times its adjoint, so that product takes the step.
            after = (self.x + change) * self.moving
            share = (self.x * after) @ self.level.pairs / (after**2 @ self.level.pairs)
            change *= np.where(np.isfinite(share), share, 1)
        far = np.where(self.stuck, 1e3 * (1 + np.abs(self.x).max(axis=1)), np.inf)[:, None]
        target = np.clip(self.x + np.clip(change, -far, far), self.lower, self.upper)
        # Freed and yet sent outwards: the objective curves up, so the other bound is the next to try.
        other = np.where(self.x <= self.lower, self.upper, self.lower)
        jump = freed & (target == self.x) & np.isfinite(other) & (settled & (freed.sum(axis=1) == 1))[:, None]
        before = self.x
        self.move(np.where(jump, other, target))
        self.strikes += self.stuck
        idle = (self.x == before).all(axis=1) & (count > 6)
        return ~idle & (self.strikes <= 4 + self.moving.sum()) & (np.abs(self.x) < HUGE).all(axis=1)

    def move(self, target: Array) -> None:
        """Go to `target`, or part of the way where a formula is undefined there."""
        rows: Mask = slice(None)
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
    level: Level,
    plays: Array,
    moving: Mask | None = None,
    *,
    climber: Player | None = None,
    pull: Array | None = None,
    steps: int = STEPS,
) -> tuple[Array, Mask]:
    """Solve the conditions of the `moving` unknowns from each play. Those that fail are returned as given.

    With a `climber`, the steps lead away from that player's saddles and not to them.
    """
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
            run.keep(run.advance(errors[going], count, climber))
    return solved, met


def refreshed(level: Level, plays: Array, roles: Roles = WEIGHTS, moving: Mask | None = None) -> Array:
    """Bring the weights of these roles up to date, and the adjoints, whose equations are linear.

    The edges can be settled only once the later stages have answered.
    """
    level.settle(plays := plays.copy(), roles)
    if not level.adjoints.any():
        return plays
    return newton(level, plays, level.adjoints if moving is None else level.adjoints & moving, steps=1)[0]


def only_equilibrium(level: Level, plays: Array) -> Mask:
    """Mark the solutions of the conditions that are proved to be the stage's only equilibrium.

    A concave problem that is not strictly so, such as a linear one, has one answer if none lies next to it.
    """
    proved = level.strictly_monotone(plays)
    if level.alone and not proved.all() and (rest := ~proved & level.players[0].concave(plays)).any():
        run = _Run(level, plays[rest], np.ones(len(level.columns), dtype=bool))
        held = ((run.x <= run.lower) | (run.x >= run.upper)) & (np.abs(run.values) > 1e3 * run.rounding())
        push = np.abs(run.jacobian).max(axis=2) * np.sin(np.arange(1, held.shape[1] + 1))
        proved[rest] = ~step(run.jacobian, np.where(push == 0, 1, push), held)[1]
    return proved
