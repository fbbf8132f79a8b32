"""A table as a paper prints it: its scenarios, the parameters that each sets, and its printed cells.

This module only reads. What a header means is settled by the names that the caller knows.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.documents import read_text
from loopcheck.inputs.formulas import split_member
from loopcheck.inputs.latex import from_latex
from loopcheck.inputs.markup import MAX_CELLS, markup_rows
from loopcheck.inputs.notation import in_latin
from loopcheck.inputs.parameters import exact
from loopcheck.inputs.tabular import cells as raw
from loopcheck.inputs.tabular.cells import (
    is_comment,
    is_total,
    key,
    letter,
    proven_marks,
    quoted,
    trusted_marks,
)
from loopcheck.inputs.tabular.records import SEARCHED_ROWS
from loopcheck.inputs.tabular.sheets import Sheet, not_read, open_sheets, other_sheets
from loopcheck.inputs.tabular.units import is_percent, is_unit, scale_of, unit_of
from loopcheck.inputs.tex import tabular_rows
from loopcheck.ledger.printed import Printed, is_number, read_printed, unmarked
from loopcheck.ledger.ranges import plain_name

_READERS = {".tex": tabular_rows, ".md": markup_rows, ".html": markup_rows, ".htm": markup_rows}

_NAME = r"[^\W\d]\w*(?:\[[^\]]*\])?"
_NOTHING = re.compile(r"[-–—−]+|n/?a|n\. ?a\.?|[/\\]", re.IGNORECASE)
_OWN_VALUE = re.compile(r"base(line| case| value)?|benchmark|default", re.IGNORECASE)
_DITTO = re.compile(r"[\"〃″”]|''|ditto|同上", re.IGNORECASE)
_STAR = re.compile(r"(?<=[\w\]])\s*\^?(?:[*∗⋆†‡]+|\{[*∗]+\})$")
_SETTING = re.compile(
    rf"({_NAME})\s*=\s*([-+−]?\d*[.,]?\d+(?:[eE][-+]?\d+|/\d+)?%?)(?=\s*(?:[,;)]|\.?$|\. |and\b))"
)
_NOTE = re.compile(r"(notes?|sources?|注|来源)\b|[*†‡]", re.IGNORECASE)
# These are matched with the `key` of a header.
_LABELS = re.compile(r"|case|scenario|example|instance|experiment|label|no|nr|id|index|row|unnamed0|序号")
_REMARKS = re.compile(r"(note|remark|comment|source|description|meaning|reference)s?|备注|说明")
_MOVED = re.compile(r"param(eter)?s?")
_MOVED_BY = re.compile(r"(percent(age)?)?(value|change|variation)s?(in(parameter|value)s?)?")


@dataclass(frozen=True)
class Row:
    """One scenario.

    Attributes
    ----------
    number : int
        Its row in the file, or its column if the scenarios run across.
    label : str
        What the paper calls it, such as ``t = 4`` or ``area A``.
    key : str
        Its first cell, by which `row:` picks it.
    values : mapping
        The parameters that it sets, by the model's names.
    cells : mapping
        Its other filled cells, by header.
    """

    number: int
    place: Place
    label: str
    key: str
    values: Mapping[str, str | float]
    cells: Mapping[str, Printed]


@dataclass(frozen=True)
class Table:
    """A printed table.

    Attributes
    ----------
    line : {"row", "column"}
        What a scenario is in the file.
    parameters : tuple of str
        The parameters that it sets.
    columns : mapping
        Each other header that was read, and the name or formula that it stands for.
    notes : tuple of str
        Sentences on what was left out, and on how blanks and percentages were read.
    """

    place: Place
    line: str
    parameters: tuple[str, ...]
    columns: Mapping[str, str]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()

    def row(self, name: str, place: Place) -> Row:
        """Return the scenario whose first cell is `name`."""
        found = [row for row in self.rows if row.key == name]
        if not found:
            raise unknown_name("row", name, [row.key for row in self.rows if row.key], place)
        if len(found) > 1:
            raise InputError(f"several rows start with '{name}'", "Number them in a first column", place)
        return found[0]

    def check_distinct(self) -> None:
        """Refuse two scenarios that only a label tells apart, since a model would give both one answer."""
        seen: dict[frozenset[tuple[str, str | float]], Row] = {}
        for row in self.rows:
            first = seen.setdefault(frozenset(row.values.items()), row)
            shared = first.cells.keys() & row.cells.keys()
            if first.label != row.label and any(first.cells[at] != row.cells[at] for at in shared):
                cause = f"'{first.label}' and '{row.label}' set the same parameters, yet print other results"
                remedy = "Add the parameter in which they differ, or give each model a file and a claim"
                raise InputError(cause, remedy, row.place)


class _Cell(NamedTuple):
    """A cell's text without marks of emphasis, and what a worksheet stores there."""

    text: str
    place: Place
    stored: raw.Cell = ""


