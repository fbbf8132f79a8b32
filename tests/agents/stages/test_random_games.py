"""Seeded random games on the unit interval, against a nested search of ever finer grids."""

from functools import cache

import numpy as np
import pytest

GRIDS = {2: [(401, 5), (101, 10)], 3: [(41, 3), (31, 5), (21, 9)]}  # points, and times refined


def objective(random, own, names, shape):
    """Return the text of a random objective, and the same as a function."""
    size, i = len(names), names.index(own)
    square, line = np.triu(random.uniform(-2, 2, (size, size))).round(2), random.uniform(-1, 2, size).round(2)
    square[i, i] = round(random.uniform(-2.5, 0.7 if shape == "peaks" else -0.3), 2)
    normal, (kink, wave) = (
        random.uniform(-1, 1, size + 1).round(2),
        random.uniform([-1.5, -60], [0.5, 20]).round(2),
    )
    kink, wave = kink * (shape == "kinked"), wave * (shape == "peaks")
    terms = [f"({square[j, k]})*{a}*{b}" for j, a in enumerate(names) for k, b in enumerate(names)]
    terms += [f"({weight})*{name}" for weight, name in zip(line, names, strict=True)]
    gap = "+".join(f"({weight})*{name}" for weight, name in zip(normal, [*names, 0.3], strict=True))
    terms += [f"({kink})*max(0, {gap})", f"({wave})*({own} - 0.1)*({own} - 0.4)*({own} - 0.6)*({own} - 0.9)"]

    def function(*x):
        value = sum(x[j] * (line[j] + sum(square[j, k] * x[k] for k in range(j, size))) for j in range(size))
        value = value + kink * np.maximum(0, 0.3 * normal[-1] + sum(map(np.multiply, normal, x)))
        return value + wave * (x[i] - 0.1) * (x[i] - 0.4) * (x[i] - 0.6) * (x[i] - 0.9)

    return "+".join(terms), function


def on_grids(functions, history=()):
    """Return the moves that follow each history."""
    if len(history) == len(functions):
        return []
    count, times = GRIDS[len(functions)][len(history)]
    low = np.zeros(np.shape(history[0]) if history else ())
    high = low + 1
    for points in [count, *[9] * (times - 1)]:
        grid = np.linspace(low, high, points, axis=-1)
        longer = [*(np.broadcast_to(np.asarray(each)[..., None], grid.shape) for each in history), grid]
        later = on_grids(functions, longer)
        best = functions[len(history)](*longer, *later).argmax(axis=-1)[..., None]
        moves = [np.take_along_axis(each, best, -1)[..., 0] for each in (grid, *later)]
        width = (high - low) / (points - 1)
        low, high = np.maximum(moves[0] - width, 0), np.minimum(moves[0] + width, 1)
    return moves


GAMES = [("xy", shape, seed) for shape in ("concave", "kinked", "peaks") for seed in range(8)]
GAMES += [("xyz", "concave", seed) for seed in range(4)] + [("xyz", "kinked", seed) for seed in range(2)]


@cache
def drawn(names, shape, seed):
    """Return the objectives as texts, the leader's as a function, and the moves on the grids."""
    random = np.random.default_rng([seed, len(names), len(shape)])
    texts, functions = zip(*(objective(random, own, names, shape) for own in names), strict=True)
    return texts, functions[0], on_grids(functions)


@pytest.mark.parametrize(("names", "shape", "seed"), GAMES)
def test_agrees_with_nested_grids(staged, exact, names, shape, seed):
    texts, gain, theirs = drawn(names, shape, seed)
    movers = [(f"of_{own}", i + 1, {own: {"upper": 1}}, texts[i]) for i, own in enumerate(names)]
    found = staged(*movers).solve().require().outcomes
    ours = [found[name] for name in names]
    assert gain(*ours) == pytest.approx(gain(*theirs), abs=1e-4 if len(names) == 2 else 5e-3)
    np.testing.assert_allclose(ours, theirs, atol=2e-3 if len(names) == 2 else 2e-2)
