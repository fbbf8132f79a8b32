"""A solved network: its prices, profits, emissions and outlay, and how far it can be trusted."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from numpy.typing import ArrayLike

from loopcheck.agents.deviations import PROVED, SADDLE, Judgement, judge
from loopcheck.agents.system import System
from loopcheck.network.template import (
    LINK_PRICES,
    QUANTITIES,
    REQUIRED,
    SUBSIDIES,
    TIERS,
    VARIABLES,
    refuse_undefined,
)
from loopcheck.solvers import local
from loopcheck.solvers.local import moving, ways_out
from loopcheck.solvers.problem import NUDGE, Array, Mask, Point
from loopcheck.solvers.solution import MAX_ROWS, Solution, unused_notes

if TYPE_CHECKING:
    import pandas as pd

    from loopcheck.network.model import Network
    from loopcheck.network.subsidies import Mix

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


def _arrays(system: System, x: Array) -> dict[str, Array]:
    """Return the variables and link prices, and each member's profit, emissions and subsidies.

    What is undefined at 0, as q*log(q) is, has its limit there.
    """
    values, found = system.values(x), {}
    for name in (*QUANTITIES, *_PROFITS.values(), *_OUTLAYS, "remade", "emissions"):
        family = system.statement.families[name]
        found[name] = values.full(family.symbol, family.indices)
        if not np.isfinite(found[name]).all():
            beside = system.values(np.where(x.real == 0, x + NUDGE * system.problem.units.variables, x))
            found[name] = np.where(
                np.isfinite(found[name]), found[name], beside.full(family.symbol, family.indices)
            )
    return found


def reported(system: System, x: Array) -> dict[str, Array]:
    """Return the outcomes in MEANINGS and, under ``name[]``, each array of which one is the mean.

    It takes complex numbers too, which is how it is differentiated.
    """
    values = _arrays(system, x)
    outlays = {name: values[name].sum() for name in _OUTLAYS}
    new, remade, returns = (values[name].sum() for name in ("q_sd_n", "q_sd_r", "q_md"))
    sold = abs(new + remade) > 1e-9 * system.unit_of.get("q_sd_n", 1.0)
    averaged = {f"{tier}_profit": values[tier] for tier in _PROFITS.values()}
    averaged |= {name: values[name] for name in QUANTITIES}
    return {
        "production": values["q_m"].sum(),
        "remanufactured": values["remade"].sum(),
        "sales_new": new,
        "sales_remanufactured": remade,
        "returns": returns,
        "recycling_rate": returns / (new + remade) if sold else 0 * returns,
        "emissions": values["emissions"].sum(),
        "outlay": sum(outlays.values()),
        **outlays,
        "total_profit": values["manufacturer"].sum() + values["retailer"].sum(),
        **{name: array.sum() / array.size for name, array in averaged.items()},
        **{f"{name}[]": array for name, array in averaged.items()},
    }


def profits_in(values: Mapping[str, Array]) -> dict[str, Array]:
    """Pick each manufacturer's and each retailer's profit out of what is `reported`."""
    return {plural: values[f"{tier}_profit[]"].copy() for plural, tier in _PROFITS.items()}


def _by_name(values: Mapping[str, Array | Mask]) -> dict[str, float]:
    """Spread what is `reported` over names such as ``emissions`` and ``q_md[2,1]``."""
    found = {}
    for name, array in values.items():
        for at, value in np.ndenumerate(array):
            labels = ",".join(str(position + 1) for position in at)
            found[name.replace("[]", f"[{labels}]")] = float(value)
    return found


@dataclass(frozen=True, eq=False, repr=False)
class Equilibrium(Solution):
    """A solved network. It has all that a `loopcheck.vi.Solution` has: status, residual, history.

    If the solve did not converge, `solution` holds the best point found, and asking for prices,
    profits, outcomes or checks raises `SolveError`.
    """

    network: Network
    system: System
    mix: Mix | None = None  # the best subsidies, if a budget was given
    derivatives: Mapping[str, dict[str, float] | None] = field(default_factory=dict)  # None at a jump

    @property
    def solution(self) -> dict[str, Array]:
        """Each variable's array, under names such as ``q_m``, ``e``, ``q_ms_n`` and ``lambda1``."""
        arrays = self.system.unpack(self.x)
        return {name: arrays[name].copy() for name in VARIABLES}

    @property
    def prices(self) -> dict[str, Array]:
        """Wholesale (``p_ms_*``), retail (``p_sd_*``), recycling (``p_md``) and market (``p_d_*``)."""
        return {name: self._values[f"{name}[]"].copy() for name in (*LINK_PRICES, "p_d_n", "p_d_r")}

    @cached_property
    def profits(self) -> dict[str, Array]:
        """The profit of each of the ``manufacturers`` and ``retailers``."""
        return profits_in(self._values)

    @cached_property
    def outcomes(self) -> dict[str, float]:
        """Totals such as ``emissions``, ``returns``, ``recycling_rate`` and ``outlay``, and arrays' means.

        `summary` lists them with their meanings.
        """
        return {name: float(value) for name, value in self._values.items() if name in MEANINGS}

    @cached_property
    def checks(self) -> Checks:
        """Whether the problem is monotone here, what is not unique, and who gains by deviating."""
        return _check(self.network, self.system, self.require().exact, self._marks)

    @cached_property
    def members(self) -> dict[str, float]:
        """Each member's value of each variable and price, under names such as ``q_md[2,1]``."""
        return _by_name({name: array for name, array in self._values.items() if name not in MEANINGS})

    @cached_property
    def not_unique(self) -> set[str]:
        """The outcomes and members that take other values at equilibria next to this one."""
        marks = {name: each for name, each in self._marks.items() if each.any()}
        return {name for name, moves in _by_name(marks).items() if moves}

    @property
    def notes(self) -> list[str]:
        """Any parameter that no formula uses, and what the checks found."""
        network = self.network
        used = sympy.Tuple(*network.functions.values(), *network.formulas.values()).free_symbols
        idle = [name for name in network.values if name not in REQUIRED and sympy.Symbol(name) not in used]
        on_mix = [self.mix.note] if self.mix and self.mix.note else []
        return [*unused_notes(idle), *super().notes, *on_mix]

    @property
    def warnings(self) -> list[str]:
        """That a member would gain by moving, if so."""
        return self.checks.sentences()[-1:] if self.checks.deviation == "profitable" else []

    def headline(self) -> str:
        """Give the main totals, or say why this is no equilibrium."""
        said = []
        if self.mix:
            rates = ", ".join(f"{name} = {rate:.4g}" for name, rate in self.mix.rates.items())
            said.append(
                f"The best subsidies found for {self.mix.aim}, within {self.mix.budget:g}, are {rates}."
            )
        if self.failure:
            return " ".join([*said, self.failure])
        names = ("sales_new", "sales_remanufactured", "returns", "emissions", "outlay")
        form = ".4g" if self.problem.scaled else ",.2f"
        new, remade, back, emissions, outlay = (format(self.outcomes[name], form) for name in names)
        said.append(f"At the equilibrium, markets buy {new} new and {remade} remanufactured products")
        said.append(f"and return {back}.")
        said.append(f"Emissions are {emissions}, and the government pays {outlay}.")
        if loose := ", ".join(name for name in names if name in self.checks.outcomes_not_unique):
            said.append(f"Of these, other equilibria give other values for {loose}.")
        if self.checks.deviation == "profitable":
            said.append(self.checks.sentences()[-1])
        return " ".join(said)

    def summary(self) -> pd.DataFrame:
        """Return the outcomes, with columns ``outcome``, ``meaning`` and ``value``."""
        import pandas as pd

        rows = [(name, MEANINGS[name], value) for name, value in self.outcomes.items()]
        return pd.DataFrame(rows, columns=["outcome", "meaning", "value"])

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return any best subsidies, the `member_tables` and the outcomes; or the worst conditions."""
        if not self.converged:
            return super().tables()
        found = {"best subsidies": self.mix.to_frame()} if self.mix else {}
        found = {name: self._rounded(table) for name, table in (found | self.member_tables()).items()}
        for table in found.values():
            table.attrs["rows"] = MAX_ROWS
        slopes = {f"d/d {by}": list(d.values()) if d else "jumps" for by, d in self.derivatives.items()}
        summary = self._rounded(self.summary().assign(**slopes))
        if loose := self.checks.outcomes_not_unique:
            summary["unique"] = ["no" if name in loose else "yes" for name in self.outcomes]
        return found | {"outcomes": summary}

    def member_tables(self) -> dict[str, pd.DataFrame]:
        """Return tidy tables: manufacturers, retailers, markets, wholesale, retail and returns."""
        import pandas as pd

        kinds = {"manufacturers": "m", "retailers": "s", "markets": "d"}
        tables, values = {}, _arrays(self.system, self.require().x)
        for kind, axes in (kinds | {"wholesale": "ms", "retail": "sd", "returns": "md"}).items():
            members = np.indices(self.network.shape(axes)).reshape(len(axes), -1) + 1
            columns: dict[str, ArrayLike] = {
                TIERS[axis]: numbers for axis, numbers in zip(axes, members, strict=True)
            }
            columns |= {name: values[name].ravel() for name, q in QUANTITIES.items() if q.axes == axes}
            tables[kind] = pd.DataFrame(columns)
        tables["manufacturers"]["emissions"] = values["emissions"]
        for kind, profit in self.profits.items():
            tables[kind]["profit"] = profit
        return tables

    @cached_property
    def _values(self) -> dict[str, Array]:
        found = reported(self.system, self.require().x)
        if not math.isfinite(found["total_profit"]):
            refuse_undefined(self.network, self.system)
        return found

    @cached_property
    def _marks(self) -> dict[str, Mask]:
        point = self.require().exact
        with np.errstate(all="ignore"):
            return moving(
                self.problem, partial(reported, self.system), point.x, ways_out(self.problem, point)
            )

    @cached_property
    def _errors(self) -> dict[str, float]:
        found = self.system.errors(self.require(), partial(reported, self.system))
        rounding = self.system.rounding(self.x)  # of the formulas in which terms cancel
        for name, formula in {"total_profit": "manufacturer", "emissions": "emissions"}.items():
            found[name] = found[name] + rounding[formula].max() * sum(self.network.size)
        for name in (*_PROFITS.values(), *LINK_PRICES):
            key = name if name in LINK_PRICES else f"{name}_profit"
            found[key] = found[key] + rounding[name].max()
            found[f"{key}[]"] = found[f"{key}[]"] + rounding[name]
        return _by_name(found)

    def _findings(self) -> dict[str, Any]:
        found: dict[str, Any] = {"outcomes": None, "profits": None, "prices": None, "solution": self.solution}
        if self.converged:
            found |= {"outcomes": self.outcomes, "profits": self.profits, "prices": self.prices}
        if mix := self.mix:
            found["best_mix"] = {"aim": mix.aim, "budget": mix.budget, "rates": mix.rates, "note": mix.note}
        if self.derivatives:
            found["derivatives"] = self.derivatives
        return found

    def _shown(self) -> pd.DataFrame:
        return self.summary().round(4) if self.converged else super()._shown()


@dataclass(frozen=True)
class Checks(local.Checks):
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


def _check(network: Network, system: System, point: Point, moved: Mapping[str, Mask]) -> Checks:
    """Run the three checks at an equilibrium, given what `moved` between it and its neighbours."""
    found = _judged(network, system, point)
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


def _judged(network: Network, system: System, point: Point) -> Judgement:
    """Judge the members' own problems, in which e is a choice, whatever condition a reading gives it."""
    if network.reading == "derived":
        return judge(system, point)
    caps = np.maximum(network.parameters["e_m"], system.unpack(point.x)["e"])
    chosen = network.with_parameters(reading="derived", e_m=caps).agents.system()
    there = chosen.problem.near(point.x)
    found = judge(chosen, there, solved=False)
    # Profit is quadratic in e, so the gain from changing nothing else is exact.
    cut, slope = chosen.unpack(there.x)["e"], chosen.unpack(there.values)["e"]
    alpha = network.parameters["alpha"]
    move = np.clip(cut - slope / alpha, 0, caps) - cut
    searched = found.gains["manufacturer"]
    gains = np.where(searched > 0, np.maximum(searched, -slope * move - alpha * move**2 / 2), 0)
    return replace(found, gains={**found.gains, "manufacturer": gains})
