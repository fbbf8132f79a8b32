"""A worker's child processes: started on demand, kept warm for a moment, and killed whole."""

from __future__ import annotations

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from loopcheck.sweeps.running import guard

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
    """One process running `loopcheck.sweeps.running.child`, with its guard and a scratch folder."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="loopcheck-"))
        self.messages: SimpleQueue[Any] = SimpleQueue()
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                "from loopcheck.sweeps.running.child import main; main()",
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

    def send(self, request: Any) -> None:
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
        timer = threading.Timer(IDLE_SECONDS, self._end, [lambda other, _: other is child])
        timer.daemon = True
        with self._lock:
            self._idle[child] = run, timer
        timer.start()

    def clear(self, run: str) -> None:
        self._end(lambda _, owner: owner == run)

    def _end(self, chosen: Callable[[Child, str], bool]) -> None:
        with self._lock:
            for child, (owner, timer) in list(self._idle.items()):
                if chosen(child, owner):
                    timer.cancel()
                    del self._idle[child]
                    child.kill()
