"""A scalar model, ready to be solved for any values of its parameters."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.agents.stages.answer import FORMULA_SECONDS, Answer
from loopcheck.agents.stages.auditing import audited
from loopcheck.agents.stages.board import Board
from loopcheck.agents.stages.calculus import Array, Mask
from loopcheck.agents.stages.formulas.closed import ClosedForm
from loopcheck.agents.stages.formulas.library import Library, no_formulas, too_slow
from loopcheck.agents.stages.scalar import Scalar
from loopcheck.agents.stages.searching.newton import newton, refreshed
from loopcheck.agents.stages.searching.settling import NOT_CONVERGED, Settled, settle
from loopcheck.agents.stages.searching.sweeping import Sweep
from loopcheck.errors import InputError, LoopcheckError
from loopcheck.limits import within

if TYPE_CHECKING:
    import pandas as pd

SEARCH_SECONDS = 300.0


class Game:
    """Derives a model's conditions once, and its formulas once for each regime."""

    def __init__(self, model: Scalar) -> None:
        self.model = model

    @cached_property
    def board(self) -> Board:
        """The stages, compiled."""
        return Board(self.model)

    @cached_property
    def library(self) -> Library:
        """The formulas derived so far."""
        return Library(self.board)

    def _settled(self, start: Array, seconds: float = SEARCH_SECONDS) -> Settled:
        try:
            with np.errstate(all="ignore"):
                return within(seconds, lambda: settle(self.board.levels, start))
        except TimeoutError:
            why = f"The search was stopped after {seconds:g} s. Give a longer time limit, or closer bounds."
            return Settled(start, NOT_CONVERGED, why)

    def solve(
        self, values: Mapping[str, float], closed_form: bool = False, time_limit: float | None = None
    ) -> Answer:
        """Find the equilibrium. SymPy gets `time_limit` seconds, and the search at least five minutes."""
        found = self._settled(self.board.start(values), max(SEARCH_SECONDS, time_limit or 0))
        return Answer(self.board, self.library, found, time_limit, closed_form)

    def closed_form(
        self, values: Mapping[str, float], at: Mapping[str, float], time_limit: float | None = None
    ) -> tuple[ClosedForm | None, str]:
        """Return the closed forms of a solution of one stage, or None; and a sentence on them."""
        seconds, began = FORMULA_SECONDS if time_limit is None else time_limit, time.monotonic()

        def sharpened() -> tuple[Array, Mask]:
            level = self.board.levels[0]
            return newton(level, refreshed(level, self.board.start(values, at)[None]))

        try:
            with np.errstate(all="ignore"):
                (play,), (met,) = within(seconds, sharpened)
        except TimeoutError:
            return None, no_formulas(too_slow(seconds))
        (numbers,) = self.board.numbers(play[None])
        ours, theirs = np.array(
            [(numbers[name], at[name]) for name in self.board.model.objectives] or [(0, 0)]
        ).T
        if not (met and np.allclose(ours, theirs, rtol=1e-4, atol=1e-4)):
            return None, no_formulas("the solution could not be made exact enough to check one against")
        return self.library.closed(play, seconds, spent=time.monotonic() - began)

    def audit(
        self,
        values: Mapping[str, float],
        candidate: Mapping[str, float],
        tolerance: float = 1e-6,
        rounding: Mapping[str, float] | None = None,
    ) -> pd.DataFrame:
        """List each condition on a candidate. A choice that it leaves out takes its equilibrium value."""
        candidate = {name: number for name, number in candidate.items() if np.isfinite(number)}
        with np.errstate(all="ignore"):
            return audited(
                self.board, self.board.start(values, candidate), candidate, rounding or {}, tolerance
            )

    def outcomes(self, points: Sequence[Mapping[str, float]]) -> list[dict[str, float] | LoopcheckError]:
        """Solve many points together, and return each one's values and objectives, or why it has none."""
        found: dict[int, Any] = {}
        for i, values in enumerate(points):
            try:
                found[i] = self.board.start(values)
            except InputError as error:
                found[i] = error
        starts = {i: each for i, each in found.items() if isinstance(each, np.ndarray)}
        with np.errstate(all="ignore"):
            found |= Sweep(self.board, self._settled, starts).solved()
        plays = {i: each for i, each in found.items() if isinstance(each, np.ndarray)}
        found |= zip(plays, self.board.numbers(np.array([*plays.values()])) if plays else (), strict=True)
        return list(found.values())
