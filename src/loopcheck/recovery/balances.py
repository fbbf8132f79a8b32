"""Running balances: what went out of an account before it had come in."""

from __future__ import annotations

import numpy as np
import pandas as pd


def has_products(*frames: pd.DataFrame) -> bool:
    """Return whether every one of `frames` names its products."""
    return all((frame["product"] != "").all() for frame in frames)


def accounts(inflow: pd.DataFrame, outflow: pd.DataFrame, holder: str) -> tuple[np.ndarray, np.ndarray]:
    """Number the accounts of both tables' rows: one for each holder and, if both name it, product."""
    keys = [frame[holder].cat.codes.to_numpy(dtype=np.int64) for frame in (inflow, outflow)]
    if has_products(inflow, outflow):
        count = len(inflow["product"].cat.categories)
        products = [frame["product"].cat.codes.to_numpy() for frame in (inflow, outflow)]
        keys = [key * count + product for key, product in zip(keys, products, strict=True)]
    codes = pd.factorize(np.concatenate(keys))[0]
    return codes[: len(inflow)], codes[len(inflow) :]


def overdrawn(inflow: pd.DataFrame, outflow: pd.DataFrame, holder: str) -> np.ndarray:
    """Return how much of each outflow was more than its account then held.

    On one day, inflows come first. Undated inflows come before everything, and undated outflows after.
    An excess is written off, so one bad row does not taint those that follow.
    """
    account = np.concatenate(accounts(inflow, outflow, holder))
    days = [
        np.where(
            frame["date"].isna(), undated, frame["date"].to_numpy().astype("datetime64[D]").astype(np.int64)
        )
        for frame, undated in ((inflow, -(10**6)), (outflow, 10**6))
    ]
    order = np.lexsort((np.concatenate(days), account))  # stable, so inflows stay first
    account = account[order]
    change = np.concatenate([-inflow["quantity"].to_numpy(), outflow["quantity"].to_numpy()])[order]
    deficit = pd.Series(change).groupby(account).cumsum().clip(lower=0).groupby(account).cummax()
    step = (deficit - deficit.groupby(account).shift(fill_value=0)).to_numpy()
    excess = np.empty(len(order))
    excess[order] = np.where(step > 1e-9 * abs(change), step.clip(max=change.clip(min=0)), 0)
    return excess[len(inflow) :]
