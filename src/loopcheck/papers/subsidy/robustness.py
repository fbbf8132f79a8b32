"""Over what share of a range of economies does each of the paper's main conclusions hold?"""

import pandas as pd

from loopcheck.papers.subsidy.grids import NOISE

ECONOMY = ["alpha", "r", "sigma_h", "sigma_r"]
RECYCLES = "The recycling subsidies raise the recycling rate"
CLEANER = "The recycling subsidies cut emissions"
HURTS = "The carbon subsidy can hurt manufacturers"
CARBON_RECYCLES = "The carbon subsidy raises the recycling rate"


def conclusions(sweep: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each economy of the robustness sweep, and a truth value for each conclusion."""
    top = sweep["theta"].max()

    def policy(beta_m: float = 0, beta_d: float = 0, theta: float = 0) -> pd.DataFrame:
        chosen = (sweep[["beta_m", "beta_d", "theta"]] == [beta_m, beta_d, theta]).all(axis="columns")
        return sweep[chosen].set_index(ECONOMY)

    none, carbon, betas = policy(), policy(theta=top), [policy(beta_m=top), policy(beta_d=top)]

    def above(outcome: str, these: list[pd.DataFrame], those: list[pd.DataFrame]) -> pd.Series:
        margins = [first[outcome] - second[outcome] for first in these for second in those]
        return pd.concat(margins, axis="columns").min(axis="columns") > NOISE

    profits = [policy(theta=theta)["manufacturer_profit"] for theta in sorted(sweep["theta"].unique())]
    steps = pd.concat(profits, axis="columns", ignore_index=True).diff(axis="columns").iloc[:, 1:]
    return pd.DataFrame(
        {
            "Each subsidy raises retailers' profit": above("retailer_profit", [*betas, carbon], [none]),
            RECYCLES: above("recycling_rate", betas, [none]),
            "The carbon subsidy cuts emissions most": above("emissions", [none, *betas], [carbon]),
            CLEANER: above("emissions", [none], betas),
            HURTS: (steps < -NOISE).any(axis="columns"),
            "Manufacturers' profit rises with θ, then falls": (
                (steps > NOISE).cummax(axis="columns") & (steps < -NOISE)
            ).any(axis="columns"),
            "The recycling subsidies raise new sales": above("q_ms_n", betas, [none]),
            CARBON_RECYCLES: above("recycling_rate", [carbon], [none]),
        }
    )


def shares(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Return the share of the economies in which each conclusion holds, the largest first."""
    ranked = verdicts.mean().sort_values(ascending=False, kind="stable")
    return ranked.rename_axis("conclusion").reset_index(name="share")
