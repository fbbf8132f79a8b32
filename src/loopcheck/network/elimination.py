"""The Newton step, using the network's structure.

A link's flows depend only on the prices at its two ends, so they are eliminated first, link by
link. Then each market's three unknowns go. What is left is one dense system, the core, with four
unknowns a manufacturer, two a retailer and one for each total().
"""

from __future__ import annotations

from typing import Any

import numpy as np

from loopcheck.network.numeric import parameter
from loopcheck.network.system import SUMMED, System
from loopcheck.vi.linear import dense_solver
from loopcheck.vi.problem import Array

_MARKET = ("p_d_n", "p_d_r", "lambda5")


def pair_inverse(nn: Any, nr: Any, rr: Any, shift_n: Any, shift_r: Any) -> tuple[Any, Any, Any]:
    """Invert each link's symmetric 2 x 2 block, which is singular when its cost depends on q_n + q_r."""
    ridge = 2e-10 * np.abs(nr)
    shift_n, shift_r = shift_n + ridge, shift_r + ridge
    scale = 1 / ((nn * rr - nr * nr) + shift_n * (rr + shift_r) + nn * shift_r)
    return (rr + shift_r) * scale, -nr * scale, (nn + shift_n) * scale


class Elimination:
    """Solves (J + diag(shift)) v = b at one point, for as many b as are asked."""

    def __init__(self, system: System, x: Array, shift: Array) -> None:
        self.system, self.slopes = system, system.slopes(x)
        self.sigma = parameter(system.network, "sigma_h", "m")
        shifts, markets = system.unpack(shift), system.network.size[2]
        self.first = system.slices["lambda4"].stop
        self.at = {**system.slices} | {
            name: slice(self.first + i, self.first + i + 1) for i, name in enumerate(system.total_axes)
        }
        order = self.first + len(system.total_axes)
        self.core = np.diag(np.concatenate([shift[: self.first], np.ones(order - self.first)]))
        self.local = np.zeros((3, 3, markets))  # each market's own block
        self.local[[0, 1, 2], [0, 1, 2]] = [shifts[name].ravel() for name in _MARKET]
        # How each core unknown enters each market's rows, and each market unknown each core row.
        self.into_markets, self.from_markets = np.zeros((2, 3, order, markets))
        self.wholesale, self.retail = (self._inverse(link, shifts) for link in ("q_ms", "q_sd"))
        self.returns = 1 / (self.slopes["q_md", "q_md"] + shifts["q_md"])
        self._add_wholesale()
        self._add_retail()
        self._add_returns()
        self._add_members()
        self._eliminate_markets()

    def _inverse(self, link: str, shifts: dict[str, Any]) -> tuple[Any, Any, Any]:
        new, remade = f"{link}_n", f"{link}_r"
        slopes = self.slopes[new, new], self.slopes[new, remade], self.slopes[remade, remade]
        return pair_inverse(*slopes, shifts[new], shifts[remade])

    def _diagonal(self, row: str, column: str, values: Any) -> None:
        block = self.core[self.at[row], self.at[column]]
        np.einsum("ii->i", block)[:] += np.ravel(values)

    def _add_wholesale(self) -> None:
        nn, nr, rr = (block[:, :, 0] for block in self.wholesale)
        makers, sellers = ("lambda1", "lambda2"), ("lambda3", "lambda4")
        for (i, j), block in {(0, 0): nn, (0, 1): nr, (1, 0): nr, (1, 1): rr}.items():
            self._diagonal(makers[i], makers[j], block.sum(1))
            self._diagonal(sellers[i], sellers[j], block.sum(0))
            self.core[self.at[makers[i]], self.at[sellers[j]]] -= block
            self.core[self.at[sellers[j]], self.at[makers[i]]] -= block.T

    def _add_retail(self) -> None:
        nn, nr, rr = (block[0] for block in self.retail)
        for i, (seller, new, remade) in enumerate((("lambda3", nn, nr), ("lambda4", nr, rr))):
            self._diagonal(seller, "lambda3", new.sum(1))
            self._diagonal(seller, "lambda4", remade.sum(1))
            for j, block in enumerate((new, remade, new + remade)):
                self.into_markets[j, self.at[seller]] = self.from_markets[j, self.at[seller]] = -block
                self.local[[i, 2], j] += block.sum(0)

    def _add_returns(self) -> None:
        slopes, inverse = self.slopes, self.returns
        totals = [name for name, axes in self.system.total_axes.items() if axes == "md"]
        self.columns = {"e": slopes["q_md", "e"], "lambda2": -self.sigma} | {
            t: slopes["q_md", t] for t in totals
        }
        self.rows = {"e": slopes["e", "q_md"], "lambda2": self.sigma} | {
            t: -slopes[t, "q_md"] for t in totals
        }
        self.local[2, 2] += inverse.sum((0, 1))
        for name, entry in self.columns.items():
            block = (inverse * entry)[:, 0]
            self.into_markets[2, self.at[name]] += block.sum(0) if name in totals else block
        for name, entry in self.rows.items():
            block = (entry * inverse)[:, 0]
            self.from_markets[2, self.at[name]] -= block.sum(0) if name in totals else block
            for other, factor in self.columns.items():
                by_maker = -(block[:, None] * factor).sum((1, 2))
                if name in totals or other in totals:
                    target = self.core[self.at[name], self.at[other]]
                    target += (
                        by_maker.sum()
                        if name in totals and other in totals
                        else by_maker.reshape(target.shape)
                    )
                else:
                    self._diagonal(name, other, by_maker)

    def _add_members(self) -> None:
        slopes, totals = self.slopes, self.system.total_axes
        for pair in (("q_m", "q_m"), ("q_m", "e"), ("e", "q_m"), ("e", "e")):
            self._diagonal(*pair, slopes[pair])
        self._diagonal("q_m", "lambda1", -1)
        self._diagonal("lambda1", "q_m", 1)
        for i, price in enumerate(SUMMED["d"]):
            for j, other in enumerate(SUMMED["d"]):
                self.local[i, j] += np.ravel(slopes[price, other])
            for total in (name for name, axes in totals.items() if axes == "d"):
                self.into_markets[i, self.at[total]] += np.ravel(slopes[price, total])
                self.from_markets[i, self.at[total]] -= np.ravel(slopes[total, price])
        for (outer, inner), entry in slopes.items():
            if outer in totals and inner in totals:
                members = np.ones(self.system.shapes[SUMMED[totals[outer]][0]])
                self._diagonal(outer, inner, -(entry * members).sum())

    def _eliminate_markets(self) -> None:
        """Factorise each market's block as L U, in place, and take its three unknowns out of the core.

        An explicit inverse would lose every digit where a link's cost is linear, as the block is then huge.
        """
        local, into, out = self.local, self.into_markets, self.from_markets
        # A manufacturer meets a market only through lambda5, so the prices' rows and columns start later.
        self.met = [slice(self.at[name].start, None) for name in ("lambda3", "lambda3", "e")]
        for j, met in enumerate(self.met):
            out[j, met] /= local[j, j]
            for i in range(j + 1, 3):
                local[i, j] /= local[j, j]
                local[i, j + 1 :] -= local[i, j] * local[j, j + 1 :]
                into[i, met] -= local[i, j] * into[j, met]
                out[i, met] -= local[j, i] * out[j, met]
            self.core[met, met] -= out[j, met] @ into[j, met].T
        self.solve_core = dense_solver(self.core)

    def _solve_members(self, core: Array, markets: Array) -> tuple[Array, Array]:
        """Return the core's unknowns and the markets', from their right-hand sides with the links gone."""
        for j, met in enumerate(self.met):
            markets[j + 1 :] -= self.local[j + 1 :, j] * markets[j]
            core[met] -= self.from_markets[j, met] @ markets[j]
        core = self.solve_core(core)
        for j, met in reversed(list(enumerate(self.met))):
            markets[j] = (markets[j] - core[met] @ self.into_markets[j, met]) / self.local[j, j]
            markets[:j] -= self.local[:j, j] * markets[j]
        return core, markets

    def __call__(self, right: Array) -> Array:
        system, at, given = self.system, self.at, self.system.unpack(right)
        whole_n, whole_r = _times(self.wholesale, given["q_ms_n"], given["q_ms_r"])
        retail_n, retail_r = _times(self.retail, given["q_sd_n"], given["q_sd_r"])
        back = self.returns * given["q_md"]
        sold_n, sold_r = retail_n.sum((0, 1)), retail_r.sum((0, 1))
        markets = np.array([given[name].ravel() for name in _MARKET])
        markets -= [sold_n, sold_r, sold_n + sold_r - back.sum((0, 1))]
        core = np.concatenate([right[: self.first], np.zeros(len(system.total_axes))])
        core[at["lambda1"]] += whole_n.sum((1, 2))
        core[at["lambda2"]] += whole_r.sum((1, 2))
        core[at["lambda3"]] += retail_n.sum((0, 2)) - whole_n.sum((0, 2))
        core[at["lambda4"]] += retail_r.sum((0, 2)) - whole_r.sum((0, 2))
        for name, entry in self.rows.items():
            core[at[name]] -= (entry * back).sum(None if name in system.total_axes else (1, 2))
        core, markets = self._solve_members(core, markets)
        result = np.empty_like(right)
        result[: self.first] = core[: self.first]
        result[self.first : at["lambda5"].stop] = markets.ravel()
        v = system.unpack(result) | {name: core[at[name]] for name in system.total_axes}
        v["q_ms_n"][:], v["q_ms_r"][:] = _times(
            self.wholesale,
            given["q_ms_n"] - (v["lambda1"] - v["lambda3"]),
            given["q_ms_r"] - (v["lambda2"] - v["lambda4"]),
        )
        v["q_sd_n"][:], v["q_sd_r"][:] = _times(
            self.retail,
            given["q_sd_n"] - (v["lambda3"] - (v["p_d_n"] + v["lambda5"])),
            given["q_sd_r"] - (v["lambda4"] - (v["p_d_r"] + v["lambda5"])),
        )
        pull = sum(entry * v[name] for name, entry in self.columns.items()) + v["lambda5"]
        v["q_md"][:] = self.returns * (given["q_md"] - pull)
        return result


def _times(inverse: tuple[Any, Any, Any], new: Any, remade: Any) -> tuple[Any, Any]:
    nn, nr, rr = inverse
    return nn * new + nr * remade, nr * new + rr * remade
