"""Single notebook runs, each with a folder of its own, as the book's build needs them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from loopcheck.errors import Place
from loopcheck.outputs.files import write_file, write_folder
from loopcheck.sweeps.reporting.folders import file_hash, read_record, record_text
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
        key, stamp = (
            fingerprint(code, main, bundle.digest, task.points, task.env),
            read_record(self.out / STAMP),
        )
        stands = stamp.get("fingerprint") == key and not stamp["error"]
        if stands and all(file_hash(self.out / name) == was for name, was in stamp["outputs"].items()):
            return []
        return [Work(task, bundle, self.name, partial(self._save, key, code))]

    def _save(self, key: str, code: Mapping[str, str], reply: Reply) -> None:
        [answer], before = reply.answers, read_record(self.out / STAMP)
        stamp = {
            "fingerprint": key if environment() == code else None,
            "error": answer if isinstance(answer, str) else "",
            "outputs": reply.files.hashes,
        }
        released = [name for name in (STAMP, *before.get("outputs", ())) if (self.out / name).exists()]
        with write_folder(self.out, "build", released=released if before else ()) as draft:
            reply.files.unpack(draft)
            write_file(draft / STAMP, record_text(stamp))
