"""A small synthetic register, drawn by the rule in `assumed/register.yml`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from loopcheck.inputs.documents import Schema, read_document
from loopcheck.papers.pesticide.district import seeded


class _Rule(Schema):
    farmers_per_area: int
    dealers: int
    bought: tuple[int, int]
    most_lost: float
    planted: int


def draw_register(folder: Path, areas: Sequence[str], seed: int) -> dict[str, pd.DataFrame]:
    """Return the tables `purchases`, `returns` and `stock` that `loopcheck recovery` reads."""
    rule, draw = read_document(folder / "register.yml", _Rule).data, seeded(seed)
    least, most = rule.bought
    rows = []
    for number, area in enumerate(sorted(list(areas) * rule.farmers_per_area), 1):
        dealer = f"Dealer {1 + int(draw() * rule.dealers)}"
        bought = least + int(draw() * (most - least + 1))
        lost = round(bought * rule.most_lost * draw() ** 3)
        rows.append((f"Farmer {number:02}", area, dealer, bought, bought - lost))
    records = pd.DataFrame(rows, columns=["farmer", "area", "dealer", "quantity", "returned"])
    purchases = records.drop(columns="returned")
    returns = records[["farmer"]].assign(quantity=records["returned"])
    stock = purchases.groupby("dealer", as_index=False)["quantity"].sum()
    returns.loc[len(returns) - 1, "quantity"] = purchases["quantity"].iloc[-1] + rule.planted
    stock.loc[0, "quantity"] -= rule.planted
    return {"purchases": purchases, "returns": returns, "stock": stock}
