"""Comparative statics: the sign of each outcome's derivative by each parameter, over all that is supposed.

A derivative is factored, and each factor's sign is proved once for all the cells that share it. Samples only
ever show that a sign is mixed, and such a point is solved anew before it is shown. Across several regimes, a
sign counts only if the outcome is proved not to jump at a border.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from flint import arb

from loopcheck.agents.finding import listed
from loopcheck.agents.regimes import Domain, Part, merged, provable, taken
from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.inputs import suppositions
from loopcheck.progress import tell
from loopcheck.symbolic.algebra import ONE, Ratio, UndecidedError, factors, number
from loopcheck.symbolic.conditions import (
    ANY_SIGN,
    NEGATIVE,
    NIL,
    NOT_NIL,
    POSITIVE,
    TRUE,
    Atom,
    Condition,
    compare,
    every,
    inside,
    mirrored,
    sign,
)
from loopcheck.symbolic.decisions import EFFORT, Budget, Decider, size_of
from loopcheck.symbolic.printing import condition_text
from loopcheck.symbolic.suppositions import Sample, meets, wander

if TYPE_CHECKING:
    from loopcheck.agents.model import AgentsModel

MIXED, UNKNOWN = "mixed", "unknown"
WORDS = {POSITIVE: "+", NEGATIVE: "-", NIL: "0"}
STEPS = 16_000_000  # for the hard questions of one table
SAMPLES, MAX_SOLVED, MAX_BORDER = 150, 6, 16  # in a region; of one sign in a cell; terms
Point = Mapping[str, float]


@dataclass(frozen=True)
class Cell:
    """A `sign`: ``+``, ``-``, ``0``, ``mixed`` or ``unknown``.

    A mixed one has `points`, one for each sign that was seen, and perhaps the condition `positive_if`.
    It is `weakly` ``+`` or ``-`` if it is proved never to have the opposite sign.
    """

    sign: str
    points: Mapping[str, Point] = field(default_factory=dict)
    positive_if: str | None = None
    weakly: str | None = None


@dataclass(frozen=True)
class Signs:
    """For each outcome, a cell for each parameter; and sentences on what they mean."""

    cells: Mapping[str, Mapping[str, Cell]]
    notes: Sequence[str]

    def words(self, weak: bool = False) -> dict[str, dict[str, str]]:
        """Return each cell's sign. If `weak`, one that is weakly so is ``+ or 0`` or ``- or 0``."""
        return {
            name: {
                by: f"{each.weakly} or 0" if weak and each.weakly else each.sign for by, each in row.items()
            }
            for name, row in self.cells.items()
        }

    def mixed(self) -> list[dict[str, Any]]:
        """List the mixed cells, with their points and borders."""
        return [
            {"outcome": name, "parameter": by, **asdict(cell)}
            for name, row in self.cells.items()
            for by, cell in row.items()
            if cell.sign == MIXED
        ]


def _sign_at(ratio: Ratio, point: Sample) -> int:
    """Return the sign at a point, or 0 if it cannot be told."""
    try:
        value = ratio.ball({n: arb(v) for n, v in point.items()}) if ratio.generators else ratio.at(point)
    except ZeroDivisionError:
        return 0
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NIL if value == 0 else 0


def _times(first: int, second: int) -> int:
    """Return the signs that a product may have."""
    found = NIL if (first and second) and (first | second) & NIL else 0
    found |= second & NOT_NIL if first & POSITIVE else 0
    return found | (mirrored(second) & NOT_NIL if first & NEGATIVE else 0)


