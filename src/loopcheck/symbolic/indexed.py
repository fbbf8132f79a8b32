"""Formulas for a typical member of each family, and their derivatives.

A reference is a plain symbol such as ``q[i,j]``. An index is its set's name, perhaps followed by marks:
``i`` and ``i'`` run over the same members. A label is its position in the set, counted from 1.
An index may be shifted, as in ``t-1``. Beyond the ends such a reference means nothing, so it always stands in
an `If` on `inside`.
The chain rule works on these formulas, so its work does not grow with the sets.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy

from loopcheck.errors import Place
from loopcheck.inputs.formulas import split_member
from loopcheck.symbolic.functions import If, Special

Indices = tuple[str, ...]
SAME = "="  # the family that is 1 where its two indices agree, and 0 elsewhere
INSIDE = "in "  # with a set's name: the family that is 1 where a shifted index is a member, and else 0
ZERO, ONE = sympy.S.Zero, sympy.S.One
remembered = lru_cache(maxsize=2**14)
Entry = tuple[sympy.Symbol, Indices]  # a reference, and the indices of the sums around it
Partials = dict[Entry, sympy.Expr]
Lift = Callable[[sympy.Expr, frozenset[str]], sympy.Symbol | None]


class Sum(sympy.Expr):
    """A formula added up over one index. Make one with `total`."""

    is_commutative = True

    @property
    def index(self) -> str:
        """The index, which means nothing outside the sum."""
        return str(self.args[0].name)

    @property
    def body(self) -> sympy.Expr:
        """What is added up."""
        return self.args[1]


class Kink(sympy.Expr):
    """The larger (`sign` 1) or the smaller (-1) of two formulas. It costs far less to build than Max."""

    is_commutative = True
    sign = 1


class Larger(Kink):
    """The larger of two formulas."""


class Smaller(Kink):
    """The smaller of two formulas."""

    sign = -1


class Step(sympy.Expr):
    """1 where a formula is above zero, 0 where it is below, and a half at zero."""

    is_commutative = True


def ref(name: str, indices: Iterable[str] = ()) -> sympy.Symbol:
    """Return the reference to a family at some indices or labels."""
    inside = ",".join(indices)
    return sympy.Symbol(f"{name}[{inside}]" if inside else name)


@remembered
def parts(symbol: sympy.Symbol) -> tuple[str, Indices]:
    """Return a reference's family and indices."""
    return split_member(symbol.name)


@remembered
def root(index: str) -> str:
    """Return the set over which an index runs."""
    return re.split(r"\W", index, maxsplit=1)[0]


def is_label(index: str) -> bool:
    """Tell a label from an index."""
    return index[0].isdigit()


@remembered
def unshifted(index: str) -> tuple[str, int]:
    """Return ``t-1`` as ``("t", -1)``."""
    found = re.fullmatch(r"(.+)([-+][0-9]+)", index)
    return (found[1], int(found[2])) if found else (index, 0)


def shifted(index: str, steps: int) -> str:
    """Return an index or a label some steps on. Every label before the first is 0."""
    base, shift = unshifted(index)
    if is_label(base):
        return str(max(int(base) + steps, 0))
    return f"{base}{shift + steps:+d}" if shift + steps else base


def renamed(index: str, changes: Mapping[str, str]) -> str:
    """Return an index, which may be shifted, with another in its place."""
    base, shift = unshifted(index)
    return shifted(changes[base], shift) if base in changes else index


def inside(index: str, formal: str) -> sympy.Symbol:
    """Return what is 1 if a shifted index is still a member of the set of `formal`, and else 0."""
    return ref(INSIDE + root(formal), [index])


def unused(index: str, taken: Iterable[str]) -> str:
    """Return the plainest index over the same set that is not taken."""
    name, others = root(index), set(taken)
    while name in others:
        name += "'"
    return name


def plainest(indices: Iterable[str]) -> dict[str, str]:
    """Map some indices to the plainest distinct ones over the same sets."""
    found: dict[str, str] = {}
    for index in indices:
        found[index] = unused(index, found.values())
    return found


def same(first: str, second: str) -> sympy.Expr:
    """Return Kronecker's delta."""
    if unshifted(first)[0] == unshifted(second)[0] or (is_label(first) and is_label(second)):
        return ONE if first == second else ZERO
    return ref(SAME, sorted((first, second)))


@remembered
def free(formula: sympy.Expr) -> frozenset[str]:
    """Return the indices that a formula leaves open."""
    if formula.is_Symbol:
        return frozenset(unshifted(index)[0] for index in parts(formula)[1] if not is_label(index))
    if isinstance(formula, Sum):
        return free(formula.body) - {formula.index}
    return frozenset().union(*map(free, formula.args))


@remembered
def references(formula: sympy.Expr) -> frozenset[sympy.Symbol]:
    """Return the references in a formula, also those inside its sums."""
    if formula.is_Symbol:
        return frozenset([formula])
    return frozenset().union(*map(references, inner(formula)))


@remembered
def names(formula: sympy.Expr) -> frozenset[str]:
    """Return the families that a formula names."""
    return frozenset(parts(symbol)[0] for symbol in references(formula))


