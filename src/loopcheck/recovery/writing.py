"""The CSV files that `--out` and `--sources` write."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular.cells import key
from loopcheck.inputs.tabular.tables import Column, read_table
from loopcheck.outputs import write_csv
from loopcheck.outputs.files import claim, spare, write_folder
from loopcheck.recovery.assessment import BASES, Assessment
from loopcheck.recovery.registers import COLUMNS

OWNER = "recovery --out"
FILES = {
    "farmers": "by-farmer.csv",
    "dealers": "by-dealer.csv",
    "areas": "by-area.csv",
    "flags": "flags.csv",
    "sources": "sources.csv",
}


def _released(out: Path) -> list[str]:
    """Return the files that version 1.0 would have left: the sources only if they follow from its areas."""
    with suppress(InputError):
        totals = [Column("area"), *(Column(basis, "number") for basis in BASES)]
        areas = read_table(out / FILES["areas"], totals).frame.set_index("area")
        sources = read_table(out / FILES["sources"], [Column("name"), Column("supply", "number")]).frame
        if sorted(areas.index) == sorted(sources["name"]):
            supply, amounts = sources["supply"].to_numpy(), areas.loc[sources["name"]].to_numpy().T
            if any(np.allclose(supply * each.sum(), each * supply.sum(), 1e-9, 0) for each in amounts):
                return list(FILES.values())
    return [file for name, file in FILES.items() if name != "sources"]


def check_targets(sources: Path | None, out: Path | None, inputs: Sequence[Path]) -> None:
    """Refuse to write over the register or, in `out`, over any file that no earlier run wrote."""
    if sources and (sources.suffix.lower() != ".csv" or key(sources.stem) in COLUMNS):
        cause = "the sources go in a CSV file that is not one of the register's"
        raise InputError(cause, "Name it sources.csv", Place(sources))
    spare([sources], inputs)
    if out:
        claim(out, OWNER, inputs, names=FILES.values(), released=_released(out))


def write_tables(result: Assessment, sources: Path | None, out: Path | None, inputs: Sequence[Path]) -> None:
    """Write the file of `sources`, and every table in full in `out`."""
    tables = result.tables()
    if out:
        with write_folder(out, OWNER, inputs, released=_released(out)) as draft:
            for name, file in FILES.items():
                write_csv(tables[name], draft / file)
    if sources:
        write_csv(tables["sources"], sources, inputs)