class _Region:
    """The points that meet a condition: some samples of them, and what is proved of each factor's sign."""

    def __init__(self, where: Condition, start: Point, budget: Budget) -> None:
        self.where, self.start, self.budget = where, start, budget
        atoms = every(each for each in provable(where).conjuncts if isinstance(each, Atom))
        self.decider = Decider(atoms, budget).within(Decider(atoms, budget).reduced(provable(where)))
        self.samples = wander(where, start, SAMPLES)
        self.empty = False
        if not self.samples:
            with suppress(UndecidedError):
                self.empty = self._found(TRUE) is False
            self.samples += wander(where, _floats(self.samples[0]), SAMPLES) if self.samples else []
        self._seen: dict[Ratio, list[int]] = {}
        self._proved: dict[Ratio, int] = {}
        self._asked: set[Condition] = set()

    def _found(self, condition: Condition) -> bool:
        """Say whether a point meets a condition, and keep it as a sample; or raise `UndecidedError`."""
        if self.decider.example(condition) is None:
            return False
        point = self.decider.rounded(condition, list(self.start), {}) or {}
        sample = {name: number(float(point.get(name, value))).fraction for name, value in self.start.items()}
        if meets(self.where, sample):
            self.samples.append(sample)
        return True

    def seen(self, ratio: Ratio) -> list[int]:
        """Return a ratio's sign at each sample."""
        constant, found = factors(ratio) if ratio else (0, ())
        signs = [POSITIVE if constant > 0 else NEGATIVE if constant else NIL] * len(self.samples)
        for factor, count in found:
            own = self._seen.setdefault(factor, [])
            own += [_sign_at(factor, each) for each in self.samples[len(own) :]]
            own = [each if count % 2 else _times(each, each) for each in own]
            signs = [0 if count < 0 and b == NIL else _times(a, b) for a, b in zip(signs, own, strict=True)]
        return signs

    def _impossible(self, condition: Condition, hard: bool) -> bool:
        """Say whether it is proved that no point meets a condition. Few suppositions often do, and sooner."""
        with suppress(UndecidedError):
            condition = self.decider.reduced(condition)
            own = [each for each in self.decider.given.conjuncts if each.variables <= condition.variables]
            if not Decider(every(own), self.budget).possible(condition):
                return True
            if hard and self.budget.counted < STEPS and condition not in self._asked:
                self._asked.add(condition)
                return not self._found(condition)
        return False

    def _factor(self, factor: Ratio, hard: bool) -> int:
        """Return the signs that a factor is not proved to avoid."""
        known = self._proved.get(factor)
        if known in (POSITIVE, NEGATIVE) or (known and not hard):
            return known
        seen = set(self.seen(factor)) - {0}
        if len(seen) == 1 and (own := seen.pop()) != NIL:
            known = own if self._impossible(sign(factor, ANY_SIGN - own), hard) else ANY_SIGN
        self._proved[factor] = known or ANY_SIGN
        return self._proved[factor]

    def unproved(self, ratio: Ratio, hard: bool = False) -> Ratio:
        """Return a ratio of the same sign, without the factors whose sign is proved."""
        constant, found = factors(ratio)
        rest = ONE if constant > 0 else -ONE
        for factor, count in found:
            if count < 0 and count % 2 == 0:
                continue
            known = self._factor(factor, hard)
            if known == ANY_SIGN:
                rest *= factor ** (2 - count % 2)
            elif known == NEGATIVE and count % 2:
                rest = -rest
        return rest

    def has(self, ratio: Ratio, signs: int, hard: bool) -> bool:
        """Say whether it is proved that a ratio has one of these signs throughout."""
        if self.empty or not ratio:
            return self.empty or bool(signs & NIL)
        return self._impossible(sign(self.unproved(ratio, hard), ANY_SIGN - signs), hard)


def _floats(sample: Sample) -> dict[str, float]:
    return {name: float(each) for name, each in sample.items()}


@dataclass(frozen=True, eq=False)
class _Piece:
    """An outcome's formula in a part of one regime."""

    part: Part
    where: Condition
    value: Ratio


def _rows(domain: Domain) -> list[str]:
    prices = {each.name for each in domain.scalar.constraints}
    return [name for name in domain.reported if name not in prices]


