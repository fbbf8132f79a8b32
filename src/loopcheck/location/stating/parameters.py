"""What ``-p`` and a sweep may set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import number, override
from loopcheck.location.stating.parts import SOURCE, Array, Route, Tier, numbers

FACTORS = ("fixed_factor", "operating_factor", "transport_factor", "supply_factor", "capacity_factor")
UNCHANGED = object()


def present_values(tiers: Sequence[Tier], routes: Sequence[Route], cap: float | None) -> dict[str, Any]:
    """Return each parameter with the value that changes nothing."""
    singles = {route.single for route in routes if route.from_tier == SOURCE}
    return {
        "max_nuisance": cap,
        "single_source": singles.pop() if len(singles) == 1 else None,
        **dict.fromkeys(FACTORS, 1.0),
        **{f"{word}_{tier.name}": getattr(tier, word) for tier in tiers for word in ("least", "most")},
        **{_share_name(route): route.share for route in routes},
    }


def changed_parts(
    supply: Array, tiers: Sequence[Tier], routes: Sequence[Route], cap: float | None, changes: Mapping
) -> dict[str, Any]:
    """Return the fields of a problem with `changes` made; see `Problem.with_parameters`."""
    given = override(dict.fromkeys(present_values(tiers, routes, cap), UNCHANGED), changes)
    values = {name: _value(name, value) for name, value in given.items() if value is not UNCHANGED}
    fixed, operating, transport, more, capacity = (values.get(name, 1.0) for name in FACTORS)
    single = values.get("single_source")
    return {
        "supply": supply * more,
        "max_nuisance": values.get("max_nuisance", cap),
        "tiers": [
            replace(
                tier,
                fixed_cost=tier.fixed_cost * fixed,
                unit_cost=tier.unit_cost * operating,
                capacity=tier.capacity * capacity if capacity else 0.0 * tier.fixed_cost,
                least=values.get(f"least_{tier.name}", tier.least),
                most=values.get(f"most_{tier.name}", tier.most),
            )
            for tier in tiers
        ],
        "routes": [
            replace(
                route,
                share=_share(routes, route, values),
                rate=route.rate * transport,
                single=route.single if single is None or route.from_tier != SOURCE else single,
            )
            for route in routes
        ],
    }


def _share_name(route: Route) -> str:
    return f"share_{route.from_tier}_{route.to_tier}"


def _value(name: str, value: Any) -> Any:
    if name.startswith(("max_", "most_", "single_")) and (value is None or value == float("inf")):
        return None
    if name == "single_source":
        word = str(value).casefold()
        if word not in ("true", "false", "yes", "no", "1", "0"):
            raise InputError(f"single_source is '{value}'.", "Give true or false.")
        return word in ("true", "yes", "1")
    return float(numbers(number(value, Place(key=name)), 1, name)[0])


def _share(routes: Sequence[Route], route: Route, values: Mapping[str, Any]) -> float:
    """Return the share given, or else this route's part of what the given shares leave."""
    siblings = [r for r in routes if r.from_tier == route.from_tier]
    others = [r for r in siblings if _share_name(r) not in values]
    if route not in others or len(others) == len(siblings):
        return values.get(_share_name(route), route.share)
    rest = max(sum(r.share - values.get(_share_name(r), 0) for r in siblings), 0)
    before = sum(r.share for r in others)
    return rest * (route.share / before if before else 1 / len(others))
