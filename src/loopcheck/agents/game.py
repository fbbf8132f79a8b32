"""A small model, solved in exact algebra where that reaches, and else by searching its stages."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.agents.exact.answer import ExactAnswer
from loopcheck.agents.exact.closed_forms import ClosedForm, closed_form
from loopcheck.agents.exact.equilibria import Equilibria
from loopcheck.agents.exact.induction import unknown
from loopcheck.agents.finding import Answer
from loopcheck.agents.scalar import Scalar
from loopcheck.agents.stages.answer import searched
from loopcheck.agents.stages.auditing import audited
from loopcheck.agents.stages.levels import Board
from loopcheck.agents.stages.search import searching
from loopcheck.agents.stages.sweeping import Sweep
from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.interface import BROKEN, HOLDS, UNDECIDED
from loopcheck.progress import tell
from loopcheck.symbolic.algebra import Ratio, UndecidedError, number, variable, variables_of
from loopcheck.symbolic.conditions import TRUE, Condition, compare, every, inside
from loopcheck.symbolic.decisions import Budget, Decider, Guide
from loopcheck.symbolic.models import Branch

if TYPE_CHECKING:
    import pandas as pd

STEPS = 8_000_000  # the budget of one answer, by default
RANGE_STEPS, MAX_KEPT = 20_000_000, 2000  # for all the regimes of a range; and how many are remembered
STEPS_A_SECOND = 2_000_000  # about what a laptop does
FEW_POINTS, MANY_POINTS, MAX_SWEPT = 4, 64, 4  # of a sweep, and of the parameters that it varies
PARTS = 10**20  # into which the step of a derivative is cut
Values = Mapping[str, float]


def _steps(time_limit: float | None) -> int:
    """Turn the seconds that a user allows into steps, so that the answer is the same on every machine."""
    return STEPS if time_limit is None else round(min(time_limit, 1e9) * STEPS_A_SECOND)


def _exactly(values: Values) -> dict[str, Ratio]:
    if not all(map(math.isfinite, values.values())):
        raise UndecidedError("a parameter is infinite")
    return {name: number(value) for name, value in values.items()}


class Game:
    """A model that is written out member by member, for any values of its parameters."""

    def __init__(self, model: Scalar) -> None:
        self.model = model
        self._equilibria: dict[Hashable, Equilibria | UndecidedError] = {}
        self._tested: set[Hashable] = set()

    def __reduce__(self) -> tuple[type[Game], tuple[Scalar]]:
        return Game, (self.model,)

    @cached_property
    def board(self) -> Board:
        """The stages, compiled for the search."""
        return Board(self.model)

    def _own(self, values: Values) -> dict[str, float]:
        return {each.name: values[each.name] for each in self.model.parameters}

    def equilibria(self, values: Mapping[str, Ratio], given: Condition = TRUE) -> Equilibria:
        """Return every regime, for parameters that are formulas of variables which meet `given`."""
        key = (*values.items(), given := Decider(given).bearing_on(variables_of(values.values())))
        if key not in self._equilibria:
            tell("Finding the regimes in exact algebra")
            if len(self._equilibria) >= MAX_KEPT:
                self._equilibria.clear()
            try:
                found = Equilibria(
                    self.model, values, Decider(given, Budget(RANGE_STEPS if given != TRUE else STEPS))
                )
                _ = found.plays
                found.oracle = Decider(given)  # and its Z3 context is freed
                self._equilibria[key] = found
            except UndecidedError as error:
                self._equilibria[key] = error.with_traceback(None)
        if isinstance(known := self._equilibria[key], UndecidedError):
            raise known
        return known

    def exact(self, values: Values, steps: int = STEPS, near: Values | None = None) -> Answer:
        """Return the exact answer, or raise `UndecidedError`. Of several, give the one that is `near`."""
        tell("Solving in exact algebra")
        return ExactAnswer(self.model, _exactly(self._own(values)), Budget(steps), near or {}).summary()

    def exact_near(self, values: Values, near: Values, time_limit: float | None) -> Answer:
        """Like `exact`, but on a smaller budget, for a model that has been solved by numbers already."""
        return self.exact(values, _steps(time_limit) // 4, near)

    def solve(self, values: Values, time_limit: float | None = None) -> Answer:
        """Find the equilibrium of a model in stages."""
        try:
            return self.exact(values, _steps(time_limit))
        except UndecidedError as error:
            return searched(self.board, self.board.start(values), str(error))

    def slopes(self, values: Values, higher: Values) -> dict[str, float]:
        """Return each outcome's exact rate of change towards other values, or raise `UndecidedError`."""
        here, there, found = _exactly(self._own(values)), _exactly(self._own(higher)), []
        for count in range(3):
            point = {name: each + (there[name] - each) * count / PARTS for name, each in here.items()}
            answer = ExactAnswer(self.model, point, Budget(STEPS))
            if not answer.equilibria.regimes[0]:
                raise SolveError("There is no equilibrium just above this value of the parameter.")
            found.append(answer.outcomes)
        slopes = {}
        for name in (name for name in found[0] if all(name in each for each in found)):
            start, near, far = (each[name] for each in found)
            first, second = float(near - start), float(far - near)
            if abs(second) < 0.9 * abs(first):
                raise SolveError("The solution jumps here as the parameter changes, so it has no derivative.")
            slopes[name] = (1.5 * first - 0.5 * second) * PARTS
        return slopes

    def guide(self, values: Values, answer: Answer) -> Guide:
        """Return the point of an answer, with its errors."""
        if answer.point:
            return Guide.near(answer.point)
        point = {name: (repr(float(value)), 1e-15 * abs(value)) for name, value in self._own(values).items()}
        for name in (
            n for n, formula in self.model.outcomes.items() if formula.is_Symbol and formula.name == n
        ):
            value = answer.numbers[name]
            point[unknown(name)] = repr(value), 10 * answer.errors.get(name, 0.0) + 1e-11 * abs(value)
        return Guide.near(point)

    def closed_form(self, values: Values, answer: Answer, time_limit: float | None) -> ClosedForm:
        """Return the closed forms of an answer, or raise `UndecidedError`."""
        tell("Deriving the closed forms")
        steps = _steps(time_limit)
        Budget(steps).spend(1)
        return closed_form(self.model, self.guide(values, answer), steps // 4)

    def test_by_search(self, values: Values) -> None:
        """Raise `SolveError` if a search by numbers finds a first move that beats the proved one."""
        (move, *others), *later = self.model.stages
        if others or not 0 < len(later) < 3 or (key := tuple(values.items())) in self._tested:
            return
        if self.model.jump:
            return
        exact = _exactly(self._own(values))
        with np.errstate(all="ignore"):
            search = searching(self.board.levels, 0, quick=True)
            plays = search.begun(0, self.board.start(values)[None])
            (play,) = search.preferred(0, *search.equilibria(0, plays))
        moves = {each: float(f"{play[self.board.column[each]]:.9g}") for each in move.choices}
        with suppress(UndecidedError):
            proved = ExactAnswer(self.model, exact, Budget(STEPS))
            if proved.beaten_by({unknown(name): value for name, value in _exactly(moves).items()}):
                raise SolveError(
                    f"A search found a better move for {move.name} than the algebra. Please report this."
                )
        self._tested.add(key)

    def audit(self, values: Values, typed: Values, tolerance: float, rounding: Values) -> pd.DataFrame:
        """List each condition on a candidate. A choice that it leaves out takes its equilibrium value."""
        typed = {name: each for name, each in typed.items() if np.isfinite(each)}
        with np.errstate(all="ignore"):
            table = audited(self.board, self.board.start(values, typed), typed, rounding, tolerance)
        try:
            if not (answer := self.exact(values)).failure:
                self._correct(table, answer, typed, rounding, tolerance)
        except UndecidedError as error:
            if BROKEN not in set(table["verdict"]):
                return table
            answer = searched(self.board, self.board.start(values), str(error))
        if _rounds_to(answer, typed, rounding, tolerance):  # the rows try only the ends of each rounding
            table.loc[table["verdict"] == BROKEN, "verdict"] = HOLDS
        elif any(c.symbol.name in answer.not_unique - typed.keys() for c in self.model.choices):
            # What it leaves out may come from another equilibrium than the one that was put in.
            unique = {name: each for name, each in typed.items() if name not in answer.not_unique}
            if _rounds_to(answer, unique, rounding, tolerance):
                doubtful = (table["verdict"] == BROKEN) & ~table["condition"].str.endswith("bound")
                table.loc[doubtful, "verdict"] = UNDECIDED
        return table

    def _correct(
        self, table: pd.DataFrame, answer: Answer, typed: Values, rounding: Values, share: float
    ) -> None:
        """Put the proved best moves in place of the searched ones, while a candidate keeps to them.

        A choice is proved best only beside the other choices of its stage, so they must all be kept to.
        """
        for stage, moves in enumerate(self.model.stages):
            names = [each.symbol.name for each in self.model.chosen(stage) if each.symbol.name in typed]
            off = [name for name in names if not _rounds_to(answer, {name: typed[name]}, rounding, share)]
            wrong = [name for name in off if stage == 0 and len(moves) == 1 and name not in answer.not_unique]
            for name in wrong if off else names:
                ours = answer.numbers[name]
                rows = table["condition"].str.startswith("best") & (table["where"] == name)
                verdict = BROKEN if off else HOLDS
                table.loc[rows, ["limit", "miss", "verdict"]] = ours, abs(typed[name] - ours), verdict
            if off:
                return

    def _regimes_over(self, points: Sequence[Values]) -> list[Branch]:
        """Return the outcomes in each regime of the points' ranges, or none if that is out of reach."""
        ends = {
            name: [end(each[name] for each in points) for end in (min, max)] for name in self._own(points[0])
        }
        swept = {name: each for name, each in ends.items() if each[0] < each[1]}
        if len(points) <= FEW_POINTS or len(swept) > MAX_SWEPT:
            return []
        with suppress(UndecidedError):
            given = _exactly(self._own(points[0])) | {name: variable(name) for name in swept}
            box = every(
                compare(variable(name), relation, _exactly({name: end})[name])
                for name, each in swept.items()
                for relation, end in zip((">=", "<="), each, strict=True)
            )
            decider, names = Decider(box, Budget(STEPS)), list(self.model.outcomes)
            found = Equilibria(self.model, given, decider).branches(names, ties=False)
            return [_fenced(each, found, decider) for each in found]
        return []

    def _from_regimes(self, branches: Sequence[Branch], values: Values) -> dict[str, float] | None:
        """Return the outcomes at a point that lies in one regime alone."""
        point = {name: each.fraction for name, each in _exactly(self._own(values)).items()}
        plain = [
            each for each in branches if not any(atom.polynomial.generators for atom in each.where.atoms)
        ]
        if len(plain) < len(branches):
            return None
        holding = [each for each in branches if _may_hold(each, point)]
        if len(holding) != 1 or holding[0].loose:
            return None
        return {name: float(each.at(point)) + 0.0 for name, each in holding[0].values.items()}

    def outcomes(self, points: Sequence[Values]) -> list[Mapping[str, float] | LoopcheckError]:
        """Solve many points, and return each one's values and objectives, or why it has none."""
        branches, found, waiting = self._regimes_over(points), dict[int, Any](), {}
        for i, values in enumerate(points):
            found[i] = None
            with suppress(UndecidedError):
                found[i] = self._from_regimes(branches, values) if branches else None
        exactly = sum(each is None for each in found.values()) <= MANY_POINTS
        for i, values in enumerate(points):
            try:
                if found[i] is None and exactly:
                    answer = self.exact(values)
                    found[i] = SolveError(answer.failure) if answer.failure else answer.numbers
            except UndecidedError:
                exactly = bool(branches)
            except InputError as error:
                found[i] = error
            if found[i] is None:
                waiting[i] = values
        return list((found | self._searched(waiting)).values())

    def _searched(self, points: Mapping[int, Values]) -> dict[int, Any]:
        found: dict[int, Any] = {}
        for i, values in points.items():
            try:
                found[i] = self.board.start(values)
            except InputError as error:
                found[i] = error
        if starts := {i: each for i, each in found.items() if isinstance(each, np.ndarray)}:
            with np.errstate(all="ignore"):
                found |= Sweep(self.board, starts).solved()
        if plays := {i: each for i, each in found.items() if isinstance(each, np.ndarray)}:
            found |= zip(plays, self.board.numbers(np.array([*plays.values()])), strict=True)
        return found


def _rounds_to(answer: Answer, typed: Values, rounding: Values, share: float) -> bool:
    """Say whether every typed value is that of an equilibrium, but for its rounding."""
    ours = {name: answer.numbers.get(name, math.nan) for name in typed}
    return all(abs(typed[name] - x) <= rounding.get(name, 0.0) + share * abs(x) for name, x in ours.items())


def _may_hold(branch: Branch, point: Mapping[str, Any]) -> bool:
    parts = (each for each in branch.where.conjuncts if each.variables.isdisjoint(branch.loose))
    return all(each.holds_at(point) for each in parts)


def _fenced(branch: Branch, branches: Sequence[Branch], decider: Decider) -> Branch:
    """Add to a regime with a loose choice the other regimes that it is proved to stay out of.

    Its own conditions name that choice, so a point's parameters alone cannot rule it out.
    """
    if not branch.loose:
        return branch
    insides = [inside(each.where) for each in branches if not each.loose]
    fences = [~each for each in insides if not decider.possible(each & branch.where)]
    return branch._replace(where=every([branch.where, *fences]))
