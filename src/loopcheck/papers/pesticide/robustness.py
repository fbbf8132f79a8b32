"""How the choice of sites moves with the inputs that the paper does not publish."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from loopcheck import style
from loopcheck.errors import InputError, SolveError
from loopcheck.papers.pesticide.printed import TIERS
from loopcheck.papers.pesticide.study import Study

Chosen = Mapping[str, Sequence[str]]
BUILT = TIERS[:-1]


def redraw(study: Study, count: int) -> pd.DataFrame:
    """Solve the `count` districts after the study's own. The columns follow those of a siting sweep."""
    if count < 1:
        raise InputError(f"there are {count} districts", "Give 1 or more")
    rows = []
    for seed in range(study.seed + 1, study.seed + 1 + count):
        siting = replace(study, seed=seed).siting
        plan = siting.cheapest
        senders = plan.flows.query("from_tier == 'source'")["from"]
        rows.append(
            {"seed": seed, **{f"open_{tier}": ", ".join(plan.open[tier]) for tier in BUILT}}
            | {"split_sources": senders[senders.duplicated()].nunique(), "cost": plan.cost}
            | {"printed sites' excess": siting.excess}
        )
    return pd.DataFrame(rows)


def _open(results: pd.DataFrame, tier: str) -> pd.Series:
    return results[f"open_{tier}"].str.split(", ").map(frozenset)


def conclusions(results: pd.DataFrame, chosen: Chosen) -> pd.Series:
    """Return the share of `results` in which each feature of the printed plan holds."""
    if results["cost"].isna().any():
        raise SolveError("A point of the sweep has no plan, so its shares would mislead.")
    held = {"No area's waste is split": results["split_sources"] == 0}
    for tier in BUILT:
        count = len(chosen[tier])
        held[f"{count} {tier} centre{'s' * (count > 1)}"] = _open(results, tier).map(len) == count
    same = {tier: _open(results, tier) == frozenset(chosen[tier]) for tier in BUILT}
    held |= {f"{tier.capitalize()} at {' '.join(sorted(chosen[tier]))}": same[tier] for tier in BUILT}
    held["All the printed sites"] = pd.DataFrame(same).all(axis=1)
    return pd.DataFrame(held).astype(float).mean()


def frequencies(results: pd.DataFrame, areas: Sequence[str]) -> pd.DataFrame:
    """Return the share of `results` in which each area (column) gets a site of each tier (row)."""
    shares = [
        [np.mean([area in sites for sites in _open(results, tier)]) for area in areas] for tier in BUILT
    ]
    return pd.DataFrame(shares, index=list(BUILT), columns=list(areas))


def plot_conclusions(shares: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw two columns of `conclusions` as pairs of bars."""
    ax = style.axes(ax, size=(6.6, 4.4))
    rows = np.arange(len(shares))
    for name, shift, colour, hatch in zip(
        shares, (-0.2, 0.2), (style.BLUE, style.ORANGE), ("", "//"), strict=True
    ):
        bars = ax.barh(
            rows + shift, 100 * shares[name], 0.38, color=colour, hatch=hatch, ec="white", label=name
        )
        ax.bar_label(bars, fmt="%.0f", padding=3, size=9)
    ax.set_yticks(rows, shares.index)
    ax.set(xlim=(0, 106), ylim=(len(rows) - 0.4, -0.6), xlabel="Cases in which it holds (%)")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax


def plot_frequencies(shares: pd.DataFrame, chosen: Chosen, ax: Axes | None = None) -> Axes:
    """Draw `frequencies` as a grid, with a frame round each printed site."""
    ax = style.axes(ax, size=(5.6, 2.1))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares.to_numpy()):
        ax.text(
            column,
            row,
            f"{100 * share:.0f}",
            ha="center",
            va="center",
            color="white" if share > 0.55 else style.INK,
        )
        if shares.columns[column] in chosen[shares.index[row]]:
            ax.add_patch(Rectangle((column - 0.44, row - 0.44), 0.88, 0.88, fill=False, ec=style.RED, lw=2))
    ax.set_xticks(range(shares.shape[1]), shares.columns)
    ax.set_yticks(range(len(shares)), shares.index)
    ax.set(xlabel="Area", title="Districts in which the site is chosen (%)")
    return ax