@dataclass(frozen=True)
class _Column:
    """A header, and its cell for each scenario."""

    head: str
    place: Place
    cells: Sequence[_Cell]

    @property
    def has_numbers(self) -> bool:
        return any(is_number(cell.text) for cell in self.cells)


Lines = list[list[_Cell]]  # all of one length


@dataclass(frozen=True)
class _Known:
    """What the caller knows of the headers. The attributes are the arguments of `read_table`."""

    parameters: Mapping[str, Any]
    names: Collection[str]
    columns: Mapping[str, str | None]

    def takes(self, name: str) -> bool:
        return split_member(name)[0] in self.parameters

    def has(self, name: str) -> bool:
        return name in self.names or self.takes(name)

    def value(self, name: str) -> float | None:
        """Return the number that a parameter has where a table does not set it, if it has one."""
        stem, labels = split_member(name)
        found = self.parameters.get(name, self.parameters.get(stem))
        for label in labels:
            if isinstance(found, Mapping):
                found = {str(each): value for each, value in found.items()}.get(label)
        return float(found) if isinstance(found, Real) else None

    def _symbol(self, found: re.Match[str]) -> str:
        """Return a header's LaTeX as a plain formula, or as it is, for the claim's `columns` to explain."""
        text = re.sub(r"\^\s*[*∗⋆]|\^\{\s*[*∗⋆]\s*\}|[*∗⋆](?=\s*\})", "", found[0])
        try:
            return from_latex(text, None, [*self.parameters, *self.names], members=True)
        except InputError:
            return text

    def split(self, head: str) -> tuple[str, str]:
        """Return a header's name or formula, without the star of an optimum, and its unit."""
        if head.count("$") > 1:
            head = re.sub(r"\$[^$]+\$", self._symbol, head, count=1)
        unit = "" if plain_name(head) in self.names else unit_of(head)
        stem = re.sub(r"[(\[（][^(\[（]*$|%$", "", head) if unit else head
        bare = _STAR.sub("", stem.strip())
        apart = stem.endswith(" ") or is_percent(unit) or "（" in head
        if unit and apart and re.fullmatch(r"[\w. ]*\w(\[.*\])?", bare):
            return bare, unit
        return _STAR.sub("", head), ""

    def alike(self, text: str) -> list[str]:
        """Return the names that differ from `text` only in letter case, spacing or alphabet."""
        if not re.fullmatch(r"[\w ]+", text):
            return []
        names, latin = sorted({*self.parameters, *self.names}), in_latin(text)
        same = [name for name in names if in_latin(name) == latin]
        same = same or [name for name in names if _letters(name) == _letters(text)]
        return same or [name for name in names if key(in_latin(name)) == key(latin)]

    def count(self, cells: Iterable[_Cell]) -> int:
        """Count the cells that could be headers of ours."""
        heads = [(cell.text, self.split(cell.text)[0]) for cell in cells if cell.text]
        return sum(
            h in self.columns or self.has(plain_name(text)) or bool(self.alike(text)) for h, text in heads
        )


def _letters(text: str) -> str:
    return in_latin(text).replace("_", "")


# Finding the table among its titles and notes


def _open(path: Path, encoding: str) -> list[Sheet]:
    if not (rows := _READERS.get(path.suffix.lower())):
        return open_sheets(path, encoding)
    return [Sheet(Place(path), partial(rows, read_text(path, encoding), Place(path)), ",")]


def _lines(sheet: Sheet) -> Lines:
    """Return the rows and columns of a sheet that hold something."""
    rows, size = {}, 0
    for number, row in sheet.rows():
        size += len(row)
        if size > MAX_CELLS:
            raise InputError(f"the table has more than {MAX_CELLS:,} cells", "Use a smaller one", sheet.place)
        if any(map(unmarked, row)) and not is_comment(row):
            rows[number] = dict(enumerate(row))
    used = sorted({at for row in rows.values() for at, cell in row.items() if unmarked(cell)})
    return [
        [
            _Cell(unmarked(row.get(at, "")), sheet.place.at(row=number, column=letter(at)), row.get(at, ""))
            for at in used
        ]
        for number, row in rows.items()
    ]


