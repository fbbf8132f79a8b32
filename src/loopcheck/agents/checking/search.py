"""A search for a better plan, for all members of a family of agents and from many starts at once.

Each start descends by projected gradient steps of Barzilai and Borwein's length. Constraints enter through
an augmented Lagrangian whose penalty grows. Only a plan that meets them counts.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from loopcheck.agents.checking.ranges import Range, bulk, finite
from loopcheck.agents.checking.reply import Reply
from loopcheck.agents.stating.arrays import Values
from loopcheck.agents.stating.indexed import Indices, free, pieces

MAX_TRIALS, MIN_TRIALS, BUDGET = 64, 4, 100_000  # the starts for each member, and the numbers in all of them
REACH = 1e7  # no choice moves by more than this many times its size
STEPS = 120
PENALTIES = (10, 10, 30, 100, 300, 1e3, 1e4, 1e6, 1e8)


class Found(NamedTuple):
    """For each member: its best plan and multipliers, by copy; the gain; and what rounding could explain."""

    plan: dict[str, Any]
    gain: Any
    rounding: Any
    far: Any  # whether the plan is far out where no bound stops it


class _Search:
    """Plans are arrays whose last axis runs over one member's choices."""

    def __init__(self, reply: Reply, solution: Values, box: Mapping[str, Range]) -> None:
        self.reply, self.conditions = reply, reply.conditions
        first = reply.held(solution, self.conditions.program)
        cells = sum(math.prod(first.shape(at)) for at in self.conditions.indices.values())
        self.base = reply.held(
            solution, self.conditions.program, min(max(BUDGET // cells, MIN_TRIALS), MAX_TRIALS)
        )
        self.shape = self.base.shape(reply.axes)
        self.now, self.prices = self.pack(self.base, reply.choices), self.pack(self.base, reply.multipliers)
        self.lower, self.upper = (
            self.pack({n: r[end] for n, r in box.items()}, reply.choices) for end in (0, 1)
        )
        sizes = {name: np.abs(self.base[name]).max() for name in reply.choices}
        scale = self.pack({name: size if size > 1e-9 else 1.0 for name, size in sizes.items()}, reply.choices)
        width = self.upper - self.lower
        self.scale = np.where(np.isfinite(width) & (width > 0), np.minimum(width, 100 * scale), scale)
        self.low = np.where(np.isfinite(self.lower), self.lower, self.now - REACH * self.scale)
        self.high = np.where(np.isfinite(self.upper), self.upper, self.now + REACH * self.scale)
        constraints = reply.derivation.statement.constraints
        equal = {name: constraints[reply.sources[name][0]].sign == "=" for name in reply.multipliers}
        self.floor = np.where(self.pack(equal, reply.multipliers), -np.inf, 0)
        # Past a pole, as of q/(cap - q), a formula means nothing.
        varies = self.conditions.program.varies
        poles = [p for p in pieces(reply.lagrangian) if p.is_Pow and p.exp.is_negative and varies(p.base)]
        self.poles = [(p.base, (*reply.axes, *sorted(free(p) - {*reply.axes}))) for p in poles]
        self.sides = [np.sign(self.base.array(*pole)) for pole in self.poles]

    def pack(self, arrays: Any, copies: Mapping[str, Indices]) -> Any:
        columns = [
            np.broadcast_to(arrays[n], self.base.shape(at)).reshape(*self.shape, -1)
            for n, at in copies.items()
        ]
        return np.concatenate([np.zeros((*self.shape, 0)), *columns], -1)

    def unpack(self, plans: Any, copies: Mapping[str, Indices]) -> dict[str, Any]:
        found, end = {}, 0
        for name, at in copies.items():
            shape = self.base.shape(at[len(self.shape) :])
            found[name] = plans[..., end : (end := end + math.prod(shape))].reshape(*plans.shape[:-1], *shape)
        return found

    def look(self, plans: Any) -> tuple[Values, Any, Any]:
        """Return the values, the losses and the slacks of some plans."""
        reply, values = self.reply, self.base.at(self.unpack(plans, self.reply.choices))
        loss = np.broadcast_to(values.array(reply.loss, reply.axes), self.shape)
        for pole, side in zip(self.poles, self.sides, strict=True):
            loss = np.where(reply.by_member(values.array(*pole) * side >= 0), loss, np.inf)
        slacks = {name: values.array(reply.slacks[name], at) for name, at in reply.multipliers.items()}
        return values, np.where(np.isfinite(loss), loss, np.inf), self.pack(slacks, reply.multipliers)

    def sizes(self, plans: Any) -> tuple[Any, Any]:
        """Return the size of the terms of the loss, and of each slack."""
        reply, values = self.reply, self.base.at(self.unpack(plans, self.reply.choices))
        slacks = {name: bulk(reply.slacks[name], at, values) for name, at in reply.multipliers.items()}
        return finite(bulk(reply.loss, reply.axes, values)), finite(self.pack(slacks, reply.multipliers))

    def starts(self) -> Any:
        """Plans beside the solution, in corners, and spread over the bounds or over many orders of size."""
        generator, shape = np.random.default_rng(0), self.now.shape
        trial = np.arange(shape[0]).reshape(-1, *[1] * (len(shape) - 1))
        share, sign = generator.uniform(size=shape), generator.choice([-1.0, 1.0], shape)
        distance = self.scale * 2 * share * 10 ** (generator.normal(0.3, 1.3, trial.shape))
        spread = np.where(np.isfinite(self.upper), self.upper - distance, self.now + sign * distance)
        spread = np.where(np.isfinite(self.lower), self.lower + distance, spread)
        width = self.upper - self.lower
        spread = np.where(np.isfinite(width) & (trial % 8 != 3), self.lower + share * width, spread)
        ends = [np.where(np.isfinite(end), end, spread) for end in (self.lower, self.upper)]
        corner = np.where(np.where(trial < 4, trial == 1, sign < 0), *ends)
        beside = self.now + sign * (0.5 + share) * self.scale * 10.0 ** -(1 + trial // 8 % 3)
        mixed = np.where(generator.uniform(size=shape) < 0.5, self.now, spread)
        plans = np.select(
            [trial % 8 == 0, trial % 8 < 3, (trial % 8 == 4) & (shape[-1] > 1)],
            [beside, corner, mixed],
            spread,
        )
        plans = np.clip(plans, self.low, self.high)
        for _ in range(12):  # back towards the solution, from where the formulas are undefined
            if not (lost := np.isinf(self.look(plans)[1])[..., None]).any():
                break
            plans = np.where(lost, self.now + 0.7 * (plans - self.now), plans)
        return plans

    def run(self) -> Found:
        _, self.first, slack = self.look(self.now)
        size, spans = self.sizes(
            np.clip(np.where(np.abs(self.now) > 1e-9, self.now, self.scale), self.low, self.high)
        )
        spans = np.where(spans > 0, spans, 1.0)
        self.room = 1e-8 * spans + np.abs(np.where(np.isinf(self.floor), slack, np.minimum(slack, 0)))
        self.best, self.best_loss, self.best_prices = self.now, np.full(self.shape, np.inf), self.prices
        stiff = np.where(np.arange(self.shape[0]) % 3 == 2, 100, 1).reshape(-1, *[1] * len(self.shape))
        penalty, plans, prices = (
            stiff * np.where(size > 0, size, 1.0)[..., None] / spans**2,
            self.starts(),
            self.prices,
        )
        for factor in PENALTIES if slack.size else (1,):
            plans, prices = self.descend(plans, prices, factor * penalty, STEPS // 3 if slack.size else STEPS)
        rounding = 1e-9 * (self.sizes(self.now)[0] + self.sizes(self.best)[0]) + np.zeros(self.shape)
        gain = self.first - self.best_loss
        pick = np.argmax(np.where(np.isnan(gain), -np.inf, gain), 0)[None]
        plan, prices = (
            np.take_along_axis(each, pick[..., None], 0) for each in (self.best, self.best_prices)
        )
        moved = (plan - self.now[:1]) / self.scale[:1]
        far = ((moved > 1e3) & np.isinf(self.upper[:1])) | ((moved < -1e3) & np.isinf(self.lower[:1]))
        found = self.unpack(plan, self.reply.choices) | self.unpack(prices, self.reply.multipliers)
        gain, rounding = (np.take_along_axis(each, pick, 0) for each in (gain, rounding))
        return Found(found, gain, rounding, far.any(-1))

    def merit(self, plans: Any, prices: Any, penalty: Any) -> tuple[Any, Any, Any]:
        """Return the augmented Lagrangian, its slope and the multipliers implied. Keep the best plans."""
        reply, (values, loss, slack) = self.reply, self.look(plans)
        implied, merit, fair = prices, loss, loss
        if slack.size:
            implied = np.maximum(prices - penalty * slack, self.floor)
            merit = loss + ((implied - prices) * (implied + prices) / (2 * penalty)).sum(-1)
            miss = np.where(np.isinf(self.floor), np.abs(slack), np.maximum(-slack, 0))
            charge = 2 * ((np.abs(implied) + np.abs(self.prices)) * miss).sum(-1)
            fair = np.where((miss <= self.room).all(-1), loss + charge, np.inf)
            values.update(self.unpack(implied, reply.multipliers))
        better = (fair < self.best_loss)[..., None]
        self.best, self.best_prices = (
            np.where(better, plans, self.best),
            np.where(better, implied, self.best_prices),
        )
        self.best_loss = np.fmin(fair, self.best_loss)
        slopes = {
            name: values.array(self.conditions.formulas[name], at) for name, at in reply.choices.items()
        }
        slope = np.clip(self.pack(slopes, reply.choices) * self.scale, -1e100, 1e100)
        return np.where(np.isnan(merit), np.inf, merit), finite(slope) * (self.low < self.high), implied

    def descend(self, plans: Any, prices: Any, penalty: Any, steps: int) -> tuple[Any, Any]:
        merit, slope, implied = self.merit(plans, prices, penalty)
        pressed = ((plans <= self.low) & (slope > 0)) | ((plans >= self.high) & (slope < 0))
        length, ceiling = 0.05 / (np.abs(slope * ~pressed).max(-1) + 1e-150), merit
        for _ in range(steps):
            limit = self.scale + np.abs(plans - self.now)
            trial = np.clip(
                plans - np.clip(length[..., None] * slope * self.scale, -limit, limit), self.low, self.high
            )
            move = (trial - plans) / self.scale
            if np.abs(move).max() < 1e-10:
                break
            new_merit, new_slope, new_implied = self.merit(trial, prices, penalty)
            taken, bend = new_merit < ceiling, (move * (new_slope - slope)).sum(-1)
            length = np.where(taken, np.where(bend > 0, (move * move).sum(-1) / bend, 4 * length), length / 5)
            ceiling = np.where(
                taken, np.where(np.isinf(ceiling), new_merit, (ceiling + new_merit) / 2), ceiling
            )
            pairs = ((trial, plans), (new_slope, slope), (new_implied, implied))
            plans, slope, implied = (np.where(taken[..., None], new, old) for new, old in pairs)
        return plans, finite(implied)


def better_plans(reply: Reply, solution: Values, box: Mapping[str, Range]) -> Found:
    """Search for each member's best plan, with everything else held at `solution`."""
    with np.errstate(all="ignore"):
        return _Search(reply, solution, box).run()
