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
    endless: Any  # whether going on that way, however far, is no worse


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
        self.trial = np.arange(self.shape[0]).reshape(-1, *[1] * len(self.shape))
        scale = self.pack({name: np.abs(self.base[name]).max() for name in reply.choices}, reply.choices)
        scale = np.where((scale > 1e-9) & (self.trial % 16 < 8), scale, np.maximum(scale, 1))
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
        generator, shape, trial = np.random.default_rng(0), self.now.shape, self.trial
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
        _, first, slack = self.look(self.now)
        plans, prices, (bulk_now, spans_now) = self.starts(), self.prices, self.sizes(self.now)
        typical = self.sizes(np.clip(np.maximum(np.abs(self.now), self.scale), self.low, self.high))
        size, spans = (np.maximum(*pair) for pair in zip(typical, self.sizes(plans), strict=True))
        self.first, self.size = np.where(np.isfinite(first), first, 0), np.where(size > 0, size, 1.0)
        penalty = self.size[..., None] / np.where(spans > 0, spans, 1.0) ** 2
        penalty = penalty * np.where(self.trial % 3 == 2, 100, 1)
        self.room = 1e-8 * np.maximum(spans_now, typical[1]) + self.miss(slack)
        self.best, self.best_loss, self.best_prices = self.now, np.full(self.shape, np.inf), self.prices
        for factor in PENALTIES if slack.size else (1,):
            plans, prices = self.descend(plans, prices, factor * penalty, STEPS // 3 if slack.size else STEPS)
        gain, rounding = first - self.best_loss, 1e-9 * (bulk_now + self.sizes(self.best)[0])
        rounding = rounding + 1e-12 * np.quantile(size, 0.3, axis=0, keepdims=True)
        moved = (self.best - self.now) / self.scale
        outwards = moved * np.isinf(np.where(moved > 0, self.upper, self.lower))
        _, beyond, slack = self.look(
            self.best + np.where(np.abs(outwards) > 0.01, REACH * outwards * self.scale, 0)
        )
        endless = (beyond <= self.best_loss) & (self.miss(slack) <= self.room).all(-1)
        distance = np.abs(outwards).max(-1)
        score = np.where(gain > rounding, gain, 1e-200 * gain)
        pick = np.argmax(np.where(np.isnan(score), -np.inf, score), 0)[None]

        def best(array: Any) -> Any:
            whole = np.broadcast_to(array, (*self.shape, *np.shape(array)[len(self.shape) :]))
            return np.take_along_axis(whole, pick.reshape(*pick.shape, *[1] * (whole.ndim - pick.ndim)), 0)

        plan = self.unpack(best(self.best), self.reply.choices)
        plan |= self.unpack(best(self.best_prices), self.reply.multipliers)
        endless &= distance > 0.01
        return Found(plan, best(gain), best(rounding), best(endless & (distance > 1e3)), best(endless))

    def miss(self, slack: Any) -> Any:
        return np.where(np.isinf(self.floor), np.abs(slack), np.maximum(-slack, 0))

    def merit(self, plans: Any, prices: Any, penalty: Any) -> tuple[Any, Any, Any]:
        """Return the augmented Lagrangian, its slope and the multipliers implied. Keep the best plans."""
        reply, (values, loss, slack) = self.reply, self.look(plans)
        implied, merit, fair, weight = prices, loss, loss, np.ones(1)
        if slack.size:
            # The loss is flattened far from the solution's, so that no objective can outgrow the penalty.
            change = (loss - self.first) / self.size
            implied, weight = (
                np.maximum(prices - penalty * slack, self.floor),
                1 / np.hypot(1, change)[..., None],
            )
            merit = self.size * np.arcsinh(change) + (
                (implied - prices) * (implied + prices) / (2 * penalty)
            ).sum(-1)
            miss = self.miss(slack)
            charge = 2 * ((np.abs(implied / weight) + np.abs(self.prices)) * miss).sum(-1)
            fair = np.where((miss <= self.room).all(-1), loss + charge, np.inf)
            values.update(self.unpack(implied / weight, reply.multipliers))
        better = (fair < self.best_loss)[..., None]
        self.best, self.best_prices = (
            np.where(better, plans, self.best),
            np.where(better, implied / weight, self.best_prices),
        )
        self.best_loss = np.fmin(fair, self.best_loss)
        slopes = {
            name: values.array(self.conditions.formulas[name], at) for name, at in reply.choices.items()
        }
        slope = np.clip(self.pack(slopes, reply.choices) * weight * self.scale, -1e100, 1e100)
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
