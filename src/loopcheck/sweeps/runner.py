"""The one runner behind `loopcheck sweep` and `loopcheck build`: what is done, and what has gone stale.

Each task's answers are stored under a hash of all that they depend on: the code, the input files
and the points. A changed input changes the hash, so an old answer is never found for it.
"""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from loopcheck.errors import InputError, Place
from loopcheck.outputs import write_csv
from loopcheck.outputs.files import write_file, write_folder, writing
from loopcheck.sweeps.results import (
    EARLIER,
    FORMAT,
    LOCK,
    PAGE,
    POINTS,
    RECORD,
    RESULTS,
    as_text,
    claim,
    column_kinds,
    file_hash,
    locked,
    read_json,
    read_record,
    record_text,
    remove,
    tabulate,
)
from loopcheck.sweeps.sweep import Sweep, load_sweep, plain
from loopcheck.sweeps.tasks import (
    BREAKS,
    PARTS,
    Answer,
    Reply,
    Task,
    Work,
    environment,
    fingerprint,
    notebook_bundle,
)

if TYPE_CHECKING:
    from loopcheck.sweeps.cluster import Cluster


OUTPUTS = (RESULTS, PAGE)
ERRORS_SHOWN = 5


@dataclass(frozen=True)
class Summary:
    """How a sweep went.

    Attributes
    ----------
    out
        Its folder.
    points, computed, reused, failed
        The points in all, those run now, those kept from an earlier run, and those that failed.
    errors
        The first few failures, each with its point.
    notes
        Anything else that the user should know.
    """

    out: Path
    points: int
    computed: int
    reused: int
    failed: int
    errors: tuple[str, ...]
    notes: tuple[str, ...]


class Store:
    """A sweep and its folder, which the caller has locked."""

    def __init__(self, sweep: Sweep, out: Path, code: Mapping[str, str], replace: bool, retry: bool) -> None:
        self.sweep, self.out, self.code, self.replace = sweep, out, code, replace
        self.parts, self.notes = out / PARTS, dict[str, None]()
        places = (out / EARLIER / str(number) for number in itertools.count(1))
        self.earlier = next(place for place in places if not place.exists())
        target = sweep.target
        files = vars(target.task), target.bundle.digest, target.outside
        inputs = fingerprint(FORMAT, code, files, sweep.fixed)
        self.batches = [
            (fingerprint(inputs, sweep.names, sweep.points[batch])[:32], batch) for batch in sweep.batches()
        ]
        self.record: dict[str, Any] = {
            "sweep": sweep.path.name,
            target.task.kind: sweep.subject,
            "fingerprint": fingerprint([key for key, _ in self.batches], list(sweep.fixed)),
            "varied": list(sweep.names),
            "fixed": sweep.fixed,
            "points": len(sweep.points),
            "inputs": target.bundle.hashes | dict(target.outside),
            "versions": code,
        }
        self.previous = self._claim()
        self.todo = {key: batch for key, batch in self.batches if not self._done(key, batch, retry)}

    def begin(self) -> list[Work]:
        """Clear away what is stale, and return the work that is left."""
        changed = self.previous.get("fingerprint") != self.record["fingerprint"]
        written = self.previous.get("outputs", {})
        edited = any(file_hash(self.out / name) not in (written.get(name), None) for name in OUTPUTS)
        if edited or (changed and written):
            for name in OUTPUTS:
                self._set_aside(self.out / name)
            if self.earlier.exists():
                write_file(self.earlier / RECORD, record_text(self.previous))
        if changed or edited or self.todo:
            self.previous = {}
            for name in OUTPUTS:
                remove(self.out / name)
            write_file(self.out / RECORD, record_text(self.record))
        wanted = {key for key, _ in self.batches}
        for path in list(self.parts.glob("*")):
            if path.stem not in wanted:
                remove(path)
        current = set(self.folders())
        for path in sorted((self.out / POINTS).glob("*")):
            if f"{POINTS}/{path.name}" not in current and re.search(r"_[0-9a-f]{12}$", path.name):
                self._set_aside(path)
        return [self._work(key, batch) for key, batch in self.todo.items()]

    def finish(self, page: bool) -> Summary:
        """Write the table, the page and the record, unless they are as they should be."""
        names = OUTPUTS if page else (RESULTS,)
        if not self.previous.get("outputs") or not all((self.out / name).exists() for name in names):
            self._write_results(page)
        failures, breaking = [], 0
        for point, answer in zip(self.sweep.points, self._answers(), strict=True):
            if isinstance(answer, str):
                failures.append((point, answer))
            elif BREAKS in answer:
                breaking += 1
        if breaking:
            self.notes[f"Points that break what the model supposes: {breaking:,}. See {BREAKS}."] = None
        errors = tuple(f"{self._label(point, ' = ', ', ')}: {why}" for point, why in failures[:ERRORS_SHOWN])
        points = len(self.sweep.points)
        computed = sum(len(self.sweep.points[batch]) for key, batch in self.batches if key in self.todo)
        return Summary(
            self.out, points, computed, points - computed, len(failures), errors, tuple(self.notes)
        )

    def folders(self) -> list[str]:
        """The folder of each point's executed notebook; none for a model."""
        return [folder for key, batch in self.batches if (folder := self._folder(key, batch))]

    def _claim(self) -> dict[str, Any]:
        previous = claim(self.out)
        same = [previous.get(key) == self.record.get(key) for key in ("sweep", "model", "notebook")]
        if previous and not (
            self.replace or all(same) or previous.get("fingerprint") == self.record["fingerprint"]
        ):
            subject = previous.get("model") or previous.get("notebook")
            cause = f"the folder holds the results of another sweep ({previous.get('sweep')}, of {subject})"
            raise InputError(cause, "Choose a new or empty folder", Place(self.out))
        return previous

    def _done(self, key: str, batch: slice, retry: bool) -> bool:
        part = read_json(self.parts / f"{key}.json")
        if not part.get("reusable") or not (self.out / self._folder(key, batch)).is_dir():
            return False
        failed = any(isinstance(answer, str) for answer in part["answers"])
        return not failed or (not retry and part["timeout"] == self.sweep.timeout)

    def _work(self, key: str, batch: slice) -> Work:
        sweep, target = self.sweep, self.sweep.target
        task = changed(target.task, points=sweep.parameters(batch), timeout=sweep.timeout)
        return Work(task, target.bundle, sweep.path.name, partial(self._save, key, batch))

    def _save(self, key: str, batch: slice, reply: Reply) -> None:
        if folder := self._folder(key, batch):
            remove(self.parts / f"{key}.json")  # the point is not done until its files are whole
            self._set_aside(self.out / folder)
            reply.files.unpack(self.out / folder)
        reusable = environment() == self.code
        if not reusable:
            self.notes["loopcheck's code changed during the run. Run the command again."] = None
        part = {
            "format": FORMAT,
            "reusable": reusable,
            "timeout": self.sweep.timeout,
            "answers": reply.answers,
        }
        write_file(self.parts / f"{key}.json", json.dumps(part))

    def _answers(self) -> Iterator[Answer]:
        for key, _ in self.batches:
            yield from json.loads((self.parts / f"{key}.json").read_bytes())["answers"]

    def _write_results(self, page: bool) -> None:
        frame = tabulate(self.sweep, self._answers())
        write_csv(frame, self.out / RESULTS)
        if page:
            from loopcheck.sweeps.page import write_sweep_page

            write_sweep_page(frame, self.record, self.folders(), self.out)
        hashes = {name: found for name in OUTPUTS if (found := file_hash(self.out / name))}
        record = self.record | {"columns": column_kinds(frame), "outputs": hashes}
        write_file(self.out / RECORD, record_text(record))

    def _label(self, point: tuple[Any, ...], equals: str, comma: str) -> str:
        pairs = zip(self.sweep.names, point, strict=True)
        return comma.join(f"{name}{equals}{as_text(value)}" for name, value in pairs)

    def _folder(self, key: str, batch: slice) -> str:
        if self.sweep.target.task.kind == "model":
            return ""
        label = re.sub(r"[^\w.=-]+", "-", self._label(self.sweep.points[batch.start], "=", "_"))
        return f"{POINTS}/{label[:50]}_{key[:12]}"

    def _set_aside(self, path: Path) -> None:
        if self.replace:
            remove(path)
        elif path.exists():
            place = self.earlier / path.relative_to(self.out)
            with writing(path):
                place.parent.mkdir(parents=True, exist_ok=True)
                path.rename(place)
            self.notes[f"Earlier results were moved to {self.earlier}."] = None


