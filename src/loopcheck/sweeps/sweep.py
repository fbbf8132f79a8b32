"""A sweep file, read and checked: every name is known before anything runs.

Its points are a list, a grid and a Latin hypercube (McKay, Beckman and Conover, 1979), all crossed.
"""

from __future__ import annotations

import datetime
import itertools
import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.home import find_notebook
from loopcheck.inputs.documents import Document, Schema, read_document
from loopcheck.inputs.parameters import exact, normal_name
from loopcheck.interface import HasOpenValues, Model
from loopcheck.kinds import kind_of, load
from loopcheck.notebooks.execute import notebook_parameters
from loopcheck.sweeps.tasks import RESERVED, Target, model_target, notebook_target


class Interval(Schema):
    start: Any = Field(alias="from")
    stop: Any = Field(alias="to")
    scale: Literal["linear", "log"] = "linear"


class Range(Interval):
    step: Any = None
    count: int | None = Field(None, ge=2)


class Sample(Schema):
    size: int = Field(ge=1)
    seed: int = Field(0, ge=0)
    ranges: dict[str, Interval] = Field(min_length=1)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


def _values(value: Any) -> Any:
    if isinstance(value, str):
        raise InputError(f"'{value[:60]}' is not a list", "Write [1, 2, 3], or {from: 1, to: 3, step: 1}")
    return _listed(value)


Axis = Annotated[
    Annotated[Range, Tag("a range")] | Annotated[list[Any], BeforeValidator(_values), Tag("a list")],
    Discriminator(lambda value: "a range" if isinstance(value, dict) else "a list"),
]


class Reading(Schema):
    kind: str | None = None
    encoding: str | None = None
    dates: str | None = None


class SweepFile(Schema):
    notebook: str | None = None
    model: str | None = None
    case: str | None = None
    read_as: Reading = Field(default_factory=Reading)
    files: Annotated[list[str], BeforeValidator(_listed)] = Field(default_factory=list)
    points: list[dict[str, Any]] | None = Field(None, min_length=1)
    grid: dict[str, Axis] | None = None
    sample: Sample | None = None
    fixed: dict[str, Any] | None = None
    timeout: float | None = Field(None, gt=0, le=1e7)

    @property
    def reading(self) -> dict[str, Any]:
        """The keyword arguments with which its model is loaded."""
        return self.read_as.model_dump(exclude_none=True) | ({} if self.case is None else {"case": self.case})


Locate = Callable[..., Place]


@dataclass(frozen=True)
class Factor:
    """Names that vary together, where each was written, and their values row by row."""

    places: Mapping[str, Place]
    rows: Sequence[tuple[Any, ...]]


def factors(file: SweepFile, place: Locate, limit: int) -> list[Factor]:
    """Return what a file crosses, the slowest first. Nothing is built for more than `limit` points."""
    grid = file.grid or {}
    sizes = [_size(axis, place("grid", name)) for name, axis in grid.items()]
    total = (
        math.prod(sizes) * (len(file.points) if file.points else 1) * (file.sample.size if file.sample else 1)
    )
    if total > limit:
        kind, count = "model" if file.model else "notebook", f"{total:,}" if total < 1e15 else "too many"
        cause = f"this makes {count} points, and a {kind} sweep may have {limit:,}"
        raise InputError(cause, "Take wider steps, or draw a `sample`", place())
    found = [_given_points(file.points, place)] if file.points else []
    for (name, axis), size in zip(grid.items(), sizes, strict=True):
        at = place("grid", name)
        values = _spaced(axis, size, at) if isinstance(axis, Range) else plain(axis, at)
        found.append(Factor({name: at}, [(value,) for value in values]))
    return [*found, _hypercube(file.sample, place)] if file.sample else found


def plain(value: object, place: Place) -> Any:
    """Return a value in JSON's types, which reach a notebook unchanged. A date stays the text it was."""

    def convert(other: Any) -> Any:
        if isinstance(other, datetime.date):
            return other.isoformat()
        if isinstance(other, Fraction):
            return str(other)
        return other.tolist()

    try:
        return json.loads(json.dumps(value, default=convert))
    except (AttributeError, TypeError, ValueError):
        raise InputError("this value cannot be passed on", "Use numbers, text and lists", place) from None


def _size(axis: Range | list[Any], place: Place) -> int:
    if isinstance(axis, list):
        if not axis:
            raise InputError("there are no values", "Give a list such as [1, 2, 3]", place)
        return len(axis)
    if (axis.step is None) == (axis.count is None):
        raise InputError("a range needs either `step` or `count`", "Write {from: 0, to: 1, step: 0.1}", place)
    if axis.count:
        return axis.count
    if axis.scale == "log":
        raise InputError("a log scale has no fixed step", "Give `count` in its place", place)
    span, step = exact(axis.stop, place) - exact(axis.start, place), exact(axis.step, place)
    if step == 0 or span / step < 0 or (span / step).denominator != 1:
        cause = f"steps of {axis.step} from {axis.start} do not land on {axis.stop}"
        raise InputError(cause, "Both ends are included: change `to` or `step`, or give `count`", place)
    return int(span / step) + 1


