"""Deciding an inequality over a whole box of parameters, by algebra and never by sampling.

Every formula is split into factors, so that only their signs matter. With one parameter and polynomial
factors, their real roots cut the range into pieces of constant sign, which is a complete method. Otherwise
the box is halved until enclosures of the factors settle each part, or a point fails, or the budget ends.
"""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import sympy

from loopcheck.ledger.enclosures import Box, Sign, rational_polynomial, signs
from loopcheck.limits import within

Point = dict[sympy.Symbol, sympy.Expr]
Signs = Mapping[sympy.Expr, Sign]
MAX_BOXES, MAX_CASES, SECONDS = 300, 3**6, 20.0
_ALLOWED = {">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}}


@dataclass(frozen=True)
class Decision:
    """`holds` is True if proved, False if it fails at `point`, and None if algebra did not settle it."""

    holds: bool | None
    how: str
    point: Point | None = None


@dataclass(frozen=True)
class _Test:
    """A product of powers, and the signs that it is allowed."""

    powers: tuple[tuple[sympy.Expr, int], ...]
    allowed: set[int]

    def passes(self, case: Signs) -> bool | None:
        """Judge it from its factors' signs. None where it is undefined."""
        found = [(case[factor], power) for factor, power in self.powers]
        if any(sign is None or (sign == 0 and power < 0) for sign, power in found):
            return None
        return math.prod((sign or 0) ** abs(power) for sign, power in found) in self.allowed


def _test(formula: sympy.Expr, relation: str) -> _Test:
    powers = []
    for each in sympy.Mul.make_args(sympy.factor(formula)):
        base, power = each.as_base_exp() if each.as_base_exp()[1].is_Integer else (each, 1)
        scale, base = base.primitive() if base.is_Add else (sympy.S.One, base)
        if base.could_extract_minus_sign():  # one spelling, so that two tests share the factor
            scale, base = -scale, -base
        powers += [(sympy.sign(scale), int(power)), (base, int(power))]
    return _Test(tuple(powers), _ALLOWED[relation])


def _exact(formula: sympy.Basic) -> sympy.Basic:
    return formula.xreplace({each: sympy.Rational(str(each)) for each in formula.atoms(sympy.Float)})


def _signs_at(factors: Iterable[sympy.Expr], point: Point) -> Signs:
    def sign(value: sympy.Expr) -> Sign:
        return 1 if value.is_positive else -1 if value.is_negative else 0 if value.is_zero else None

    return {factor: sign(factor.xreplace(point)) for factor in factors}


def _short_between(low: sympy.Expr, high: sympy.Expr) -> sympy.Rational:
    """A decimal of few digits strictly between two real numbers."""
    tries = (sympy.Rational(str(((low + high) / 2).evalf(digits))) for digits in itertools.count(2))
    return next(each for each in tries if low < each < high)


def _cells(factors: Sequence[sympy.Expr], box: Box) -> Iterator[tuple[Point, Signs]]:
    """Yield a point of each piece between the factors' roots, then the ends and roots, with their signs."""
    [(symbol, (low, high))] = box.items()
    roots = {f: {r for r in sympy.real_roots(f) if low <= r <= high} for f in factors if f.free_symbols}
    cuts = sorted({low, high}.union(*roots.values()))
    inner = [{symbol: _short_between(*pair)} for pair in itertools.pairwise(cuts)]
    cases = [_signs_at(factors, point) for point in inner]
    yield from zip(inner, cases, strict=True)
    for cut, beside in zip(cuts, [*cases, cases[-1]], strict=True):
        yield {symbol: cut}, {**beside, **{factor: 0 for factor in roots if cut in roots[factor]}}


def _decide(formula: sympy.Expr, box: Box, strict: bool, given: Sequence[sympy.Basic]) -> Decision:
    claim = _test(formula, ">" if strict else ">=")
    limits = [_test(each.lhs - each.rhs, each.rel_op) for each in given]
    factors = list({factor: 0 for test in (claim, *limits) for factor, _ in test.powers})

    def fails(case: Signs) -> bool:
        return claim.passes(case) is False and all(each.passes(case) for each in limits)

    def safe(case: Signs) -> bool:
        return bool(claim.passes(case)) or any(each.passes(case) is False for each in limits)

    if len(box) == 1 and all(f.is_Rational or rational_polynomial(f) is not None for f in factors):
        doubtful = [(point, case) for point, case in _cells(factors, box) if not safe(case)]
        if failing := [point for point, case in doubtful if fails(case)]:
            return Decision(False, "by the exact roots of its factors", failing[0])
        if doubtful:
            return Decision(None, "it is undefined at a point of the range")
        return Decision(True, "by the exact roots of its factors")
    pending = deque([(box, {factor: {-1, 0, 1, None} for factor in factors})])
    for count in range(1, MAX_BOXES):
        part, known = pending.popleft()
        known = {f: can & signs(f, part) if len(can) > 1 else can for f, can in known.items()}
        cases = (dict(zip(known, case, strict=True)) for case in itertools.product(*known.values()))
        if math.prod(map(len, known.values())) > MAX_CASES or not all(map(safe, cases)):
            for point in _probes(part, corners=count == 1):
                if fails(_signs_at(factors, point)):
                    return Decision(False, "by exact evaluation", point)
            if not (free := [s for s in part if any(f.has(s) for f in known if len(known[f]) > 1)]):
                break
            widest = max(free, key=lambda s: (part[s][1] - part[s][0]) / (box[s][1] - box[s][0]))
            middle = sum(part[widest]) / 2
            pending += [({**part, widest: tuple(sorted((end, middle)))}, known) for end in part[widest]]
        if not pending:
            return Decision(True, "by the signs of its factors" + f" on {count} parts" * (count > 1))
    return Decision(None, "the signs of its factors did not settle it")


def _probes(box: Box, *, corners: bool) -> Iterator[Point]:
    yield {symbol: sum(ends) / 2 for symbol, ends in box.items()}
    if corners:
        every = itertools.islice(itertools.product(*box.values()), 64)
        yield from (dict(zip(box, corner, strict=True)) for corner in every)


def decide(formula: sympy.Expr, box: Box, *, strict: bool, given: Iterable[sympy.Basic] = ()) -> Decision:
    """Decide whether `formula` is positive, or if not `strict` at least 0, where `given` holds in `box`."""
    ends = {
        symbol: (sympy.Rational(str(low)), sympy.Rational(str(high))) for symbol, (low, high) in box.items()
    }
    fixed = {symbol: low for symbol, (low, high) in ends.items() if low == high}
    formula, *limits = (_exact(sympy.S.One * formula).subs(fixed), *(_exact(g).subs(fixed) for g in given))
    if any(each is sympy.false for each in limits):
        return Decision(None, "its conditions hold nowhere in the range")
    limits = [each for each in limits if each is not sympy.true]
    used = set().union(*(each.free_symbols for each in (formula, *limits)))
    ranges = {symbol: ends[symbol] for symbol in sorted(used, key=str)}
    try:
        found = within(SECONDS, lambda: _decide(formula, ranges, strict, limits))
    except TimeoutError:
        return Decision(None, f"algebra did not settle it in {SECONDS:g} s")
    if found.point is None:
        return found
    return Decision(False, found.how, next(_probes(ends, corners=False)) | found.point)


def rises(
    formula: sympy.Expr, symbol: sympy.Symbol, box: Box, *, strict: bool, given: Iterable[sympy.Basic] = ()
) -> Decision:
    """Decide whether `formula` rises with `symbol`, or if not `strict` never falls.

    This is about each stretch on which `given` holds, and says nothing of a jump from one to the next.
    """
    slope, limits = sympy.diff(formula, symbol), list(given)
    weak = decide(slope, box, strict=False, given=limits)
    if not (strict and weak.holds) or (firm := decide(slope, box, strict=True, given=limits)).holds:
        return weak
    if firm.point is not None:
        others = {each: value for each, value in firm.point.items() if each != symbol}
        if same(slope.subs(others), sympy.S.Zero):
            return Decision(False, "it is flat there", firm.point)
    if slope.is_rational_function(symbol):  # which is flat on a stretch only if it is flat everywhere
        apart = [each for each in limits if not each.has(symbol)]
        for value in (*box[symbol], sum(box[symbol]) / 2):
            if decide(slope, {**box, symbol: (value, value)}, strict=True, given=apart).holds:
                return weak
    return Decision(None, "it never falls, but a flat stretch was not ruled out")


def same(first: sympy.Expr, second: sympy.Expr) -> bool | None:
    """Say whether two formulas are identical. Only for rational functions is the answer ever False."""
    gap = _exact(first - second)
    try:
        if within(SECONDS, lambda: sympy.cancel(sympy.together(gap))) == 0:
            return True
        if all(rational_polynomial(each) is not None or each.is_Rational for each in gap.as_numer_denom()):
            return False
        return True if within(SECONDS, lambda: sympy.simplify(gap)) == 0 else None
    except TimeoutError:
        return None