def _filled(line: Iterable[_Cell]) -> list[str]:
    return [cell.text for cell in line if cell.text]


def _chosen(sheets: Sequence[Sheet], known: _Known) -> tuple[Sheet, Lines]:
    """Return the worksheet, or the text under the separator, that shows the most names of ours."""
    found, faults = [], []
    for sheet in sheets:
        try:
            lines = _lines(sheet)
        except InputError as error:  # perhaps only under the wrong separator
            faults.append(error)
            continue
        if lines:
            found.append((max(map(known.count, lines[:SEARCHED_ROWS])), sheet, lines))
    named = [each for each in found if each[0]]
    if faults and not (named and sheets[0].separator):
        raise faults[0]
    if not found:
        raise InputError(
            "the table has no rows", "Write a header, then a row for each scenario", sheets[0].place
        )
    if len(named or found) > 1 and not sheets[0].separator:
        place = sheets[0].place.at(sheet=None)
        raise InputError("the workbook has several tables", "Save each as a file of its own", place)
    return max(found, key=lambda each: each[0])[1:]


def _is_words(line: Sequence[_Cell], known: _Known) -> bool:
    """Return whether a line of a wider table is a title, a heading or a note."""
    first, *others = _filled(line)
    if len(line) == 1 or any(map(is_number, [first, *others])) or known.count(line):
        return False
    return not others or bool(_NOTE.match(first))


def _moves_one_parameter(header: Sequence[_Cell]) -> bool:
    """Return whether a table starts with the columns `parameter` and `change`, or the like."""
    if len(header) < 3:
        return False
    return bool(_MOVED.fullmatch(key(header[0].text)) and _MOVED_BY.fullmatch(key(header[1].text)))


def _are_units(texts: Sequence[str]) -> bool:
    return all(is_unit(text) or _NOTHING.fullmatch(text) for text in texts)


def _over_unit(head: _Cell, unit: str, known: _Known) -> _Cell:
    """Return a header with the unit that stands below it."""
    if not is_unit(unit) or head.text in known.columns:
        return head
    return head._replace(text=f"{head.text} ({unit.strip('()[]')})")


def _body(lines: Lines, known: _Known) -> tuple[Lines, Lines, str]:
    """Return the table with its header first, the lines around it, and what a scenario is in the file."""
    wide = [at for at, line in enumerate(lines) if len(_filled(line)) > 1] or list(range(len(lines)))
    top = max(wide[:SEARCHED_ROWS], key=lambda at: known.count(lines[at]))
    left = next(at for at in range(len(lines[0])) if any(line[at].text for line in lines[top:]))
    ahead = _filled(lines[top][left + 1 :])
    values = sum(is_number(text) or "=" in text for text in ahead)
    down = known.count(line[left] for line in lines) > max(known.count(lines[top]), 1)
    starts = [at for at in wide if _moves_one_parameter(lines[at][left:])]
    turned = not starts and (down or values > len(ahead) / 2)
    if starts or turned:
        top = (starts or wide)[0]
    end = len(lines)
    while end > top + 1 and _is_words(lines[end - 1], known):
        end -= 1
    header, *rows = lines[top:end]
    rows = [row for row in rows if _filled(row) != _filled(header)]
    if not turned and len(rows) > 1 and _are_units(_filled(rows[0])):
        header = [_over_unit(head, unit.text, known) for head, unit in zip(header, rows.pop(0), strict=True)]
    for row in rows:
        if _is_words(row, known):
            remedy = "Delete it or, if it tells scenarios apart, give its parameter a column"
            raise InputError(f"{quoted(_filled(row)[0])} stands alone in its row", remedy, row[0].place)
    return [header, *rows], [*lines[:top], *lines[end:]], "column" if turned else "row"


def _check_captions(around: Lines, known: _Known, sets: Collection[str]) -> None:
    """Refuse a title or note that gives a parameter another value than the model is solved at."""
    for line in around:
        for name, text in _SETTING.findall(", ".join(_filled(line))):
            own, stated = known.value(name), read_printed(text, line[0].place)
            if name not in sets and own is not None and abs(own - (stated.number or 0)) > stated.rounding:
                cause = f"this line says {name} = {text}, but the claim has {name} = {own:g}"
                remedy = f"Give the claim with: {{{name}: {stated.value}}}, or delete the line"
                raise InputError(cause, remedy, line[0].place.at(column=None))


