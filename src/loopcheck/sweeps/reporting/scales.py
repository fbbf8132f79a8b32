"""How a column of results is laid along an axis or turned into colours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axis import Axis

from loopcheck import style

PALETTE = tuple(colour for colour in style.COLOURS if colour != style.GREY)
TICKS, BINS = 9, 12


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "if"


def numbers(column: pd.Series) -> np.ndarray:
    """The column as floats, with NaN for what cannot be drawn."""
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.abs(values) < 1e300, values, np.nan)


def is_measured(column: pd.Series) -> bool:
    """Say whether every value of a parameter has a place on a numeric axis."""
    return is_number(column) and not np.isnan(numbers(column)).any()


def short(value: Any, width: int = 28) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split()) or "(blank)"
    return style.label(text, width, 1)


def title(name: Any) -> str:
    return style.label(name, 40)


def levels(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Number a parameter's values: numbers in order of size, and others as they were written."""
    codes, found = pd.factorize(column, sort=is_number(column), use_na_sentinel=False)
    return codes, list(found)


def classes(column: pd.Series, ok: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Number an outcome's commonest values, pooling the rest. A failed point gets -1."""
    text = column.astype(object).map(str)
    ranked = list(text[ok].value_counts(sort=False).sort_values(ascending=False, kind="stable").index)
    kept = sorted(ranked if len(ranked) <= len(PALETTE) else ranked[: len(PALETTE) - 1])
    codes = text.map({name: code for code, name in enumerate(kept)}).fillna(len(kept)).to_numpy(dtype=int)
    others = [f"{len(ranked) - len(kept):,} others"] if len(ranked) > len(kept) else []
    return np.where(ok, codes, -1), [*(short(name, 40) for name in kept), *others]


def name_ticks(axis: Axis, names: Sequence[Any]) -> None:
    """Label the positions 0, 1, ... with `names`, thinned and tilted so that none overlap."""
    at = range(0, len(names), -(-len(names) // TICKS))
    labels = [short(names[index], 16) for index in at]
    room = 70 * axis.axes.get_position().width  # in letters
    tilted = axis is axis.axes.xaxis and len(labels) * (max(map(len, labels)) + 1) > room
    axis.set_ticks(at, labels)
    for label in axis.get_ticklabels() if tilted else ():
        label.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")


def place(axis: Axis, column: pd.Series) -> np.ndarray:
    """Set an axis up for a parameter, and return each point's position on it."""
    axis.set_label_text(title(column.name))
    if not is_measured(column):
        codes, names = levels(column)
        name_ticks(axis, names)
        return codes.astype(float)
    values = numbers(column)
    low, middle, high = np.quantile(np.unique(values), [0, 0.5, 1])
    if low > 0 and high >= 100 * low and middle < 0.2 * high:
        (axis.axes.set_xscale if axis is axis.axes.xaxis else axis.axes.set_yscale)("log")
    return values


def binned(positions: np.ndarray) -> np.ndarray:
    """Replace each position by the mean of its bin, if there are too many to tell apart."""
    values = pd.Series(positions)
    if values.nunique() <= max(BINS, len(values) // 10):
        return positions
    bins = pd.qcut(values, int(np.clip(len(values) // 10, 2, BINS)), duplicates="drop")
    return values.groupby(bins, observed=True).transform("mean").to_numpy()
