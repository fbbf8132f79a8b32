"""Every equilibrium, face by face."""

from __future__ import annotations

import itertools
from dataclasses import replace

import numpy as np

from loopcheck.games.clock import Clock
from loopcheck.games.equilibria.continua import maximal
from loopcheck.games.equilibria.corners import corner_equilibria
from loopcheck.games.equilibria.faces import Face, supports
from loopcheck.games.equilibria.findings import Findings
from loopcheck.games.equilibria.results import Equilibria, Equilibrium
from loopcheck.games.stating.model import Game
from loopcheck.progress import tell

REMEMBERED = 32  # sets of values for one game
MAX_FACES = 60_000  # looked at
MAX_WORK = 5000  # faces that need solving, weighted by their dimension


def _search(found: Findings) -> bool:
    """Solve the faces from edges upwards, as far as the limits of size allow."""
    seen, work = 0, 0.0
    for dimension in range(1, len(found.rules.shares) + 1):
        found.dimension = dimension
        tell(f"Finding equilibria: listing the faces of dimension {dimension}")
        level = list(itertools.islice(supports(found.rules.sizes, dimension), MAX_FACES - seen + 1))
        faces = (Face(found.rules, support) for support in level)
        seen += len(level)
        needed = (
            [f for f in faces if not (found.rules.multilinear and found.dominated(f))]
            if seen <= MAX_FACES
            else []
        )
        work += len(needed) * (dimension / 2 if len(found.rules.players) == 2 else dimension**2)
        if seen > MAX_FACES or work > MAX_WORK:
            found.notes.append(
                f"The game is large: faces of dimension {dimension} and more were not searched."
            )
            break
        for count, face in enumerate(needed, 1):
            tell(f"Finding equilibria: face {count:,} of {len(needed):,} of dimension {dimension}")
            found.solve(face)
    return True


def _gathered(found: Findings) -> Equilibria:
    rules, notes = found.rules, found.notes
    if names := list(dict.fromkeys(map(str, found.doubtful))):
        where = "; ".join(names[:3]) + (f"; and {len(names) - 3} more" if names[3:] else "")
        notes.append(f"The search was partly numerical, so there may be more equilibria on: {where}.")
    sets = maximal(found.spreads, found.constants)

    def isolated(face: Face, each: Equilibrium) -> bool:
        on_set = (spread.holds(face, np.array(each.point)[:, None]) for spread, _ in sets)
        return (0 not in each.eigenvalues and each.kind != "undecided") or not any(on_set)

    corners = [
        replace(each, isolated=isolated(Face(rules, tuple((s,) for s in profile)), each))
        for profile, each in zip(rules.corners, corner_equilibria(rules, found.gains), strict=True)
    ]
    ordered = sorted(found.points, key=lambda pair: (len(pair[0].free), pair[1].point))
    others = [each for face, each in ordered if isolated(face, each)]
    return Equilibria((*corners, *others), tuple(continuum for _, continuum in sets), tuple(notes))


def equilibria_in_time(game: Game, clock: Clock) -> Equilibria:
    """Give the equilibria that are found before the time runs out; the corners always are."""
    solved, values = game.rules.solved, tuple(game.values().items())
    if values not in solved:
        found = Findings(game)
        if not clock.run("all equilibria", lambda: _search(found)):
            found.notes.append(
                f"Time ran out: faces of dimension {found.dimension} and more were not all searched."
            )
            # With the time gone, few points of each continuum are tried for whether it attracts.
            found.spreads = [
                replace(each, coordinates=each.coordinates[:: 1 + len(each.coordinates) // 8])
                for each in found.spreads
            ]
            return _gathered(found)
        if len(solved) >= REMEMBERED:
            del solved[next(iter(solved))]
        solved[values] = _gathered(found)
    return solved[values]


def find_equilibria(game: Game) -> Equilibria:
    """Find and classify every equilibrium, for the values in ``game.parameters``.

    Each face is solved in rational arithmetic or with bounds on all rounding, so a zero eigenvalue is found
    to be zero. A face that neither can settle, as when its equations are not polynomials, is searched
    numerically, and the result's `notes` say so. The schedule plays no part.

    Returns
    -------
    Equilibria
    """
    return equilibria_in_time(game, Clock())