# What each column means


def _columns(lines: Lines, line: str, known: _Known) -> tuple[list[_Column], list[str]]:
    """Return the columns, with the scenarios running down each, and the headers of those left out."""

    def is_remark(head: str, cells: Sequence[_Cell]) -> bool:
        words = not any(is_number(cell.text) for cell in cells)
        ours = head in known.columns or known.has(head)
        return not ours and (bool(_REMARKS.fullmatch(key(head))) or (words and not head))

    first, *others = ([*each] for each in zip(*lines, strict=True) if _filled(each))
    aside = [each for each in others if is_remark(each[0].text, each[1:])]
    series = [first, *(each for each in others if each not in aside)]
    if line == "column":
        series = [[*each] for each in zip(*series, strict=True)]
    names = [head.text or f"{head.place.column} (no header)" for head, *_ in aside]
    return [_Column(head.text, head.place, cells) for head, *cells in series], names


def _by_parameter(
    column: _Column, settings: Sequence[Mapping[str, str] | None], known: _Known
) -> list[_Column]:
    """Return a column for each parameter that some scenario sets. None stands for a blank."""
    columns = []
    for name in dict.fromkeys(name for each in settings for name in each or ()):
        if not known.has(plain_name(name)) and not known.alike(name):
            raise unknown_name("parameter", name, known.parameters, column.place)
        texts = ["" if each is None else each.get(name, "-") for each in settings]
        cells = [cell._replace(text=text) for cell, text in zip(column.cells, texts, strict=True)]
        columns.append(_Column(name, column.place, cells))
    return columns


def _unfolded(columns: list[_Column], known: _Known) -> Iterator[_Column]:
    """Yield the columns, with one for each parameter that is named in cells, as in ``t = 0``."""
    if _moves_one_parameter([_Cell(each.head, each.place) for each in columns]):
        moved, by, *columns = columns
        names: list[str] = []
        for cell in moved.cells:
            names.append(names[-1] if names and (not cell.text or _DITTO.fullmatch(cell.text)) else cell.text)
        settings = [
            {} if _OWN_VALUE.fullmatch(name) else {name: _in_percent(cell, "%" in by.head).text or "-"}
            for name, cell in zip(names, by.cells, strict=True)
        ]
        yield from _by_parameter(by, settings, known)
    for column in columns:
        if column.head in known.columns or not any("=" in cell.text[1:] for cell in column.cells):
            yield column
            continue
        for cell in column.cells:
            if len(_SETTING.findall(cell.text)) != cell.text.count("="):
                remedy = "Write a name, = and a plain number, as in t = 0.5"
                raise InputError(f"it is not clear what {quoted(cell.text)} sets", remedy, cell.place)
        found = [dict(_SETTING.findall(cell.text)) if cell.text else None for cell in column.cells]
        yield from _by_parameter(column, found, known)


def _is_word(name: str, header: str) -> bool:
    """Return whether a header is surely this name: it is no short symbol, or has just the same letters."""
    symbol = len(key(name)) <= 2 or len(key(header)) <= 2
    return not symbol or _letters(name) == _letters(header)


def _meanings(columns: Sequence[_Column], known: _Known) -> dict[str, str]:
    """Return the name or formula that each header stands for. A label, or a column to leave out, has none.

    Letter case tells symbols apart, so `Q` is `q` only in a table whose headers are all in one case.
    """
    heads = [column.head for column in columns]
    for name in known.columns:
        if raw.shown(name) not in heads:
            raise unknown_name("column", name, heads, columns[0].place.at(column=None))
    given = {raw.shown(head): text for head, text in known.columns.items()}
    texts = {head: known.split(head)[0] for head in heads if head not in given}
    cases = (str.upper, str.lower, str.capitalize, str.title)
    one_case = any(all(text == case(text) for text in texts.values()) for case in cases)
    meant = {}
    for at, column in enumerate(columns):
        head = column.head
        text = given[head] if head in given else texts[head]
        if heads.count(head) > 1 or (at and not head):
            cause = f"the column '{head}' stands twice" if head else "this column has no header"
            raise InputError(cause, "Give each column a name of its own, or quote a comma", column.place)
        if head not in given and not known.has(plain_name(text or "")):
            alike = known.alike(texts[head])
            if len(alike) == 1 and (one_case or _is_word(alike[0], texts[head])):
                text = alike[0]
            elif (
                _LABELS.fullmatch(key(head))
                or _REMARKS.fullmatch(key(head))
                or (at == 0 and len(columns) > 1 and not column.has_numbers)
            ):
                continue
        if text:
            meant[head] = plain_name(text) if known.takes(plain_name(text)) else text
    return meant


