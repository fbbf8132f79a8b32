"""Everything that `loopcheck game` says about a game, in one result, and the model that gives it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from loopcheck.errors import InputError, LoopcheckError, Place, SolveError
from loopcheck.games.auditing import audit_file, audit_found
from loopcheck.games.basins import Basins, basin_shares
from loopcheck.games.clock import Clock
from loopcheck.games.equations import GameFormulas, formulas_of, share_table, to_latex
from loopcheck.games.equilibria import equilibria_in_time, find_equilibria
from loopcheck.games.field import own_legs
from loopcheck.games.game import Game, point_label
from loopcheck.games.outcomes import NO_REST, Row, rows_of, survey
from loopcheck.games.stability import Equilibria, Equilibrium, corner_gains
from loopcheck.games.supposing import applying, broken, values_for
from loopcheck.games.thresholds import (
    earliest_end,
    interval,
    parameter_name,
    stable_ranges,
    tipping_tables,
    varied_name,
)
from loopcheck.games.trajectories import SNAP, destinations, simulate, sure_ends
from loopcheck.inputs.parameters import normal_name, number
from loopcheck.inputs.suppositions import read_suppositions, warnings
from loopcheck.progress import tell

if TYPE_CHECKING:
    import pandas as pd


ROUNDING = 4 * np.finfo(float).eps


def _named(found: Equilibria) -> dict[str, Equilibrium]:
    """Name a corner by its digits, and a lone interior equilibrium ``interior``."""
    named = {"".join(map(str, each.exact)): each for each in found if each.where == "corner"}
    inner = [each for each in found if each.where == "interior"]
    return named | {"interior": inner[0]} if len(inner) == 1 else named


def members_of(game: Game, found: Equilibria, basins: Basins, end: np.ndarray) -> Row:
    """Name what a paper prints about a game, as ``kind_10`` or ``det_interior``."""
    named = _named(found)
    row: Row = {f"end_{x}": v for x, v in zip(game.shares, end.tolist(), strict=True) if not math.isnan(v)}
    if "interior" in named:
        row |= {f"interior_{x}": v for x, v in zip(game.shares, named["interior"].point, strict=True)}
    for name, each in named.items():
        row[f"kind_{name}"] = each.kind
        if each.kind == "undecided":
            continue
        if basins.method != "unmeasured":
            row[f"basin_{name}"] = basins.of(each.point)
        row |= {f"eigenvalue_{name}_{k}": value.real for k, value in enumerate(each.eigenvalues, 1)}
        row |= {f"det_{name}": math.prod(each.eigenvalues).real, f"trace_{name}": sum(each.eigenvalues).real}
    taken = {*game.given, *game.definitions}
    return {f"{key}_result" if key in taken else key: value for key, value in row.items()}


_METHODS = {
    "separatrix": "Basins are areas beside the separatrix, to within {:.0e}.",
    "subdivision": "Basins are measured by subdividing the square, to about {:.0e}.",
    "sampled": "Basins are sampled, to within {:.2g} at 99% confidence.",
    "none": "No equilibrium is shown to be stable.",
    "unmeasured": "Basins were not measured.",
}
_BORDER = "The start lies on the border between basins, so the least push, or rounding, decides its end."


def unused_parameters(game: Game) -> Iterator[str]:
    """Name the parameters that reach no payoff, by any formula or schedule."""
    uses = [*game.derived.items(), *((c.name, part) for c in game.schedule for part in (c.time, c.formula))]
    used = set(map(str, game.rules.symbols))
    while more := {str(s) for name, formula in uses if name in used for s in formula.free_symbols} - used:
        used |= more
    if unused := [name for name in game.given if name not in used]:
        yield f"No payoff depends on {', '.join(unused)}."


def _tipping_sentences(name: str, tips: pd.DataFrame, unsettled: pd.DataFrame) -> Iterator[str]:
    digits = tips.attrs["digits"]
    for tip in tips.itertuples():
        below, above = (
            "a path not seen to rest" if end == NO_REST else end for end in (tip.below, tip.above)
        )
        yield f"At {name} = {tip.value:.{digits}g} the start tips from {below} to {above}."
    if tips.empty:
        yield f"The start is not seen to tip for any {name} in this range."
    if len(unsettled):
        spans = [f"between {low:.{digits}g} and {high:.{digits}g}" for low, high in unsettled.to_numpy()[:3]]
        more = f" (and in {len(unsettled) - 3} more stretches)" if len(unsettled) > 3 else ""
        yield (
            f"For {name} {' and '.join(spans)}{more} the start is not always seen to come to rest, so "
            "whether it tips there is unknown. With a later 'until' it is followed for longer."
        )


def _listed(state: np.ndarray) -> list[float] | None:
    return None if np.isnan(state).any() else state.tolist()


@dataclass(frozen=True, eq=False)
class Analysis:
    """A game's equilibria and basins, and what becomes of its start.

    Attributes
    ----------
    game : Game
    equilibria : Equilibria
    basins : Basins
    final : ndarray
        The state at ``game.until``; NaN if it is out of reach, and `failure` then says why.
    end : ndarray
        Where the start comes to rest; NaN if it does not, or if rounding would decide.
    failure : str
    on_border : bool
        Whether starts within about 1e-9 of this one have different ends.
    thresholds : mapping
        For each name that was varied, the `tipping_tables` and, for a parameter, the `stable_ranges`.
    endings : mapping
        For each parameter that was to be ended, its `earliest_end`.
    doubts : tuple of str
        Why some that were to be ended have none.
    undone : tuple of str
        What was not found, because the time limit ran out.
    """

    game: Game
    equilibria: Equilibria
    basins: Basins
    final: np.ndarray
    end: np.ndarray
    failure: str = ""
    on_border: bool = False
    thresholds: Mapping[str, Mapping[str, pd.DataFrame]] = field(default_factory=dict)
    endings: Mapping[str, float | None] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()
    undone: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        """``solved``; ``searched`` if there may be more equilibria; ``stopped`` in time; or ``failed``."""
        if self.failure or self.undone:
            return "stopped" if self.undone else "failed"
        return "solved" if self.equilibria.complete else "searched"

    @cached_property
    def outcomes(self) -> Row:
        """The columns of `outcome_map`."""
        gains = corner_gains(self.game.rules, self.game.values())
        return next(rows_of([self.game], [gains], self.final[None], self.end[None]))

    @cached_property
    def members(self) -> Row:
        """What papers print, by name: ``kind_10``, ``eigenvalue_10_2``, ``interior_x`` and more."""
        return members_of(self.game, self.equilibria, self.basins, self.end)

    def error(self, name: str) -> float:
        """Return the absolute numerical error of an outcome or member; 0 for text and counts."""
        if name in self.game.definitions:
            return ROUNDING * abs(self.game.defined().get(name, 0.0))
        if name.removesuffix("_result") in (*self.game.parameters, *self.game.definitions):
            name = name.removesuffix("_result")
        what, _, which = name.partition("_")
        if what in ("final", "end") and which in self.game.shares:
            errors = self._final_errors if what == "final" else self._end_errors
            return float(errors[self.game.shares.index(which)])
        named = _named(self.equilibria)
        each = named.get("interior" if what == "interior" else which.partition("_")[0])
        if each is None:
            return 0.0
        if what == "basin" and each.kind == "stable":
            return self.basins.whole_error
        if what == "basin":  # one whose eigenvalues leave its stability open may still attract
            return 0.0 if each.kind in ("saddle", "unstable") else self.basins.elsewhere
        if what == "interior":
            return each.accuracy + ROUNDING * each.point[self.game.shares.index(which)]
        sizes = np.abs(each.eigenvalues)
        own = {f"eigenvalue_{which.partition('_')[0]}_{k}": size for k, size in enumerate(sizes, 1)}
        size = {"det": len(sizes) * sizes.prod(), "trace": sizes.sum()}.get(what, own.get(name, 0.0))
        return float((each.accuracy + ROUNDING) * size)

    @cached_property
    def _final_errors(self) -> np.ndarray:
        """How far the state at `until` moves when each step may err a hundred times as much."""
        rough = simulate(self.game, times=2, tolerance=1e-9).final
        return np.abs(rough - self.final) + self.final * (1e-9 * (1 - self.final) + ROUNDING)

    @cached_property
    def _end_errors(self) -> np.ndarray:
        """Nothing at a stable corner; elsewhere, how far the end moves under a looser test of rest."""
        if any(each.where == "corner" and each.point == tuple(self.end) for each in self.equilibria.stable):
            return np.zeros_like(self.end)
        return SNAP + np.nan_to_num(np.abs(destinations(self.game, tolerance=1e-8) - self.end), nan=1)

    @property
    def notes(self) -> list[str]:
        """The `remarks`, and any doubt about the start's path."""
        return [*self.remarks(), *filter(None, [self.failure, _BORDER if self.on_border else ""])]

    def _basin(self, each: Equilibrium) -> float | None:
        return self.basins.of(each.point) if each.kind == "stable" and self.basins.shares else None

    @cached_property
    def warnings(self) -> list[str]:
        """What undoes or limits the answer."""
        found = {name: self.game.given[name] for name in self.game.found}
        lines = [*warnings(broken(self.game), found), *self.doubts]
        if self.undone:
            lines.append(f"The time limit ran out before finding {'; '.join(self.undone)}.")
        if kinked := [each.label for each in self.equilibria if each.kind == "undecided"]:
            lines.append(f"On the kink of a max, min or abs, stability is undecided: {'; '.join(kinked)}.")
        return lines

    def to_frame(self) -> pd.DataFrame:
        """Return the table of equilibria, with each stable one's ``basin``."""
        frame = self.equilibria.to_frame()
        digits = 6 if self.basins.error < 1e-4 else 4
        frame["basin"] = np.array([self._basin(each) for each in self.equilibria], dtype=float).round(digits)
        return frame if self.game.rules.payoffs is not None else frame.drop(columns="strategies")

    def remarks(self) -> list[str]:
        """Return sentences on what the table leaves out: continua, accuracy and limits of the search."""
        lines = [
            f"Continuum of equilibria (dimension {each.dimension}): {each.label}. Attracts {each.attracts}."
            for each in self.equilibria.continua
        ]
        lines.append(_METHODS[self.basins.method].format(self.basins.error))
        if self.basins.shares and self.basins.elsewhere > self.basins.error:
            lines.append(f"{self.basins.elsewhere:.2%} of starts are not seen to reach a stable equilibrium.")
        if self.basins.unsettled > self.basins.error:
            lines.append(f"{self.basins.unsettled:.2%} were still moving, and may belong to any basin.")
        if self.game.schedule:
            lines.append(
                "Equilibria and basins are for the parameters as listed; trajectories follow the schedule."
            )
        return [*self.warnings, *lines, *unused_parameters(self.game), *self.equilibria.notes]

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the ``equilibria``, what the ``shares`` mean, and each varied parameter's stable ranges."""
        found = {"shares": share_table(self.game), "equilibria": self.to_frame()}
        if defined := self.game.defined():
            import pandas as pd

            found["defined"] = pd.DataFrame(defined.items(), columns=["name", "value"])
        for name, both in self.thresholds.items():
            if "stable" in both:
                found[f"stable {name}"] = ranges = both["stable"].copy()
                ranges.attrs["title"] = f"Values of {name} for which a corner is stable"
        return found

    def _asked(self) -> Iterator[str]:
        for name, time in self.endings.items():
            if time is None:
                yield f"There is no safe time to end {name}: the outcome does not last without it."
            elif time == 0:
                yield f"The start ends in the same place without {name}, whenever it is ended."
            else:
                yield f"Ending {name} at any time after t = {time:.6g} leaves the outcome as it is."
        for name, both in self.thresholds.items():
            if "stable" in both and not len(both["stable"]):
                yield f"No corner is stable for any {name} in this range."
            if "tipping" in both:
                yield from _tipping_sentences(name, both["tipping"], both["unsettled"])

    def _stable_text(self, each: Equilibrium) -> str:
        text = f"{each.label} [{each.strategies}]" if each.strategies else each.label
        share = self._basin(each)
        if share is None:
            return text
        percent = f"{share:.1%}"
        if self.basins.unsettled > self.basins.error:
            percent = f"at least {percent}"
        elif 0 < share < 1:
            percent = {"0.0%": "under 0.1%", "100.0%": "over 99.9%"}.get(percent, percent)
        return f"{text}, reached from {percent} of starts"

    def headline(self) -> str:
        """Give any thresholds, the stable equilibria with their basins, and what becomes of the start."""
        parts = [self._stable_text(each) for each in self.equilibria.stable]
        stable = f"Stable: {'; '.join(parts)}." if parts else _METHODS["none"]
        lines = [stable, self.story()]
        if self.game.schedule:  # the path decides; the equilibria are those of other values
            lines = [f"With the schedule: {self.story()}", f"Without it: {stable}"]
        doubt = [] if self.equilibria.complete else ["There may be more equilibria."]
        return " ".join([*self.warnings, *self._asked(), *lines, *doubt])

    def story(self) -> str:
        """Say what becomes of the start."""
        if self.failure:
            return self.failure
        resting = not np.isnan(self.end).any()
        ending = f"It ends at {point_label(self.end)}." if resting else "It is not seen to come to rest."
        if self.on_border:
            ending = f"{ending} {_BORDER}" if resting else _BORDER
        start, final = point_label(self.game.start), point_label(self.final.round(6))
        return f"From {start}, the state at t = {self.game.until:g} is {final}. {ending}"

    def to_dict(self) -> dict[str, Any]:
        """Return what ``loopcheck game --json`` prints."""
        equilibria = [
            {
                "point": list(each.point),
                "eigenvalues": [[value.real, value.imag] for value in each.eigenvalues],
                "kind": each.kind,
                "basin": self._basin(each),
                "where": each.where,
                "strategies": each.strategies or None,
                "isolated": each.isolated,
            }
            for each in self.equilibria
        ]
        continua = [
            {
                "equations": each.texts,
                "dimension": each.dimension,
                "point": each.points[len(each.points) // 2].tolist(),
                "attracts": each.attracts,
            }
            for each in self.equilibria.continua
        ]
        return {
            "shares": list(self.game.shares),
            "equilibria": equilibria,
            "continua": continua,
            "complete": self.equilibria.complete,
            "basin_error": self.basins.whole_error,
            "basin_method": self.basins.method,
            "start": [float(share) for share in self.game.start],
            "until": self.game.until,
            "final": _listed(self.final),
            "ends_at": _listed(self.end),
            "notes": self.notes,
            "thresholds": {
                name: {key: table.to_dict("records") for key, table in both.items()}
                for name, both in self.thresholds.items()
            },
            "earliest_end": dict(self.endings),
            **(
                {"suppose": self.game.suppositions, "broken": broken(self.game)} if self.game.supposed else {}
            ),
            **(
                {"found_values": {n: float(self.game.values()[n]) for n in self.game.found}}
                if self.game.found
                else {}
            ),
            **({"defined": self.game.defined()} if self.game.definitions else {}),
            "status": self.status,
        }

    def __repr__(self) -> str:
        return "\n".join([self.to_frame().to_string(index=False, na_rep=""), *self.remarks(), self.story()])


def _follow(game: Game) -> tuple[np.ndarray, np.ndarray, str, bool]:
    """The start's state at `until`, its end, why the first is out of reach, and whether it is on a border."""
    try:
        final, failure = simulate(game, times=2, tolerance=1e-11).final, ""
    except SolveError as error:
        final, failure = np.full(len(game.start), np.nan), str(error)
    start, until = np.array([game.start], dtype=float).T, np.array([0 if failure else game.until])
    ends, on_border = sure_ends(own_legs(game), start, until)
    return final, ends[:, 0], failure, bool(on_border[0])


def analyse_in_time(game: Game, clock: Clock) -> Analysis:
    """Find what there is time for, the quickest first. The corners are always found."""
    tell("Finding the corners")
    corner_gains(game.rules, game.values())  # which names any corner with an undefined payoff
    early = game.rules.multilinear  # then basins need only the corners
    unknown = np.full(len(game.start), np.nan)
    path = clock.run("the start's path", lambda: _follow(game))
    basins = clock.run("the basins", lambda: basin_shares(game)) if early else None
    equilibria = equilibria_in_time(game, clock)
    basins = basins if early else clock.run("the basins", lambda: basin_shares(game))
    return Analysis(
        game,
        equilibria,
        basins or Basins((), (), np.nan, "unmeasured"),
        *path or (unknown, unknown, "The start was not followed.", False),
        undone=tuple(clock.undone),
    )


def analyse(game: Game, *, time_limit: float | None = None) -> Analysis:
    """Find a game's equilibria and basins, and follow its start.

    After `time_limit` seconds it returns what is known, and the result's `undone` names the rest.
    """
    return analyse_in_time(game, Clock(time_limit))


def _thresholds(game: Game, name: str, between: Sequence[float], clock: Clock) -> dict[str, pd.DataFrame]:
    found = clock.run(f"the tipping points of {name}", lambda: tipping_tables(game, name, between)) or {}
    if name in game.given:
        stable = clock.run(f"the stable ranges of {name}", lambda: stable_ranges(game, name, between))
        if stable is not None:
            found["stable"] = stable
    return found


class GameModel(Game):
    """A `Game` with the methods that commands, sweeps and claims call."""

    @property
    def batch(self) -> int:
        return max(1, 16_000 // (len(self.rules.corners) * len(self.shares)))

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Row | LoopcheckError]:
        return iter(survey(self, points))

    def broken_at(self, point: Mapping[str, Any], outcomes: Mapping[str, Any]) -> list[str]:
        return broken(self.with_parameters(point)) if self.supposed else []

    def supposing(self, entries: Sequence[str] = ()) -> Self:
        """Return a copy with values, for parameters that have none, that meet these suppositions and its own.

        If nothing at all is supposed, such parameters stay symbols.
        """
        more = read_suppositions(
            list(entries), lambda _: Place(key="suppose"), [*self.given, *self.definitions]
        )
        lacking = (name for name, value in self.given.items() if value is None or name in self.found)
        names = tuple(name for name in lacking if name not in self.derived)
        if not (names and (more or self.supposed)):
            return self
        asked = replace(self, supposed=(*self.supposed, *applying(self, more, refuse=False)))
        return replace(self.with_parameters(values_for(asked, names)), found=names)

    def closed_form(self) -> GameFormulas | None:
        """Return the formulas that hold for all values, or None if nested parameters make them too long."""
        return formulas_of(self)

    def latex_document(self) -> str:
        return to_latex(self)

    def solve(
        self, vary: Sequence[Sequence[Any]] = (), end: Sequence[str] = (), time_limit: float | None = None
    ) -> Analysis:
        """Analyse the game, with thresholds for each (name, low, high) of `vary`, and each earliest `end`."""
        game, place = self, Place(key="--vary")
        ranges = {normal_name(name): (number(low, place), number(high, place)) for name, low, high in vary}
        if len(ranges) < len(vary):
            raise InputError("--vary names a parameter twice", "Keep one")
        for name, between in ranges.items():  # before the long work
            varied_name(game, name)
            interval(between)
        ended, clock = [parameter_name(game, name) for name in end], Clock(time_limit)
        try:
            result = analyse_in_time(game, clock)
        except InputError as error:
            file = self.files[0] if self.files else None
            raise InputError(error.cause, error.remedy, error.place.at(file=file)) from None
        thresholds = {name: _thresholds(game, name, between, clock) for name, between in ranges.items()}
        endings: dict[str, float | None] = {}
        doubts = []

        def find_end(name: str) -> None:
            try:
                endings[name] = earliest_end(game, name)
            except SolveError as error:
                doubts.append(str(error))

        for name in ended:
            clock.run(f"the earliest end of {name}", partial(find_end, name))
        undone = tuple(clock.undone)
        return replace(result, thresholds=thresholds, endings=endings, doubts=tuple(doubts), undone=undone)

    def audit(self, candidate: Analysis | str | PathLike[str] | None = None) -> pd.DataFrame:
        """Check that each equilibrium of a result or a printed table is at rest here, and of its kind."""
        if isinstance(candidate, str | PathLike):
            return audit_file(self, Path(candidate), self.encoding)
        return audit_found(self, (candidate.equilibria if candidate else find_equilibria(self)).points)
