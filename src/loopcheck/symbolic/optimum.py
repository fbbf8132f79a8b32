"""The exact maximum of a piecewise formula over some variables, as a function of the others.

Variables are taken one at a time. Along one, the best value lies where the slope is 0, on a border, or is
only neared: at an open end, or far out. Each of these is a candidate, with the condition under which it
counts. When no variable is left, a candidate is the maximum where no other is higher. Nothing is assumed of
concavity, and no constraint qualification is needed. This follows Weispfenning, "Simulation and optimization
by quantifier elimination", Journal of Symbolic Computation 24 (1997).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

from loopcheck.symbolic.algebra import GENERATORS, ONE, SQRT, ZERO, OutOfBudgetError, Ratio, factors, variable
from loopcheck.symbolic.conditions import (
    FALSE,
    NIL,
    NOT_NEGATIVE,
    NOT_POSITIVE,
    POSITIVE,
    TRUE,
    Atom,
    Condition,
    compare,
    defined,
    every,
    mirrored,
    sign,
    some,
)
from loopcheck.symbolic.decisions import EFFORT, Decider, Guide, Oracle
from loopcheck.symbolic.equations import (
    UnsolvedError,
    equations_in,
    extended,
    norm,
    vanishing,
    without,
    zeros,
)
from loopcheck.symbolic.piecewise import Case, unsigned

MAX_CANDIDATES = 600


class Reach(Enum):
    """Whether some choice gives a candidate's value, only nears it, or passes every value."""

    ATTAINED, NEARED, UNBOUNDED = range(3)


@dataclass(frozen=True)
class Candidate:
    """A value of the objective, where it counts, and the `moves` that give it.

    Attributes
    ----------
    loose
        The variables on which the value does not depend here. They stay in `where`.
    unsolved
        Why some variables could not be taken out. Such a candidate must be shown never to be the best.
    piece
        The position of the piece that it comes from.
    """

    where: Condition
    value: Ratio
    moves: Mapping[str, Ratio] = field(default_factory=dict)
    reach: Reach = Reach.ATTAINED
    loose: tuple[str, ...] = ()
    unsolved: str = ""
    piece: int = 0


def _placed(candidate: Candidate, name: str, case: Case, oracle: Oracle) -> Iterator[Candidate]:
    """Give a variable a value, if that is feasible."""
    step = {name: case.value}
    if case.where == FALSE or not oracle.possible(
        where := oracle.reduced(case.where & candidate.where.put(step))
    ):
        return
    moves = extended(candidate.moves, step) if candidate.reach is Reach.ATTAINED else {}
    yield from _unsigned(
        replace(candidate, where=where, value=candidate.value.put(step), moves=moves), oracle
    )


def _unsigned(candidate: Candidate, oracle: Oracle) -> Iterator[Candidate]:
    for where, (value, *moves) in unsigned(
        candidate.where, [candidate.value, *candidate.moves.values()], oracle
    ):
        yield replace(
            candidate, where=where, value=value, moves=dict(zip(candidate.moves, moves, strict=True))
        )


def _at_zeros(
    candidate: Candidate, name: str, of: Ratio, test: Condition, oracle: Oracle
) -> Iterator[Candidate]:
    """Yield the candidates at which `of` is 0 and the `test` of a maximum is met."""
    tested = replace(candidate, where=candidate.where & oracle.reduced(test))
    if tested.where == FALSE:
        return
    try:
        cases = list(zeros(of, name, oracle))
    except UnsolvedError as error:
        if oracle.possible(where := tested.where & compare(of, "=")):
            yield replace(candidate, where=where, unsolved=str(error))
        return
    for case in cases:
        yield from _placed(tested, name, case, oracle)


def _radicands(ratio: Ratio, name: str) -> Iterator[Ratio]:
    for generator in (GENERATORS[each] for each in ratio.through(name)):
        if generator.kind == SQRT:
            yield generator.arguments[0]
            yield from _radicands(generator.arguments[0], name)


def _peaks(candidate: Candidate, name: str, slope: Ratio, oracle: Oracle) -> Iterator[Candidate]:
    """Yield the candidates at which the slope is 0 or has no value, or is 0 throughout."""
    radicands = list(_radicands(candidate.value, name))
    for factor, count in factors(slope.numerator)[1] if slope else ():
        if name in factor.variables:
            test = sign(factor.derivative(name) * (slope / factor), NOT_POSITIVE) if count == 1 else TRUE
            yield from _at_zeros(
                candidate, name, factor, compare(factor, "=") & test if radicands else test, oracle
            )
    for radicand in radicands:
        yield from _at_zeros(candidate, name, radicand, TRUE, oracle)
    flat = candidate.where & oracle.reduced(vanishing(norm(slope.numerator, name), name))
    if slope and radicands:
        if oracle.possible(flat):
            yield replace(candidate, where=flat, unsolved="an objective with a square root may be flat")
    elif candidate.reach is Reach.ATTAINED and oracle.possible(flat):
        yield replace(candidate, where=flat, loose=(*candidate.loose, name))


