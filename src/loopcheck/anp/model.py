"""Judgments as a model, in which each is a parameter; their ranking; and the audit of weights."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from loopcheck.anp.finding import find_supermatrix, is_weighted
from loopcheck.anp.judgments import DEFAULT_TABLE, Block, check_judgment, listing
from loopcheck.anp.networks import TABLES, DecisionNetwork, read_network
from loopcheck.anp.priorities import Priorities, absorbing, solve
from loopcheck.anp.stability import sensitivity, without_effect
from loopcheck.anp.weights import Weights, completed, consistency_rows, ranks, weigh
from loopcheck.anp.workbooks import read_files
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.parameters import normal_name, number, override
from loopcheck.inputs.tabular.sheets import is_workbook, open_sheets
from loopcheck.inputs.tabular.tables import Column, open_tables, read_square, read_table
from loopcheck.inputs.tabular.units import scale_of
from loopcheck.interface import audit_table
from loopcheck.outputs import decimals_for


def identifiers(labels: Iterable[str]) -> list[str]:
    """Return labels as names that need no quotes: Old_quarry. Any that then repeat are numbered."""
    names: dict[str, None] = {}
    for label in labels:
        name = stem = re.sub(r"[\W_]+", "_", normal_name(label)).strip("_")
        count = 1
        while name in names or (label and not name):
            count += 1
            name = f"{stem}_{count}"
        names[name] = None
    return list(names)


def on_scale(value: float) -> str:
    """Return a judgment as people write it: 3, or 1/3."""
    return f"{value:.4g}" if value >= 1 else f"1/{1 / value:.4g}"


def readable(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a table of consistency, advice or sensitivity with fractions, and words for its blanks."""
    frame = frame.copy()
    for column in frame.columns.intersection(["value", "suggested", "tips_at"]):
        frame[column] = frame[column].map(on_scale)
    if "cluster" in frame:
        frame["cluster"] = frame["cluster"].replace("", "(clusters)")
    if "respondent" in frame:
        frame["respondent"] = frame["respondent"].replace("", "(all)")
        if (frame["respondent"] == "(all)").all():
            del frame["respondent"]
    if "consistent" in frame:
        frame["consistent"] = [
            "does not connect" if math.isnan(cr) else "yes" if met else "no"
            for cr, met in zip(frame["cr"].astype(float), frame["consistent"], strict=True)
        ]
    return frame


