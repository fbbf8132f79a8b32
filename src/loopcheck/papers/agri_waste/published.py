"""What the paper prints, read from `data/agri_waste/published`."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from loopcheck.inputs.documents import Schema, peek, read_document
from loopcheck.inputs.parameters import exact

Corner = tuple[int, int]


class Statement(Schema):
    """When these formulas have these signs, `stable` is stable, and the other corners are as labelled."""

    negative: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    stable: Corner
    strategies: tuple[str, ...] = ()
    saddles: tuple[Corner, ...] = ()
    unstable: tuple[Corner, ...] = ()

    @property
    def labels(self) -> dict[Corner, str]:
        """The kind of each labelled corner."""
        return dict.fromkeys(self.saddles, "saddle") | dict.fromkeys(self.unstable, "unstable")


class Stability(Schema):
    """What sections 5 and 6 say about the equilibria."""

    corners: list[Corner]
    subsidised_equilibria: list[Corner]
    propositions: dict[int, Statement]


@dataclass(frozen=True)
class Published:
    """The files of one `published` folder, each read when first needed."""

    folder: Path

    def text(self, name: str) -> pd.DataFrame:
        """Read a CSV file with its digits as printed."""
        return pd.read_csv(self.folder / name, dtype=str, keep_default_na=False)

    def table(self, number: int) -> dict[str, Any]:
        """Return the players and payoffs of Table 2 or 3, as typed."""
        content = peek(self.folder / f"table-{number}.yml")
        return {"players": content["players"], "payoffs": content["payoffs"]}

    @cached_property
    def mixed_point(self) -> dict[str, str]:
        """The two shares of the mixed equilibrium."""
        typed = peek(self.folder / "equations.yml")
        return {name: typed[name] for name in ("x_star", "y_star")}

    @cached_property
    def stability(self) -> Stability:
        """The equilibria, propositions and labels."""
        return read_document(self.folder / "stability.yml", Stability).data

    @cached_property
    def _simulations(self) -> dict[int, dict[str, str]]:
        return {int(row.pop("simulation")): row for row in self.text("simulations.csv").to_dict("records")}

    @cached_property
    def figures(self) -> dict[int, int]:
        """The figure that shows each simulation."""
        return {number: int(row["figure"]) for number, row in self._simulations.items()}

    @cached_property
    def values(self) -> dict[int, dict[str, Fraction]]:
        """Each simulation's parameters."""
        return {
            number: {name: exact(text) for name, text in row.items() if text and name != "figure"}
            for number, row in self._simulations.items()
        }

    @cached_property
    def outcomes(self) -> dict[int, dict[str, str]]:
        """What the text says of each simulation."""
        return {int(row.pop("simulation")): row for row in self.text("outcomes.csv").to_dict("records")}

    def end(self, simulation: int) -> Corner:
        """Return the corner at which a simulation is said to end."""
        return int(self.outcomes[simulation]["x"]), int(self.outcomes[simulation]["y"])
