"""Doing tasks side by side, each in a worker process, so that one that crashes loses only itself."""

from __future__ import annotations

import atexit
import gc
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Generic, TypeVar

import psutil

Task = TypeVar("Task")
Done = TypeVar("Done")
# The last resorts. Budgets of work end a proof long before these, and they count no time spent waiting.
MAX_PROCESSOR_SECONDS, MAX_GIB = 1800, 4


def collect_seldom() -> None:
    """Have a process of our own look for cycles less often, and not at all as it ends.

    Imports and algebra make many small objects that stay. Searching them is a quarter of a short command.
    """
    gc.set_threshold(10_000, 2, 5)  # rarer still, and Z3's finished contexts would pile up
    atexit.register(gc.freeze)


@dataclass(frozen=True)
class Lost:
    """Why a task gave nothing."""

    reason: str


def _serve(pipe: Connection, work: Callable[[Task], Done]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    parent = multiprocessing.parent_process()
    assert parent is not None
    with suppress(EOFError, BrokenPipeError):
        while parent.sentinel not in wait([pipe, parent.sentinel]):  # so that a killed parent leaves none
            pipe.send(work(pipe.recv()))


@dataclass
class _Worker(Generic[Task]):
    process: BaseProcess
    pipe: Connection
    task: Task | None = None
    began: float = 0.0

    def seconds(self) -> float:
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    def give(self, task: Task) -> None:
        self.task = task
        with suppress(psutil.Error, OSError):  # it has died, which waiting on it will show
            self.began = self.seconds()
            self.pipe.send(task)

    def excess(self) -> str | None:
        with suppress(psutil.Error):
            if self.seconds() - self.began > MAX_PROCESSOR_SECONDS:
                return f"it was stopped after {MAX_PROCESSOR_SECONDS // 60} minutes of processor time"
            if psutil.Process(self.process.pid).memory_info().rss > MAX_GIB * 2**30:
                return f"it was stopped for needing more than {MAX_GIB} GiB of memory"
        return None

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Workers(Generic[Task, Done]):
    """Up to `count` processes. Each has its own copy of `work`, which does a task."""

    def __init__(self, work: Callable[[Task], Done], count: int) -> None:
        self._work, self._count, self._idle = work, count, list[_Worker[Task]]()
        self._busy: dict[Connection, _Worker[Task]] = {}

    def __enter__(self) -> Workers[Task, Done]:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in (*self._idle, *self._busy.values()):
            worker.end()

    def _worker(self) -> _Worker[Task]:
        if self._idle:
            return self._idle.pop()
        # Forking spares each worker the imports, and is safe only on Linux.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._work), daemon=True)  # type: ignore[attr-defined]
        process.start()
        theirs.close()
        return _Worker(process, ours)

    def map(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Done | Lost]]:
        """Yield each task with its result, as they finish.

        Neighbours share what they have solved, so a worker takes a task beside its last. Two workers start
        from opposite ends, and any more from the middle.
        """
        waiting, last = dict(enumerate(tasks)), dict[Connection, int]()
        while waiting or self._busy:
            while waiting and len(self._busy) < self._count:
                worker, order = self._worker(), list(waiting)
                start = (order[0], order[-1], order[len(order) // 2])[min(len(self._busy), 2)]
                beside = (last[worker.pipe] + 1, last[worker.pipe] - 1) if worker.pipe in last else ()
                last[worker.pipe] = next((at for at in beside if at in waiting), start)
                worker.give(waiting.pop(last[worker.pipe]))
                self._busy[worker.pipe] = worker
            yield from self._finished()

    def _finished(self) -> Iterator[tuple[Task, Done | Lost]]:
        ready = wait(list(self._busy), timeout=1)
        for pipe, worker in list(self._busy.items()):
            assert worker.task is not None
            found: Done | Lost
            try:
                if pipe in ready:
                    found = pipe.recv()
                elif reason := worker.excess():
                    found = Lost(reason)
                else:
                    continue
            except (EOFError, OSError):
                found = Lost("its process crashed")
            del self._busy[pipe]
            if isinstance(found, Lost):
                worker.end()
            else:
                self._idle.append(worker)
            yield worker.task, found
