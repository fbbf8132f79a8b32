"""The regimes of a small model over all the values that it supposes: what binds, where, and the formulas."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy

from loopcheck.agents.borrowing import BorrowingAlgebra
from loopcheck.agents.exact.algebra import AgentsAlgebra
from loopcheck.agents.exact.closed_forms import MAX_TERMS, derived
from loopcheck.agents.exact.induction import unknown
from loopcheck.agents.finding import listed
from loopcheck.agents.supposing import limits_of, unset
from loopcheck.errors import InputError, Place, SolveError
from loopcheck.inputs.formulas import split_member
from loopcheck.inputs.suppositions import INTERIOR, POSITIVE, Supposition, spelt_out
from loopcheck.progress import tell
from loopcheck.symbolic.algebra import Ratio, UndecidedError, number, variable
from loopcheck.symbolic.conditions import (
    TRUE,
    Condition,
    Join,
    every,
    inside,
    some,
)
from loopcheck.symbolic.decisions import EFFORT, Budget, Decider, Guide
from loopcheck.symbolic.models import Branch
from loopcheck.symbolic.optimum import projection
from loopcheck.symbolic.piecewise import Case, algebraic, cases_of, combinations
from loopcheck.symbolic.printing import comparison, expression, text
from loopcheck.symbolic.suppositions import clash, condition_of, refuse_clash

if TYPE_CHECKING:
    from loopcheck.agents.model import AgentsModel
    from loopcheck.agents.result import AgentsResult

STEPS, MAX_LISTED = 30_000_000, 200
EQUILIBRIUM, NO_EQUILIBRIUM, UNDECIDED = "equilibrium", "no-equilibrium", "undecided"


def provable(condition: Condition) -> Condition:
    """Weaken a condition to the comparisons that are algebraic."""
    return condition.mapped(lambda atom: atom if algebraic(atom.polynomial) else TRUE)


@dataclass(frozen=True, eq=False)
class Part:
    """Where one set of formulas is an equilibrium. `values` has one for each parameter and unknown."""

    where: Condition
    values: Mapping[str, Ratio]
    loose: tuple[str, ...] = ()

    def meaning(self, name: str) -> list[Case]:
        if name not in self.values:
            raise UndecidedError(f"{name} has no formula")
        return [Case(TRUE, self.values[name])]


class Domain:
    """The values of some parameters that meet a model's suppositions. Making it may raise `UndecidedError`.

    By default all are `free`, but for counts, stages and what a case sets.
    """

    def __init__(
        self, model: AgentsModel, supposed: Sequence[Supposition], free: Collection[str] | None = None
    ) -> None:
        self.model, self.algebra = model, model.algebra()
        own = self.algebra.own if isinstance(self.algebra, BorrowingAlgebra) else self.algebra
        assert isinstance(own, AgentsAlgebra)
        self.own, self.scalar, present = own, own.game.model, self.algebra.parameters
        usual = (
            n for n in present if not model.sets(n) and split_member(n)[0] not in self.algebra.structural
        )
        self.point = {name: present[name] for name in (usual if free is None else free)}
        self.values = {n: variable(n) if n in self.point else number(each) for n, each in present.items()}
        self.guide = Guide({name: number(each).ball() for name, each in self.point.items()})
        self.parts: dict[Supposition, Condition] = {}
        self.of_outcomes: list[Supposition] = []
        plain = Part(TRUE, self.values)
        positive = [name for name in unset(model) if split_member(name)[0] not in self.algebra.structural]
        for each in spelt_out(supposed, positive):
            try:
                self.parts[each] = self.condition(each, plain, Decider())
            except UndecidedError:
                self.of_outcomes.append(each)
        self.given = every(self.parts.values())
        self.decider = Decider(provable(self.given), Budget(STEPS))

    def cases(self, formula: sympy.Expr, part: Part, decider: Decider) -> list[Case]:
        """Return a formula of the model's names in a part, on each side of its kinks."""
        written = formula.xreplace({s: self.scalar.outcomes.get(s.name, s) for s in formula.free_symbols})
        return cases_of(written, part.meaning, decider)

    def condition(self, supposition: Supposition, part: Part, decider: Decider) -> Condition:
        return condition_of(supposition, lambda name: self.cases(sympy.Symbol(name), part, decider), decider)

    def outcome(self, name: str, part: Part) -> list[Case]:
        """Return an outcome in a part; nothing if it is undefined, out of reach or not unique."""
        try:
            found = self.cases(sympy.Symbol(name), part, self.decider.within(provable(part.where)))
        except (UndecidedError, ZeroDivisionError):
            return []
        many = any(not (e.value.variables | e.where.variables).isdisjoint(part.loose) for e in found)
        return [] if many else found

    def supposed(self, part: Part) -> Condition:
        """Return what the suppositions on outcomes ask of a part."""
        decider = self.decider.within(provable(part.where))
        found = every(self.condition(each, part, decider) for each in self.of_outcomes)
        if not found.variables.isdisjoint(part.loose):
            raise UndecidedError("an outcome that is supposed is not unique")
        return found

    def _throughout(
        self, names: Sequence[str], branches: Sequence[Branch], decider: Decider
    ) -> dict[str, Ratio]:
        """Return the outcomes that have one formula in these branches, if they cover all that is given."""
        known = {n: branches[0].values[n] for n in names if len({each.values[n] for each in branches}) == 1}
        known = {name: each for name, each in known.items() if each.variables <= self.point.keys()}
        with suppress(UndecidedError):
            if known and decider.certain(some(projection(e.where, e.loose, decider) for e in branches)):
                return known
        return {}

    def all_parts(self, listing: bool = False) -> list[Part]:
        """Return every regime, and followers' other answers to a tie.

        For a `listing`, each multiplier with one formula is added. Those answers are then left out, as a
        leader who expected them might move otherwise.
        """
        names, found = [each.name for each in self.scalar.stage_of], []
        prices = [each.name for each in self.scalar.constraints] if listing else []
        ways: list[tuple[Condition, Mapping[str, Ratio]]] = [(TRUE, self.values)]
        if isinstance(self.algebra, BorrowingAlgebra):
            ways = list(self.algebra.ways(self.values, self.decider))
        for lent, values in ways:
            decider = self.decider.within(lent)
            whole = self.own.branches([*names, *prices], values, decider, ties=False) if prices else []
            for branch in self.own.branches(names, values, decider, ties=not listing):
                same = [each for each in whole if all(each.values[n] == branch.values[n] for n in names)]
                where = lent & projection(branch.where, branch.loose, decider)
                known = self._throughout(prices, same, decider.within(where))
                found.append(Part(where, {**values, **branch.values, **known}, branch.loose))
        return found

    @cached_property
    def result(self) -> AgentsResult:
        """The answer at the present values."""
        return self.model.solve()

    def present_part(self) -> Part:
        """Return the regime of the present values. It is never the equilibrium outside `where`."""
        if self.result.failure:
            raise UndecidedError("interior means the regime of these values, and they have no equilibrium")
        numbers = self.result.members
        names = [each.name for each in self.scalar.stage_of]
        if not self.model.loans:
            unknowns = self.own.game.guide(self.own.parameters, self.own.solve()).point
            guide = Guide({**unknowns, **self.guide.point})
            found = derived(self.scalar, self.values, guide, STEPS // 4)
            if isinstance(found.equilibria.oracle, Guide):
                regime = found.regime
                where = self.guide.strict(projection(regime.where, regime.loose, self.decider))
                values = {name: regime.values.get(unknown(name), variable(unknown(name))) for name in names}
                return Part(where, {**self.values, **values}, regime.loose)
        parts = self.all_parts()
        for part in parts:
            if not part.loose and self.guide.possible(part.where) and self.gives(part, self.point, numbers):
                where = some(each.where for each in parts if each.values == part.values)
                return replace(part, where=self.guide.strict(where))
        raise UndecidedError("the answer is not among the regimes that exact algebra finds")

    def gives(self, part: Part, point: Mapping[str, float], numbers: Mapping[str, float]) -> bool:
        """Say whether a part's formulas give a solver's numbers at a point."""
        at = {name: number(each) for name, each in point.items()}
        pairs = [
            (float(part.values[each.name].put(at)), numbers[each.name])
            for each in self.scalar.stage_of
            if part.values[each.name].variables <= at.keys()
        ]
        size = max((abs(ours) for ours, _ in pairs), default=0.0)
        return all(abs(ours - theirs) <= 1e-6 * (abs(ours) or size) + 1e-300 for ours, theirs in pairs)

    def refuse_empty(self, parts: Sequence[Part]) -> None:
        """Raise an error if the suppositions are proved to leave no point of these parts."""

        def met(domain: Domain, among: Sequence[Part]) -> dict[Supposition, Condition]:
            return {
                each: some(part.where & domain.condition(each, part, domain.decider) for part in among)
                for each in self.of_outcomes
            }

        refuse_clash(self.parts)
        if not (parts and self.of_outcomes and clash(self.parts | met(self, parts))):
            return
        with suppress(UndecidedError):  # these parts hold only under all the suppositions, so find them anew
            wide = Domain(self.model, (), self.point)
            refuse_clash(self.parts | met(wide, wide.all_parts()))
        cause = (
            f"with the other suppositions, no equilibrium meets {'; '.join(e.text for e in self.of_outcomes)}"
        )
        raise InputError(cause, "Correct one, or leave it out", self.of_outcomes[0].place)

    def binding(self, part: Part) -> tuple[str, ...]:
        """Name the constraints, bounds and kinks that hold with equality throughout a part."""
        decider = self.decider.within(provable(part.where))

        def vanishes(formula: sympy.Expr) -> bool:
            with suppress(UndecidedError):
                cases = self.cases(formula, part, decider)
                return bool(cases) and not any(each.value for each in cases)
            return False

        return tuple(name for name, gap in limits_of(self.scalar, kinks=True).items() if vanishes(gap))

    @property
    def reported(self) -> list[str]:
        """The outcomes, without the parameters that follow from others."""
        return [name for name in self.scalar.outcomes if split_member(name)[0] not in self.model.data.sources]


def taken(model: AgentsModel, default: Sequence[str]) -> tuple[tuple[Supposition, ...], str]:
    """Return the suppositions to work under, and the words for them."""
    if model.supposed:
        return model.supposed, f"what the model supposes ({'; '.join(model.suppositions)})"
    words = f"{listed(default)}, since the model supposes nothing"
    return tuple(Supposition(word, Place(model.path)) for word in default), words


@dataclass(frozen=True)
class Regime:
    """A part of what a model supposes.

    Attributes
    ----------
    binding
        The constraints that hold with equality, the bounds as in ``q = 0``, and the kinks.
    valid_if
        The comparisons that, with the suppositions, make up the part.
    formulas
        For each outcome that has one value there.
    status
        ``equilibrium``, ``no-equilibrium`` or ``undecided``.
    """

    binding: tuple[str, ...]
    valid_if: tuple[sympy.Rel, ...]
    formulas: Mapping[str, sympy.Expr] = field(default_factory=dict)
    status: str = EQUILIBRIUM

    @property
    def label(self) -> str:
        """A few words for it."""
        if self.status != EQUILIBRIUM:
            return self.status.replace("-", " ")
        return ", ".join(self.binding) or "nothing binds"

    def to_dict(self) -> dict[str, Any]:
        formulas = {name: text(each) for name, each in self.formulas.items()}
        return {
            "binding": list(self.binding),
            "valid_if": [text(each) for each in self.valid_if],
            "closed_form": formulas if self.status == EQUILIBRIUM else None,
            "status": self.status,
        }


@dataclass(frozen=True)
class Regimes:
    """Regimes that together cover what a model supposes, and sentences on them."""

    listed: Sequence[Regime]
    notes: Sequence[str]

    def numbered(self) -> dict[int, list[Regime]]:
        """Gather those that differ only in where they hold."""
        found: dict[object, list[Regime]] = {}
        for each in self.listed:
            found.setdefault((each.label, *each.formulas.items()), []).append(each)
        return dict(enumerate(found.values(), 1))


def _conjunctions(condition: Condition, decider: Decider) -> Iterator[Condition]:
    """Split a condition into lists of comparisons that overlap only on borders."""
    condition = decider.simplified(condition)
    if not decider.possible(condition, EFFORT):
        return
    choice = next((each for each in condition.conjuncts if isinstance(each, Join)), None)
    if choice is None:
        yield condition
        return
    atom = min(choice.atoms, key=lambda each: len(each.polynomial.top))
    for side in (atom, ~atom):
        yield from _conjunctions(condition & side, decider)


def _written(domain: Domain, where: Condition, shown: Regime, values: Mapping[str, Ratio]) -> Regime:
    """Write out a regime, with each factor turned so that it is positive at a point of it."""
    decider, point = domain.decider.within(where), None
    with suppress(UndecidedError):
        point = decider.example(inside(where)) or decider.example(TRUE)
    guide = Guide({name: (point or {}).get(name, number(1)).ball() for name in domain.point})

    formulas = {name: expression(value, guide.negative) for name, value in values.items()}
    return replace(
        shown, valid_if=tuple(comparison(each, guide.negative) for each in where.atoms), formulas=formulas
    )


def _sides(domain: Domain, part: Part) -> Iterator[tuple[Condition, dict[str, Ratio]]]:
    """Yield a part's outcomes on each side of their kinks, and where one that has a kink is undefined."""
    where = part.where & domain.supposed(part)
    cases = {name: domain.outcome(name, part) for name in domain.reported}
    cases = {n: e for n, e in cases.items() if e and all(len(c.value.top) <= MAX_TERMS for c in e)}
    kinked = [name for name, each in cases.items() if len(each) > 1]
    plain = {name: each[0].value for name, each in cases.items()}
    sides = combinations((cases[name] for name in kinked), domain.decider.within(where))
    for side, values in sides:
        yield where & side, plain | dict(zip(kinked, values, strict=True))
    yield where & ~some(side for side, _ in sides), {n: each for n, each in plain.items() if n not in kinked}


def _listed(domain: Domain, parts: Sequence[Part], rest: str) -> Iterator[Regime]:
    """Write out the parts, but for a border that only repeats its neighbours; and then the `rest`."""
    decider, binding = domain.decider, {part: domain.binding(part) for part in parts}
    found = [
        (each, part, values)
        for part in sorted(parts, key=lambda each: len(binding[each]))
        for where, values in _sides(domain, part)
        for each in _conjunctions(where, decider)
    ]
    wide = [part.loose or decider.possible(inside(where)) for where, part, _ in found]
    covered = some(where for (where, _, _), kept in zip(found, wide, strict=True) if kept)
    for (where, part, values), kept in zip(found, wide, strict=True):
        if kept or decider.possible(where & ~covered):
            covered |= where
            yield _written(domain, where, Regime(binding[part], ()), values)
    for where in _conjunctions(~some(each.where for each in parts), decider):
        yield _written(domain, where, Regime((), (), status=rest), {})


def _overlap(domain: Domain, parts: Sequence[Part]) -> bool:
    pairs = ((a, b) for at, a in enumerate(parts) for b in parts[:at] if a.values != b.values)
    return any(domain.decider.example(inside(a.where & b.where)) is not None for a, b in pairs)


def merged(parts: Sequence[Part]) -> list[Part]:
    """Make one of the parts that have the same formulas."""
    found: list[Part] = []
    for part in parts:
        twin = next((at for at, each in enumerate(found) if each.values == part.values), None)
        if twin is None:
            found.append(part)
        else:
            found[twin] = replace(part, where=found[twin].where | part.where)
    return found


def _present_only(model: AgentsModel, supposed: Sequence[Supposition]) -> list[Regime]:
    """List where the regime of the present values is proved to hold, and the rest as undecided."""
    try:
        domain = Domain(model, supposed)
        names = [each.name for each in domain.scalar.stage_of]
        own = domain.algebra.regime(names, domain.values, domain.guide, whole=True)
        return list(_listed(domain, [Part(own.where, {**domain.values, **own.values})], UNDECIDED))
    except (UndecidedError, SolveError):
        return [Regime((), (), status=UNDECIDED)]


def regimes_of(model: AgentsModel) -> Regimes:
    """List every regime within a model's suppositions."""
    tell("Finding the regimes")
    supposed, words = taken(model, [POSITIVE])
    notes = [f"The regimes cover {words}."]
    if any(each.text == INTERIOR for each in supposed):
        notes.append("For the regimes, interior is set aside, since it would leave only one.")
    try:
        domain = Domain(model, supposed)
        refuse_clash(domain.parts)
        parts = merged(domain.all_parts(listing=True))
        domain.refuse_empty(parts)
        found = list(_listed(domain, parts, NO_EQUILIBRIUM))
        if any(each.loose for each in parts):
            notes.append("A regime has no formula for what is not unique in it.")
        if _overlap(domain, parts):
            notes.append("Some regimes overlap: there the model has several equilibria.")
    except UndecidedError as error:
        remedy = "More suppositions, or a case that sets some parameters, may decide them."
        return Regimes(
            _present_only(model, supposed), [*notes, f"Not all regimes were decided: {error}. {remedy}"]
        )
    if len(found) > MAX_LISTED:
        raise InputError(f"there are more than {MAX_LISTED} regimes", "Suppose more", Place(model.path))
    return Regimes(found, notes)
