"""Solving a network, and the result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck import vi
from loopcheck.errors import InputError, unknown_name
from loopcheck.network.checking.checks import Checks, check, marks
from loopcheck.network.names import LINK_PRICES, QUANTITIES, REQUIRED, TIERS, VARIABLES, unused_notes
from loopcheck.network.solving import outcomes
from loopcheck.network.solving.cuts import guesses, prefer_best_replies
from loopcheck.network.solving.split import canonical
from loopcheck.network.solving.system import NetworkSystem
from loopcheck.network.stating.model import Network
from loopcheck.vi.problem import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Equilibrium(vi.Solution):
    """A solved network. It has all that a `loopcheck.vi.Solution` has: status, residual, history.

    If the solve did not converge, `solution` holds the best point found, and asking for prices,
    profits, outcomes or checks raises `SolveError`.
    """

    system: NetworkSystem

    @property
    def network(self) -> Network:
        """The network that was solved."""
        return self.system.network

    @property
    def solution(self) -> dict[str, Array]:
        """Each variable's array, under names such as ``q_m``, ``e``, ``q_ms_n`` and ``lambda1``."""
        arrays = self.system.unpack(self.x)
        return {name: arrays[name].copy() for name in VARIABLES}

    @property
    def prices(self) -> dict[str, Array]:
        """Wholesale (``p_ms_*``), retail (``p_sd_*``), recycling (``p_md``) and market (``p_d_*``)."""
        return {name: self._values[name].copy() for name in (*LINK_PRICES, "p_d_n", "p_d_r")}

    @cached_property
    def profits(self) -> dict[str, Array]:
        """The profit of each of the ``manufacturers`` and ``retailers``."""
        return outcomes.profits(self._values)

    @cached_property
    def outcomes(self) -> dict[str, float]:
        """Totals such as ``emissions``, ``returns``, ``recycling_rate`` and ``outlay``, and arrays' means.

        `summary` lists them with their meanings.
        """
        return {name: float(value) for name, value in outcomes.outcomes(self._values).items()}

    @cached_property
    def checks(self) -> Checks:
        """Whether the problem is monotone here, what is not unique, and who gains by deviating."""
        return check(self.system, self.require().point, self._marks)

    @cached_property
    def members(self) -> dict[str, float]:
        """Each member's value of each variable and price, under names such as ``q_md[2,1]``."""
        return {
            _member(name, at): float(value)
            for name, array in outcomes.by_member(self._values).items()
            for at, value in np.ndenumerate(array)
        }

    @cached_property
    def not_unique(self) -> set[str]:
        """The outcomes and members that take other values at equilibria next to this one."""
        return {
            _member(name.removesuffix("[]"), at) for name, m in self._marks.items() for at in np.argwhere(m)
        }

    @property
    def notes(self) -> list[str]:
        """Any parameter that no formula uses, and what the checks found."""
        network = self.network
        used = sympy.Tuple(*network.functions.values(), *network.formulas.values()).free_symbols
        idle = [
            name for name in network.parameters if name not in REQUIRED and sympy.Symbol(name) not in used
        ]
        return [*unused_notes(idle), *super().notes]

    def headline(self) -> str:
        """Give the main totals, or say why this is no equilibrium."""
        if self.failure:
            return self.failure
        shown = ("sales_new", "sales_remanufactured", "returns", "emissions", "outlay")
        loose = ", ".join(name for name in shown if name in self.checks.outcomes_not_unique)
        return (
            "At the equilibrium, markets buy {sales_new:,.2f} new and {sales_remanufactured:,.2f}"
            " remanufactured products and return {returns:,.2f}. Emissions are {emissions:,.2f},"
            " and the government pays {outlay:,.2f}.".format_map(self.outcomes)
            + (f" Of these, other equilibria give other values for {loose}." if loose else "")
            + (f" {self.checks.sentences()[-1]}" if self.checks.deviation == "profitable" else "")
        )

    def summary(self) -> pd.DataFrame:
        """Return the outcomes, with columns ``outcome``, ``meaning`` and ``value``."""
        import pandas as pd

        rows = [(name, outcomes.MEANINGS[name], value) for name, value in self.outcomes.items()]
        return pd.DataFrame(rows, columns=["outcome", "meaning", "value"])

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return tidy tables: manufacturers, retailers, markets, wholesale, retail and returns."""
        import pandas as pd

        kinds = {"manufacturers": "m", "retailers": "s", "markets": "d"}
        tables = {}
        for kind, axes in (kinds | {"wholesale": "ms", "retail": "sd", "returns": "md"}).items():
            members = np.indices(self.network.shape(axes)).reshape(len(axes), -1) + 1
            columns = {TIERS[axis]: numbers for axis, numbers in zip(axes, members, strict=True)}
            columns |= {name: self._values[name].ravel() for name, q in QUANTITIES.items() if q.axes == axes}
            tables[kind] = pd.DataFrame(columns)
            meanings = (f"`{name}`: {q.meaning}." for name, q in QUANTITIES.items() if q.axes == axes)
            tables[kind].attrs["key"] = " ".join(meanings)
        tables["manufacturers"]["emissions"] = self._values["emissions"]
        for kind, profit in self.profits.items():
            tables[kind]["profit"] = profit
        return tables

    @cached_property
    def _values(self) -> dict[str, Any]:
        return outcomes.arrays(self.system, self.require().x)

    @cached_property
    def _marks(self) -> dict[str, Any]:
        return marks(self.system, self.require().point, self.tolerance)

    def _findings(self) -> dict[str, Any]:
        named = {
            name: getattr(self, name) if self.converged else None
            for name in ("outcomes", "profits", "prices")
        }
        return {**named, "solution": self.solution}

    def _shown(self) -> pd.DataFrame:
        return self.summary().round(4) if self.converged else super()._shown()


def solve(
    network: Network,
    method: str = "newton",
    *,
    start: Equilibrium | Mapping[str, Any] | None = None,
    tolerance: float = 1e-6,
    **options: Any,
) -> Equilibrium:
    """Find a network's equilibrium.

    Parameters
    ----------
    network : Network
    method : {"newton", "projection", "fixed-step"}
        ``fixed-step`` is the modified projection method of the literature.
    start : Equilibrium or mapping, optional
        A nearby equilibrium, or values for some variables. Any other variable starts at 1.
    tolerance : float
        The largest residual that counts as converged.
    **options
        ``step``, ``least_change``, ``max_iterations`` and ``progress``, as in `loopcheck.vi.solve`.

    Returns
    -------
    Equilibrium
        With the canonical split of each wholesale link, whatever the method. If ``newton``
        reaches a point from which a manufacturer would deviate, it looks for one where none would.
    """
    system = NetworkSystem(network)
    stated = _problem(system)
    guess = (
        None if start is None else _start(system, start.solution if isinstance(start, Equilibrium) else start)
    )
    found = vi.solve(stated, method, start=guess, tolerance=tolerance, **options)
    if not found.converged:
        system.refuse_undefined()
    with np.errstate(all="ignore"):
        if method == "newton":
            found = prefer_best_replies(system, found, **options)
        point = canonical(system, stated, found.point, tolerance) if found.converged else found.point
    return Equilibrium(stated, point, method, tolerance, found.history, found.reason, system)


def problem(network: Network) -> vi.Problem:
    """Return a network's conditions as a plain `loopcheck.vi.Problem`, ordered like ``Equilibrium.x``."""
    return _problem(NetworkSystem(network))


def _problem(system: NetworkSystem) -> vi.Problem:
    system.problem.guesses = partial(guesses, system)
    return system.problem


def _member(name: str, at: Iterable[int]) -> str:
    labels = ",".join(str(position + 1) for position in at)
    return f"{name}[{labels}]" if labels else name


def _start(system: NetworkSystem, given: Mapping[str, Any]) -> Array:
    x = system.problem.start.copy()
    for name, value in given.items():
        if name not in VARIABLES:
            raise unknown_name("variable", name, VARIABLES)
        shape = system.network.shape(VARIABLES[name].axes)
        if np.shape(value) not in ((), shape):
            raise InputError(
                f"the start of {name} has shape {np.shape(value)}", f"Give one number or {shape}"
            )
        x[system.slices[name]] = np.ravel(value)
    return x
