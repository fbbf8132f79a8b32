"""Solving a model whose agents all move at once, and moving on from any point that is no equilibrium."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from loopcheck import vi
from loopcheck.agents.checking.judging import PROVED, SADDLE, UNBOUNDED, Judgement, judge
from loopcheck.agents.checking.ranges import bulk
from loopcheck.agents.checking.reply import replies
from loopcheck.agents.solving.system import System
from loopcheck.agents.stating.data import NUDGE, Data
from loopcheck.vi.local import moving, tangent, ways_out
from loopcheck.vi.newton import other_starts
from loopcheck.vi.problem import Array, Point
from loopcheck.vi.semismooth import active_set

ROUNDS = 8  # of better moves, from one start
RESTARTS = 12
MAX_RESTARTED = 300  # unknowns, up to which other starts are tried


@dataclass(frozen=True, eq=False)
class Settled:
    """What the solver `found`, and the `judgement` of the agents at the `exact` point next to it."""

    system: System
    found: vi.Solution
    exact: Point
    judgement: Judgement | None

    @property
    def steps(self) -> dict[str, Any]:
        """The residual, the iterations and the method."""
        return {key: getattr(self.found, key) for key in ("residual", "iterations", "method")}

    @cached_property
    def arrays(self) -> dict[str, Any]:
        """The array of every reported family and objective, with 0 for a formula whose terms just cancel."""
        arrays, values = self.system.report(self.found.x), self.system.values(self.found.x)
        with np.errstate(all="ignore"):
            for name, each in self.system.statement.formulas.items():
                noise = np.abs(arrays[name]) < 1e-11 * bulk(each.symbol, each.indices, values)
                arrays[name] = np.where(noise, 0.0, arrays[name])
        return arrays

    @cached_property
    def trouble(self) -> tuple[str, str] | None:
        """The status and the reason, if this is no equilibrium."""
        data, found, judgement = self.system.data, self.found, self.judgement
        said = ""
        if judgement and not judgement.passed:
            name, at = judgement.worst()
            agent = data.statement.agents[name]
            who, verdict = data.member(agent, at), judgement.verdicts[name][at]
            if verdict == UNBOUNDED:
                said = f"The objective of {who} ({agent.place}) looks unbounded there. {_BOUND}."
            elif found.converged:
                why = (
                    "is at a saddle"
                    if verdict == SADDLE
                    else f"gains {judgement.gains[name][at]:.4g} by moving alone"
                )
                said = f"No equilibrium was found: where the first-order conditions hold, {who} {why}."
        if not found.converged:
            return found.status, f"{found.failure} {said}".strip()
        for name, agent in data.statement.agents.items():
            if not said and not (good := np.isfinite(self.arrays[name])).all():
                who = data.member(agent, np.unravel_index(np.argmin(good), good.shape))
                said = f"The objective of {who} is undefined where the conditions hold. Bound its choices."
        return ("not-an-equilibrium", said) if said else None

    @property
    def verdicts(self) -> dict[str, Any]:
        """For each family of agents, each member's verdict."""
        return dict(self.judgement.verdicts) if self.judgement else {}

    @property
    def gains(self) -> dict[str, Any]:
        """The most that each member was found to gain by moving alone."""
        return dict(self.judgement.gains) if self.judgement else {}

    @cached_property
    def monotone(self) -> bool:
        """Whether the symmetric part of the Jacobian is positive semidefinite here."""
        return self.system.monotone(self.exact.x)

    @cached_property
    def others(self) -> list[Array]:
        """Equilibria apart from this one, from a few other starts. A monotone linear model can have none."""
        system, problem, tolerance = self.system, self.system.problem, self.found.tolerance
        if system.size > MAX_RESTARTED or (self._plain and self.monotone):
            return []
        seen, others = [self.exact.x], []
        for start in _restarts(system):
            found = vi.solve(problem, start=start, tolerance=tolerance, max_iterations=25)
            if found.converged and all(
                problem.near(0.382 * found.x + 0.618 * x).residual > 10 * tolerance for x in seen
            ):
                seen.append(found.x)
                others += [found.x] * (_judged(system, found).trouble is None)
        return others

    @property
    def _plain(self) -> bool:
        proved = all((each == PROVED).all() for each in self.verdicts.values())
        return proved and self.system.conditions.linear

    @cached_property
    def marks(self) -> dict[str, Any]:
        """For every reported family and objective, the members that differ at another equilibrium."""
        system, x = self.system, self.exact.x
        with np.errstate(all="ignore"):
            marks = moving(system.report, x, ways_out(system.problem, self.exact, self.found.tolerance))
            for other in self.others:
                here, there, values = (
                    system.report(x),
                    system.report(other),
                    system.values(np.abs(x) + np.abs(other)),
                )
                for name in marks:
                    family = system.statement.families[name]
                    size = np.fmax(bulk(family.symbol, family.indices, values), np.abs(here[name]))
                    marks[name] |= np.abs(here[name] - there[name]) > 1e-5 * size + 1e-9
        return marks

    @property
    def notes(self) -> list[str]:
        """What is known of other equilibria."""
        if count := len(self.others):
            return [
                f"Other starts led to {count} more equilibri{'a' if count > 1 else 'um'}, away from this one."
            ]
        if self.monotone:
            return ["The problem is monotone at this solution."]
        tried = ", though a few other starts found none" * (self.system.size <= MAX_RESTARTED)
        return [f"The problem is not monotone at this solution, so there may be others far from it{tried}."]

    def derivative(self, parameter: str) -> dict[str, Any]:
        """Return how fast everything changes as a parameter rises, by a complex step and one linear solve."""
        data, problem, point = self.system.data, self.system.problem, self.exact
        nudged, step = System(Data(data.reader, data.sources, parameter)), NUDGE.imag
        lower, upper, near = *nudged.limits[:2], self.found.tolerance
        # A choice that presses against a bound is carried along with it.
        carried = np.where((point.x - problem.lower <= near) & (point.values >= -near), lower.imag / step, 0)
        carried = np.where(
            (problem.upper - point.x <= near) & (point.values < near), upper.imag / step, carried
        )
        with np.errstate(all="ignore"):
            push = nudged.function(problem.inside(point.x) + NUDGE * carried).imag / step
            movement = carried + tangent(problem, point, near, push)
        return {
            name: each.imag / step + 0 * each.real
            for name, each in nudged.report(point.x + NUDGE * movement).items()
        }


