"""What goes to a worker and what comes back: points, the files that travel with them, and answers."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.home import LITTER, book_root, code_digest, content_hash
from loopcheck.interface import HasBatch, HasFileParameters, HasSuppositions, Model, outcomes_at
from loopcheck.notebooks.execute import read_notebook
from loopcheck.outputs.files import inside, write_file, writing

MAX_BYTES = 100 * 2**20
MAX_FILES = 10_000
PARTS = ".parts"  # the working folder of a sweep's results, which marks them as no input


def fingerprint(*things: Any) -> str:
    """Hash JSON values, so that 1, 1.0, true and "1" all differ."""
    return content_hash(json.dumps(things, sort_keys=True).encode())


@dataclass(frozen=True)
class Bundle:
    """The contents of some files, by relative name.

    The hashes are those of the very bytes that a worker gets, so a file that is edited while a
    sweep runs cannot put new results under an old hash.
    """

    files: Mapping[str, bytes]

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {name: content_hash(self.files[name]) for name in sorted(self.files)}

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.hashes)

    def unpack(self, folder: Path) -> None:
        """Write the files under `folder`."""
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            if not inside(folder, name):
                raise InputError(f"The name {name!r} leads out of its folder.", "Use a name without '..'.")
            write_file(folder / name, content)


def pack(sources: Mapping[str, Path]) -> Bundle:
    """Read files and whole folders, each under the name given to it."""
    files: dict[str, bytes] = {}
    size = 0
    for name, source in sources.items():
        for path in _files_under(source):
            try:
                size += path.stat().st_size
                if size > MAX_BYTES or len(files) == MAX_FILES:
                    raise InputError(
                        f"a task carries at most {MAX_BYTES // 2**20} MiB in {MAX_FILES:,} files.",
                        "Keep large data where every worker can reach it.",
                        Place(file=source),
                    )
                files[(name / path.relative_to(source)).as_posix()] = path.read_bytes()
            except OSError as error:
                raise InputError(f"cannot read it: {error.strerror}", "Check the path", Place(path)) from None
    return Bundle(files)


def relative_names(paths: Iterable[Path], prefix: str = "") -> dict[Path, str]:
    """Name each path from the folder that holds them all, so that they keep their layout."""
    absolute = {path: Path(os.path.normpath(path.absolute())) for path in paths}
    if len({path.drive.lower() for path in absolute.values()}) > 1:
        raise InputError("the sweep's files are on different drives", "Put them on one")
    root = os.path.commonpath([path.parent for path in absolute.values()])
    return {path: (prefix / full.relative_to(root)).as_posix() for path, full in absolute.items()}


def _files_under(source: Path) -> Iterator[Path]:
    if not source.is_dir():
        yield source
        return
    for path in sorted(source.iterdir()):
        if path.name.startswith(".") or path.name in {"__pycache__", *LITTER} or (path / PARTS).is_dir():
            continue
        if path.is_dir() or path.is_file():
            yield from _files_under(path)


Point = Mapping[str, Any]
Answer = dict[str, Any] | str  # the values of a point, or why it has none

LIBRARIES = (
    "cvxpy",
    "highspy",
    "matplotlib",
    "networkx",
    "numpy",
    "pandas",
    "python-flint",
    "scipy",
    "sympy",
    "z3-solver",
)


@dataclass(frozen=True)
class Task:
    """Some points of a model, or one point of a notebook. `main` is its name in the bundle.

    A model is loaded with the keyword arguments `reading`, and its points name files from the folder `home`.
    """

    kind: str
    main: str
    points: Sequence[Point] = ()
    timeout: float | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    home: str = "."
    reading: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """One answer for each point of a task, the files that a notebook left, and whether its kernel died."""

    answers: Sequence[Answer]
    files: Bundle = field(default_factory=lambda: Bundle({}))
    crashed: bool = False


@dataclass(frozen=True)
class Work:
    """A task on the client's side: its inputs, its name on the progress bar, and what stores its reply."""

    task: Task
    bundle: Bundle
    label: str
    store: Callable[[Reply], None]


def environment() -> dict[str, str]:
    """The code that a result depends on: loopcheck's source as it is now, and its libraries."""
    return {"loopcheck source": code_digest.__wrapped__(), **_versions()}  # past its cache


@cache
def _versions() -> dict[str, str]:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"python": python} | {name: version(name) for name in ("loopcheck", *LIBRARIES)}


def describe(error: BaseException) -> str:
    """The message of an error, with its type unless it was written for users."""
    return str(error) if isinstance(error, LoopcheckError) else f"{type(error).__name__}: {error}"


RESERVED = ("status", "error")
BREAKS = "breaks_suppositions"  # the column of those that a point breaks


def solve_batch(model: Model, points: Sequence[Point], path: Path, home: Path) -> Iterator[Answer]:
    """Yield one answer for each point, whatever goes wrong with any. Points name files from `home`."""
    for name in model.file_parameters if isinstance(model, HasFileParameters) else ():
        points = [_located(point, name, home) for point in points]
    done, taken = 0, {*RESERVED, *model.parameters}
    checks = model.broken_at if isinstance(model, HasSuppositions) else None
    try:
        for point, result in zip(points, outcomes_at(model, points), strict=True):
            if isinstance(result, Exception):
                yield _message(result, [*model.files, path], home)
            elif checks and (broken := checks(point, result)):
                yield _plain(result, taken) | {BREAKS: "; ".join(broken)}
            else:
                yield _plain(result, taken)
            done += 1
    except Exception as error:
        if len(points) == 1:
            yield _message(error, [*model.files, path], home)
            return
        for point in points[done:]:  # the batch does not say which point was at fault
            yield from solve_batch(model, [point], path, home)


