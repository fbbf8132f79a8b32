"""Variational inequalities on a box, also known as mixed complementarity problems.

State one with `Problem` from Python callables, or `load` one from formulas, then `solve` it.

>>> from loopcheck import vi
>>> solution = vi.solve(vi.Problem(lambda x: x**3 - [8, -1], start=[1, 1]))
>>> solution.status, solution.x.round(6).tolist()
('converged', [2.0, 0.0])
"""

from importlib import import_module
from typing import Any

from loopcheck.vi.local import Checks
from loopcheck.vi.problem import Problem
from loopcheck.vi.solution import Solution, audit
from loopcheck.vi.solver import METHODS, solve

__all__ = ["METHODS", "Checks", "Complementarity", "Problem", "Solution", "audit", "load", "solve"]  # noqa: F822


def __getattr__(name: str) -> Any:
    """Serve the file format from where it lives, above the engine that reads formulas."""
    if name not in ("Complementarity", "load"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("loopcheck.network.complementarity"), name)
