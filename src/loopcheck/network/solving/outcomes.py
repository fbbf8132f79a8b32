"""Prices, profits, emissions and outlay at a point.

Everything here also works on complex numbers, which is how `sensitivities` differentiates it.
"""

from __future__ import annotations

from typing import Any

from loopcheck.network.names import QUANTITIES, SUBSIDIES
from loopcheck.network.solving.system import NetworkSystem
from loopcheck.vi.problem import Array

_PROFITS = {"manufacturers": "manufacturer", "retailers": "retailer"}
_OUTLAYS = tuple(f"outlay_{name}" for name in SUBSIDIES)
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


def arrays(system: NetworkSystem, x: Array) -> dict[str, Any]:
    """Return the variables and link prices, and each member's profit, emissions and subsidies."""
    return system.arrays(x, (*QUANTITIES, *_PROFITS.values(), *_OUTLAYS, "remade", "emissions"))


def profits(values: dict[str, Any]) -> dict[str, Any]:
    """Return each manufacturer's and each retailer's profit."""
    return {plural: values[tier].copy() for plural, tier in _PROFITS.items()}


def outcomes(values: dict[str, Any]) -> dict[str, Any]:
    """Return the numbers named in MEANINGS."""
    outlays = {name: values[name].sum() for name in _OUTLAYS}
    new, remade, returns = (values[name].sum() for name in ("q_sd_n", "q_sd_r", "q_md"))
    return {
        "production": values["q_m"].sum(),
        "remanufactured": values["remade"].sum(),
        "sales_new": new,
        "sales_remanufactured": remade,
        "returns": returns,
        "recycling_rate": returns / (new + remade) if abs(new + remade) > 1e-9 else 0.0,
        "emissions": values["emissions"].sum(),
        "outlay": sum(outlays.values()),
        **outlays,
        "total_profit": values["manufacturer"].sum() + values["retailer"].sum(),
        "manufacturer_profit": values["manufacturer"].mean(),
        "retailer_profit": values["retailer"].mean(),
    } | {name: values[name].mean() for name in QUANTITIES}


def by_member(values: dict[str, Any]) -> dict[str, Any]:
    """Return the arrays of which an outcome is the mean."""
    named = {f"{tier}_profit": values[tier] for tier in _PROFITS.values()}
    return {name: values[name] for name in QUANTITIES} | named


def reported(system: NetworkSystem, x: Array) -> dict[str, Any]:
    """Return the outcomes, and the arrays of `by_member` under names that end in ``[]``."""
    values = arrays(system, x)
    return outcomes(values) | {f"{name}[]": array for name, array in by_member(values).items()}
