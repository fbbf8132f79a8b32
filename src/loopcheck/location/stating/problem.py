"""The siting problem: sources, tiers of candidate sites, and the routes between tiers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from loopcheck.errors import InputError, unknown_name
from loopcheck.location.stating.parameters import changed_parts
from loopcheck.location.stating.parts import FACTORS, SOURCE, TERMS, Route, Scenario, Site, Tier
from loopcheck.location.stating.shares import reach, tier_order
from loopcheck.location.stating.values import Array, numbers

CERTAIN = (Scenario("", 1.0),)


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A network to site. It never changes: each ``with_...`` method returns a copy.

    Make one with `read_problem` or `build_problem`. ``dataclasses.replace`` changes any field.

    Attributes
    ----------
    sources : tuple of str
        The places where material arises.
    supply : ndarray
        The amount at each source, of all products together.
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
    mix : mapping of str to ndarray
        Each product's share of each source's supply. Empty if there is one material.
    scenarios : tuple of Scenario
        One set of sites must serve them all. Empty if the future is certain.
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
    mix: Mapping[str, Array] = field(default_factory=dict)
    scenarios: tuple[Scenario, ...] = ()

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
        mix = {
            name: numbers(part, len(self.sources), f"The mix of {name}") for name, part in self.mix.items()
        }
        object.__setattr__(self, "mix", mix)
        if mix and not np.allclose(sum(mix.values()), 1):
            raise InputError("The products' shares of a source's supply must sum to 1.")
        if abs((total := sum(each.probability for each in self.futures)) - 1) > 1e-6:
            raise InputError(f"The probabilities sum to {total:g}.", "Make them sum to 1; 1/3 may be typed.")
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

    def route(self, from_tier: str, to_tier: str, product: str = "") -> Route:
        """Return the route between two tiers, or that for one product. The first may be ``"source"``."""
        for route in self.routes:
            if (route.from_tier, route.to_tier, route.product) == (from_tier, to_tier, product):
                return route
        name = f"{from_tier} -> {to_tier}" + (f" ({product})" if product else "")
        raise unknown_name("route", name, [str(route) for route in self.routes])

    def members(self, tier: str) -> tuple[str, ...]:
        """Return the places of a tier, or the names of the sources for ``"source"``."""
        return self.sources if tier == SOURCE else self.tier(tier).places

    @property
    def products(self) -> dict[str, Array]:
        """Each product's amount at each source. One material is called ``""``."""
        return {name: self.supply * part for name, part in self.mix.items()} or {"": self.supply}

    @property
    def futures(self) -> tuple[Scenario, ...]:
        """The scenarios, or else one called ``""`` that is certain."""
        return self.scenarios or CERTAIN

    def alone(self, scenario: Scenario) -> Problem:
        """Return the problem in which one scenario is certain."""
        return replace(self, scenarios=()).with_parameters(
            {name: getattr(scenario, name) for name in FACTORS}
        )

    @property
    def volumes(self) -> dict[str, float]:
        """The total that each tier receives; where routes may be chosen, the most that it can."""
        return {
            tier: sum(
                float(part.sum()) * reach(self.routes, name, tier) for name, part in self.products.items()
            )
            for tier in (SOURCE, *(each.name for each in self.tiers))
        }

    @property
    def weighted(self) -> bool:
        """Whether priorities make the objective differ from the cost."""
        return any(w != 1 for w in self.weights) or any((tier.weight != 1).any() for tier in self.tiers)

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each candidate site."""
        columns = ["fixed_cost", "unit_cost", "capacity", "nuisance", "force"]
        rare = ("option", "min_throughput", "accepts")
        columns += [name for name in rare if any(any(getattr(tier, name)) for tier in self.tiers)]
        frames = [
            pd.DataFrame({"tier": t.name, "name": t.sites} | {c: getattr(t, c) for c in columns})
            for t in self.tiers
        ]
        frame = pd.concat(frames, ignore_index=True)
        return frame.assign(accepts=frame["accepts"].map(" / ".join)) if "accepts" in frame else frame

    def with_tier(self, name: str, /, **changes: Any) -> Problem:
        """Return a copy with fields of one `Tier` changed, as in ``with_tier("depot", most=3)``."""
        old = self.tier(name)
        return replace(self, tiers=tuple(replace(t, **changes) if t is old else t for t in self.tiers))

    def with_route(self, from_tier: str, to_tier: str, /, **changes: Any) -> Problem:
        """Return a copy with fields of one `Route` changed, as in ``with_route("a", "b", rate=2)``.

        ``product`` picks the route of that product.
        """
        old = self.route(from_tier, to_tier, changes.get("product", ""))
        return replace(self, routes=tuple(replace(r, **changes) if r is old else r for r in self.routes))

    def with_sites(
        self,
        open: Mapping[str, Iterable[Site]] | None = None,
        shut: Mapping[str, Iterable[Site]] | None = None,
        *,
        only: bool = False,
    ) -> Problem:
        """Return a copy with sites forced open or shut.

        Parameters
        ----------
        open, shut : mapping of str to list of str
            Site names by tier, or (name, option) pairs. A name alone opens whichever option is best.
        only : bool
            Also shut every other site of the tiers named in `open`.
        """
        changed = self
        for name in {**(open or {}), **(shut or {})}:
            opened, closed = (
                [s] if isinstance(s := (each or {}).get(name, ()), str) else list(s) for each in (open, shut)
            )
            force, needed = _forced(self.tier(name), opened, closed, only and name in (open or {}))
            changed = changed.with_tier(name, force=force, needed=needed)
        return changed

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Problem:
        """Return a copy with ``-p`` parameters set, as in ``with_parameters(max_nuisance=900)``.

        The names are ``max_nuisance``; ``single_source``; the multipliers ``fixed_factor``,
        ``operating_factor``, ``transport_factor``, ``supply_factor`` and ``capacity_factor``;
        ``least_TIER`` and ``most_TIER``; ``max_distance_FROM_TO``; and ``share_FROM_TO``, which rescales the
        other routes out of FROM so that their total stays the same. A product's route ends in ``_PRODUCT``.
        """
        parts = self.supply, self.tiers, self.routes, self.max_nuisance
        return replace(self, **changed_parts(*parts, {**(changes or {}), **more}))


def _forced(tier: Tier, opened: Sequence[Site], shut: Sequence[Site], only: bool) -> tuple[tuple, tuple]:
    """Return the tier's `force` and `needed`, with these sites open and shut."""

    def rows(site: Site) -> list[int]:
        first = tier.index(site)
        return np.flatnonzero(tier.place == tier.place[first]).tolist() if isinstance(site, str) else [first]

    force = np.array(["shut"] * len(tier.sites) if only else tier.force, dtype=object)
    needed, closed = set() if only else set(tier.needed), {at for site in shut for at in rows(site)}
    for site in opened:
        own, name = rows(site), tier.sites[tier.index(site)]
        if closed.issuperset(own):
            raise InputError(f"The {tier.name} site {name} is forced both open and shut.", "Keep one.")
        if len(own) == 1:
            force[rows(name)] = "shut"
            force[own] = "open"
        else:
            force[own] = "" if set(force[own]) == {"shut"} else force[own]
            needed.add(name)
    force[sorted(closed)] = "shut"
    return tuple(force), tuple(sorted(name for name in needed if set(force[rows(name)]) != {"shut"}))
