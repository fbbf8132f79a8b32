"""Run the book's sweeps and notebooks, repeating only what changed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from loopcheck.errors import LoopcheckError
from loopcheck.publishing.manifest import Run, planned_runs, read_manifest, sweep_files
from loopcheck.publishing.results import Results
from loopcheck.sweeps.running.jobs import Job
from loopcheck.sweeps.running.runner import Runner
from loopcheck.sweeps.stating.sweep import load_sweep


def _stop_at(problems: list[str]) -> None:
    if problems:
        raise LoopcheckError("the book cannot be built:\n" + "\n".join(f"- {each}" for each in problems))


def _job(run: Run, results: Results) -> Job:
    """A notebook sees its own paper's data and sweeps alone, so no other paper's change repeats it."""
    files = {f"data/{run.paper}": results.root / "data" / run.paper}
    names = [name for name in sweep_files(results.root) if name.startswith(f"{run.paper}/")]
    files |= {f"sweeps/{name}": results.out / "sweeps" / name for name in names}
    notebook = results.root / "notebooks" / f"{run.notebook}.ipynb"
    env = {"LOOPCHECK_SWEEPS": "{root}/sweeps"}
    return Job(run.name, notebook, results.folder(run), run.parameters, env, files)


def regenerate(
    root: Path, out: Path, jobs: int | None = None, progress: Callable[..., Any] | None = None
) -> Results:
    """Bring `out/sweeps` and `out/runs` up to date with the book at `root`, and check what they show."""
    papers = read_manifest(root)
    results = Results(root, out, papers, planned_runs(root, papers))
    sweeps = {out / "sweeps" / name: load_sweep(file) for name, file in sweep_files(root).items()}
    with Runner(jobs=jobs, progress=progress) as runner:
        summaries = runner.sweeps(sweeps, replace=True, page=False)
        _stop_at([f"the sweep {each.out.name}: {each.errors[0]}" for each in summaries if each.failed])
        runner.notebooks(planned := [_job(run, results) for run in results.runs])
    _stop_at([f"the notebook {each.name}: {each.error}" for each in planned if each.error])
    _stop_at(results.problems())
    return results
