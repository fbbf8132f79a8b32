"""A paper's folder, opened: its models, its notation and the inputs that it leaves out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.documents import Document
from loopcheck.inputs.formulas import check_name, parse_formula
from loopcheck.inputs.parameters import normal_name
from loopcheck.interface import Model
from loopcheck.kinds import kind_of, load
from loopcheck.ledger.checks.printed import PrintedTable, read_rows
from loopcheck.ledger.solving.models import Solver, Variant, is_number
from loopcheck.ledger.solving.ranges import Space, read_range
from loopcheck.ledger.stating.schema import Entry, ModelKeys, PaperKeys, read_claims


@contextmanager
def placed(place: Place) -> Iterator[None]:
    """Give this place to an error that has no file of its own."""
    try:
        yield
    except InputError as error:
        raise error if error.place.file else InputError(error.cause, error.remedy, place) from None


def spelt(values: Mapping[str, Any]) -> dict[str, Any]:
    """Spell the names of parameters as formulas do."""
    return {normal_name(name).replace(" ", ""): value for name, value in values.items()}


def _open(path: Path, encoding: str) -> Model:
    """Open a model. A plan that is only close to the best could contradict a paper that is right."""
    kind = kind_of(path, encoding)
    return load(path, kind, encoding=encoding).with_parameters({"target_gap": 0} if kind == "locate" else {})


@dataclass(frozen=True, eq=False)
class Paper:
    """A folder with a `claims.yml`. `adapt` may replace each model, given its name, as it is opened."""

    folder: Path
    encoding: str = "utf-8"
    adapt: Callable[[str, Model], Model] = lambda _name, model: model
    _opened: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def document(self) -> Document[PaperKeys]:
        return read_claims(self.folder, self.encoding)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.document.data.claims}

    def _once(self, key: Any, make: Callable[[], Any]) -> Any:
        if key not in self._opened:
            self._opened[key] = make()
        return self._opened[key]

    def file(self, name: str, place: Place) -> Path:
        """Return a path that `claims.yml` names."""
        if not (path := self.folder / name.replace("\\", "/")).exists():
            near = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
            raise unknown_name("file", name, sorted(near), place)
        return path

    def table(self, name: str, place: Place) -> PrintedTable:
        return self._once(("table", name), lambda: read_rows(self.file(name, place), self.encoding))

    def _row(self, keys: ModelKeys, solver: Solver, place: Place) -> dict[str, Any]:
        """Return the parameters in the row of a printed table whose first cell is `keys.row`."""
        if keys.rows is None and keys.row is None:
            return {}
        if keys.rows is None or keys.row is None:
            raise InputError(
                "'rows' and 'row' go together", "Name a table, and the first cell of a row", place
            )
        table = self.table(keys.rows, place)
        rows = {row[table.headers[0]].text: row for row in table.rows.values() if table.headers[0] in row}
        if keys.row not in rows:
            raise unknown_name("row", keys.row, rows, place)
        return {name: cell.value for name, cell in spelt(rows[keys.row]).items() if solver.takes(name)}

    def variant(self, name: str, keys: ModelKeys, place: Place) -> Variant:
        """Open a model. Names that share a file and its values share what has been solved."""
        path = self.file(keys.file, place)
        plain: Solver = self._once(path, lambda: Solver(_open(path, self.encoding)))
        values, follows = self._row(keys, plain, place) | spelt(keys.values), {}
        for key, value in values.items():
            if not plain.takes(key):
                raise unknown_name("parameter", key, plain.parameters, place)
            numeric = plain.parameters.get(key) is None or is_number(plain.parameters[key])
            if numeric and isinstance(value, str) and not value.endswith(".csv"):
                follows[key] = parse_formula(value, place)
        values = {key: value for key, value in values.items() if key not in follows}
        with placed(place):
            solver = self._once(
                (path, repr(values)), lambda: Solver(self.adapt(name, plain.model.with_parameters(values)))
            )
        files = (*plain.model.files, *([self.folder / keys.rows] if keys.rows else []))
        return Variant(solver, follows, files, {*values, *follows})

    @cached_property
    def models(self) -> dict[str, Variant]:
        found = {}
        for name, keys in self.document.data.models.items():
            place = self.document.place("models", name)
            found[check_name(name, place)] = self.variant(name, keys, place)
        return found

    @cached_property
    def assumed(self) -> dict[str, Space]:
        """The range of each input that the paper leaves out."""
        found = {}
        for key, given in self.document.data.assumed.items():
            place = self.document.place("assumed", key)
            (name,) = (space := read_range(key, given, place)).names
            if not any(variant.takes(name) for variant in self.models.values()):
                known = dict.fromkeys(n for each in self.models.values() for n in each.solver.parameters)
                raise unknown_name("parameter", name, known, place)
            found[name] = space
        return found

    @cached_property
    def notation(self) -> dict[sympy.Symbol, sympy.Expr]:
        """The formulas under `define`, with none left inside another."""
        places = {name: self.document.place("define", name) for name in self.document.data.define}
        found = {
            sympy.Symbol(check_name(name, places[name])): parse_formula(text, places[name], dotted=True)
            for name, text in self.document.data.define.items()
        }
        done: dict[sympy.Symbol, sympy.Expr] = {}
        while waiting := [name for name in found if name not in done]:
            if not (ready := [name for name in waiting if not found[name].has(*waiting)]):
                cause = f"{', '.join(map(str, waiting))} cannot be worked out: they lead round in a circle"
                raise InputError(
                    cause, "Define one of them without the others", self.document.place("define")
                )
            done |= {name: found[name].xreplace(done) for name in ready}
        return done
