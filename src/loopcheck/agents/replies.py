"""An agent's own problem with all else held at a solution, and the proof that its plan is a best reply.

Each member gets a copy of its choices and multipliers. The members' problems are then apart, so one array
holds them all, and a further first axis holds many trial plans for each.

The first-order conditions give the best plan if the Lagrangian, at the solution's multipliers, is convex as
a loss over all the plans within the bounds. The quadratic terms are tested together, by their matrix. Each
other term must be convex by itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy

from loopcheck.agents.conditions import Conditions, Derivation, counts_for, personal
from loopcheck.solvers.elimination import semidefinite
from loopcheck.symbolic.concavity import Concavity, weighted
from loopcheck.symbolic.evaluation import Program, Range, Ranges, Values, aligner
from loopcheck.symbolic.functions import If
from loopcheck.symbolic.indexed import (
    ONE,
    SAME,
    ZERO,
    Family,
    Indices,
    Kink,
    Larger,
    Slopes,
    Sum,
    dependents,
    free,
    gap,
    gradient,
    length,
    names,
    parts,
    pieces,
    ref,
    references,
    rename,
    rewrite,
    root,
    same,
    total,
    totals,
)
from loopcheck.symbolic.quadrature import Area

TRIAL = "\N{FULLWIDTH LATIN SMALL LETTER T}"  # an index that no file can spell, as names are normalised
MAX_TERMS, MAX_LENGTH = 2000, 500  # past so many terms, or parts in one, no proof is tried
MAX_SINGLY = 50  # members that are tested one by one once the whole family has failed
_Term = tuple[sympy.Expr, sympy.Expr, Indices]  # a constant weight, a formula, and the sums around them


class Reply:
    """The problem of each member of one family of agents.

    Attributes
    ----------
    axes
        The trial, then the agent's indices. Every copy's indices start with them.
    choices, multipliers
        Each copy's indices.
    sources
        For each copy, the family that it stands for and where in it.
    """

    def __init__(self, derivation: Derivation, name: str) -> None:
        statement = derivation.statement
        self.derivation, self.agent = derivation, statement.agents[name]
        self._own, self._chosen = personal(self.agent), list(statement.chosen(name))
        self._moved = dependents(statement.transparent, {unknown.name for unknown, _ in self._chosen})
        self.axes: Indices = (TRIAL, *self._own.values())
        self.sources: dict[str, tuple[str, Indices]] = {}
        self.choices = dict(
            self._copy(unknown, dict(zip(owner.indices, self._own.values(), strict=True)))
            for unknown, owner in self._chosen
        )
        loss = self._in_copies(-self.agent.sign * rename(self.agent.formula, self._own))
        self.loss = sympy.Add(
            *(term for term in sympy.Add.make_args(loss) if names(term) & self.choices.keys())
        )
        self.multipliers: dict[str, Indices] = {}
        self.slacks: dict[str, sympy.Expr] = {}
        for constraint in statement.binding(name):
            own = self._own if constraint.agent else {}
            copy, self.multipliers[copy] = self._copy(constraint, own)
            self.slacks[copy] = self._in_copies(rename(constraint.slack, own))
        terms = [
            totals(at[len(self.axes) :], ref(c, at) * self.slacks[c]) for c, at in self.multipliers.items()
        ]
        self.lagrangian = self.loss - sympy.Add(*terms)

    def _copy(self, family: Family, own: Mapping[str, str]) -> tuple[str, Indices]:
        name = f"own {len(self.sources)}"
        self.sources[name] = family.name, tuple(own.get(index, index) for index in family.indices)
        return name, (*self.axes, *(index for index in family.indices if index not in own))

    def _in_copies(self, formula: sympy.Expr) -> sympy.Expr:
        def replace(name: str, at: Indices) -> sympy.Expr:
            if definition := self.derivation.statement.transparent.get(name):
                return self._in_copies(definition.at(at))
            found = held = ref(name, at)
            for copy, (unknown, owner) in zip(self.choices, self._chosen, strict=True):
                if unknown.name == name and counts_for(unknown, owner, self.agent, at):
                    place = dict(zip(unknown.indices, at, strict=True))
                    mine = sympy.Mul(*map(same, (place.get(i, i) for i in owner.indices), self.axes[1:]))
                    own = ref(
                        copy, (*self.axes, *(place[index] for index in self.choices[copy][len(self.axes) :]))
                    )
                    found += mine * (own - held)
            return found

        return rewrite(formula, self._moved, replace, _split_sum)

    def first_order(self, lagrangian: sympy.Expr, constrained: bool) -> Conditions:
        """Return the slope of a formula in each choice, with the slacks too if `constrained`."""
        partials = Slopes({}, self.choices).of(lagrangian).items()
        formulas = {name: gradient(partials, ref(name, at), {}) for name, at in self.choices.items()}
        indices = self.choices | (self.multipliers if constrained else {})
        return Conditions(indices, formulas | self.slacks, self.derivation.conditions.definitions)

    @cached_property
    def conditions(self) -> Conditions:
        """The first-order conditions of its own problem."""
        return self.first_order(self.lagrangian, True)

    @cached_property
    def alone(self) -> bool:
        """Whether its problem is the same whatever the others do."""
        return not self.derivation.conditions.program.varies(self.lagrangian)

    @cached_property
    def poles(self) -> list[tuple[sympy.Expr, Indices]]:
        """What it divides by, with the axes. Past a pole, as of q/(cap - q), a formula means nothing."""
        varies = self.conditions.program.varies
        inside = pieces(self.lagrangian)
        powers = (each for each in inside if each.is_Pow and not varies(each.exp))
        bases = [If(-each.exp, each.base, ZERO) for each in powers]
        bases += [base for each in inside if isinstance(each, Area) for base in each.divisors()]
        return [(base, (*self.axes, *sorted(free(base) - {*self.axes}))) for base in filter(varies, bases)]

    def take(self, arrays: Mapping[str, np.ndarray], copies: Mapping[str, Indices]) -> dict[str, np.ndarray]:
        """Return each member's part of the model's arrays."""
        found = {}
        for copy, axes in copies.items():
            name, at = self.sources[copy]
            found[copy] = (
                aligner(at, axes)(arrays[name]) if at else np.reshape(arrays[name], (1,) * len(axes))
            )
        return found

    def held(self, values: Values, program: Program, trials: int = 1) -> Values:
        """Return the values for `program` with everything at the solution, the copies included."""
        fixed = {
            key: each
            for store in (values.fixed, values)
            for key, each in store.items()
            if isinstance(key, str)
        }
        fixed |= self.take(values, self.choices | self.multipliers)
        absent = self.take(
            dict.fromkeys(values, np.zeros((), bool)) | dict(values.absent),
            {copy: axes for copy, axes in self.choices.items() if self.sources[copy][0] in values.absent},
        )
        return Values(program, {**values.sizes, TRIAL: trials}, fixed, {**values.absent, **absent})

    def by_member(self, good: np.ndarray) -> np.ndarray:
        """Tell for each trial and member whether an array holds along all its further axes."""
        return np.all(good, tuple(range(len(self.axes), np.ndim(good))))


def _split_sum(index: str, body: sympy.Expr) -> sympy.Expr:
    """Add up a formula that treats one member apart: as if it did not, plus that member's difference."""
    deltas = [parts(each)[1] for each in references(body) if parts(each)[0] == SAME]
    pair = min((at for at in deltas if index in at and any(i.endswith("@") for i in at)), default=None)
    if pair is None:
        return total(index, body)
    own = dict.fromkeys([index], next(each for each in pair if each != index))
    apart = rewrite(body, {SAME}, lambda _, at: ZERO if at == pair else same(*at))
    return _split_sum(index, apart) + rename(body, own) - rename(apart, own)


