"""Run one notebook through papermill."""

import logging
import math
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.inputs.documents import read_text
from loopcheck.notebooks.parameters import defaults, injected, statements
from loopcheck.notebooks.recording import RUN_FOLDER, VALUES, read_back
from loopcheck.outputs.files import write_file

MAX_BYTES = 200 * 2**20
INJECTED = "injected-parameters"
_SOCKET_PATH = 96  # bytes; macOS allows 103, with the name of the socket


def read_notebook(path: Path) -> Any:
    """Read a notebook, or say why it is none."""
    import nbformat

    text = read_text(path, limit=MAX_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            return nbformat.reads(text, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise InputError("this is not a Jupyter notebook", "Give an .ipynb file", Place(path)) from None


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
        kernel_spec = KernelSpec(argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"])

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
