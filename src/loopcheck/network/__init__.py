"""The equilibrium of a closed-loop network of manufacturers, retailers and markets under three subsidies.

`load` a network with your own cost and demand formulas, and `solve` it. `derive` shows its
conditions, `audit` tests a printed table against them, and `sensitivities`, `spend` and `best_mix`
compare subsidies.

>>> from loopcheck import examples, network
>>> result = network.solve(network.load(examples.example("equilibrium"), {"theta": 4}))
>>> result.status, result.checks.monotone
('converged', True)
"""

from loopcheck.network.checking.auditing import audit
from loopcheck.network.checking.checks import Checks
from loopcheck.network.plots import flows, plot_flows, plot_history
from loopcheck.network.solving.equilibrium import Equilibrium, problem, solve
from loopcheck.network.stating.derivation import Derivation, derive
from loopcheck.network.stating.files import load
from loopcheck.network.stating.model import Network
from loopcheck.network.subsidies.policy import Mix, best_mix, spend
from loopcheck.network.subsidies.sensitivity import Derivative, derivative, sensitivities

__all__ = [
    "Checks",
    "Derivation",
    "Derivative",
    "Equilibrium",
    "Mix",
    "Network",
    "audit",
    "best_mix",
    "derivative",
    "derive",
    "flows",
    "load",
    "plot_flows",
    "plot_history",
    "problem",
    "sensitivities",
    "solve",
    "spend",
]
