"""Equilibria as a function of some subsidies' rates, each solved once and started from the last."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from loopcheck.errors import InputError, SolveError
from loopcheck.network.solving.equilibrium import Equilibrium, solve
from loopcheck.network.stating.model import Network
from loopcheck.vi.problem import Array

HIGHEST = 1e7  # times the first guess: a rate past this is taken never to spend the budget
KEPT_VALUES = 5_000_000  # variables of earlier equilibria kept in memory


class UnsolvedError(SolveError):
    """A search met rates at which no equilibrium was found; `result` is that solve."""

    def __init__(self, result: Equilibrium, rates: dict[str, float]) -> None:
        at = ", ".join(f"{name} = {rate:g}" for name, rate in rates.items())
        self.result = replace(result, reason=f"The search for subsidies stopped at {at}. {result.reason}")
        super().__init__(f"Not converged. {self.result.reason}")

    def __reduce__(self) -> tuple[Any, ...]:
        return SolveError, self.args


class Rates:
    """Solves a network at any rates of the subsidies in `names`."""

    def __init__(
        self,
        network: Network,
        names: tuple[str, ...],
        budget: float,
        progress: Callable[[], None] | None = None,
        last: Equilibrium | None = None,
    ) -> None:
        self.network, self.names, self.budget, self.progress, self.last = (
            network,
            names,
            budget,
            progress,
            last,
        )
        self.solved: dict[tuple[float, ...], Equilibrium] = {}

    def solve(self, rates: Array) -> Equilibrium:
        key = tuple(np.maximum(rates, 0).tolist())
        if key not in self.solved:
            named = dict(zip(self.names, key, strict=True))
            result = solve(self.network.with_parameters(named), start=self.last)
            if not result.converged:
                raise UnsolvedError(result, named)
            self.last = self.solved[key] = result
            if len(self.solved) > max(2, KEPT_VALUES // self.last.x.size):
                del self.solved[next(iter(self.solved))]
            if self.progress is not None:
                self.progress()
        return self.solved[key]

    def outlay(self, rates: Array) -> float:
        return self.solve(rates).outcomes["outlay"]

    def affordable(self, direction: Array, caps: Array | float = np.inf) -> Array:
        """Scale up `direction`, holding each rate at its cap, until the budget is spent; never past it."""
        from scipy.optimize import brentq

        if (fixed := self.outlay(0 * direction)) > self.budget + 1e-9:
            cause = f"the other subsidies already cost {fixed:g}, more than the budget of {self.budget:g}"
            raise InputError(cause, "Raise the budget or lower their rates")
        best = 0.0

        def excess(scale: float) -> float:
            nonlocal best
            over = self.outlay(np.minimum(scale * direction, caps)) - self.budget
            if over <= 0:
                best = max(best, scale)
            return 0.0 if -1e-11 * self.budget <= over <= 0 else over

        low, high = 0.0, 1.0
        while fixed < self.budget and high < HIGHEST:
            if excess(high) >= 0:
                brentq(excess, low, high, xtol=1e-14, rtol=1e-12)
                break
            low, high = high, 4 * high
        rates = np.minimum(best * direction, caps)
        return rates if self.outlay(rates) > fixed else 0 * direction

    def trimmed(self, rates: Array, good: Callable[[Array], bool]) -> Array:
        """Scale `rates` down for as long as they stay good."""
        if not rates.any() or not good(0.999 * rates):
            return rates
        low, high = 0.0, 0.999
        for _ in range(30):
            middle = (low + high) / 2
            low, high = (low, middle) if good(middle * rates) else (middle, high)
        return high * rates
