"""What runs on a Dask worker.

The worker itself computes nothing. It hands each task to a child process, so a point that hangs
can be killed, one that crashes takes no other with it, and a worker's threads use as many cores.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

from distributed import get_worker
from distributed.core import Status

from loopcheck.errors import LoopcheckError
from loopcheck.sweeps.running.processes import READY, Child, ChildDiedError, Pool
from loopcheck.sweeps.stating.bundle import Bundle
from loopcheck.sweeps.stating.tasks import Answer, Reply, Task, environment

ATTEMPTS = 3  # at a task whose process dies, since that need not be the fault of a point
GRACE = 120.0  # seconds beyond its timeout for a notebook to start, stop and be saved
DIED = "The process that solved this point died each time. It may have run out of memory."

_POOL = Pool()
_LOADED = environment()
_BUSY: dict[threading.Event, str] = {}  # an event that stops each running task, and its run
_CHANGE = threading.Condition()

Stream = Callable[[Task], Iterator[Any]]


def check(expected: Mapping[str, str]) -> None:
    """Refuse to work with code other than the client's."""
    for found in (_LOADED, environment()):
        for name, value in expected.items():
            if found.get(name) != value:
                raise LoopcheckError(
                    f"A worker has other code than this machine: {name} is {found.get(name, '')[:12]} "
                    f"there and {value[:12]} here. Install the same on both and restart the worker."
                )


def perform(task: Task, bundle: Bundle, run: str, expected: Mapping[str, str] | None) -> Reply:
    """Answer every point of a task. `expected` is the client's code, if it is on another machine."""
    if expected:
        check(expected)
    with _running(run) as abandoned:
        solve = _model if task.kind == "model" else _notebook
        reply = solve(task, lambda part: _stream(part, bundle, run, abandoned))
    if expected:
        check(expected)
    return reply


def finish(run: str) -> None:
    """Stop what this worker still does for a run, and end the run's child processes."""
    with _CHANGE:
        for stop, owner in _BUSY.items():
            if owner == run:
                stop.set()
        _CHANGE.wait_for(lambda: run not in _BUSY.values(), timeout=10)
    _POOL.clear(run)


@contextmanager
def _running(run: str) -> Iterator[Callable[[], bool]]:
    """Yield a test of whether the task has lost its client, its scheduler or its worker."""
    worker, stop = get_worker(), threading.Event()
    state = worker.state.tasks.get(worker.get_current_task())
    closing = (Status.closing, Status.closed, Status.failed)
    with _CHANGE:
        _BUSY[stop] = run
    try:
        yield lambda: stop.is_set() or worker.status in closing or not state or state.state == "cancelled"
    finally:
        with _CHANGE:
            del _BUSY[stop]
            _CHANGE.notify_all()


def _ready(task: Task, bundle: Bundle, run: str, abandoned: Callable[[], bool]) -> Child:
    """Return a child that has read the task. If none can, no point is to blame, and the run stops."""
    message = "Its process died each time before it began."
    for _ in range(ATTEMPTS):
        with ExitStack() as unless_ready, suppress(ChildDiedError):
            child = _POOL.take(run)
            unless_ready.callback(child.kill)
            child.send((task, bundle))
            if (message := child.receive(None, abandoned)) is not READY:
                break
            unless_ready.pop_all()
            return child
    raise LoopcheckError(f"A worker could not read the inputs. {message}")


def _stream(task: Task, bundle: Bundle, run: str, abandoned: Callable[[], bool]) -> Iterator[Any]:
    """Yield a child's message for each point. The clock starts after its imports."""
    child = _ready(task, bundle, run, abandoned)
    limit = task.timeout and task.timeout + (GRACE if task.kind == "notebook" else 0)
    try:
        for _ in task.points:
            yield child.receive(limit, abandoned)
    except BaseException:
        child.kill()
        raise
    _POOL.give_back(child, run)


def _model(task: Task, stream: Stream) -> Reply:
    for _ in range(ATTEMPTS):
        answers: list[Answer] = []
        try:
            answers.extend(stream(task))
            return Reply(answers)
        except ChildDiedError:
            failure = DIED
        except TimeoutError:
            failure = _late(task)
            break
    if len(task.points) == 1:
        return Reply([failure])
    for point in task.points[len(answers) :]:  # a batch solved at once does not say which was at fault
        answers.extend(_model(replace(task, points=[point]), stream).answers)
    return Reply(answers)


def _notebook(task: Task, stream: Stream) -> Reply:
    reply = Reply([DIED])
    for _ in range(ATTEMPTS):
        try:
            [reply] = stream(task)
        except ChildDiedError:
            continue
        except TimeoutError:
            return Reply([_late(task)])
        if not reply.crashed:
            break
    return reply


def _late(task: Task) -> str:
    return f"Timed out after {task.timeout:g} s."
