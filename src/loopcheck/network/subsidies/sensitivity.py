"""How an equilibrium moves with a parameter, by differentiating its conditions.

The conditions and outcomes are differentiated by a complex step, which is exact to rounding: no
two nearby values are subtracted. One linear solve then gives the movement of every variable.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from loopcheck.errors import unknown_name
from loopcheck.network.names import QUANTITIES, SUBSIDIES
from loopcheck.network.solving import outcomes
from loopcheck.network.solving.equilibrium import Equilibrium
from loopcheck.network.solving.system import NetworkSystem
from loopcheck.network.stating.model import followed
from loopcheck.vi.local import STEP, tangent
from loopcheck.vi.problem import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Derivative:
    """The rate of change of everything in an equilibrium, as one parameter rises.

    Attributes
    ----------
    outcomes : dict
        Of each number in ``Equilibrium.outcomes``.
    members : dict
        Of each variable's and price's array. Where the wholesale split is not unique, only the
        sum of ``q_ms_n`` and ``q_ms_r`` and their totals by member mean anything.
    profits : dict
        Of the profits of the ``manufacturers`` and ``retailers``.
    """

    outcomes: dict[str, float]
    members: dict[str, Array]
    profits: dict[str, Array]


def derivative(result: Equilibrium, parameter: str) -> Derivative:
    """Differentiate an equilibrium with respect to a subsidy or any other parameter.

    At a kink, such as a flow about to start, this is the derivative for an increase. A parameter
    with a value for each member rises by the same amount for all.
    """
    network, problem, x = result.require().network, result.problem, result.x
    if parameter not in network.parameters:
        raise unknown_name("parameter", parameter, network.parameters)
    stepped = {**network.parameters, parameter: network.parameters[parameter] + STEP * 1j}
    followers = {name: formula for name, formula in network.formulas.items() if name != parameter}
    system = NetworkSystem(replace(network, parameters=followed(followers, stepped)))
    # A cut that presses against its cap e_m is carried along with it.
    capped = (problem.upper - x <= result.tolerance) & (result.point.values < -result.tolerance)
    carried = capped * system.limits[1].imag / STEP
    with np.errstate(all="ignore"):
        push = system.function(problem.inside(x) + STEP * 1j * carried).imag / STEP
    movement = carried + tangent(problem, result.point, result.tolerance, push)
    values = outcomes.arrays(system, x + STEP * 1j * movement)
    return Derivative(
        {name: float(np.imag(value) / STEP) for name, value in outcomes.outcomes(values).items()},
        {name: values[name].imag / STEP for name in QUANTITIES},
        {name: value.imag / STEP for name, value in outcomes.profits(values).items()},
    )


def sensitivities(result: Equilibrium, parameters: Sequence[str] = SUBSIDIES) -> pd.DataFrame:
    """Return each outcome's derivatives: columns ``outcome``, ``value`` and one for each parameter."""
    import pandas as pd

    slopes = {name: list(derivative(result, name).outcomes.values()) for name in parameters}
    return pd.DataFrame({"outcome": list(result.outcomes), "value": list(result.outcomes.values()), **slopes})