class _Table:
    def __init__(self, domain: Domain, interior: bool) -> None:
        self.domain, self.interior, self.budget = domain, interior, Budget(10**12)
        parts = [domain.present_part()] if interior else merged(domain.all_parts())
        domain.refuse_empty(parts)
        self.parts = {part: part.where & domain.supposed(part) for part in parts}
        self._regions: dict[Condition, _Region] = {}
        self._solved: dict[tuple[Part, tuple[float, ...]], bool] = {}
        self._smooth: dict[str, bool] = {}
        self.pieces = {name: self._pieces(name) for name in _rows(domain)}
        if all(self.region(where).empty for where in self.parts.values()):
            cause = "the model has no equilibrium that meets all that it supposes"
            raise InputError(cause, "Correct its values, or suppose less", Place(domain.model.path))
        tied = [domain.given, *(self.parts.values() if interior else ())]
        self.tied = {n for each in tied for a in each.atoms if a.signs == NIL for n in a.variables}

    def _pieces(self, name: str) -> list[_Piece]:
        if self.interior and name in self.domain.result.not_unique:  # its one part shows no other equilibrium
            return []
        found = []
        for part, where in self.parts.items():
            if not (cases := self.domain.outcome(name, part)):
                return []
            decider = self.domain.decider.within(provable(where))
            found += [_Piece(part, where & decider.reduced(each.where), each.value) for each in cases]
        return found

    def region(self, where: Condition) -> _Region:
        if where not in self._regions:
            self._regions[where] = _Region(self.domain.given & where, self.domain.point, self.budget)
        return self._regions[where]

    def _open(self, piece: _Piece) -> _Region:
        return self.region(piece.where if self.interior else inside(piece.where))

    def _confirmed(self, part: Part, point: Point) -> bool:
        """Say whether the solver finds a part's formulas at a point."""
        if (key := (part, tuple(point.values()))) not in self._solved:
            self._solved[key] = False
            with suppress(LoopcheckError, ZeroDivisionError):
                numbers = self.domain.model.with_parameters(point).solve().members
                self._solved[key] = self.domain.gives(part, point, numbers)
        return self._solved[key]

    def _points(self, slopes: Mapping[_Piece, Ratio]) -> dict[int, list[tuple[Part, Point]]]:
        found: dict[int, list[tuple[Part, Point]]] = {}
        for piece, slope in slopes.items():
            region = self._open(piece)
            for sample, seen in zip(region.samples, region.seen(slope), strict=True):
                if seen:
                    found.setdefault(seen, []).append((piece.part, _floats(sample)))
        return found

    def _mixed(self, slopes: Mapping[_Piece, Ratio], seen: Mapping[int, list[tuple[Part, Point]]]) -> Cell:
        points: dict[str, Point] = {}
        for own in (POSITIVE, NEGATIVE, NIL):
            if own == NIL and len(points) == 2:
                break
            fresh = (each for each in seen.get(own, ()) if self._solved.get(_key(each)) is not False)
            for part, point in sorted(fresh, key=lambda each: _key(each) not in self._solved)[:MAX_SOLVED]:
                if self._confirmed(part, point):
                    points[WORDS[own]] = point
                    break
        if len(points) < 2:
            return Cell(UNKNOWN)
        (piece, slope), *others = slopes.items()
        if others or "+" not in points:
            return Cell(MIXED, points)
        border = sign(self._open(piece).unproved(slope), POSITIVE)
        if size_of(border) > MAX_BORDER:
            return Cell(MIXED, points)
        return Cell(MIXED, points, condition_text(border, self.domain.guide.negative))

    def _continuous(self, name: str) -> bool:
        """Say whether it is proved that an outcome has one value wherever a piece touches another."""

        def jumps(first: _Piece, second: _Piece) -> bool:
            closed = second.where.mapped(
                lambda atom: TRUE if atom.signs == NOT_NIL else Atom(atom.polynomial, atom.signs | NIL)
            )
            touching = Decider(provable(self.domain.given & first.where & closed), self.budget)
            gap = (first.value - second.value).numerator
            return bool(gap) and touching.possible(touching.given & compare(gap, "!="), EFFORT)

        if name not in self._smooth:
            self._smooth[name] = not any(
                itertools.starmap(jumps, itertools.permutations(self.pieces[name], 2))
            )
        return self._smooth[name]

    def _proved(self, piece: _Piece, slope: Ratio, by: str, wanted: int, hard: bool) -> bool:
        if not self._open(piece).has(slope, wanted, hard):
            return False
        if self.interior or inside(piece.where) == piece.where:
            return True
        along = piece.where & piece.where.beside(by, 1)  # its borders, where the parameter stays in them
        if self._open(piece).empty:
            return self.region(along).has(slope, wanted, hard)
        return self.region(piece.where).has(slope, wanted | NIL, False) or self.region(along).has(
            slope, wanted | NIL, hard
        )

    def cell(self, name: str, by: str, hard: bool) -> Cell:
        """Decide a cell. Unless it may try `hard`, Z3 is asked only what it answers at a glance."""
        if by in self.tied:
            return Cell(UNKNOWN)
        with suppress(UndecidedError):
            slopes = {piece: piece.value.derivative(by) for piece in self.pieces[name]}
            if len(seen := self._points(slopes)) == 1:
                (wanted,) = seen
                proved = all(self._proved(piece, slope, by, wanted, hard) for piece, slope in slopes.items())
                if proved and self._continuous(name):
                    return Cell(WORDS[wanted])
                seen = self._points(slopes)
            if len(seen) == 2 and NIL in seen:
                (wanted,) = seen.keys() - {NIL}
                weak = all(
                    self._proved(piece, each, by, wanted | NIL, hard) for piece, each in slopes.items()
                )
                if weak and self._continuous(name):
                    return replace(
                        cell := self._mixed(slopes, seen), weakly=WORDS[wanted] if cell.points else None
                    )
                seen = self._points(slopes) if hard else {}
            if len(seen) > 1:
                return self._mixed(slopes, seen)
        return Cell(UNKNOWN)


