"""How far an equilibrium can be trusted: monotonicity, uniqueness and deviations."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from loopcheck import vi
from loopcheck.agents.checking.judging import PROVED, SADDLE, Judgement, judge
from loopcheck.network.names import VARIABLES
from loopcheck.network.solving.outcomes import reported
from loopcheck.network.solving.system import NetworkSystem
from loopcheck.vi.local import moving, ways_out
from loopcheck.vi.problem import Point


@dataclass(frozen=True)
class Checks(vi.Checks):
    """How far an equilibrium can be trusted.

    Attributes
    ----------
    monotone : bool
        Whether the symmetric part of the Jacobian is positive semidefinite at the equilibrium.
    not_unique : tuple of str
        The variables that take other values at equilibria next to this one.
    gains : tuple of float
        The most that each manufacturer was found to gain by changing its own plan at these prices.
    deviation : {"none", "none-found", "profitable", "inconclusive"}
        ``none`` is proved, because each member's problem is concave. The others come from a search;
        ``inconclusive`` means that a plan fails the second-order test, though no better one was found.
    outcomes_not_unique : tuple of str
        The outcomes that take other values at equilibria next to this one.
    deviator : tuple or None
        The member that was found to gain most, such as ``retailer 2``, and how much.
    """

    gains: tuple[float, ...]
    deviation: str
    outcomes_not_unique: tuple[str, ...] = ()
    deviator: tuple[str, float] | None = None

    def sentences(self) -> list[str]:
        """Return the findings in plain words."""
        said = super().sentences()
        if self.not_unique == ("q_ms_n", "q_ms_r"):
            said[1] += (
                " Wholesale flows can be rearranged without changing any member's totals;"
                " each link's share of new products is shown as close to the overall share as it can be."
            )
        if more := [name for name in self.outcomes_not_unique if name not in self.not_unique]:
            said[1] += f" These outcomes are not unique either: {', '.join(more)}."
        who, gain = self.deviator or ("a manufacturer", max(self.gains))
        deviation = {
            "none": "No manufacturer gains by deviating alone: each one's problem is concave.",
            "none-found": "A search found no manufacturer that gains by deviating alone.",
            "profitable": f"{who.capitalize()} gains at least {gain:.4g} by deviating alone,"
            " so this point meets the first-order conditions but is not a Nash equilibrium.",
            "inconclusive": "A member's plan fails the second-order test, though no better one was found.",
        }
        return [*said, deviation[self.deviation]]


def marks(system: NetworkSystem, point: Point, tolerance: float) -> dict[str, Any]:
    """Mark what moves between neighbouring equilibria: each outcome, and each member under ``name[]``."""
    with np.errstate(all="ignore"):
        return moving(partial(reported, system), point.x, ways_out(system.problem, point, tolerance))


def check(system: NetworkSystem, point: Point, moved: dict[str, Any]) -> Checks:
    """Run the three checks at an equilibrium, given its `marks`."""
    found = _judged(system, point)
    verdicts = {verdict for each in found.verdicts.values() for verdict in each.flat}
    tier, (member,) = found.worst()
    gain = float(found.gains[tier][member])
    unbeaten = "inconclusive" if SADDLE in verdicts else "none" if verdicts == {PROVED} else "none-found"
    return Checks(
        system.monotone(point.x),
        tuple(name for name in VARIABLES if moved[f"{name}[]"].any()),
        tuple(found.gains["manufacturer"].tolist()),
        "profitable" if gain else unbeaten,
        tuple(name for name, mark in moved.items() if not name.endswith("[]") and mark),
        (f"{tier} {member + 1}", gain) if gain else None,
    )


def _judged(system: NetworkSystem, point: Point) -> Judgement:
    """Judge the members' own problems, in which e is a choice, whatever condition a reading gives it."""
    network = system.network
    if network.reading == "derived":
        return judge(system, point)
    caps = np.maximum(network.parameters["e_m"], system.unpack(point.x)["e"])
    chosen = NetworkSystem(network.with_parameters(reading="derived", e_m=caps))
    there = chosen.problem.near(point.x)
    found = judge(chosen, there, solved=False)
    # Profit is quadratic in e, so the gain from changing nothing else is exact.
    cut, slope, alpha = (
        chosen.unpack(there.x)["e"],
        chosen.unpack(there.values)["e"],
        network.parameters["alpha"],
    )
    move = np.clip(cut - slope / alpha, 0, caps) - cut
    searched = found.gains["manufacturer"]
    gains = np.where(searched > 0, np.maximum(searched, -slope * move - alpha * move**2 / 2), 0)
    return replace(found, gains={**found.gains, "manufacturer": gains})