_BOUND = "Give its choices bounds, a constraint or a rising cost, and check 'maximises' and the signs"


def _restarts(system: System) -> list[Array]:
    with np.errstate(all="ignore"):
        return [
            start.x
            for start in itertools.islice(other_starts(system.problem, system.problem.start), RESTARTS)
        ]


def _judged(system: System, found: vi.Solution) -> Settled:
    if not found.converged:
        return Settled(system, found, found.point, None)
    point = found.point
    if found.method != "newton" and point.residual > 1e-10:
        with np.errstate(all="ignore"):
            point = min([point, *active_set(system.problem, point, limit=3)], key=lambda each: each.residual)
    return Settled(system, found, point, judge(system, point))


def settle(system: System, method: str = "newton", start: Array | None = None, **options: Any) -> Settled:
    """Solve the conditions. Where an agent would move from their solution, let it, and solve again."""
    problem = system.problem
    first = last = _judged(system, vi.solve(problem, method, start=start, **options))
    if first.trouble is None:
        return first
    system.refuse_undefined()
    if not first.exact.defined or (not first.found.converged and options.get("max_iterations")):
        return first
    if first.judgement is None:
        first = last = replace(first, judgement=judge(system, first.exact, solved=False))
    _refuse_unbounded(first)
    if not (first.found.converged or (method == "newton" and system.size <= MAX_RESTARTED)):
        return first
    history, limit = [first.found.history], {"max_iterations": 60} if method == "newton" else {}

    def solve(x: Array) -> vi.Solution:
        found = vi.solve(problem, method, start=x, **{**options, **limit})
        history.append(found.history[1:])
        return replace(found, history=np.concatenate(history))

    starts = _restarts(system) if first.found.converged and limit and system.size <= MAX_RESTARTED else []
    afresh = (_judged(system, found) for found in map(solve, starts) if found.converged)
    for last in itertools.chain(_moving_on(first, solve), afresh):
        if last.trouble is None:
            break
    return last


def _moving_on(last: Settled, solve: Callable[[Array], vi.Solution]) -> Iterator[Settled]:
    """Yield the solutions that better moves lead to."""
    system, x, judgement = last.system, last.exact.x, last.judgement
    for turn in range(ROUNDS):
        if not (judgement and any(map(np.any, judgement.gains.values()))):
            return
        found = solve(x := judgement.moved(system, x, everyone=turn % 2 == 0))
        if found.converged and not (last.found.converged and np.allclose(found.x, last.exact.x, 1e-5)):
            yield (last := _judged(system, found))
            x, judgement = last.exact.x, last.judgement
        else:  # let the others answer before trying again
            judgement = judge(system, system.problem.near(x), solved=False)


def _refuse_unbounded(settled: Settled) -> None:
    """Refuse an objective that is unbounded whatever the others do."""
    data = settled.system.data
    for name, verdicts in settled.verdicts.items():
        if replies(settled.system.derivation)[name].alone:
            cause = "the objective of {} is unbounded: it keeps improving, so no choice is best"
            data.require(np.asarray(verdicts != UNBOUNDED), data.statement.agents[name], cause, _BOUND)
