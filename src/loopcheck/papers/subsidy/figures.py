"""The chapter's figures, and its explorer."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from loopcheck import style
from loopcheck.papers.subsidy import policies, table3
from loopcheck.papers.subsidy.published import MATHS, OUTCOMES, RATES, SUBSIDIES, UNITS, line

Grids = Sequence[tuple[str, pd.DataFrame]]

PROFITS = ("manufacturer_profit", "retailer_profit", "total_profit")
_LOOKS: dict[str, dict[str, Any]] = {
    "beta_d": {"color": style.BLUE, "marker": "o", "linestyle": "-"},
    "beta_m": {"color": style.ORANGE, "marker": "x", "linestyle": "--"},
    "theta": {"color": style.GREEN, "marker": "^", "linestyle": "-"},
}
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
EXPLORER_COLUMNS = [*SLIDERS, *(name for *_, bars in _PANELS for name in bars), "recycling_rate", "outlay"]


def _name(subsidy: str) -> str:
    return f"{SUBSIDIES[subsidy]}, {MATHS[subsidy]}"


def _axis(outcome: str) -> str:
    return f"{OUTCOMES[outcome].capitalize()}\n({UNITS[outcome]})"


def _key(figure: Figure, ax: Axes) -> None:
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3, columnspacing=1)


def figure_3(grids: Grids) -> tuple[Figure, pd.DataFrame]:
    """Draw the profits against each subsidy's rate, with a column for each cost of abatement."""
    figure, axs = style.panels(3, len(grids), (style.WIDTH, 6.4), sharex=True, sharey="row")
    for column, (title, grid) in zip(axs.T, grids, strict=True):
        for ax, outcome in zip(column, PROFITS, strict=True):
            for subsidy, look in _LOOKS.items():
                ax.plot(line(grid, subsidy)[outcome], label=_name(subsidy), markersize=4.5, **look)
        column[0].set_title(title)
        column[-1].set_xlabel("Subsidy rate\n(money a unit)")
    for ax, outcome in zip(axs[:, 0], PROFITS, strict=True):
        ax.set_ylabel(_axis(outcome))
    _key(figure, axs[0, 0])
    return figure, pd.concat(grid[["alpha", *RATES, *PROFITS]] for _, grid in grids)


def figure_4(grids: Grids, outcome: str, sigma_h: float) -> tuple[Figure, pd.DataFrame]:
    """Draw one outcome of every scenario against beta_d + sigma_h beta_m, with a line for each theta."""
    figure, axs = style.panels(1, len(grids), (style.WIDTH, 2.9), sharey=True)
    data = [
        grid[["alpha", *RATES, outcome]].assign(b=grid["beta_d"] + sigma_h * grid["beta_m"])
        for _, grid in grids
    ]
    looks = ((style.SKY, "o", 7), (style.PURPLE, "s", 4.5), (style.INK, "^", 2.5))
    for ax, (title, _), points in zip(axs, grids, data, strict=True):
        for (theta, part), (colour, marker, size) in zip(points.groupby("theta"), looks, strict=True):
            ax.plot(
                part["b"],
                part[outcome].round(9),
                marker,
                color=colour,
                markersize=size,
                label=f"θ = {theta:g}",
            )
        ax.set(title=title, xlabel=rf"$\beta_d + {sigma_h:g}\,\beta_m$" + "\n(money a return)")
    axs[0].set_ylabel(_axis(outcome))
    _key(figure, axs[0])
    return figure, pd.concat(data)


def plot_surface(grid: pd.DataFrame, outcome: str, ax: Axes | None = None) -> Axes:
    """Draw the contours of an outcome over the two recycling subsidies."""
    ax = style.axes(ax, size=(4.6, 3.9))
    table = grid.pivot(index="beta_d", columns="beta_m", values=outcome)
    ax.plot(grid["beta_m"], grid["beta_d"], ".", color=style.GREY, markersize=3)
    ax.clabel(ax.contour(table.columns, table.index, table, 8, colors=style.BLUE, linewidths=1.4), fontsize=9)
    ax.set(
        xlabel=r"$\beta_m$ (money a remanufactured unit)",
        ylabel=r"$\beta_d$ (money a return)",
        aspect="equal",
    )
    return ax


