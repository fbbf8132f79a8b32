"""A typed formula as exact cases: each side of each kink, with the condition under which it counts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy

from loopcheck.symbolic import algebra
from loopcheck.symbolic.algebra import (
    GENERATORS,
    ONE,
    ROOT,
    SQRT,
    ZERO,
    NotAlgebraicError,
    OutOfBudgetError,
    Ratio,
)
from loopcheck.symbolic.conditions import FALSE, NIL, TRUE, Atom, Condition, compare, every, some
from loopcheck.symbolic.decisions import Decider, Oracle
from loopcheck.symbolic.functions import If, Provided, Reciprocal, Solved

MAX_CASES = 256


class Case(NamedTuple):
    """A value, and where it counts. Cases overlap on a kink, not at a jump, and omit what is undefined."""

    where: Condition
    value: Ratio


Meaning = Callable[[str], Sequence[Case]]


def algebraic(ratio: Ratio) -> bool:
    """Say whether it holds nothing but arithmetic and roots."""
    inside = (GENERATORS[name] for name in ratio.generators)
    return all(each.kind in (SQRT, ROOT) and all(map(algebraic, each.arguments)) for each in inside)


def combinations(
    lists: Iterable[Sequence[Case]], oracle: Oracle
) -> list[tuple[Condition, tuple[Ratio, ...]]]:
    """Return each way to take one case from every list, with the condition that all of them count."""
    found: list[tuple[Condition, tuple[Ratio, ...]]] = [(TRUE, ())]
    for cases in lists:
        joined = ((where & case.where, (*values, case.value)) for where, values in found for case in cases)
        forks = len(found) > 1 and len(cases) > 1
        found = [each for each in joined if each[0] != FALSE and (not forks or oracle.possible(each[0]))]
        if len(found) > MAX_CASES:
            raise OutOfBudgetError
    return found


def _raised(base: Ratio, exponent: Ratio) -> Iterator[Case]:
    value = exponent.rational
    if value is None:
        domain = compare(base, ">")
        if (vanishes := compare(base, "=") & compare(exponent, ">")) != FALSE:
            yield Case(vanishes, ZERO)
    else:
        domain = compare(base, ">=") if value.q > 1 else TRUE
        domain &= compare(base, "!=") if value < 0 else TRUE
    if domain != FALSE:
        yield Case(domain, algebra.power(base, exponent))


def _applied(formula: sympy.Expr, values: Sequence[Ratio], oracle: Oracle) -> Iterable[Case]:
    """Return the cases of a formula's outermost operation on these values."""
    if isinstance(formula, sympy.Add | sympy.Mul):
        return [Case(TRUE, sum(values, ZERO) if formula.is_Add else math.prod(values, start=ONE))]
    if isinstance(formula, sympy.Pow):
        return _raised(*values)
    if isinstance(formula, sympy.Max | sympy.Min | sympy.Abs):
        values = [values[0], -values[0]] if isinstance(formula, sympy.Abs) else list(dict.fromkeys(values))
        relation = "<=" if isinstance(formula, sympy.Min) else ">="
        return [Case(every(compare(each, relation, other) for other in values), each) for each in values]
    if isinstance(formula, sympy.exp):
        return [Case(TRUE, algebra.exp(values[0]))]
    if isinstance(formula, sympy.log):
        return [Case(compare(values[0], ">"), algebra.log(values[0]))]
    if isinstance(formula, Solved):
        return formula.cases(values, oracle)
    if isinstance(formula, Reciprocal):
        return _raised(values[0], -ONE)
    if isinstance(formula, Provided):
        return [Case(compare(values[0], ">"), ONE)]
    raise NotAlgebraicError


def _needed(cases: list[Case], oracle: Oracle) -> list[Case]:
    """Drop each case that holds only on a border, where others give the same value."""
    kept = list(cases)
    for case in cases if isinstance(oracle, Decider) else ():
        if any(isinstance(each, Atom) and each.signs == NIL for each in case.where.conjuncts):
            others = [each for each in kept if each is not case]
            if not oracle.possible(case.where & ~some(each.where for each in others)):
                kept = others
    return kept


def cases_of(formula: sympy.Expr, meaning: Meaning, oracle: Oracle) -> list[Case]:
    """Split a formula at its kinks, given the cases of each name in it."""
    done: dict[sympy.Basic, list[Case]] = {}

    def branches(choice: If) -> Iterator[Case]:
        for gap in split(choice.args[0]):
            for relation, branch in zip((">", "<="), choice.args[1:], strict=True):
                side = oracle.reduced(gap.where & compare(gap.value, relation))
                if side != FALSE and oracle.possible(side):
                    yield from (Case(side & each.where, each.value) for each in split(branch))

    def split(part: sympy.Expr) -> list[Case]:
        if part in done:
            return done[part]
        if part.is_Symbol:
            return list(meaning(part.name))
        if part.is_Rational or part.is_Float:
            return [Case(TRUE, algebra.number(Fraction(str(part))))]
        if part == sympy.E:
            return [Case(TRUE, algebra.exp(ONE))]
        if part is sympy.nan:
            return []
        if isinstance(part, If):
            found = list(branches(part))
        else:
            found = [
                Case(oracle.reduced(where & case.where), case.value)
                for where, values in combinations(map(split, part.args), oracle)
                for case in _applied(part, values, oracle)
            ]
        found = [e for e in found if e.where != FALSE and (len(found) < 2 or oracle.possible(e.where))]
        done[part] = _needed(found, oracle)
        return done[part]

    sides = (each for case in split(formula) for each in unsigned(case.where, [case.value], oracle))
    return [Case(where, value) for where, (value,) in sides]


def _absolute_values(ratios: Iterable[Ratio]) -> Iterator[tuple[str, Ratio]]:
    """Yield each generator that is the root of a square, with what is squared."""
    for name in itertools.chain.from_iterable(each.generators for each in ratios):
        if GENERATORS[name].kind == SQRT:
            constant, found = algebra.factors(GENERATORS[name].arguments[0])
            if constant == 1 and len(found) == 1 and found[0][1] == 2:
                yield name, found[0][0]
        yield from _absolute_values(GENERATORS[name].arguments)


def unsigned(
    where: Condition, values: list[Ratio], oracle: Oracle
) -> Iterator[tuple[Condition, list[Ratio]]]:
    """Split some values by the sign of each absolute value that a square root has left in them."""
    for name, inner in _absolute_values(values):
        for side in (inner, -inner):
            if oracle.possible(own := where & oracle.reduced(compare(side, ">="))):
                yield from unsigned(own, [each.put({name: side}) for each in values], oracle)
        return
    yield where, values
