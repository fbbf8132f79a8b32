"""Comparison matrices and networks as models, in which each judgment is a parameter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from loopcheck.anp.audit import audit, read_weights
from loopcheck.anp.display import identifiers
from loopcheck.anp.ranking import Ranking
from loopcheck.anp.solving.priorities import solve
from loopcheck.anp.solving.weights import Weights, weigh
from loopcheck.anp.stating.comparisons import check_judgment
from loopcheck.anp.stating.finished import find_supermatrix, is_weighted
from loopcheck.anp.stating.judgments import Block
from loopcheck.anp.stating.networks import TABLES, DecisionNetwork, read_network
from loopcheck.anp.stating.random_index import DEFAULT_TABLE
from loopcheck.anp.stating.workbooks import read_files
from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import number, override
from loopcheck.inputs.tabular.sheets import is_workbook, open_sheets
from loopcheck.inputs.tabular.tables import open_tables, read_square
from loopcheck.interface import audit_table


@dataclass(frozen=True, eq=False)
class Judgments:
    """Comparison matrices: each weighed on its own, or together if they make a `network`."""

    files: tuple[Path, ...]
    blocks: tuple[Block, ...]
    network: DecisionNetwork | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def _cells(self) -> dict[str, tuple[int, int, int]]:
        """Each judgment's block, row and column, by its name; then the same for its mirror."""
        cells = [
            (at, i, j)
            for at, block in enumerate(self.blocks)
            for i, j in np.argwhere(np.triu(block.pooled.matrix > 0, 1)).tolist()
        ]
        cells += [(at, j, i) for at, i, j in cells]

        def name(block: Block, i: int, j: int) -> str:
            about = f"_for_{block.with_respect_to}" * bool(block.with_respect_to)
            return f"{block.pooled.items[i]}_vs_{block.pooled.items[j]}{about}"

        return dict(zip(identifiers(name(self.blocks[at], i, j) for at, i, j in cells), cells, strict=True))

    @property
    def parameters(self) -> dict[str, float]:
        """Each judgment: ``Cost_vs_Risk``, or ``Quarry_vs_Town_for_Cost`` where there are several tables."""
        return {
            name: float(self.blocks[at].pooled.matrix[i, j])
            for name, (at, i, j) in self._cells.items()
            if i < j
        }

    def with_parameters(self, changes: Mapping[str, Any], /) -> Self:
        """Return a copy with other judgments. For several respondents, it is their mean that is set."""
        if not changes:
            return self
        blocks, done = list(self.blocks), set()
        for name, given in override(dict.fromkeys(self._cells, ...), changes).items():
            if given is not ...:
                at, i, j = self._cells[name]
                if (at, j, i) in done:
                    raise InputError(
                        "this judgment is also set the other way round", "Keep one", Place(key=name)
                    )
                check_judgment(value := number(given, Place(key=name)), Place(key=name))
                blocks[at] = blocks[at].changed(i, j, value)
                done.add((at, i, j))
        network = self.network and replace(self.network, blocks=tuple(blocks))
        return replace(self, blocks=tuple(blocks), network=network)

    def solve(
        self,
        *,
        random_index: str = DEFAULT_TABLE,
        sinks: str = "perron",
        sensitivity: bool = False,
        among: str | None = None,
        top: bool = False,
    ) -> Ranking:
        """Weigh the judgments. `among` and `top` also ask for `sensitivity`, if there are any to move."""
        if self.network:
            parts: dict[str, Any] = {"": solve(self.network, random_index=random_index, sinks=sinks)}
        else:
            parts = {b.with_respect_to: weigh(b.pooled, b.respondents, random_index) for b in self.blocks}
        among = (self.network or DecisionNetwork(())).cluster_named(among) if among else None
        result = Ranking(parts, among, top, sensitivity or top or bool(among and self.blocks), self.notes)
        if result.asked:
            result.moves  # noqa: B018  (computed now, so that it travels with the result)
        return result

    def audit(self, candidate: Ranking | str | PathLike[str] | None = None) -> pd.DataFrame:
        """Check a result, or a table of `name` and `weight`, against these judgments."""
        given = candidate or self.solve()
        sinks = getattr(given.part, "sinks", "perron") if isinstance(given, Ranking) else "perron"
        own, frames = self.solve(sinks=sinks).parts, []
        for title, part in own.items():
            if not isinstance(given, Ranking):
                weights, rounding = read_weights(given, title)
            elif other := given.parts.get(title):
                weights, rounding = other.weights if isinstance(other, Weights) else other.priorities, 0.0
            else:
                raise InputError("the result is of other tables", "Give one of this model")
            frames.append(audit(weights, part, rounding=rounding).assign(where=title or "all items"))
        rows = pd.concat(frames, ignore_index=True)
        miss = (rows["distance"] - rows["tolerance"]).clip(lower=0)
        return audit_table(
            rows["condition"], rows["where"], rows["distance"], rows["tolerance"], miss, rows["met"]
        )


def open_comparisons(path: Path, encoding: str, others: Sequence[str | PathLike[str]] = ()) -> Judgments:
    """Open a file's tables of comparisons, or a survey. `others` are the files of further respondents."""
    files = (path, *map(Path, others))
    blocks, notes = read_files(files, encoding)
    return Judgments(files, tuple(blocks), None, tuple(notes))


def open_network(path: Path, encoding: str) -> Judgments:
    """Open the tables `nodes` and `judgments`, or a weighted supermatrix."""
    network = read_network(path, encoding)
    return Judgments(network.files, network.blocks, network, network.notes)


def owns_network(path: Path, encoding: str) -> bool:
    """Return whether `path` holds a network's tables, or a square that cannot be one of comparisons."""
    if path.is_dir() or is_workbook(path):
        tables = open_tables(path, encoding)
        if any(name in tables for name in ("nodes", *TABLES)):
            return True
    with suppress(InputError):
        read_files([path], encoding)
        return False
    with suppress(InputError):
        found = find_supermatrix(open_sheets(path, encoding))
        values = (found[0] if found else read_square(path, encoding)).values
        return bool((is_weighted(values) or (values == 0).any()) and not (np.diag(values) == 1).all())
    return False
