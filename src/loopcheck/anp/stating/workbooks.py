"""Every comparison matrix in a file, wherever it stands on whichever sheet."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from loopcheck.anp.stating.comparisons import (
    Comparisons,
    as_square,
    check_connected,
    comparisons_of,
    geometric_mean,
    listing,
)
from loopcheck.anp.stating.judgments import Block
from loopcheck.anp.stating.surveys import read_survey
from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular.finding import Found, find_squares, numbers_outside, whole_grid
from loopcheck.inputs.tabular.sheets import Sheet, open_sheets
from loopcheck.inputs.tabular.squares import Square, square_of
from loopcheck.inputs.tabular.unread import is_empty, source_name

Titled = tuple[Block, str]  # a matrix under the title above it, and the text in its corner


class _NoTableError(InputError):
    """A sheet holds nothing that is surely meant as judgments."""


def _on_scale(numbers: Sequence[float]) -> bool:
    """Return whether numbers are all from 1 to 9 and whole, or the reciprocals of such."""
    ratios = [max(value, 1 / value) if value > 0 else np.inf for value in numbers]
    return all(ratio < 9.2 and abs(ratio / round(ratio) - 1) < 0.05 for ratio in ratios)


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
        found = find_squares(whole_grid(sheet), _on_scale)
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
    check_connected(first.pooled, first.place, f" of '{first.with_respect_to}'" * bool(first.with_respect_to))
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


def _sole(blocks: Sequence[Block]) -> Block:
    if len(blocks) > 1:
        cause = f"there are several tables: {listing([block.with_respect_to for block in blocks])}"
        raise InputError(
            cause, "Open the file with loopcheck.load, which weighs each", Place(blocks[0].place.file)
        )
    return blocks[0]


def read_comparisons(path: str | PathLike[str], encoding: str = "utf-8") -> Comparisons:
    """Read a square table of judgments from a CSV file or a workbook. A survey gives its pooled judgments.

    A cell may be a fraction such as 1/3. A blank is taken from its mirror cell, or else is not judged.
    """
    return _sole(read_blocks(Path(path), encoding)[0]).pooled


def read_respondents(paths: Sequence[str | PathLike[str]], encoding: str = "utf-8") -> dict[str, Comparisons]:
    """Read a survey, or one square table for each respondent, named after its file. They must connect."""
    block = _sole(read_files(paths, encoding)[0])
    return dict(block.respondents) or {Path(paths[0]).stem: block.pooled}