@remembered
def length(formula: sympy.Expr) -> int:
    """Return the number of parts of a formula, counting each as often as it occurs."""
    return 1 + sum(map(length, inner(formula)))


def inner(formula: sympy.Expr) -> tuple[Any, ...]:
    """Return the formulas directly inside one."""
    return (formula.body,) if isinstance(formula, Sum) else formula.args


@lru_cache(maxsize=256)
def pieces(formula: sympy.Expr) -> tuple[sympy.Expr, ...]:
    """Return a formula and every distinct formula inside it, outer ones first."""
    found, seen = [formula], {formula}
    for part in found:
        new = [each for each in dict.fromkeys(inner(part)) if each not in seen]
        seen.update(new)
        found += new
    return tuple(found)


def total(index: str, body: sympy.Expr) -> sympy.Expr:
    """Return a sum with its constant factors outside, and in one spelling whatever its index was called."""
    if body is ZERO:
        return ZERO
    factors = sympy.Mul.make_args(body)
    within = [each for each in factors if index in free(each)]
    for each in within:
        if each.is_Symbol and parts(each)[0] == SAME:
            own, other = sorted(parts(each)[1], key=lambda at: unshifted(at)[0] != index)
            only = shifted(other, -unshifted(own)[1])
            term = rename(body, {index: only})
            return term if own == index and not unshifted(other)[1] else If(inside(only, index), term, ZERO)
    summed = body if len(within) == len(factors) else sympy.Mul(*within)
    name = unused(index, free(summed) - {index})
    outside = [each for each in factors if index not in free(each)]
    return sympy.Mul(*outside, Sum(sympy.Symbol(name), rename(summed, {index: name})))


def totals(indices: Iterable[str], body: sympy.Expr) -> sympy.Expr:
    """Return a sum over several indices, the first of them innermost."""
    for index in indices:
        body = total(index, body)
    return body


def rename(formula: sympy.Expr, changes: Mapping[str, str]) -> sympy.Expr:
    """Put other indices or labels in for a formula's open indices, all at once."""
    wanted = tuple((old, changes[old]) for old in sorted(free(formula)) if changes.get(old, old) != old)
    return _renamed(formula, wanted) if wanted else formula


@remembered
def _renamed(formula: sympy.Expr, wanted: tuple[tuple[str, str], ...]) -> sympy.Expr:
    changes = dict(wanted)
    if formula.is_Symbol:
        name, indices = parts(formula)
        moved = [renamed(index, changes) for index in indices]
        return same(*moved) if name == SAME else ref(name, moved)
    if isinstance(formula, Sum):
        index = unused(formula.index, (unshifted(changes.get(each, each))[0] for each in free(formula)))
        return Sum(sympy.Symbol(index), rename(formula.body, changes | {formula.index: index}))
    return formula.func(*(rename(each, changes) for each in formula.args))


def rewrite(
    formula: sympy.Expr,
    touched: frozenset[str] | set[str],
    replace: Callable[[str, Indices], sympy.Expr],
    add_up: Callable[[str, sympy.Expr], sympy.Expr] = total,
) -> sympy.Expr:
    """Replace each reference to one of the families `touched`."""
    done: dict[sympy.Expr, sympy.Expr] = {}

    def visit(part: sympy.Expr) -> sympy.Expr:
        if part not in done:
            if names(part).isdisjoint(touched):
                done[part] = part
            elif part.is_Symbol:
                done[part] = replace(*parts(part))
            elif isinstance(part, Sum):
                done[part] = add_up(part.index, visit(part.body))
            else:
                done[part] = part.func(*map(visit, part.args))
        return done[part]

    return visit(formula)


@dataclass(frozen=True, eq=False)
class Family:
    """A name with one member for each choice of its indices."""

    name: str
    indices: Indices
    place: Place

    @property
    def symbol(self) -> sympy.Symbol:
        """The reference to its typical member."""
        return ref(self.name, self.indices)

    @property
    def formulas(self) -> list[sympy.Expr]:
        """All the formulas that were stated for it."""
        found = [each for each in vars(self).values() if isinstance(each, sympy.Expr)]
        return found + [side for left, _, right in getattr(self, "where", ()) for side in (left, right)]


@dataclass(frozen=True, eq=False)
class Definition(Family):
    """A named formula. Agents see through it, unless it is `given`."""

    formula: sympy.Expr
    given: bool = False

    def at(self, indices: Indices) -> sympy.Expr:
        """Return the formula at other indices or labels."""
        return rename(self.formula, dict(zip(self.indices, indices, strict=True)))


def dependents(definitions: Mapping[str, Definition], seeds: Collection[str]) -> frozenset[str]:
    """Return `seeds` and every definition that uses one, however indirectly."""
    found = set(seeds)
    while more := {n for n, each in definitions.items() if n not in found and names(each.formula) & found}:
        found |= more
    return frozenset(found)


def inlined(formula: sympy.Expr, definitions: Mapping[str, Definition]) -> sympy.Expr:
    """Write out these definitions wherever a formula uses them."""
    return rewrite(formula, set(definitions), lambda name, at: inlined(definitions[name].at(at), definitions))