def _located(point: Point, name: str, home: Path) -> Point:
    file = point.get(name)
    return (
        {**point, name: os.path.normpath(home.absolute() / file)} if file and isinstance(file, str) else point
    )


def _plain(values: Mapping[str, Any], taken: set[str]) -> dict[str, Any]:
    """Turn NumPy scalars into Python's own, and keep an outcome's name apart from the other columns."""
    return {
        f"{name}_value" if name in taken else name: value.item() if hasattr(value, "item") else value
        for name, value in values.items()
    }


def _message(error: Exception, files: Sequence[Path], home: Path) -> str:
    """Name files without their folders, so that a message reads the same on every machine."""
    message = describe(error)
    for path in files:
        message = message.replace(str(path), path.name or str(path))
    return message.replace(f"{home.absolute()}{os.sep}", "") if home.absolute().name else message


BATCH = 20  # points in a task, unless the model says how many it likes
_QUOTED = re.compile(r'"([^"\n]+)"|\'([^\'\n]+)\'')
_IMPORTED = re.compile(r"^\s*(?:from\s+(\w+)|import\s+([\w., ]+))", re.MULTILINE)


@dataclass(frozen=True)
class Target:
    """A task with no points yet, its bundle, and how many points make a task.

    `outside` holds the hashes of files named by absolute path, which count but cannot travel.
    """

    task: Task
    bundle: Bundle
    batch: int
    outside: Mapping[str, str]


def model_target(
    path: Path, model: Model, values: Iterable[Any], sweep: Path, reading: Mapping[str, str]
) -> Target:
    """Bundle the files that reading a model opened, and those that a value names.

    A value names a file from the model's folder, or for one of its `file_parameters` from the `sweep` file's.
    """
    texts = {value for value in values if isinstance(value, str)}
    homes = [path.parent, *([sweep.parent] if isinstance(model, HasFileParameters) else [])]
    found = [_by_reach(_files(texts, home), home) for home in homes]
    files = [*model.files, *(file for beside, _ in found for file in beside)]
    names = relative_names([path, *files, homes[-1] / sweep.name])
    home = Path(names[homes[-1] / sweep.name]).parent.as_posix()
    bundle = pack({names[file]: file for file in files})
    batch = model.batch if isinstance(model, HasBatch) else BATCH
    return Target(Task("model", names[path], home=home, reading=reading), bundle, batch, found[0][1])


def notebook_target(notebook: Path, folder: Path, listed: Sequence[Path], values: Iterable[Any]) -> Target:
    """Bundle a notebook with the book's data, the `listed` files, and those that it or a value names.

    It will run in a copy of `folder`.
    """
    code = "\n".join(cell.source for cell in read_notebook(notebook).cells if cell.cell_type == "code")
    beside, outside = _by_reach([*_named_in(code, folder), *_files(values, folder)], folder)
    names = relative_names([folder / notebook.name, *listed, *beside], "work")
    main = names.pop(folder / notebook.name)
    sources = {"data": book_root() / "data"} if (book_root() / "data").is_dir() else {}
    bundle = notebook_bundle(notebook, main, sources | {name: path for path, name in names.items()})
    return Target(Task("notebook", main), bundle, 1, outside)


def notebook_bundle(notebook: Path, main: str, sources: Mapping[str, Path]) -> Bundle:
    """Bundle a notebook without its outputs, so that running it in Jupyter does not count as a change."""
    content = read_notebook(notebook)
    content["metadata"].pop("language_info", None)
    for position, cell in enumerate(content["cells"]):
        if "id" in cell:
            cell["id"] = f"cell-{position}"  # reading invents one where there is none
        for key in ("execution", "papermill", "collapsed", "scrolled"):
            cell.get("metadata", {}).pop(key, None)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return Bundle({**pack(sources).files, main: json.dumps(content, sort_keys=True).encode()})


def _by_reach(named: Iterable[Path], folder: Path) -> tuple[list[Path], dict[str, str]]:
    """Split files into those that can travel, and the hashes of those with an absolute path."""
    paths = sorted(named)
    outside = {str(path): content_hash(path.read_bytes()) for path in paths if path.is_absolute()}
    return [folder / path for path in paths if not path.is_absolute()], outside


def _named_in(code: str, folder: Path) -> set[Path]:
    """The files that code names in quotes, and the modules in `folder` that it imports, in turn."""
    found: set[Path] = set()
    pending = [code]
    while pending:
        text = pending.pop()
        found.update(_files((a or b for a, b in _QUOTED.findall(text)), folder))
        for name in re.findall(r"\w+", " ".join(a or b for a, b in _IMPORTED.findall(text))):
            for module in (*folder.glob(f"{name}.py"), *folder.glob(f"{name}/**/*.py")):
                if module.relative_to(folder) not in found:
                    found.add(module.relative_to(folder))
                    pending.append(module.read_text(encoding="utf-8", errors="replace"))
    return found


def _files(values: Iterable[Any], folder: Path) -> Iterator[Path]:
    for text in {value for value in values if isinstance(value, str)}:
        if os.path.isfile(folder / text):  # noqa: PTH113 (Path.is_file raises on a long text)
            yield Path(text)
