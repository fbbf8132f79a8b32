"""Weights from pairwise judgments: the analytic hierarchy and network processes.

`ahp` weighs one matrix of comparisons. `solve` takes a network of them to its limit priorities.
"""

from loopcheck.anp.judgments import RANDOM_INDEX, Comparisons
from loopcheck.anp.model import audit
from loopcheck.anp.networks import DecisionNetwork as Network
from loopcheck.anp.networks import network, read_network
from loopcheck.anp.plots import plot_network, plot_priorities, plot_sensitivity, plot_supermatrix
from loopcheck.anp.priorities import Priorities, solve
from loopcheck.anp.stability import sensitivity
from loopcheck.anp.weights import Weights, ahp
from loopcheck.anp.workbooks import read_comparisons

__all__ = [
    "RANDOM_INDEX",
    "Comparisons",
    "Network",
    "Priorities",
    "Weights",
    "ahp",
    "audit",
    "network",
    "plot_network",
    "plot_priorities",
    "plot_sensitivity",
    "plot_supermatrix",
    "read_comparisons",
    "read_network",
    "sensitivity",
    "solve",
]
