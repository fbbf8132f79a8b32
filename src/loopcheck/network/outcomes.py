"""Prices, profits, emissions and outlay at a point.

Everything here also works on complex numbers, which is how `sensitivities` differentiates it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from loopcheck.network.derivation import EMITTING, PAYMENTS, REMADE, P, V
from loopcheck.network.numeric import compiled
from loopcheck.network.symbols import LINK_PRICES, QUANTITIES
from loopcheck.network.system import System
from loopcheck.vi.problem import NUDGE, Array

_EMISSIONS = (P.e_m - V.e) * EMITTING
MEANINGS = {
    "production": "new products made",
    "remanufactured": "products remanufactured",
    "sales_new": "new products sold",
    "sales_remanufactured": "remanufactured products sold",
    "returns": "used products returned",
    "recycling_rate": "returns as a share of sales",
    "emissions": "emissions",
    "outlay": "government outlay",
    "outlay_beta_m": "outlay on the remanufacturing subsidy",
    "outlay_beta_d": "outlay on the recycling subsidy",
    "outlay_theta": "outlay on the emissions subsidy",
    "total_profit": "profit of all manufacturers and retailers",
    "manufacturer_profit": "a manufacturer's profit, on average",
    "retailer_profit": "a retailer's profit, on average",
} | {name: f"{quantity.meaning}, on average" for name, quantity in QUANTITIES.items()}


def evaluate(system: System, formula: Any, axes: str, values: dict[str, Any]) -> Any:
    """Evaluate a formula; where it is undefined at a flow of zero, as q*log(q) is, take its limit."""
    function = compiled(formula, system.network, axes)
    with np.errstate(all="ignore"):
        result = function(values)
        if not np.isfinite(result).all():
            nudged = {name: np.where(value == 0, NUDGE, value) for name, value in values.items()}
            result = np.where(np.isfinite(result), result, function(nudged))
    return result


def with_prices(system: System, x: Array) -> dict[str, Any]:
    """Return the variables and the link prices."""
    values = system.unpack(x)
    for name, formula in system.derivation.prices.items():
        price = evaluate(system, formula, LINK_PRICES[name].axes, values)
        values[name] = price + np.zeros(system.shapes[f"q{name[1:]}"])
    return values


def profits(system: System, values: dict[str, Any]) -> dict[str, Any]:
    """Return each manufacturer's and each retailer's profit."""
    objectives = system.derivation.objectives
    return {
        "manufacturers": evaluate(system, objectives["manufacturer"], "m", values).ravel(),
        "retailers": evaluate(system, objectives["retailer"], "s", values).ravel(),
    }


def emissions(system: System, values: dict[str, Any]) -> Any:
    """Return each manufacturer's emissions."""
    return evaluate(system, _EMISSIONS, "m", values).ravel()


def outcomes(system: System, values: dict[str, Any]) -> dict[str, Any]:
    """Return the numbers named in MEANINGS."""
    earned = profits(system, values)
    outlays = {f"outlay_{name}": evaluate(system, paid, "", values).sum() for name, paid in PAYMENTS.items()}
    new, remade, returns = (values[name].sum() for name in ("q_sd_n", "q_sd_r", "q_md"))
    return {
        "production": values["q_m"].sum(),
        "remanufactured": evaluate(system, REMADE, "m", values).sum(),
        "sales_new": new,
        "sales_remanufactured": remade,
        "returns": returns,
        "recycling_rate": returns / (new + remade) if abs(new + remade) > 1e-9 else 0.0,
        "emissions": emissions(system, values).sum(),
        "outlay": sum(outlays.values()),
        **outlays,
        "total_profit": earned["manufacturers"].sum() + earned["retailers"].sum(),
        "manufacturer_profit": earned["manufacturers"].mean(),
        "retailer_profit": earned["retailers"].mean(),
    } | {name: values[name].mean() for name in QUANTITIES}
