"""Every comparison matrix in a file: in squares on any sheet, or in a survey with a column for each pair."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from os import PathLike
from pathlib import Path

import networkx as nx
import numpy as np

from loopcheck.anp.finding import Found, find_squares, is_summary, numbers_outside, whole_grid
from loopcheck.anp.judgments import (
    Block,
    Comparisons,
    Draft,
    as_square,
    block_of,
    check_connected,
    check_judgment,
    comparisons_of,
    geometric_mean,
    listing,
)
from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular.cells import Cell, folded, is_blank, key, letter, quoted, readings, shown
from loopcheck.inputs.tabular.records import SEARCHED_ROWS, Column, Table, read_records
from loopcheck.inputs.tabular.sheets import Row, Sheet, is_empty, not_read, open_sheets, source_name
from loopcheck.inputs.tabular.squares import Square, square_of

_NUMBERED = re.compile(r"^(Q\d+[.:)]?\s|\d+[.:)、](?!\d))\s*", re.IGNORECASE)
_VERSUS = re.compile(
    r"[ _](?:vs\.?|versus|against|compared (?:to|with))[ _]|(?<![a-z])vs(?![a-z])\.?", re.IGNORECASE
)
_SIGNS = tuple(map(re.compile, ("/", "[:：]", " [-–] ", "[-–]", "_", "[与对比]")))
_TITLED = (
    re.compile(r"(?P<title>.+?)\s*\[(?P<pair>.+)\]"),
    re.compile(r"(?P<title>.+?)[:：]\s*(?P<pair>.+)"),
    re.compile(r"(?P<pair>.+)_for_(?P<title>.+)"),
    re.compile(r"(?P<pair>[^()]+?)\s*\((?P<title>[^()]+)\)"),
)
_WHO = re.compile(r"(respondent|expert|participant)(id|name|no)?|name|id|专家|姓名|编号")

Pairs = dict[int, tuple[str, str, str]]  # a column's title and two items, by its position


def _pair(text: str, sign: re.Pattern[str]) -> tuple[str, str, str] | None:
    forms = [(found["title"], found["pair"]) for form in _TITLED if (found := form.fullmatch(text))]
    for title, pair in [*forms, ("", text)]:
        items = [item.strip() for item in sign.split(pair)]
        if len(items) == 2 and all(re.search(r"[^\W\d_]", item) for item in items):
            return title, items[0], items[1]
    return None


def _pairs(row: Sequence[Cell]) -> Pairs:
    """Return the headers that name a pair. A mere sign, as in A/B, counts only if three form a triangle."""
    texts = [_NUMBERED.sub("", shown(cell)) for cell in row]
    for sign in (_VERSUS, *_SIGNS):
        pairs = {at: pair for at, text in enumerate(texts) if (pair := _pair(text, sign))}
        graph = nx.Graph([(folded(a), folded(b)) for _, a, b in pairs.values()])
        if sign is not _VERSUS:
            sure = {item for item, count in nx.triangles(graph).items() if count}
            pairs = {at: pair for at, pair in pairs.items() if sure & set(map(folded, pair[1:]))}
        if pairs:
            spelt = {folded(name): name for pair in reversed(pairs.values()) for name in pair}
            return {
                at: (spelt[folded(t)], spelt[folded(a)], spelt[folded(b)]) for at, (t, a, b) in pairs.items()
            }
    return {}


def _grouped(pairs: Pairs) -> Pairs:
    """Give a title to each set of items that is compared in full, if a survey has several with no titles."""
    graph = nx.Graph([pair[1:] for pair in pairs.values()])
    groups = [[item for item in graph if item in part] for part in nx.connected_components(graph)]
    whole = all(
        len(items) > 2 and all(graph.has_edge(*pair) for pair in combinations(items, 2)) for items in groups
    )
    if any(title for title, _, _ in pairs.values()) or len(groups) == 1 or not whole:
        return pairs
    titles = {item: ", ".join(items) for items in groups for item in items}
    return {at: (titles[a], a, b) for at, (_, a, b) in pairs.items()}


def _respondents(table: Table, column: str | None) -> list[str]:
    """Name each row of a survey, with its number if the names do not tell all the rows apart."""
    names = [""] * len(table.frame) if column is None else table.frame[column].tolist()
    if all(names) and len(set(names)) == len(names):
        return names
    rows = [f"row {table.place(at).row}" for at in range(len(names))]
    return [f"{name} ({row})" if name else row for name, row in zip(names, rows, strict=True)]


def read_survey(sheet: Sheet) -> tuple[list[Block], list[str]] | None:
    """Return a survey's matrices and the notes on it, or None if `sheet` is no survey."""
    headers = [(number, row, _pairs(row)) for number, row in islice(sheet.rows(), SEARCHED_ROWS)]
    top, header, pairs = max(headers, key=lambda each: len(each[2]), default=(0, (), {}))
    labels = {shown(cell) for number, row, _ in headers if number > top and row != header for cell in row}
    if not pairs or any(shown(header[at]) in labels for at in pairs):  # then they are a square's items
        return None
    spare = [at for at, cell in enumerate(header) if at not in pairs and _WHO.fullmatch(key(cell))]
    who = next(iter(spare), None if 0 in pairs else 0)
    heads = [shown(cell) or (letter(at) if at == who else "") for at, cell in enumerate(header)]
    skipped: list[str] = []

    def answers() -> Iterator[Row]:
        yield top, heads
        for number, row in sheet.rows():
            filled = [cell for cell in row if not is_blank(cell)]
            if number > top and filled:
                blank = all(is_blank(row[at]) for at in pairs if at < len(row))
                initials = re.fullmatch("[a-z]{1,2}", key(filled[0]))  # GM is somebody, not a mean
                if blank or (is_summary(filled[0]) and not initials):
                    skipped.append(shown(filled[0]))
                elif list(row) != list(header):
                    yield number, row

    columns = [Column(heads[at], "number", blank=True) for at in pairs]
    if who is not None:
        columns.append(Column(heads[who], blank=True))
    table = read_records([replace(sheet, source=answers)], columns)
    names = _respondents(table, None if who is None else heads[who])
    drafts: dict[str, Draft] = {}
    for at, (title, a, b) in _grouped(pairs).items():
        if a == b:
            raise InputError(
                f"{quoted(heads[at])} compares an item with itself",
                "Correct it",
                sheet.place.at(row=top, column=letter(at)),
            )
        draft = drafts.setdefault(title, Draft(sheet.place))
        draft.items.update(dict.fromkeys((a, b)))
        for index, value in enumerate(table.frame[heads[at]].tolist()):
            if not math.isnan(value):
                check_judgment(value, place := table.place(index, heads[at]))
                draft.add(names[index], a, b, value, place)
    blocks = [block_of(title, "", draft, list(draft.items)) for title, draft in drafts.items()]
    at, (_, a, b) = next(iter(pairs.items()))
    meaning = f"how many times as important {a} is as {b}"
    reading = f"Each row was read as a respondent, and {quoted(heads[at])} as {meaning}."
    return blocks, [reading, *table.notes, *not_read("row", sheet.place, skipped)]


