"""The weights of one comparison matrix, and how consistent it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from loopcheck.anp.solving import repairs
from loopcheck.anp.solving.perron import priority_vector
from loopcheck.anp.stating.comparisons import (
    Comparisons,
    as_square,
    check_connected,
    comparisons_of,
    geometric_mean,
    parts,
)
from loopcheck.anp.stating.random_index import CR_LIMIT, DEFAULT_TABLE, consistency_ratio, look_up
from loopcheck.errors import InputError

CONSISTENCY = ["respondent", "items", "missing", "lambda_max", "cr", "consistent"]
CHANGES = list(repairs.Change._fields)


def ranks(values: Any) -> np.ndarray:
    """Return 1 for the largest value, and the same rank for ties."""
    return pd.Series(values).round(11).rank(method="min", ascending=False).to_numpy(dtype=int)


@dataclass(frozen=True, eq=False)
class Weights:
    """What `ahp` returns.

    Attributes
    ----------
    comparisons : Comparisons
        The judgments weighed; for several respondents, their geometric mean.
    vector : numpy.ndarray
        The principal eigenvector, summing to 1.
    lambda_max : float
        Its eigenvalue.
    table : str
        The random-index table asked for.
    respondents : mapping
        Each respondent's own `Weights`, or None if their judgments alone do not connect.
    """

    comparisons: Comparisons
    vector: np.ndarray
    lambda_max: float
    table: str = DEFAULT_TABLE
    respondents: Mapping[str, Weights | None] = field(default_factory=dict)

    @property
    def weights(self) -> dict[str, float]:
        """Each item's weight."""
        return dict(zip(self.comparisons.items, self.vector.tolist(), strict=True))

    @property
    def random_index(self) -> str:
        """The name of the random index's table, or "alonso-lamata" past its 15 items."""
        return look_up(len(self.vector), self.table)[1]

    @property
    def ci(self) -> float:
        """The consistency index, (lambda_max - n) / (n - 1)."""
        return self.cr * look_up(len(self.vector), self.table)[0]

    @property
    def cr(self) -> float:
        """The consistency ratio, CI / RI."""
        return consistency_ratio(self.lambda_max, len(self.vector), self.table)

    @property
    def consistent(self) -> bool:
        """Whether CR is under 0.1."""
        return self.cr < CR_LIMIT

    def consistency(self) -> pd.DataFrame:
        """Return the CR of the matrix weighed, whose `respondent` is "", and then of each respondent."""
        return pd.DataFrame(consistency_rows(self), columns=CONSISTENCY)

    def suspects(self, most: int = 3) -> pd.DataFrame:
        """Return the judgments that hurt most, each with its best value and the CR if it alone changes."""
        return pd.DataFrame(repairs.suspects(self.comparisons, self.table)[:most], columns=CHANGES)

    def repairs(self) -> pd.DataFrame:
        """Return changes to make in turn until CR is under 0.1: none if it is, and at most 30."""
        return pd.DataFrame(repairs.repairs(self.comparisons, self.table), columns=CHANGES)

    def advice(self) -> pd.DataFrame:
        """Return what to reconsider, for the matrix weighed and each respondent whose CR is 0.1 or more.

        `kind` is "alone" for the `suspects`, and "step 1", "step 2", ... for the `repairs` if one
        change is not enough.
        """
        return pd.DataFrame(advice_rows(self), columns=["respondent", "kind", *CHANGES])

    def to_frame(self) -> pd.DataFrame:
        """Return each item's weight and rank."""
        items = list(self.comparisons.items)
        return pd.DataFrame({"item": items, "weight": self.vector, "rank": ranks(self.vector)})

    def to_dict(self) -> dict[str, Any]:
        """Return its part of what ``loopcheck ahp --json`` prints."""
        keys = ("weights", "lambda_max", "ci", "cr", "random_index", "consistent")
        return {key: getattr(self, key) for key in keys} | {
            "missing": self.comparisons.missing,
            "respondents": consistency_rows(self)[1:],
            "advice": advice_rows(self),
        }

    def __repr__(self) -> str:
        return f"{self.to_frame().to_string(index=False)}\nCR {self.cr:.3f} ({self.random_index})"

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, float_format="{:.4f}".format)
        return f"{table}<p>CR {self.cr:.3f} ({self.random_index})</p>"


def _everyone(weights: Weights) -> list[tuple[str, Weights | None]]:
    """Return the pooled weights under the name "", then each respondent's. A sole respondent is the pool."""
    if len(weights.respondents) == 1:
        return [(next(iter(weights.respondents)), weights)]
    return [("", weights), *weights.respondents.items()]


def consistency_rows(weights: Weights) -> list[dict[str, Any]]:
    """Return the records of `Weights.consistency`."""
    rows = []
    for name, one in _everyone(weights):
        values: tuple[Any, ...] = (None,) * 5
        if one:
            values = (len(one.vector), one.comparisons.missing, one.lambda_max, one.cr, one.consistent)
        rows.append(dict(zip(CONSISTENCY, (name, *values), strict=True)))
    return rows


def advice_rows(weights: Weights) -> list[dict[str, Any]]:
    """Return the records of `Weights.advice`."""
    rows = []
    for name, one in _everyone(weights):
        if one and not one.consistent:
            changes = [("alone", change) for change in repairs.suspects(one.comparisons, one.table)[:3]]
            if len(steps := repairs.repairs(one.comparisons, one.table)) > 1:
                changes += [(f"step {count}", step) for count, step in enumerate(steps, 1)]
            rows += [{"respondent": name, "kind": kind, **change._asdict()} for kind, change in changes]
    return rows


def weigh(pooled: Comparisons, respondents: Mapping[str, Comparisons], table: str) -> Weights:
    """Weigh comparisons that are known to connect."""
    look_up(1, table)
    lambda_max, vector = priority_vector(pooled.matrix)
    each = {
        name: weigh(one, {}, table) if len(parts(one)) == 1 else None for name, one in respondents.items()
    }
    return Weights(pooled, vector, lambda_max, table, each)


def ahp(judgments: Any, items: Sequence[str] | None = None, *, random_index: str = DEFAULT_TABLE) -> Weights:
    """Weigh items by the principal eigenvector of their pairwise comparisons, A w = lambda_max w.

    Parameters
    ----------
    judgments : Comparisons, DataFrame, array or mapping
        A square matrix, in which None or NaN is taken from its mirror cell or else is not judged
        (Harker's method). A mapping gives one matrix for each respondent; they are combined by the
        geometric mean.
    items : sequence of str, optional
        Names for an array's rows. The default is "1", "2", ...
    random_index : {"saaty-2005", "saaty-1980"}

    Raises
    ------
    InputError
        If an entry is not positive, mirror cells contradict each other, or the judgments do not connect.

    Examples
    --------
    >>> round(ahp([[1, 3], [None, 1]], ["cost", "noise"]).weights["cost"], 2)
    0.75
    """

    def checked(one: Any) -> Comparisons:
        return one if isinstance(one, Comparisons) else comparisons_of(as_square(one, items))

    if not isinstance(judgments, Mapping):
        respondents, pooled = {}, checked(judgments)
    elif judgments:
        respondents = {str(name): checked(one) for name, one in judgments.items()}
        pooled = geometric_mean(list(respondents.values()))
    else:
        raise InputError("there are no respondents", "Give at least one matrix")
    check_connected(pooled)
    return weigh(pooled, respondents if len(respondents) > 1 else {}, random_index)
