"""One notebook run as a page: `loopcheck run`, and the `--report` of each model command."""

import json
import os
import pickle
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, LoopcheckError
from loopcheck.home import book_root, find_notebook, shipped_book
from loopcheck.inputs.parameters import number, override
from loopcheck.interface import Model, Result
from loopcheck.notebooks.execute import execute, notebook_parameters
from loopcheck.notebooks.page import notebook_page, origin
from loopcheck.notebooks.recording import OUTPUTS, PAGE, SHEETS, VALUES
from loopcheck.notebooks.released import released_files
from loopcheck.notebooks.request import SOLVED, Request
from loopcheck.outputs import write_workbook
from loopcheck.outputs.cells import is_number
from loopcheck.outputs.files import Inputs, claim, write_file, write_folder

WORKBOOK = f"{OUTPUTS}/tables.xlsx"
_ATTACHED = {"locate": ["plan.json"], "game": [f"{OUTPUTS}/analysis.tex"]}
_ASKED = ("path", "changes", "options", "reading")


def _files(notebook: str, out: Path, extras: list[str]) -> dict[str, list[str]]:
    return {"names": [notebook, VALUES, PAGE, *extras], "released": released_files(out / notebook, extras)}


def _report_files(kind: str, out: Path) -> dict[str, list[str]]:
    return _files(f"{kind}.ipynb", out, [WORKBOOK, *_ATTACHED.get(kind, ())])


@contextmanager
def _run_folder(out: Path, owner: str, inputs: Inputs, files: dict[str, list[str]]) -> Iterator[Path]:
    """Yield a draft of `out`. A notebook that failed is kept too, to show where, and leaves no page."""
    failure = None
    with write_folder(out, owner, inputs, **files) as draft:
        try:
            yield draft
        except LoopcheckError as error:
            if not any(draft.glob("*.ipynb")) or "cannot write it" in str(error):
                raise
            failure = error
        shutil.rmtree(draft / SHEETS, ignore_errors=True)
    if failure:
        raise failure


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
    override(defaults := notebook_parameters(path), parameters)
    given = {name: _typed(name, value, defaults.get(name)) for name, value in parameters.items()}
    ours = path.is_relative_to(root / "notebooks")
    name, cwd = (f"{path.parent.name}/{path.name}", Path.cwd()) if ours else (path.name, path.parent)
    inputs = [path, *filter(os.path.isfile, (cwd / str(each) for each in given.values()))]
    with _run_folder(out, name, inputs, _files(path.name, out, [])) as draft:
        values = execute(path, given, draft, cwd=cwd, env={"LOOPCHECK_BOOK": str(root)})
        changes = ", ".join(f"<code>{escape(f'{name} = {value}')}</code>" for name, value in given.items())
        notice, whose = f"This page was computed with {changes}." if given else "", ""
        if override(defaults, given) != defaults:
            whose = "the book's own values" if ours else "the notebook's own values"
            notice += f" Text marked as written for {whose} was not computed, and may not hold for these."
        notebook_page(draft / path.name, origin(name), notice=notice, images=path.parent, written_for=whose)
    return values


def claim_report(request: Request, out: Path) -> None:
    """Refuse, before anything is solved, a folder in which the report could not be written."""
    claim(out, f"{request.kind} --report", [request.path], **_report_files(request.kind, out))


def report_on(request: Request, model: Model, result: Result, out: Path) -> Path:
    """Write the report on a result, and return its page."""
    import cloudpickle

    kind, asked = request.kind, {name: getattr(request, name) for name in _ASKED}
    notebook = book_root() / "notebooks" / "reports" / f"{kind}.ipynb"
    if not notebook.exists() or not set(asked) <= set(notebook_parameters(notebook)):
        notebook = shipped_book() / notebook.relative_to(book_root())  # a copy of the book may be older
    parameters = json.loads(json.dumps(asked, default=lambda path: str(path.resolve())))
    changes = ", ".join(f"{name} = {value}" for name, value in request.changes.items())
    about = origin(request.path.resolve().name + (changes and f" with {changes}"))
    with _run_folder(out, f"{kind} --report", model.files, _report_files(kind, out)) as draft:
        write_file(handed := draft.resolve() / SHEETS / "solved", cloudpickle.dumps((model, result)))
        execute(notebook, parameters, draft, cwd=Path.cwd(), env={SOLVED: str(handed)})
        if sheets := dict(pickle.loads(file.read_bytes()) for file in sorted(handed.parent.glob("*.table"))):
            write_workbook(sheets, draft / WORKBOOK)
            about += f' Every table is in one workbook: <a href="{WORKBOOK}">{Path(WORKBOOK).name}</a>.'
        folders = [each.parent for file in (request.path, *model.files) for each in (file, file.resolve())]
        notebook_page(draft / notebook.name, about, code=False, folders=folders)
    return out / PAGE
