"""The one writer. A file appears whole or not at all, never over an input or over a user's own file."""

from __future__ import annotations

import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loopcheck.errors import InputError, Place

LISTING, DRAFT = ".loopcheck.json", ".loopcheck-draft-"
Inputs = Iterable[Path | None]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write into one clear error."""
    try:
        yield
    except OSError as error:
        meant = Path(*(part for part in path.parts if not part.startswith(DRAFT)))
        remedy = "Check the path and the free space, close any program that has it open, and run again"
        cause = f"cannot write it: {str(error.strerror or error).lower()}"
        raise InputError(cause, remedy, Place(meant)) from None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a link to itself


def _among(path: Path, others: Inputs) -> bool:
    return path.exists() and any(each and each.exists() and path.samefile(each) for each in others)


def spare(targets: Inputs, inputs: Inputs) -> None:
    """Refuse a target that is an input, under any spelling or through any link."""
    read = list(inputs)
    for target in targets:
        if target and _among(_real(target), read):
            raise InputError("this would overwrite an input", "Name another file or folder", Place(target))


def inside(folder: Path, name: str) -> bool:
    """Say whether `name` lies below `folder`, by a way that has no link in it."""
    path = _real(folder) / name
    return _real(folder) in path.parents and _real(path) == path


def _try_opening(path: Path) -> None:
    """Fail now on a file that is read-only, or that a program such as Excel holds."""
    with writing(path), suppress(FileNotFoundError):
        path.open("r+b").close()


def write_file(path: Path, content: str | bytes, inputs: Inputs = ()) -> None:
    """Write or replace one file; text is UTF-8. After a failure the old file is as it was."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    with writing(path):
        spare([path], inputs)
        if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
            path.write_bytes(data)
            return
        _try_opening(path)
        target = _real(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(DRAFT + secrets.token_hex(4))
        try:
            draft.write_bytes(data)
            with suppress(OSError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _listed(folder: Path) -> dict[str, list[str]]:
    """Return the files that earlier runs listed as their own in `folder`, by owner."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        owners = json.loads((folder / LISTING).read_bytes())["files"].items()
        return {owner: [name for name in names if inside(folder, name)] for owner, names in owners}
    return {}


def claim(
    folder: Path,
    owner: str,
    inputs: Inputs = (),
    *,
    names: Collection[str] = (),
    released: Collection[str] = (),
) -> set[str]:
    """Return the files of `owner` in `folder`, or refuse if they or `names` cannot be written there.

    `released` are the files that version 1.0 wrote, which kept no listing. They count if all are there.
    """
    with writing(folder):
        listed = _listed(folder)
        own = set(listed.pop(owner, ()))
        if all((folder / name).is_file() for name in released):
            own |= {name for name in released if inside(folder, name)}.difference(*listed.values())
        own = {name for name in own if (folder / name).is_file()}
        spare([folder / name for name in (*names, *own)], inputs)
        for name in sorted({*names, LISTING} - own):
            # Where letter case does not count, a new name may be an old file.
            ours = name == LISTING or _among(folder / name, (folder / each for each in own))
            if not inside(folder, name) or ((folder / name).exists() and not ours):
                cause = f"'{name}' is here or behind a link, and no earlier run of {owner} wrote it"
                raise InputError(cause, "Move it, or choose another folder", Place(folder))
        for name in sorted({*own, *names}):
            _try_opening(folder / name)
    return own


@contextmanager
def write_folder(
    folder: Path,
    owner: str,
    inputs: Inputs = (),
    *,
    names: Collection[str] = (),
    released: Collection[str] = (),
) -> Iterator[Path]:
    """Yield an empty draft folder, then move its files into `folder`.

    They replace what the same `owner` listed there before. Any other file in their way stops all of it,
    and does so at once if it is among `names`.
    """
    read, fresh = list(inputs), not os.path.lexists(folder)
    claim(folder, owner, read, names=names, released=released)
    draft = folder / (DRAFT + secrets.token_hex(4))

    def note(files: Iterable[str]) -> None:
        write_file(
            folder / LISTING, json.dumps({"files": _listed(folder) | {owner: sorted(files)}}, indent=1)
        )

    try:
        with writing(folder):
            draft.mkdir(parents=True)
            yield draft
            new = {file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file()}
            old = claim(folder, owner, read, names=new, released=released)
            note(old | new)  # first, so that a run cut short leaves a folder that is still ours
            for name in old - new:
                (folder / name).unlink(missing_ok=True)
            for name in sorted(new):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).replace(folder / name)
            note(new)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            if fresh:
                folder.rmdir()  # only if nothing was written
