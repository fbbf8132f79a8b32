"""Running one notebook through papermill: its parameters, its kernel, and the copy that is stored."""

from __future__ import annotations

import ast
import logging
import math
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.inputs.documents import read_text
from loopcheck.inputs.parameters import override
from loopcheck.notebooks.recording import RUN_FOLDER, VALUES, read_back
from loopcheck.outputs.files import write_file

if TYPE_CHECKING:
    from nbformat import NotebookNode

MAX_BYTES = 200 * 2**20
INJECTED = "injected-parameters"
_SOCKET_PATH = 96  # bytes; macOS allows 103, with the name of the socket
# The working folder is off the path until the kernel has started, as it may hold a file like random.py.
_KERNEL = """
import sys
sys.path = [each for each in sys.path if each]
from loopcheck.workers import collect_seldom
collect_seldom()
from ipykernel.kernelapp import launch_new_instance
launch_new_instance()
"""
_NO_LITERAL = (ValueError, TypeError, SyntaxError, MemoryError, RecursionError)


def read_notebook(path: Path) -> NotebookNode:
    """Read a notebook, or say why it is none."""
    import nbformat

    text = read_text(path, limit=MAX_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            return nbformat.reads(text, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise InputError("this is not a Jupyter notebook", "Give an .ipynb file", Place(path)) from None


def statements(notebook: NotebookNode, path: Path) -> list[ast.stmt]:
    """Parse the first cell tagged `parameters`, without its magics."""
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())]
    lines = cells[0].source.splitlines() if cells else []
    try:
        return ast.parse("\n".join(line for line in lines if not line.startswith(("%", "!")))).body
    except SyntaxError as error:
        raise InputError(f"the parameters cell is not Python: {error.msg}", "Mend it", Place(path)) from None


def _names(node: ast.AST, use: type) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, use)}


def _assigned(target: ast.expr, value: ast.expr) -> dict[str, Any]:
    """Return what an assignment gives each name: a literal's value, or else the text of its code."""
    if isinstance(target, ast.Tuple | ast.List):
        parts = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        if len(parts) != len(target.elts):
            return dict.fromkeys(sorted(_names(target, ast.Store)), ast.unparse(value))
        return {k: v for pair in zip(target.elts, parts, strict=True) for k, v in _assigned(*pair).items()}
    try:
        default = ast.literal_eval(value)
    except _NO_LITERAL:
        default = ast.unparse(value)
    return dict.fromkeys(_names(target, ast.Store), default)


def defaults(steps: list[ast.stmt]) -> dict[str, Any]:
    """Return the names that the cell assigns, with their defaults."""
    found: dict[str, Any] = {}
    for step in steps:
        if isinstance(step, ast.Assign | ast.AnnAssign) and step.value:
            for target in step.targets if isinstance(step, ast.Assign) else [step.target]:
                found |= _assigned(target, step.value)
    return found


def _like(value: Any, default: Any) -> Any:
    """Where the default is a tuple, a list or a mapping, read text such as (0, 20) as one."""
    if isinstance(value, str) and isinstance(default, tuple | list | dict):
        try:
            read = ast.literal_eval(value.strip().replace("−", "-"))
        except _NO_LITERAL:
            return value
        value = read if isinstance(read, tuple | list | dict) else value
    both = isinstance(value, tuple | list) and isinstance(default, tuple | list)
    return type(default)(value) if both else value


