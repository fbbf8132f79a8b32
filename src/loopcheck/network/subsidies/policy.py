"""Subsidies compared at equal cost to the government, and the best mix for a budget."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.errors import InputError, Place, SolveError, unknown_name
from loopcheck.inputs.parameters import number
from loopcheck.network.names import SUBSIDIES
from loopcheck.network.solving.equilibrium import Equilibrium, solve
from loopcheck.network.stating.model import Network
from loopcheck.network.subsidies.rates import Rates, UnsolvedError
from loopcheck.network.subsidies.sensitivity import derivative
from loopcheck.progress import tell
from loopcheck.vi.problem import Array

if TYPE_CHECKING:
    import pandas as pd

AIMS = {  # the outcome, and whether more is better
    "emissions": ("emissions", -1),
    "returns": ("returns", 1),
    "profit": ("total_profit", 1),
    "recycling_rate": ("recycling_rate", 1),
}
PARTS = 4  # the first search divides the budget into quarters


@dataclass(frozen=True, eq=False)
class Mix:
    """The best subsidies found for an aim and a budget.

    Attributes
    ----------
    aim : str
    budget : float
    rates : dict
        The rate of each subsidy that was free to choose.
    result, baseline : Equilibrium
        With those rates, and with all of them zero.
    note : str
        Says so if other rates would do exactly as well.
    """

    aim: str
    budget: float
    rates: dict[str, float]
    result: Equilibrium
    baseline: Equilibrium
    note: str

    def to_frame(self) -> pd.DataFrame:
        """Return the rates and main outcomes, with columns ``quantity``, ``without`` and ``with``."""
        import pandas as pd

        names = ("outlay", *(outcome for outcome, _ in AIMS.values()))
        rows = [(name, 0.0, rate) for name, rate in self.rates.items()]
        rows += [(name, self.baseline.outcomes[name], self.result.outcomes[name]) for name in names]
        return pd.DataFrame(rows, columns=["quantity", "without", "with"])

    def _repr_html_(self) -> str:
        return self.to_frame().round(4).to_html(index=False)


def spend(network: Network, budget: float, mix: str | Mapping[str, float]) -> Equilibrium:
    """Return the equilibrium at which the government's outlay equals `budget`.

    Parameters
    ----------
    network : Network
        Subsidies outside `mix` keep their rates, and count towards the budget.
    budget : float
    mix : str or mapping
        One subsidy, or the proportions between several subsidies' rates. The rates found are in
        the result's ``network.parameters``.
    """
    shares = _amounts({mix: 1} if isinstance(mix, str) else mix)
    rates = Rates(network, tuple(shares), _amounts({"budget": budget}, ("budget",))["budget"])
    result = rates.solve(rates.affordable(np.array(list(shares.values()))))
    if result.outcomes["outlay"] < rates.budget * (1 - 1e-5) - 1e-9:
        raise SolveError(f"No rate of {', '.join(shares)} makes the outlay {rates.budget:g}.")
    return result


def best_mix(
    network: Network,
    budget: float,
    aim: str = "emissions",
    *,
    subsidies: Sequence[str] = SUBSIDIES,
    limits: Mapping[str, float] | None = None,
    progress: Callable[[], None] | None = None,
) -> Mix:
    """Find the subsidy rates that do most for an aim without exceeding a budget.

    A grid of ways to divide the budget is tried, and the best is refined with exact derivatives.
    That is a search, not a proof. Of mixes that do equally well, the cheapest is returned.

    Parameters
    ----------
    network : Network
    budget : float
        The most that the government may pay out.
    aim : {"emissions", "returns", "profit", "recycling_rate"}
        Emissions are made small; the others large.
    subsidies : sequence of str
        Those that are free to choose. The others keep their rates, and count towards the budget.
    limits : mapping, optional
        The highest rate allowed, for any of them.
    progress : callable, optional
        Called after each equilibrium solved.
    """
    if aim not in AIMS:
        raise unknown_name("aim", aim, AIMS)
    names, given = tuple(_amounts(dict.fromkeys(subsidies, 1))), _amounts(limits) if limits else {}
    caps, budget = (
        {n: given.get(n, np.inf) for n in names},
        _amounts({"budget": budget}, ("budget",))["budget"],
    )
    network, free, note = network.with_parameters(dict.fromkeys(names, 0)), dict(caps), ""
    if sigma := _exchange_rate(network, names):
        free["beta_m"] += free.pop("beta_d") / sigma
    rates = Rates(network, tuple(free), budget, progress)
    found = _search(rates, np.array(list(free.values())), *AIMS[aim])
    chosen = dict.fromkeys(names, 0.0) | dict(zip(free, found.tolist(), strict=True))
    if sigma and chosen["beta_m"]:
        excess = max(chosen["beta_m"] - caps["beta_m"], 0)
        chosen |= {"beta_m": chosen["beta_m"] - excess, "beta_d": excess * sigma}
        note = (
            f"A rate of 1 in beta_m has the same effect and cost as {sigma:g} in beta_d, so either will do."
        )
    result = Rates(network, names, budget, last=rates.solve(found)).solve(np.array(list(chosen.values())))
    return Mix(aim, budget, chosen, result, rates.solve(0 * found), note)


def solve_for_budget(
    network: Network, budget: float, aim: str, **options: Any
) -> tuple[Mix | None, Equilibrium]:
    """Return the best mix and a solve at its rates with these options; or no mix, and the solve that failed.

    That solve has the usual start, unless this leads to another equilibrium than the search found.
    """
    try:
        mix = best_mix(network, budget, aim, progress=lambda: tell("Trying subsidies"))
    except UnsolvedError as error:
        return None, error.result
    result, found = solve(mix.result.network, **options), mix.result.outcomes
    names = ("outlay", AIMS[aim][0])
    if result.converged and not all(np.isclose(result.outcomes[n], found[n], 1e-3, 1e-3) for n in names):
        result = solve(mix.result.network, start=mix.result, **options)
    return mix, result


def _amounts(given: Mapping[str, Any], known: Sequence[str] = SUBSIDIES) -> dict[str, float]:
    if not given:
        raise InputError("no subsidy is named", f"Choose from {', '.join(known)}")
    amounts = {}
    for name, value in given.items():
        if name not in known:
            raise unknown_name("subsidy", name, known)
        amounts[name] = number(value, Place(key=name))
        if amounts[name] < 0:
            raise InputError(f"{name} is {amounts[name]:g}", "It must be 0 or more")
    return amounts


def _exchange_rate(network: Network, names: Sequence[str]) -> float:
    """Return sigma_h if both betas are free and act only through beta_d + sigma_h beta_m; else 0."""
    betas, sigma = ("beta_m", "beta_d"), network.parameters["sigma_h"]
    in_formulas = any(formula.has(*map(sympy.Symbol, betas)) for formula in network.functions.values())
    return (
        float(np.max(sigma)) if set(betas) <= set(names) and np.ptp(sigma) == 0 and not in_formulas else 0.0
    )


def _search(rates: Rates, caps: Array, outcome: str, sign: int) -> Array:
    scale = max(1.0, abs(rates.solve(np.zeros(len(caps))).outcomes[outcome]))

    def score(at: Array) -> float:
        return sign * rates.solve(at).outcomes[outcome] / scale

    alone = np.array([rates.affordable(unit, caps).sum() for unit in np.eye(len(caps))])
    grid = [
        shares for shares in itertools.product(range(PARTS + 1), repeat=len(caps)) if sum(shares) == PARTS
    ]
    full = [rates.affordable(alone * shares / PARTS, caps) for shares in grid]
    candidates = [0 * alone, *full, *(point / 2 for point in full)]
    with suppress(SolveError):  # a kink or a jump ends the refinement, and the grid's best stands
        candidates.append(_refine(rates, max(candidates, key=score), alone, caps, outcome, sign / scale))
    goal = max(map(score, candidates)) - 1e-9
    best = [
        rates.trimmed(point, lambda at: score(at) >= goal) for point in candidates if score(point) >= goal
    ]
    return min(
        best, key=lambda at: (round(rates.outlay(at) / max(rates.budget, 1e-9), 6), np.count_nonzero(at))
    )


def _refine(rates: Rates, start: Array, alone: Array, caps: Array, outcome: str, weight: float) -> Array:
    from scipy.optimize import minimize

    unit, budget = np.where(alone > 0, alone, 1), max(rates.budget, 1e-9)
    slopes: dict[bytes, list[dict[str, float]]] = {}

    def gradient(u: Array, name: str) -> Array:
        if u.tobytes() not in slopes:
            slopes[u.tobytes()] = [derivative(rates.solve(u * unit), each).outcomes for each in rates.names]
        return unit * [each[name] for each in slopes[u.tobytes()]]

    within = {
        "type": "ineq",
        "fun": lambda u: 1 - rates.outlay(u * unit) / budget,
        "jac": lambda u: -gradient(u, "outlay") / budget,
    }
    weight /= max(abs(weight) * np.abs(gradient(start / unit, outcome)).max(), 1e-6)
    found = minimize(
        lambda u: -weight * rates.solve(u * unit).outcomes[outcome],
        start / unit,
        jac=lambda u: -weight * gradient(u, outcome),
        bounds=[(0, top) for top in np.minimum(caps, 4 * alone) / unit],
        constraints=within,
        method="SLSQP",
        options={"ftol": 1e-11, "maxiter": 40},
    )
    point = np.where(found.x > 1e-7, found.x, 0) * unit
    return rates.affordable(point, np.minimum(point, caps))
