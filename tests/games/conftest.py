import numpy as np
import pytest
from click.testing import CliRunner
from scipy.integrate import solve_ivp

from loopcheck import games
from loopcheck.cli import main


class Table:
    """A game of numbers, with its replicator dynamics written out directly from the definition."""

    def __init__(self, payoffs):
        self.payoffs = np.asarray(payoffs)  # by profile, then player
        self.sizes = self.payoffs.shape[:-1]
        players = {f"p{i}": [f"s{k}" for k in range(size)] for i, size in enumerate(self.sizes)}
        rows = {tuple(f"s{k}" for k in p): self.payoffs[p] for p in np.ndindex(self.sizes)}
        self.game = games.make_game(players, rows)

    def mixes(self, state):
        state, ends = list(map(float, state)), np.cumsum(self.sizes) - np.arange(1, len(self.sizes) + 1)
        parts = [state[end - size + 1 : end] for end, size in zip(ends, self.sizes, strict=True)]
        return [np.array([*part, 1 - sum(part)]) for part in parts]

    def earnings(self, state):
        mixes, players = self.mixes(state), list(range(len(self.sizes)))
        others = [[each for j in players if j != i for each in (mixes[j], [j])] for i in players]
        return [np.einsum(self.payoffs[..., i], players, *others[i], [i]) for i in players]

    def velocity(self, state):
        pairs = zip(self.mixes(state), self.earnings(state), strict=True)
        return np.concatenate([(mix * (earned - mix @ earned))[:-1] for mix, earned in pairs])

    def jacobian(self, state):
        steps = 1e-6 * np.eye(len(state))
        return np.array([self.velocity(state + h) - self.velocity(state - h) for h in steps]).T / 2e-6

    def integrate(self, start, times):
        options = {"method": "DOP853", "t_eval": times, "rtol": 1e-11, "atol": 1e-14}
        return solve_ivp(lambda _, x: self.velocity(x), (0, times[-1]), start, **options).y.T

    def starts(self, count, seed=0):
        rng = np.random.default_rng(seed)
        return np.hstack([rng.dirichlet(np.ones(size), count)[:, :-1] for size in self.sizes])


@pytest.fixture(scope="session")
def table():
    return Table


@pytest.fixture(scope="session")
def random_table():
    def draw(sizes, seed, largest=9):
        return Table(np.random.default_rng(seed).integers(-largest, largest + 1, (*sizes, len(sizes))))

    return draw


@pytest.fixture(scope="session")
def typed():
    return lambda parameters=None, **advantages: games.make_game(advantages=advantages, parameters=parameters)


@pytest.fixture(scope="session")
def rock_paper_scissors():
    """One population, in which a win pays `win` and a loss costs 1."""
    payoffs = {"rock": "win*(1 - r - p) - p", "paper": "win*r - (1 - r - p)", "scissors": "win*p - r"}
    return games.make_game({"all": list(payoffs)}, payoffs, {"win": 1}, shares=["r", "p"], start=[0.5, 0.3])


@pytest.fixture(scope="session")
def run():
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
