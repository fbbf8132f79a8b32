"""The one writer. A file appears whole or not at all, never over an input or over a user's own file."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loopcheck.errors import InputError, Place

LISTING = ".loopcheck.json"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write into one clear error."""
    try:
        yield
    except OSError as error:
        remedy = "Check the path and the free space, close any program that has it open, and run again"
        raise InputError(f"cannot write it: {str(error.strerror).lower()}", remedy, Place(path)) from None


def spare(targets: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse a target that is an input, under any spelling or through any link."""
    read = [each for each in inputs if each and each.exists()]
    for target in targets:
        if target and target.resolve().exists() and any(target.resolve().samefile(each) for each in read):
            raise InputError("this would overwrite an input", "Name another file or folder", Place(target))


def write_file(path: Path, content: str | bytes, inputs: Iterable[Path | None] = ()) -> None:
    """Write or replace one file; text is UTF-8. After a failure the old file is as it was."""
    spare([path], inputs)
    target = path.resolve()
    draft = target.with_name(f".{os.getpid()}.loopcheck.tmp")
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _listed(folder: Path) -> dict[str, list[str]]:
    """Return the files that earlier runs listed as their own in `folder`, by owner."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return dict(json.loads((folder / LISTING).read_bytes())["files"])
    return {}


@contextmanager
def write_folder(folder: Path, owner: str, inputs: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yield an empty draft folder, then move its files into `folder`.

    They replace what the same `owner` listed there before. Any other file in their way stops all of it.
    """
    with writing(folder), tempfile.TemporaryDirectory() as name:
        yield (draft := Path(name))
        new = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
        listed = _listed(folder)
        old = listed.get(owner, [])
        spare([folder / each for each in (*new, *old)], inputs)
        if taken := [each for each in new if each not in old and (folder / each).exists()]:
            cause = f"'{taken[0]}' is here, and no earlier run of {owner} wrote it"
            raise InputError(cause, "Move it, or choose another folder", Place(folder))

        def note(names: Iterable[str]) -> None:
            write_file(folder / LISTING, json.dumps({"files": listed | {owner: sorted(names)}}, indent=1))

        note({*old, *new})  # first, so that a run cut short leaves a folder that is still ours
        for each in new:
            write_file(folder / each, (draft / each).read_bytes())
        for each in set(old) - set(new):
            (folder / each).unlink(missing_ok=True)
        note(new)
