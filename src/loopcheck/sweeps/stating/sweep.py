"""A sweep file, read and checked: every name is known before anything runs."""

from __future__ import annotations

import itertools
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.home import find_notebook
from loopcheck.inputs.documents import Document, read_document
from loopcheck.inputs.parameters import normal_name
from loopcheck.interface import Model
from loopcheck.kinds import kind_of, load
from loopcheck.notebooks.execute import notebook_parameters
from loopcheck.sweeps.stating.models import RESERVED
from loopcheck.sweeps.stating.points import Factor, factors, plain
from loopcheck.sweeps.stating.schema import SweepFile
from loopcheck.sweeps.stating.targets import Target, model_target, notebook_target

MAX_MODEL_POINTS = 1_000_000
MAX_NOTEBOOK_POINTS = 10_000


@dataclass(frozen=True)
class Sweep:
    """A checked sweep, holding its input files as they were when it was loaded.

    Attributes
    ----------
    path
        The sweep file.
    subject
        Its model or notebook, as the file names it.
    names
        The parameters that vary.
    points
        Their values, one tuple for each point. The last name varies fastest.
    fixed
        The parameters that are set and do not vary.
    timeout
        Seconds allowed for each point, if limited.
    """

    path: Path
    subject: str
    names: tuple[str, ...]
    points: Sequence[tuple[Any, ...]] = field(repr=False)
    fixed: Mapping[str, Any]
    timeout: float | None
    target: Target = field(repr=False)
    model: Model | None = field(repr=False, compare=False)

    def batches(self) -> Iterator[slice]:
        """Yield the points of each task. The split never depends on the workers."""
        size = self.target.batch
        return (slice(first, first + size) for first in range(0, len(self.points), size))

    def parameters(self, batch: slice) -> list[dict[str, Any]]:
        """Return all that each point of a batch sets."""
        return [{**self.fixed, **dict(zip(self.names, point, strict=True))} for point in self.points[batch]]


def load_sweep(
    path: str | PathLike[str], fixed: Mapping[str, Any] | None = None, *, encoding: str = "utf-8"
) -> Sweep:
    """Read a sweep file with its model or notebook, and check every name.

    Parameters
    ----------
    path
        The sweep file.
    fixed
        Values that override the file's. A parameter that the file varies is held at the value given.
    encoding
        The encoding of the sweep file.

    Raises
    ------
    InputError
        If a file is malformed, a name is unknown, or there are too many points.
    """
    document = read_document(path, SweepFile, encoding)
    file, place = document.data, document.place
    if bool(file.model) == bool(file.notebook):
        raise InputError("a sweep needs either `model` or `notebook`", "Give one of them", place())
    crossed = factors(file, place, MAX_MODEL_POINTS if file.model else MAX_NOTEBOOK_POINTS)
    if not any(factor.places for factor in crossed):
        raise InputError("nothing varies", "Add `grid`, `points` or `sample`", place())

    subject, model, known = _open(document, Path(path).parent)
    own = file.fixed or {}
    written = [pair for factor in crossed for pair in factor.places.items()]
    spelt = _spelling([*written, *((name, place("fixed", name)) for name in own)], known)
    spelt |= _spelling([(name, Place()) for name in fixed or {}], known)
    held = {spelt[name]: plain(value, place("fixed", name)) for name, value in own.items()}
    held |= {spelt[name]: plain(value, Place(key=name)) for name, value in (fixed or {}).items()}

    crossed = [
        _without(factor, [name for name in factor.places if spelt[name] in held]) for factor in crossed
    ]
    names = tuple(spelt[name] for factor in crossed for name in factor.places)
    points = [sum(rows, ()) for rows in itertools.product(*(factor.rows for factor in crossed))]
    values, folder = itertools.chain(held.values(), itertools.chain.from_iterable(points)), Path(path).parent
    if model is not None:
        target = model_target(subject, model, values, Path(path), file.read_as.model_dump(exclude_none=True))
    else:
        by_path = (folder / _portable(str(file.notebook))).is_file()
        home = subject.parent if by_path else folder.resolve()
        target = notebook_target(subject, home, _listed(document, folder.resolve()), values)
    return Sweep(
        Path(path), str(file.model or file.notebook), names, points, held, file.timeout, target, model
    )


def _open(document: Document[SweepFile], folder: Path) -> tuple[Path, Model | None, Collection[str]]:
    """Find the model or notebook, and the names that a point may set in it."""
    file = document.data
    if file.model:
        if file.files:
            raise InputError("a model's own files travel with it", "Remove `files`", document.place("files"))
        if file.model.endswith(".ipynb"):
            raise InputError("this is a notebook", "Name it under `notebook`", document.place("model"))
        path, reading = _existing(folder, file.model, document.place("model")), file.read_as
        if reading.dates and (reading.kind or kind_of(path, reading.encoding or "utf-8")) != "recovery":
            raise InputError("only a register has dates", "Remove `dates`", document.place("read_as"))
        model = load(path, **reading.model_dump(exclude_none=True))
        return path, model, model.parameters
    if file.read_as.model_fields_set:
        raise InputError("a notebook reads its own files", "Remove `read_as`", document.place("read_as"))
    try:
        notebook = find_notebook(_portable(str(file.notebook)), folder)
    except InputError as error:
        place = error.place if error.place.file else document.place("notebook")
        raise InputError(error.cause, error.remedy, place) from None
    if not (known := notebook_parameters(notebook)):
        remedy = "Tag the cell that assigns them `parameters`"
        raise InputError("the notebook has no parameters", remedy, Place(notebook))
    return notebook, None, known


def _portable(name: str) -> str:
    return name.replace("\\", "/")


def _existing(folder: Path, name: str, place: Place) -> Path:
    if not (path := folder / _portable(name)).exists():
        raise InputError(f"there is no '{name}'", "Paths are relative to the sweep file", place)
    return path


def _listed(document: Document[SweepFile], folder: Path) -> list[Path]:
    names = enumerate(document.data.files)
    return [_existing(folder, name, document.place("files", index)) for index, name in names]


def _spelling(written: Sequence[tuple[str, Place]], known: Collection[str]) -> dict[str, str]:
    """Map each name as written to the model's own spelling of it."""
    own = {normal_name(name): name for name in known}
    spelt: dict[str, str] = {}
    for name, place in written:
        # A model may list a parameter whole, and yet know its members, such as c[north].
        if (found := own.get(normal_name(name), name if name in known else None)) is None:
            raise unknown_name("parameter", name, own.values(), place)
        if found in spelt.values():
            raise InputError(f"'{name}' is set twice", "Keep one", place)
        if found in RESERVED:
            raise InputError(f"the results have their own column '{found}'", "Rename the parameter", place)
        spelt[name] = found
    return spelt


def _without(factor: Factor, held: Sequence[str]) -> Factor:
    """Drop the names that are held, and the rows that then repeat."""
    if not held:
        return factor
    kept = [name not in held for name in factor.places]
    rows = (tuple(itertools.compress(row, kept)) for row in factor.rows)
    places = dict(itertools.compress(factor.places.items(), kept))
    return Factor(places, list({json.dumps(row): row for row in rows}.values()))
