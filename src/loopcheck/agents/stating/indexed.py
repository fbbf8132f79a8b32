"""Formulas for a typical member of each family.

A reference is a plain symbol such as ``q[i,j]``. An index is its set's name, perhaps followed by marks:
``i`` and ``i'`` run over the same members. A label is its position in the set, counted from 1.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import sympy

from loopcheck.inputs.formulas import split_member

Indices = tuple[str, ...]
SAME = "="  # the family that is 1 where its two indices agree, and 0 elsewhere
ZERO, ONE = sympy.S.Zero, sympy.S.One
remembered = lru_cache(maxsize=2**14)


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
    if first == second or (is_label(first) and is_label(second)):
        return ONE if first == second else ZERO
    return ref(SAME, sorted((first, second)))


@remembered
def free(formula: sympy.Expr) -> frozenset[str]:
    """Return the indices that a formula leaves open."""
    if formula.is_Symbol:
        return frozenset(index for index in parts(formula)[1] if not is_label(index))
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


def inner(formula: sympy.Expr) -> tuple[Any, ...]:
    """Return the formulas directly inside one."""
    return (formula.body,) if isinstance(formula, Sum) else formula.args


def pieces(formula: sympy.Expr) -> list[sympy.Expr]:
    """Return a formula and every distinct formula inside it, outer ones first."""
    found, seen = [formula], {formula}
    for part in found:
        new = [each for each in dict.fromkeys(inner(part)) if each not in seen]
        seen.update(new)
        found += new
    return found


def total(index: str, body: sympy.Expr) -> sympy.Expr:
    """Return a sum with its constant factors outside, and in one spelling whatever its index was called."""
    if body is ZERO:
        return ZERO
    factors = sympy.Mul.make_args(body)
    inside = [each for each in factors if index in free(each)]
    for each in inside:
        if each.is_Symbol and parts(each)[0] == SAME:
            (other,) = set(parts(each)[1]) - {index}
            return rename(body, {index: other})
    summed = body if len(inside) == len(factors) else sympy.Mul(*inside)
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
        moved = [changes.get(index, index) for index in indices]
        return same(*moved) if name == SAME else ref(name, moved)
    if isinstance(formula, Sum):
        index = unused(formula.index, (changes.get(each, each) for each in free(formula)))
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
