"""The parts of a siting problem, each of which checks its own values."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from loopcheck.errors import InputError, unknown_name
from loopcheck.location.stating.values import Array, numbers, whole

SOURCE = "source"
TERMS = ("fixed", "operating", "transport")
FACTORS = ("fixed_factor", "operating_factor", "transport_factor", "supply_factor", "capacity_factor")
Site = str | tuple[str, str]  # a place, or a place and one of its options


@dataclass(frozen=True, eq=False)
class Tier:
    """The candidate sites for one kind of facility. Each array has one entry for each site.

    Sites of one name are *options* at one place, such as sizes, of which at most one opens.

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
        Limits on the number of open places; `most` is None if there is none.
    option : tuple of str
        What tells the sites of one place apart; ``""`` for none.
    min_throughput : ndarray
        The least inflow of the site if it is open.
    accepts : tuple of tuple of str
        The products that the site takes; empty for all.
    needed : tuple of str
        The places that must open, with whichever option.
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
    option: tuple[str, ...] = ()
    min_throughput: Array = field(default_factory=lambda: np.zeros(0))
    accepts: tuple[tuple[str, ...], ...] = ()
    needed: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        size = len(self.sites)
        for key, blank in (("option", ""), ("accepts", ())):
            given = tuple(getattr(self, key))
            if any(given) and len(given) != size:
                raise InputError(f"{key} of {self.name} must have an entry for each of {size} sites.")
            object.__setattr__(self, key, given if any(given) else (blank,) * size)
        if not np.any(self.min_throughput):
            object.__setattr__(self, "min_throughput", 0.0)
        for key in ("fixed_cost", "unit_cost", "capacity", "nuisance", "weight", "min_throughput"):
            what, signed, unlimited = f"{key} of {self.name}", key == "unit_cost", key == "capacity"
            array = numbers(getattr(self, key), size, what, signed=signed, unlimited=unlimited)
            object.__setattr__(self, key, array)
        if len(self.force) != size or not set(self.force) <= {"open", "shut", ""}:
            raise InputError(f"force of {self.name} must be 'open', 'shut' or '' for each of {size} sites.")
        object.__setattr__(self, "least", whole(self.least, f"The least count of {self.name}"))
        if self.most is not None:
            object.__setattr__(self, "most", whole(self.most, f"The greatest count of {self.name}"))

    @cached_property
    def places(self) -> tuple[str, ...]:
        """The names, each once."""
        return tuple(dict.fromkeys(self.sites))

    @cached_property
    def place(self) -> NDArray[np.intp]:
        """The position of each site among `places`."""
        number = {name: at for at, name in enumerate(self.places)}
        return np.array([number[name] for name in self.sites], dtype=np.intp)

    def index(self, site: Site) -> int:
        """Return the position of a site in this tier's arrays. A name alone gives its first option."""
        name, option = (site, None) if isinstance(site, str) else site
        if name not in self.sites:
            raise unknown_name(f"{self.name} site", name, self.places)
        options = {self.option[at]: at for at, each in enumerate(self.sites) if each == name}
        if option is not None and option not in options:
            raise unknown_name(f"option of {self.name} {name}", option, filter(None, options))
        return self.sites.index(name) if option is None else options[option]

    def label(self, at: int | np.integer) -> str:
        """Return a site's name, with its option in brackets."""
        return f"{self.sites[at]} ({self.option[at]})" if self.option[at] else self.sites[at]

    def takes(self, product: str) -> NDArray[np.bool_]:
        """Return which sites accept a product."""
        return np.array([not listed or product in listed for listed in self.accepts], dtype=bool)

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
    share : float or None
        Of each product. The routes out of a tier that have None carry, between them, what the others leave.
    rate : float
        The cost of moving one unit over one unit of distance.
    distance : ndarray
        A row for each sender and a column for each receiving place; NaN where there is no link.
    single : bool
        Whether each sender must use one receiver only.
    max_distance : float or None
        No link may be longer.
    product : str
        The only product that it carries; ``""`` for all.
    """

    from_tier: str
    to_tier: str
    share: float | None
    rate: float
    distance: Array
    single: bool = False
    max_distance: float | None = None
    product: str = ""

    def __post_init__(self) -> None:
        for key in ("share", "rate", "max_distance"):
            if key == "rate" or getattr(self, key) is not None:
                object.__setattr__(self, key, float(numbers(getattr(self, key), 1, f"{key} of {self}")[0]))
        distance = np.array(self.distance, dtype=float)
        known = distance[~np.isnan(distance)]
        numbers(known, known.size, f"A distance of {self}")
        distance.flags.writeable = False
        object.__setattr__(self, "distance", distance)

    def __str__(self) -> str:
        return f"{self.from_tier} -> {self.to_tier}" + (f" ({self.product})" if self.product else "")

    @property
    def linked(self) -> NDArray[np.bool_]:
        """Which pairs have a link that is not too long."""
        return self.distance <= (np.inf if self.max_distance is None else self.max_distance * (1 + 1e-9))


@dataclass(frozen=True)
class Scenario:
    """One way that the future may turn out. The factors multiply the problem's own values.

    Attributes
    ----------
    name : str
    probability : float
    fixed_factor, operating_factor, transport_factor, supply_factor, capacity_factor : float
    """

    name: str
    probability: float
    fixed_factor: float = 1.0
    operating_factor: float = 1.0
    transport_factor: float = 1.0
    supply_factor: float = 1.0
    capacity_factor: float = 1.0

    def __post_init__(self) -> None:
        for key in ("probability", *FACTORS):
            object.__setattr__(self, key, float(numbers(getattr(self, key), 1, f"{key} of {self.name}")[0]))


def scaled(capacity: Array, factor: float) -> Array:
    """Multiply capacities. A factor of 0 leaves no room even where there was no limit."""
    return capacity * factor if factor else np.zeros(len(capacity))
