"""Closed-loop networks and complementarity problems, as the one interface sees them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from loopcheck import vi
from loopcheck.errors import InputError, LoopcheckError, Place, SolveError, unknown_name
from loopcheck.inputs.documents import peek
from loopcheck.interface import Outcomes, audit_table
from loopcheck.network.checking.auditing import audit
from loopcheck.network.complementarity import Complementarity
from loopcheck.network.complementarity import load as load_conditions
from loopcheck.network.names import SUBSIDIES
from loopcheck.network.solving.equilibrium import Equilibrium, problem, solve
from loopcheck.network.stating.derivation import derive
from loopcheck.network.stating.files import load
from loopcheck.network.stating.model import Network, variable_count
from loopcheck.network.subsidies.policy import Mix, solve_for_budget
from loopcheck.network.subsidies.sensitivity import derivative
from loopcheck.vi.solution import MAX_ROWS, audited

if TYPE_CHECKING:
    import pandas as pd


def open_equilibrium(path: Path, encoding: str = "utf-8") -> ClosedLoop | Complementarity:
    """Read a file `model: closed-loop` or `model: complementarity`."""
    top = peek(path, encoding)
    kind = top.get("model", "complementarity" if "variables" in top else "closed-loop")
    if kind == "complementarity":
        return load_conditions(path, encoding=encoding)
    if kind != "closed-loop":
        known = ("agents", "closed-loop", "complementarity")
        raise unknown_name("model", str(kind), known, Place(path, key="model"))
    return ClosedLoop(load(path, encoding=encoding))


@dataclass(frozen=True, eq=False, repr=False)
class NetworkAnswer(Equilibrium):
    """An equilibrium with what was asked beside it: the best `mix`, and the `derivatives` by parameter."""

    mix: Mix | None
    derivatives: Mapping[str, dict[str, float] | None]  # None where the equilibrium jumps

    @property
    def notes(self) -> list[str]:
        return [*super().notes, *([self.mix.note] if self.mix and self.mix.note else [])]

    def headline(self) -> str:
        if not self.mix:
            return super().headline()
        rates = ", ".join(f"{name} = {rate:.4g}" for name, rate in self.mix.rates.items())
        best = f"The best subsidies found for {self.mix.aim}, within {self.mix.budget:g}, are {rates}."
        return f"{best} {super().headline()}"

    def tables(self) -> dict[str, pd.DataFrame]:
        if not self.converged:
            return vi.Solution.tables(self)
        slopes = {f"d/d {by}": list(d.values()) if d else "jumps" for by, d in self.derivatives.items()}
        found = {"best subsidies": self.mix.to_frame()} if self.mix else {}
        found = {name: table.round(9) for name, table in (found | super().tables()).items()}
        for table in found.values():
            table.attrs["rows"] = MAX_ROWS
        summary = self.summary().assign(**slopes).round(9)
        if loose := self.checks.outcomes_not_unique:
            summary["unique"] = ["no" if name in loose else "yes" for name in self.outcomes]
        return found | {"outcomes": summary}

    def to_dict(self) -> dict[str, Any]:
        mix = self.mix and {key: getattr(self.mix, key) for key in ("aim", "budget", "rates", "note")}
        asked = {"best_mix": mix, "derivatives": self.derivatives}
        return super().to_dict() | {key: value for key, value in asked.items() if value}


@dataclass(frozen=True)
class ClosedLoop:
    """A `Network` as a model, with its reading among the parameters."""

    network: Network

    @property
    def files(self) -> tuple[Path, ...]:
        return self.network.files

    @property
    def parameters(self) -> dict[str, Any]:
        return {**self.network.parameters, "reading": self.network.reading}

    @property
    def batch(self) -> int:
        return max(4, min(100, 500_000 // variable_count(self.network.size)))

    def with_parameters(self, changes: Mapping[str, Any], /) -> Self:
        return replace(self, network=self.network.with_parameters(changes))

    def latex(self) -> str:
        return derive(self.network).latex()

    def solve(
        self,
        *,
        budget: float | None = None,
        aim: str | None = None,
        derivatives: bool | Sequence[str] = False,
        **options: Any,
    ) -> NetworkAnswer:
        """Solve it, at the best subsidies if given a `budget`. `derivatives` may name the parameters."""
        if budget is not None:
            mix, result = solve_for_budget(self.network, budget, aim or "emissions", **options)
        elif aim:
            raise InputError("--aim needs a budget", "Add --budget")
        else:
            mix, result = None, solve(self.network, **options)
        names = SUBSIDIES if derivatives is True else derivatives or ()
        slopes: dict[str, Any] = dict.fromkeys(names if result.converged else ())
        for name in slopes:
            with suppress(SolveError):
                slopes[name] = derivative(result, name).outcomes
        solved = {each.name: getattr(result, each.name) for each in fields(result)}
        return NetworkAnswer(**solved, mix=mix, derivatives=slopes)

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
        """Solve each point from the one before."""
        last = None
        for point in points:
            try:
                last = solve(self.network.with_parameters(point), start=last).require()
                yield last.outcomes | {"monotone": last.system.monotone(last.x)}
            except LoopcheckError as error:
                yield error

    def audit(self, candidate: Any = None, tolerance: float = 1e-6) -> pd.DataFrame:
        if candidate is None or isinstance(candidate, vi.Solution):
            return audited(problem(self.network), candidate or self.solve())
        found = audit(self.network, candidate, tolerance=tolerance, encoding=self.network.encoding)
        where = found["variable"] + "[" + found["members"] + "]"
        return audit_table(
            found["requirement"], where, found["value"], tolerance, found["violation"], found["verdict"]
        )