Titled = tuple[Block, str]  # a matrix under the title above it, and the text in its corner


class _NoTableError(InputError):
    """A sheet holds nothing that is surely meant as judgments."""


def _is_worked_out(square: Square) -> bool:
    """Return whether a table is an empty form, or a step such as the normalised matrix."""
    diagonal, others = np.diag(square.values), square.values[~np.eye(len(square.values), dtype=bool)]
    scaled = (diagonal > 0).all() and (diagonal != 1).all()
    return bool(np.isnan(others).all() or scaled)


def _titled(square: Square, title: str) -> Titled:
    return Block(title, "", comparisons_of(square), {}, square.source), square.corner


def _several(found: list[Found]) -> tuple[list[Titled], list[str]]:
    squares = [(each, each.square()) for each in found]
    kept = [(each, square) for each, square in squares if not _is_worked_out(square)]
    notes = numbers_outside(found[0].grid, [each for each, _ in kept]) if kept else []
    notes += [note for _, square in kept for note in square.notes]
    return [_titled(square, each.title(found)) for each, square in kept], notes


def _on_sheet(sheet: Sheet, *, alone: bool) -> tuple[list[Titled], list[str]]:
    """Read a sheet as one table, as the tables that can be found on it, or as a survey."""
    found: list[Found] = []
    try:
        found = find_squares(whole_grid(sheet), judgments=True)
        if len(found) > 1 and (several := _several(found))[0]:
            return several
    except InputError:
        with suppress(InputError):
            square = as_square(square_of(sheet))
            return [_titled(square, "")], list(square.notes)
        raise
    try:
        square = as_square(square_of(sheet))
        if not alone and square.rows[0] == "1" and not (np.diag(square.values) == 1).all():
            raise InputError(
                "its numbers have neither labels nor 1 on the diagonal", "Add either", sheet.place
            )
        return [_titled(square, found[0].title(found) if found else "")], list(square.notes)
    except InputError as error:
        if found and (several := _several(found))[0]:
            return several
        failure = error
    try:
        if not found and (survey := read_survey(sheet)):
            return [(block, "") for block in survey[0]], survey[1]
    except InputError as error:
        if any(readings(cell) for _, row in sheet.rows() for cell in row):  # so it is no page of advice
            raise
        failure = error
    raise _NoTableError(failure.cause, failure.remedy, failure.place)


