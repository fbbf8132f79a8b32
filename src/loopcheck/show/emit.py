"""Send an output to the notebook, and find where its files go."""

import re
from pathlib import Path
from typing import Any

from IPython.display import display

from loopcheck.errors import InputError
from loopcheck.notebooks.recording import OUTPUTS, run_folder
from loopcheck.outputs.files import write_file


def emit(data: dict[str, Any], kind: str, **about: Any) -> None:
    """Display a bundle, noting for the page what it is."""
    display(data, raw=True, metadata={"loopcheck": {"kind": kind, **about}})


def attach(name: str, content: str | bytes) -> None:
    """Leave a further file beside the page of a run, such as `plan.json` or `outputs/analysis.tex`."""
    if folder := run_folder():
        write_file(folder / name, content)


def stem(name: str) -> Path | None:
    """Return the path of an output's files without their ending, or None outside a run."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        raise InputError(f"'{name}' cannot name an output", "Use lower-case letters, digits and hyphens")
    folder = run_folder()
    return folder / OUTPUTS / name if folder else None
