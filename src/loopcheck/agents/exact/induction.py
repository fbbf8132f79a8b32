"""Backward induction in exact algebra: every regime of a model, and the condition under which it is played.

From the last stage to the first, each stage's equilibria are found as formulas of the parameters and the
earlier moves, with the later stages' regimes inside.

- A mover who is alone takes the best of its candidates (`symbolic.optimum`). It also picks among its
  followers' answers, and passes over a move that they cannot answer. This is the optimistic solution of
  Dempe, "Foundations of Bilevel Programming" (2002).
- Movers who move at once are solved together. One whose problem is proved concave is replaced by its
  Karush-Kuhn-Tucker conditions, and any other by its best replies.

With a `Decider` the regimes are exactly the equilibria. With a `Guide` there is one regime, that of the
guide's point, and its condition is only local.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import sympy

from loopcheck.agents.scalar import Bounded, Move, Scalar
from loopcheck.symbolic.algebra import ZERO, NotAlgebraicError, Ratio, UndecidedError, variable
from loopcheck.symbolic.concavity import concave_throughout
from loopcheck.symbolic.conditions import FALSE, NIL, TRUE, Atom, Condition, compare, every, some
from loopcheck.symbolic.decisions import Decider, Guide
from loopcheck.symbolic.equations import UnsolvedError, extended, solutions
from loopcheck.symbolic.optimum import Candidate, Piece, Reach, best, best_at, candidates, peak
from loopcheck.symbolic.piecewise import Case, algebraic, cases_of, combinations

MAX_AT_ONCE, MAX_UNKNOWNS = 12, 60  # choices and variables: in one stage, and in all


def unknown(name: str | sympy.Symbol) -> str:
    """Name the variable of a choice or a multiplier, apart from any parameter of any model."""
    return f"~{name}"


@dataclass(frozen=True, eq=False)
class Cell:
    """A part of a mover's choices in which its gain and its constraints have one smooth formula each."""

    move: Move
    later: Regime
    where: Condition
    gain: Ratio
    slacks: tuple[Ratio, ...]

    @property
    def names(self) -> list[str]:
        """What the mover settles: its choices, and what its followers leave open."""
        return [*map(unknown, self.move.choices), *self.later.loose]

    def played(self, reply: Candidate) -> Regime:
        """Return the regime in which a lone mover makes this reply."""
        return Regime(reply.where, extended(self.later.values, reply.moves), reply.loose, self.later, (self,))


@dataclass(frozen=True, eq=False)
class Regime:
    """An equilibrium of one stage and all later ones, wherever `where` holds.

    Attributes
    ----------
    values
        A formula for each unknown, in the parameters, the earlier moves and the `loose` unknowns. Those may
        take any values that meet `where`.
    later
        The regime of the next stage that it is played in.
    cells
        The cells of this stage's movers whose multipliers are not among the values.
    """

    where: Condition = TRUE
    values: Mapping[str, Ratio] = field(default_factory=dict)
    loose: tuple[str, ...] = ()
    later: Regime | None = None
    cells: tuple[Cell, ...] = ()

    def chain(self) -> Iterator[Regime]:
        """Yield it and the later regimes, one for each stage."""
        if self.later is not None:
            yield self
            yield from self.later.chain()

    def differs(self, other: Regime) -> Condition:
        """Return the condition that two regimes give different plays."""
        names = dict.fromkeys([*self.values, *other.values])
        return some(
            compare(self.values.get(n, variable(n)), "!=", other.values.get(n, variable(n))) for n in names
        )


