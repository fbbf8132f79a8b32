"""Tables of judgments and consistency in the form that people read."""

import math

import pandas as pd

from loopcheck.anp.stating.random_index import CR_LIMIT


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


def verdict(consistency: pd.DataFrame, random_index: str) -> str:
    """Return a table of consistency in a sentence."""
    ratios = consistency["cr"][consistency["items"].astype(float) > 2].astype(float)
    if ratios.empty:
        return "There is no matrix of three or more items, so no judgments can disagree."
    worst = f"{'CR' if len(ratios) == 1 else 'The largest CR'} is {ratios.max():.3f} ({random_index})"
    if ratios.max() < CR_LIMIT:
        return f"{worst}, which is acceptable."
    count = (
        ""
        if len(ratios) == 1
        else f" It is 0.1 or more in {(ratios >= CR_LIMIT).sum()} of {len(ratios)} matrices."
    )
    return f"{worst}, so some judgments should be reconsidered.{count}"
