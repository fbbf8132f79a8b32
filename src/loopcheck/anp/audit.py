"""How far any vector of weights is from meeting the conditions on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from loopcheck.anp.solving.perron import completed
from loopcheck.anp.solving.priorities import Priorities
from loopcheck.anp.solving.supermatrices import absorbing
from loopcheck.anp.solving.weights import Weights
from loopcheck.errors import InputError, unknown_name
from loopcheck.inputs.tabular.tables import Column, read_table

NUMERICAL = 1e-9
COLUMNS = (
    Column("name", aliases=("item", "node")),
    Column("weight", "number", aliases=("priority",)),
    Column("table", required=False),
)


def read_weights(path: str | PathLike[str], title: str) -> tuple[pd.Series, float]:
    """Return the weights that a file gives for one table, and half a unit of their last decimal."""
    table = read_table(path, COLUMNS)
    rows = table.frame[table.frame["table"].isin(["", title])]
    for index in rows.index[rows["name"].duplicated()]:
        remedy = "Keep one or, if there are several tables, name each in a column called table"
        raise InputError(f"'{rows['name'][index]}' has two weights", remedy, table.place(index))
    weights = rows.set_index("name")["weight"]
    decimals = next((n for n in range(2, 10) if np.allclose(weights, weights.round(n), 0, 1e-13)), 10)
    return weights, 0.5 * 10.0**-decimals


def _vector(candidate: Any, names: Sequence[str] | None) -> np.ndarray:
    if isinstance(candidate, Mapping | pd.Series):
        given = dict(candidate)
        for name in given:
            if names is not None and name not in names:
                raise unknown_name("item", name, names)
        candidate = [given[name] for name in names or given if name in given]
    vector = np.array(candidate, dtype=float)
    if vector.ndim != 1 or not len(vector) or not np.isfinite(vector).all():
        raise InputError("the candidate is not a list of finite numbers", "Give one weight for each item")
    if names is not None and len(vector) != len(names):
        raise InputError(
            f"the candidate has {len(vector)} weights for {len(names)} items", "Give one for each"
        )
    return vector


def _operator(model: Weights | Priorities) -> np.ndarray:
    """Return the matrix that leaves the model's weights as they are, but for their scale."""
    if isinstance(model, Weights):
        return completed(model.comparisons.matrix)
    weighted = absorbing(model.weighted.to_numpy(), model.sinks)
    if model.convention != "hierarchy":
        return weighted
    from_goals = weighted[:, weighted.any(axis=0) & ~weighted.any(axis=1)].mean(axis=1)
    fed = model.vector - weighted @ model.vector  # what the goals feed in, to replace what drains out
    return weighted + fed.sum() * from_goals[:, None]


def audit(
    candidate: Any, model: Weights | Priorities | None = None, *, rounding: float = 0.0
) -> pd.DataFrame:
    """List each condition on a vector of weights, and how far a candidate is from meeting it.

    Parameters
    ----------
    candidate : sequence or mapping
        The weights, in the model's order or by name.
    model : Weights or Priorities, optional
        Without it, as when a paper prints weights but no judgments, only signs and the sum are checked.
    rounding : float
        How far each weight may be off: 0.0005 if it is printed to three decimals. Each condition's
        tolerance follows from this.

    Returns
    -------
    DataFrame
        `condition`, `distance`, `tolerance` and `met`.
    """
    names = None if model is None else list(model.weights if isinstance(model, Weights) else model.priorities)
    vector = _vector(candidate, names)
    rows = [
        ("no weight is negative", max(0.0, -vector.min()), 0.0),
        ("the weights sum to 1", abs(vector.sum() - 1), rounding * len(vector)),
    ]
    if model is not None:
        operator = _operator(model)
        step = operator / (operator @ model.vector).sum() - np.eye(len(vector))
        residual = abs(step @ vector).max(), rounding * abs(step).sum(axis=1).max()
        rows.append(("one more step leaves them unchanged", *residual))
        rows.append(("they equal the model's weights", abs(vector - model.vector).max(), rounding))
    frame = pd.DataFrame(rows, columns=["condition", "distance", "tolerance"])
    frame["tolerance"] += NUMERICAL
    return frame.assign(met=frame["distance"] <= frame["tolerance"])
