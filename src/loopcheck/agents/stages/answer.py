"""The answer of a game in stages: its numbers, and what is proved, only searched, or not unique."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loopcheck.agents.stages.board import Board
from loopcheck.agents.stages.calculus import Array
from loopcheck.agents.stages.conditions import CHOICE, EDGE, KINK
from loopcheck.agents.stages.formulas.backward import Derivation, concave
from loopcheck.agents.stages.formulas.closed import ClosedForm
from loopcheck.agents.stages.formulas.elimination import NoFormulaError
from loopcheck.agents.stages.formulas.library import Library, no_formulas
from loopcheck.agents.stages.levels import EXACT, SCORE, Level, Player
from loopcheck.agents.stages.searching.candidates import beats
from loopcheck.agents.stages.searching.local import movers_on_a_kink
from loopcheck.agents.stages.searching.settling import Settled, moves

FORMULA_SECONDS, BRIEF_SECONDS = 30.0, 2.0  # for SymPy, when closed forms were asked for and when not


def _listed(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join([*names[:8], *[f"{len(names) - 8} more"] * (len(names) > 8)])


@dataclass(frozen=True, eq=False)
class Answer:
    """What `Game.solve` gave. All but the numbers is worked out when it is first read."""

    board: Board
    library: Library
    found: Settled
    time_limit: float | None
    asked: bool

    @property
    def status(self) -> str:
        """``converged``, ``not-converged`` or ``not-an-equilibrium``."""
        return self.found.status

    @property
    def failure(self) -> str:
        """Why there is no answer; empty if there is one."""
        return self.found.failure

    @cached_property
    def numbers(self) -> dict[str, float]:
        """Each reported value and objective, by its member's name."""
        return {} if self.failure else self.board.numbers(self.found.play[None])[0]

    @property
    def iterations(self) -> int:
        """How many choices of the first stage were tried."""
        return self.found.tried.get(0, 0)

    @cached_property
    def residual(self) -> float:
        """The largest violation of a condition. A leader at a jump has none, and is left out."""
        level, plays = self.board.levels[0 if self._exact else -1], self.found.play[None]
        with np.errstate(all="ignore"):
            x = plays[:, level.columns]
            return float(np.abs(x - np.clip(x - level.conditions(plays), *level.bounds(plays))).max())

    @property
    def _exact(self) -> bool:
        return bool(self.found.play[EXACT]) and not self.failure

    @cached_property
    def _closed(self) -> tuple[ClosedForm | None, str]:
        if not self._exact:
            return None, no_formulas("the answer meets no first-order condition")
        return self.library.closed(
            self.found.play, FORMULA_SECONDS if self.time_limit is None else self.time_limit
        )

    @property
    def closed(self) -> ClosedForm | None:
        """The closed forms, or None if there are none to give."""
        return self._closed[0]

    @cached_property
    def _derivation(self) -> Derivation | None:
        seconds = BRIEF_SECONDS if self.time_limit is None else self.time_limit
        if self.asked and self.closed is None:
            seconds = 0  # it has had its time; this only looks up what that left
        try:
            return self.library.derivation(self.found.play, seconds) if self._exact else None
        except NoFormulaError:
            return None

    @property
    def method(self) -> str:
        """``symbolic`` if SymPy solved the stages backwards to these same numbers, and else ``numerical``."""
        return "numerical" if self._derivation is None else "symbolic"

    def _players(self) -> Iterator[tuple[int, Level, Player, bool]]:
        """Yield each mover, and whether its move is proved to be a best one."""
        for k, level in enumerate(self.board.levels):
            for player in level.players:
                yield k, level, player, bool(player.concave(self.found.play[None])[0])

    @cached_property
    def verdicts(self) -> dict[str, str]:
        """For each agent, ``concave`` if every move of its is proved best, and else ``searched``."""
        searched = {player.name for _, _, player, proved in self._players() if not proved}
        found = {name: "searched" if name in searched else "concave" for name in self.board.model.objectives}
        return {} if self.failure else found

    @cached_property
    def _varying(self) -> dict[int, list[str]]:
        """For each stage, the names that have another value at another of its equilibria."""
        found = {}
        with np.errstate(all="ignore"):
            own = self.board.values(self.found.play[None])
            near = 1e-5 * np.abs(own) + 1e-9 * np.abs(own[np.isfinite(own)]).max() + 1e-9
            for k, others in self.found.others.items():
                others = others[others[:, EXACT] > 0]
                plays = np.vstack([others, *movers_on_a_kink(self.board.levels, k, self.found.play)])
                differs = (np.abs(self.board.values(plays) - own) > near).any(axis=0)
                found[k] = [name for name, each in zip(self.board.reported, differs, strict=True) if each]
        return {k: names for k, names in found.items() if names}

    @cached_property
    def not_unique(self) -> frozenset[str]:
        """The names that have another value at another equilibrium, or if followers broke a tie otherwise."""
        return frozenset(name for names in self._varying.values() for name in names)

    @cached_property
    def notes(self) -> list[str]:
        """How it was solved, and what is proved, only searched, or not unique."""
        if self.failure:
            return []
        if self.method == "symbolic":
            how = "Solved backwards in SymPy, for what binds at the best play that a search by numbers found."
        else:
            how = "Solved by numbers: each stage was searched with the later stages' equilibrium inside."
        closed = [self._closed[1]] if self.asked else []
        return [how, *self._evidence(), *self._binding(), *self._doubts(), *closed]

    def _evidence(self) -> Iterator[str]:
        if proved := [player.name for _, _, player, proved in self._players() if proved]:
            yield f"No better move exists for {_listed(proved)} in the last stage: it is proved concave."
        point, done = self.board.point(self.found.play), self._derivation
        for k, level in enumerate(self.board.levels):
            if searched := [player for at, _, player, proved in self._players() if at == k and not proved]:
                who = f"{_listed(each.name for each in searched)} at stage {level.stage.number:g}"
                said = f"Searched, not proved: no better move for {who} among {self.found.tried[k]:,} tried."
                if (
                    done
                    and not level.last
                    and all(concave(done, level.stage, p.mover, point) for p in searched)
                ):
                    said += " It is proved best among the moves after which the later stages' formulas hold."
                yield said

    def _binding(self) -> Iterator[str]:
        play, column = self.found.play, self.board.column
        if not self._exact:
            yield (
                "The answer meets no first-order condition, as happens where a later stage's answer jumps."
                " It was found by search alone, and may be right to only a few digits."
            )
            return
        bounds = []
        for each, lower, _, upper in zip(self.board.own, *self.board.limits(play[None])[:, 0], strict=True):
            x = play[column[each.symbol]]
            if each.role == CHOICE and x in (lower, upper):
                bounds.append(f"{each.symbol} ({'lower' if x == lower else 'upper'})")
            elif each.role == KINK and 0 < x < 1:
                yield "The answer lies exactly on a kink of a max, min or abs."
            elif (
                each.role == EDGE
                and 0 < x < 1
                and (name := each.symbol.name.split(" of ", 1)[1]) in self.numbers
            ):
                yield f"A leader stops where the answer changes regime: {name} is about to leave its bound."
        if bounds:
            yield f"On a bound: {_listed(bounds)}."

    def _doubts(self) -> Iterator[str]:
        found, first = self.found, self.board.levels[0]
        for k, names in self._varying.items():
            said = f"Stage {self.board.levels[k].stage.number:g} has several answers, which differ in"
            taken = " The one that the stage before prefers is given." if k else ""
            yield f"{said} {_listed(names)}.{taken}"
        if first.alone and (lower := self._beaten()) is not None:
            player, loss = first.players[0], found.play[SCORE] - lower[SCORE]
            where = moves(player, lower)
            yield f"There is another peak at {where}, where {player.name} is {loss:.6g} worse off."
        if found.lost:
            said = f"After {found.lost:,} of the first moves tried, the later stages had no equilibrium"
            yield f"{said} that could be found. Those moves were passed over."

    def _beaten(self) -> Array | None:
        return next((each for each in self.found.peaks if beats(self.found.play, each)), None)
