"""The one runner behind `loopcheck sweep` and `loopcheck build`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace as changed
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from loopcheck.errors import InputError
from loopcheck.sweeps.reporting import folders
from loopcheck.sweeps.reporting.store import Store, Summary
from loopcheck.sweeps.running.jobs import Job
from loopcheck.sweeps.stating.sweep import Sweep, load_sweep
from loopcheck.sweeps.stating.tasks import Reply, Work, environment

if TYPE_CHECKING:
    from loopcheck.sweeps.running.cluster import Cluster

Progress = Callable[[str, int], AbstractContextManager[Callable[..., None]]]


class Runner:
    """Runs sweeps and notebooks on one Dask cluster, repeating only what is unfinished or changed.

    Use it in a `with` block. The cluster starts when there is first something to run.

    Parameters
    ----------
    jobs
        How many tasks run at once. By default, one for each core, or each thread of the cluster.
    scheduler
        The address of a running scheduler. By default, a cluster is started on 127.0.0.1.
    progress
        Called with a description and the number of points left. It returns a context manager that
        yields `advance(points, description)`.
    wait
        Seconds to wait whenever the scheduler has no worker.
    """

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        wait: float = 60,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"cannot run {jobs} jobs at once", "Give 1 or more")
        self._jobs, self._scheduler, self._wait = jobs, scheduler, wait
        self._progress = progress or (lambda *_: nullcontext(lambda *_: None))
        self._code = environment()
        self._cluster: Cluster | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        cluster, self._cluster = self._cluster, None
        if cluster:
            cluster.close()

    def sweeps(
        self, sweeps: Mapping[Path, Sweep], *, replace: bool = False, page: bool = True, retry: bool = False
    ) -> list[Summary]:
        """Run sweeps, each into its folder.

        Parameters
        ----------
        sweeps
            Each folder, and what `load_sweep` gave for it.
        replace
            Delete stale results, where by default they are moved to `earlier/`.
        page
            Write `index.html`.
        retry
            Run again the points that failed before.
        """
        with ExitStack() as stack:
            stores = []
            for out, sweep in sweeps.items():
                folders.claim(out)  # leave no lock in another's folder
                stack.enter_context(folders.locked(out, out / folders.LOCK))
                stores.append(Store(sweep, out, self._code, replace, retry))
            self._perform([work for store in stores for work in store.begin()], "sweeps")
            return [store.finish(page) for store in stores]

    def notebooks(self, jobs: Sequence[Job]) -> None:
        """Run, in the order given, the jobs that changed or failed. A failure stops no other job."""
        with ExitStack() as stack:
            for job in jobs:
                stack.enter_context(folders.locked(job.out, job.out.with_name(f".{job.out.name}.lock")))
            self._perform([work for job in jobs for work in job.begin(self._code)], "notebooks")

    def _perform(self, work: Sequence[Work], title: str) -> None:
        if not work:
            return
        if self._cluster is None:
            from loopcheck.sweeps.running.cluster import Cluster

            self._cluster = Cluster(self._jobs, self._scheduler, self._wait, self._code)
        labels = {item.label for item in work}
        total = sum(len(item.task.points) for item in work)
        with self._progress(title if len(labels) > 1 else work[0].label, total) as advance:

            def store(item: Work, reply: Reply) -> None:
                item.store(reply)
                advance(len(reply.answers), item.label)

            self._cluster.perform(changed(item, store=partial(store, item)) for item in work)


def run_sweep(
    path: str | PathLike[str],
    out: str | PathLike[str],
    fixed: Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Run a sweep file into a folder, as `loopcheck sweep` does; `read_results` gives the table.

    Parameters
    ----------
    path
        The sweep file.
    out
        The folder for its results. A run that was cut short resumes.
    fixed
        Values that override the file's.
    jobs
        As `--jobs`: how many tasks run at once.
    scheduler
        As `--scheduler`: the address of a running Dask scheduler.
    """
    with Runner(jobs, scheduler) as runner:
        return runner.sweeps({Path(out): load_sweep(path, fixed)})[0]
