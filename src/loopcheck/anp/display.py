"""Tables of judgments and consistency in the form that people read."""

import math
import re
from collections.abc import Iterable, Sequence

import pandas as pd

from loopcheck.anp.solving.weights import Weights
from loopcheck.inputs.parameters import normal_name


def identifiers(labels: Iterable[str]) -> list[str]:
    """Return labels as names that need no quotes: Old_quarry. Any that then repeat are numbered."""
    names: dict[str, None] = {}
    for label in labels:
        name = stem = re.sub(r"[\W_]+", "_", normal_name(label)).strip("_")
        count = 1
        while name in names or (label and not name):
            name = f"{stem}_{(count := count + 1)}"
        names[name] = None
    return list(names)


def on_scale(value: float) -> str:
    """Return a judgment as people write it: 3, or 1/3."""
    return f"{value:.4g}" if value >= 1 else f"1/{1 / value:.4g}"


def readable(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a table of consistency, advice or sensitivity with fractions, and words for its blanks."""
    frame = frame.copy()
    for column in frame.columns.intersection(["value", "suggested", "tips_at"]):
        frame[column] = frame[column].map(on_scale)
    if "cluster" in frame:
        frame["cluster"] = frame["cluster"].replace("", "(clusters)")
    if "respondent" in frame:
        frame["respondent"] = frame["respondent"].replace("", "(all)")
        if (frame["respondent"] == "(all)").all():
            del frame["respondent"]
    if "consistent" in frame:
        frame["consistent"] = [
            "does not connect" if math.isnan(cr) else "yes" if met else "no"
            for cr, met in zip(frame["cr"].astype(float), frame["consistent"], strict=True)
        ]
    return frame


def verdict(matrices: Sequence[Weights]) -> str:
    """Say in a sentence how inconsistent some matrices are."""
    worst, broken = max(matrices, key=lambda one: one.cr), sum(not one.consistent for one in matrices)
    count = f" It is 0.1 or more in {broken} of {len(matrices)} matrices." * (len(matrices) > 1)
    subject = "The largest CR" if count else "CR"
    ratio = f"{worst.cr:.3f} ({worst.random_index})"
    return f"{subject} is {ratio}, so some judgments should be reconsidered.{count}"
