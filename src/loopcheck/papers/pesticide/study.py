"""The inputs of the chapter, and everything computed from them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from loopcheck import location
from loopcheck.papers import data_folder
from loopcheck.papers.pesticide.assumed import Ranking, draw_district, draw_register, read_influences
from loopcheck.papers.pesticide.published import Printed
from loopcheck.papers.pesticide.siting import SimpleModels, Siting


@dataclass(frozen=True)
class Study:
    """One run of the chapter. The defaults are the ledger's inputs.

    Attributes
    ----------
    seed : int
        Which assumed district and synthetic register to draw.
    threshold : float or None
        The share of packages that a farmer must return; None is the paper's.
    random_index : str
        The table behind the consistency ratio.
    building : float
        A multiplier on every fixed cost.
    strictness : float
        Where the nuisance cap lies: 0 at the nuisance of the cheapest plan, 1 at the least possible.
    """

    paper: ClassVar[str] = "pesticide"
    seed: int = 0
    threshold: float | None = None
    random_index: str = "saaty-2005"
    building: float = 1.0
    strictness: float = 0.5

    @property
    def assumed(self) -> Path:
        """The folder of assumed inputs."""
        return data_folder(self.paper) / "assumed"

    @cached_property
    def printed(self) -> Printed:
        """What the paper prints."""
        return Printed(data_folder(self.paper) / "published")

    @property
    def required_share(self) -> float:
        """The share of packages that a farmer must return."""
        return self.printed.required_share if self.threshold is None else self.threshold

    @cached_property
    def records(self) -> dict[str, pd.DataFrame]:
        """The tables of the synthetic register."""
        return draw_register(self.assumed, list(self.printed.areas.index), self.seed)

    @cached_property
    def ranking(self) -> Ranking:
        """The factors' weights under the assumed judgments."""
        return Ranking(self.printed.factors, read_influences(self.assumed), self.random_index)

    @cached_property
    def district(self) -> dict[str, pd.DataFrame]:
        """The tables of the assumed district, before `building` is applied."""
        return draw_district(self.printed, self.assumed, self.seed)

    @cached_property
    def problem(self) -> location.Problem:
        """The four-tier problem, with no cap on nuisance."""
        return location.build_problem(**self.district).with_parameters(fixed_factor=self.building)

    @cached_property
    def simple(self) -> SimpleModels:
        """The three simpler models."""
        return SimpleModels(self.printed, self.problem)

    @cached_property
    def siting(self) -> Siting:
        """The full model's plans."""
        return Siting(self.problem, self.printed.sites.chosen, self.strictness)
