"""Comparing plays. Candidates have a row for each history, and a second axis for those that follow it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from loopcheck.agents.stages.calculus import Array, Mask
from loopcheck.agents.stages.levels import EXACT, NOISE, SCORE


def copies(plays: Array, count: int) -> Array:
    """Return `count` candidates like each play, none of them scored."""
    candidates = np.repeat(plays[:, None], count, axis=1)
    candidates[..., SCORE:] = -np.inf, 0, 0
    return candidates


def same(a: Array, b: Array, columns: Sequence[int], within: float = 1e-7) -> Mask:
    """Mark the plays that agree in these columns."""
    a, b = a[..., columns], b[..., columns]
    return (np.abs(a - b) <= within * (np.abs(a) + np.abs(b)) + within / 100).all(axis=-1)


def beats(a: Array, b: Array, share: float = 1.0) -> Mask:
    """Mark where `a` gains more than `b`, beyond this share of their rounding."""
    return a[..., SCORE] - share * (a[..., NOISE] + b[..., NOISE]) > b[..., SCORE]


def at(candidates: Array, keys: Array | Mask) -> Array:
    """Return each history's first candidate with the highest key."""
    return candidates[np.arange(len(candidates)), keys.argmax(axis=1)]


def unbeaten(candidates: Array) -> Mask:
    """Mark the best candidates. Within rounding, those that meet the conditions go first."""
    sure = candidates[..., SCORE] - candidates[..., NOISE]
    best = np.isfinite(candidates[..., SCORE]) & ~beats(at(candidates, sure)[:, None], candidates)
    exact = best & (candidates[..., EXACT] > 0)
    exact &= ~beats(at(candidates, np.where(exact, sure, -np.inf))[:, None], candidates, 0.03)
    highest = best & (sure == sure.max(axis=1, keepdims=True))
    return np.where(exact.any(axis=1, keepdims=True), exact, highest)
