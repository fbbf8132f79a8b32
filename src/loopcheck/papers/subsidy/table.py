"""Table 3, printed beside computed."""

import pandas as pd

from loopcheck import network
from loopcheck.ledger import agrees
from loopcheck.papers.subsidy.grids import NOISE, line
from loopcheck.papers.subsidy.study import Study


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