@lru_cache(maxsize=32)
def replies(derivation: Derivation) -> dict[str, Reply]:
    """Return the problem of each family of agents."""
    return {name: Reply(derivation, name) for name in derivation.statement.agents}


class _Terms(Concavity):
    """A Lagrangian cut into a quadratic and other terms."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.choices)
        self.reply = reply
        squares, self.others, self.complete = [], dict[tuple[sympy.Expr, Indices], sympy.Expr](), True
        for count, (weight, part, bound) in enumerate(self._split(ONE, reply.lagrangian, ())):
            if count > MAX_TERMS or (self.degree(part) > 2 and length(part) > MAX_LENGTH):
                self.complete = False
                break
            if self.degree(part) == 2:
                squares.append(totals(bound[::-1], weight * part))
            else:
                self.others[part, bound] = self.others.get((part, bound), ZERO) + weight
        self.quadratic = reply.first_order(sympy.Add(*squares), False)

    def _split(self, weight: sympy.Expr, part: sympy.Expr, bound: Indices) -> Iterator[_Term]:
        if self.degree(part) < 2:
            return
        own = [each for each in sympy.Mul.make_args(part) if self.degree(each)]
        weight = sympy.Mul(weight, *(each for each in sympy.Mul.make_args(part) if not self.degree(each)))
        part = sympy.Mul(*own)
        curved = [each for each in own if each.is_Add and self.degree(each) > 1]
        if curved:
            rest = sympy.Mul(*(each for each in own if each is not curved[0]))
            for term in curved[0].args:
                yield from self._split(weight, rest * term, bound)
        elif isinstance(part, If) and not self.degree(part.args[0]):
            above = If(part.args[0], ONE, ZERO)
            yield from self._split(weight * above, part.args[1], bound)
            yield from self._split(weight * (1 - above), part.args[2], bound)
        elif isinstance(part, Sum):
            index = f"{root(part.index)}${len(bound)}"
            yield from self._split(weight, rename(part.body, {part.index: index}), (*bound, index))
        elif isinstance(part, Kink) and self.degree(ahead := part.args[0] - part.args[1]) < 2:
            # Kinks at one place count together, as a dear purchase and a cheap sale of the same thing do.
            factor, rest, moved = gap(ahead, self.reply.axes)
            kink = Larger(rename(rest, {new: old for old, new in moved.items()}), ZERO)
            yield from self._split(weight, part.args[1], bound)
            yield part.sign * abs(factor) * weight, kink, bound
        else:
            yield weight, part, bound


_terms = lru_cache(maxsize=256)(_Terms)


def each_member(
    reply: Reply, shape: tuple[int, ...], test: Callable[[Callable[[str], Any]], bool]
) -> np.ndarray:
    """Run a test of all members at once and, if it fails, of each. It gets a mask of the others, by copy."""
    passed = np.full(shape, test(lambda _: False))
    if not passed.all() and 1 < passed.size <= MAX_SINGLY:
        ranks = {name: len(at) - len(shape) for name, at in (reply.choices | reply.multipliers).items()}
        for at in np.ndindex(shape):
            others = np.ones(shape, bool)
            others[at] = False
            passed[at] = test(lambda name, mask=others: mask.reshape(*shape, *[1] * ranks[name]))  # type: ignore[misc]
    return passed


def proved(
    reply: Reply, solution: Values, box: Mapping[str, Range], units: Mapping[str, float] | None = None
) -> np.ndarray:
    """Tell for each member whether its problem is proved concave. `box` holds the bounds of each copy."""
    terms = _terms(reply)
    values = reply.held(solution, terms.quadratic.program)
    good = np.full(values.shape(reply.axes), terms.complete)
    ranges = Ranges(values, dict(box))
    for (part, bound), weight in terms.others.items():
        if not good.any():
            break
        axes = (*reply.axes, *bound)
        good &= reply.by_member(weighted(values.array(weight, axes), terms.curvature(part, axes, ranges))[0])
    if good.any() and terms.quadratic.links[1]:
        fixed = {name: (low == high).any() and low == high for name, (low, high) in box.items()}
        matrix = terms.quadratic.jacobian(values, any(map(np.any, fixed.values())))
        good &= each_member(
            reply,
            good.shape,
            lambda others: semidefinite(matrix, {n: fixed[n] | others(n) for n in box}, units=units),
        )
    return good
