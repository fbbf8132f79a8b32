"""Dask: what runs on a worker, and the client that starts or reaches a cluster and supplies it with tasks.

The worker itself computes nothing. It hands each task to a child process, so a point that hangs
can be killed, one that crashes takes no other with it, and a worker's threads use as many cores.
"""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

import dask
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, Security, get_worker
from distributed.comm import get_address_host_port
from distributed.core import Status

from loopcheck.errors import InputError, LoopcheckError
from loopcheck.sweeps.processes import READY, AbandonedError, Child, ChildDiedError, Pool
from loopcheck.sweeps.tasks import Bundle, Reply, Task, Work, describe, environment

ATTEMPTS = 3  # at a task whose process dies, since that need not be the fault of a point
GRACE = 120.0  # seconds beyond its timeout for a notebook to start, stop and be saved
DIED = "The process that solved this point died each time. It may have run out of memory."

_POOL = Pool()
_LOADED = environment()
_BUSY: dict[threading.Event, str] = {}  # an event that stops each running task, and its run
_CHANGE = threading.Condition()

Stream = Callable[[Task], Iterator[Reply]]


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
        reply = _answered(task, lambda part: _stream(part, bundle, run, abandoned))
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
            message = child.receive(None, abandoned)
            if message is not READY:
                break
            unless_ready.pop_all()
            return child
    raise LoopcheckError(f"A worker could not read the inputs. {message}")


def _stream(task: Task, bundle: Bundle, run: str, abandoned: Callable[[], bool]) -> Iterator[Reply]:
    """Yield a child's reply to each point. The clock starts after its imports."""
    child = _ready(task, bundle, run, abandoned)
    limit = task.timeout and task.timeout + (GRACE if task.kind == "notebook" else 0)
    try:
        for _ in task.points:
            message = child.receive(limit, abandoned)
            yield message if isinstance(message, Reply) else Reply([message])
    except BaseException:
        child.kill()
        raise
    _POOL.give_back(child, run)


def _answered(task: Task, stream: Stream) -> Reply:
    """Try a task until its process, and any kernel, lives to the end."""
    failure = Reply([DIED])
    for _ in range(ATTEMPTS):
        replies: list[Reply] = []
        try:
            replies.extend(stream(task))
        except ChildDiedError:
            continue
        except TimeoutError:
            failure = Reply([f"Timed out after {task.timeout:g} s."])
            break
        if not replies[0].crashed:
            break
    left = task.points[len(replies) :]
    if len(task.points) == 1:
        return failure if left else replies[0]
    # A batch solved at once does not say which point was at fault.
    replies += [_answered(replace(task, points=[point]), stream) for point in left]
    return Reply([answer for reply in replies for answer in reply.answers])


RESUME = "Finished points are kept, and the same command resumes."
LOST = "Its task was lost with its worker each time. It may need too much memory; --retry-failed tries again."
SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "1GB",
    "distributed.scheduler.worker-ttl": None,  # a laptop may sleep
    # Dask's watch on itself would take time from the cores that do the work.
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.interval": "1h",
    "distributed.admin.tick.interval": "1s",
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.scheduler.work-stealing": False,
    "distributed.worker.profile.enabled": False,
}

# asyncio complains of Dask's expired timers whenever they are collected, which may be long after the run.
logging.getLogger("asyncio").addFilter(lambda entry: "exception=TimeoutError(" not in entry.getMessage())


