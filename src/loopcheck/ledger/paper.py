"""A paper's folder, opened: its models, its notation and the inputs that it leaves out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.derived import ordered
from loopcheck.inputs.documents import Document
from loopcheck.inputs.formulas import check_name, parse_formula, substitute
from loopcheck.interface import HasOpenValues, HasSuppositions, Model
from loopcheck.kinds import kind_of, load
from loopcheck.ledger.ranges import Space, plain_name, read_range
from loopcheck.ledger.schema import Entry, ModelKeys, PaperKeys, read_claims
from loopcheck.ledger.scope import Solver, Variant, parameters_of
from loopcheck.ledger.tables import read_table
from loopcheck.outputs.formats import is_number


@runtime_checkable
class HasStages(Protocol):
    def after(self, choice: str) -> Model:
        """Return the game from that choice on, with the earlier moves as parameters."""


@contextmanager
def placed(place: Place) -> Iterator[None]:
    """Give this place to an error that has no file of its own."""
    try:
        yield
    except InputError as error:
        raise error if error.place.file else InputError(error.cause, error.remedy, place) from None


def spelt(values: Mapping[str, Any]) -> dict[str, Any]:
    """Spell the names of parameters as formulas do."""
    return {plain_name(name): value for name, value in values.items()}


def _open(path: Path, encoding: str, case: str | None) -> Model:
    """Open a model. A plan that is only close to the best could contradict a paper that is right."""
    kind = kind_of(path, encoding)
    if case is not None and kind != "agents":
        raise InputError(f"{path.name} has no cases", "Only a model of agents has them")
    model = load(path, kind, encoding=encoding, **({} if case is None else {"case": case}))
    return model.with_parameters({"target_gap": 0} if kind == "locate" else {})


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

    def _row(self, keys: ModelKeys, solver: Solver, place: Place) -> dict[str, Any]:
        """Return the parameters in the row of a printed table whose first cell is `keys.row`."""
        if keys.rows is None and keys.row is None:
            return {}
        if keys.rows is None or keys.row is None:
            raise InputError(
                "'rows' and 'row' go together", "Name a table, and the first cell of a row", place
            )
        table = read_table(self.file(keys.rows, place), self.encoding, solver.parameters)
        return dict(table.row(keys.row, place).values)

    def variant(self, name: str, keys: ModelKeys, place: Place) -> Variant:
        """Open a model. Names that share a file and its values share what has been solved."""
        path = self.file(keys.file, place)
        with placed(place):
            plain: Solver = self._once(
                (path, keys.case), lambda: Solver(_open(path, self.encoding, keys.case))
            )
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
                (path, keys.case, repr(values)),
                lambda: Solver(self.adapt(name, self._supposing(plain.model.with_parameters(values)))),
            )
        files = (*plain.model.files, *([self.folder / keys.rows] if keys.rows else []))
        held = {key: values[key] for key in spelt(keys.values) if key in values}
        of_case = plain.model.fixed if isinstance(plain.model, HasSuppositions) else ()
        held = {key: plain.parameters[key] for key in of_case if key not in {*values, *follows}} | held
        kind = self._once(("kind", path), lambda: kind_of(path, self.encoding))
        command = ["loopcheck", "equilibrium" if kind == "agents" else kind, keys.file.replace("\\", "/")]
        command += [] if keys.case is None else ["--case", keys.case]
        return Variant(solver, follows, files, {*values, *follows, *held}, held, command, values)

    def _supposing(self, model: Model) -> Model:
        """Let values that a model lacks meet what the paper supposes."""
        own = [entry for entry in self.document.data.suppose if not re.search(r"[^\W\d]\.[^\W\d]", entry)]
        return model.supposing(own) if own and isinstance(model, HasOpenValues) else model

    def after(self, variant: Variant, choice: str) -> Variant:
        """Return the game that starts at a choice, with the earlier moves as parameters."""
        model = variant.solver.model
        if not isinstance(model, HasStages):
            raise InputError("only a model of agents has replies", "Name the outcome itself")
        solver = self._once((variant.solver, choice), lambda: Solver(model.after(choice)))
        return replace(variant, solver=solver, command=())

    def require_known(self, names: Iterable[str], place: Place) -> None:
        """Raise for a name that is no parameter or outcome of any model."""
        for name in names:
            model, _, own = name.rpartition(".")
            if model and model not in self.models:
                raise unknown_name("model", model, self.models, place)
            if not any(each.takes(own) for each in self.models.values()) and own not in self._known_names:
                raise unknown_name("name", own, sorted(self._known_names), place)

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
                raise unknown_name("parameter", name, parameters_of(self.models.values()), place)
            found[name] = space
        return found

    @cached_property
    def notation(self) -> dict[sympy.Symbol, sympy.Expr]:
        """The formulas under `define`, with none left inside another."""

        def place(name: str) -> Place:
            return self.document.place("define", name)

        stated = {
            check_name(name, place(name)): parse_formula(
                text, place(name), dotted=True, spelling=self.spelling(text)
            )
            for name, text in self.document.data.define.items()
        }
        whole: dict[str, sympy.Expr] = {}
        for name, formula in ordered(stated, place).items():
            whole[name] = substitute(formula, whole, place(name))
        return {sympy.Symbol(name): each for name, each in whole.items()}

    @cached_property
    def _known_names(self) -> set[str]:
        names = {*self.document.data.define, *self.models}
        for variant in self.models.values():
            names.update(variant.solver.parameters, variant.needs, variant.outcomes({}))
        return names

    def spelling(self, text: object) -> set[str] | None:
        """Return the names by which the symbols of a formula in LaTeX are read. Other formulas need none."""
        if "$" not in str(text):
            return None
        return {*self._known_names, *self._superscripts} - ({*self.models} if "^" in str(text) else set())

    @cached_property
    def _superscripts(self) -> dict[str, str]:
        """An outcome with its model above or below it, as a paper writes it: ``w^{D*}`` is ``D.w``."""
        pairs = ((model, name) for model, variant in self.models.items() for name in variant.outcomes({}))
        return {
            marked: f"{model}.{name}"
            for model, name in pairs
            for marked in (f"{name}_{model}", f"{name}_{model}_star", f"{name}_star_{model}")
            if marked not in self._known_names
        }

    def meanings(self, text: object) -> dict[sympy.Symbol, sympy.Expr]:
        """Return what the paper's own names stand for in a formula."""
        marked = self._superscripts.items() if "$" in str(text) else ()
        return {sympy.Symbol(name): sympy.Symbol(meant) for name, meant in marked} | self.notation
