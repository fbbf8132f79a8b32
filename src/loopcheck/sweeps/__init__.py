"""Run a model or a notebook at many points, on every core or on a cluster, and resume after a kill."""

from loopcheck.sweeps.reporting.results import read_results, solve_sweep
from loopcheck.sweeps.reporting.store import Summary
from loopcheck.sweeps.running.runner import run_sweep

__all__ = ["Summary", "read_results", "run_sweep", "solve_sweep"]