def _titles(tables: Sequence[Titled]) -> list[str]:
    """Name the tables by the first of their titles, corners and sheets that tells them all apart."""
    ways = []
    for count, (block, corner) in enumerate(tables, 1):
        title, sheet = block.with_respect_to or corner, block.place.sheet or ""
        both = ", ".join(filter(None, (sheet, title)))
        ways.append((title or sheet, corner, sheet, both, f"{title or sheet or 'Table'} {count}"))
    return next(
        list(names) for names in zip(*ways, strict=True) if all(names) and len(set(names)) == len(names)
    )


def read_blocks(path: Path, encoding: str) -> tuple[list[Block], list[str]]:
    """Return a file's matrices and the notes on it. Each has its title, or "" if it is the only one."""
    sheets = open_sheets(path, encoding)
    sheets = sheets[:1] if sheets[0].separator else sheets
    with suppress(_NoTableError):
        return _on_sheets(sheets, alone=len(sheets) == 1)
    return _on_sheets(sheets, alone=True)


def _on_sheets(sheets: Sequence[Sheet], *, alone: bool) -> tuple[list[Block], list[str]]:
    """Read every sheet. Unless they stand `alone`, bare numbers such as a scale are no judgments."""
    tables, notes, errors = list[Titled](), list[str](), list[InputError]()
    for sheet in sheets:
        try:
            own, remarks = _on_sheet(sheet, alone=alone)
            tables, notes = tables + own, notes + remarks
        except _NoTableError as error:
            errors.append(error)
            if not is_empty(sheet):
                cell = f" (row {error.place.row})" if error.place.row else ""
                notes.append(f"The {source_name(sheet.place)} was not read: {error.cause}{cell}.")
    if not tables:
        raise next((error for error in errors if error.place.row), errors[0])
    titles = _titles(tables) if len(tables) > 1 else [""]
    if len(tables) > 1:
        notes.append(
            f"Each of the {len(tables)} tables is weighed on its own. To pool respondents, give a file "
            "or a survey's row for each; to combine criteria with alternatives, use loopcheck anp."
        )
    return [
        replace(block, with_respect_to=title) for (block, _), title in zip(tables, titles, strict=True)
    ], notes


def _pooled(files: dict[str, Block]) -> Block:
    """Return one table of several files as one matrix, with a respondent for each file or each of its own."""
    first, *others = files.values()
    for block in others:
        for item in sorted(set(block.pooled.items) ^ set(first.pooled.items)):
            cause = f"'{item}' is in only one of this table and {source_name(first.place)}"
            raise InputError(cause, "Give every respondent the same items; cells may stay empty", block.place)
    if others:
        each = {
            f"{name}: {who}" if who else name: one
            for name, block in files.items()
            for who, one in (block.respondents or {"": block.pooled}).items()
        }
        first = replace(first, pooled=geometric_mean(list(each.values())), respondents=each)
    title = first.with_respect_to
    check_connected(first.pooled, first.place, f" of '{title}'" if title else "")
    return first


def read_files(paths: Sequence[str | PathLike[str]], encoding: str) -> tuple[list[Block], list[str]]:
    """Return the matrices of one file, or those of a file for each respondent pooled by title."""
    names = [Path(path).stem for path in paths]
    if len(set(names)) < len(names):
        names = [f"{name} ({count})" for count, name in enumerate(names, 1)]
    tables: dict[str, dict[str, Block]] = {}
    notes = []
    for count, (name, path) in enumerate(zip(names, paths, strict=True)):
        blocks, remarks = read_blocks(Path(path), encoding)
        notes += remarks
        if count and {block.with_respect_to for block in blocks} != set(tables):
            cause = f"this file and {Path(paths[0]).name} do not hold the same tables"
            raise InputError(
                cause, "Give every respondent the same tables, under the same titles", Place(path)
            )
        for block in blocks:
            tables.setdefault(block.with_respect_to, {})[name] = block
    return [_pooled(files) for files in tables.values()], list(dict.fromkeys(notes))


def read_comparisons(path: str | PathLike[str], encoding: str = "utf-8") -> Comparisons:
    """Read a square table of judgments from a CSV file or a workbook. A survey gives its pooled judgments.

    A cell may be a fraction such as 1/3. A blank is taken from its mirror cell, or else is not judged.
    """
    blocks = read_blocks(Path(path), encoding)[0]
    if len(blocks) > 1:
        cause = f"there are several tables: {listing([block.with_respect_to for block in blocks])}"
        raise InputError(cause, "Open the file with loopcheck.load, which weighs each", Place(path))
    return blocks[0].pooled