def _borders(candidate: Candidate, name: str, slope: Ratio, oracle: Oracle) -> Iterator[Candidate]:
    """Yield the candidates on a border, beyond which the value would rise."""
    if not slope:  # the loose candidate has these moves already; they only show where it counts
        candidate = replace(candidate, reach=max(candidate.reach, Reach.NEARED, key=lambda each: each.value))
    for atom in candidate.where.atoms:
        if atom.signs & NIL and name in atom.variables:
            outwards = atom.polynomial.derivative(name) * slope.numerator * slope.denominator
            test = TRUE if atom.signs == NIL else sign(outwards, mirrored(atom.signs))
            yield from _at_zeros(candidate, name, atom.polynomial, test, oracle)


def _ends(candidate: Candidate, name: str, slope: Ratio, oracle: Oracle) -> Iterator[Candidate]:
    """Yield the values that are neared at an open end of the variable's range, or far out."""
    strict = (each for each in candidate.where.atoms if not each.signs & NIL and name in each.variables)
    ends: list[Case] = []
    for polynomial in dict.fromkeys(each.polynomial for each in strict):
        try:
            ends += zeros(polynomial, name, oracle)
        except UnsolvedError as error:
            if oracle.possible(candidate.where.beside(name, 1) & compare(polynomial, "=")) or oracle.possible(
                candidate.where.beside(name, -1) & compare(polynomial, "=")
            ):
                yield replace(candidate, unsolved=str(error))
    inverse = f"1/{name}"
    for side in (1, -1):
        falling = candidate.where & sign(slope, NOT_POSITIVE if side > 0 else NOT_NEGATIVE)
        for end in ends:
            where = oracle.reduced(end.where & falling.beside(name, side, end.value))
            yield from _neared(candidate, where, candidate.value, (name, side, end.value), oracle)
        if (where := oracle.reduced(falling.far(name, -side))) != FALSE:
            value = candidate.value.put({name: ONE / variable(inverse)})
            yield from _neared(candidate, where, value, (inverse, -side, ZERO), oracle)


def _neared(
    candidate: Candidate, where: Condition, value: Ratio, approach: tuple[str, int, Ratio], oracle: Oracle
) -> Iterator[Candidate]:
    """Yield the limit of a value as a variable nears a point from one side, by l'Hôpital's rule."""
    name, _, point = approach
    reach = Reach.UNBOUNDED if candidate.reach is Reach.UNBOUNDED else Reach.NEARED
    above, below = value.numerator, value.denominator
    while oracle.possible(where):
        top, bottom = above.put({name: point}), below.put({name: point})
        if oracle.possible(finite := where & oracle.reduced(compare(bottom, "!="))):
            yield from _unsigned(Candidate(finite, top / bottom, reach=reach, piece=candidate.piece), oracle)
        where &= oracle.reduced(compare(bottom, "="))
        if where == FALSE:
            return
        pole = where & oracle.reduced(compare(top, "!=") & sign(value, POSITIVE).beside(*approach))
        if oracle.possible(pole):
            yield Candidate(pole, ZERO, reach=Reach.UNBOUNDED, piece=candidate.piece)
        where &= oracle.reduced(compare(top, "="))
        if value.through(name) and oracle.possible(where):
            yield replace(candidate, unsolved="the limit of a square root is needed")
            return
        above, below = above.derivative(name), below.derivative(name)
        if not below:
            return


def _next_variable(candidate: Candidate, names: Sequence[str]) -> str:
    def difficulty(name: str) -> tuple[int, ...]:
        value, atoms = candidate.value, candidate.where.atoms
        highest = max((atom.polynomial.degrees.get(name, 0) for atom in atoms), default=0)
        bent = bool(value.through(name)) or name in value.denominator.degrees
        degree = value.degrees.get(name, 0)
        # A variable's coefficient of its square should not hold another, or its sign splits the cases.
        tangled = degree > 0 and not value.coefficients(name)[-1].variables.isdisjoint(names)
        return bent, max(degree, 2), max(highest, 1), tangled, -degree

    return min(names, key=difficulty)


def _as_square(candidate: Candidate, name: str, oracle: Oracle) -> Case | None:
    """Write a variable in terms of the one square root that holds it, which leaves no root."""
    roots = [GENERATORS[each] for each in candidate.value.through(name)]
    if isinstance(oracle, Guide) or len(roots) != 1 or roots[0].kind != SQRT:
        return None
    parts, root = roots[0].arguments[0].coefficients(name), variable(f"{name} root")
    if (
        len(parts) != 2
        or roots[0].arguments[0].through(name)
        or oracle.possible(candidate.where & compare(parts[1], "="))
    ):
        return None
    return Case(compare(root, ">=") & compare(parts[1], "!="), (root * root - parts[0]) / parts[1])


