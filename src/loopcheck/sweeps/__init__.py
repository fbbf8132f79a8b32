"""Run a model or a notebook at many points, on every core or on a cluster, and resume after a kill."""

from loopcheck.sweeps.jobs import Job, Outcome
from loopcheck.sweeps.results import read_results, solve_sweep
from loopcheck.sweeps.runner import Runner, run_sweep
from loopcheck.sweeps.store import Summary
from loopcheck.sweeps.sweep import Sweep, load_sweep

__all__ = [
    "Job",
    "Outcome",
    "Runner",
    "Summary",
    "Sweep",
    "load_sweep",
    "read_results",
    "run_sweep",
    "solve_sweep",
]
