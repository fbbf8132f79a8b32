"""Input files as they travel with a task: read once, hashed, and unpacked on the worker."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.home import LITTER, content_hash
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