class Induction:
    """The regimes of a model, whose `parameters` are numbers or formulas of the oracle's variables.

    With a `focus`, a lone first mover keeps only the regime of that point, under a condition that is enough.

    Attributes
    ----------
    regimes
        For each stage, from the first, its regimes. If a stage has none, those before it have none.
    concave
        The agents whose problem in the last stage is proved concave.
    failure
        If there is no regime at all: the stage that has none, and whether a mover there can do ever better.
    """

    def __init__(
        self,
        model: Scalar,
        parameters: Mapping[str, Ratio],
        oracle: Decider | Guide,
        focus: Guide | None = None,
    ) -> None:
        self.model, self.parameters, self.oracle, self.focus = model, parameters, oracle, focus
        self.concave: set[str] = set()
        self.failure: tuple[Sequence[Move], bool] | None = None
        sizes = [len(self.unknowns(stage)) for stage in range(len(model.stages))]
        if isinstance(oracle, Decider) and (max(sizes) > MAX_AT_ONCE or sum(sizes) > MAX_UNKNOWNS):
            raise UndecidedError("it has too many unknowns for exact algebra")
        for move in (move for stage in model.stages for move in stage) if isinstance(oracle, Decider) else ():
            for formula in (move.gain, *(each.slack for each in move.constraints)):
                self._refuse_transcendental(formula)
        self.regimes: list[list[Regime]] = []
        later = [Regime()]
        try:
            for stage in reversed(range(len(model.stages))):
                later = self._stage(stage, later) if later else []
                self.regimes.insert(0, later)
        except ZeroDivisionError:  # in a case that cannot arise, though that was not proved
            raise UndecidedError("a formula divides by zero in a case that could not be ruled out") from None

    def _refuse_transcendental(self, formula: sympy.Expr) -> None:
        """Give up before any long work, if even the first mover's formulas are out of reach."""
        for part in formula.atoms(sympy.exp, sympy.log):
            if part.has(*self.model.stage_of):
                raise NotAlgebraicError

    def unknowns(self, stage: int) -> list[str]:
        """List a stage's unknowns, but for its multipliers."""
        model, chosen = self.model, self.model.chosen(stage)
        market = (
            [*(each.symbol for each in model.variables), *model.given]
            if stage == len(model.stages) - 1
            else []
        )
        return [
            unknown(n)
            for n in (*(each.symbol for each in chosen), *(e.price for e in chosen if e.price), *market)
        ]

    def _meaning(self, values: Mapping[str, Ratio], name: str) -> list[Case]:
        if name in self.parameters:
            return [Case(TRUE, self.parameters[name])]
        return [Case(TRUE, values.get(unknown(name), variable(unknown(name))))]

    def cases(
        self,
        formula: sympy.Expr,
        values: Mapping[str, Ratio],
        oracle: Decider | Guide | None = None,
        *,
        any_function: bool = False,
    ) -> list[Case]:
        """Return a formula of the model's names, with these values for its unknowns."""
        found = cases_of(formula, partial(self._meaning, values), oracle or self.oracle)
        if not (any_function or isinstance(self.oracle, Guide) or all(algebraic(e.value) for e in found)):
            raise NotAlgebraicError
        return found

    def relation(self, formula: sympy.Expr, relation: str) -> Condition:
        """Return the condition that a formula of the unknowns is above 0, or the like."""
        return some(each.where & compare(each.value, relation) for each in self.cases(formula, {}))

    def bounds(self, choices: Iterable[Bounded]) -> Condition:
        """Return the condition that these unknowns lie within their bounds."""
        return every(self.relation(end.room, ">=") for each in choices for end in each.ends)

    @cached_property
    def _histories(self) -> list[Condition]:
        """For each stage, the bounds on the moves before it."""
        each = (self.bounds(self.model.chosen(stage)) for stage in range(len(self.model.stages)))
        return list(itertools.accumulate(each, lambda a, b: a & b, initial=TRUE))

    def cells(self, move: Move, later: Sequence[Regime], stage: int) -> list[Cell]:
        """Split a mover's feasible choices by the later regimes, and at its own kinks."""
        own = self.bounds(each for each in self.model.choices if each.symbol in move.choices)
        outer, found = self.oracle.within(self._histories[stage]), []
        for regime in later:
            oracle = self.oracle.within(self._histories[stage] & own & regime.where)
            formulas = [move.gain, *(each.slack for each in move.constraints)]
            lists = [self.cases(each, regime.values, oracle) for each in formulas]
            for where, (gain, *slacks) in combinations(lists, oracle):
                met = (
                    compare(s, "=" if c.equality else ">=")
                    for s, c in zip(slacks, move.constraints, strict=True)
                )
                where = outer.reduced(every([own, regime.where, where, *met]))
                if outer.possible(where):
                    found.append(Cell(move, regime, where, gain, tuple(slacks)))
        return found

    def _stage(self, stage: int, later: Sequence[Regime]) -> list[Regime]:
        moves, oracle = self.model.stages[stage], self.oracle.within(self._histories[stage])
        cells = [self.cells(move, later, stage) for move in moves]
        smooth = [self._is_concave(each, later, stage) for each in cells]
        if stage == len(self.model.stages) - 1:
            self.concave = {move.name for move, proved in zip(moves, smooth, strict=True) if proved}
        alone = len(moves) == 1 and len(self.unknowns(stage)) == len(moves[0].choices)
        endless = False
        if alone and not (smooth[0] and moves[0].constraints and stage):
            replies, endless = self._replies(cells[0], oracle, None if stage else self.focus)
            found = [cells[0][reply.piece].played(reply) for reply in replies]
        else:
            found = list(self._together(stage, cells, smooth, later))
        found = found if self.focus and alone and not stage else self._distinct(found, oracle)
        if not found:
            if not alone or smooth[0]:
                unanswered = (([m], self._replies(c, oracle)) for m, c in zip(moves, cells, strict=True))
                moves, endless = next(
                    ((m, ever) for m, (some_, ever) in unanswered if not some_), (moves, False)
                )
            self.failure = moves, endless
        return found

    def _is_concave(self, cells: Sequence[Cell], later: Sequence[Regime], stage: int) -> bool:
        """Say whether a mover's conditions are exactly those of its best moves."""
        if len(cells) != 1 or len(later) != 1 or later[0].loose or isinstance(self.oracle, Guide):
            return False
        (cell,) = cells
        decider = self.oracle.within(self._histories[stage + 1])
        for slack in cell.slacks:
            if any(slack.derivative(name).variables.intersection(cell.names) for name in cell.names):
                return False
        formulas = [cell.move.gain, *(each.slack for each in cell.move.constraints)]
        lists = [self.cases(each, cell.later.values, decider) for each in formulas]
        if any(len(each) != 1 for each in lists):
            return False
        smooth = every([cell.later.where, *(each[0].where for each in lists)])
        return decider.certain(smooth) and concave_throughout(cell.gain, cell.names, decider)

    def _replies(
        self, cells: Sequence[Cell], oracle: Decider | Guide, focus: Guide | None = None
    ) -> tuple[list[Candidate], bool]:
        """Return a mover's best replies, and whether it has values that it only nears."""
        pieces = [Piece(each.where, each.gain, each.names, each.later.values) for each in cells]
        if isinstance(oracle, Guide):
            errors = []
            for at, piece in enumerate(pieces):
                try:
                    return [replace(peak(piece, oracle), piece=at)], False
                except UnsolvedError as error:
                    errors.append(error)
            raise errors[0] if errors else UndecidedError("the answer meets no first-order condition")
        if len(pieces) > 1:
            pieces = [each._replace(where=oracle.simplified(each.where)) for each in pieces]
        weighed = candidates(pieces, oracle)
        found = best_at(weighed, oracle, focus) if focus else best(weighed, oracle)
        return found, any(each.reach is not Reach.ATTAINED for each in weighed)

    def _complementary(self, each: Bounded, gains: Sequence[Case]) -> Condition:
        """Return the condition that the gain from more of an unknown is 0, or presses it on a bound."""

        def gain(relation: str) -> Condition:
            return some(case.where & compare(case.value, relation) for case in gains)

        pressed = (self.relation(end.room, "=") & gain("<=" if end.way > 0 else ">=") for end in each.ends)
        return self.bounds([each]) & some([gain("="), *pressed])

    def _first_order(self, stage: int, cells: Sequence[Cell]) -> Iterator[Condition]:
        """Yield the Karush-Kuhn-Tucker conditions of some movers. A trade's price cancels out of its own."""
        slacks = {c: s for cell in cells for c, s in zip(cell.move.constraints, cell.slacks, strict=True)}
        gains = {cell.move.name: cell.gain for cell in cells}

        def marginal(agents: Sequence[str], name: str) -> Ratio:
            binding = (c for c in slacks if set(c.agents).intersection(agents))
            priced = (variable(unknown(c.name)) * slacks[c].derivative(name) for c in binding)
            return sum([*(gains[agent].derivative(name) for agent in agents), *priced], ZERO)

        for choice in (each for each in self.model.chosen(stage) if each.agents[0] in gains):
            name = unknown(choice.symbol)
            yield self._complementary(choice, [Case(TRUE, marginal(choice.agents, name))])
            if choice.price is not None:
                yield compare(marginal(choice.agents[:1], name), "=")
        for constraint, slack in slacks.items():
            price, binds = variable(unknown(constraint.name)), compare(slack, "=")
            free = compare(price, "=") & compare(slack, ">=")
            yield binds if constraint.equality else free | (binds & compare(price, ">="))

    def _market(self) -> Iterator[Condition]:
        for each in self.model.variables:
            yield self._complementary(each, self.cases(-each.condition, {}))
        for name, formula in self.model.given.items():
            yield self.relation(name - formula, "=")

    def _together(
        self, stage: int, cells: Sequence[Sequence[Cell]], smooth: Sequence[bool], later: Sequence[Regime]
    ) -> Iterator[Regime]:
        """Yield the equilibria of a stage in which several move, or markets clear."""
        moves, oracle = self.model.stages[stage], self.oracle.within(self._histories[stage])
        if any(each.loose for each in later) or any(
            self.oracle.within(self._histories[stage + 1]).possible(a.where & b.where & a.differs(b))
            for a, b in itertools.combinations(later, 2)
        ):
            raise UndecidedError("several leaders face followers who have several answers")
        parts, stationary, replying = [], [], []
        for move, own, proved in zip(moves, cells, smooth, strict=True):
            if not own:
                return
            if proved or (move.name in self.model.coupled and isinstance(oracle, Guide)):
                stationary.append(own[0])
            elif move.name in self.model.coupled:
                raise UndecidedError(f"{move.name} trades or shares a constraint, and is not proved concave")
            else:
                replies = self._replies(own, oracle)[0]
                played = (
                    [e.where, *(compare(variable(n), "=", v) for n, v in e.moves.items())] for e in replies
                )
                parts.append(some(map(every, played)))
                replying.append(own)
        parts += self._first_order(stage, stationary)
        parts += self._market() if stage == len(self.model.stages) - 1 else ()
        prices = dict.fromkeys(unknown(c.name) for cell in stationary for c in cell.move.constraints)
        names = [*self.unknowns(stage), *prices]
        for solved in solutions(every(parts), names, oracle):
            loose = tuple(name for name in names if name not in solved.values)
            for regime in later:
                if oracle.possible(where := solved.where & regime.where.put(solved.values)):
                    inside = tuple(cell for own in replying for cell in own if cell.later is regime)
                    yield Regime(where, extended(regime.values, solved.values), loose, regime, inside)
                    if isinstance(oracle, Guide):
                        return

    def _distinct(self, regimes: Iterable[Regime], oracle: Decider | Guide) -> list[Regime]:
        """Drop each regime that only repeats plays of another, as on a border; and shorten the conditions."""
        kept: list[Regime] = []
        if isinstance(oracle, Guide):
            return list(regimes)
        for regime in sorted(regimes, key=lambda each: _equations(each.where)):
            twins = (each for each in kept if each.loose == regime.loose)
            near = [each for each in twins if oracle.possible(each.where & regime.where)]
            repeated = some(each.where & ~each.differs(regime) for each in near)
            if repeated == FALSE or oracle.possible(regime.where & ~repeated):
                kept.append(replace(regime, where=oracle.simplified(regime.where)))
        return [each for each in kept if each.where != FALSE]


def _equations(condition: Condition) -> int:
    return sum(isinstance(each, Atom) and each.signs == NIL for each in condition.conjuncts)