# The cells


def _in_percent(cell: _Cell, percent: bool) -> _Cell:
    if percent and is_number(cell.text) and not cell.text.endswith("%"):
        return cell._replace(text=f"{cell.text}%", stored="")
    return cell


def _with_unit(column: _Column, known: _Known) -> _Column:
    """Bring a header's percent sign into its cells, and refuse any other factor."""
    name, unit = ("", "") if column.head in known.columns else known.split(column.head)
    if scale_of(unit):
        remedy = f'Write the numbers in full, or give the claim columns: {{"{column.head}": {name}/FACTOR}}'
        raise InputError(f"the factor in '{unit}' would be lost", remedy, column.place)
    return replace(column, cells=[_in_percent(cell, is_percent(unit)) for cell in column.cells])


def _read(column: _Column, trusted: Mapping[str, str]) -> list[Printed | None]:
    found: list[Printed | None] = []
    for cell in column.cells:
        if isinstance(cell.stored, raw.Uncalculated) and not is_number(cell.text):
            error = cell.stored.refusal()
            raise InputError(error.cause, error.remedy, cell.place)
        if found and _DITTO.fullmatch(cell.text):
            found.append(found[-1])
        elif not cell.text or _NOTHING.fullmatch(cell.text):
            found.append(None)
        else:
            found.append(read_printed(cell.text, cell.place, trusted))
    return found


def _is_grouped(column: _Column, others: Sequence[_Column]) -> bool:
    """Return whether a column is filled only where a group starts, within which another parameter moves."""
    filled = "".join("x" if cell.text else "." for cell in column.cells)
    inner = any(all(cell.text for cell in other.cells) for other in others)
    return inner and bool(re.fullmatch(r"(x\.+)+", filled))


def _values(
    name: str, column: _Column, others: Sequence[_Column], cells: Sequence[Printed | None], own: float | None
) -> tuple[list[str | float | None], list[str]]:
    """Return a parameter's value in each scenario, with None for its `own`, and notes on their reading."""
    numbers = [cell for cell in cells if cell and cell.number is not None]
    percentages = [cell for cell in numbers if cell.text.endswith("%")]
    relative = any(cell.text[0] in "+-−–" for cell in percentages)
    if relative and (not own or any(cell.number for cell in numbers if cell not in percentages)):
        cause = (
            f"the signed percentages of {name} are changes, but it has no value to change, or other numbers"
        )
        raise InputError(cause, "Write each of its values as a number", column.place)
    if percentages and not relative and abs(own or 0) > max(1, *(2 * (c.number or 0) for c in numbers)):
        cause = (
            f"{name} is {own:g} in the model, so {percentages[0].text} could be its value or a share of that"
        )
        raise InputError(cause, "Write each value as a number, or each change with its sign", column.place)
    notes = [f"The percentages of {name} were read as changes from {own:g}."] if relative else []
    shared = any(
        a.text and b.text for other in others for a, b in zip(column.cells, other.cells, strict=True)
    )
    grouped = _is_grouped(column, others)
    values: list[str | float | None] = []
    for cell, printed in zip(column.cells, cells, strict=True):
        above = values[-1] if values else None
        if not cell.text and above not in (None, own) and (shared or not others):
            if not grouped:
                cause = f"this blank could mean {name} = {above}, as above, or the model's own value"
                raise InputError(cause, "Write the value, or a dash for the model's own", cell.place)
            notes.append(f"A blank of {name} was read as the value before it.")
            values.append(above)
        elif printed is None or (own is not None and _OWN_VALUE.fullmatch(printed.text)):
            values.append(None)
        else:
            if isinstance(cell.stored, raw.Rounded):  # a parameter has all the digits that were typed
                printed = replace(printed, number=float(cell.stored))
            if relative and printed.number is not None:
                printed = replace(printed, number=float(exact(own) * (1 + exact(printed.number))))
            values.append(printed.value)
    return values, notes


