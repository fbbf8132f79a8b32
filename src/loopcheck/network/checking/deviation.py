"""Could a manufacturer do better alone, taking the equilibrium's prices as given?

The subsidy theta e q multiplies two of its decisions, so its problem need not be concave, and the
first-order conditions can hold at a plan that is not its best. With e fixed that product is
harmless. So we fix e at several levels and find the best flows for each, for all manufacturers at once.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy

from loopcheck import vi
from loopcheck.network.derivation import EMITTING, Derivation, P
from loopcheck.network.elimination import pair_inverse
from loopcheck.network.numeric import parameter
from loopcheck.network.outcomes import evaluate
from loopcheck.network.symbols import Variable, slope
from loopcheck.network.system import System
from loopcheck.vi.problem import Array, Solver

LEVELS = (0.0, 0.25, 0.5, 0.75, 1.0)  # of the largest cut
REACH = 10  # no flow may pass this many times the network's output
_BEST_CUT = P.theta * EMITTING / P.alpha
_FLOWS = ("q_m", "q_ms_n", "q_ms_r", "q_md")
_OWN = (*_FLOWS, "lambda1", "lambda2")
_PAIRS = (*((name, name) for name in _FLOWS), ("q_ms_n", "q_ms_r"))


class Deviations(NamedTuple):
    gains: Array
    cuts: Array  # each manufacturer's e in its best plan
    verdict: str


def deviations(system: System, values: dict[str, Any]) -> Deviations:
    """Find each manufacturer's best deviation."""
    network = system.network
    if network.reading == "derived" and _concave(system):
        return Deviations(np.zeros(network.size[0]), values["e"].ravel(), "none")
    objective = system.derivation.objectives["manufacturer"]
    top = np.maximum(parameter(network, "e_m", "m"), values["e"])
    paid = np.any(network.parameters["theta"])
    reply = _Reply(system, values)
    plans = [reply.best_flows(level * top) for level in (LEVELS if paid else LEVELS[:1])]
    idle = {name: np.zeros_like(values[name]) for name in _FLOWS}
    now = best = evaluate(system, objective, "m", values)
    cuts = values["e"]
    for plan in ({}, idle, *filter(None, plans)):
        trial = values | plan
        trial["e"] = np.minimum(evaluate(system, _BEST_CUT, "m", trial), top)
        profit = evaluate(system, objective, "m", trial)
        best, cuts = np.fmax(best, profit), np.where(profit > best, trial["e"], cuts)
    turnover = (values["p_ms_n"] * values["q_ms_n"] + values["p_ms_r"] * values["q_ms_r"]).sum((1, 2))
    gain = np.ravel(best - now)
    gain = np.where(gain > 1e-5 + 1e-6 * np.abs(turnover), gain, 0)
    verdict = "profitable" if gain.any() else "none-found" if all(plans) else "inconclusive"
    return Deviations(gain, cuts.ravel(), verdict)


@lru_cache(maxsize=32)
def _curvatures(derivation: Derivation) -> dict[tuple[str, str], sympy.Expr]:
    rows = derivation.tiers["manufacturer"]
    return {(row, column): slope(rows[row], Variable(column)) for row, column in _PAIRS}


def _concave(system: System) -> bool:
    """Tell whether every manufacturer's profit is a concave quadratic in all its decisions."""
    formulas = _curvatures(system.derivation)
    if any(formula.has(Variable) for formula in formulas.values()):
        return False
    making, nn, rr, remaking, nr = (system.compile(formulas[pair], pair[0])({}) for pair in _PAIRS)
    if min(np.min(each) for each in (making, nn, rr, remaking)) < 0 or np.any(
        nr * nr > nn * rr * (1 + 1e-12)
    ):
        return False
    return bool(np.all(cut_curvature(system, making, remaking) >= 0))


def cut_curvature(system: System, making: Any, remaking: Any) -> Any:
    """Return how convex each manufacturer's loss is in e, once its output has adjusted at fixed prices."""
    theta, r, sigma, alpha = (parameter(system.network, n, "m") for n in ("theta", "r", "sigma_h", "alpha"))
    remade = (theta * r * sigma) ** 2 / np.maximum(remaking, 1e-100) * np.ones(system.shapes["q_md"])
    return alpha - theta**2 / np.maximum(making, 1e-100) - _each(remade)


class _Reply:
    """The manufacturers' own conditions at fixed prices and cuts, as a problem of their flows."""

    def __init__(self, system: System, values: dict[str, Any]) -> None:
        self.values, rows = dict(values), system.derivation.tiers["manufacturer"]
        self.rows = [system.compile(rows[name], name) for name in _OWN]
        self.curvatures = [system.compile(f, pair[0]) for pair, f in _curvatures(system.derivation).items()]
        self.domain = [
            margin for cost, flow, margin in system.domain if flow in _FLOWS and cost != "disutility"
        ]
        self.sigma = parameter(system.network, "sigma_h", "m")
        self.shapes = [system.shapes[name] for name in _OWN]
        self.ends = np.cumsum([values[name].size for name in _OWN])[:-1]
        cap = REACH * (1 + values["q_m"].sum() + values["q_md"].sum())
        upper = self._pack([cap if name in _FLOWS else np.inf for name in _OWN])
        self.last = self._pack([values[name] for name in _OWN])
        self.problem = vi.Problem(self._function, np.ones(upper.size), 0, upper, factorise=self._factorise)

    def best_flows(self, cut: Any) -> dict[str, Any] | None:
        self.values["e"] = cut
        solution = vi.solve(self.problem, start=self.last, tolerance=1e-7, max_iterations=100)
        self.last = solution.x
        return self._unpack(solution.x) if solution.converged else None

    def _pack(self, parts: list[Any]) -> Array:
        return np.concatenate(
            [np.broadcast_to(p, shape).ravel() for p, shape in zip(parts, self.shapes, strict=True)]
        )

    def _unpack(self, x: Array) -> dict[str, Any]:
        parts = zip(_OWN, np.split(x, self.ends), self.shapes, strict=True)
        return {name: part.reshape(shape) for name, part, shape in parts}

    def _function(self, x: Array) -> Array:
        values = self.values | self._unpack(x)
        outside = any(np.any(margin(values) < 0) for margin in self.domain)
        return x * np.nan if outside else self._pack([row(values) for row in self.rows])

    def _factorise(self, x: Array, shift: Array) -> Solver:
        values, shifts = self.values | self._unpack(x), self._unpack(shift)
        making, nn, rr, remaking, nr = (curvature(values) for curvature in self.curvatures)
        make, remake = 1 / (making + shifts["q_m"]), 1 / (remaking + shifts["q_md"])
        nn, nr, rr = pair_inverse(nn, nr, rr, shifts["q_ms_n"], shifts["q_ms_r"])
        own = make + shifts["lambda1"], self.sigma**2 * _each(remake) + shifts["lambda2"]
        first, cross, second = pair_inverse(_each(nn), _each(nr), _each(rr), *own)

        def solve(right: Array) -> Array:
            made, new, remade, back, one, two = self._unpack(right).values()
            one = one - make * made + _each(nn * new + nr * remade)
            two = two - self.sigma * _each(remake * back) + _each(nr * new + rr * remade)
            one, two = first * one + cross * two, cross * one + second * two
            new, remade = new - one, remade - two
            links = [nn * new + nr * remade, nr * new + rr * remade, remake * (back + self.sigma * two)]
            return self._pack([make * (made + one), *links, one, two])

        return solve


def _each(links: Array) -> Array:
    """Sum over each manufacturer's links."""
    return links.sum((1, 2), keepdims=True)
