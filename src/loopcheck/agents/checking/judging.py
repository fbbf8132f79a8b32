"""A solution of the conditions is an equilibrium only if no agent can do better alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from loopcheck.agents.checking.concavity import each_member, proved
from loopcheck.agents.checking.ranges import Range, bulk
from loopcheck.agents.checking.reply import Reply, replies
from loopcheck.agents.checking.search import Found, better_plans
from loopcheck.agents.solving.curvature import semidefinite
from loopcheck.agents.solving.system import System
from loopcheck.agents.stating.arrays import Values, aligner
from loopcheck.agents.stating.indexed import is_label
from loopcheck.progress import tell
from loopcheck.vi.problem import Array, Point

PROVED, SEARCHED, BEATEN, SADDLE, UNBOUNDED = "concave", "searched", "better-move", "saddle", "unbounded"


@dataclass(frozen=True, eq=False)
class Judgement:
    """For each family of agents: each member's verdict, the most that it was found to gain, and how."""

    verdicts: Mapping[str, Any]
    gains: Mapping[str, Any]
    plans: Mapping[str, Mapping[str, Any]]

    @property
    def passed(self) -> bool:
        """Whether nobody was found to gain."""
        return not any(np.isin(each, (BEATEN, SADDLE, UNBOUNDED)).any() for each in self.verdicts.values())

    def worst(self) -> tuple[str, tuple[Any, ...]]:
        """Return the family and the member with most reason to move."""
        scores = {name: self.gains[name] + 1e-300 * (each == SADDLE) for name, each in self.verdicts.items()}
        name = max(scores, key=lambda name: scores[name].max())
        return name, np.unravel_index(np.argmax(scores[name]), np.shape(scores[name]))

    def moved(self, system: System, x: Array, everyone: bool) -> Array:
        """Return `x` after everyone who gains, or only the one who gains most, has moved."""
        x, (first, member) = x.copy(), self.worst()
        arrays = system.unpack(x)
        for name, plan in self.plans.items():
            reply, moving = replies(system.derivation)[name], np.array(self.gains[name] > 0)
            if not everyone:
                moving[...] = False
                moving[member if name == first else ()] = name == first
            for copy, axes in (reply.choices | reply.multipliers).items():
                family, at = reply.sources[copy]
                owners = [o.indices for u, o in system.statement.chosen(name) if u.name == family]
                if not set(reply.axes[1:]) <= set(at) or any(map(is_label, sum(owners, ()))):
                    continue  # not this member's alone; the next solve finds it
                view = aligner(at, axes)(arrays[family]) if at else arrays[family].reshape((1,) * len(axes))
                np.copyto(
                    view,
                    plan[copy],
                    where=moving.reshape(1, *moving.shape, *[1] * (len(axes) - len(reply.axes))),
                )
        values = system.values(x)
        for name, kink in system.derivation.kinks.items():
            behind, size = values.full(kink.formula, kink.indices), bulk(kink.formula, kink.indices, values)
            arrays[name][...] = np.where(np.abs(behind) < 1e-4 * size, 0.5, behind < 0)
        return x


def judge(system: System, point: Point, solved: bool = True) -> Judgement:
    """Prove each agent's problem concave, or search it. Unless the point is `solved`, only search."""
    values, problem = system.values(point.x), system.problem
    lower, upper = system.unpack(problem.lower), system.unpack(problem.upper)
    verdicts, gains, plans = {}, {}, {}
    with np.errstate(all="ignore"):
        slack = system.unpack(point.violations if solved else np.zeros(system.size))
        pulled = _unbalanced(system, point, values)
        for name, reply in replies(system.derivation).items():
            ends = reply.take(lower, reply.choices), reply.take(upper, reply.choices)
            box = {copy: (ends[0][copy], ends[1][copy]) for copy in reply.choices}
            marks = reply.take(pulled, reply.choices).values()
            loose = reduce(np.logical_or, (~reply.by_member(~each) for each in marks))
            sure = proved(reply, values, box) & solved
            verdict, gain = np.where(sure, PROVED, SEARCHED).astype(object), np.zeros(sure.shape)
            if (doubt := ~sure | loose).any():
                tell(f"Searching for a better move for {name}")
                found = better_plans(reply, values, box)
                allowed = found.rounding + _excused(reply, found, values, slack, loose)
                beaten = doubt & (found.gain > allowed)
                rising = (beaten & found.far) | (
                    solved & loose & found.endless & (found.gain > 1e-6 * found.rounding)
                )
                if solved and not (sure | beaten | rising).all():
                    verdict[~sure & ~_level(system, reply, point, values, box)] = SADDLE
                verdict[beaten], verdict[rising] = BEATEN, UNBOUNDED
                gain, plans[name] = np.where(beaten | rising, found.gain, 0), found.plan
            verdicts[name], gains[name] = verdict[0, ...], gain[0, ...]
    return Judgement(verdicts, gains, plans)


def _unbalanced(system: System, point: Point, values: Values) -> dict[str, Any]:
    """Mark the choices whose condition is small only because all its terms are, like the slope of log(x)."""
    problem, found = system.problem, {}
    room = np.where(point.values > 0, point.x - problem.lower, problem.upper - point.x)
    pull = system.unpack(np.abs(point.values) * (room > 100 * point.residual + 1e-12))
    for name, unknown in system.statement.unknowns.items():
        if unknown.owners:
            found[name] = pull[name] > 1e-3 * bulk(system.conditions.formulas[name], unknown.indices, values)
    return found


def _excused(reply: Reply, found: Found, values: Values, slack: Mapping[str, Any], loose: Any) -> Any:
    """Return the gain that the solution's own small violations account for."""
    excused, copies = 0.0, reply.choices | reply.multipliers
    now, misses = reply.take(values, copies), reply.take(slack, copies)
    for copy, axes in copies.items():
        move = np.abs(found.plan[copy] - now[copy]) if copy in reply.choices else np.abs(now[copy])
        further = tuple(range(len(reply.axes), len(axes)))
        whole, near = (
            (misses[copy] * each).sum(further) for each in (move, np.minimum(move, np.abs(now[copy])))
        )
        excused = excused + np.where(loose, 0.1 * near, 2 * whole)
    return excused


def _level(system: System, reply: Reply, point: Point, solution: Values, box: Mapping[str, Range]) -> Any:
    """Tell for each member that no direction which keeps its binding constraints curves the wrong way."""
    near, values = 100 * point.residual + 1e-10, reply.held(solution, reply.conditions.program)
    shape, gaps = values.shape(reply.axes), system.unpack(point.values)
    if any(
        (np.abs(gaps[name]) <= near).any()
        for name, kink in system.derivation.kinks.items()
        if kink.place is reply.agent.place
    ):
        return np.ones(shape, bool)  # on a kink second derivatives tell nothing
    held = {
        name: (values[name] - low <= near) | (high - values[name] <= near)
        for name, (low, high) in box.items()
    }
    binding = {name: np.abs(slack) <= near for name, slack in reply.take(gaps, reply.multipliers).items()}
    matrix = reply.conditions.jacobian(values, lenient=True)

    def test(others: Any) -> bool:
        level = {name: np.logical_and(mask, np.logical_not(others(name))) for name, mask in binding.items()}
        return semidefinite(
            matrix, {name: mask | others(name) for name, mask in held.items()} | level, level, 1e-6
        )

    return each_member(reply, shape, test)
