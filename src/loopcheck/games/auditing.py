"""Checking a claim that some state is an equilibrium of some kind."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.errors import InputError, unknown_name
from loopcheck.games.equations import replicator_equations
from loopcheck.games.equilibria import classify, find_equilibria
from loopcheck.games.faces import Face
from loopcheck.games.field import field_of, own_constants
from loopcheck.games.game import Game, State, listed, point_label
from loopcheck.games.stability import KINDS, Equilibrium, complex_label, kind_of
from loopcheck.inputs.parameters import exact
from loopcheck.interface import UNDECIDED, audit_table
from loopcheck.symbolic.compiling import evaluate

if TYPE_CHECKING:
    import pandas as pd

_SAME = {
    "ess": "stable",
    "sink": "stable",
    "source": "unstable",
    "saddle point": "saddle",
    "center": "centre",
}
Check = tuple[str, str, float, bool]  # condition, what was found, how far that is from meeting it, met


@dataclass(frozen=True)
class Audit:
    """The conditions that a claim rests on, each with how far it is from being met.

    Attributes
    ----------
    checks : tuple
        (condition, found, shortfall, met) for each.
    equilibrium : Equilibrium or None
        What is really at that state; None if it is no equilibrium.
    undecided : bool
        Whether the claim may be true though a check fails: eigenvalues cannot tell the kind, or the point may
        be a rounding of an equilibrium that is not listed by itself.
    """

    checks: tuple[Check, ...]
    equilibrium: Equilibrium | None
    undecided: bool = False

    @property
    def holds(self) -> bool:
        """Whether every condition is met."""
        return all(met for *_, met in self.checks)

    def to_frame(self) -> pd.DataFrame:
        """Return the checks, with columns ``condition``, ``found``, ``shortfall`` and ``met``."""
        import pandas as pd

        return pd.DataFrame(self.checks, columns=["condition", "found", "shortfall", "met"])

    def __repr__(self) -> str:
        return self.to_frame().to_string(index=False)


def _half_unit(value: Any) -> float:
    """Half a unit in the last digit of a decimal that is given as text; 0 for any other number."""
    digits = re.fullmatch(r"\d*[.,](\d+)", value.strip()) if isinstance(value, str) else None
    return 0.5 * 10.0 ** -len(digits[1]) if digits else 0.0


def _kind_checks(found: Equilibrium, kind: str) -> list[Check]:
    checks = [
        (
            f"eigenvalue {k} has a negative real part",
            complex_label(value),
            max(0.0, value.real),
            value.real < 0,
        )
        for k, value in enumerate(found.eigenvalues if kind == "stable" else (), 1)
    ]
    return [*checks, (f"the kind is {kind}", found.kind, float(found.kind != kind), found.kind == kind)]


def _may_rest(game: Game, state: np.ndarray, reach: np.ndarray) -> bool:
    """Whether moving each share within its reach changes every speed by as much as the speed itself."""
    shaken = np.clip(state + np.vstack([0 * reach, np.diag(reach), -np.diag(reach)]), 0, 1)
    with np.errstate(all="ignore"):
        speeds = field_of(game.rules).velocity(shaken.T, own_constants(game))
    return bool((np.abs(speeds[:, 0]) <= np.nansum(np.abs(speeds - speeds[:, :1]), axis=1)).all())


def _is_open(game: Game, found: Equilibrium) -> bool:
    """Whether eigenvalues leave its stability open. With payoffs free of shares, no centre attracts."""
    return found.kind in ("inconclusive", "undecided") or (
        found.kind == "centre" and not game.rules.multilinear
    )


def audit(
    game: Game, point: State | float, kind: str | None = None, *, tolerance: float | None = None
) -> Audit:
    """Check a claim, such as a paper's, that a state is an equilibrium, and of a given kind.

    Parameters
    ----------
    game : Game
    point : sequence
        Numbers, or text such as ``"2/3"``.
    kind : str, optional
        One of the kinds of `Equilibrium`.
    tolerance : float, optional
        For a rounded point: the nearest isolated equilibrium within this distance in each share is audited
        in its place. With 0, the point must be an equilibrium exactly. By default a decimal given as text,
        such as ``"0.333"``, may be rounded in its last digit, and any other number is exact.

    Returns
    -------
    Audit
    """
    if kind is not None and kind not in KINDS:
        raise unknown_name("kind", kind, KINDS)
    rules, typed = game.rules, listed(game.rules, point)
    state = [exact(value) for value in typed]
    mixes = [[*state[block], 1 - sum(state[block], Fraction(0))] for block in rules.blocks]
    reach = np.array([_half_unit(value) if tolerance is None else tolerance for value in typed])
    lowest = min(share for mix in mixes for share in mix)
    rests = (mix[-1] + reach[block].sum() for mix, block in zip(mixes, rules.blocks, strict=True))
    short = max(0.0, -float(min(*state, *rests)))  # rounded shares may add up to more than 1
    checks = [("no share is below 0 or above 1", point_label(state), short, not short)]
    if short:
        return Audit(tuple(checks), None)
    values = game.values() | dict(zip(game.shares, state, strict=True))
    speeds = dict(zip(game.shares, evaluate(replicator_equations(game).values(), values), strict=True))
    resting, found, near, unlisted = lowest >= 0 and not any(speeds.values()), None, None, False
    if resting:
        face = Face(rules, tuple(tuple(k for k, share in enumerate(mix) if share) for mix in mixes))
        found = classify(game, face, [sympy.Rational(state[i]) for i in face.free])
    if not resting or (reach.any() and kind and not (found and found.kind == kind)):
        known, at = find_equilibria(game), np.array(state, dtype=float)
        gaps = {each: np.abs(at - each.point) for each in known}
        nearest = sorted(gaps, key=lambda each: gaps[each].max())
        within = [each for each in nearest if (gaps[each] <= reach * (1 + 1e-9)).all()]
        near = next((each for each in within if each.kind == kind), None)
        near = near or (within[0] if within and not resting else None)
        hidden = bool(known.continua) or not known.complete
        unlisted = hidden and not (resting or near) and _may_rest(game, at, reach)
    if near:
        found = near
        checks.append((f"an equilibrium lies within {max(reach):g}", found.label, 0.0, True))
    else:
        checks += [(f"d{x}/dt = 0", f"{float(v):.4g}", float(abs(v)), v == 0) for x, v in speeds.items()]
        if not resting:
            condition = f"an equilibrium lies within the `tolerance` of {max(reach):g}"
            checks.append((condition, f"the nearest is {nearest[0].label}", gaps[nearest[0]].max(), False))
    if kind is not None and found is not None:
        checks += _kind_checks(found, kind)
    elif kind is not None:
        checks.append((f"the kind is {kind}", "not a smooth equilibrium", 1.0, False))
    undecided = _is_open(game, found) if found else resting or unlisted
    return Audit(tuple(checks), found, undecided and not all(met for *_, met in checks))


def audit_file(game: Game, path: Path, encoding: str) -> pd.DataFrame:
    """Audit each row of a printed table, with a column for each share and, if it likes, a ``kind``."""
    from loopcheck.inputs.tabular.tables import Column, read_table

    columns = [*(Column(share, "text") for share in game.shares), Column("kind", "text", required=False)]
    table, rows = read_table(path, columns, encoding), list[tuple[Any, ...]]()
    for index, (*point, kind) in enumerate(table.frame.to_numpy().tolist()):
        try:
            found = audit(game, point, _SAME.get(kind.lower(), kind.lower()) or None)
        except InputError as error:
            raise InputError(error.cause, error.remedy, table.place(index)) from None
        for condition, seen, miss, met in found.checks:
            verdict = met or (found.undecided and UNDECIDED)
            rows.append((f"{condition} (found: {seen})", f"({', '.join(point)})", miss, 0, miss, verdict))
    if not rows:
        raise InputError("the table has no rows", "Give a row for each equilibrium", table.source)
    return audit_table(*zip(*rows, strict=True))


def audit_found(game: Game, found: Sequence[Equilibrium]) -> pd.DataFrame:
    """Check equilibria and their kinds in floating point, apart from the exact search that found them."""
    field, constants = field_of(game.rules), own_constants(game)
    states = np.array([each.point for each in found]).T
    stills = 1e-9 * field.share_units(states, constants).T
    with np.errstate(all="ignore"):
        speeds = np.abs(field.velocity(states, constants)).T
    spectra = field.spectra(states, constants, 1e-7)
    rows: list[tuple[Any, ...]] = []
    for each, speed, still, values in zip(found, speeds, stills, spectra, strict=True):
        worst = (speed / still).argmax()
        miss = max(0, speed[worst] - still[worst])
        rows.append(
            ("no share changes", each.label, speed[worst], still[worst], miss, speed[worst] <= still[worst])
        )
        unclear, largest = each.kind == "undecided" or not values.real.all(), values.real.max()
        verdict = kind_of(values) == each.kind or (unclear and UNDECIDED)
        rows.append(
            (f"the kind is {each.kind}", each.label, largest, 0, 0 if verdict else abs(largest), verdict)
        )
    return audit_table(*zip(*rows, strict=True))
