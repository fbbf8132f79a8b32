"""Backward induction by numbers: a mover searches its choices with the later stages' equilibrium inside.

Newton's method only proposes. Every proposal is judged by letting the later stages answer it afresh, and
stands only if no choice that was tried does better. Arrays of plays have one row for each history, and
where they hold candidates, a second axis for those.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from loopcheck.agents.stages.calculus import Array, Mask
from loopcheck.agents.stages.conditions import CHOICE, MARKET
from loopcheck.agents.stages.levels import EXACT, NOISE, SCORE, Level, Player
from loopcheck.agents.stages.newton import stationary
from loopcheck.agents.stages.sampling import design, local_peaks, offspring, origin, spread

MAX_NUMBERS = 3_000_000  # in one array of plays


@dataclass(frozen=True)
class Effort:
    """For one mover: points tried for each choice, starts of Newton's method, and rounds of climbing."""

    points: int
    starts: int
    rounds: int
    thorough: bool = False


def same(a: Array, b: Array, columns: Sequence[int], within: float = 1e-7) -> Mask:
    """Mark the plays that agree in these columns."""
    a, b = a[..., columns], b[..., columns]
    return (np.abs(a - b) <= within * (np.abs(a) + np.abs(b)) + within / 100).all(axis=-1)


def beats(a: Array, b: Array) -> Mask:
    """Mark where the plays `a` gain more than `b`, beyond rounding."""
    return a[..., SCORE] - a[..., NOISE] > b[..., SCORE] + b[..., NOISE]


def at(candidates: Array, keys: Array) -> Array:
    """Return each history's candidate with the highest key."""
    return candidates[np.arange(len(candidates)), keys.argmax(axis=1)]


def unbeaten(candidates: Array) -> Mask:
    """Mark the best candidates. Within rounding, one that meets the conditions goes before one that does not."""
    sure = candidates[..., SCORE] - candidates[..., NOISE]
    best = np.isfinite(candidates[..., SCORE]) & ~beats(at(candidates, sure)[:, None], candidates)
    exact = best & (candidates[..., EXACT] > 0)
    highest = best & (sure == sure.max(axis=1, keepdims=True))
    return np.where(exact.any(axis=1, keepdims=True), exact, highest)


def _blank(plays: Array, count: int) -> Array:
    candidates = np.repeat(plays[:, None], count, axis=1)
    candidates[..., SCORE:] = -np.inf, 0, 0
    return candidates


