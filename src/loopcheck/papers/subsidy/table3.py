"""Table 3: what the printed numbers show by themselves, and how they compare with the model's."""

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from loopcheck import network
from loopcheck.ledger import agrees, rounding
from loopcheck.papers.subsidy.published import NOISE, OUTCOMES, line
from loopcheck.papers.subsidy.study import Study

FLOWS = ("q_ms_n", "q_ms_r", "q_md")


def scenarios(cells: pd.DataFrame, *, relabel: bool = False) -> pd.DataFrame:
    """Return one row for each printed scenario. `relabel` swaps G1 and G2 on the rows of q_ms_r."""
    if relabel:
        swapped = cells["subsidy"].replace({"beta_m": "beta_d", "beta_d": "beta_m"})
        cells = cells.assign(subsidy=swapped.where(cells["outcome"] == "q_ms_r", cells["subsidy"]))
    wide = cells.astype({"printed": float}).pivot(
        index=["subsidy", "rate"], columns="outcome", values="printed"
    )
    return wide[list(cells["outcome"].unique())].rename_axis(columns=None)


def roundings(cells: pd.DataFrame) -> pd.DataFrame:
    """Return half a unit in the last digit of every cell, laid out as `scenarios` does."""
    return scenarios(cells.assign(printed=cells["printed"].map(rounding)))


def offsets(table: pd.DataFrame) -> pd.DataFrame:
    """Return each flow minus the abatement e."""
    return table[list(FLOWS)].sub(table["e"], axis="index")


def recycling_rate(table: pd.DataFrame) -> pd.Series:
    """Return returns over sales."""
    return table["q_md"] / (table["q_ms_n"] + table["q_ms_r"])


def common_step(table: pd.DataFrame, sigma_h: float) -> tuple[np.ndarray, pd.Series]:
    """Fit e = c0 + (c1 b + c2 theta) / (1 - c3 theta) to the table; return c and the fitted values.

    Here b is beta_d + sigma_h beta_m. This describes the printed numbers; it is no model of anything.
    """
    subsidy, rate = (table.index.get_level_values(level) for level in ("subsidy", "rate"))
    theta = np.where(subsidy == "theta", rate, 0)
    b = np.where(subsidy == "beta_d", rate, 0) + sigma_h * np.where(subsidy == "beta_m", rate, 0)

    def curve(c: np.ndarray) -> np.ndarray:
        return c[0] + (c[1] * b + c[2] * theta) / (1 - c[3] * theta)

    fit = least_squares(lambda c: curve(c) - table["e"].to_numpy(), np.zeros(4), xtol=1e-14, gtol=1e-14).x
    return fit, pd.Series(curve(fit), index=table.index)


def _computed(cells: pd.DataFrame, grid: pd.DataFrame) -> list[float]:
    lines = {subsidy: line(grid, subsidy) for subsidy in cells["subsidy"].unique()}
    return [lines[cell["subsidy"]].at[cell["rate"], cell["outcome"]] for cell in cells.to_dict("records")]


def side_by_side(study: Study) -> pd.DataFrame:
    """Return every cell as printed and as computed, and whether the two agree to the printed digits."""
    cells = study.published.cells
    computed = _computed(cells, study.grid("alone"))
    same = [agrees(printed, value, NOISE) for printed, value in zip(cells["printed"], computed, strict=True)]
    assumed = _computed(cells, study.grid("alone", assumed=True))
    return cells.assign(computed=computed, agrees=same, **{"with assumed alpha": assumed})


def in_words(cells: pd.DataFrame) -> pd.DataFrame:
    """Return `side_by_side` as it is shown, with each outcome's name in words."""
    named = cells.assign(outcome=cells["outcome"].map(OUTCOMES))
    return named.drop(columns="subsidy").rename(columns={"with assumed alpha": "with assumed α"})


def typed(study: Study, subsidy: str, rate: int) -> dict[str, str]:
    """Return the variables that the table prints for one scenario, as the audit takes them."""
    cells = study.published.cells
    own = cells[(cells["subsidy"] == subsidy) & (cells["rate"] == rate)].set_index("outcome")["printed"]
    return {name: own[name] for name in ("q_ms_n", "q_ms_r", "q_md", "e")}


def audits(study: Study) -> pd.DataFrame:
    """Put each printed scenario through the audit; list the conditions broken, for one member each."""
    broken = []
    for subsidy, rate in study.published.cells[["subsidy", "rate"]].drop_duplicates().itertuples(index=False):
        found = network.audit(study.model.with_parameters({subsidy: rate}), typed(study, subsidy, rate))
        found = found[found["verdict"] == "broken"].drop_duplicates("variable")
        broken.append(found[["variable", "requirement", "violation"]].assign(subsidy=subsidy, rate=rate))
    return pd.concat(broken, ignore_index=True)
