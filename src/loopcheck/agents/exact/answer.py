"""The exact answer of a model at one set of values: its numbers, and what is not unique."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from loopcheck.agents.exact.equilibria import Equilibria, Tie
from loopcheck.agents.exact.induction import Regime, unknown
from loopcheck.agents.finding import Answer, listed, several_answers
from loopcheck.agents.scalar import Scalar
from loopcheck.errors import InputError
from loopcheck.symbolic.algebra import ZERO, Ratio, UndecidedError
from loopcheck.symbolic.conditions import TRUE, compare, some
from loopcheck.symbolic.decisions import Budget, Decider
from loopcheck.symbolic.equations import extended
from loopcheck.symbolic.optimum import Piece, best, candidates


def _decimal(value: Ratio) -> tuple[str, float]:
    return value.ball().mid().str(60, radius=False), 1e-55 * abs(float(value))


class ExactAnswer:
    """All the equilibria at these values, and the one that is given. Making it may raise `UndecidedError`."""

    def __init__(
        self,
        model: Scalar,
        values: Mapping[str, Ratio],
        budget: Budget,
        near: Mapping[str, float] | None = None,
    ) -> None:
        self.near = {unknown(name): value for name, value in (near or {}).items()}
        self.model, self.values, self.decider = model, values, Decider(TRUE, budget)
        self.equilibria = Equilibria(model, values, self.decider)
        if not self.equilibria.regimes[0]:
            self._refuse_crossed_bounds()

    def _refuse_crossed_bounds(self) -> None:
        for each in self.model.bounded:
            if not self.decider.possible(self.equilibria.bounds([each])):
                cause = f"the lower bound of {each.symbol} is above its upper"
                raise InputError(cause, "Change the bounds, or the parameters in them")

    def _failure(self) -> tuple[str, str]:
        assert self.equilibria.failure
        (move, *others), endless = self.equilibria.failure
        if others or not (endless or move.constraints or move.stage < self.model.stage_numbers[-1]):
            why = f"It is proved that stage {move.stage:g} has no equilibrium in pure strategies."
            return "not-an-equilibrium", why
        if endless:
            why = f"{move.name} has no best move: its objective is unbounded,"
            why += " or nears a limit that it never reaches."
            return (
                "not-converged",
                f"{why} Bound its choices, short of any division by 0, or keep demand positive.",
            )
        why = f"No choice of {move.name} meets its constraints and leaves the later stages an equilibrium"
        why = (
            why
            if move.stage < self.model.stage_numbers[-1]
            else f"No choice of {move.name} meets its constraints"
        )
        return "not-converged", f"{why}. Check them."

    def _preferred(self) -> Regime:
        """Return the equilibrium that is `near`, or else the best for the first movers together."""
        regimes, moves = self.equilibria.regimes[0], self.model.stages[0]
        for regime in regimes if self.near else ():
            fixed = [
                (self.near.get(name), each) for name, each in regime.values.items() if not each.variables
            ]
            if all(
                wanted is None or math.isclose(wanted, float(each), rel_tol=1e-6) for wanted, each in fixed
            ):
                return regime
        if len(moves) > 1 and (len(regimes) > 1 or regimes[0].loose):
            total = sum(move.gain for move in moves)
            pieces = [(each, case) for each in regimes for case in self.equilibria.cases(total, each.values)]
            stated = [
                Piece(each.where & case.where, case.value, each.loose, each.values) for each, case in pieces
            ]
            for found in best(candidates(stated, self.decider), self.decider):
                regime = pieces[found.piece][0]
                return replace(
                    regime, where=found.where, values=extended(regime.values, found.moves), loose=found.loose
                )
        return regimes[0]

    @cached_property
    def play(self) -> Regime:
        """The equilibrium that is given, with a number for every unknown."""
        for regime in self.equilibria.priced(self._preferred()):
            if (point := self.decider.rounded(regime.where, regime.loose, self.near)) is not None:
                point = dict.fromkeys(regime.loose, ZERO) | point
                return replace(regime, where=TRUE, values=extended(regime.values, point), loose=())
        raise UndecidedError("no point of the equilibrium could be found")

    @cached_property
    def outcomes(self) -> dict[str, Ratio]:
        """Each outcome that is defined."""
        plain = replace(self.play, cells=(), later=None)
        found = {}
        for name in (name for name in self.model.outcomes if self.equilibria.has_value(name, plain)):
            for case in self.equilibria.cases(self.model.outcomes[name], plain.values, any_function=True):
                if self.decider.possible(case.where):
                    found[name] = case.value
        return found

    def beaten_by(self, moves: Mapping[str, Ratio]) -> bool:
        """Say whether these moves of a lone first mover are feasible, and better than its own."""
        if not self.equilibria.regimes[0]:
            return False
        (move,), equilibria = self.model.stages[0], self.equilibria
        (gain, *_) = (each.value for each in equilibria.cases(move.gain, self.play.values))
        cells = equilibria.cells(move, equilibria.regimes[1], 0)
        better = some((each.where & compare(each.gain, ">", gain)).put(moves) for each in cells)
        return self.decider.example(better) is not None

    def _varies(self, name: str, regime: Regime) -> bool:
        if name not in self.outcomes or not self.equilibria.has_value(name, regime):
            return False
        cases = self.equilibria.cases(self.model.outcomes[name], regime.values, any_function=True)
        other = some(case.where & compare(case.value, "!=", self.outcomes[name]) for case in cases)
        try:
            return self.decider.example(regime.where & other) is not None
        except UndecidedError:
            return True

    def _varying(self) -> dict[int, list[str]]:
        """Return, for each stage, the names that have another value at another of its answers."""
        first = self.equilibria.regimes[0]
        plays = [Tie(0, each) for regime in first for each in self.equilibria.priced(regime)]
        plays += [tie for regime in first for tie in self.equilibria.ties(regime)]
        found: dict[int, list[str]] = {}
        for stage, play in plays if len(plays) > 1 or plays[0].play.loose else ():
            known = found.setdefault(stage, [])
            known += [name for name in self.model.outcomes if name not in known and self._varies(name, play)]
        return {stage: names for stage, names in found.items() if names}

    def _remarks(self, varying: Mapping[int, list[str]]) -> Iterator[str]:
        model, equilibria, play = self.model, self.equilibria, self.play
        bounds = [
            f"{each.symbol} ({end.word})"
            for each in model.choices
            for end in each.ends
            if equilibria.relation(end.room, "=").put(play.values) == TRUE
        ]
        if bounds:
            yield f"On a bound: {listed(bounds)}."
        for stage, regimes in list(enumerate(equilibria.regimes))[1:]:
            history, name = equilibria.history(play, stage), model.stage_numbers[stage]
            if stage not in varying and sum(self.decider.possible(e.where.put(history)) for e in regimes) > 1:
                yield f"A leader stops just where the answer of stage {name:g} changes regime."
        yield from several_answers(model.stage_numbers, varying)
        if len(equilibria.regimes) > 1 and equilibria.leaves_gaps():
            yield "After some first moves the later stages have no equilibrium. Those moves were passed over."

    def summary(self) -> Answer:
        """Work out all that a result shows."""
        if not self.equilibria.regimes[0]:
            return Answer(*self._failure(), method="symbolic")
        moved = {move.name: move.stage for moves in reversed(self.model.stages) for move in moves}
        last = {name for name in self.equilibria.concave if moved[name] == self.model.stage_numbers[-1]}
        varying = self._varying()
        proved = "Solved in exact algebra: it is proved that no agent has a better move, near or far."
        return Answer(
            numbers={
                name: float(self.outcomes[name]) if name in self.outcomes else math.nan
                for name in self.model.outcomes
            },
            method="symbolic",
            verdicts={
                name: "concave" if name in last or name not in moved else "proved"
                for name in self.model.objectives
            },
            not_unique=frozenset(name for names in varying.values() for name in names),
            notes=[proved, *self._remarks(varying)],
            point={name: _decimal(each) for name, each in {**self.values, **self.play.values}.items()},
        )