class Cluster:
    """A connection to a scheduler; without an address, to one of its own on 127.0.0.1.

    The local scheduler and worker are threads of this process, so they cannot outlive it.
    """

    def __init__(self, jobs: int | None, address: str | None, wait: float, code: Mapping[str, str]) -> None:
        self.jobs, self.wait, self.run = jobs, wait, uuid.uuid4().hex
        self.expected = code if address else None
        with ExitStack() as stack:
            stack.enter_context(dask.config.set(SETTINGS))
            for logger in map(logging.getLogger, ("distributed", "distributed.client", "asyncio")):
                stack.callback(logger.setLevel, logger.level)
                logger.setLevel(logging.CRITICAL + 1)  # each failure gets one message, from here
            self.client = stack.enter_context(self._reach(address) if address else self._start(stack))
            stack.callback(self._finish)
            if address:
                self._check_workers()
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    def perform(self, work: Iterable[Work]) -> None:
        """Run tasks, storing each reply as it arrives. Only a few are ever in flight."""
        waiting = iter(work)
        flying: dict[Future, tuple[Work, int]] = {}
        done: SimpleQueue[Future] = SimpleQueue()

        def submit(item: Work, attempt: int = 1) -> None:
            arguments = item.task, item.bundle, self.run, self.expected
            future = self.client.submit(perform, *arguments, pure=False)
            flying[future] = item, attempt
            future.add_done_callback(done.put)

        room, counted, staffed = 0, -1.0, time.monotonic()
        try:
            while True:
                now = time.monotonic()
                if now > counted + 1:
                    room, counted = self._room(), now
                    staffed = now if room else staffed
                    if now - staffed > self.wait:
                        raise LoopcheckError(f"The scheduler had no worker for {self.wait:g} s. {RESUME}")
                while len(flying) < max(room, 1) and (item := next(waiting, None)):
                    submit(item)
                if not flying:
                    return
                with suppress(Empty):
                    future = done.get(timeout=1)
                    item, attempt = flying.pop(future)
                    if reply := self._reply(future):
                        item.store(reply)
                    elif attempt < ATTEMPTS:
                        submit(item, attempt + 1)
                    else:
                        item.store(Reply([LOST] * len(item.task.points)))
                    future.release()
        finally:
            for future in flying:
                future.release()

    def _start(self, stack: ExitStack) -> Client:
        cluster = LocalCluster(
            n_workers=1,
            threads_per_worker=self.jobs or CPU_COUNT,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            heartbeat_interval="5s",
            silence_logs=False,
        )
        return Client(stack.enter_context(cluster), set_as_default=False, timeout=120)

    def _reach(self, address: str) -> Client:
        try:
            get_address_host_port(address)  # a client made with a malformed address cannot be closed
            if (
                address.startswith(("tls:", "wss:"))
                and not Security().get_connection_args("client")["ssl_context"]
            ):
                raise ValueError("Dask's configuration names no TLS certificates")
            return Client(address, set_as_default=False, timeout=min(max(self.wait, 1), 20))
        except (OSError, ValueError, NotImplementedError) as error:
            raise InputError(
                f"cannot reach a scheduler at {address}: {error}.",
                "Give the address that `dask scheduler` prints, such as tcp://HOST:8786.",
            ) from None

    def _check_workers(self) -> None:
        """Refuse a cluster with the wrong code before any work. Tasks check workers that join later."""
        try:
            self.client.run(check, self.expected)
        except LoopcheckError:
            raise
        except OSError:
            pass  # a worker that has just died
        except Exception as error:
            raise _unusable(error) from None

    def _room(self) -> int:
        """How many tasks to have in flight: one for each thread, so that none queues behind a slow one."""
        try:
            threads = sum(self.client.nthreads().values()) if self.client.status == "running" else None
        except (OSError, AttributeError):
            threads = None
        if threads is None:
            raise LoopcheckError(f"The connection to the scheduler was lost. {RESUME}")
        return min(threads, self.jobs or threads)

    def _reply(self, future: Future) -> Reply | None:
        """The reply, or None if the task went down with its worker and may be sent again."""
        try:
            return future.result()
        except (KilledWorker, AbandonedError):
            return None
        except LoopcheckError:
            raise
        except Exception as error:
            self._room()
            raise _unusable(error) from None

    def _finish(self) -> None:
        if not self.expected:
            finish(self.run)
        elif self.client.status == "running":
            with suppress(Exception):  # failing this, the children end once they stand idle
                self.client.run(finish, self.run, on_error="ignore", callback_timeout=15)


def _unusable(error: Exception) -> LoopcheckError:
    return LoopcheckError(
        f"The cluster could not run a task ({describe(error)}). The scheduler and every worker "
        f"need the same loopcheck as this machine. {RESUME}"
    )
