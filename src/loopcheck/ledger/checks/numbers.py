"""Printed numbers against computed ones: `value`, `table` and `audit`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sympy

from loopcheck.errors import InputError
from loopcheck.interface import BROKEN, HOLDS, UNDECIDED
from loopcheck.ledger.checks.hints import number_slip, table_hints
from loopcheck.ledger.checks.printed import Printed
from loopcheck.ledger.checks.trials import Trial, number_text
from loopcheck.ledger.solving.models import is_number
from loopcheck.ledger.solving.ranges import Point, Space
from loopcheck.ledger.solving.scope import Scope, names_in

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


@dataclass(frozen=True)
class _Compared:
    cell: Cell
    value: Any
    residual: float  # in units of the tolerance
    text: str
    coarse: bool = False  # whether our own error is larger than the printed rounding

    @property
    def agrees(self) -> bool:
        return abs(self.residual) <= 1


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

    def open_to(self, name: str) -> bool:
        return name not in self.scope.fixed and any(name not in cell.point for cell in self.cells)

    def throughout(self, assumed: Space) -> None:
        return None

    def verify(self, given: Point) -> None:
        for cell in {cell.name: cell for cell in reversed(self.cells)}.values():
            try:
                self._compare(cell, given)
            except InputError as error:
                skip = f". To skip the column, give the claim columns: {{{cell.name}: null}}" * bool(cell.row)
                raise InputError(error.cause, error.remedy.rstrip(".") + skip, error.place) from None

    def _compare(self, cell: Cell, given: Point) -> _Compared:
        point, printed = {**given, **cell.point}, cell.printed
        found = self.scope.lookup(cell.formula.name, point) if cell.formula.is_Symbol else 0.0
        if not is_number(found):
            text = "nothing" if found is None else str(found)
            return _Compared(cell, found, 0 if _word(found) == _word(printed.text) else 2, text)
        value, noise = self.scope.defined(cell.formula, point), self.scope.noise(cell.formula)
        if printed.number is None:
            remedy = "Type the number alone, with no unit or note"
            row = f" in {self.line} {cell.row}" * bool(cell.row)
            raise InputError(
                f"{cell.name} is a number, and '{printed.text}'{row} is not", remedy, self.scope.place
            )
        carried = sum(
            abs(self.scope.defined(cell.formula, {**point, name: point[name] + cell.inputs[name]}) - value)
            for name in names_in(cell.formula)
            if name in cell.inputs
        )
        tolerance = printed.rounding + carried + (error := noise * max(1, abs(value)))
        shown = 100 * value if printed.text.endswith("%") else value
        digits = (
            math.ceil(math.log10(abs(value) / printed.rounding / 2)) + 1 if value and printed.rounding else 6
        )
        text = number_text(shown, min(max(digits, 3), 12), noise) + "%" * printed.text.endswith("%")
        return _Compared(
            cell, value, (value - printed.number) / tolerance, text, 0 < printed.rounding < error
        )

    def run(self, given: Point, quick: bool = False) -> Trial:
        given = {name: value for name, value in given.items() if name not in self.scope.fixed}
        formulas, points = (
            [cell.formula for cell in self.cells],
            [{**given, **cell.point} for cell in self.cells],
        )
        self.scope.prepare(formulas, points)
        found = [self._compare(cell, given) for cell in self.cells]
        wrong, residuals = [each for each in found if not each.agrees], [each.residual for each in found]
        doubted = [{**given, **each.cell.point} for each in wrong or found]
        loose = () if quick else self.scope.loose([each.cell.formula for each in wrong or found], doubted)
        firm = [each for each in wrong if not set(loose) & set(names_in(each.cell.formula))]
        said = self._table(found, wrong) if self.cells[0].row else self._value(found[0])
        said["notes"] = (*self.scope.setting(Space()), *said.get("notes", ()))
        if not wrong and any(each.coarse for each in found):
            said["notes"] += (
                "The last printed digits are finer than our numerical error, and were not tested.",
            )
        return Trial(
            not wrong,
            **said,
            margin=1 - max(map(abs, residuals)),
            residuals=residuals,
            loose=() if firm else loose,
            internal=not self.scope.solved(*formulas),
        )

    def _value(self, found: _Compared) -> dict[str, Any]:
        name, printed = self.scope.words(found.cell.name), found.cell.printed
        slip = not found.agrees and is_number(found.value) and number_slip([(printed, found.value)])
        hints = (f"The printed number would agree {slip}.",) if slip else ()
        return {"printed": f"{name} = {printed.text}", "computed": f"{name} = {found.text}", "hints": hints}

    def _table(self, found: Sequence[_Compared], wrong: Sequence[_Compared]) -> dict[str, Any]:
        import pandas as pd

        computed: dict[str, dict[int, float]] = {}
        missed: dict[str, dict[int, tuple[Printed, float]]] = {}
        for each in (each for each in found if is_number(each.value)):
            computed.setdefault(each.cell.name, {})[each.cell.row] = each.value
            if not each.agrees:
                missed.setdefault(each.cell.name, {})[each.cell.row] = (each.cell.printed, each.value)
        names = {cell.name: self.scope.words(cell.name) for cell in self.cells}
        cells = [
            f"{names[e.cell.name]} in {self.line} {e.cell.row} is {e.text}, not {e.cell.printed.text}"
            for e in wrong
        ]
        rows = [
            {
                self.line: each.cell.row,
                **{name: str(v) for name, v in each.cell.point.items() if self.scope.takes(name)},
                "outcome": each.cell.name,
                "printed": each.cell.printed.text,
                "computed": each.text,
                "agrees": each.agrees,
            }
            for each in sorted(found, key=lambda each: each.agrees)
        ]
        more = [f"and {len(cells) - 1} more"] * (len(cells) > NAMED)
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
        computed += f", and {len(open_)} cannot be decided from it" * bool(len(open_))
        computed += f"; broken: {'; '.join(named[:NAMED])}" * bool(named)
        computed += f"; and {len(named) - NAMED} more" * (len(named) > NAMED)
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
