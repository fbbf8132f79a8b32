"""Where the book's sources are, and digests that tell when they or the code changed."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from loopcheck.errors import InputError, Place, unknown_name

PACKAGE = Path(__file__).resolve().parent
BOOK_PARTS = ("_config.yml", "_toc.yml", "book", "data", "notebooks")
_IGNORED = {"__pycache__", ".ipynb_checkpoints", ".DS_Store"}


def shipped_book() -> Path:
    """Return the book that came with this package: inside it, or the checkout that it runs from."""
    return PACKAGE / "_book" if (PACKAGE / "_book").is_dir() else PACKAGE.parents[1]


def book_root() -> Path:
    """Return the folder in LOOPCHECK_BOOK, else the book around the working folder, else the shipped one."""
    if named := os.environ.get("LOOPCHECK_BOOK"):
        return Path(named).resolve()
    here = Path.cwd()
    around = (folder for folder in (here, *here.parents) if (folder / "data" / "manifest.yml").is_file())
    return next((folder for folder in around if (folder / "_toc.yml").is_file()), shipped_book())


def notebook_names() -> list[str]:
    """List the book's notebooks, named as `subsidy/equilibrium`."""
    folder = book_root() / "notebooks"
    return sorted(f"{path.parent.name}/{path.stem}" for path in folder.glob("*/*.ipynb"))


def find_notebook(name: str | os.PathLike[str], base: Path = Path()) -> Path:
    """Return the notebook at a path relative to `base`, or the book's notebook of that name."""
    if (base / name).is_file():
        return (base / name).resolve()
    short = str(name).removeprefix("notebooks/").removesuffix(".ipynb")
    if short in notebook_names():
        return book_root() / "notebooks" / f"{short}.ipynb"
    if str(name).endswith(".ipynb"):
        raise InputError("there is no such notebook", "Check the path", Place(base / name))
    raise unknown_name("notebook", str(name), notebook_names())


def files_under(path: Path) -> list[Path]:
    """List a file, or the files below a folder, without caches."""
    found = [path] if path.is_file() else sorted(path.rglob("*"))
    return [file for file in found if file.is_file() and not _IGNORED & set(file.relative_to(path).parts)]


def digest(paths: Iterable[Path]) -> str:
    """Hash the names and contents of files and folders, wherever they lie."""
    state = hashlib.sha256()
    for path in paths:
        for file in files_under(path):
            name = file.relative_to(path.parent).as_posix()
            state.update(name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return state.hexdigest()


@cache
def code_digest() -> str:
    """Hash this package's source."""
    return digest(path for path in sorted(PACKAGE.iterdir()) if path.name not in {"_book", *_IGNORED})