def _candidates(candidate: Candidate, names: Sequence[str], oracle: Oracle) -> Iterator[Candidate]:
    """Take out these variables. The best of what is yielded is the best of the candidate."""
    if not names or candidate.unsolved:
        yield candidate
        return
    equations = [
        pair for pair in equations_in(candidate.where, names) if pair[0].polynomial.degrees.get(pair[1]) == 1
    ]
    name = equations[0][1] if equations else _next_variable(candidate, names)
    rest = [each for each in names if each != name]
    if root := _as_square(candidate, name, oracle):
        for each in _placed(candidate, name, root, oracle):
            for found in _candidates(each, [*rest, f"{name} root"], oracle):
                yield replace(
                    found, moves={key: v for key, v in found.moves.items() if key != f"{name} root"}
                )
        return
    if equations := equations_in(candidate.where, [name]):
        atom = equations[0][0]
        idle = without(candidate.where, atom) & oracle.reduced(vanishing(atom.polynomial, name))
        if not atom.polynomial.through(name) and oracle.possible(idle):
            yield from _candidates(replace(candidate, where=idle), names, oracle)
        steps: Iterable[Iterable[Candidate]] = [_at_zeros(candidate, name, atom.polynomial, TRUE, oracle)]
    else:
        slope = candidate.value.derivative(name)
        kinds = (_peaks, _borders) if isinstance(oracle, Guide) else (_peaks, _borders, _ends)
        steps = (kind(candidate, name, slope, oracle) for kind in kinds)
    seen: list[Candidate] = []
    for each in (each for step in steps for each in step):
        if candidate.loose and each.reach is not Reach.ATTAINED:
            continue  # a candidate with nothing loose nears the same value
        each = each if each.reach is Reach.ATTAINED else replace(each, moves={})
        if each not in seen:
            seen.append(each)
            yield from _candidates(each, rest, oracle)


def _listed(candidates: Iterable[Candidate]) -> list[Candidate]:
    found: list[Candidate] = []
    for each in candidates:
        found += [] if each in found else [each]
        if len(found) > MAX_CANDIDATES:
            raise OutOfBudgetError
    return found


class Piece(NamedTuple):
    """A part of the domain with one formula, the variables that range in it, and their other effects."""

    where: Condition
    value: Ratio
    names: Sequence[str]
    effects: Mapping[str, Ratio] = {}


def _ranges(parts: Sequence[Condition], names: Sequence[str]) -> list[Condition]:
    """Pick the conditions that bound one variable alone, if it has several."""
    alone = {name: [each for each in parts if each.variables.intersection(names) == {name}] for name in names}
    return [each for own in alone.values() if len(own) > 1 for each in own]


def _relaxed(piece: Piece, at: int, decider: Decider) -> tuple[list[Candidate], Condition] | None:
    """Maximise a piece under only those of its conditions that its candidates would otherwise break.

    Returns the candidates and the wider domain over which they are the maximum, or None if that saves
    nothing.
    """
    parts = [each for each in piece.where.conjuncts if each.variables.intersection(piece.names)]
    fixed = every(each for each in piece.where.conjuncts if each not in parts)
    around, curved = decider.within(fixed), piece.value.denominator.variables.intersection(piece.names)
    kept: list[Condition] = [each for each in parts if isinstance(each, Atom) and each.signs == NIL]
    kept += [each for each in _ranges(parts, piece.names) if each.variables & curved and each not in kept]
    while len(kept) < len(parts):
        wider, found = every([around.reduced(defined(piece.value)), *kept]), []
        for each in _candidates(Candidate(wider, piece.value, piece=at), piece.names, around):
            if each.reach is not Reach.ATTAINED or each.loose or each.unsolved:
                if not (more := [part for part in _ranges(parts, piece.names) if part not in kept]):
                    return None
                break
            found.append(each)
        else:
            left = (part for part in parts if part not in kept)
            more = [
                part for part in left if any(around.possible(e.where & ~part.put(e.moves)) for e in found)
            ]
            if not more:
                return [replace(each, where=fixed & each.where) for each in found], fixed & wider
        kept += more
    return None


