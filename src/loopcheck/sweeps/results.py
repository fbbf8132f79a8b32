"""The results of a sweep: its folder, who may write there, and its table, alike in memory and on disk."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from loopcheck.errors import InputError, Place
from loopcheck.home import LITTER, content_hash
from loopcheck.outputs.files import DRAFT, inside, writing
from loopcheck.sweeps.sweep import Sweep, load_sweep
from loopcheck.sweeps.tasks import PARTS, RESERVED, Answer, solve_batch

if TYPE_CHECKING:
    import pandas as pd


FORMAT = 1
RECORD, RESULTS, PAGE = "sweep.json", "results.csv", "index.html"
LOCK, POINTS, EARLIER = ".lock", "points", "earlier"


@contextmanager
def locked(folder: Path, lock: Path) -> Iterator[None]:
    """Hold a folder. The system lets go of the lock when this process ends, however it ends."""
    with writing(folder):
        lock.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(lock).acquire(blocking=False)
        except Timeout:
            remedy = "Wait for it to end, or choose another folder"
            raise InputError(
                "the folder is busy: another run is writing to it", remedy, Place(folder)
            ) from None
    with held:
        yield


def claim(folder: Path) -> dict[str, Any]:
    """Return the record of an earlier sweep, or {} for an unused folder. Refuse any other folder."""
    record = read_record(folder / RECORD)
    if folder.is_file():
        raise InputError("this is a file", "Choose a new or empty folder", Place(folder))
    others = [
        name for name in (RECORD, RESULTS, PAGE, LOCK, PARTS, POINTS, EARLIER) if not inside(folder, name)
    ]
    if not record:
        found = {path.name for path in folder.glob("*") if not path.name.startswith(DRAFT)}
        others += sorted(found - {LOCK, PARTS, *LITTER})
    if others:
        cause = f"the folder holds something else ({others[0]})"
        raise InputError(cause, "Choose a new or empty folder", Place(folder))
    return record


def read_record(path: Path) -> dict[str, Any]:
    """Return a record that loopcheck wrote, or {} if there is none."""
    record = read_json(path)
    if record.get("written_by") != "loopcheck":
        return {}
    if record.get("format") != FORMAT:
        cause = f"these results have format {record.get('format')}, and this loopcheck reads format {FORMAT}"
        raise InputError(cause, "Upgrade loopcheck, or choose another folder", Place(path))
    return record


def record_text(record: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, "written_by": "loopcheck", **record}, indent=2) + "\n"


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in a file, or {} if it is missing or cut short."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def file_hash(path: Path) -> str | None:
    return content_hash(path.read_bytes()) if path.is_file() else None


def remove(path: Path) -> None:
    with writing(path):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def solve_sweep(path: str | PathLike[str], fixed: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """Solve a `model:` sweep in this process, with no cluster, no timeout and no files written.

    Parameters
    ----------
    path
        The sweep file.
    fixed
        Values that override the file's.

    Returns
    -------
    pandas.DataFrame
        The table that `loopcheck sweep` writes to `results.csv`.
    """
    sweep = load_sweep(path, fixed)
    if sweep.model is None:
        raise InputError("a notebook needs a kernel for each point", "Use run_sweep", Place(path))
    file, home = sweep.path.parent / sweep.subject, sweep.path.parent
    batches = (solve_batch(sweep.model, sweep.parameters(batch), file, home) for batch in sweep.batches())
    return tabulate(sweep, (answer for answers in batches for answer in answers))


def read_results(folder: str | PathLike[str]) -> pd.DataFrame:
    """Read the table of a finished sweep, each column with the type that it had.

    Parameters
    ----------
    folder
        The folder given to `--out`.

    Returns
    -------
    pandas.DataFrame
        The parameters, `status`, the values and `error`. A failed point's numbers are missing.
    """
    import pandas as pd

    record = read_record(Path(folder, RECORD))
    if not record or "columns" not in record:
        raise InputError("there is no finished sweep here", "Run `loopcheck sweep` to its end", Place(folder))
    kinds = record["columns"]
    if file_hash(Path(folder, RESULTS)) != record["outputs"][RESULTS]:
        remedy = "Run the sweep again to restore it, or read it with pandas.read_csv"
        raise InputError("the file was changed or removed", remedy, Place(Path(folder, RESULTS)))
    text = pd.read_csv(Path(folder, RESULTS), header=0, names=list(kinds), dtype=object, na_filter=False)
    return pd.DataFrame({name: _parsed(text[name], kind) for name, kind in kinds.items()})


def _parsed(text: pd.Series, kind: str) -> pd.Series:
    import pandas as pd

    if kind == "str":  # without the apostrophe that write_csv puts before a formula
        return text.astype(str).str.replace(r"^'('*[=+\-@\t\r])", r"\1", regex=True)
    parse: Any = {"f": float, "i": int, "b": "True".__eq__}[kind[0].lower()]
    return pd.Series([parse(cell) if cell else None for cell in text.to_list()], dtype=kind)


def tabulate(sweep: Sweep, answers: Iterable[Answer]) -> pd.DataFrame:
    """Lay answers, given in the order of the points, beside their parameters."""
    import pandas as pd

    count = len(sweep.points)
    values: dict[str, list[Any]] = {}
    status, errors = ["ok"] * count, [""] * count
    for row, answer in zip(range(count), answers, strict=True):
        if isinstance(answer, str):
            status[row], errors[row] = "failed", answer
            continue
        for name, value in answer.items():
            if name not in values:
                values[name] = [None] * count
            values[name][row] = value

    columns = {name: _column([point[at] for point in sweep.points]) for at, name in enumerate(sweep.names)}
    for name, value in sweep.fixed.items():
        if not isinstance(value, list | dict):
            columns[name] = _column([value] * count)
    columns["status"] = _column(status)
    for name in list(values):
        title = name
        while title in columns or title in RESERVED or (title != name and title in values):
            title = f"recorded_{title}"
        columns[title] = _column(values.pop(name))
    return pd.DataFrame(columns | {"error": _column(errors)})


def column_kinds(frame: pd.DataFrame) -> dict[str, str]:
    """Name each column's type, for `read_results`."""
    return {str(name): str(kind) if kind.kind in "bif" else "str" for name, kind in frame.dtypes.items()}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _column(values: Sequence[Any]) -> pd.Series:
    """Give a column the narrowest type that holds all its values, or else make them text."""
    import pandas as pd

    kinds = set(map(type, values))
    gaps = type(None) in kinds
    kinds.discard(type(None))
    if kinds == {bool}:
        return pd.Series(values, dtype="boolean" if gaps else bool)
    if kinds <= {int, float} and all(abs(value) < 2**63 for value in values if type(value) is int):
        return pd.Series(values, dtype=float if kinds != {int} else "Int64" if gaps else "int64")
    return pd.Series(["" if value is None else _clean(as_text(value)) for value in values], dtype=str)


@lru_cache(1024)
def _clean(text: str) -> str:
    """Drop what a CSV file cannot hold."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").encode(errors="replace").decode()
