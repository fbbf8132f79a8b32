"""The chapter's plots. Those with several panels return their figure and the numbers that it draws."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from loopcheck import style
from loopcheck.papers.subsidy import patterns, spending
from loopcheck.papers.subsidy.grids import RATES, line
from loopcheck.papers.subsidy.names import MATHS, OUTCOMES, SUBSIDIES, UNITS

Grids = Sequence[tuple[str, pd.DataFrame]]

PROFITS = ("manufacturer_profit", "retailer_profit", "total_profit")
_LOOKS: dict[str, dict[str, Any]] = {
    "beta_d": {"color": style.BLUE, "marker": "o", "linestyle": "-"},
    "beta_m": {"color": style.ORANGE, "marker": "x", "linestyle": "--"},
    "theta": {"color": style.GREEN, "marker": "^", "linestyle": "-"},
}


def _name(subsidy: str) -> str:
    return f"{SUBSIDIES[subsidy]}, {MATHS[subsidy]}"


def _axis(outcome: str) -> str:
    return f"{OUTCOMES[outcome].capitalize()}\n({UNITS[outcome]})"


def _key(figure: Figure, ax: Axes) -> None:
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def figure_3(grids: Grids) -> tuple[Figure, pd.DataFrame]:
    """Draw the profits against each subsidy's rate, with a column for each cost of abatement."""
    figure, axs = style.panels(3, len(grids), (7, 6.8), sharex=True, sharey="row")
    for column, (title, grid) in zip(axs.T, grids, strict=True):
        for ax, outcome in zip(column, PROFITS, strict=True):
            for subsidy, look in _LOOKS.items():
                ax.plot(line(grid, subsidy)[outcome], label=_name(subsidy), markersize=4.5, **look)
        column[0].set_title(title)
        column[-1].set_xlabel("Subsidy rate (money a unit)")
    for ax, outcome in zip(axs[:, 0], PROFITS, strict=True):
        ax.set_ylabel(_axis(outcome))
    _key(figure, axs[0, 0])
    return figure, pd.concat(grid[["alpha", *RATES, *PROFITS]] for _, grid in grids)


def figure_4(grids: Grids, outcome: str, sigma_h: float) -> tuple[Figure, pd.DataFrame]:
    """Draw one outcome of every scenario against beta_d + sigma_h beta_m, with a line for each theta."""
    figure, axs = style.panels(1, len(grids), (7, 2.9), sharey=True)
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
        ax.set(title=title, xlabel=rf"$\beta_d + {sigma_h:g}\,\beta_m$ (money a return)")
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
    figure, axs = style.panels(3, 2, (7, 6.8), sharex=True)
    for ax, (outcome, rows) in zip(axs.flat, cells.groupby("outcome", sort=False), strict=True):
        for subsidy, look in _LOOKS.items():
            own = rows[rows["subsidy"] == subsidy]
            ax.plot(own["rate"], own["printed"].astype(float), fillstyle="none", **look | {"linestyle": ""})
            ax.plot(own["rate"], own["computed"], **look | {"marker": ""})
        ax.set_ylabel(_axis(str(outcome)))
    for ax in axs[-1]:
        ax.set_xlabel("Subsidy rate (money a unit)")
    keys = [
        axs[0, 0].plot([], fillstyle="none", label=f"{MATHS[subsidy]} {kind}", **look | {hidden: ""})[0]
        for subsidy, look in _LOOKS.items()
        for kind, hidden in (("printed", "linestyle"), ("computed", "marker"))
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def plot_common_step(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the printed flows against the printed abatement, with lines of slope one."""
    ax = style.axes(ax, size=(5.6, 3.6))
    for (flow, offset), marker in zip(patterns.offsets(table).mean().items(), "os^", strict=True):
        (marks,) = ax.plot(table["e"], table[flow], marker, fillstyle="none")
        ax.plot([0.1, 0.9], [0.1 + offset, 0.9 + offset], color=marks.get_color(), linewidth=0.8)
        ax.text(0.9, offset + 0.3, f"{OUTCOMES[str(flow)]} = e + {offset:.4f}", ha="right", va="top")
    ax.set(xlabel="Printed abatement e (CO₂e a unit)", ylabel="Printed flow (units a link)")
    return ax


def value_for_money(grid: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    """Draw what each subsidy buys against what it costs."""
    figure, axs = style.panels(1, 2, (7, 3.3))
    data = []
    for subsidy, look in _LOOKS.items():
        scenarios = line(grid, subsidy)
        bought = spending.gains(scenarios, scenarios.iloc[0])
        data.append(bought.rename_axis("rate").reset_index().assign(subsidy=subsidy))
        for ax, (name, unit) in zip(
            axs, (("emissions cut", "CO₂e"), ("returns gained", "units")), strict=True
        ):
            ax.plot(bought["outlay"], bought[name], label=_name(subsidy), markersize=4.5, **look)
            ax.set(xlabel="Government outlay (money)", ylabel=f"{name.capitalize()} ({unit})")
    _key(figure, axs[0])
    return figure, pd.concat(data)


def plot_frontier(frontier: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the emissions cut against the returns gained, as the budget moves from one to the other."""
    ax = style.axes(ax, size=(5.6, 3.7))
    ax.plot(frontier["returns gained"], frontier["emissions cut"], "o-", color=style.GREEN, markersize=4)
    for _, point in frontier.iloc[[0, *range(len(frontier) // 2, len(frontier), 5)]].iterrows():
        at = point["returns gained"], point["emissions cut"]
        ax.annotate(f"{point['share on carbon']:.0%} on carbon", at, (8, 3), textcoords="offset points")
    ax.margins(y=0.1)
    ax.set_xlim(right=1.35 * frontier["returns gained"].max())
    ax.set(xlabel="Returns gained (units)", ylabel="Emissions cut (CO₂e)")
    return ax
