"""The process in which a worker has its points solved, and which it can kill.

It reads pickled requests on standard input and writes replies on standard output.
"""

from __future__ import annotations

import ctypes
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from loopcheck.errors import InputError
from loopcheck.home import content_hash
from loopcheck.interface import Model
from loopcheck.kinds import load
from loopcheck.notebooks.execute import execute
from loopcheck.sweeps.running.guard import kill_descendants
from loopcheck.sweeps.running.processes import READY
from loopcheck.sweeps.stating.bundle import Bundle, fingerprint, pack
from loopcheck.sweeps.stating.models import solve_batch
from loopcheck.sweeps.stating.tasks import Answer, Reply, Task, describe

PR_SET_CHILD_SUBREAPER = 36

_MODELS: dict[str, tuple[Model, Path]] = {}


def main() -> None:
    scratch = Path(sys.argv[1])
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a solver prints must not land among the replies
    if sys.platform == "linux":  # adopt what a dead kernel leaves running, so that it can be found
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    while incoming.peek(1):
        task, bundle = pickle.load(incoming)
        for message in _serve(task, bundle, scratch):
            outgoing.write(pickle.dumps(message))
            outgoing.flush()


def _serve(task: Task, bundle: Bundle, scratch: Path) -> Iterator[Any]:
    """Yield READY once the imports and the reading are done, then each answer, or a notebook's Reply."""
    try:
        replies = (_model if task.kind == "model" else _notebook)(task, bundle, scratch)
        yield next(replies)
    except Exception as error:
        yield describe(error)
    else:
        yield from replies


def _model(task: Task, bundle: Bundle, scratch: Path) -> Iterator[Any]:
    key = fingerprint(bundle.digest, task.main, task.opening.reading)
    if key not in _MODELS:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        bundle.unpack(folder)
        model = load(folder / task.main, **task.opening.reading)
        for path in model.files:  # one named by an absolute path is read from this machine's disk
            if content_hash(path.read_bytes()) not in bundle.hashes.values():
                raise InputError(f"{path} differs from the file that the sweep began with.")
        _MODELS.clear()
        _MODELS[key] = model, folder
    model, folder = _MODELS[key]
    yield READY
    yield from solve_batch(model, task.points, folder / task.main, folder / task.opening.home)


def _notebook(task: Task, bundle: Bundle, scratch: Path) -> Iterator[Any]:
    import papermill  # noqa: F401 (before the clock starts)
    from nbclient.exceptions import DeadKernelError

    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as name:
        root, out = Path(name, "in"), Path(name, "out")
        bundle.unpack(root)
        out.mkdir()
        notebook = root / task.main
        env = {key: value.replace("{root}", str(root)) for key, value in task.env.items()}
        env["LOOPCHECK_BOOK"] = str(root)
        yield READY
        answer: Answer
        crashed = False
        try:
            answer = execute(
                notebook, dict(task.points[0]), out, cwd=notebook.parent, env=env, timeout=task.timeout
            )
        except Exception as error:
            answer = describe(error)
            for folder in (notebook.parent, root, out):  # so that it reads the same on every machine
                answer = answer.replace(f"{folder}{os.sep}", "")
            crashed = isinstance(error.__context__, DeadKernelError)
        kill_descendants(psutil.Process())
        try:
            files = Bundle({**_written(notebook, task, bundle), **pack({"": out}).files})
            reply = Reply([answer], files, crashed)
        except InputError as error:
            reply = Reply([f"The notebook's files could not be sent back. {error.cause}"])
    yield reply


def _written(notebook: Path, task: Task, bundle: Bundle) -> dict[str, bytes]:
    """The files that a notebook made or changed in its own folder."""
    return {
        f"files/{name}": content
        for name, content in pack({"": notebook.parent}).files.items()
        if content != bundle.files.get(Path(task.main).parent.joinpath(name).as_posix())
    }
