"""What the pages say about the policies, in Markdown. Each sentence must be true for any inputs."""

import pandas as pd
from scipy.optimize import brentq

from loopcheck.papers.subsidy.grids import NOISE, line
from loopcheck.papers.subsidy.study import Study


def course(values: pd.Series) -> str:
    """Say how an outcome moves along the carbon subsidies in its index."""
    steps = values.diff().iloc[1:]
    ways = ["rises" if step > NOISE else "falls" if step < -NOISE else "stays level" for step in steps]
    turns = [
        rf"{way} up to $\theta$ = {rate:g}, then "
        for way, after, rate in zip(ways, ways[1:], steps.index, strict=False)
        if way != after
    ]
    return "".join(turns) + ways[-1] + " at every step" * (not turns)


def ceiling(study: Study) -> str:
    """Say at which of the paper's rates the assumed cost of abatement leaves some emissions."""
    carbon = line(study.grid("alone", assumed=True), "theta")
    clean = carbon.index[carbon["emissions"] < NOISE]
    when = rf"no emissions remain from $\theta$ = {clean[0]:g} on" if len(clean) else "some always remain"
    return f"With the second, {when}."


def break_even(study: Study, theta: float) -> float:
    """Return the cost of abatement above which this carbon subsidy leaves a manufacturer worse off."""
    unpaid = study.solve(theta=0).outcomes["manufacturer_profit"]

    def gain(alpha: float) -> float:
        return study.solve(theta=theta, alpha=alpha).outcomes["manufacturer_profit"] - unpaid

    return float(brentq(gain, study.example.parameters["alpha"], 1000, xtol=0.01))


def profits(study: Study) -> str:
    """Say what the carbon subsidy does to a manufacturer's profit, at each cost of abatement."""
    lines = [(label, line(grid, "theta")["manufacturer_profit"]) for label, grid in study.grids("alone")]
    return " ".join(
        f"With {label}, a manufacturer's profit {course(profit)}: from {profit.iloc[0]:.2f} with no subsidy "
        rf"to {profit.iloc[-1]:.2f} at $\theta$ = {profit.index[-1]:g}."
        for label, profit in lines
    )


def _effect(amount: float, what: str) -> str:
    if abs(amount) < 5e-5:
        return f"leaves {what} all but unchanged"
    return f"{'raises' if amount > 0 else 'lowers'} {what} by {abs(amount):.4f}"


def per_unit(label: str, table: pd.DataFrame) -> str:
    """Say what one unit of money buys, from a table of `spending.equal_outlay`."""
    carbon, recycling = (
        f"{_effect(-row['emissions cut'] / row['outlay'], 'emissions')} and "
        f"{_effect(row['returns gained'] / row['outlay'], 'returns')}"
        for _, row in table.set_index("subsidy").loc[["carbon", "consumer"]].iterrows()
    )
    return f"With {label}, each unit of money spent on carbon {carbon}. Spent on recycling, it {recycling}."


def trade_off(frontier: pd.DataFrame) -> str:
    """Set the middle of `spending.frontier` beside its two ends."""
    recycling, half, carbon = (frontier.iloc[at] for at in (0, len(frontier) // 2, -1))
    return (
        f"Spending {half['share on carbon']:.0%} of the budget on carbon cuts emissions by "
        f"{half['emissions cut']:z.2f}, against {carbon['emissions cut']:z.2f} if all of it goes there. "
        f"Returns then change by {half['returns gained']:+z.2f}, against {recycling['returns gained']:+z.2f} "
        "if all of it goes to recycling."
    )


def displacement(displaced: float, turning: float | None, r: float) -> str:
    """Say above which `r` a recycling subsidy adds to emissions; `turning` is None if it always does."""
    if turning is None:
        return (
            "At this rate the subsidy displaces no new units: more of both kinds are made. So it adds to "
            "emissions however clean remanufacturing is."
        )
    return (
        f"Each extra remanufactured unit displaces {displaced:.3f} new ones, and the search gives $r$ = "
        f"{turning:.3f}. The paper's example has $r$ = {r:g}. A product can be far cleaner to remake than "
        "to make, and a subsidy for remaking it can still add to emissions."
    )