STAMP = "job.json"


@dataclass(frozen=True)
class Job:
    """One run of a notebook, in a temporary book folder that holds only it and `files`.

    Attributes
    ----------
    name
        What the progress bar calls it.
    notebook, out
        The notebook, and the folder for its results.
    parameters
        Values for its `parameters` cell.
    env
        Variables for its kernel. `{root}` in a value stands for the temporary folder.
    files
        Files and folders, by their names in that folder.
    """

    name: str
    notebook: Path
    out: Path
    parameters: Mapping[str, Any]
    env: Mapping[str, str]
    files: Mapping[str, Path]

    @property
    def error(self) -> str:
        """Why its last run failed, or an empty text."""
        return read_record(self.out / STAMP)["error"]

    def begin(self, code: Mapping[str, str]) -> list[Work]:
        """Return the work that is left: none, if an earlier run's results stand."""
        main = f"notebooks/{self.notebook.absolute().parent.name}/{self.notebook.name}"
        bundle = notebook_bundle(self.notebook, main, self.files)
        task = Task("notebook", main, [plain(dict(self.parameters), Place())], env=dict(self.env))
        key = fingerprint(code, main, bundle.digest, task.points, task.env)
        stamp = read_record(self.out / STAMP)
        stands = stamp.get("fingerprint") == key and not stamp["error"]
        if stands and all(file_hash(self.out / name) == was for name, was in stamp["outputs"].items()):
            return []
        return [Work(task, bundle, self.name, partial(self._save, key, code))]

    def _save(self, key: str, code: Mapping[str, str], reply: Reply) -> None:
        [answer] = reply.answers
        stamp = {
            "fingerprint": key if environment() == code else None,
            "error": answer if isinstance(answer, str) else "",
            "outputs": reply.files.hashes,
        }
        with write_folder(self.out, "build") as draft:
            reply.files.unpack(draft)
            write_file(draft / STAMP, record_text(stamp))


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
                claim(out)  # leave no lock in another's folder
                stack.enter_context(locked(out, out / LOCK))
                stores.append(Store(sweep, out, self._code, replace, retry))
            self._perform([work for store in stores for work in store.begin()], "sweeps")
            return [store.finish(page) for store in stores]

    def notebooks(self, jobs: Sequence[Job]) -> None:
        """Run, in the order given, the jobs that changed or failed. A failure stops no other job."""
        with ExitStack() as stack:
            for job in jobs:
                stack.enter_context(locked(job.out, job.out.with_name(f".{job.out.name}.lock")))
            self._perform([work for job in jobs for work in job.begin(self._code)], "notebooks")

    def _perform(self, work: Sequence[Work], title: str) -> None:
        if not work:
            return
        if self._cluster is None:
            from loopcheck.sweeps.cluster import Cluster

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
