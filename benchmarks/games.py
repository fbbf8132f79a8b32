"""**Trajectories.** Chapter 1's first game, from starts drawn evenly from the unit square, to t = 20,
reported at 101 times. Each method's largest error in any share at any time is measured against SciPy's
DOP853 at 1e-13, and each runs at the loosest tolerance (a power of ten) that keeps it within 1e-6. The fair
peer is the stacked call: one `solve_ivp` with DOP853 on all starts together, in log-odds, written by hand
for this game. Our times, and the stacked call's, are the best of five. Nashpy is called once for each start,
so its figure mostly measures a Python loop. It has no tolerance to set, and may miss that error.

**Corner table.** Four players with two strategies each; every payoff is a random sum of products of 20
symbols. Both sides begin with the parsed payoffs and an empty SymPy cache. The peer forms the replicator
equations and their Jacobian, and calls `eigenvals` at each of the 16 corners. Ours is `corner_table`, which
also writes the conditions. The eigenvalues are checked to be the same.

**Six players.** Three games of six players with two strategies each, and whole payoffs drawn from -9 to 9.
The time is that of `loopcheck game --json` in a new process, with basins. Each search must be complete, and
each equilibrium is checked against the payoff table.

**Scale.** Memory is the peak of a new process that imports the library and follows 100,000 starts.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import harness
import numpy as np
import sympy
from scipy.integrate import solve_ivp
from scipy.special import expit, logit

from loopcheck import games

A, B, C, E = -0.5, 0.6, -0.2, 0.3
TIMES = np.linspace(0, 20, 101)
ERROR = 1e-6
GAME = games.make_game(advantages={"x": f"{A} + {B}*y", "y": f"{C} + {E}*x"})

Method = Callable[[np.ndarray, float], np.ndarray]


def draw_starts(count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(size=(count, 2))


def ours(starts: np.ndarray, tolerance: float) -> np.ndarray:
    return games.simulate(GAME, starts, times=TIMES, tolerance=tolerance).states


def stacked(starts: np.ndarray, tolerance: float) -> np.ndarray:
    def rates(_: float, u: np.ndarray) -> np.ndarray:
        x, y = expit(u).reshape(2, -1)
        return np.concatenate([A + B * y, C + E * x])

    run = solve_ivp(rates, (0, 20), logit(starts.T).ravel(), "DOP853", TIMES, rtol=tolerance, atol=tolerance)
    return expit(run.y).reshape(2, len(starts), -1).transpose(1, 2, 0)


def nashpy_loop(starts: np.ndarray) -> tuple[float, np.ndarray]:
    import nashpy

    game = nashpy.Game(np.array([[A + B, A], [0, 0]]), np.array([[C + E, 0], [C, 0]]))
    mixes = np.stack([starts, 1 - starts], axis=-1)
    seconds, runs = harness.timed(
        lambda: [game.asymmetric_replicator_dynamics(x0=x, y0=y, timepoints=TIMES) for x, y in mixes]
    )
    return seconds, np.array(runs)[..., 0].swapaxes(1, 2)


def best_time(method: Method, starts: np.ndarray, tolerance: float) -> float:
    return min(harness.timed(lambda: method(starts, tolerance))[0] for _ in range(5))


def loosest(method: Method, starts: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    for tolerance in 10.0 ** -np.arange(2, 13):
        if (error := np.abs(method(starts, tolerance) - truth).max()) <= ERROR:
            return tolerance, error
    raise AssertionError(f"{method.__name__} never reaches {ERROR}")


def trajectories(count: int) -> list[harness.Row]:
    starts, many = draw_starts(count), draw_starts(10 * count)
    truth = stacked(starts, 1e-13)
    (tolerance, error), (peer_tolerance, peer_error) = (loosest(m, starts, truth) for m in (ours, stacked))
    seconds, peer = best_time(ours, starts, tolerance), best_time(stacked, starts, peer_tolerance)
    looped, states = nashpy_loop(starts)
    longer = best_time(ours, many, tolerance)
    gib = harness.peak_gib([sys.executable, __file__, "--follow", str(10 * count)])[1]
    ratio, growth, off = looped / seconds, longer / seconds, np.abs(states - truth).max()
    assert off < 100 * ERROR, "Nashpy was given another game"
    return [
        harness.Row(
            f"{count:,} trajectories", "error 1e-6", f"{seconds:.3f} s, error {error:.0e}", error <= ERROR
        ),
        harness.Row(
            "Against one stacked SciPy call",
            "",
            f"{peer / seconds:.1f} times faster: it takes {peer:.3f} s, error {peer_error:.0e}",
            None,
        ),
        harness.Row(
            "Against Nashpy in a Python loop",
            "300 times faster",
            f"{ratio:.0f} times faster: it takes {looped:.1f} s, error {off:.0e}",
            ratio >= 300,
        ),
        harness.Row(
            f"{10 * count:,} trajectories",
            "about 10 times as long (up to 13)",
            f"{longer:.2f} s: {growth:.1f} times",
            growth <= 13,
        ),
        harness.Row("Their peak memory", "under 1 GiB", f"{gib:.2f} GiB", gib < 1),
    ]


def symbolic_game(players: int) -> games.Game:
    rng, names = np.random.default_rng(0), [f"a{k}" for k in range(20)]

    def payoff() -> str:
        terms = ("*".join(rng.choice(names, rng.integers(1, 3), replace=False)) for _ in range(4))
        return " ".join(f"{rng.choice(['+', '-'])} {term}" for term in terms)

    profiles = itertools.product(("yes", "no"), repeat=players)
    return games.make_game(
        {f"player {i}": ["yes", "no"] for i in range(players)},
        {profile: [payoff() for _ in profile] for profile in profiles},
    )


def by_eigenvals(game: games.Game) -> list[dict[sympy.Expr, int]]:
    shares, equations = sympy.symbols(game.shares), []
    for i, own in enumerate(shares):
        advantage = sum(
            (-1) ** profile[i]
            * row[i]
            * sympy.prod(1 - x if s else x for x, s in zip(shares, profile, strict=True) if x != own)
            for profile, row in game.rules.payoffs.items()
        )
        equations.append(own * (1 - own) * advantage)
    matrix = sympy.Matrix(equations).jacobian(shares)
    corners = itertools.product((0, 1), repeat=len(shares))
    return [matrix.subs(dict(zip(shares, corner, strict=True))).eigenvals() for corner in corners]


def corners(players: int) -> list[harness.Row]:
    def cold(work: Callable[[games.Game], object]) -> tuple[float, object]:
        game = symbolic_game(players)
        sympy.core.cache.clear_cache()
        return harness.timed(lambda: work(game))

    games.corner_table(GAME)  # imports pandas
    seconds, table = min((cold(games.corner_table) for _ in range(5)), key=lambda run: run[0])
    peer, spectra = min((cold(by_eigenvals) for _ in range(5)), key=lambda run: run[0])
    for values, spectrum in zip(table.filter(like="eigenvalue").to_numpy(), spectra, strict=True):
        assert set(values) == {value.expand() for value in spectrum}
    measured = f"{seconds:.3f} s against {peer:.2f} s: {peer / seconds:.0f} times faster"
    return [
        harness.Row("Corner table, against `eigenvals`", "20 times faster", measured, peer >= 20 * seconds)
    ]


def whole_game(players: int, seed: int) -> tuple[float, int]:
    """The command's time on a random table, and how many equilibria it finds."""
    payoffs = np.random.default_rng(seed).integers(-9, 10, (*(2,) * players, players))
    content = {
        "players": {f"p{i}": ["s0", "s1"] for i in range(players)},
        "payoffs": {
            ", ".join(f"s{k}" for k in p): payoffs[p].tolist() for p in np.ndindex(payoffs.shape[:-1])
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "game.yml").write_text(json.dumps(content), encoding="utf-8")
        command = [sys.executable, "-m", "loopcheck", "game", str(file), "--json"]
        seconds, run = harness.timed(lambda: subprocess.run(command, capture_output=True, check=True))
    printed = json.loads(run.stdout)
    assert printed["complete"]
    for each, i in itertools.product(printed["equilibria"], range(players)):
        table = payoffs[..., i]
        for j, x in enumerate(each["point"]):
            table = np.tensordot([x * (1 - x), -x * (1 - x)] if i == j else [x, 1 - x], table, 1)
        assert abs(table) < 1e-12
    return seconds, len(printed["equilibria"])


def many_players(players: int) -> list[harness.Row]:
    seconds, counts = zip(*(whole_game(players, seed) for seed in range(3)), strict=True)
    measured = f"{min(seconds):.1f} to {max(seconds):.1f} s, for {min(counts)} to {max(counts)} equilibria"
    return [harness.Row(f"{players} players, the whole command", "15 s", measured, max(seconds) <= 15)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the games library against its peers.")
    parser.add_argument("--quick", action="store_true", help="tiny sizes; publish nothing")
    parser.add_argument("--follow", type=int, help="only follow this many starts, for the memory gauge")
    options = parser.parse_args()
    if options.follow:
        ours(draw_starts(options.follow), 1e-8)
    elif options.quick:
        print(*trajectories(50), *corners(2), *many_players(2), sep="\n")
    else:
        harness.publish(
            "games", "Evolutionary games", __doc__, [*trajectories(10_000), *corners(4), *many_players(6)]
        )


if __name__ == "__main__":
    main()
