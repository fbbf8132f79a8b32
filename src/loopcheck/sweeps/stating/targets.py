"""What a sweep runs, a model or a notebook, with every file that must travel with it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from loopcheck.home import book_root, content_hash
from loopcheck.interface import Model
from loopcheck.notebooks.execute import read_notebook
from loopcheck.sweeps.stating.bundle import Bundle, pack, relative_names
from loopcheck.sweeps.stating.tasks import Opening

BATCH = 20  # points in a task, unless the model says how many it likes
_QUOTED = re.compile(r'"([^"\n]+)"|\'([^\'\n]+)\'')
_IMPORTED = re.compile(r"^\s*(?:from\s+(\w+)|import\s+([\w., ]+))", re.MULTILINE)


@dataclass(frozen=True)
class Target:
    """A bundle, the name in it of the file to run, and how many points make a task.

    `outside` holds the hashes of files named by absolute path, which count but cannot travel.
    `opening` says how a model is opened from the bundle.
    """

    kind: str
    main: str
    bundle: Bundle
    batch: int = 1
    outside: Mapping[str, str] = field(default_factory=dict)
    opening: Opening = field(default_factory=Opening)


def model_target(
    path: Path, model: Model, values: Iterable[Any], sweep: Path, reading: Mapping[str, str]
) -> Target:
    """Bundle the files that reading a model opened, and those that a value names.

    A value names a file from the model's folder, or for one of its `file_parameters` from the `sweep` file's.
    """
    texts = {value for value in values if isinstance(value, str)}
    homes = [path.parent, *([sweep.parent] if getattr(model, "file_parameters", ()) else [])]
    found = [_by_reach(_files(texts, home), home) for home in homes]
    files = [*model.files, *(file for beside, _ in found for file in beside)]
    names = relative_names([path, *files, homes[-1] / sweep.name])
    opening = Opening(Path(names[homes[-1] / sweep.name]).parent.as_posix(), reading)
    bundle, batch = pack({names[file]: file for file in files}), getattr(model, "batch", BATCH)
    return Target("model", names[path], bundle, batch, found[0][1], opening)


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
    return Target("notebook", main, bundle, outside=outside)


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