def in_words(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a table with the headers of a report."""
    words = {"lambda_max": "largest eigenvalue", "in_cluster": "share of its cluster"}
    words |= {"cr": "CR", "cr_after": "CR after"}
    return frame.rename(columns=lambda name: words.get(name, name.replace("_", " ")))


def verdict(matrices: Sequence[Weights]) -> str:
    """Say in a sentence how inconsistent some matrices are."""
    worst, broken = max(matrices, key=lambda one: one.cr), sum(not one.consistent for one in matrices)
    count = f" It is 0.1 or more in {broken} of {len(matrices)} matrices." if len(matrices) > 1 else ""
    subject = "The largest CR" if count else "CR"
    ratio = f"{worst.cr:.{decimals_for([worst.cr], 3, 0.1)}f} ({worst.random_index})"
    return f"{subject} is {ratio}, so some judgments should be reconsidered.{count}"


NUMERICAL = 1e-9
_WEIGHTS = (
    Column("name", aliases=("item", "node")),
    Column("weight", "number", aliases=("priority",)),
    Column("table", required=False),
)


def read_weights(path: str | PathLike[str], title: str) -> tuple[pd.Series, float]:
    """Return the weights that a file gives for one table, and half a unit of their last decimal."""
    table = read_table(path, _WEIGHTS)
    if scale_of(table.units["weight"]):
        raise InputError("the weights are scaled", "Write each in full", table.place(None, "weight"))
    rows = table.frame[table.frame["table"].isin(["", title])]
    for index in rows.index[rows["name"].duplicated()]:
        remedy = "Keep one or, if there are several tables, name each in a column called table"
        raise InputError(f"'{rows['name'][index]}' has two weights", remedy, table.place(index))
    weights = rows.set_index("name")["weight"]
    decimals = next((n for n in range(2, 10) if np.allclose(weights, weights.round(n), 0, 1e-13)), 10)
    return weights, 0.5 * 10.0**-decimals


def _vector(
    candidate: Mapping[str, float] | pd.Series | ArrayLike, names: Sequence[str] | None
) -> np.ndarray:
    if isinstance(candidate, Mapping | pd.Series):
        given = dict(candidate)
        for name in given:
            if names is not None and name not in names:
                raise unknown_name("item", name, names)
        candidate = [given[name] for name in names or given if name in given]
    vector = np.array(candidate, dtype=float)
    if vector.ndim != 1 or not len(vector) or not np.isfinite(vector).all():
        raise InputError("the candidate is not a list of finite numbers", "Give one weight for each item")
    if names is not None and len(vector) != len(names):
        raise InputError(
            f"the candidate has {len(vector)} weights for {len(names)} items", "Give one for each"
        )
    return vector


def _operator(model: Weights | Priorities) -> np.ndarray:
    """Return the matrix that leaves the model's weights as they are, but for their scale."""
    if isinstance(model, Weights):
        return completed(model.comparisons.matrix)
    weighted = absorbing(model.weighted.to_numpy(), model.sinks)
    if model.convention != "hierarchy":
        return weighted
    from_goals = weighted[:, weighted.any(axis=0) & ~weighted.any(axis=1)].mean(axis=1)
    fed = model.vector - weighted @ model.vector  # what the goals feed in, to replace what drains out
    return weighted + fed.sum() * from_goals[:, None]


def audit(
    candidate: Mapping[str, float] | pd.Series | ArrayLike,
    model: Weights | Priorities | None = None,
    *,
    rounding: float = 0.0,
) -> pd.DataFrame:
    """List each condition on a vector of weights, and how far a candidate is from meeting it.

    Parameters
    ----------
    candidate : sequence or mapping
        The weights, in the model's order or by name.
    model : Weights or Priorities, optional
        Without it, as when a paper prints weights but no judgments, only signs and the sum are checked.
    rounding : float
        How far each weight may be off: 0.0005 if it is printed to three decimals. Each condition's
        tolerance follows from this.

    Returns
    -------
    DataFrame
        `condition`, `distance`, `tolerance` and `met`.
    """
    names = None if model is None else list(model.weights if isinstance(model, Weights) else model.priorities)
    vector = _vector(candidate, names)
    rows = [
        ("no weight is negative", max(0.0, -vector.min()), 0.0),
        ("the weights sum to 1", abs(vector.sum() - 1), rounding * len(vector)),
    ]
    if model is not None:
        operator = _operator(model)
        step = operator / (operator @ model.vector).sum() - np.eye(len(vector))
        residual = abs(step @ vector).max(), rounding * abs(step).sum(axis=1).max()
        rows.append(("one more step leaves them unchanged", *residual))
        rows.append(("they equal the model's weights", abs(vector - model.vector).max(), rounding))
    frame = pd.DataFrame(rows, columns=["condition", "distance", "tolerance"])
    frame["tolerance"] += NUMERICAL
    return frame.assign(met=frame["distance"] <= frame["tolerance"])


def _matrices(part: Weights | Priorities) -> list[Weights]:
    return [part] if isinstance(part, Weights) else list(part.local.values())


def _first(shares: Mapping[str, float]) -> str:
    return ", ".join(
        name for name, rank in zip(shares, ranks(list(shares.values())), strict=True) if rank == 1
    )


def _named(prefix: str, shares: Mapping[str, float]) -> dict[str, float]:
    return dict(zip(identifiers(f"{prefix}_{name}" for name in shares), shares.values(), strict=True))


@dataclass(frozen=True, eq=False)
class Ranking:
    """The result of a model of judgments.

    Attributes
    ----------
    parts : mapping
        The `Weights` of each table by its title, or a network's `Priorities`. A sole part's title is "".
    among, top, asked
        The cluster that matters, whether only first place does, and whether `moves` were asked for.
    unread : tuple of str
        The readers' notes.
    """

    parts: Mapping[str, Weights | Priorities]
    among: str | None = None
    top: bool = False
    asked: bool = False
    unread: tuple[str, ...] = ()
    failure = None

    @property
    def status(self) -> str:
        """Whether every matrix that was weighed has a CR under 0.1; "solved" for a finished supermatrix."""
        met = [one.consistent for part in self.parts.values() for one in _matrices(part)]
        return "solved" if not met else "consistent" if all(met) else "inconsistent"

    @property
    def part(self) -> Any:
        """The first of `parts`, which is usually the only one."""
        return next(iter(self.parts.values()))

    @property
    def priorities(self) -> dict[str, float]:
        """Each item's weight or limit priority, in the first part."""
        return self.part.weights if isinstance(self.part, Weights) else self.part.priorities

    def consistency(self) -> pd.DataFrame:
        """Return the CR of every matrix and respondent."""
        return self.stacked(lambda part: part.consistency())

    def _shares(self, part: Weights | Priorities) -> dict[str, float]:
        if isinstance(part, Weights):
            return part.weights
        return part.by_cluster[self.among] if self.among else part.priorities

    @property
    def outcomes(self) -> dict[str, float | str]:
        """First place, the largest CR, and each weight, or each priority and share of its cluster."""
        found: dict[str, float | str] = {}
        for suffix, part in zip(identifiers(self.parts), self.parts.values(), strict=True):
            shares = self._shares(part)
            own: dict[str, float | str] = {"first": _first(shares) if any(shares.values()) else ""}
            own |= {"cr": max(one.cr for one in _matrices(part))} if _matrices(part) else {}
            if isinstance(part, Weights):
                own |= {"lambda_max": part.lambda_max} | _named("weight", part.weights)
            else:
                within = {node: share for each in part.by_cluster.values() for node, share in each.items()}
                own |= _named("priority", part.priorities) | _named("share", within)
            found |= {f"{name}_for_{suffix}" if suffix else name: value for name, value in own.items()}
        return found

    def _answer(self, title: str, part: Weights | Priorities) -> str:
        shares, among = self._shares(part), f" among {self.among}" if self.among else ""
        if not any(shares.values()):
            return f"There is no first place{among}: the limit gives that cluster nothing."
        about = f" for {title}" if title else ""
        measure = "weight" if isinstance(part, Weights) else "share" if among else "priority"
        winner = f"place{among}{about}: {_first(shares)}, with a {measure} of {max(shares.values()):.3f}."
        if all(one.consistent for one in _matrices(part)):
            return f"First {winner}"
        return f"No winner can be relied on{about}. {verdict(_matrices(part))} As judged, first {winner}"

    @cached_property
    def _idle(self) -> list[str]:
        return [] if isinstance(self.part, Weights) else without_effect(self.part)

    def headline(self) -> str:
        """Name first place, after any CR that undoes it, and the judgments that had no say in it."""
        answers = [self._answer(title, part) for title, part in self.parts.items()]
        return " ".join([*answers, *self._idle])

    @property
    def notes(self) -> list[str]:
        """How consistent the judgments are, which limit was taken, and what was assumed or left out."""
        notes = [
            f"{title}: {note}" if title else note
            for title, part in self.parts.items()
            for note in _notes(part)
        ]
        if self.asked and self.moves.empty:
            notes.append(
                "No single judgment was found to change the ranking, searching its scale in steps of 25%."
            )
        return [*self._idle, *notes, *self.unread]

    @property
    def warnings(self) -> list[str]:
        """What in the input was not used."""
        return [*self._idle, *self.unread]

    def stacked(self, table_of: Callable[[Weights | Priorities], pd.DataFrame]) -> pd.DataFrame:
        """Return one table for all the parts. If there are several, its first column is their title."""
        frames = {title: table_of(part) for title, part in self.parts.items()}
        if "" in frames:
            return frames[""]
        filled = {title: frame for title, frame in frames.items() if len(frame)}
        return pd.concat(filled or frames, names=["table"]).reset_index(0).reset_index(drop=True)

    @cached_property
    def moves(self) -> pd.DataFrame:
        """The judgments that change the ranking soonest, as `sensitivity` lists them."""
        return self.stacked(lambda part: sensitivity(part, among=self.among, top=self.top))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the weights or priorities, consistency, advice and, if asked for, sensitivity."""
        single = isinstance(self.part, Weights)
        name, title = ("weights", "Weights") if single else ("priorities", "Limit priorities")
        tables = {name: self.stacked(lambda part: part.to_frame())}
        checked = readable(self.consistency())
        tables["consistency"] = checked = checked if single else checked[checked["items"] != 2]
        tables["advice"] = readable(self.stacked(lambda part: part.advice()))
        tables[name].attrs["title"] = title
        tables["advice"].attrs["title"] = (
            "CR is 0.1 or more. Reconsider one judgment alone, or take the steps in turn"
        )
        if not single:
            checked.attrs["title"] = (
                f"Consistency of matrices with three or more items ({self.part.random_index})"
            )
        elif "respondent" not in checked:  # the notes say it all
            checked.attrs["rows"] = 0
        if self.asked:
            tables["sensitivity"] = readable(self.moves)
            tables["sensitivity"].attrs["title"] = "The smallest moves that change the ranking"
        return tables

    def to_dict(self) -> dict[str, Any]:
        """Return what ``--json`` prints: the first part's keys and, if there are several, `tables`."""
        each = {title: part.to_dict() for title, part in self.parts.items()}
        found = next(iter(each.values())) | ({} if "" in each else {"tables": each})
        found |= {"sensitivity": self.moves.to_dict("records")} if self.asked else {}
        return found | {"status": self.status, "notes": self.notes}

    def __repr__(self) -> str:
        return self.headline()


def _notes(part: Weights | Priorities) -> Iterable[str]:
    if isinstance(part, Weights):
        word = "consistent" if part.consistent else "inconsistent"
        ratio = f"{part.cr:.{decimals_for([part.cr], 4, 0.1)}f}"
        yield f"Largest eigenvalue {part.lambda_max:.4f}, CR {ratio} ({part.random_index}): {word}."
    else:
        yield f"Convention: {part.convention}. {part.explanation}"
        if unweighed := part.equally_weighted:
            yield f"No rows weigh the clusters for {', '.join(unweighed)}, so they count equally."
    if missing := sum(one.comparisons.missing for one in _matrices(part)):
        yield f"Pairs not judged: {missing}. CR covers only those that were."
    rows = (row for one in _matrices(part) for row in consistency_rows(one)[1:])
    if doubtful := list(dict.fromkeys(row["respondent"] for row in rows if row["consistent"] is False)):
        yield f"Respondents whose own CR is 0.1 or more: {listing(doubtful)}."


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
            about = f"_for_{block.with_respect_to}" if block.with_respect_to else ""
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
            parts: dict[str, Weights | Priorities] = {
                "": solve(self.network, random_index=random_index, sinks=sinks)
            }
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
