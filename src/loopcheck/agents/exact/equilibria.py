"""The outcomes of a model's regimes: with multipliers, and with followers' other answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from loopcheck.agents.exact.induction import Cell, Induction, Regime, unknown
from loopcheck.symbolic.algebra import ZERO, Ratio, UndecidedError, factors, variable
from loopcheck.symbolic.conditions import FALSE, NIL, NOT_POSITIVE, Condition, compare, defined, every, some
from loopcheck.symbolic.decisions import Decider
from loopcheck.symbolic.equations import extended, solutions
from loopcheck.symbolic.models import Branch
from loopcheck.symbolic.optimum import projection
from loopcheck.symbolic.piecewise import combinations


class Tie(NamedTuple):
    """A play in which a stage gives another of its answers to the same moves."""

    stage: int
    play: Regime


def _renamed(regime: Regime) -> Regime:
    """Return a regime whose loose unknowns are variables of their own."""
    fresh = {name: variable(f"{name}'") for name in regime.loose}
    loose = tuple(f"{name}'" for name in regime.loose)
    return replace(regime, where=regime.where.put(fresh), values=extended(regime.values, fresh), loose=loose)


def _stationary(cell: Cell, values: Mapping[str, Ratio]) -> tuple[Condition, list[str]]:
    """Return the condition on the multipliers of a cell's constraints and other borders, and their names."""
    priced = {
        unknown(c.name): (s, c.equality) for c, s in zip(cell.move.constraints, cell.slacks, strict=True)
    }
    own = {factor for slack in cell.slacks for factor, _ in factors(slack)[1]}
    for atom in cell.where.atoms:
        if atom.signs & NIL and atom.polynomial not in own and atom.variables.intersection(cell.names):
            inwards = -atom.polynomial if atom.signs == NOT_POSITIVE else atom.polynomial
            priced[unknown(f"border {len(priced)} of {cell.move.name} at {cell.move.stage}")] = (
                inwards,
                atom.signs == NIL,
            )
    parts = []
    for name, (slack, equality) in priced.items():
        free, binds = compare(variable(name), "="), compare(slack.put(values), "=")
        parts.append(free | (binds if equality else binds & compare(variable(name), ">=")))
    for choice in cell.names:
        terms = (variable(name) * slack.derivative(choice) for name, (slack, _) in priced.items())
        marginal = sum(terms, ZERO) + cell.gain.derivative(choice)
        parts += [defined(marginal).put(values), compare(marginal.numerator.put(values), "=")]
    return every(parts), list(priced)


