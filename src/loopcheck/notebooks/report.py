"""One notebook run as a page: `loopcheck run`, and the `--report` of each model command."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError
from loopcheck.home import book_root, find_notebook, shipped_book
from loopcheck.inputs.parameters import number
from loopcheck.interface import Model, Result
from loopcheck.notebooks.execute import execute, notebook_parameters
from loopcheck.notebooks.page import notebook_page
from loopcheck.notebooks.recording import OUTPUTS, SHEETS
from loopcheck.notebooks.request import SOLVED, Request
from loopcheck.outputs import write_workbook
from loopcheck.outputs.cells import is_number

WORKBOOK = "tables.xlsx"


def _typed(name: str, value: Any, default: Any) -> Any:
    """Refuse text where the notebook has a number, before a kernel starts."""
    if not (is_number(default) and isinstance(value, str)):
        return value
    try:
        return number(value)
    except InputError as error:
        raise InputError(f"parameter '{name}': {error.cause}", error.remedy) from None


def run_notebook(notebook: str | Path, out: Path, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Run a notebook with other parameters, leave it and its page in `out`, and return what it recorded."""
    path, root = find_notebook(notebook), book_root()
    defaults = notebook_parameters(path)
    given = {name: _typed(name, value, defaults.get(name)) for name, value in parameters.items()}
    cwd = Path.cwd() if path.is_relative_to(root / "notebooks") else path.parent
    values = execute(path, given, out, cwd=cwd, env={"LOOPCHECK_BOOK": str(root)})
    changes = ", ".join(f"<code>{escape(f'{name} = {value}')}</code>" for name, value in given.items())
    notebook_page(out / path.name, notice=f"This page was computed with {changes}." if given else "")
    return values


def report_on(request: Request, model: Model, result: Result, out: Path) -> Path:
    """Write the report on a result, and return its page."""
    import cloudpickle

    asked = {name: getattr(request, name) for name in ("path", "changes", "options", "reading")}
    plain = json.dumps(asked, default=lambda path: str(path.resolve()))
    with tempfile.TemporaryDirectory() as folder:
        (handed := Path(folder) / "solved").write_bytes(cloudpickle.dumps((model, result)))
        return write_report(request.kind, json.loads(plain), out, {SOLVED: str(handed)})


def write_report(kind: str, parameters: Mapping[str, Any], out: Path, env: Any = None) -> Path:
    """Run the report notebook of a model command in `out`, and return its page."""
    import pandas as pd

    notebook = book_root() / "notebooks" / "reports" / f"{kind}.ipynb"
    notebook = notebook if notebook.exists() else shipped_book() / notebook.relative_to(book_root())
    execute(notebook, parameters, out, cwd=Path.cwd(), env={"LOOPCHECK_SHEETS": "1", **(env or {})})
    parts = [json.loads(file.read_text("utf-8")) for file in sorted((out / OUTPUTS / SHEETS).glob("*.json"))]
    sheets = {
        part["name"]: pd.DataFrame(part["rows"], columns=part["columns"], dtype=object) for part in parts
    }
    shutil.rmtree(out / OUTPUTS / SHEETS, ignore_errors=True)
    if sheets:
        write_workbook(sheets, out / OUTPUTS / WORKBOOK)
    offer = (
        f'Every table is in one workbook: <a href="{OUTPUTS}/{WORKBOOK}">{WORKBOOK}</a>.' if sheets else ""
    )
    return notebook_page(out / notebook.name, code=False, notice=offer)