@dataclass
class Search:
    """The search of one game. Stage `top` gets the effort `outer`, and later stages `inner`.

    Attributes
    ----------
    tried, lost
        How many choices were tried at stage `top`, and how many of them the later stages had no answer to.
    """

    levels: Sequence[Level]
    top: int
    outer: Effort
    inner: Effort
    tried: int = 0
    lost: int = 0
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def effort(self, k: int) -> Effort:
        """Return the effort at stage `k`."""
        return self.outer if k == self.top else self.inner

    def respond(self, k: int, plays: Array) -> tuple[Array, Mask]:
        """Play out stage `k` and all later ones, and mark the plays that have an equilibrium."""
        if k == len(self.levels) or not len(plays):
            return plays.copy(), np.ones(len(plays), dtype=bool)
        level = self.levels[k]
        plays, met = stationary(level, plays) if level.last else (plays.copy(), np.zeros(len(plays), bool))
        found = met & level.proved(plays)
        rest = np.flatnonzero(~found)
        most = max(MAX_NUMBERS // (plays.shape[1] * self.effort(k).points * len(level.onwards)), 1)
        for rows in np.split(rest, range(most, len(rest), most)) if len(rest) else ():
            candidates, valid = self.equilibria(k, plays[rows])
            plays[rows], found[rows] = self.preferred(k, candidates, valid), valid.any(axis=1)
        return plays, found

    def preferred(self, k: int, candidates: Array, valid: Mask) -> Array:
        """Of several equilibria take the best for the stage before, then for the one before that."""
        several = valid.sum(axis=1) > 1
        if several.any():
            some, left = candidates[several], valid[several]
            for level in reversed(self.levels[: max(k, 1)]):
                judged = [each.judged(some.reshape(-1, some.shape[2])) for each in level.players]
                gain, noise = np.sum(judged, axis=0).reshape(2, *left.shape)
                left &= gain + noise / 100 >= np.where(left, gain, -np.inf).max(axis=1, keepdims=True)
            valid = valid.copy()
            valid[several] = left
        return at(candidates, valid * 1.0)

    def equilibria(self, k: int, plays: Array) -> tuple[Array, Mask]:
        """Return candidates for stage `k` after each history, and mark those that nobody would leave."""
        level = self.levels[k]
        if level.alone:
            candidates = self.peaks(k, level.players[0], plays)
            return candidates, unbeaten(candidates)
        candidates = self._starts(k, plays)
        flat = candidates.reshape(-1, plays.shape[1])
        flat[:] = self.solved(k, self.continued(k, flat)[0])
        fresh = candidates[..., EXACT] > 0
        for later in range(1, fresh.shape[1]):
            known = same(candidates[:, :later], candidates[:, later, None], level.onwards)
            fresh[:, later] &= ~(known & fresh[:, :later]).any(axis=1)
        valid = fresh.copy()
        valid[fresh] = self.stable(k, candidates[fresh])
        rows = np.flatnonzero(~valid.any(axis=1))
        current = at(candidates, fresh * 1.0)[rows]
        for _ in range(self.effort(k).rounds // 8 if len(rows) else 0):
            current, going = self._in_turn(k, current)
            solved = self.solved(k, current)
            done = solved[:, EXACT] > 0
            done[done] = self.stable(k, solved[done])
            if MARKET not in level.roles:
                solved[~done], done[~done] = current[~done], self.stable(k, current[~done])
            candidates[rows[done], -1], valid[rows[done], -1] = solved[done], True
            rows, current = rows[going & ~done], current[going & ~done]
            if not len(rows):
                break
        return candidates, valid

    def _starts(self, k: int, plays: Array) -> Array:
        """Return each play, and others with all the stage's choices spread over their ranges."""
        level, count = self.levels[k], 2 * self.effort(k).starts
        places = np.flatnonzero(np.isin(level.roles, (CHOICE, MARKET)))
        candidates = _blank(plays, count + 3)
        points = np.vstack([design(count, len(places))[0], np.outer([0.01, 0.7], np.ones(len(places)))])
        candidates[:, 1:, np.array(level.columns)[places]] = spread(
            points, *self._ranges(k, places, plays), False
        )
        return candidates

    def solved(self, k: int, plays: Array, player: Player | None = None, fresh: bool = True) -> Array:
        """Solve the conditions from each play, and mark as exact those that the later stages keep to."""
        level = self.levels[k]
        solved, met = stationary(level, plays, player.moving if player else None, fresh=fresh)
        solved[:, SCORE:] = -np.inf, 0, 0
        kept = self.judged(k, player, solved[met])
        kept[:, EXACT] = same(kept, solved[met], level.onwards) & np.isfinite(kept[:, SCORE])
        solved[met] = kept
        return solved

    def stable(self, k: int, plays: Array) -> Mask:
        """Mark the plays in which no mover of stage `k` finds a better move."""
        stable = np.ones(len(plays), dtype=bool)
        for player in self.levels[k].players:
            own = plays.copy()
            own[:, SCORE], own[:, NOISE] = player.judged(plays)
            stable &= np.isfinite(own[:, SCORE])
            doubt = stable & ~((plays[:, EXACT] > 0) & player.concave(plays))
            if doubt.any():
                stable[doubt] = ~beats(self.peaks(k, player, own[doubt]), own[doubt, None]).any(axis=1)
        return stable

    def _in_turn(self, k: int, plays: Array) -> tuple[Array, Mask]:
        """Let each mover in turn make its best move, and mark the plays in which each had one."""
        going = np.ones(len(plays), dtype=bool)
        for player in self.levels[k].players:
            candidates = self.peaks(k, player, plays)
            best = unbeaten(candidates)
            going &= best.any(axis=1)
            plays = np.where(going[:, None], at(candidates, best * 1.0), plays)
        plays[:, EXACT] = 0
        return plays, going

    def continued(self, k: int, plays: Array) -> tuple[Array, Mask]:
        """Let the stages after `k` answer."""
        plays = plays.copy()
        if not self.levels[k].last:
            self.levels[k].settle(plays, edges=False)
        return self.respond(k + 1, plays)

    def begun(self, k: int, plays: Array) -> Array:
        """Return the plays with the later stages' answers, and the weights of stage `k` that go with them."""
        plays = self.continued(k, plays)[0]
        self.levels[k].settle(plays)
        return plays

    def judged(self, k: int, player: Player | None, plays: Array) -> Array:
        """Let the later stages answer each play, and score it for `player`."""
        flat, found = self.continued(k, plays.reshape(-1, plays.shape[-1]))
        gain, noise = player.judged(flat) if player else (0, 0)
        flat[:, SCORE], flat[:, NOISE], flat[:, EXACT] = np.where(found, gain, -np.inf), noise, 0
        if k == self.top:
            self.tried, self.lost = self.tried + len(flat), self.lost + int((~found).sum())
        return flat.reshape(plays.shape)

    def _ranges(self, k: int, places: Sequence[int], plays: Array) -> tuple[Array, Array, Array, Array]:
        """Return some unknowns' bounds, their distance from them, and the size of the largest choice."""
        level = self.levels[k]
        lower, upper = (each[:, places] for each in level.bounds(plays))
        largest = np.abs(plays[:, level.earlier + level.onwards]).max(axis=1, keepdims=True, initial=1)
        scale = np.abs(plays[:, level.columns][:, places] - origin(lower, upper))
        return lower, upper, np.where(scale > 1e-9 * largest, scale, largest), largest

    def peaks(self, k: int, player: Player, plays: Array) -> Array:
        """Return candidates for the best move of `player` while the others of its stage stay put.

        A score of infinity says that its gain has no limit.
        """
        own = self.solved(k, plays, player, fresh=False)
        found = [own[:, None]]
        best = np.where(np.isfinite(own[:, SCORE, None]), own, plays)
        for wide in (True, False) if self.effort(k).thorough else (False,):
            found.append(self._survey(k, player, best, np.concatenate(found, axis=1), wide))
            candidates = np.concatenate(found, axis=1)
            chosen = unbeaten(candidates)
            best = np.where(chosen.any(axis=1)[:, None], at(candidates, chosen * 1.0), best)
        if self.effort(k).thorough:
            around = self.around(k, player, best, 8 * self.effort(k).starts, -4)
            candidates = np.concatenate([candidates, self._ascend(k, player, around, candidates)], axis=1)
        return candidates

    def _survey(self, k: int, player: Player, plays: Array, known: Array, wide: bool) -> Array:
        """Try choices across the whole range, and go up from those that beat their neighbours."""
        size = len(player.columns)
        points, nearest = design(self.effort(k).points * min(size, 4), size)
        tried = _blank(plays, len(points))
        tried[..., player.columns] = spread(points, *self._ranges(k, player.places, plays), wide)
        tried = self.feasible(k, player, self.judged(k, player, tried))
        return self._ascend(k, player, tried, known, local_peaks(tried[..., SCORE], nearest))

    def around(self, k: int, player: Player, plays: Array, count: int, near: int, far: int = 0) -> Array:
        """Try choices at random distances from each play, from 10^near to 10^far of their size."""
        lower, upper, scale, _ = (each[:, None] for each in self._ranges(k, player.places, plays))
        shifts = self.random.standard_normal((count, len(player.columns)))
        shifts *= 0.3 * 10 ** self.random.uniform(near, far, (count, 1))
        tried = _blank(plays, count)
        moved = tried[..., player.columns] + shifts * np.minimum(scale, upper - lower)
        tried[..., player.columns] = np.clip(moved, lower, upper)
        return self.feasible(k, player, self.judged(k, player, tried))

    def feasible(self, k: int, player: Player, tried: Array) -> Array:
        """Move the plays that break a constraint to the nearest that do not, where that is worth its cost."""
        wanted = player.equations.any() or (player.equations.size and self.effort(k).thorough)
        broken = np.isneginf(tried[..., SCORE])
        if wanted and broken.any():
            level, plays = self.levels[k], tried[broken]
            lower, upper, scale, _ = self._ranges(k, player.places, plays)
            pull = np.zeros((len(plays), len(level.columns)))
            pull[:, player.places] = 100 * player.size(plays) / np.minimum(scale, upper - lower + 1e-9) ** 2
            moved, met = stationary(level, plays, player.moving, pull)
            plays[met] = self.judged(k, player, moved[met])
            tried[broken] = plays
        return tried

    def _ascend(self, k: int, player: Player, tried: Array, known: Array, tops: Mask | None = None) -> Array:
        """Solve the conditions from the best plays tried. Where that leads to no better play, climb."""
        effort, rows = self.effort(k), np.arange(len(tried))[:, None]
        tops = np.zeros(tried.shape[:2], dtype=bool) if tops is None else tops
        order = np.lexsort((-tried[..., SCORE], ~tops), axis=1)[:, : effort.starts]
        starts, tops = tried[rows, order], tops[rows, order]
        wanted = tops | effort.thorough | ~tops.any(axis=1, keepdims=True)
        solved = _blank(tried[:, 0], order.shape[1])
        solved[wanted] = self.solved(k, starts[wanted], player)
        exact = np.concatenate([known, solved], axis=1)
        best = at(exact, np.where(exact[..., EXACT] > 0, exact[..., SCORE], -np.inf))
        best[best[:, EXACT] == 0, SCORE] = -np.inf
        higher = np.where(beats(solved, starts)[..., None], solved, starts)
        doubt = tops & ((solved[..., EXACT] == 0) | beats(starts, solved))
        doubt |= beats(higher, best[:, None]) & (
            np.arange(order.shape[1]) == higher[..., SCORE].argmax(1)[:, None]
        )
        if doubt.any():
            higher[doubt] = self._climb(k, player, higher[doubt])
        return np.concatenate([solved, higher], axis=1)

    def _endless(self, k: int, player: Player, plays: Array) -> Mask:
        """Mark the plays whose gain goes on rising as open choices grow to a million times their size."""
        lower, upper, _, _ = self._ranges(k, player.places, plays)
        away = np.where(np.isinf(upper - lower), plays[:, player.columns] - origin(lower, upper), 0)
        ray, rising = _blank(plays, 4), away.any(axis=1)
        ray[..., player.columns] += np.array([1, 1e2, 1e4, 1e6])[:, None] * away[:, None]
        ray = self.judged(k, player, ray[rising])
        steady = ~beats(ray[:, :-1], ray[:, 1:]).any(axis=1) & (ray[:, -1, SCORE] > plays[rising, SCORE])
        rising[rising] = steady & beats(ray, plays[rising, None]).any(axis=1)
        return rising

    def _climb(self, k: int, player: Player, plays: Array) -> Array:
        """Go uphill without derivatives, by differential evolution, until Newton's method can finish."""
        size, rounds = len(player.columns), self.effort(k).rounds
        members, count = 4 + 4 * size, (24 if self.effort(k).thorough else 8) * (1 + size)
        plays, rows = plays.copy(), np.arange(len(plays))
        elite = np.concatenate([plays[:, None], self.around(k, player, plays, count, -2)], axis=1)
        for turn in range(rounds + 1):
            order = np.argsort(-elite[..., SCORE], axis=1, kind="stable")[:, :members]
            elite = elite[np.arange(len(rows))[:, None], order]
            plays[rows] = best = elite[:, 0]
            done = same(elite, best[:, None], player.columns, 1e-11).all(axis=1) | (turn == rounds)
            if turn in (0, 2, 5, 10, 20, 40) or done.any():
                solved = self.solved(k, best, player)
                peak = (solved[:, EXACT] > 0) & ~beats(best, solved)
                plays[rows[peak]] = solved[peak]
                endless = np.abs(best[:, player.columns]).max(axis=1) > 1e13
                endless[~peak] |= self._endless(k, player, best[~peak])
                plays[rows[endless], SCORE] = np.inf
                done |= peak | endless
            rows, elite = rows[~done], elite[~done]
            if not len(rows):
                break
            lower, upper, _, _ = (each[:, None] for each in self._ranges(k, player.places, elite[:, 0]))
            young = _blank(elite[:, 0], count)
            bred = offspring(elite[..., player.columns], count, self.random)
            young[..., player.columns] = np.clip(bred, lower, upper)
            elite = np.concatenate([elite, self.feasible(k, player, self.judged(k, player, young))], axis=1)
        return plays


# Points for each choice of the first mover and of a later one, by the number of stages. Their product is the work.
POINTS = {1: (512, 0), 2: (384, 40), 3: (128, 20), 4: (48, 10), 5: (16, 6)}


def searching(levels: Sequence[Level], top: int, care: int = 1, quick: bool = False) -> Search:
    """Return a search of the game from stage `top` on. `care` multiplies the effort at the later stages."""
    depth = min(len(levels) - top, max(POINTS))
    outer, inner = POINTS[depth]
    first = Effort(max(outer // 8, 12), 3, 60) if quick else Effort(outer, 16 if depth < 4 else 4, 120, True)
    return Search(levels, top, first, Effort(inner * care, 1 + care, 30 * care))
