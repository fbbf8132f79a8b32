"""The siting problem: sources, tiers of candidate sites, and the routes between tiers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from loopcheck.errors import InputError, unknown_name
from loopcheck.location.stating.parameters import changed_parts
from loopcheck.location.stating.parts import SOURCE, TERMS, Array, Route, Tier, numbers, tier_order


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A network to site. It never changes: each ``with_...`` method returns a copy.

    Make one with `read_problem` or `build_problem`. ``dataclasses.replace`` changes any field.

    Attributes
    ----------
    sources : tuple of str
        The places where material arises.
    supply : ndarray
        The amount at each source.
    tiers : tuple of Tier
        The candidate sites, with each tier after all that send to it.
    routes : tuple of Route
        What each tier sends on, with the distances.
    max_nuisance : float or None
        The cap on nuisance x inflow, summed over all sites.
    weights : tuple of float
        How many times the fixed, operating and transport cost count in the objective.
    places : mapping of str to (float, float)
        Coordinates for the map: (x, y), or (longitude, latitude) when `geographic`.
    geographic : bool
        Whether `places` are in degrees.
    files : tuple of Path
        The files that were read.
    notes : tuple of str
        What a reader should know about how the input was understood.
    """

    sources: tuple[str, ...]
    supply: Array
    tiers: tuple[Tier, ...]
    routes: tuple[Route, ...]
    max_nuisance: float | None = None
    weights: tuple[float, ...] = (1.0, 1.0, 1.0)
    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    geographic: bool = False
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        order = tier_order([tier.name for tier in self.tiers], self.routes)
        tiers = sorted(self.tiers, key=lambda tier: order.index(tier.name))
        routes = sorted(self.routes, key=lambda r: (order.index(r.from_tier), order.index(r.to_tier)))
        object.__setattr__(self, "tiers", tuple(tiers))
        object.__setattr__(self, "routes", tuple(routes))
        object.__setattr__(self, "sources", tuple(self.sources))
        object.__setattr__(self, "supply", numbers(self.supply, len(self.sources), "supply"))
        object.__setattr__(self, "weights", tuple(numbers(self.weights, len(TERMS), "weights").tolist()))
        if self.max_nuisance is not None:
            (cap,) = numbers(self.max_nuisance, 1, "max_nuisance", unlimited=True).tolist()
            object.__setattr__(self, "max_nuisance", cap if np.isfinite(cap) else None)
        for route in routes:
            shape = len(self.members(route.from_tier)), len(self.members(route.to_tier))
            if route.distance.shape != shape:
                raise InputError(f"The distances of {route} have shape {route.distance.shape}, not {shape}.")

    def __repr__(self) -> str:
        tiers = ", ".join(f"{len(tier.sites)} {tier.name}" for tier in self.tiers)
        return f"<Problem: {len(self.sources)} sources; candidate sites: {tiers}>"

    def tier(self, name: str) -> Tier:
        """Return the tier of this name."""
        for tier in self.tiers:
            if tier.name == name:
                return tier
        raise unknown_name("tier", name, [tier.name for tier in self.tiers])

    def route(self, from_tier: str, to_tier: str) -> Route:
        """Return the route between two tiers; the first may be ``"source"``."""
        for route in self.routes:
            if (route.from_tier, route.to_tier) == (from_tier, to_tier):
                return route
        raise unknown_name("route", f"{from_tier} -> {to_tier}", [str(route) for route in self.routes])

    def members(self, tier: str) -> tuple[str, ...]:
        """Return the names in a tier, or those of the sources for ``"source"``."""
        return self.sources if tier == SOURCE else self.tier(tier).sites

    @property
    def volumes(self) -> dict[str, float]:
        """The total that each tier receives. The shares fix it, whatever the plan."""
        volumes = {SOURCE: float(self.supply.sum())} | {tier.name: 0.0 for tier in self.tiers}
        for route in self.routes:
            volumes[route.to_tier] += route.share * volumes[route.from_tier]
        return volumes

    @property
    def weighted(self) -> bool:
        """Whether priorities make the objective differ from the cost."""
        return any(w != 1 for w in self.weights) or any((tier.weight != 1).any() for tier in self.tiers)

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each candidate site."""
        columns = ("fixed_cost", "unit_cost", "capacity", "nuisance", "force")
        frames = [
            pd.DataFrame({"tier": t.name, "name": t.sites} | {c: getattr(t, c) for c in columns})
            for t in self.tiers
        ]
        return pd.concat(frames, ignore_index=True)

    def with_tier(self, name: str, /, **changes: Any) -> Problem:
        """Return a copy with fields of one `Tier` changed, as in ``with_tier("depot", most=3)``."""
        old = self.tier(name)
        return replace(self, tiers=tuple(replace(t, **changes) if t is old else t for t in self.tiers))

    def with_route(self, from_tier: str, to_tier: str, /, **changes: Any) -> Problem:
        """Return a copy with fields of one `Route` changed, as in ``with_route("a", "b", rate=2)``."""
        old = self.route(from_tier, to_tier)
        return replace(self, routes=tuple(replace(r, **changes) if r is old else r for r in self.routes))

    def with_sites(
        self,
        open: Mapping[str, Iterable[str]] | None = None,
        shut: Mapping[str, Iterable[str]] | None = None,
        *,
        only: bool = False,
    ) -> Problem:
        """Return a copy with sites forced open or shut.

        Parameters
        ----------
        open, shut : mapping of str to list of str
            Site names by tier.
        only : bool
            Also shut every other site of the tiers named in `open`.
        """
        forces = {tier.name: list(tier.force) for tier in self.tiers}
        opened = set()
        for word, chosen in (("open", open), ("shut", shut)):
            for name, sites in (chosen or {}).items():
                tier = self.tier(name)
                if only and word == "open":
                    forces[name] = ["shut"] * len(tier.sites)
                for site in [sites] if isinstance(sites, str) else sites:
                    if word == "open":
                        opened.add((name, site))
                    elif (name, site) in opened:
                        raise InputError(f"The {name} site {site} is forced both open and shut.", "Keep one.")
                    forces[name][tier.index(site)] = word
        return replace(self, tiers=tuple(replace(t, force=tuple(forces[t.name])) for t in self.tiers))

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Problem:
        """Return a copy with ``-p`` parameters set, as in ``with_parameters(max_nuisance=900)``.

        The names are ``max_nuisance``; ``single_source``; the multipliers ``fixed_factor``,
        ``operating_factor``, ``transport_factor``, ``supply_factor`` and ``capacity_factor``;
        ``least_TIER`` and ``most_TIER``; and ``share_FROM_TO``, which rescales the other routes out of
        FROM so that their total stays the same.
        """
        parts = self.supply, self.tiers, self.routes, self.max_nuisance
        return replace(self, **changed_parts(*parts, {**(changes or {}), **more}))
