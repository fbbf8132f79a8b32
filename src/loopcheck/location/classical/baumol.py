"""Depots with economies of scale: the Baumol-Wolfe heuristic, and the true optimum to judge it by."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from loopcheck.errors import InputError
from loopcheck.location.stating.values import Array, matrix, numbers

MOST_ASSIGNMENTS = 20_000_000


@dataclass(frozen=True, eq=False)
class Allocation:
    """An assignment of each source to one depot.

    Attributes
    ----------
    depot : tuple of int
        The index of each source's depot.
    throughput : ndarray
        The amount through each depot.
    transport, storage : float
        The two parts of `cost`.
    history : tuple of Allocation
        The heuristic's rounds in order; the last is this allocation.
    """

    depot: tuple[int, ...]
    throughput: Array
    transport: float
    storage: float
    history: tuple[Allocation, ...] = field(default=(), repr=False)

    @property
    def cost(self) -> float:
        """Transport and storage together."""
        return self.transport + self.storage

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each round, with columns ``round, depots, transport, storage, cost``."""
        rows = [
            (number, int((a.throughput > 0).sum()), a.transport, a.storage, a.cost)
            for number, a in enumerate(self.history or (self,))
        ]
        return pd.DataFrame(rows, columns=["round", "depots", "transport", "storage", "cost"])


def baumol_wolfe(
    supply: ArrayLike, transport: ArrayLike, storage: ArrayLike, *, power: float = 0.5
) -> Allocation:
    """Assign sources to depots by the Baumol-Wolfe heuristic.

    A depot with throughput s costs ``storage * s**power``. Round 0 looks at transport alone. Each later
    round adds each depot's marginal cost, ``power * storage * s**(power - 1)``, to its unit transport costs
    and assigns again, until nothing moves. The cost never rises, but an empty depot's marginal cost is
    infinite, so it never reopens, and the end may be a local optimum only.

    Parameters
    ----------
    supply : array_like, shape (n,)
    transport : array_like, shape (n, m)
        The cost of one unit from each source by way of each depot, with any onward leg.
    storage : array_like, shape (m,)
        Each depot's coefficient.
    power : float
        Above 0, and at most 1.
    """
    amount, unit, scale = _checked(supply, transport, storage, power)
    rounds = [_allocation(unit.argmin(1), amount, unit, scale, power)]
    while True:
        last = rounds[-1]
        with np.errstate(divide="ignore", invalid="ignore"):
            marginal = np.where(scale > 0, power * scale * last.throughput ** (power - 1), 0)
        new = _allocation((unit + marginal).argmin(1), amount, unit, scale, power)
        if new.cost >= last.cost:
            return Allocation(last.depot, last.throughput, last.transport, last.storage, tuple(rounds))
        rounds.append(new)


def best_allocation(
    supply: ArrayLike, transport: ArrayLike, storage: ArrayLike, *, power: float = 0.5
) -> Allocation:
    """Return the true optimum of the problem of `baumol_wolfe`, by trying every assignment.

    The cost is concave, so some optimum splits no source. With n sources and m depots there are ``m**n``
    assignments; more than 20 million (12 sources and 4 depots make 16.8 million) are refused.
    """
    amount, unit, scale = _checked(supply, transport, storage, power)
    n, m = unit.shape
    if m**n > MOST_ASSIGNMENTS or n > 24:
        cause = f"{n} sources and {m} depots are too many to enumerate."
        raise InputError(cause, f"The limits are 24 sources and {MOST_ASSIGNMENTS:,} assignments.")

    def half(sources: NDArray[np.intp]) -> tuple[NDArray[np.intp], Array, Array]:
        choices = np.indices((m,) * len(sources)).reshape(len(sources), m ** len(sources)).T
        loads = np.array([(choices == depot) @ amount[sources] for depot in range(m)])
        return choices, loads, unit[sources, choices] @ amount[sources]

    heads, head_loads, head_costs = half(np.arange(n // 2))
    tails, tail_loads, tail_costs = half(np.arange(n // 2, n))
    least, best = np.inf, (0, 0)
    for i, (load, cost) in enumerate(zip(head_loads.T, head_costs, strict=True)):
        costs = cost + tail_costs + scale @ (tail_loads + load[:, None]) ** power
        if costs.min() < least:
            least, best = costs.min(), (i, int(costs.argmin()))
    return _allocation(np.concatenate([heads[best[0]], tails[best[1]]]), amount, unit, scale, power)


def _checked(
    supply: ArrayLike, transport: ArrayLike, storage: ArrayLike, power: float
) -> tuple[Array, Array, Array]:
    unit = matrix(transport, "transport must be finite: a row for each source and a column for each depot.")
    if not 0 < power <= 1:
        raise InputError(f"power is {power:g}.", "Give a number above 0 and at most 1.")
    return numbers(supply, len(unit), "supply"), unit, numbers(storage, unit.shape[1], "storage")


def _allocation(
    depot: NDArray[np.intp], amount: Array, unit: Array, scale: Array, power: float
) -> Allocation:
    throughput = np.bincount(depot, amount, len(scale)).astype(float)
    transport = float(amount @ unit[np.arange(len(amount)), depot])
    return Allocation(tuple(depot.tolist()), throughput, transport, float(scale @ throughput**power))
