"""The child processes in which a worker has its points solved: kept warm for a moment, and killed whole."""

from __future__ import annotations

import ctypes
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from loopcheck.errors import InputError
from loopcheck.home import content_hash
from loopcheck.interface import Model
from loopcheck.kinds import load
from loopcheck.notebooks.execute import execute
from loopcheck.sweeps import guard
from loopcheck.sweeps.tasks import Answer, Bundle, Reply, Task, describe, fingerprint, pack, solve_batch
from loopcheck.workers import collect_seldom

READY = True
IDLE_SECONDS = 10.0
# Points run side by side, so each gets one thread; and the same one on every machine.
DEFAULTS = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Ctrl-C is for the client, and must not look like a failed point. Each system heeds one of these.
APART: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


class ChildDiedError(Exception):
    """The child ended without being asked to."""


class AbandonedError(Exception):
    """Nobody waits for the task any more."""


class Child:
    """One process running `main`, with its guard and a scratch folder."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="loopcheck-"))
        self.messages: SimpleQueue[Any] = SimpleQueue()
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                "from loopcheck.sweeps.processes import main; main()",
                self.scratch,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**DEFAULTS, **os.environ, "PYTHONHASHSEED": "0", "TMPDIR": str(self.scratch)},
            **APART,
        )
        self.guard = subprocess.Popen(
            [sys.executable, "-P", guard.__file__, str(self.process.pid), self.scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **APART,
        )
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, request: object) -> None:
        assert self.process.stdin
        with suppress(OSError, ValueError):  # a dead child shows in `receive`
            self.process.stdin.write(pickle.dumps(request))
            self.process.stdin.flush()

    def receive(self, timeout: float | None, abandoned: Callable[[], bool]) -> Any:
        """The next message, or TimeoutError, ChildDiedError or AbandonedError."""
        deadline = time.monotonic() + (timeout or float("inf"))
        while not abandoned():
            try:
                message = self.messages.get(timeout=min(0.2, max(deadline - time.monotonic(), 0)))
            except Empty:
                if time.monotonic() >= deadline:
                    raise TimeoutError from None
                continue
            if isinstance(message, ChildDiedError):
                raise message
            return message
        raise AbandonedError

    def kill(self) -> None:
        if self.process.poll() is None:
            guard.kill_tree(psutil.Process(self.process.pid))
        for process in (self.process, self.guard):
            process.kill()
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _read(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, pickle.UnpicklingError), self.process.stdout as stream:
            while True:
                self.messages.put(pickle.load(stream))
        self.messages.put(ChildDiedError())


class Pool:
    """The children of one worker. One that stands idle ends, so a shared cluster is left clean."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: dict[Child, tuple[str, threading.Timer]] = {}

    def take(self, run: str) -> Child:
        """A child that has served this run and no other, or a new one."""
        with self._lock:
            for child, (owner, timer) in self._idle.items():
                if owner == run:
                    timer.cancel()
                    del self._idle[child]
                    return child
        return Child()

    def give_back(self, child: Child, run: str) -> None:
        timer = threading.Timer(IDLE_SECONDS, self.clear, [run, child])
        timer.daemon = True
        with self._lock:
            self._idle[child] = run, timer
        timer.start()

    def clear(self, run: str, only: Child | None = None) -> None:
        """End the idle children of a run, or `only` one."""
        with self._lock:
            for child, (owner, timer) in list(self._idle.items()):
                if owner == run and only in (None, child):
                    timer.cancel()
                    del self._idle[child]
                    child.kill()


PR_SET_CHILD_SUBREAPER = 36

_MODELS: dict[str, tuple[Model, Path]] = {}


def main() -> None:
    """Be a child: read pickled requests on standard input, and write replies on standard output."""
    collect_seldom()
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
    key = fingerprint(bundle.digest, task.main, task.reading)
    if key not in _MODELS:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        bundle.unpack(folder)
        model = load(folder / task.main, **task.reading)
        for path in model.files:  # one named by an absolute path is read from this machine's disk
            if content_hash(path.read_bytes()) not in bundle.hashes.values():
                raise InputError(f"{path} differs from the file that the sweep began with.")
        _MODELS.clear()
        _MODELS[key] = model, folder
    model, folder = _MODELS[key]
    yield READY
    yield from solve_batch(model, task.points, folder / task.main, folder / task.home)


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
        guard.kill_descendants(psutil.Process())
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
