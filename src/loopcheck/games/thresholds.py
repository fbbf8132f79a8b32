"""The values of a parameter at which a corner turns stable or a start tips, and when a subsidy can end."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import flint
import numpy as np
import sympy
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from loopcheck.errors import InputError, Place, SolveError, unknown_name
from loopcheck.games.clock import checkpoint
from loopcheck.games.field import own_legs
from loopcheck.games.game import Change, Game, State, point_label, read_states, written_in
from loopcheck.games.outcomes import end_label, ends_of
from loopcheck.games.roots import real_roots
from loopcheck.games.stability import corner_gains, fraction_of
from loopcheck.games.trajectories import destinations
from loopcheck.inputs.formulas import substitute
from loopcheck.inputs.parameters import exact, normal_name, number
from loopcheck.symbolic.compiling import compiled, evaluate, rational

if TYPE_CHECKING:
    import pandas as pd


def parameter_name(game: Game, parameter: str) -> str:
    name = normal_name(parameter)
    if name not in game.given:
        raise unknown_name("parameter", parameter, game.given)
    return name


def interval(between: Sequence[Any]) -> tuple[float, float]:
    ends = [number(end) for end in between]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"{between} is not a range", "Give two numbers, the smaller first")
    return ends[0], ends[1]


def _scanned(formula: sympy.Expr, symbol: sympy.Symbol, low: float, high: float) -> list[float]:
    """Where a formula changes sign, or begins to be defined, as far as a fine grid shows."""
    if math.isinf(low):
        cause = f"the eigenvalues are not ratios of polynomials in {symbol}"
        raise InputError(cause, "Give `between`, a range to search")
    function = compiled(symbol, formula)

    def negative(value: Any) -> Any:
        return np.where(function(np.asarray(value)) < 0, -1.0, 1.0)

    with np.errstate(all="ignore"):
        grid = np.linspace(low, high, 2001)
        signs = negative(grid)
        return [
            brentq(negative, grid[i], grid[i + 1], xtol=1e-15 * (high - low))
            for i in np.flatnonzero(np.diff(signs))
        ]


def _critical(formula: sympy.Expr, symbol: sympy.Symbol, low: float, high: float) -> list[float]:
    if not formula.is_rational_function(symbol):
        return _scanned(formula, symbol, low, high)
    parts = [sympy.Poly(part, symbol).all_coeffs()[::-1] for part in formula.as_numer_denom()]
    polynomials = [flint.fmpq_poly([fraction_of(rational(c)) for c in part]) for part in parts]
    return [float(root) for poly in polynomials for root in real_roots(poly)]


def _stable_between(
    formulas: Sequence[sympy.Expr], name: str, low: float, high: float
) -> Iterator[tuple[float, float]]:
    checkpoint()
    symbol = sympy.Symbol(name)
    cuts = {cut for formula in formulas for cut in _critical(formula, symbol, low, high) if low < cut < high}
    for left, right in itertools.pairwise(sorted({low, *cuts, high})):
        finite = [end for end in (left, right) if math.isfinite(end)]
        reach = 2 + 2 * sum(map(abs, finite))
        middle = (Fraction(max(left, -reach)) + Fraction(min(right, reach))) / 2
        try:
            if max(evaluate(formulas, {name: middle})) < 0:
                yield left, right
        except InputError:  # the payoffs are not defined here
            continue


def stable_ranges(game: Game, parameter: str, between: Sequence[float] | None = None) -> pd.DataFrame:
    """Find the values of one parameter for which each corner is stable, the others staying as they are.

    Parameters
    ----------
    game : Game
    parameter : str
    between : (float, float), optional
        Look only here. Needed if the parameter stands under a function or a root, or in an exponent: the
        range is then scanned at 2,001 values. Otherwise the thresholds are the exact roots, rounded once.

    Returns
    -------
    DataFrame
        A row for each range: ``corner``, ``strategies``, ``above`` and ``below``, which may be infinite.
        At a threshold itself the corner is not stable. A corner that is never stable has no row.
    """
    import pandas as pd

    rules, name = game.rules, parameter_name(game, parameter)
    low, high = (-math.inf, math.inf) if between is None else interval(between)
    free = {key: value for key, value in game.given.items() if key != name and key not in game.derived}
    others: dict[str, Any] = replace(game, given=free).values()
    for key, formula in game.derived.items():
        if key != name:
            used = {each: sympy.S(others[each.name]) for each in formula.free_symbols if each.name != name}
            written_in(formula, used, key)  # which refuses one that is nested too deep
            others[key] = substitute(formula, others, Place(key=key))
    rows = [
        (point_label(rules.corners[profile]), rules.describe(profile), *ends)
        for profile, formulas in rules.corner_eigenvalues.items()
        for ends in _stable_between([substitute(f, others) for f in formulas], name, low, high)
    ]
    return pd.DataFrame(rows, columns=["corner", "strategies", "above", "below"])


JUMP = 0.02  # ends closer than this, however close the values, have drifted and not tipped
ELSEWHERE = -1.0  # in place of the shares, for a path that is known only to miss the ends beside it
SHARP = 1e-5  # of the range: a jump that is placed no better is not called a tipping point
SPLIT, ROUNDS, MAX_TIPS = 16, 7, 50
_END = "(end)"  # no formula can spell this name


def _ends(game: Game, name: str, values: np.ndarray) -> np.ndarray:
    ends = ends_of([game.with_parameters({name: value}) for value in values.ravel().tolist()])
    return ends.reshape(*values.shape, -1)


@dataclass(frozen=True)
class _Stretch:
    """Two values of a parameter, and where the start ends at each."""

    low: float
    high: float
    below: np.ndarray
    above: np.ndarray

    @property
    def jumps(self) -> bool:
        return bool(np.abs(self.below - self.above).max() > JUMP)

    @property
    def middle(self) -> float:
        """The value halfway, to a hundredth of the width."""
        return round((self.low + self.high) / 2, 2 - math.floor(math.log10(self.high - self.low or 1e-300)))


def _repels(game: Game, state: np.ndarray) -> bool:
    """Whether a state is a corner that the start cannot reach, since a player gains by switching there."""
    mixes = [game.start[block] for block in game.rules.blocks]
    if game.schedule or not all(min(mix) > 0 and sum(mix) < 1 for mix in mixes):
        return False
    gains = corner_gains(game.rules, game.values())
    return any(max(gains[profile]) > 0 for profile, at in game.rules.corners.items() if at == tuple(state))


def _jumps(game: Game, name: str, values: np.ndarray, ends: np.ndarray) -> list[_Stretch]:
    """The stretches over which the end jumps.

    A value at which the start is not seen to rest is passed over, for it may only need longer. But it counts
    as `ELSEWHERE` if the ends next to it on either side repel there.
    """
    ends = np.where(ends == ELSEWHERE, np.nan, ends)
    moving = np.isnan(ends).any(axis=1)
    for first, past in _runs(moving):
        beside = [ends[i] for i in (first - 1, past) if 0 <= i < len(ends)]
        for i in range(first, past) if beside else ():
            variant = game.with_parameters({name: float(values[i])})
            if all(_repels(variant, end) for end in beside):
                ends[i], moving[i] = ELSEWHERE, False
    pairs = itertools.pairwise(np.flatnonzero(~moving))
    stretches = (_Stretch(float(values[i]), float(values[k]), ends[i], ends[k]) for i, k in pairs)
    return [each for each in stretches if each.jumps]


def _runs(marks: np.ndarray) -> np.ndarray:
    """The first position of each run of marks, and the one past its last, a row each."""
    return np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)


def _narrowed(game: Game, name: str, jumps: list[_Stretch]) -> list[_Stretch]:
    """Cut all stretches into parts, round by round, and keep those that jump, until they shrink no more."""
    done: list[_Stretch] = []
    for turn in range(ROUNDS):
        if not jumps:
            break
        if len(jumps) > MAX_TIPS * (1 if turn else 4):
            raise SolveError(
                f"The end changes more than {MAX_TIPS} times over this range. Try a narrower one."
            )
        values = np.array([np.linspace(each.low, each.high, SPLIT + 1) for each in jumps])
        wider, jumps = jumps, []
        for whole, row, inner in zip(wider, values, _ends(game, name, values[:, 1:-1]), strict=True):
            for part in _jumps(game, name, row, np.vstack([whole.below, inner, whole.above])):
                (jumps if part.high - part.low < (whole.high - whole.low) / 2 else done).append(part)
    return sorted([*done, *jumps], key=lambda each: each.low)


def _joined(jumps: list[_Stretch], near: float) -> list[_Stretch]:
    """Make one jump of the two sides of a borderline value, at which the start ends on the border."""
    joined: list[_Stretch] = []
    for each in jumps:
        if joined and each.high - joined[-1].low < near:
            joined[-1] = replace(joined[-1], high=each.high, above=each.above)
        else:
            joined.append(each)
    return [each for each in joined if each.jumps]


def _beyond(game: Game, name: str, tip: _Stretch, low: float, high: float) -> _Stretch:
    """Read a mixed end again at `low` or `high`: at the very threshold, a path only seems to rest."""
    if all((end == end.round()).all() for end in (tip.below, tip.above)):
        return tip
    ends = np.nan_to_num(_ends(game, name, np.array([low, high])), nan=ELSEWHERE)
    below, above = (
        seen if (seen == seen.round()).all() or np.abs(seen - again).max() <= JUMP else again
        for seen, again in zip((tip.below, tip.above), ends, strict=True)
    )
    return replace(tip, below=below, above=above)


def _label(end: np.ndarray) -> str:
    return end_label(np.where(end == ELSEWHERE, np.nan, end))


def varied_name(game: Game, parameter: str) -> str:
    known = [name for name in game.parameters if name != "until" or name in game.given]
    name = normal_name(parameter)
    if name not in known:
        raise unknown_name("parameter", parameter, known)
    return name


def tipping_tables(game: Game, parameter: str, between: Sequence[float]) -> dict[str, pd.DataFrame]:
    """Return the ``tipping`` points, and the ranges of values in which the start stays ``unsettled``."""
    import pandas as pd

    name, (low, high) = varied_name(game, parameter), interval(between)
    grid, sharp = np.linspace(low, high, 201), SHARP * (high - low)
    try:
        ends = _ends(game, name, grid)
        jumps = _joined(_narrowed(game, name, _jumps(game, name, grid, ends)), sharp)
    except InputError as error:
        raise InputError(f"for some {name} from {low:g} to {high:g}, {error.cause}", error.remedy) from None
    tips = [each for each in jumps if each.high - each.low < sharp]
    tips = [
        _beyond(game, name, each, max(low, each.low - sharp), min(high, each.high + sharp)) for each in tips
    ]
    tips = [each for each in tips if each.jumps]
    blurred = [(each.low, each.high) for each in jumps if each.high - each.low >= sharp]
    moving = np.isnan(ends).any(axis=1)
    for each in jumps:
        moving &= (grid < each.low) | (grid > each.high)
    unsettled = []
    for first, past in _runs(moving):
        left, right = grid[max(first - 1, 0)], grid[min(past, len(grid) - 1)]
        left = max([left, *(each.middle for each in tips if each.middle <= grid[first])])
        right = min([right, *(each.middle for each in tips if each.middle >= grid[past - 1])])
        unsettled.append((left, right))
    rows = [(each.middle, _label(each.below), _label(each.above)) for each in tips]
    table = pd.DataFrame(rows, columns=["value", "below", "above"])
    table.attrs["digits"] = 6 + max(
        0, int(math.log10(max(-low, high) / (high - low)))
    )  # that are worth showing
    return {
        "tipping": table,
        "unsettled": pd.DataFrame(sorted(unsettled + blurred), columns=["from", "to"]),
    }


def tipping_points(
    game: Game, parameter: str, between: Sequence[float], start: State | float | None = None
) -> pd.DataFrame:
    """Find the values of a parameter at which the trajectory from one start ends somewhere else.

    The range is tried at 201 values and each change is narrowed to about 1e-9 of the range, so two changes
    that undo each other within half a percent of it can be missed. The schedule applies.

    Parameters
    ----------
    game : Game
    parameter : str
        A parameter, or ``start_x`` for the start of the share ``x``.
    between : (float, float)
    start : sequence, optional
        The game's own by default.

    Returns
    -------
    DataFrame
        A row for each: ``value``, and as text where the start ends just ``below`` and just ``above`` it.
        Its ``attrs["unsettled"]`` lists each (from, to) within which the start is not seen to come to rest.
    """
    tables = tipping_tables(game if start is None else game.with_start(start), parameter, between)
    tables["tipping"].attrs["unsettled"] = list(tables["unsettled"].itertuples(index=False, name=None))
    return tables["tipping"]


def earliest_end(
    game: Game,
    parameter: str,
    start: State | float | None = None,
    *,
    after: float | str = 0,
    target: ArrayLike | None = None,
) -> float | None:
    """Find the earliest time from which a subsidy can be ended without changing the outcome.

    Parameters
    ----------
    game : Game
        With the subsidy at its full value. Any schedule for that parameter is set aside; others apply.
    parameter : str
    start : sequence, optional
        The game's own by default.
    after : number
        The parameter's value once the subsidy has ended.
    target : sequence, optional
        The state to reach; by default, where the start ends if the subsidy never does.

    Returns
    -------
    float or None
        Ending it at any later time reaches the target. 0 if it is not needed; None if no time is safe.

    Raises
    ------
    SolveError
        If the answer turns on a path that is not seen to come to rest, or on an eigenvalue of zero.
    """
    name = parameter_name(game, parameter)
    others = tuple(change for change in game.schedule if change.name != name)
    kept = replace(game if start is None else game.with_start(start), schedule=others)
    goal = destinations(kept) if target is None else read_states(game.rules, target)
    if np.isnan(goal).any():
        raise SolveError(
            f"With {name} kept, the start is not seen to come to rest, so no time to end it is given."
        )
    if not others and not any(share in (0, 1) for share in kept.start):
        gains = corner_gains(game.rules, game.with_parameters({name: after}).values())
        for own in (gains[profile] for profile, at in game.rules.corners.items() if at == tuple(goal)):
            # With payoffs free of shares, a lone zero is an edge of equilibria, and a path stops along it.
            if max(own) > 0 or (own.count(Fraction(0)) == 1 and game.rules.multilinear):
                return None
            if 0 in own:
                raise SolveError(
                    f"Without {name}, the corner where the start ends has an eigenvalue of zero and may or"
                    " may not attract, so no time to end it is given."
                )
    change = Change(name, sympy.Symbol(_END), sympy.Rational(exact(after)))
    ending = replace(kept, given={**kept.given, _END: None}, schedule=(*others, change))
    legs = own_legs(kept)
    pace = max(leg.scales().max() for leg in legs) or 1.0
    grid = np.concatenate([[0], np.geomspace(0.01 / pace, 1e4 / pace + legs[-1].begin[0], 200)])
    ends = _ends(ending, _END, grid)
    for turn in range(ROUNDS + 1):
        missed = np.flatnonzero(~(np.abs(ends - goal).max(axis=1) <= JUMP))
        if not len(missed):
            return 0.0
        last = missed[-1]
        if last == len(grid) - 1:
            break
        edge = _Stretch(float(grid[last]), float(grid[last + 1]), ends[last], ends[last + 1])
        if turn < ROUNDS:
            grid = np.linspace(edge.low, edge.high, SPLIT + 1)
            ends = np.vstack([edge.below, _ends(ending, _END, grid[1:-1]), edge.above])
    safe = last < len(grid) - 1
    if np.isnan(ends[last]).any():
        doubt = (
            f"Ending {name} after t = {edge.high:.6g} is safe. Ended sooner," if safe else f"Without {name},"
        )
        raise SolveError(f"{doubt} the start is not seen to come to rest, so no earliest time is given.")
    return edge.middle if safe else None
