"""Weights from pairwise judgments: the analytic hierarchy and network processes.

`ahp` weighs one matrix of comparisons. `solve` takes a network of them to its limit priorities.
"""

from loopcheck.anp.audit import audit
from loopcheck.anp.plots import plot_network, plot_priorities, plot_sensitivity, plot_supermatrix
from loopcheck.anp.solving.priorities import Priorities, solve
from loopcheck.anp.solving.sensitivity import sensitivity
from loopcheck.anp.solving.weights import Weights, ahp
from loopcheck.anp.stating.comparisons import Comparisons
from loopcheck.anp.stating.networks import DecisionNetwork as Network
from loopcheck.anp.stating.networks import network, read_network
from loopcheck.anp.stating.random_index import RANDOM_INDEX
from loopcheck.anp.stating.workbooks import read_comparisons, read_respondents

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
    "read_respondents",
    "sensitivity",
    "solve",
]
