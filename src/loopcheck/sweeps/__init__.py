"""Run a model or a notebook at many points, on every core or on a cluster, and resume after a kill."""

from loopcheck.sweeps.results import read_results, solve_sweep
from loopcheck.sweeps.runner import run_sweep
from loopcheck.sweeps.store import Summary

__all__ = ["Summary", "read_results", "run_sweep", "solve_sweep"]