def _ends(interval: Interval, place: Place) -> tuple[Fraction, Fraction]:
    start, stop = exact(interval.start, place), exact(interval.stop, place)
    if interval.scale == "log" and float(min(start, stop)) <= 0:
        raise InputError("a log scale needs both ends above zero", "Change them, or the scale", place)
    return start, stop


def _between(start: Fraction, stop: Fraction, share: float, scale: str) -> float:
    if scale == "log":
        return 10 ** (math.log10(start) * (1 - share) + math.log10(stop) * share)
    return float(start) + share * float(stop - start)


def _spaced(axis: Range, size: int, place: Place) -> list[int] | list[float]:
    """Values computed in exact fractions, so that three steps of 0.1 are 0.3."""
    start, stop = _ends(axis, place)
    if axis.scale == "log":
        inner = (float(f"{_between(start, stop, i / (size - 1), 'log'):.12g}") for i in range(1, size - 1))
        return [float(start), *inner, float(stop)]
    step = (stop - start) / max(size - 1, 1)
    typed_whole = all(isinstance(each, int | None) for each in (axis.start, axis.stop, axis.step))
    if typed_whole and step.denominator == 1:
        return [int(start) + i * int(step) for i in range(size)]
    return [float(start + i * step) for i in range(size)]


def _given_points(points: list[dict[str, Any]], place: Locate) -> Factor:
    names = list(points[0])
    for index, point in enumerate(points):
        if odd := sorted(set(point) ^ set(names)):
            cause = f"'{odd[0]}' is in only one of this point and the first"
            raise InputError(cause, "Give every point the same names", place("points", index))
    rows = plain([[point[name] for name in names] for point in points], place("points"))
    return Factor({name: place("points", 0, name) for name in names}, [tuple(row) for row in rows])


def _hypercube(sample: Sample, place: Locate) -> Factor:
    from scipy.stats import qmc

    places = {name: place("sample", "ranges", name) for name in sample.ranges}
    shares = qmc.LatinHypercube(len(places), rng=sample.seed).random(sample.size)
    columns = []
    for (name, interval), column in zip(sample.ranges.items(), shares.T.tolist(), strict=True):
        start, stop = _ends(interval, places[name])
        columns.append([_between(start, stop, share, interval.scale) for share in column])
    return Factor(places, list(zip(*columns, strict=True)))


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
    if isinstance(model, HasOpenValues):  # so that the results say which values were found
        unset = (name for name in model.found if name not in spelt.values())
        held |= {name: plain(model.parameters[name], place("model")) for name in unset}

    crossed = [
        _without(factor, [name for name in factor.places if spelt[name] in held]) for factor in crossed
    ]
    names = tuple(spelt[name] for factor in crossed for name in factor.places)
    points = [sum(rows, ()) for rows in itertools.product(*(factor.rows for factor in crossed))]
    values, folder = itertools.chain(held.values(), itertools.chain.from_iterable(points)), Path(path).parent
    if model is not None:
        target = model_target(subject, model, values, Path(path), file.reading)
    else:
        by_path = (folder / _portable(str(file.notebook))).is_file()
        home = subject.parent if by_path else folder.resolve()
        target = notebook_target(subject, home, _named_files(document, folder.resolve()), values)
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
        model = load(path, **file.reading)
        return path, model, model.parameters
    if file.case is not None:
        raise InputError("a notebook has no cases", "Remove `case`", document.place("case"))
    if file.read_as.model_fields_set:
        raise InputError("a notebook reads its own files", "Remove `read_as`", document.place("read_as"))
    try:
        notebook = find_notebook(_portable(str(file.notebook)), folder)
    except InputError as error:
        place = error.place if error.place.file else document.place("notebook")
        raise InputError(error.cause, error.remedy, place) from None
    known = notebook_parameters(notebook)
    if not known:
        remedy = "Tag the cell that assigns them `parameters`"
        raise InputError("the notebook has no parameters", remedy, Place(notebook))
    return notebook, None, known


def _portable(name: str) -> str:
    return name.replace("\\", "/")


def _existing(folder: Path, name: str, place: Place) -> Path:
    path = folder / _portable(name)
    if not path.exists():
        raise InputError(f"there is no '{name}'", "Paths are relative to the sweep file", place)
    return path


def _named_files(document: Document[SweepFile], folder: Path) -> list[Path]:
    names = enumerate(document.data.files)
    return [_existing(folder, name, document.place("files", index)) for index, name in names]


def _spelling(written: Sequence[tuple[str, Place]], known: Collection[str]) -> dict[str, str]:
    """Map each name as written to the model's own spelling of it."""
    own = {normal_name(name): name for name in known}
    spelt: dict[str, str] = {}
    for name, place in written:
        # A model may list a parameter whole, and yet know its members, such as c[north].
        found = own.get(normal_name(name), name if name in known else None)
        if found is None:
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
