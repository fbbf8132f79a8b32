"""What a paper prints about a game, under names that a formula can hold."""

from __future__ import annotations

import math

import numpy as np

from loopcheck.games.equilibria.results import Equilibria
from loopcheck.games.paths.basins import Basins
from loopcheck.games.paths.batch import Row
from loopcheck.games.stating.model import Game


def members_of(game: Game, found: Equilibria, basins: Basins, end: np.ndarray) -> Row:
    """Name a corner by its digits, as ``kind_10``, and a lone interior equilibrium as ``kind_interior``."""
    named = {"".join(map(str, each.exact)): each for each in found if each.where == "corner"}
    row: Row = {f"end_{x}": v for x, v in zip(game.shares, end.tolist(), strict=True) if not math.isnan(v)}
    if len(inner := [each for each in found if each.where == "interior"]) == 1:
        named["interior"] = inner[0]
        row |= {f"interior_{x}": v for x, v in zip(game.shares, inner[0].point, strict=True)}
    for name, each in named.items():
        row[f"kind_{name}"] = each.kind
        if each.kind == "undecided":
            continue
        if basins.method != "unmeasured":
            row[f"basin_{name}"] = basins.of(each.point)
        row |= {f"eigenvalue_{name}_{k}": value.real for k, value in enumerate(each.eigenvalues, 1)}
        row |= {f"det_{name}": math.prod(each.eigenvalues).real, f"trace_{name}": sum(each.eigenvalues).real}
    return {f"{key}_result" if key in game.parameters else key: value for key, value in row.items()}
