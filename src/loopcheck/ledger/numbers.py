"""Printed numbers against computed ones: `value`, `table` and `audit`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import sympy

from loopcheck.errors import InputError
from loopcheck.interface import BROKEN, HOLDS, UNDECIDED
from loopcheck.ledger.hints import number_slip, table_hints
from loopcheck.ledger.printed import Printed
from loopcheck.ledger.ranges import Point, Space
from loopcheck.ledger.regions import Region
from loopcheck.ledger.scope import Scope, names_in
from loopcheck.ledger.verdicts import Trial, number_text
from loopcheck.outputs.formats import is_number
from loopcheck.symbolic.algebra import UndecidedError, number
from loopcheck.symbolic.conditions import compare

NAMED = 5  # the most cells or conditions in a finding's text; its detail has them all


@dataclass(frozen=True)
class Cell:
    """One printed number or word. `inputs` are the rounded cells of its row that its formula may use."""

    name: str
    formula: sympy.Expr
    printed: Printed
    row: int = 0
    point: Point = field(default_factory=dict)
    inputs: Mapping[str, float] = field(default_factory=dict)
    label: str = ""  # of its row, as the paper has it


@dataclass(frozen=True)
class _Compared:
    cell: Cell
    value: Any
    residual: float  # in units of the tolerance
    text: str
    coarse: bool = False  # whether our own error is larger than the printed rounding
    settled: bool | None = None  # whether all equilibria agree or all disagree; None if that is not known

    @property
    def agrees(self) -> bool:
        return abs(self.residual) <= 1

    @property
    def last_digit(self) -> bool:
        """Whether our value, rounded alike, is at most one unit of the last digit from the printed one."""
        printed = self.cell.printed
        return is_number(self.value) and abs(self.value - (printed.number or 0)) < 3 * printed.rounding

    @property
    def place(self) -> str:
        """Its row, as a paper would name it."""
        return f"{'at' if '=' in self.cell.label else 'for'} {self.cell.label}"


def _text(printed: Printed, value: float, error: float) -> str:
    """Write our value as the printed one is, with a digit more."""
    digits = math.ceil(math.log10(abs(value) / printed.rounding / 2)) + 1 if value and printed.rounding else 6
    shown = 100 * value if printed.text.endswith("%") else value
    written = number_text(shown, min(max(digits, 3), 15), error)
    return f"{written}%" if printed.text.endswith("%") else written


def _word(value: Any) -> list[str]:
    """Return what matters of a word, or of a list of names or points in any order."""
    word = "".join(str(value).casefold().split())
    return sorted({"yes": "true", "no": "false"}.get(word, word).split(";" if "(" in word else ","))


@dataclass(frozen=True)
class Numbers:
    """A `value`, which is one cell in no row, or a `table`."""

    scope: Scope
    cells: Sequence[Cell]
    line: str = "row"  # what a scenario is in the file
    notes: Sequence[str] = ()  # on how the table was read
    within: float = 0.0  # the paper's own stated accuracy

    def open_to(self, name: str) -> bool:
        return name not in self.scope.fixed and any(name not in cell.point for cell in self.cells)

    def throughout(self, assumed: Space) -> Trial | None:
        """Run it once, if algebra shows that the assumed inputs move none of its cells."""
        if len(assumed.cases) > 1 or not all(self._exact(cell, assumed.centre) for cell in self.cells):
            return None
        with suppress(UndecidedError):
            for cell in self.cells:
                given = {**self.scope.fixed, **cell.point}
                spans = {name: ends for name, ends in assumed.spans.items() if name not in given}
                space = replace(assumed, spans=spans, cases=[{**assumed.cases[0], **given}])
                if Region(self.scope, space).variables([cell.formula]):
                    return None
            return self.run(assumed.centre)
        return None

    def verify(self, given: Point) -> None:
        for cell in {cell.name: cell for cell in reversed(self.cells)}.values():
            try:
                if cell.printed.number is None or not self._exact(cell, given):
                    self._compare(cell, given)
            except InputError as error:
                hint = f". Give the claim columns: {{{cell.name}: OUTCOME}}, or null to skip the column"
                remedy = error.remedy.removesuffix(".") + (hint if cell.row else "")
                raise InputError(error.cause, remedy, error.place) from None

    def _exact(self, cell: Cell, given: Point) -> bool:
        """Say whether a cell is one for exact algebra."""
        solved, point = self.scope.solved(cell.formula), {**self.scope.fixed, **given, **cell.point}
        with suppress(UndecidedError, InputError):
            known = (
                not v.solver.is_identity and own in v.solver.algebra(v.changes(point)).outcomes
                for _, v, own in solved
            )
            return bool(solved) and not cell.inputs and cell.printed.number is not None and all(known)
        return False

    def _exactly(self, cell: Cell, region: Region) -> _Compared:
        """Compare a cell with every equilibrium, or raise `UndecidedError`."""
        printed, (value,) = cell.printed, region.numbers([cell.formula])
        assert printed.number is not None
        room = float(f"{printed.rounding:.3g}") + self.within
        agrees, differs = False, False
        for where, ours in region.plain(cell.formula):
            miss, allowed = ours - number(printed.number), number(float(f"{room:.12g}"))
            inside = compare(miss, "<=", allowed) & compare(miss, ">=", -allowed)
            agrees, differs = (
                agrees or region.inhabited(where & inside),
                differs or region.inhabited(where & ~inside),
            )
        residual = (value - printed.number) / (room or math.ulp(printed.number))
        residual = (
            math.copysign(max(abs(residual), 1.001), residual) if differs else min(max(residual, -1), 1)
        )
        return _Compared(cell, value, residual, _text(printed, value, 0.0), settled=agrees != differs)

    def _compared(self, given: Point) -> list[_Compared]:
        points = list(
            {repr(each): each for each in ({**given, **cell.point} for cell in self.cells)}.values()
        )
        regions = dict(zip(map(repr, points), Region(self.scope, Space({}, points)).cases(), strict=True))
        found: dict[int, _Compared] = {}
        with suppress(UndecidedError):  # if one cell is out of reach, so are most
            for at, cell in enumerate(self.cells):
                if self._exact(cell, given):
                    found[at] = self._exactly(cell, regions[repr({**given, **cell.point})])
        rest = [cell for at, cell in enumerate(self.cells) if at not in found]
        for formula in dict.fromkeys(cell.formula for cell in rest):
            self.scope.prepare([formula], [{**given, **c.point} for c in rest if c.formula == formula])
        return [found.get(at) or self._compare(cell, given) for at, cell in enumerate(self.cells)]

    def _loose(self, each: _Compared, given: Point) -> tuple[str, ...]:
        if each.settled is None:
            return self.scope.loose([each.cell.formula], [{**given, **each.cell.point}])
        return () if each.settled else self.scope.outcomes(each.cell.formula)

    def _compare(self, cell: Cell, given: Point) -> _Compared:
        point, printed = {**given, **cell.point}, cell.printed
        found = self.scope.lookup(cell.formula.name, point) if cell.formula.is_Symbol else 0.0
        if not is_number(found):
            text = "nothing" if found is None else str(found)
            return _Compared(cell, found, 0 if _word(found) == _word(printed.text) else 2, text)
        value = self.scope.defined(cell.formula, point)
        if printed.number is None:
            remedy = "Type the number alone, with no unit or note"
            row = f" in {self.line} {cell.row}" if cell.row else ""
            raise InputError(
                f"{cell.name} is a number, and '{printed.text}'{row} is not", remedy, self.scope.place
            )
        carried = sum(
            abs(self.scope.defined(cell.formula, {**point, name: point[name] + cell.inputs[name]}) - value)
            for name in names_in(cell.formula)
            if name in cell.inputs
        )
        room, miss = (
            printed.rounding + carried + self.within + math.ulp(printed.number),
            value - printed.number,
        )
        error = self.scope.error(cell.formula, point, rough=True)
        if abs(abs(miss) - room) <= error or abs(value) <= error:
            error = self.scope.error(cell.formula, point)
        else:
            error = 0.0
        return _Compared(
            cell, value, miss / (room + error), _text(printed, value, error), 0 < printed.rounding < error
        )

    def run(self, given: Point, quick: bool = False) -> Trial:
        given = {name: value for name, value in given.items() if name not in self.scope.fixed}
        found = self._compared(given)
        wrong, residuals = [each for each in found if not each.agrees], [each.residual for each in found]
        loose: tuple[str, ...] = ()
        for each in () if quick else wrong or found:
            if not (names := self._loose(each, given)) and wrong:
                loose = ()
                break
            loose += names
        said = self._table(found, wrong) if self.cells[0].row else self._value(found[0])
        said["notes"] = (*self.scope.setting(Space()), *self.notes, *said.get("notes", ()))
        if not wrong and any(each.coarse for each in found):
            said["notes"] += (
                "The last printed digits are finer than our numerical error, and were not tested.",
            )
        return Trial(
            not wrong,
            **said,
            margin=1 - max(map(abs, residuals)),
            residuals=residuals,
            fixed=self.scope.held({*given, *(name for cell in self.cells for name in cell.point)}),
            last_digit=bool(wrong) and all(each.last_digit for each in wrong),
            loose=tuple(dict.fromkeys(loose)),
            internal=not self.scope.solved(*(cell.formula for cell in self.cells)),
        )

    def _value(self, found: _Compared) -> dict[str, Any]:
        name, printed = self.scope.words(found.cell.name), found.cell.printed
        slip = not found.agrees and is_number(found.value) and number_slip([(printed, found.value)])
        hints = (f"The printed number would agree {slip}.",) if slip else ()
        return {"printed": f"{name} = {printed.text}", "computed": f"{name} = {found.text}", "hints": hints}

    def _table(self, found: Sequence[_Compared], wrong: Sequence[_Compared]) -> dict[str, Any]:
        import pandas as pd

        computed: dict[str, dict[str, float]] = {}
        missed: dict[str, dict[str, tuple[Printed, float]]] = {}
        for each in (each for each in found if is_number(each.value)):
            computed.setdefault(each.cell.name, {})[each.place] = each.value
            if not each.agrees:
                missed.setdefault(each.cell.name, {})[each.place] = (each.cell.printed, each.value)
        names = {cell.name: self.scope.words(cell.name) for cell in self.cells}
        cells = [f"{names[e.cell.name]} {e.place} is {e.text}, not {e.cell.printed.text}" for e in wrong]
        rows = [
            {
                "case": each.cell.label,
                "outcome": each.cell.name,
                "printed": each.cell.printed.text,
                "computed": each.text,
                "agrees": each.agrees,
            }
            for each in sorted(found, key=lambda each: each.agrees)
        ]
        more = [f"and {len(cells) - 1} more"] if len(cells) > NAMED else []
        return {
            "printed": f"{len(found)} cells of {', '.join(names.values())}",
            "computed": "; ".join(
                [f"{len(found) - len(wrong)} of {len(found)} agree", *cells[: 1 if more else None], *more]
            ),
            "notes": tuple(f"{each}." for each in cells) if more else (),
            "hints": tuple(table_hints(missed, computed, self.line)),
            "detail": pd.DataFrame(rows),
        }


@dataclass(frozen=True)
class Audited:
    """A printed answer, held against each condition of its model."""

    scope: Scope
    file: Path

    def open_to(self, name: str) -> bool:
        return name not in self.scope.fixed

    def throughout(self, assumed: Space) -> None:
        return None

    def verify(self, given: Point) -> None:
        self.run(given)

    def run(self, given: Point, quick: bool = False) -> Trial:
        (variant,) = self.scope.variants.values()
        model = variant.solver.model.with_parameters(variant.changes({**given, **self.scope.fixed}))
        table = model.audit(self.file)
        broken, held, open_ = (table[table["verdict"] == word] for word in (BROKEN, HOLDS, UNDECIDED))
        named = [
            f"{row.condition} ({row.where})" if row.where else row.condition for row in broken.itertuples()
        ]
        computed = f"{len(held)} of {len(table)} conditions hold"
        if len(open_):
            computed += f", and {len(open_)} cannot be decided from it"
        if named:
            computed += f"; broken: {'; '.join(named[:NAMED])}"
        if len(named) > NAMED:
            computed += f"; and {len(named) - NAMED} more"
        misses = [abs(each) for each in broken["miss"] if is_number(each) and math.isfinite(each)]
        return Trial(
            broken.empty,
            f"{self.file.name} is an answer to the model",
            computed,
            margin=-max(misses, default=float(len(broken))),
            loose=("what the table leaves out",) if broken.empty and held.empty else (),
            internal=True,
            notes=self.scope.setting(Space()),
            detail=table.loc[[*broken.index, *open_.index, *held.index]],
        )
