"""Charts of a plan's costs and sites, and of the frontier."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from loopcheck import style
from loopcheck.errors import InputError
from loopcheck.location.checking.auditing import Audit
from loopcheck.location.checking.plan import Frontier, Plan
from loopcheck.location.showing.maps import audit_of, colours, short
from loopcheck.location.stating.parts import TERMS

MOST_BARS = 60


def _plain_numbers(*axes: Axis) -> None:
    for axis in axes:
        axis.set(
            major_formatter=StrMethodFormatter("{x:,.10g}"), major_locator=MaxNLocator(5, steps=[1, 2, 5, 10])
        )


def plot_costs(plan: Plan | Audit, ax: Axes | None = None) -> Axes:
    """Draw each tier's fixed, operating and inbound transport cost. A revenue extends to the left."""
    costs = audit_of(plan).costs
    ax = style.axes(ax, size=(6.4, 1.4 + 0.45 * len(costs)))
    right, left = np.zeros(len(costs)), np.zeros(len(costs))
    for term, colour in zip(TERMS, (style.INK, style.GREY, style.SKY), strict=True):
        values = costs[term].to_numpy()
        ax.barh(costs.index, values, 0.65, np.where(values < 0, left, right), color=colour, label=term)
        right, left = right + values.clip(min=0), left + values.clip(max=0)
    ax.set_yticks(costs.index, map(short, costs["tier"]))
    ax.set(xlabel="cost", ylim=(len(costs) - 0.5, -0.5))
    _plain_numbers(ax.xaxis)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)
    return ax


def plot_use(plan: Plan | Audit, ax: Axes | None = None) -> Axes:
    """Draw each open site's inflow inside an outline of its capacity; at most the 60 busiest."""
    checked = audit_of(plan)
    sites = checked.sites[checked.sites["open"]].nlargest(MOST_BARS, "inflow").sort_index().reset_index()
    ax = style.axes(ax, size=(6.4, 1.2 + 0.26 * len(sites)))
    ax.barh(sites.index, sites["inflow"], 0.7, color=list(sites["tier"].map(colours(checked.problem))))
    edge = 3 * sites["inflow"].max()  # a huge capacity must not flatten the bars
    outline = sites["capacity"].where(sites["capacity"] <= edge, 0)
    ax.barh(sites.index[outline > 0], outline[outline > 0], 0.7, fill=False, edgecolor=style.INK, lw=0.7)
    for row, (inflow, use) in enumerate(zip(sites["inflow"], sites["use"], strict=True)):
        text = "no limit" if np.isinf(sites["capacity"][row]) else f"{np.nan_to_num(use):.0%}"
        ax.annotate(
            text,
            (max(inflow, outline[row]), row),
            (4, 0),
            textcoords="offset points",
            va="center",
            fontsize=8,
        )
    options = [option and f" ({short(option)})" for option in sites.get("option", [""] * len(sites))]
    names = zip(sites["tier"], sites["name"], options, strict=True)
    ax.set_yticks(sites.index, [f"{short(t)}: {short(n)}{option}" for t, n, option in names], fontsize=9)
    ax.margins(x=0.12)
    several = len(checked.scenarios) > 1
    title = (
        "expected inflow (outline: capacity; figure: use at its fullest)"
        if several
        else "inflow (outline: capacity)"
    )
    ax.set(xlabel=title, ylim=(len(sites) - 0.4, -0.6))
    _plain_numbers(ax.xaxis)
    return ax


def plot_frontier(frontier: Frontier, ax: Axes | None = None) -> Axes:
    """Draw cost against nuisance. The steps show what the plans found can do under any cap.

    If priorities weigh the costs, the weighted cost is what is traded, and crosses show the true cost.
    """
    ax = style.axes(ax)
    rows = frontier.to_frame().dropna(subset="cost").sort_values("nuisance")
    traded = "weighted_cost" if "weighted_cost" in rows else "cost"
    ax.step(rows["nuisance"], rows[traded].cummin(), where="post", color=style.GREY, lw=1)
    for status, face, name in (
        ("optimal", style.BLUE, "optimal"),
        ("time-limit", "white", "best found in the time"),
    ):
        if len(part := rows[rows["status"] == status]):
            ax.plot(part["nuisance"], part[traded], "o", color=style.BLUE, markerfacecolor=face, label=name)
    if traded != "cost":
        ax.plot(rows["nuisance"], rows["cost"], "x", color=style.GREY, label="the true cost of the same plan")
    if traded != "cost" or (rows["status"] != "optimal").any():
        ax.legend(frameon=False)
    ax.set(xlabel="nuisance", ylabel=traded.replace("_", " "))
    _plain_numbers(ax.xaxis, ax.yaxis)
    return ax


def plot_scenarios(plan: Plan, ax: Axes | None = None) -> Axes:
    """Draw the plan's cost in each scenario, beside the best for that scenario alone if that was solved."""
    if not plan.problem.scenarios:
        raise InputError("This problem has no scenarios.", "Add a table 'scenarios' (name, probability).")
    rows, traded = plan.scenarios, "objective" if plan.problem.weighted else "cost"
    ax = style.axes(ax, size=(6.4, 1.4 + 0.6 * len(rows)))
    ax.barh(rows.index - 0.19, rows[traded], 0.36, color=style.BLUE, label="the shared design")
    if "alone" in rows:
        ax.barh(rows.index + 0.19, rows["alone"], 0.36, color=style.GREY, label="the best for it alone")
    names = zip(style.labels(rows["scenario"]), rows["probability"], strict=True)
    ax.set_yticks(rows.index, [f"{name} ({chance:.0%})" for name, chance in names])
    ax.set(xlabel="weighted cost" if plan.problem.weighted else "cost", ylim=(len(rows) - 0.5, -0.5))
    _plain_numbers(ax.xaxis)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    return ax
