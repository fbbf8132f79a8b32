"""Could a printed table be an equilibrium? Each condition is tested over all that the table leaves open."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.network.checking.intervals import Range, enclose
from loopcheck.network.checking.typed import Source, read_typed
from loopcheck.network.numeric import compiled
from loopcheck.network.stating.model import Network
from loopcheck.network.symbols import LINK_PRICES, QUANTITIES, Variable
from loopcheck.network.system import System

if TYPE_CHECKING:
    import pandas as pd

ROUNDS = 20
REQUIREMENTS = {
    "q_m": "making one more new product does not pay",
    "e": "the emissions cut balances its cost and its subsidy",
    "lambda1": "a manufacturer sells no more new products than it makes",
    "lambda2": "a manufacturer sells no more remanufactured products than it remakes",
    "lambda3": "a retailer sells no more new products than it buys",
    "lambda4": "a retailer sells no more remanufactured products than it buys",
    "lambda5": "a market returns no more than it buys",
    "p_d_n": "the market for new products clears",
    "p_d_r": "the market for remanufactured products clears",
    "q_ms_n": "wholesale trade in new products breaks even at the margin",
    "q_ms_r": "wholesale trade in remanufactured products breaks even at the margin",
    "q_sd_n": "retail trade in new products breaks even at the margin",
    "q_sd_r": "retail trade in remanufactured products breaks even at the margin",
    "q_md": "recycling breaks even at the margin",
} | dict.fromkeys(LINK_PRICES, "the price of a link in use is its seller's marginal cost")


def audit(
    network: Network,
    table: Source,
    *,
    digits: int | None = None,
    tolerance: float = 1e-6,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """List the equilibrium conditions that a typed table breaks.

    A condition is ``broken`` only if no unrounded values, and no values of what the table omits,
    could meet it. If the given values break nothing, what they imply for the missing ones is
    worked out and the test repeated.

    Parameters
    ----------
    network : Network
        With the parameters and reading under which the table was computed.
    table : mapping or path
        For any variables and link prices: one value for all members, or an array with None for
        gaps. Text such as ``"7.8650"`` keeps its trailing zeros. Or a CSV file or workbook with
        columns ``variable``, ``value`` and, for single members, ``i`` and ``j``.
    digits : int, optional
        The decimals that the table was rounded to. By default each value's own.
    tolerance : float
        The residual that the table's solver is allowed.
    encoding : str

    Returns
    -------
    pandas.DataFrame
        A row for each condition: the ``variable`` that it belongs to, its ``members``, the
        ``requirement`` in words, the typed ``value``, the range from ``low`` to ``high`` that the
        condition can take, the least ``violation``, and a ``verdict``: ``broken``, ``holds``
        or ``undecided``.
    """
    import pandas as pd

    values, halves = read_typed(network, table, digits, encoding)
    with np.errstate(all="ignore"):
        state = _State(System(network), values, halves, tolerance)
        for _ in range(ROUNDS):
            # After one contradiction, further inference would only spread the blame.
            if state.anything_broken() or not sum(state.infer(name) for name in state.rows):
                break
        return pd.concat([pd.DataFrame(state.columns(name)) for name in state.rows], ignore_index=True)


class _State:
    """What is known of each quantity: a range for every member."""

    def __init__(
        self, system: System, values: dict[str, Any], halves: dict[str, Any], tolerance: float
    ) -> None:
        self.network, self.values, self.tolerance = system.network, values, tolerance
        prices = {
            n: Variable(n) - f for n, f in system.derivation.prices.items() if np.isfinite(values[n]).any()
        }
        self.rows = system.derivation.conditions | prices
        self.bounds: dict[str, Range] = {
            name: (0.0, cap) for name, cap in system.unpack(system.upper()).items()
        }
        self.bounds |= dict.fromkeys(prices, (-np.inf, np.inf))
        self.ranges = {}
        for name, (lower, upper) in self.bounds.items():
            low, high, missing = (
                values[name] - halves[name],
                values[name] + halves[name],
                np.isnan(values[name]),
            )
            low, high = np.maximum(low, np.minimum(lower, high)), np.minimum(high, np.maximum(upper, low))
            self.ranges[name] = np.where(missing, lower, low), np.where(missing, upper, high)

    def condition(self, name: str) -> Range:
        low, high = enclose(self.rows[name], self.ranges, self.network, QUANTITIES[name].axes)
        binds = self._binds(name)
        return np.where(binds, low, -np.inf), np.where(binds, high, np.inf)

    def _binds(self, name: str) -> Any:
        """A link's price is pinned down only if something flows on it."""
        if name in LINK_PRICES:
            return self.ranges[f"q{name[1:]}"][0] > self.tolerance
        return np.ones(self.values[name].shape, dtype=bool)

    def violation(self, name: str) -> Any:
        """The residual rises with the variable and with its condition, so its range comes from their ends."""
        lower, upper = self.bounds[name]
        least, most = (
            np.fmin(np.fmax(f, x - upper), x - lower)
            for x, f in zip(self.ranges[name], self.condition(name), strict=True)
        )
        return np.maximum(np.maximum(least, -most), 0)

    def anything_broken(self) -> bool:
        return any((self.violation(name) > self.tolerance).any() for name in self.rows)

    def infer(self, name: str) -> bool:
        """Narrow the missing values by one condition, and tell whether any changed."""
        (lower, upper), (low, high), slack = self.bounds[name], self.ranges[name], self.tolerance
        least, most = self.condition(name)
        changed = self._narrow(
            name,
            np.where((most < -slack) & (upper < np.inf), upper - slack, -np.inf),
            np.where((least > slack) & (lower > -np.inf), lower + slack, np.inf),
        )
        floor = np.where(self._binds(name) & ((high < upper - slack) | (upper == np.inf)), -slack, -np.inf)
        ceiling = np.where(self._binds(name) & (low > lower + slack), slack, np.inf)
        axes = QUANTITIES[name].axes
        for symbol in sorted(self.rows[name].atoms(Variable), key=str):
            rest, own = self.rows[name].as_independent(symbol, as_Add=True)
            if not (factor := sympy.factor_terms(own) / symbol).has(Variable):
                weight = compiled(factor, self.network, axes)({})
                rest_low, rest_high = enclose(rest, self.ranges, self.network, axes)
                ends = (floor - rest_high) / weight, (ceiling - rest_low) / weight
                usable = weight != 0
                changed |= self._narrow(
                    symbol.name,
                    np.where(usable, np.minimum(*ends), -np.inf),
                    np.where(usable, np.maximum(*ends), np.inf),
                )
        return changed

    def _narrow(self, name: str, low: Any, high: Any) -> bool:
        old_low, old_high = self.ranges[name]
        shared = tuple(axis for axis in range(3) if old_low.shape[axis] == 1)
        low = np.minimum(np.fmax(np.fmax.reduce(low, shared, keepdims=True), old_low), old_high)
        high = np.maximum(np.fmin(np.fmin.reduce(high, shared, keepdims=True), old_high), low)
        missing = np.isnan(self.values[name])
        self.ranges[name] = np.where(missing, low, old_low), np.where(missing, high, old_high)
        return bool((missing & ((low > old_low + self.tolerance) | (high < old_high - self.tolerance))).any())

    def columns(self, name: str) -> dict[str, Any]:
        axes, (low, high), violation = QUANTITIES[name].axes, self.condition(name), self.violation(name)
        complete = np.isfinite(compiled(self.rows[name], self.network, axes)(self.values))
        settled = np.isfinite(self.values[name]) | ((low <= self.tolerance) & (high >= -self.tolerance))
        verdict = np.where(
            violation > self.tolerance, "broken", np.where(complete & settled, "holds", "undecided")
        )
        members = [",".join(str(i + 1) for i in index) for index in np.ndindex(self.network.shape(axes))]
        arrays = {
            "value": self.values[name],
            "low": low,
            "high": high,
            "violation": violation,
            "verdict": verdict,
        }
        heading = {"variable": name, "members": members, "requirement": REQUIREMENTS[name]}
        return heading | {column: array.ravel() for column, array in arrays.items()}
