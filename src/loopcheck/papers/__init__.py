"""The papers. Each is a package here with a `Study` and its `CLAIMS`, and a folder under `data/`."""

import importlib
from pathlib import Path
from types import ModuleType

from loopcheck.errors import InputError, Place
from loopcheck.home import book_root
from loopcheck.ledger.claims import Outcome, check


def data_folder(paper: str) -> Path:
    """Return the folder with a paper's published and assumed inputs, claims and sweeps."""
    return book_root() / "data" / paper


def paper_names() -> list[str]:
    """List the papers that the book has a ledger for."""
    return sorted(file.parent.name for file in (book_root() / "data").glob("*/claims.yml"))


def paper_module(paper: str) -> ModuleType:
    """Import a paper's package."""
    if not (Path(__file__).parent / paper).is_dir():
        remedy = f"Add src/loopcheck/papers/{paper} in a checkout of loopcheck"
        raise InputError("no code computes these claims", remedy, Place(data_folder(paper)))
    return importlib.import_module(f"{__name__}.{paper}")


def check_paper(paper: str) -> list[Outcome]:
    """Recompute a paper's claims from its default study."""
    module = paper_module(paper)
    return check(module.CLAIMS, module.Study(), data_folder(paper))