def _check_changes(results: Sequence[_Column], setting: Sequence[_Column], known: _Known) -> None:
    """Refuse a result that may be printed as its change in percent, and not as its value."""

    def has_sign(column: _Column, signs: str) -> bool:
        return any(cell.text.endswith("%") and cell.text[0] in signs for cell in column.cells)

    signs = "+-−–" if any(has_sign(column, "+-−–") for column in setting) else "+"
    for column in results:
        if known.parameters and column.head not in known.columns and has_sign(column, signs):
            cause = f"the signed percentages under {quoted(column.head)} could be changes or values"
            remedy = "Under the claim's 'columns', give the formula of what is printed, or null to skip it"
            raise InputError(cause, remedy, column.place)


def _label(labels: Sequence[tuple[str, str]], values: Mapping[str, str | float]) -> str:
    """Name a scenario by its labels, each with its header, or else by its parameters."""
    named = [
        text if key(head) in key(text) or _LABELS.fullmatch(key(text.split()[0])) else f"{head} {text}"
        for head, text in labels
        if text.strip()
    ]
    return ", ".join(named or (f"{name} = {value}" for name, value in values.items()))


def read_table(
    path: Path,
    encoding: str = "utf-8",
    parameters: Mapping[str, Any] | None = None,
    names: Collection[str] = (),
    columns: Mapping[str, str | None] | None = None,
) -> Table:
    """Read a printed table.

    Parameters
    ----------
    path, encoding
        The file, and its encoding if it is text.
    parameters
        The parameters that a column may set, each with the value that it otherwise has, or None.
    names
        The other names that a header may be, such as the outcomes, as far as they are known.
    columns
        What some headers mean: a parameter, a formula, or None for a column to leave out.
    """
    known = _Known(parameters or {}, names, {unmarked(head): text for head, text in (columns or {}).items()})
    sheets = _open(path, encoding)
    sheet, lines = _chosen(sheets, known)
    lines, around, line = _body(lines, known)
    totals = [row for row in lines[1:] if known.parameters and line == "row" and is_total(_filled(row)[0])]
    found, aside = _columns([row for row in lines if row not in totals], line, known)
    where, first = lines[0][0].place.at(column=None), found[0]
    if not first.cells:
        raise InputError("the table has no rows", "Write a header, then a row for each scenario", where)
    found = list(_unfolded(found, known))
    meant = _meanings(found, known)
    labels = [each for each in found if each.head not in {*meant, *known.columns}]
    if not (labels or known.parameters or known.count([lines[0][0]])):
        labels = found[:1]
    read = [_with_unit(each, known) for each in found if each.head in meant]
    marks = proven_marks(cell.text for each in read for cell in each.cells)
    trusted = trusted_marks(set(), marks, sheet.separator or ",") or {".": "."}
    printed = {each.head: _read(each, trusted) for each in read}

    notes = [
        *not_read("column", where, aside),
        *not_read("row", where, [_filled(row)[0] for row in [*around, *totals]]),
        *other_sheets(sheets, sheet.place),
        *_spellings(read, meant, known),
    ]
    setting = [each for each in read if known.takes(meant[each.head])]
    values: dict[str, list[str | float | None]] = {}
    for column in setting:
        name, others = meant.pop(column.head), [each for each in setting if each is not column]
        if name in values:
            raise InputError(f"two columns set {name}", "Keep one", column.place)
        values[name], remarks = _values(name, column, others, printed.pop(column.head), known.value(name))
        notes += remarks
    _check_captions(around, known, values)
    _check_changes([each for each in read if each not in setting], setting, known)

    rows = []
    for at, cell in enumerate(first.cells):
        sets = {name: value for name, each in values.items() if (value := each[at]) is not None}
        cells = {head: filled for head, each in printed.items() if (filled := each[at])}
        number = int(cell.place.row or 0) if line == "row" else at + 2
        place = cell.place.at(column=None) if line == "row" else cell.place.at(row=None)
        label = _label([(each.head, each.cells[at].text) for each in labels], sets)
        rows.append(Row(number, place, label or f"{line} {number}", cell.text, sets, cells))
    return Table(where, line, tuple(values), meant, tuple(rows), tuple(dict.fromkeys(notes)))


def _spellings(columns: Sequence[_Column], meant: Mapping[str, str], known: _Known) -> Iterator[str]:
    """Yield a note on each header that was not taken just as it stands."""
    for head in (column.head for column in columns if column.head not in known.columns):
        text, unit = known.split(head)
        if is_percent(unit):
            yield f"The column {quoted(head)} was read as {meant[head]} in hundredths."
        elif unit:
            yield f"The model's {meant[head]} was taken to be in {unit}, as its header says."
        elif plain_name(text) != plain_name(meant[head]):
            yield f"The column {quoted(head)} was read as {meant[head]}."
