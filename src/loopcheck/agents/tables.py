"""A result as tidy tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from loopcheck.agents import wording
from loopcheck.agents.data import Data
from loopcheck.agents.staging import Finding
from loopcheck.agents.statement import Statement
from loopcheck.solvers.solution import MAX_ROWS
from loopcheck.symbolic.evaluation import aligner
from loopcheck.symbolic.indexed import Family, Indices, root

if TYPE_CHECKING:
    from loopcheck.agents.comparing import SideBySide
    from loopcheck.agents.result import AgentsResult

Tables = Iterator[tuple[str, pd.DataFrame]]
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


def tables(result: AgentsResult) -> dict[str, pd.DataFrame]:
    """Return all the tables of a result."""
    found = number_tables(result) | dict(_formulas(result))
    for case, each in result.with_cases.items():
        within = "" if each is result else f" in {case}"
        found |= {name + within: table for name, table in (*sign_tables(each), *_regimes(each))}
    for name, table in found.items():
        table.attrs["title"] = name[0].upper() + name[1:]
    return found


def number_tables(result: AgentsResult) -> dict[str, pd.DataFrame]:
    """Return the tables of a result's numbers, and of its cases' beside them."""
    found = _numbers(result.data, result.finding, result.derivatives)
    if not result.cases:
        return found
    results = result.with_cases
    columns = {case: {} if each.failure else each.outcomes for case, each in results.items()}
    agents = {name for each in results.values() for name in each.data.statement.agents}
    names = sorted(
        dict.fromkeys(name for each in columns.values() for name in each),
        key=lambda name: name.partition("[")[0] in agents,
    )
    for case, each in results.items():  # what one case chooses, another may set as a parameter
        columns[case] |= {name: each.data[name] for name in names if isinstance(each.data.get(name), float)}
    rows = {case: [_tidy(own.get(n, np.nan))[0] for n in names] for case, own in columns.items()}
    found["cases side by side"] = pd.DataFrame(rows, index=names).reset_index(names=" ")
    for case, each in result.cases.items():
        if each.derivatives:
            found[f"derivatives in {case}"] = number_tables(each)["derivatives"]
    return found


def _beside(table: SideBySide, name: str) -> Tables:
    texts = table.to_dict()
    rows = [
        (outcome, *(row.get(at, "") for at in table.columns)) for outcome, row in texts["formulas"].items()
    ]
    if rows:
        yield name, pd.DataFrame(rows, columns=[" ", *table.columns])
    if texts["where"]:
        yield f"factors of the {name}", pd.DataFrame(texts["where"].items(), columns=["name", "formula"])


def _formulas(result: AgentsResult) -> Tables:
    solved = {case: each for case, each in result.with_cases.items() if each.closed}
    if result.compared:
        yield from _beside(result.compared, "equilibrium results")
    elif result.closed:
        formulas = wording.formulas(result.data, result.closed)
        yield "closed form", pd.DataFrame(formulas.items(), columns=["name", "formula"])
    unnamed = [] if result.cases else ["case"]
    for title, local in (("valid if", False), ("local if", True)):
        own = {case: each for case, each in result.closed_forms.items() if (each.valid_if is None) == local}
        if own:
            tests = {case: each.local_conditions() for case, each in own.items()}
            tests = {case: ["; ".join(each)] if result.cases else each for case, each in tests.items()}
            rows = [(case, test) for case, each in tests.items() for test in each]
            yield title, pd.DataFrame(rows, columns=["case", "condition"]).drop(columns=unnamed)
    replies = [
        (
            case,
            name,
            said["formula"],
            "; ".join(reply.closed.local_conditions()),
            said["valid_if"] is not None,
        )
        for case, each in solved.items()
        for name, reply in each.replies.items()
        for said in [reply.to_dict()]
    ]
    if replies:
        table = pd.DataFrame(replies, columns=["case", "choice", "reply", "if", "proved best"])
        yield (
            "reaction functions",
            table.drop(columns=[*unnamed, *(["proved best"] if table["proved best"].all() else [])]),
        )


def sign_tables(result: AgentsResult) -> Tables:
    """Yield the table of signs, and the simple borders of those that are mixed."""
    if result.signs and result.signs.cells:
        yield (
            "signs",
            pd.DataFrame.from_dict(result.signs.words(weak=True), orient="index").reset_index(names=" "),
        )
        borders = [
            (e["outcome"], e["parameter"], e["positive_if"]) for e in result.signs.mixed() if e["positive_if"]
        ]
        if borders:
            yield "borders of mixed signs", pd.DataFrame(borders, columns=["outcome", "rises with", "where"])


def mixed_points(result: AgentsResult) -> Tables:
    """Yield for each mixed sign the numbers of a point of each sign, and those points."""
    points: dict[tuple[tuple[str, float], ...], int] = {}
    rows = []
    for each in result.signs.mixed() if result.signs else ():
        seen = {
            own: points.setdefault(tuple(at.items()), len(points) + 1) for own, at in each["points"].items()
        }
        rows.append((each["outcome"], each["parameter"], *(str(seen.get(own, "")) for own in "+-0")))
    if rows:
        table = pd.DataFrame(rows, columns=["outcome", "parameter", "rises at", "falls at", "is level at"])
        yield "mixed signs", table.loc[:, (table != "").any()]
        values = [{"point ": str(at)} | {n: f"{v:.12g}" for n, v in point} for point, at in points.items()]
        yield "points", pd.DataFrame(values)


def _regimes(result: AgentsResult) -> Tables:
    if result.regimes:
        from loopcheck.agents.comparing import by_regime

        rows = [
            (at, each.label, " and ".join(each.to_dict()["valid_if"]) or "always")
            for at, alike in result.regimes.numbered().items()
            for each in alike
        ]
        yield "regimes", pd.DataFrame(rows, columns=["regime", "binding", "valid if"])
        yield from _beside(by_regime(result), "formulas by regime")


def _numbers(data: Data, finding: Finding, derivatives: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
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
