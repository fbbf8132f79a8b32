"""Tables of judgments and consistency in the form that people read."""

import math

import pandas as pd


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
