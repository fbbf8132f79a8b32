"""The derivations of one model: each regime is derived once, under a time limit, and checked at each use."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from sympy.polys.polyerrors import BasePolynomialError

from loopcheck.agents.stages.board import Board
from loopcheck.agents.stages.calculus import Array
from loopcheck.agents.stages.formulas.backward import Derivation, derived, regime
from loopcheck.agents.stages.formulas.closed import ClosedForm, agrees, closed_form
from loopcheck.agents.stages.formulas.elimination import NoFormulaError
from loopcheck.limits import within
from loopcheck.progress import tell

T = TypeVar("T")


def too_slow(seconds: float) -> str:
    """Give the time limit as the reason for having no formulas."""
    return f"none was found within the time limit of {seconds:g} s"


def no_formulas(why: str) -> str:
    """Say that there is no closed form, and why."""
    return f"No closed form is given, only the numbers: {why}."


class Library:
    """Formulas by regime. What could not be derived is remembered too, with the time that it was given."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self._kept: dict[Hashable, list[Any]] = {}
        self._failed: dict[Hashable, tuple[float, str]] = {}

    def _fetched(
        self,
        key: Hashable,
        fits: Callable[[T], bool],
        make: Callable[[], T],
        seconds: float,
        spent: float = 0,
    ) -> T:
        if (found := next(filter(fits, self._kept.get(key, ())), None)) is not None:
            return found
        given, why = self._failed.get(key, (-1.0, ""))
        if given < seconds:
            tell("Solving backwards in SymPy")
            try:
                self._kept.setdefault(key, []).append(found := within(seconds - spent, make))
                return found
            except TimeoutError:
                why = too_slow(seconds)
                self._failed[key] = seconds, why
            except (BasePolynomialError, NotImplementedError, RecursionError):
                why = "SymPy cannot work with these formulas"
            except NoFormulaError as error:
                why = str(error)
                if error.lasting:
                    self._failed[key] = float("inf"), why
        raise NoFormulaError(why)

    def derivation(self, play: Array, seconds: float) -> Derivation:
        """Return the formulas of the unknowns, which give this play; or raise `NoFormulaError`."""
        point, stages = self.board.point(play), self.board.stages
        numbers = {name.name: number for name, number in point.items()}

        def fits(done: Derivation) -> bool:
            return agrees({name.name: each for name, each in done.formulas.items()}, point, numbers)

        def make() -> Derivation:
            if not fits(done := derived(stages, point)):
                raise NoFormulaError("the formulas that were derived do not agree with the numbers")
            return done

        return self._fetched(("unknowns", *regime(stages, point).items()), fits, make, seconds)

    def closed(self, play: Array, seconds: float, spent: float = 0) -> tuple[ClosedForm | None, str]:
        """Return the closed forms of a play that meets the conditions, or None, and a sentence on them."""
        point, (numbers,) = self.board.point(play), self.board.numbers(play[None])

        def make() -> ClosedForm:
            return closed_form(self.derivation(play, 2 * seconds), self.board.reported, point, numbers)

        key = ("closed", *regime(self.board.stages, point).items())
        try:
            found = self._fetched(key, lambda each: each.fits(point, numbers), make, seconds, spent)
        except NoFormulaError as error:
            return None, no_formulas(str(error))
        said = (
            "Each closed form was checked against the numbers. Where valid_if holds, the same bounds,"
            " constraints and kinks bind and each agent is at a peak; at other values of the parameters,"
            " a distant move may still beat it."
        )
        if found.left_out:
            said += f" No formula for {', '.join(found.left_out)}: not unique, undefined or too long."
        return found, said
