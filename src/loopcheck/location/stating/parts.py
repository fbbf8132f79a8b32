"""The parts of a siting problem, each of which checks its own values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loopcheck.errors import InputError, Place, unknown_name

Array = NDArray[np.float64]

SOURCE = "source"
TERMS = ("fixed", "operating", "transport")
LARGEST = 1e15


def numbers(values: Any, size: int, what: str, *, signed: bool = False, unlimited: bool = False) -> Array:
    """Return `size` checked numbers as a read-only array; a single number is repeated."""
    try:
        array = np.array(np.broadcast_to(np.asarray(values, dtype=float), size))
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{what} must be a number" + (f", or {size} numbers." if size > 1 else ".")
        ) from None
    fine = (np.abs(array) <= LARGEST) & (signed | (array >= 0)) | (unlimited & (array == np.inf))
    if not fine.all():
        least = f"{-LARGEST:g}" if signed else "0"
        raise InputError(f"{what} is {array[~fine][0]:g}.", f"Give a number from {least} to {LARGEST:g}.")
    array.flags.writeable = False
    return array


def matrix(values: Any, complaint: str) -> Array:
    """Return a table of finite numbers, with at least one in it."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(complaint) from None
    if array.ndim != 2 or not array.size or not np.isfinite(array).all():
        raise InputError(complaint)
    return array


def whole(value: Any, what: str) -> int:
    """Return a checked count."""
    (count,) = numbers(value, 1, what)
    if count != int(count):
        raise InputError(f"{what} is {count:g}.", "Give a whole number.")
    return int(count)


@dataclass(frozen=True, eq=False)
class Tier:
    """The candidate sites for one kind of facility. Each array has one entry for each site.

    Attributes
    ----------
    name : str
    sites : tuple of str
    fixed_cost : ndarray
        Paid if the site is open.
    unit_cost : ndarray
        Paid for each unit of inflow; negative for a revenue.
    capacity : ndarray
        The greatest inflow; ``inf`` if unlimited.
    nuisance : ndarray
        Nuisance for each unit of inflow.
    weight : ndarray
        How many times the site's own costs count in the objective; see `score_sites`.
    force : tuple of str
        ``"open"``, ``"shut"``, or ``""`` where the solver chooses.
    least, most : int
        Limits on the number of open sites; `most` is None if there is none.
    """

    name: str
    sites: tuple[str, ...]
    fixed_cost: Array
    unit_cost: Array
    capacity: Array
    nuisance: Array
    weight: Array
    force: tuple[str, ...]
    least: int = 0
    most: int | None = None

    def __post_init__(self) -> None:
        size = len(self.sites)
        for key in ("fixed_cost", "unit_cost", "capacity", "nuisance", "weight"):
            what, signed, unlimited = f"{key} of {self.name}", key == "unit_cost", key == "capacity"
            array = numbers(getattr(self, key), size, what, signed=signed, unlimited=unlimited)
            object.__setattr__(self, key, array)
        if len(self.force) != size or not set(self.force) <= {"open", "shut", ""}:
            raise InputError(f"force of {self.name} must be 'open', 'shut' or '' for each of {size} sites.")
        object.__setattr__(self, "least", whole(self.least, f"The least count of {self.name}"))
        if self.most is not None:
            object.__setattr__(self, "most", whole(self.most, f"The greatest count of {self.name}"))

    def index(self, site: str) -> int:
        """Return the position of a site in this tier's arrays."""
        if site not in self.sites:
            raise unknown_name(f"{self.name} site", site, self.sites)
        return self.sites.index(site)

    def forced(self, word: str) -> NDArray[np.bool_]:
        """Return which sites are forced ``"open"``, or ``"shut"``."""
        return np.array([force == word for force in self.force], dtype=bool)


@dataclass(frozen=True, eq=False)
class Route:
    """Each member of one tier sends a share of what it receives to the sites of another.

    Attributes
    ----------
    from_tier, to_tier : str
        The first is ``"source"`` for the sources.
    share : float
    rate : float
        The cost of moving one unit over one unit of distance.
    distance : ndarray
        A row for each sender and a column for each receiver; NaN where there is no link.
    single : bool
        Whether each sender must use one receiver only.
    """

    from_tier: str
    to_tier: str
    share: float
    rate: float
    distance: Array
    single: bool = False

    def __post_init__(self) -> None:
        for key in ("share", "rate"):
            object.__setattr__(self, key, float(numbers(getattr(self, key), 1, f"{key} of {self}")[0]))
        distance = np.array(self.distance, dtype=float)
        known = distance[~np.isnan(distance)]
        numbers(known, known.size, f"A distance of {self}")
        distance.flags.writeable = False
        object.__setattr__(self, "distance", distance)

    def __str__(self) -> str:
        return f"{self.from_tier} -> {self.to_tier}"


def tier_order(tiers: Sequence[str], routes: Sequence[Route], place: Place | None = None) -> list[str]:
    """Return ``"source"`` and the tiers, senders first, after checking that the routes make sense."""
    senders: dict[str, list[str]] = {name: [] for name in (SOURCE, *tiers)}
    for route in routes:
        if route.from_tier not in senders or route.to_tier not in tiers:
            raise InputError(f"The route {route} names a tier that has no sites.", place=place)
        senders[route.to_tier].append(route.from_tier)
    try:
        order = list(TopologicalSorter(senders).static_order())
    except CycleError as error:
        cause = f"The routes go round in a circle: {' -> '.join(error.args[1])}."
        raise InputError(
            cause, "Remove one of them, or give the second visit a tier of its own.", place
        ) from None
    for name in order:
        if name != SOURCE and not senders[name]:
            remedy = f"Add one from '{SOURCE}' or from another tier, or remove the tier's sites."
            raise InputError(f"No route leads to the tier '{name}'.", remedy, place)
        total = sum(route.share for route in routes if route.from_tier == name)
        if total > 1 + 1e-6:
            remedy = "Shares are fractions, such as 0.62, and sum to 1 or less."
            raise InputError(f"The shares that leave '{name}' sum to {total:g}.", remedy, place)
    return order
