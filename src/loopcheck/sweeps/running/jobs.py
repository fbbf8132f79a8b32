"""Single notebook runs, each with a folder of its own, as the book's build needs them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.home import book_root
from loopcheck.inputs.parameters import override
from loopcheck.outputs.files import write_file, write_folder
from loopcheck.sweeps.reporting import folders
from loopcheck.sweeps.stating.bundle import fingerprint
from loopcheck.sweeps.stating.points import plain
from loopcheck.sweeps.stating.targets import notebook_bundle
from loopcheck.sweeps.stating.tasks import Reply, Task, Work, environment

STAMP = "job.json"


@dataclass(frozen=True)
class Job:
    """One run of a notebook, in a temporary book folder that holds only it and `files`.

    Attributes
    ----------
    name
        What the progress bar calls it.
    notebook, out
        The notebook, and the folder that its results replace.
    parameters
        Values for its `parameters` cell.
    env
        Variables for its kernel. `{root}` in a value stands for the temporary folder.
    files
        Files and folders, by their names in that folder. By default, the book's `data`.
    """

    name: str
    notebook: Path
    out: Path
    parameters: Mapping[str, Any] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, Path] | None = None


@dataclass(frozen=True)
class Outcome:
    """How a job went.

    Attributes
    ----------
    job
        The job.
    values
        What its notebook recorded.
    error
        Why it failed, or an empty text.
    reused
        Whether an earlier run's results stood.
    """

    job: Job
    values: Mapping[str, Any]
    error: str
    reused: bool


class JobStore:
    """A job and its folder, which the caller has locked."""

    def __init__(self, job: Job, code: Mapping[str, str]) -> None:
        self.job, self.code = job, code
        main = f"notebooks/{job.notebook.absolute().parent.name}/{job.notebook.name}"
        files = {"data": book_root() / "data"} if job.files is None else job.files
        self.bundle = notebook_bundle(job.notebook, main, files)
        self.task = Task("notebook", main, [plain(dict(job.parameters), Place())], env=dict(job.env))
        self.key = fingerprint(code, main, self.bundle.digest, self.task.points, self.task.env)
        self.stamp = folders.read_record(job.out / STAMP)
        self.reused = (
            self.stamp.get("fingerprint") == self.key
            and not self.stamp["error"]
            and all(folders.file_hash(job.out / name) == was for name, was in self.stamp["outputs"].items())
        )

    def begin(self) -> list[Work]:
        """Return the work that is left, having checked the parameters' names."""
        if self.reused:
            return []
        from loopcheck.notebooks.execute import notebook_parameters

        try:
            override(notebook_parameters(self.job.notebook), self.job.parameters)
        except InputError as error:
            self._save(Reply([str(error)]))
            return []
        return [Work(self.task, self.bundle, self.job.name, self._save)]

    def finish(self) -> Outcome:
        return Outcome(self.job, self.stamp["values"], self.stamp["error"], self.reused)

    def _save(self, reply: Reply) -> None:
        [answer] = reply.answers
        released = (
            [name for name in (STAMP, *self.stamp["outputs"]) if (self.job.out / name).exists()]
            if self.stamp
            else []
        )
        self.stamp = {
            "fingerprint": self.key if environment() == self.code else None,
            "values": {} if isinstance(answer, str) else answer,
            "error": answer if isinstance(answer, str) else "",
            "outputs": reply.files.hashes,
        }
        with write_folder(self.job.out, "build", released=released) as draft:
            reply.files.unpack(draft)
            write_file(draft / STAMP, folders.record_text(self.stamp))