def _outdone(piece: Piece, by: Piece, peaks: Sequence[Candidate], wider: Condition, decider: Decider) -> bool:
    """Say whether a piece is proved to lie under another, which has these `peaks` over the `wider` domain."""
    if list(piece.names) != list(by.names) or piece.effects.keys() != by.effects.keys():
        return False
    needed = decider.reduced(wider & compare(piece.value, "<=", by.value))
    if any(decider.possible(piece.where & ~each) for each in needed.conjuncts):
        return False
    other = piece.where & some(compare(each, "!=", by.effects[name]) for name, each in piece.effects.items())
    return not any(decider.possible(each.where & other.put(each.moves)) for each in peaks)


def candidates(pieces: Sequence[Piece], decider: Decider) -> list[Candidate]:
    """Return the candidates for the maximum of some pieces."""
    found: list[Candidate] = []
    covers: list[tuple[Piece, list[Candidate], Condition]] = []
    for at, piece in enumerate(pieces):
        if any(_outdone(piece, *cover, decider) for cover in covers):
            continue
        if relaxed := _relaxed(piece, at, decider):
            covers.append((piece, *relaxed))
        whole = Candidate(piece.where, piece.value, piece=at)
        found = _listed(
            [*found, *(relaxed[0] if relaxed else _listed(_candidates(whole, piece.names, decider)))]
        )
    return found


def _beats(rival: Candidate, candidate: Candidate) -> Condition:
    if Reach.UNBOUNDED in (rival.reach, candidate.reach):
        return rival.where if rival.reach is Reach.UNBOUNDED else FALSE
    tie_will_do = candidate.unsolved and candidate.reach is not Reach.ATTAINED
    if (both := rival.where & candidate.where) == FALSE:
        return both
    return rival.where & compare(rival.value, ">=" if tie_will_do else ">", candidate.value)


def _unbeaten(candidate: Candidate, rivals: Sequence[Candidate], decider: Decider) -> Condition:
    where = candidate.where
    for rival in rivals:
        if rival is not candidate and decider.possible(rival.where & where):
            beats = decider.reduced(_beats(rival, candidate))
            if decider.possible(where & beats) and (where := where & ~beats) == FALSE:
                break
    return where


def best(weighed: Sequence[Candidate], decider: Decider) -> list[Candidate]:
    """Return the candidates that are a maximum somewhere, each with the condition under which it is."""
    rivals = [each for each in weighed if not (each.loose or each.unsolved)]
    found = []
    for candidate in (each for each in weighed if each.unsolved or each.reach is Reach.ATTAINED):
        where = _unbeaten(candidate, rivals, decider)
        if candidate.unsolved:
            if decider.possible(where, EFFORT):
                raise UnsolvedError(candidate.unsolved)
        elif decider.possible(where):
            found.append(replace(candidate, where=where))
    return found


def best_at(weighed: Sequence[Candidate], decider: Decider, guide: Guide) -> list[Candidate]:
    """Return the candidate that the guide's point is, with comparisons that make it the only maximum."""
    for chosen in weighed:
        attained = chosen.reach is Reach.ATTAINED and not chosen.unsolved
        if (
            attained
            and guide.possible(chosen.where)
            and all(guide.admits(*move) for move in chosen.moves.items())
        ):
            break
    else:
        return []
    where = every(guide.atoms(chosen.where))
    for rival in (each for each in weighed if each is not chosen and not each.loose):
        beats = decider.reduced(_beats(rival, chosen))
        if rival.reach is Reach.ATTAINED and not rival.unsolved and not chosen.loose:
            elsewhere = some(
                compare(each, "!=", rival.moves[name])
                for name, each in chosen.moves.items()
                if name in rival.moves
            )
            ties = decider.reduced(rival.where & elsewhere & compare(rival.value, ">=", chosen.value))
            if not guide.possible(ties):
                beats |= ties
        if decider.possible(where & beats):
            if rival.unsolved:
                raise UnsolvedError(rival.unsolved)
            if guide.possible(beats):
                return []
            where &= every(guide.atoms(~beats))
    return [replace(chosen, where=where)]


def peak(piece: Piece, guide: Guide) -> Candidate:
    """Return the candidate that the guide's point is. Its conditions are only those of a local maximum."""
    why = "at these values the conditions do not fix the answer one stage at a time"
    for each in _candidates(Candidate(piece.where, piece.value), piece.names, guide):
        if each.reach is Reach.ATTAINED and not each.unsolved:
            return each
        why = each.unsolved or why
    raise UnsolvedError(why)


def projection(condition: Condition, names: Sequence[str], decider: Decider) -> Condition:
    """Return the condition, on the other variables, that some values of `names` meet `condition`."""
    if not (names := [each for each in names if each in condition.variables]):
        return condition
    found = _listed(_candidates(Candidate(condition, ZERO, reach=Reach.NEARED), names, decider))
    if unsolved := [each.unsolved for each in found if each.unsolved]:
        raise UnsolvedError(unsolved[0])
    return some(each.where for each in found)
