"""What ``-p`` and a sweep may set."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import number, override
from loopcheck.location.stating.parts import SOURCE, Route, numbers
from loopcheck.location.stating.problem import Problem

FACTORS = ("fixed_factor", "operating_factor", "transport_factor", "supply_factor", "capacity_factor")
UNCHANGED = object()


def parameter_names(problem: Problem) -> tuple[str, ...]:
    """Return the names that `apply_parameters` takes."""
    counts = [f"{word}_{tier.name}" for tier in problem.tiers for word in ("least", "most")]
    return ("max_nuisance", "single_source", *FACTORS, *counts, *map(_share_name, problem.routes))


def apply_parameters(problem: Problem, changes: Mapping[str, Any]) -> Problem:
    """Return the problem with `changes` made; see `Problem.with_parameters`."""
    given = override(dict.fromkeys(parameter_names(problem), UNCHANGED), changes)
    values = {name: _value(name, value) for name, value in given.items() if value is not UNCHANGED}
    fixed, operating, transport, supply, capacity = (values.get(name, 1.0) for name in FACTORS)
    tiers = [
        replace(
            tier,
            fixed_cost=tier.fixed_cost * fixed,
            unit_cost=tier.unit_cost * operating,
            capacity=tier.capacity * capacity if capacity else 0.0 * tier.fixed_cost,
            least=values.get(f"least_{tier.name}", tier.least),
            most=values.get(f"most_{tier.name}", tier.most),
        )
        for tier in problem.tiers
    ]
    routes = [
        replace(
            route,
            share=_share(problem, route, values),
            rate=route.rate * transport,
            single=values.get("single_source", route.single) if route.from_tier == SOURCE else route.single,
        )
        for route in problem.routes
    ]
    cap = values.get("max_nuisance", problem.max_nuisance)
    return replace(
        problem, supply=problem.supply * supply, tiers=tuple(tiers), routes=tuple(routes), max_nuisance=cap
    )


def _share_name(route: Route) -> str:
    return f"share_{route.from_tier}_{route.to_tier}"


def _value(name: str, value: Any) -> Any:
    if name == "single_source":
        word = str(value).casefold()
        if word not in ("true", "false", "yes", "no", "1", "0"):
            raise InputError(f"single_source is '{value}'.", "Give true or false.")
        return word in ("true", "yes", "1")
    if name.startswith(("max_", "most_")) and (value is None or value == float("inf")):
        return None
    return float(numbers(number(value, Place(key=name)), 1, name)[0])


def _share(problem: Problem, route: Route, values: Mapping[str, Any]) -> float:
    """Return the share given, or else this route's part of what the given shares leave."""
    siblings = [r for r in problem.routes if r.from_tier == route.from_tier]
    others = [r for r in siblings if _share_name(r) not in values]
    if route not in others or len(others) == len(siblings):
        return values.get(_share_name(route), route.share)
    rest = max(sum(r.share - values.get(_share_name(r), 0) for r in siblings), 0)
    before = sum(r.share for r in others)
    return rest * (route.share / before if before else 1 / len(others))
