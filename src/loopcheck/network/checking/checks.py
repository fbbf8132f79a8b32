"""How far an equilibrium can be trusted: monotonicity, uniqueness and deviations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from loopcheck import vi
from loopcheck.network.checking.deviation import deviations
from loopcheck.network.system import SUMMED, System
from loopcheck.vi.local import free_variables
from loopcheck.vi.problem import Array, Point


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
        ``none`` is proved, because each manufacturer's problem is concave. The others come from a
        search over its emissions cut; ``inconclusive`` means that part of the search failed.
    """

    gains: tuple[float, ...]
    deviation: str

    def sentences(self) -> list[str]:
        """Return the findings in plain words."""
        said = super().sentences()
        if self.not_unique == ("q_ms_n", "q_ms_r"):
            said[1] += (
                " Wholesale flows can be rearranged without changing any member's totals;"
                " each link's share of new products is shown as close to the overall share as it can be."
            )
        best = int(np.argmax(self.gains))
        deviation = {
            "none": "No manufacturer gains by deviating alone: each one's problem is concave.",
            "none-found": "A search found no manufacturer that gains by deviating alone.",
            "profitable": f"Manufacturer {best + 1} gains at least {self.gains[best]:.4g} by deviating alone,"
            " so this point meets the first-order conditions but is not a Nash equilibrium.",
            "inconclusive": "The search for a profitable deviation did not converge.",
        }
        return [*said, deviation[self.deviation]]


def check(
    system: System, problem: vi.Problem, point: Point, tolerance: float, values: dict[str, Any]
) -> Checks:
    """Run the three checks at an equilibrium."""
    free = free_variables(problem, point, tolerance)
    names = tuple(name for name, part in system.slices.items() if free[part].any())
    with np.errstate(all="ignore"):
        monotone, found = is_monotone(system, problem.inside(point.x)), deviations(system, values)
    return Checks(monotone, names, tuple(found.gains.tolist()), found.verdict)


def is_monotone(system: System, x: Array) -> bool:
    """Test the symmetric part of the Jacobian, without forming it.

    The constraints' entries cancel in it, which leaves four independent blocks: wholesale links,
    retail links, market prices, and the manufacturers' production, returns and cuts.
    """
    slopes = system.slopes(x)
    if not all(np.isfinite(entry).all() for entry in slopes.values()):
        return False
    for link in ("q_ms", "q_sd"):
        new, remade = f"{link}_n", f"{link}_r"
        if not _convex_pair(slopes[new, new], slopes[new, remade], slopes[remade, remade]):
            return False
    return _negatives_in_prices(system, slopes) == 0 and _negatives_in_making(system, slopes) == 0


def _convex_pair(nn: Any, nr: Any, rr: Any) -> bool:
    return bool(np.all((_lifted(nn) > 0) & (_lifted(nn) * _lifted(rr) > nr * nr)))


def _lifted(diagonal: Any) -> Any:
    """Raise a diagonal by enough to make a zero eigenvalue count as positive."""
    return diagonal + 1e-9 * np.abs(diagonal) + 1e-11


def _low_rank(system: System, slopes: dict[tuple[str, str], Any], axes: str) -> tuple[Array, Array]:
    """Return W and C with the totals' share of the symmetric part equal to W' C^-1 W."""
    totals = [name for name, own in system.total_axes.items() if own == axes]
    ones = np.ones(system.shapes[SUMMED[axes][0]])
    effects, gradients = [], dict[str, Array]()
    for total in totals:
        effects.append(np.array([(slopes[name, total] * ones).ravel() for name in SUMMED[axes]]))
        gradient = np.array([(slopes[total, name] * ones).ravel() for name in SUMMED[axes]])
        gradients[total] = gradient + sum(
            (slopes[total, inner] * ones).sum() * gradients[inner]
            for inner in totals
            if (total, inner) in slopes
        )
    factors = np.array([*effects, *gradients.values()]).reshape(2 * len(totals), len(SUMMED[axes]), ones.size)
    return factors, 2 * np.roll(np.eye(2 * len(totals)), len(totals), axis=1)


def _negatives(matrix: Array) -> int:
    scale = 1 / np.sqrt(np.maximum(np.abs(matrix).max(axis=1, initial=0), 1e-300))
    return int((np.linalg.eigvalsh(matrix * scale * scale[:, None]) < 0).sum())


def _negatives_in_prices(system: System, slopes: dict[tuple[str, str], Any]) -> int:
    """Count negative eigenvalues by Haynsworth's rule: the blocks', then their Schur complement's."""
    factors, coupling = _low_rank(system, slopes, "d")
    blocks = np.empty((system.network.size[2], 2, 2))
    blocks[:, 0, 0], blocks[:, 1, 1] = (np.ravel(_lifted(slopes[name, name])) for name in SUMMED["d"])
    blocks[:, 0, 1] = blocks[:, 1, 0] = np.ravel(slopes["p_d_n", "p_d_r"] + slopes["p_d_r", "p_d_n"]) / 2
    eigenvalues, vectors = np.linalg.eigh(blocks)
    turned = np.einsum("kid,dij->kdj", factors, vectors).reshape(len(factors), eigenvalues.size)
    schur = -coupling - (turned / eigenvalues.ravel()) @ turned.T
    return int((eigenvalues < 0).sum()) + _negatives(schur) - len(coupling) // 2


def _negatives_in_making(system: System, slopes: dict[tuple[str, str], Any]) -> int:
    factors, coupling = _low_rank(system, slopes, "md")
    makers, links = np.ones(system.shapes["q_m"]), np.ones(system.shapes["q_md"])
    making, remaking = _lifted(slopes["q_m", "q_m"]) * makers, _lifted(slopes["q_md", "q_md"]) * links
    with_made, with_remade = ((slopes["e", name] + slopes[name, "e"]) / 2 for name in ("q_m", "q_md"))
    cuts = (
        _lifted(slopes["e", "e"]) - with_made**2 / making - (with_remade**2 / remaking).sum(2, keepdims=True)
    )
    across = -(factors.reshape(len(factors), *links.shape) * with_remade / remaking).sum((2, 3))
    corner = -coupling - (factors[:, 0] / remaking.ravel()) @ factors[:, 0].T
    schur = corner - (across / cuts.ravel()) @ across.T
    own = sum(int((diagonal < 0).sum()) for diagonal in (making, remaking, cuts))
    return own + _negatives(schur) - len(coupling) // 2
