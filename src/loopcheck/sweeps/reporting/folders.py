"""Folders of results: who may write in one, and the record that says what it holds."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from loopcheck.errors import InputError, Place
from loopcheck.home import LITTER, content_hash
from loopcheck.outputs.files import DRAFT, inside, writing
from loopcheck.sweeps.stating.bundle import PARTS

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
