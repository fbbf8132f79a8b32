"""The panels of the explorer: the three subsidies against flows, emissions and profit."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from loopcheck import style
from loopcheck.papers.subsidy.grids import RATES

Panels = list[dict[str, Any]]

SLIDERS = {
    "theta": "Carbon subsidy θ",
    "beta_m": "Remanufacturing subsidy βm",
    "beta_d": "Consumer subsidy βd",
    "alpha": "Cost of abatement α",
}
_PANELS = (  # title, unit, colour, and the bars
    (
        "Flows, all links together",
        "units",
        style.BLUE,
        {"sales_new": "new", "sales_remanufactured": "remade", "returns": "returned"},
    ),
    ("Total emissions", "CO₂e", style.GREEN, {"emissions": "both manufacturers"}),
    (
        "Profit of one firm",
        "money",
        style.ORANGE,
        {"manufacturer_profit": "maker", "retailer_profit": "retailer"},
    ),
)
COLUMNS = [*SLIDERS, *(name for *_, bars in _PANELS for name in bars), "recycling_rate", "outlay"]


def drawing(table: pd.DataFrame) -> Callable[[pd.Series], tuple[Panels, str]]:
    """Return what draws one row of the explorer's sweep, as changes from no subsidy."""
    before = table[(table[RATES] == 0).all(axis="columns")].iloc[0]
    layouts = []
    for title, unit, _, bars in _PANELS:
        changes = (table[list(bars)] - before[list(bars)]).to_numpy()
        room = 0.12 * (changes.max() - changes.min())
        axis = {"range": [round(changes.min() - room, 1), round(changes.max() + room, 1)]}
        axis_title = {"title": {"text": f"Change from no subsidy ({unit})"}}
        layouts.append({"title": {"text": title}, "yaxis": axis | axis_title, "showlegend": False})

    def draw(row: pd.Series) -> tuple[Panels, str]:
        panels = []
        for layout, (_, _, colour, bars) in zip(layouts, _PANELS, strict=True):
            bar = {"type": "bar", "x": list(bars.values()), "marker": {"color": colour}, "width": 0.55}
            heights = [round(float(row[name] - before[name]), 2) + 0.0 for name in bars]
            labels = {"texttemplate": "%{y:+.2f}", "textposition": "outside"}
            panels.append({"data": [bar | labels | {"y": heights}], "layout": layout})
        sentence = (
            f"The government pays {abs(row['outlay']):.0f}. In all, {row['sales_new']:.1f} new and "
            f"{row['sales_remanufactured']:.1f} remade units are sold, and {row['returns']:.1f} come back "
            f"({row['recycling_rate']:.1%}). Emissions are {abs(row['emissions']):.1f}, against "
            f"{before['emissions']:.1f} with no subsidy."
        )
        return panels, sentence

    return draw
