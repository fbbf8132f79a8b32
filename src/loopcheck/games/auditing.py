"""Checking a claim that some state is an equilibrium of some kind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.errors import unknown_name
from loopcheck.games.equilibria.faces import Face
from loopcheck.games.equilibria.results import Equilibrium, complex_label
from loopcheck.games.equilibria.search import classify, find_equilibria
from loopcheck.games.equilibria.spectrum import KINDS, kind_of
from loopcheck.games.stating.algebra import evaluator
from loopcheck.games.stating.field import field_of
from loopcheck.games.stating.legs import own_constants
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.rules import point_label
from loopcheck.games.stating.states import listed
from loopcheck.games.stating.symbolic import replicator_equations
from loopcheck.inputs.parameters import exact
from loopcheck.interface import UNDECIDED, audit_table

if TYPE_CHECKING:
    import pandas as pd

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
    """

    checks: tuple[Check, ...]
    equilibrium: Equilibrium | None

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


def audit(game: Game, point: Any, kind: str | None = None, *, tolerance: float = 0) -> Audit:
    """Check a claim, such as a paper's, that a state is an equilibrium, and of a given kind.

    Parameters
    ----------
    game : Game
    point : sequence
        Numbers, or text such as ``"2/3"``.
    kind : str, optional
        One of the kinds of `Equilibrium`.
    tolerance : float
        For a rounded point: the nearest isolated equilibrium within this distance in each share is audited
        in its place. With 0, the point must be an equilibrium exactly.

    Returns
    -------
    Audit
    """
    if kind is not None and kind not in KINDS:
        raise unknown_name("kind", kind, KINDS)
    rules, state = game.rules, [exact(value) for value in listed(game.rules, point)]
    mixes = [[*state[block], 1 - sum(state[block], Fraction(0))] for block in rules.blocks]
    lowest = min(share for mix in mixes for share in mix)
    checks = [("no share is below 0 or above 1", point_label(state), max(0.0, -float(lowest)), lowest >= 0)]
    if lowest < 0:
        return Audit(tuple(checks), None)
    try:
        found = find_equilibria(game).at(state, tolerance) if tolerance else None
    except KeyError:
        found = None
    if found is not None:
        checks.append((f"an equilibrium lies within {tolerance:g}", found.label, 0.0, True))
    else:
        values = game.values() | dict(zip(game.shares, state, strict=True))
        for share, equation in replicator_equations(game).items():
            speed = evaluator(equation)(values)
            checks.append((f"d{share}/dt = 0", f"{float(speed):.4g}", float(abs(speed)), speed == 0))
        if all(met for *_, met in checks):
            face = Face(rules, tuple(tuple(k for k, share in enumerate(mix) if share) for mix in mixes))
            found = classify(game, face, [sympy.Rational(state[i]) for i in face.free])
    if kind is not None and found is not None:
        checks += _kind_checks(found, kind)
    elif kind is not None:
        checks.append((f"the kind is {kind}", "not a smooth equilibrium", 1.0, False))
    return Audit(tuple(checks), found)


def audit_found(game: Game, found: Sequence[Equilibrium]) -> pd.DataFrame:
    """Check equilibria and their kinds in floating point, apart from the exact search that found them."""
    field, constants = field_of(game.rules), own_constants(game)
    states, scale = np.array([each.point for each in found]).T, field.scales(constants, 1).max()
    with np.errstate(all="ignore"):
        speeds, still = np.abs(field.velocity(states, constants)).max(axis=0), 1e-9 * scale
    rows: list[tuple[Any, ...]] = []
    for each, speed, values in zip(found, speeds, field.spectra(states, constants), strict=True):
        rows.append(("no share changes", each.label, speed, still, max(0, speed - still), speed <= still))
        clear, largest = np.abs(values.real) > 1e-7 * scale, values.real.max()
        seen = kind_of(values.real * clear + 1j * values.imag * (np.abs(values.imag) > 1e-7 * scale))
        verdict = seen == each.kind or (not clear.all() and UNDECIDED)
        rows.append(
            (f"the kind is {each.kind}", each.label, largest, 0, 0 if verdict else abs(largest), verdict)
        )
    return audit_table(*zip(*rows, strict=True))
