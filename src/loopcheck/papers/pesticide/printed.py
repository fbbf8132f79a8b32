"""What the paper prints, read from `published/`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import sympy

from loopcheck.inputs.documents import Schema, read_document
from loopcheck.inputs.formulas import parse_formula
from loopcheck.inputs.tabular.tables import Column, read_table

TIERS = ("recycling", "processing", "redistribution", "landfill")
SENDERS = dict(zip(TIERS, ("source", "recycling", "processing", "processing"), strict=True))


class Sites(Schema):
    """The sites named in section 3.2."""

    chosen: dict[str, list[str]]
    existing_landfill: str


class Factors(Schema):
    """The factors and weights of section 2.3.1."""

    clusters: dict[str, list[str]]
    weights: list[str]
    called_large: list[str]
    consistency_limit: str

    @property
    def cluster_of(self) -> dict[str, str]:
        """Each factor's cluster, in the order of the text."""
        return {name: cluster for cluster, names in self.clusters.items() for name in names}


class _Register(Schema):
    required_share: str


class _Equations(Schema):
    distance: str
    storage_cost: str
    marginal_cost: str
    economic_cost: str
    nuisance: str
    objective: str


@dataclass(frozen=True)
class Printed:
    """The paper's tables, lists and equations. Each file is read when first needed."""

    folder: Path

    def _table(self, name: str, *columns: str) -> pd.DataFrame:
        return read_table(self.folder / name, [Column(column) for column in columns]).frame

    @cached_property
    def table_1(self) -> pd.DataFrame:
        """Table 1, with its numbers as text."""
        return self._table("table-1.csv", "area", "population", "km2", "density", "waste")

    @cached_property
    def table_2(self) -> pd.DataFrame:
        """Table 2, one row for each flow, with its amounts as text."""
        return self._table("table-2.csv", "tier", "site", "from", "amount")

    @cached_property
    def areas(self) -> pd.DataFrame:
        """Table 1 as numbers, indexed by area."""
        return self.table_1.set_index("area").astype(float)

    @cached_property
    def flows(self) -> pd.DataFrame:
        """Table 2 in the form of a plan's flows, reading each letter as the sender."""
        table = self.table_2
        return pd.DataFrame(
            {
                "from_tier": table["tier"].map(SENDERS),
                "from": table["from"],
                "to_tier": table["tier"],
                "to": table["site"],
                "amount": table["amount"].astype(float),
            }
        )

    @property
    def received(self) -> pd.Series:
        """The total that Table 2 sends to each tier."""
        return self.flows.groupby("to_tier", sort=False)["amount"].sum()

    @property
    def recovered_share(self) -> float:
        """The share of Table 2's final flows that goes back to market."""
        return float(self.received["redistribution"] / self.received[["redistribution", "landfill"]].sum())

    @cached_property
    def sites(self) -> Sites:
        """The sites that the text names."""
        return read_document(self.folder / "sites.yml", Sites).data

    @cached_property
    def factors(self) -> Factors:
        """The factors, and the vector R."""
        return read_document(self.folder / "factors.yml", Factors).data

    @property
    def weights(self) -> pd.Series:
        """The vector R, labelled in the order in which the text lists the factors."""
        return pd.Series(map(float, self.factors.weights), index=list(self.factors.cluster_of))

    @cached_property
    def required_share(self) -> float:
        """The share of packages that a farmer must return."""
        return float(read_document(self.folder / "register.yml", _Register).data.required_share)

    @cached_property
    def equations(self) -> dict[str, sympy.Expr]:
        """The printed formulas, by name."""
        document = read_document(self.folder / "equations.yml", _Equations)
        return {name: parse_formula(text, document.place(name)) for name, text in document.data}
