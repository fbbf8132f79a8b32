"""The paper's example, with the inputs that a notebook may change."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import pandas as pd

from loopcheck import network
from loopcheck.errors import Place, SolveError
from loopcheck.inputs.parameters import number
from loopcheck.interface import Model
from loopcheck.papers import data_folder
from loopcheck.papers.subsidy.algebra import Algebra
from loopcheck.papers.subsidy.published import Grid, Published
from loopcheck.papers.sweeps import sweep_results


@dataclass(frozen=True)
class Study:
    """The network of section 5 and its solved scenarios. The defaults are the ledger's inputs.

    Attributes
    ----------
    beta_m, beta_d, theta
        The subsidies in `model`: for remanufacturing, to consumers, and for cutting emissions.
    alpha
        The cost of abatement on which the verdicts rest.
    reading
        ``derived``, ``printed`` or ``printed-bounded``.
    assumed_alpha
        A second cost of abatement, shown beside the first.
    """

    paper: ClassVar[str] = "subsidy"

    beta_m: float = 0
    beta_d: float = 0
    theta: float = 0
    alpha: float = 0.5
    reading: str = "derived"
    assumed_alpha: float = 300

    @cached_property
    def published(self) -> Published:
        """What the paper prints."""
        return Published(data_folder(self.paper) / "published")

    @cached_property
    def example(self) -> network.Network:
        """The network with its published parameters and no subsidy."""
        return network.load(self.published.folder / "network.yml")

    @cached_property
    def model(self) -> network.Network:
        """The network with this study's subsidies, cost of abatement and reading."""
        names = ("beta_m", "beta_d", "theta", "alpha")  # one number each: the chapter's firms are alike
        values = {name: number(getattr(self, name), Place(key=name)) for name in names}
        return self.example.with_parameters(values, reading=self.reading)

    @cached_property
    def algebra(self) -> Algebra:
        """The printed equations beside the derived ones."""
        return Algebra(self.published.equations, network.derive(self.example, general=True))

    def adapt(self, name: str, model: Model) -> Model:
        """Give a model of `claims.yml` this study's cost of abatement. Each claim names its own reading."""
        return model.with_parameters({"alpha": self.model.parameters["alpha"]})

    def solve(self, **changes: float | str) -> network.Equilibrium:
        """Return the equilibrium of `model` with some changes, or raise `SolveError`."""
        try:
            return network.solve(self.model.with_parameters(changes)).require()
        except SolveError as error:
            raise SolveError(f"No equilibrium was found for these inputs. {error}") from None

    @cached_property
    def strongest(self) -> network.Equilibrium:
        """The last scenario of Table 3, the carbon subsidy at its highest rate, by Newton's method."""
        return self.solve(theta=self.published.experiments.alone[-1])

    def label(self, alpha: float) -> str:
        """Name a cost of abatement, with its origin."""
        return f"α = {alpha:g} ({'published' if alpha == self.example.parameters['alpha'] else 'assumed'})"

    @cached_property
    def _grids(self) -> dict[str, pd.DataFrame]:
        return {}

    def grid(self, name: Grid, *, assumed: bool = False) -> pd.DataFrame:
        """Return the solved scenarios of section 5.1 (`alone`), 5.2 (`together`) or the `explorer`."""
        sweep, alpha = (f"{name}-assumed", self.assumed_alpha) if assumed else (name, self.alpha)
        if sweep not in self._grids:
            self._grids[sweep] = solved(sweep, alpha=alpha, reading=self.reading)
        return self._grids[sweep]

    def grids(self, name: Grid) -> list[tuple[str, pd.DataFrame]]:
        """Return a grid for each cost of abatement, with its label."""
        return [
            (self.label(self.alpha), self.grid(name)),
            (self.label(self.assumed_alpha), self.grid(name, assumed=True)),
        ]


def solved(sweep: str, **fixed: float | str) -> pd.DataFrame:
    """Return one of the chapter's sweeps, or raise `SolveError` if any point of it failed."""
    table = sweep_results(f"{Study.paper}/{sweep}", **fixed)
    if len(failed := table[table["status"] != "ok"]):
        count = f"{len(failed)} of the {len(table)} scenarios of the sweep {sweep}"
        raise SolveError(f"No equilibrium was found in {count}. The first: {failed['error'].iloc[0]}")
    return table