class Equilibria(Induction):
    """A model's regimes, read as outcomes."""

    def history(self, regime: Regime, stage: int) -> dict[str, Ratio]:
        """Return the moves that a play makes before a stage."""
        names = (name for earlier in range(stage) for name in self.unknowns(earlier))
        return {name: regime.values[name] for name in names if name in regime.values}

    def ties(self, regime: Regime) -> Iterator[Tie]:
        """Yield the plays that would follow the same earlier moves if a later stage broke a tie otherwise."""
        for stage, own in list(enumerate(regime.chain()))[1:]:
            history = self.history(regime, stage)
            for other in (_renamed(each) for each in self.regimes[stage] if each is not own or each.loose):
                if not self.oracle.possible(where := regime.where & other.where.put(history)):
                    continue
                values = extended(other.values, history)
                same = {name: each for name, each in regime.values.items() if name in values}
                play = replace(other, where=where, values=values, loose=(*regime.loose, *other.loose))
                if self.oracle.possible(where := where & play.differs(replace(regime, values=same))):
                    yield Tie(stage, replace(play, where=where))

    def _forced(self, regime: Regime, stage: int, decider: Decider) -> Condition:
        """Return the condition that the mover before could end a tie its own way, by the smallest step."""
        own, (move, *others) = list(regime.chain())[stage], self.model.stages[stage - 1]
        if own.loose or others:
            return FALSE
        answers = (_renamed(each) for each in self.regimes[stage] if each is not own)
        rivals = (projection(each.where & own.differs(each), each.loose, decider) for each in answers)
        alone = some(each.where for each in self.cells(move, [own], stage - 1)) & ~some(rivals)
        steps = (alone.beside(unknown(each), side) for each in move.choices for side in (1, -1))
        return some(steps).put(self.history(regime, stage))

    def _no_worse(self, regime: Regime, play: Regime) -> Condition:
        """Return the condition that a lone first mover gains as much in another play."""
        gains = (self.cases(self.model.stages[0][0].gain, each.values) for each in (regime, play))
        return some(
            where & compare(theirs, ">=", own) for where, (own, theirs) in combinations(gains, self.oracle)
        )

    @cached_property
    def plays(self) -> list[Regime]:
        """The equilibria, and each other answer of followers that their leader has no way to avoid."""
        decider, ties, secure = self.oracle, [], FALSE
        assert isinstance(decider, Decider)
        for regime in self.regimes[0]:
            own = (
                replace(play, where=play.where & ~self._forced(regime, stage, decider))
                for stage, play in self.ties(regime)
            )
            ties.append([each for each in own if decider.possible(each.where)])
        if any(ties) and len(self.model.stages[0]) == 1:  # it may have another best move, which meets no tie
            for regime, own_ties in zip(self.regimes[0], ties, strict=True):
                tied = some(
                    projection(each.where, each.loose[len(regime.loose) :], decider) for each in own_ties
                )
                secure |= projection(regime.where & ~tied, regime.loose, decider)
        others = (
            replace(
                play,
                where=play.where
                if secure == FALSE
                else play.where & (~secure | self._no_worse(regime, play)),
            )
            for regime, own_ties in zip(self.regimes[0], ties, strict=True)
            for play in own_ties
        )
        return [*self.regimes[0], *(each for each in others if decider.possible(each.where))]

    def leaves_gaps(self) -> bool:
        """Say whether some first move is shown to leave the later stages without an equilibrium."""
        decider = self.oracle.within(self.bounds(self.model.chosen(0)))
        assert isinstance(decider, Decider)
        try:
            answered = some(projection(each.where, each.loose, decider) for each in self.regimes[1])
            return decider.example(~answered) is not None
        except UndecidedError:
            return False

    def priced(self, regime: Regime) -> list[Regime]:
        """Split a regime by the multipliers that it lacks. Where there are none, it goes without."""
        found = [regime]
        for cell in (cell for each in regime.chain() for cell in each.cells if cell.move.constraints):
            found = [each for whole in found for each in self._with_multipliers(whole, cell)]
        return found

    def _with_multipliers(self, regime: Regime, cell: Cell) -> list[Regime]:
        inside = regime.where & cell.where.put(regime.values)
        if not self.oracle.possible(inside) or unknown(cell.move.constraints[0].name) in regime.values:
            return [regime]
        condition, names = _stationary(cell, regime.values)
        found = [
            replace(
                regime,
                where=each.where,
                values={**regime.values, **each.values},
                loose=(*regime.loose, *(name for name in names if name not in each.values)),
            )
            for each in solutions(inside & condition, names, self.oracle)
        ]
        return found or [regime]

    def has_value(self, name: str, regime: Regime) -> bool:
        """Say whether an outcome needs no multiplier that the regime lacks."""
        prices = {each.name for each in self.model.constraints}
        needed = (unknown(each) for each in self.model.outcomes[name].free_symbols if each.name in prices)
        return all(each in regime.values or each in regime.loose for each in needed)

    def split(self, regime: Regime, names: Sequence[str]) -> Iterator[Branch]:
        """Yield a regime's values of some outcomes, on each side of their kinks."""
        whole = all(self.has_value(name, regime) for name in names)
        for each in [regime] if whole else self.priced(regime):
            if all(self.has_value(name, each) for name in names):
                oracle = self.oracle.within(each.where)
                lists = [
                    self.cases(self.model.outcomes[name], each.values, oracle, any_function=True)
                    for name in names
                ]
                for where, values in combinations(lists, oracle):
                    yield Branch(each.where & where, dict(zip(names, values, strict=True)), each.loose)

    def branches(self, names: Sequence[str], *, ties: bool = True) -> list[Branch]:
        """Return the values that some outcomes have together: in every play, or without followers' `ties`."""
        plays = self.plays if ties else self.regimes[0]
        return [branch for regime in plays for branch in self.split(regime, names)]
