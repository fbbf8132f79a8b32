"""The folder of one sweep: what is already done, and what has gone stale.

Each task's answers are stored under a hash of all that they depend on: the code, the input files
and the points. A changed input changes the hash, so an old answer is never found for it.
"""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.outputs import write_csv
from loopcheck.outputs.files import write_file, writing
from loopcheck.sweeps.reporting import folders
from loopcheck.sweeps.reporting.folders import EARLIER, FORMAT, PAGE, POINTS, RECORD, RESULTS
from loopcheck.sweeps.reporting.results import as_text, column_kinds, tabulate
from loopcheck.sweeps.stating.bundle import PARTS, fingerprint
from loopcheck.sweeps.stating.sweep import Sweep
from loopcheck.sweeps.stating.tasks import Answer, Reply, Task, Work, environment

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
        self.earlier = next(path for n in itertools.count(1) if not (path := out / EARLIER / str(n)).exists())
        target = sweep.target
        files = target.main, target.bundle.digest, target.outside, vars(target.opening)
        inputs = fingerprint(FORMAT, code, files, sweep.fixed)
        self.batches = [
            (fingerprint(inputs, sweep.names, sweep.points[batch])[:32], batch) for batch in sweep.batches()
        ]
        self.record: dict[str, Any] = {
            "sweep": sweep.path.name,
            target.kind: sweep.subject,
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
        edited = any(folders.file_hash(self.out / name) not in (written.get(name), None) for name in OUTPUTS)
        if edited or (changed and written):
            for name in OUTPUTS:
                self._set_aside(self.out / name)
            if self.earlier.exists():
                write_file(self.earlier / RECORD, folders.record_text(self.previous))
        if changed or edited or self.todo:
            self.previous = {}
            for name in OUTPUTS:
                folders.remove(self.out / name)
            write_file(self.out / RECORD, folders.record_text(self.record))
        wanted = {key for key, _ in self.batches}
        for path in list(self.parts.glob("*")):
            if path.stem not in wanted:
                folders.remove(path)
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
        answers = zip(self.sweep.points, self._answers(), strict=True)
        failures = [(point, answer) for point, answer in answers if isinstance(answer, str)]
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
        previous = folders.claim(self.out)
        same = [previous.get(key) == self.record.get(key) for key in ("sweep", "model", "notebook")]
        if previous and not (
            self.replace or all(same) or previous.get("fingerprint") == self.record["fingerprint"]
        ):
            subject = previous.get("model") or previous.get("notebook")
            cause = f"the folder holds the results of another sweep ({previous.get('sweep')}, of {subject})"
            raise InputError(cause, "Choose a new or empty folder", Place(self.out))
        return previous

    def _done(self, key: str, batch: slice, retry: bool) -> bool:
        part = folders.read_json(self.parts / f"{key}.json")
        if not part.get("reusable") or not (self.out / self._folder(key, batch)).is_dir():
            return False
        failed = any(isinstance(answer, str) for answer in part["answers"])
        return not failed or (not retry and part["timeout"] == self.sweep.timeout)

    def _work(self, key: str, batch: slice) -> Work:
        sweep, target = self.sweep, self.sweep.target
        task = Task(target.kind, target.main, sweep.parameters(batch), sweep.timeout, opening=target.opening)
        return Work(task, target.bundle, sweep.path.name, partial(self._save, key, batch))

    def _save(self, key: str, batch: slice, reply: Reply) -> None:
        if folder := self._folder(key, batch):
            folders.remove(self.parts / f"{key}.json")  # the point is not done until its files are whole
            self._set_aside(self.out / folder)
            reply.files.unpack(self.out / folder)
        if not (reusable := environment() == self.code):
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
            from loopcheck.sweeps.reporting.page import write_sweep_page

            write_sweep_page(frame, self.record, self.folders(), self.out)
        hashes = {name: found for name in OUTPUTS if (found := folders.file_hash(self.out / name))}
        record = self.record | {"columns": column_kinds(frame), "outputs": hashes}
        write_file(self.out / RECORD, folders.record_text(record))

    def _label(self, point: tuple[Any, ...], equals: str, comma: str) -> str:
        pairs = zip(self.sweep.names, point, strict=True)
        return comma.join(f"{name}{equals}{as_text(value)}" for name, value in pairs)

    def _folder(self, key: str, batch: slice) -> str:
        if self.sweep.target.kind == "model":
            return ""
        label = re.sub(r"[^\w.=-]+", "-", self._label(self.sweep.points[batch.start], "=", "_"))
        return f"{POINTS}/{label[:50]}_{key[:12]}"

    def _set_aside(self, path: Path) -> None:
        if self.replace:
            folders.remove(path)
        elif path.exists():
            place = self.earlier / path.relative_to(self.out)
            with writing(path):
                place.parent.mkdir(parents=True, exist_ok=True)
                path.rename(place)
            self.notes[f"Earlier results were moved to {self.earlier}."] = None