def _key(found: tuple[Part, Point]) -> tuple[Part, tuple[float, ...]]:
    return found[0], tuple(found[1].values())


def _notes(table: _Table, cells: Mapping[str, Mapping[str, Cell]], words: str) -> Iterator[str]:
    yield f"Each +, - and 0 is proved for all values, under {words}."
    if table.interior and (binding := table.domain.binding(*table.parts)):
        yield f"Interior keeps what binds at these values binding: {listed(binding)}."
    if count := sum(cell.sign == UNKNOWN for row in cells.values() for cell in row.values()):
        total = sum(map(len, cells.values()))
        yield f"Unknown, in {count} of {total} cells: neither a proof nor two signs were found."


def signs_of(model: AgentsModel) -> Signs:
    """Return the table of comparative statics, under a model's suppositions."""
    tell("Deciding the signs")
    supposed, words = taken(model, [suppositions.POSITIVE, suppositions.INTERIOR])
    try:
        domain = Domain(model, supposed)
    except UndecidedError as error:
        return Signs({}, [f"No signs are given: {error}."])
    try:
        table = _Table(domain, any(each.text == suppositions.INTERIOR for each in supposed))
    except UndecidedError as error:
        cells = {name: dict.fromkeys(domain.point, Cell(UNKNOWN)) for name in _rows(domain)}
        return Signs(cells, [f"No sign was decided: {error}."])
    cells = {name: dict.fromkeys(domain.point, Cell(UNKNOWN)) for name in table.pieces}
    for hard in (False, True, False):  # the last round uses the points that the hard questions gave
        for name, row in cells.items():
            tell(f"Deciding the signs of {name}")
            row |= {by: table.cell(name, by, hard) for by, cell in row.items() if cell.sign == UNKNOWN}
    return Signs(cells, list(_notes(table, cells, words)))
