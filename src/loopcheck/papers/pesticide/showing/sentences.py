"""The chapter's sentences whose words, and not only whose numbers, depend on the inputs."""

from __future__ import annotations

import pandas as pd

from loopcheck import location, recovery
from loopcheck.papers.pesticide.printed import Printed
from loopcheck.papers.pesticide.robustness import BUILT
from loopcheck.papers.pesticide.siting import Siting


def hidden_farmers(result: recovery.Assessment) -> str:
    """Say how many of those who fall short an area's average would hide."""
    if not len(result.under):
        return "In this sample, no farmer falls short."
    if hidden := result.areas.query("not under")["farmers_under"].sum():
        return (
            f"Judging areas instead of farmers would miss {hidden} of the {len(result.under)} who fall "
            "short: a careful neighbour makes up the difference. That is why the register keeps names."
        )
    return "In this sample, no farmer who falls short is hidden by a good average for their area."


def printed_plan(siting: Siting) -> str:
    """Say what the optimum of equation 16 costs, and which conditions of a real network it misses."""
    answer, audit = siting.networkwide, siting.networkwide_audit
    failed = set(audit.failures["condition"])
    said = [f"The printed model's plan costs {answer.cost / siting.capped.require().cost:.0%} of the other."]
    if "closed site" in failed:
        said.append("It uses sites that it has not built.")
    if "balance" in failed:
        said.append("Waste can enter one site and leave another, with no flow between them.")
    if audit.nuisance > answer.nuisance + 0.5:
        said.append(
            f"It reports a nuisance of {abs(answer.nuisance):,.0f} where the audit finds "
            f"{audit.nuisance:,.0f}, because equation 13 counts only plants that were built."
        )
    return " ".join(said)


def ban(objector: str, before: location.Plan, banned: location.Plan, capped: location.Plan) -> str:
    """Compare forbidding one processing site with a cap at the nuisance that the ban leads to."""
    free, moved, limited = (plan.require() for plan in (before, banned, capped))
    saving = moved.cost - limited.cost
    return (
        f"Forbidding {objector} leaves processing at {', '.join(banned.open['processing'])} and adds "
        f"{moved.cost / free.cost - 1:.1%} to the cost. The total nuisance goes from {free.nuisance:,.0f} to "
        f"{moved.nuisance:,.0f}. A cap at that level "
        + (f"costs {saving:,.0f} hauls less." if saving > 0.5 else "does no better.")
        + " A cap can never do worse, since the plan that obeys the ban also meets the cap. But a cap "
        "protects the total, and promises nothing to any one area."
    )


def other_maps(printed: Printed, drawn: pd.DataFrame, shares: pd.DataFrame) -> str:
    """Sum up the drawn districts, given how often each area is chosen for each tier."""
    distinct, excess = (
        len(drawn[[f"open_{tier}" for tier in BUILT]].drop_duplicates()),
        drawn["printed sites' excess"],
    )
    facts = (
        (printed.areas["waste"].idxmax(), "the most waste", "recycling"),
        (printed.sites.existing_landfill, "the landfill", "processing"),
    )
    said = [f"The {len(drawn)} districts give {distinct} different sets of sites."] * (distinct > 1)
    if all(shares.loc[tier, area] > shares.loc[tier].mean() for area, _, tier in facts):
        said.append("Two published facts still make themselves felt.")
    said += [
        f"Area {area} has {has}, and gets a {tier} centre in {shares.loc[tier, area]:.0%} of the districts, "
        f"against {shares.loc[tier].mean():.0%} for the average area."
        for area, has, tier in facts
    ]
    return " ".join(said) + (
        f"\n\nForcing the printed sites open costs between {excess.min():.0%} and {excess.max():.0%} more "
        f"than the best plan, with a median of {excess.median():.0%}. That is the price of using a plan on a "
        "map it was not made for."
    )