def table_3(cells: pd.DataFrame) -> Figure:
    """Draw the printed cells as marks, and the computed ones as lines."""
    figure, axs = style.panels(3, 2, (style.WIDTH, 6.4), sharex=True)
    for ax, (outcome, rows) in zip(axs.flat, cells.groupby("outcome", sort=False), strict=True):
        for subsidy, look in _LOOKS.items():
            own = rows[rows["subsidy"] == subsidy]
            ax.plot(own["rate"], own["printed"].astype(float), fillstyle="none", **look | {"linestyle": ""})
            ax.plot(own["rate"], own["computed"], **look | {"marker": ""})
        ax.set_ylabel(_axis(str(outcome)))
    for ax in axs[-1]:
        ax.set_xlabel("Subsidy rate\n(money a unit)")
    keys = [
        axs[0, 0].plot([], fillstyle="none", label=f"{MATHS[subsidy]} {kind}", **look | {hidden: ""})[0]
        for subsidy, look in _LOOKS.items()
        for kind, hidden in (("printed", "linestyle"), ("computed", "marker"))
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=3, columnspacing=1)
    return figure


def plot_common_step(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the printed flows against the printed abatement, with lines of slope one."""
    ax = style.axes(ax, size=(style.WIDTH, 3.5))
    for (flow, offset), marker in zip(table3.offsets(table).mean().items(), "os^", strict=True):
        (marks,) = ax.plot(table["e"], table[flow], marker, fillstyle="none")
        ax.plot([0.1, 0.9], [0.1 + offset, 0.9 + offset], color=marks.get_color(), linewidth=0.8)
        ax.text(0.9, offset + 0.3, f"{OUTCOMES[str(flow)]} = e + {offset:.4f}", ha="right", va="top")
    ax.set(xlabel="Printed abatement e (CO₂e a unit)", ylabel="Printed flow (units a link)")
    return ax


def value_for_money(grid: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    """Draw what each subsidy buys against what it costs."""
    figure, axs = style.panels(1, 2, (style.WIDTH, 3))
    data = []
    for subsidy, look in _LOOKS.items():
        scenarios = line(grid, subsidy)
        bought = policies.gains(scenarios, scenarios.iloc[0])
        data.append(bought.rename_axis("rate").reset_index().assign(subsidy=subsidy))
        for ax, (name, unit) in zip(
            axs, (("emissions cut", "CO₂e"), ("returns gained", "units")), strict=True
        ):
            ax.plot(bought["outlay"], bought[name], label=_name(subsidy), markersize=4.5, **look)
            ax.set(xlabel="Government outlay\n(money)", ylabel=f"{name.capitalize()} ({unit})")
    _key(figure, axs[0])
    return figure, pd.concat(data)


def plot_frontier(frontier: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the emissions cut against the returns gained, as the budget moves from one to the other."""
    ax = style.axes(ax, size=(style.WIDTH, 3.5))
    ax.plot(frontier["returns gained"], frontier["emissions cut"], "o-", color=style.GREEN, markersize=4)
    for _, point in frontier.iloc[[0, *range(len(frontier) // 2, len(frontier), 5)]].iterrows():
        at = point["returns gained"], point["emissions cut"]
        ax.annotate(f"{point['share on carbon']:.0%} on carbon", at, (8, 3), textcoords="offset points")
    ax.margins(y=0.1)
    ax.set_xlim(right=1.35 * frontier["returns gained"].max())
    ax.set(xlabel="Returns gained (units)", ylabel="Emissions cut (CO₂e)")
    return ax


def explorer_drawing(table: pd.DataFrame) -> Callable[[pd.Series], tuple[Panels, str]]:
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
