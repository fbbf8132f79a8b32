"""What the conditions tell next to a play that meets them: its shape, and its neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from loopcheck.agents.stages.calculus import Array
from loopcheck.agents.stages.conditions import EDGE, KINK, LATER, MULTIPLIER
from loopcheck.agents.stages.levels import Level, Player
from loopcheck.agents.stages.searching.linear import BENT, bends
from loopcheck.agents.stages.searching.newton import newton
from loopcheck.agents.stages.searching.search import searching

PEAK, FLAT, SADDLE = "peak", "flat", "saddle"


def curvature(level: Level, player: Player, play: Array) -> tuple[str, Array]:
    """Say whether the play is a peak, flat or a saddle for the player, and which way curves up most."""
    plays = play[None]
    (lower, upper), x, units = level.bounds(plays), plays[:, level.columns], player.units(plays)
    jacobian = np.nan_to_num(level.conditions.slopes(plays, level.columns)[0], posinf=0, neginf=0)
    held = (x <= lower) | (x >= upper) | ~player.moving
    (sizes,), (ways,), (flat,) = bends(jacobian, held, player.places, units)
    shape = FLAT if flat else SADDLE if sizes[0] < -BENT * max(1, sizes[-1]) else PEAK
    return shape, ways[:, 0] * (units * np.sqrt(player.size(plays)))[0]


def movers_on_a_kink(levels: Sequence[Level], k: int, play: Array) -> Iterator[Array]:
    """Yield other equilibria next to one in which several movers of stage `k` sit on the same kink.

    The conditions give them all one weight for it. With unequal weights they meet further along the kink.
    """
    level = levels[k]
    weights = play[level.columns][np.isin(level.roles, (KINK, EDGE))]
    if len(level.players) > 1 and ((weights > 0) & (weights < 1)).any():
        search = searching(levels, k)
        for player in level.players:
            plays = np.repeat(play[None], 2 * len(player.columns), axis=0)
            shifts = 1e-3 * np.diag(np.abs(play[player.columns]) + 1e-6)
            plays[:, player.columns] += np.vstack([shifts, -shifts])
            moving = ~player.moving | np.isin(level.roles, (KINK, EDGE, MULTIPLIER, LATER))
            plays, met = newton(level, plays, moving)
            plays = search.judged(k, None, plays[met])
            yield plays[search.stable(k, plays)]
