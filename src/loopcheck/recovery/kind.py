"""A register as a model, whose parameters are the required share and the period."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from loopcheck.inputs.parameters import number, override
from loopcheck.inputs.tabular.tables import Column, read_table
from loopcheck.interface import audit_table
from loopcheck.recovery.assessment import SLACK, Assessment, assess, checked_rule
from loopcheck.recovery.registers import Register, read_register

_AMOUNTS = ["bought", "returned", "credited"]


@dataclass(frozen=True, eq=False)
class Scheme:
    """A register, and the rule that it is held to."""

    register: Register
    parameters: Mapping[str, Any]

    @property
    def files(self) -> tuple[Path, ...]:
        """The files of the register's tables."""
        return tuple(dict.fromkeys(Path(str(table.source.file)) for table in self.register.tables.values()))

    def with_parameters(self, changes: Mapping[str, Any], /) -> Self:
        """Return a copy with another `threshold` (0.9 or "90%"), `start` or `end`."""
        threshold, start, end = override(self.parameters, changes).values()
        text = str(threshold).strip()
        share = number(text[:-1]) / 100 if text.endswith("%") else number(threshold)
        first, last = (day and day.isoformat() for day in checked_rule(share, start, end))
        return replace(self, parameters={"threshold": share, "start": first, "end": last})

    def solve(self, *, basis: str = "returned", scale: float = 1.0) -> Assessment:
        """Assess the register. `basis` and `scale` are those of `Assessment.sources`."""
        result = assess(self.register, **self.parameters)
        return replace(result, supply=result.sources(basis, scale))

    def audit(self, candidate: Assessment | str | PathLike[str] | None = None) -> pd.DataFrame:
        """Check a result, or a file like ``by-farmer.csv``. Each row names the farmer who misses by most."""
        own = self.solve()
        if isinstance(candidate, str | PathLike):
            columns = [Column("farmer"), *(Column(name, "number") for name in _AMOUNTS), Column("under")]
            given = read_table(candidate, columns).frame
            given["under"] = given["under"].str.casefold().isin(["true", "yes", "1"])
        else:
            given = (candidate or own).farmers
        sums = (frame.groupby("farmer")[[*_AMOUNTS, "under"]].sum() for frame in (given, own.farmers))
        claimed, due = next(sums).align(next(sums), fill_value=0)
        short = claimed["credited"] < (own.threshold - SLACK) * claimed["bought"]
        pairs = {f"{name} is the register's": (claimed[name], due[name]) for name in _AMOUNTS}
        pairs["under (1) if the rate is below the threshold"] = claimed["under"], short.astype(int)
        rows = []
        for condition, (value, limit) in pairs.items() if len(claimed) else ():
            miss = (value - limit).abs()
            at = (miss / (1 + limit)).idxmax()
            rows.append((condition, at, value[at], limit[at], miss[at], miss[at] <= 1e-9 * (1 + limit[at])))
        return audit_table(*([row[at] for row in rows] for at in range(6)))


def open_register(path: Path, encoding: str, dates: str | None = None) -> Scheme:
    """Open the tables of a register, with a required share of 90% and no limit to the period."""
    return Scheme(read_register(path, encoding, dates), {"threshold": 0.9, "start": None, "end": None})
