"""A scalar model, ready to be solved for any values of its parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from loopcheck.agents.stages.answer import FORMULA_SECONDS, Answer
from loopcheck.agents.stages.auditing import audited
from loopcheck.agents.stages.board import Board
from loopcheck.agents.stages.calculus import Array
from loopcheck.agents.stages.formulas.closed import ClosedForm
from loopcheck.agents.stages.formulas.library import Library
from loopcheck.agents.stages.scalar import Scalar
from loopcheck.agents.stages.searching.newton import stationary
from loopcheck.agents.stages.searching.settling import NOT_CONVERGED, Settled, settle, settle_quickly
from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.limits import within

if TYPE_CHECKING:
    import pandas as pd

SEARCH_SECONDS = 300.0
MAX_HINTS = 8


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
        """Return the closed forms of a solution of one stage, or None, and a sentence on them."""
        seconds = FORMULA_SECONDS if time_limit is None else time_limit
        try:
            with np.errstate(all="ignore"):
                plays, met = within(
                    seconds, lambda: stationary(self.board.levels[0], self.board.start(values, at)[None])
                )
        except TimeoutError:
            return None, f"No closed form was found in {seconds:g} s, so only the numbers are given."
        if not met[0]:
            return None, "There is no closed form: the solution could not be sharpened enough to check one."
        return self.library.closed(plays[0], seconds)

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
        """Solve many points together, and return each one's values and objectives, or why it has none.

        One point of each regime that turns up is searched thoroughly, and its peaks are followed to all the
        others, which are also searched lightly. So is any point at which the light search leaves a doubt.
        """
        answers: dict[int, Array | LoopcheckError] = {}
        starts = {}
        for i, values in enumerate(points):
            try:
                starts[i] = self.board.start(values)
            except InputError as error:
                answers[i] = error
        with np.errstate(all="ignore"):
            answers |= self._together(starts)
            solved = {i: each for i, each in answers.items() if isinstance(each, np.ndarray)}
            rows = self.board.numbers(np.array(list(solved.values()))) if solved else []
        named = dict(zip(solved, rows, strict=True))
        return [named.get(i) or answers[i] for i in range(len(points))]  # type: ignore[misc]

    def _together(self, starts: dict[int, Array]) -> dict[int, Array | LoopcheckError]:
        answers: dict[int, Array | LoopcheckError] = {}
        hints: dict[bytes, Array] = {}
        seen: set[bytes] = set()

        def thoroughly(i: int) -> None:
            found = self._settled(starts.pop(i))
            answers[i] = SolveError(found.failure) if found.failure else found.play
            if not found.failure:
                seen.add(self.board.regimes(found.play[None])[0])
                for peak in [found.play, *found.peaks]:
                    hints.setdefault(self.board.regimes(peak[None])[0], peak)

        while starts and not hints:
            thoroughly(next(iter(starts)))
        while starts:
            known, rows = len(hints), list(starts)
            plays = np.array(list(starts.values()))
            best, sound = settle_quickly(self.board.levels, plays, list(hints.values())[:MAX_HINTS])
            for i, regime, stands in zip(rows, self.board.regimes(best), sound, strict=True):
                if not stands or regime not in seen:
                    thoroughly(i)
                    seen.add(regime)
            if len(hints) == known or known >= MAX_HINTS:
                return dict(zip(rows, best, strict=True)) | answers
        return answers
