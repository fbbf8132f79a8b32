import runpy

import numpy as np
import pytest

from loopcheck import network

PAPER = """\
format: 1
model: closed-loop
size: {manufacturers: 2, retailers: 2, markets: 2}
parameters: {beta_m: 0, beta_d: 0, theta: 0, alpha: 0.5, r: 0.2, e_m: 1, sigma_h: 0.95, sigma_r: 0.85}
functions:
  production: q^2 + 0.2*q
  remanufacturing: 0.25*(sigma_r*q)^2 + sigma_r*q + 2.5
  wholesale_manufacturer: 0.25*(q_n + q_r)^2 + 0.5*(q_n + q_r)
  wholesale_retailer: 0.25*(q_n + q_r)^2 + 0.5*(q_n + q_r)
  retail: 0.25*(q_n + q_r)^2 + 0.5*(q_n + q_r)
  shopping_new: 0.15*q^2 + 1
  shopping_remanufactured: 0.15*q^2 + 1
  disutility: 0.5*total(q) + 3
  demand_new: 60 - 1.2*p_n + 0.5*(total(p_n) - p_n) + 0.15*total(p_r)
  demand_remanufactured: 45 - p_r + 0.3*(total(p_r) - p_r) + 0.15*total(p_n)
"""


@pytest.fixture
def paper_file(tmp_path):
    (tmp_path / "network.yml").write_text(PAPER, encoding="utf-8")
    return tmp_path / "network.yml"


@pytest.fixture
def paper(paper_file):
    """The network of the subsidy study."""
    return network.load(paper_file)


@pytest.fixture(scope="session")
def benchmark(checkout):
    """The random networks and the convex programme that the benchmark uses."""
    return runpy.run_path(str(checkout / "benchmarks" / "equilibrium.py"))


@pytest.fixture(scope="session")
def unequal(benchmark):
    """Make a random network, with some formulas and parameters replaced."""

    def make(size=(2, 3, 4), seed=0, functions=None, **parameters):
        model = benchmark["generate"](size, seed)
        changed = {
            "functions": model["functions"] | (functions or {}),
            "parameters": model["parameters"] | parameters,
        }
        return network.load(model | changed)

    return make


@pytest.fixture(scope="session")
def differences():
    """The Jacobian by central differences."""

    def jacobian(problem, x):
        return (
            np.array([problem.function(x + h) - problem.function(x - h) for h in 1e-5 * np.eye(len(x))]).T
            / 2e-5
        )

    return jacobian