class Slopes:
    """Differentiates by the families `leaves`, seeing through `definitions`.

    The change in a formula is the sum, over each entry and its indices, of the entry's partial times the
    change in its reference. `weight` gives the share of a kink's slope that comes from its first formula,
    from how far that one is ahead. `lift` may name a sum or a reference as an unknown of its own.
    """

    def __init__(
        self,
        definitions: Mapping[str, Definition],
        leaves: Collection[str],
        weight: Callable[[sympy.Expr], sympy.Expr] = Step,
        lift: Lift | None = None,
    ) -> None:
        self.definitions, self.leaves, self.weight, self.lift = definitions, leaves, weight, lift
        self.moved = dependents(definitions, leaves)
        self._known: dict[tuple[sympy.Expr, frozenset[str]], Partials] = {}

    def of(self, formula: sympy.Expr, context: frozenset[str] = frozenset()) -> Partials:
        """Return a formula's partials. `context` holds the indices that are open around it."""
        if names(formula).isdisjoint(self.moved):
            return {}
        key = (formula, context if self.lift else frozenset())
        if key not in self._known:
            self._known[key] = self._of(formula, context)
        return self._known[key]

    def _of(self, part: sympy.Expr, context: frozenset[str]) -> Partials:
        if part.is_Symbol and parts(part)[0] not in self.leaves:
            name, indices = parts(part)
            return self.of(self.definitions[name].at(indices), context)
        if part.is_Symbol or isinstance(part, Sum):
            lifted = self.lift(part, context) if self.lift else None
            if lifted is not None or part.is_Symbol:
                return {(part if lifted is None else lifted, ()): ONE}
            found = {}
            for (symbol, bound), partial in self.of(part.body, context | {part.index}).items():
                moved = {part.index: f"{root(part.index)}#{len(bound)}"}
                found[rename(symbol, moved), (*bound, moved[part.index])] = rename(partial, moved)
            return found
        if isinstance(part, If):  # the slope of each branch; whoever meets a jump must not rely on slopes
            gap, (above, otherwise) = part.args[0], (self.of(each, context) for each in part.args[1:])
            return {e: part.func(gap, above.get(e, ZERO), otherwise.get(e, ZERO)) for e in above | otherwise}
        terms: dict[Entry, list[sympy.Expr]] = {}
        for position, argument in enumerate(part.args):
            if partials := self.of(argument, context):
                outer = self._outer(part, position)
                for entry, partial in partials.items():
                    terms.setdefault(entry, []).append(partial if outer is ONE else outer * partial)
        added = {entry: sympy.Add(*each) for entry, each in terms.items()}
        return {entry: partial for entry, partial in added.items() if partial != 0}

    def _outer(self, part: sympy.Expr, position: int) -> sympy.Expr:
        """Return the slope of a formula in one of its arguments."""
        if part.is_Add:
            return ONE
        if part.is_Mul:
            return sympy.Mul(*part.args[:position], *part.args[position + 1 :])
        if part.is_Pow:
            return part * sympy.log(part.base) if position else part.exp * part.base ** (part.exp - 1)
        if isinstance(part, Kink):
            share = self.weight(part.sign * (part.args[0] - part.args[1]))
            return 1 - share if position else share
        if isinstance(part, Step):
            return sympy.S.Zero
        if isinstance(part, Special):
            return part.fdiff(position + 1)
        return part if isinstance(part, sympy.exp) else 1 / part.args[0]


def gradient(
    entries: Iterable[tuple[Entry, sympy.Expr]], wanted: sympy.Symbol, outer: Mapping[str, str]
) -> sympy.Expr:
    """Return the slope in the member `wanted`. `outer` renames the indices that the formula left open."""
    (name, target), terms = parts(wanted), []
    for (symbol, bound), partial in entries:
        if parts(symbol)[0] != name:
            continue
        changes, matches, reached = dict(outer), [], []
        for index, own in zip(parts(symbol)[1], target, strict=True):
            base, shift = unshifted(index)
            if base in bound and base not in changes:
                changes[base] = shifted(own, -shift)
                reached += [inside(changes[base], base)] if shift else []
            else:
                matches.append(same(renamed(index, changes), own))
        term = totals([i for i in bound if i not in changes], sympy.Mul(*matches, rename(partial, changes)))
        terms.append(If(sympy.Mul(*reached), term, ZERO))
    return sympy.Add(*terms)


def gap(ahead: sympy.Expr, kept: Indices) -> tuple[sympy.Expr, sympy.Expr, dict[str, str]]:
    """Spell the gap between a kink's formulas one way, whatever its scale, its sign and its other indices.

    Returns the factor taken out, what is left, and the new name of each index that is not `kept`.
    """
    moved = {index: f"{root(index)}~{n}" for n, index in enumerate(sorted(free(ahead) - set(kept)))}
    factor, rest = rename(ahead, moved).as_content_primitive()
    return (-factor, -rest, moved) if rest.could_extract_minus_sign() else (factor, rest, moved)
