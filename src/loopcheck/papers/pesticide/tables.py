"""Tables 1 and 2 held against each other. Nothing here needs an assumed input."""

import pandas as pd

from loopcheck.ledger import agrees, rounding
from loopcheck.papers.pesticide.printed import Printed


def densities(printed: Printed) -> pd.DataFrame:
    """Return Table 1 with the two readings of its density column."""
    areas = printed.areas
    return pd.DataFrame(
        {
            "area": areas.index,
            "population": areas["population"].astype(int),
            "km²": areas["km2"],
            "waste (lots)": areas["waste"],
            "printed density": printed.table_1["density"].to_numpy(),
            "km² per 1000 people": 1000 * areas["km2"] / areas["population"],
            "people per km²": areas["population"] / areas["km2"],
        }
    ).reset_index(drop=True)


def layout(flows: pd.DataFrame) -> pd.DataFrame:
    """Return flows in the shape of Table 2: one row for each site, with what it receives."""
    rows = [
        (
            tier,
            site,
            ", ".join(group["from"] + group["amount"].map(" ({:.2f})".format)),
            group["amount"].sum(),
        )
        for (tier, site), group in flows.groupby(["to_tier", "to"], sort=False)
    ]
    return pd.DataFrame(rows, columns=["tier", "site", "receives from (lots)", "total"])


def collection(printed: Printed) -> pd.DataFrame:
    """Return, for each area, its waste in Table 1 and what Table 2 collects from it."""
    collected = printed.flows.query("from_tier == 'source'")
    rows = []
    for area, waste in zip(printed.table_1["area"], printed.table_1["waste"], strict=True):
        own = collected[collected["from"] == area]
        total = own["amount"].sum()
        rows.append((area, waste, total, " ".join(own["to"]), agrees(waste, total)))
    return pd.DataFrame(rows, columns=["area", "Table 1", "Table 2", "taken to", "equal"])


def slack(printed: Printed, *tiers: str) -> float:
    """Return how far rounding can move a sum or difference of the flows into these tiers."""
    return float(printed.table_2.loc[printed.table_2["tier"].isin(tiers), "amount"].map(rounding).sum())


def readings(printed: Printed) -> pd.DataFrame:
    """Test each flow after collection under both meanings of its letter.

    As the sender, the letter must be a site of the tier before, which receives at least as much as it
    sends, if need be by flows that the table leaves out. As the origin, it must be an area that
    produces at least as much as is traced to it.
    """
    later = printed.flows.query("from_tier != 'source'")
    inflow = printed.flows.groupby(["to_tier", "to"])["amount"].sum()
    outflow = later.groupby(["from_tier", "from"])["amount"].sum()
    margin = slack(printed, *printed.received.index)
    unlisted = printed.areas["waste"].sum() - printed.received
    rows = []
    for from_tier, letter, to_tier, site, amount in later.itertuples(index=False):
        sent, waste = outflow[from_tier, letter], printed.areas["waste"][letter]
        if letter not in printed.sites.chosen[from_tier]:
            sender = f"no: {letter} has no {from_tier} centre"
        elif sent > (got := inflow.get((from_tier, letter), 0.0)) + unlisted[from_tier] + margin:
            sender = f"no: {letter} receives {got:.2f} and sends {sent:.2f}"
        else:
            sender = "possible"
        origin = f"no: {letter} produces {waste:.2f}" if amount > waste + margin else "possible"
        rows.append((f"{letter} → {to_tier} {site}", amount, sender, origin))
    return pd.DataFrame(rows, columns=["flow", "lots", "letter as sender", "letter as origin"])


def text_order(printed: Printed) -> pd.DataFrame:
    """Return R beside the factors in the order of the text, with each weight's rank."""
    weights = printed.weights
    return pd.DataFrame(
        {
            "factor": weights.index,
            "cluster": list(printed.factors.cluster_of.values()),
            "R": weights.to_numpy(),
            "rank": weights.rank(ascending=False, method="min").astype(int).to_numpy(),
            "called large": [
                "yes" if name in printed.factors.called_large else "no" for name in weights.index
            ],
        }
    )