def _code(value: Any) -> str:
    """Write a value as Python, so that text can only arrive as text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_code(key)}: {_code(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_code, value))
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f"float('{float(value)}')"
    return repr(value if value is None or isinstance(value, int) else str(value))


def injected(steps: list[ast.stmt], changes: Mapping[str, Any]) -> str:
    """Return the cell that applies `changes`.

    If the parameters cell reads a changed name, it is run again with each change in its place, so that
    the values that it derives follow.
    """
    known = defaults(steps)
    given = {k: v for k, v in override(dict.fromkeys(known, ...), changes).items() if v is not ...}
    lines = {name: f"{name} = {_code(_like(value, known[name]))}" for name, value in given.items()}
    if not any(_names(step, ast.Load) & set(given) for step in steps):
        return "\n".join(["# Parameters", *lines.values()])
    again = ["# The parameters again, so that derived values follow the new ones"]
    for step in steps:
        stored = _names(step, ast.Store)
        plain = isinstance(step, ast.Assign | ast.AnnAssign) and stored and stored <= set(given)
        if not plain:
            again.append(ast.unparse(step))
        again += [lines[name] for name in lines if name in stored]
    return "\n".join(again)


def notebook_parameters(path: Path) -> dict[str, Any]:
    """Return the names and defaults in the cell tagged `parameters`."""
    return defaults(statements(read_notebook(path), path))


def _prepared(path: Path, parameters: Mapping[str, Any]) -> Any:
    """Return the notebook as papermill runs it. Given a path, papermill would read {} in it as a blank."""
    import nbformat
    from papermill.execute import remove_error_markers
    from papermill.iorw import load_notebook_node

    content = remove_error_markers(load_notebook_node(read_notebook(path)))
    content.metadata.papermill.pop("output_path", None)
    if parameters:
        code = injected(statements(content, path), parameters)
        content.cells = [cell for cell in content.cells if INJECTED not in cell.metadata.tags]
        at = next(at for at, cell in enumerate(content.cells) if "parameters" in cell.metadata.tags)
        cell = nbformat.v4.new_code_cell(code, metadata={"tags": [INJECTED], "papermill": {}})
        content.cells.insert(at + 1, cell)
    return content


def _kernel_manager(cwd: Path, env: Mapping[str, str], sockets: str) -> type:
    """Make a manager whose kernel is this very Python, with its own folder and environment."""
    from jupyter_client.kernelspec import KernelSpec
    from jupyter_client.manager import AsyncKernelManager

    class Manager(AsyncKernelManager):
        # The kernel that a user has installed as "python3" may be any Python.
        kernel_spec = KernelSpec(argv=[sys.executable, "-c", _KERNEL, "-f", "{connection_file}"])

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            if os.name == "posix" and len(os.fsencode(sockets)) <= _SOCKET_PATH:  # it then needs no port
                self.transport, self.ip = "ipc", f"{sockets}/k"
            # Every shutdown interrupts the kernel first, which it would sometimes log as an error.
            quiet = [*options.get("extra_arguments", []), "--IPKernelApp.log_level=CRITICAL"]
            own = {"cwd": str(cwd), "env": {**os.environ, **env}, "extra_arguments": quiet}
            await super().start_kernel(**options | own)

    return Manager


def execute(
    notebook: Path,
    parameters: Mapping[str, Any],
    out: Path,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> dict[str, Any]:
    """Run `notebook` and return what it recorded.

    The empty folder `out` gets the executed notebook, even after a failure, `record.json`, and the
    tables and figures in `outputs/`. `timeout` counts seconds from the first cell.
    """
    import nbformat
    import papermill
    from nbclient.exceptions import CellTimeoutError, DeadKernelError
    from papermill import engines

    content = _prepared(notebook, parameters)
    write_file(out / VALUES, "{}")
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    started: list[float] = []

    def seconds_left(_cell: Any) -> int | None:
        started.append(time.monotonic())
        if timeout is None:
            return None
        if (left := timeout - (started[-1] - started[0])) <= 0:
            raise CellTimeoutError("no time is left for this cell")
        return math.ceil(left)

    kernel_env = {"PYDEVD_DISABLE_FILE_VALIDATION": "1", **(env or {}), RUN_FOLDER: str(out.resolve())}
    try:
        with tempfile.TemporaryDirectory() as sockets, warnings.catch_warnings(action="ignore"):
            engines.NBClientEngine.execute_notebook(
                content,
                kernel_name="python3",
                progress_bar=False,
                start_timeout=300,
                kernel_manager_class=_kernel_manager(cwd or notebook.parent, kernel_env, sockets),
                timeout_func=seconds_left,
            )
        papermill.execute.raise_for_execution_errors(content, None)
    except papermill.PapermillExecutionError as error:
        where = f"{notebook.name}, cell {error.exec_count}"
        if error.ename == "InputError":
            raise InputError(error.evalue, place=Place(where)) from None
        raise LoopcheckError(f"{where}: {error.ename}: {error.evalue}") from None
    except CellTimeoutError:
        raise LoopcheckError(f"{notebook.name} timed out after {timeout:g} s") from None
    except DeadKernelError:
        raise LoopcheckError(f"{notebook.name}: the kernel died") from None
    finally:
        write_file(out / notebook.name, nbformat.writes(content))
    return read_back(out, VALUES)


def store(executed: Path, target: Path) -> None:
    """Write an executed notebook without the times, paths and versions that differ between runs."""
    import nbformat

    notebook = read_notebook(executed)
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
    }
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
    write_file(target, nbformat.writes(nbformat.from_dict(notebook)) + "\n")
