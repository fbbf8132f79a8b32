"""Three papers on reverse and closed-loop supply chains, rebuilt, and the methods that rebuild them."""

from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.interface import Model, Result
from loopcheck.kinds import load
from loopcheck.notebooks.recording import record

__all__ = ["InputError", "LoopcheckError", "Model", "Result", "SolveError", "load", "record"]
