"""What ``-p`` and a sweep may set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import number, override
from loopcheck.location.stating.parts import FACTORS, SOURCE, Route, Tier, scaled
from loopcheck.location.stating.values import Array, numbers

UNCHANGED = object()


def present_values(tiers: Sequence[Tier], routes: Sequence[Route], cap: float | None) -> dict[str, Any]:
    """Return each parameter with the value that changes nothing."""
    singles = {route.single for route in routes if route.from_tier == SOURCE}
    return {
        "max_nuisance": cap,
        "single_source": singles.pop() if len(singles) == 1 else None,
        **dict.fromkeys(FACTORS, 1.0),
        **{f"{word}_{tier.name}": getattr(tier, word) for tier in tiers for word in ("least", "most")},
        **{_name(key, route): getattr(route, key) for key in ("share", "max_distance") for route in routes},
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
                capacity=scaled(tier.capacity, capacity),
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
                max_distance=values.get(_name("max_distance", route), route.max_distance),
                single=route.single if single is None or route.from_tier != SOURCE else single,
            )
            for route in routes
        ],
    }


def _name(key: str, route: Route) -> str:
    return "_".join(filter(None, (key, route.from_tier, route.to_tier, route.product)))


def _value(name: str, value: Any) -> Any:
    unlimited = name.startswith(("max_", "most_"))
    if (value is None and (unlimited or name.startswith(("share_", "single_")))) or (
        unlimited and value == inf
    ):
        return None
    if name == "single_source":
        word = str(value).casefold()
        if word not in ("true", "false", "yes", "no", "1", "0"):
            raise InputError(f"single_source is '{value}'.", "Give true or false.")
        return word in ("true", "yes", "1")
    return float(numbers(number(value, Place(key=name)), 1, name)[0])


def _share(routes: Sequence[Route], route: Route, values: Mapping[str, Any]) -> float | None:
    """Return the share given, or else this route's part of what the given shares leave."""
    out = {r: values.get(_name("share", r), r.share) for r in routes if r.from_tier == route.from_tier}
    siblings = [r for r in out if r.product == route.product]
    others = [r for r in siblings if _name("share", r) not in values]
    absorbed = any(out[r] is None or r.share is None for r in out if r.product in ("", route.product))
    if route not in others or len(others) == len(siblings) or absorbed:
        return out[route]
    before = sum(out[r] for r in others)
    rest = max(before + sum(r.share - out[r] for r in siblings), 0)
    return rest * (out[route] / before if before else 1 / len(others))
