"""A finding as tidy tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from loopcheck.agents import wording
from loopcheck.agents.finding import Finding
from loopcheck.agents.stating.arrays import aligner
from loopcheck.agents.stating.data import Data
from loopcheck.agents.stating.indexed import Indices, root
from loopcheck.agents.stating.statement import Family, Statement
from loopcheck.vi.solution import MAX_ROWS

MAX_DERIVED = 1000  # members of a family in the table of derivatives


def _tidy(array: Any) -> Any:
    """Return an array as a column, with what is only rounding beside its largest entry as 0."""
    column = np.ravel(array)
    size = np.abs(column[np.isfinite(column)]).max(initial=0)
    return np.where(np.abs(column) < max(1e-11 * size, 1e-13), 0.0, column)


def kind(statement: Statement, name: str) -> str:
    """Say in a word or two what a reported family is."""
    if unknown := statement.unknowns.get(name):
        return (
            "trade"
            if unknown.price
            else f"chosen by {unknown.owners[0].agent}"
            if unknown.owners
            else "variable"
        )
    if definition := statement.definitions.get(name):
        return "given" if definition.given else "defined"
    return "price" if name in statement.prices else "multiplier"


def tables(
    data: Data, finding: Finding, derivatives: Mapping[str, Any], closed: Any
) -> dict[str, pd.DataFrame]:
    """Return the tables of a result. Without an equilibrium there are none."""
    if finding.trouble:
        return {}
    statement, arrays, marks = data.statement, finding.arrays, finding.marks
    groups: dict[Indices, list[Family]] = {}
    for family in statement.reported.values():
        groups.setdefault(tuple(sorted(map(root, family.indices))), []).append(family)
    found = {}
    if single := [family.name for family in groups.pop((), [])]:
        columns = {"name": single, "what": [kind(statement, name) for name in single]}
        found["values"] = _flagged(columns | {"value": [_tidy(arrays[n])[0] for n in single]}, marks, single)
    for families in groups.values():
        found[f"by {' and '.join(map(statement.spelt, families[0].indices))}"] = _indexed(
            data, finding, families
        )
    if agents := list(statement.agents):
        columns = {"agent": [name for agent in statement.agents.values() for name in data.members(agent)]}
        columns["objective"] = np.concatenate([_tidy(arrays[name]) for name in agents]).tolist()
        columns["check"] = np.concatenate([np.ravel(finding.verdicts[name]) for name in agents]).tolist()
        found["agents"] = _flagged(columns, marks, agents)
    if derivatives:
        shown = [name for name, array in arrays.items() if array.size <= MAX_DERIVED]
        columns = {"name": [member for name in shown for member in data.members(statement.families[name])]}
        for title, each in {"value": arrays, **{f"d/d {by}": d for by, d in derivatives.items()}}.items():
            columns[title] = (
                [x for name in shown for x in _tidy(each[name])] if each else ["jumps"] * len(columns["name"])
            )
        found["derivatives"] = pd.DataFrame(columns)
    for table in found.values():
        table.attrs["rows"] = MAX_ROWS
    if closed:
        found["closed form"] = pd.DataFrame(
            wording.formulas(data, closed).items(), columns=["name", "formula"]
        )
        found["valid if"] = pd.DataFrame({"condition": list(closed.conditions())})
    return found


def _flagged(columns: Mapping[str, Any], marks: Mapping[str, Any], names: list[str]) -> pd.DataFrame:
    many = np.concatenate([np.ravel(marks[name]) for name in names])
    return pd.DataFrame({**columns, **({"unique": np.where(many, "no", "yes")} if many.any() else {})})


def _indexed(data: Data, finding: Finding, families: list[Family]) -> pd.DataFrame:
    axes = families[0].indices
    shape = data.shape(axes)
    columns = {
        data.statement.spelt(axis): np.array(data.labels(axis))[positions.ravel()]
        for axis, positions in zip(axes, np.indices(shape), strict=True)
    }
    many = np.full(shape, "", object)
    for family in families:
        left = list(axes)
        align = aligner(
            tuple(left.pop([*map(root, left)].index(root(index))) for index in family.indices), axes
        )
        columns[family.name] = _tidy(align(finding.arrays[family.name]))
        many[align(finding.marks[family.name])] += f" {family.name}"
    if many.any():
        columns["not unique"] = np.array([each.strip() for each in many.flat])
    return pd.DataFrame(columns)
