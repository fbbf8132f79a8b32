"""What a running notebook hands back to whoever runs it.

The runner names a folder in LOOPCHECK_RUN. Without one, as in Jupyter, nothing is written.
"""

import json
import os
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError
from loopcheck.outputs.files import write_file

RUN_FOLDER = "LOOPCHECK_RUN"
VALUES, CLAIMS, OUTPUTS, PAGE = "record.json", "claims.json", "outputs", "index.html"
SHEETS = "sheets"  # a report's working folder, in which its tables wait for the workbook


def run_folder() -> Path | None:
    """Return the folder of the run that this notebook is part of."""
    return Path(os.environ[RUN_FOLDER]) if os.environ.get(RUN_FOLDER) else None


def read_back(folder: Path, name: str) -> dict[str, Any]:
    """Return what a run handed back in the file `name`."""
    return json.loads((folder / name).read_text(encoding="utf-8")) if (folder / name).exists() else {}


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__float__"):
        return float(value)
    raise InputError(f"cannot record a {type(value).__name__}", "Record numbers, text, or lists of them")


def hand_back(name: str, entries: dict[str, Any]) -> None:
    """Add `entries` to the run's file `name`."""
    folder = run_folder()
    text = json.dumps((read_back(folder, name) if folder else {}) | entries, default=_plain)
    if folder:
        write_file(folder / name, text)


def record(**values: Any) -> None:
    """Hand values back from a notebook, to a sweep's table or the book's prose.

    Parameters
    ----------
    **values
        Numbers, text, truth values or lists of them. A later value replaces an earlier one of the same name.
    """
    hand_back(VALUES, values)
