"""A survey with a row for each respondent and a column for each pair."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import Any

import networkx as nx

from loopcheck.anp.stating.comparisons import check_judgment
from loopcheck.anp.stating.judgments import Block, Draft, block_of
from loopcheck.errors import InputError
from loopcheck.inputs.tabular.cells import folded, is_blank, key, letter, quoted, shown
from loopcheck.inputs.tabular.finding import is_summary
from loopcheck.inputs.tabular.headers import SEARCHED_ROWS, Column
from loopcheck.inputs.tabular.records import read_records
from loopcheck.inputs.tabular.sheets import Row, Sheet
from loopcheck.inputs.tabular.unread import not_read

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


def _pairs(row: Sequence[Any]) -> Pairs:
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
    skipped: dict[str, str] = {}

    def answers() -> Iterator[Row]:
        yield top, heads
        for number, row in sheet.rows():
            filled = [cell for cell in row if not is_blank(cell)]
            if number > top and filled:
                blank = all(is_blank(row[at]) for at in pairs if at < len(row))
                initials = re.fullmatch("[a-z]{1,2}", key(filled[0]))  # GM is somebody, not a mean
                if blank or (is_summary(filled[0]) and not initials):
                    skipped[shown(filled[0])] = ""
                elif list(row) != list(header):
                    yield number, row

    columns = [Column(heads[at], "number", blank=True) for at in pairs]
    table = read_records(
        [replace(sheet, source=answers)], columns + [Column(heads[who or 0], blank=True)] * (who is not None)
    )
    names = [""] * len(table.frame) if who is None else table.frame[heads[who]].tolist()
    if not all(names) or len(set(names)) < len(names):
        names = [
            f"{name} (row {table.place(at).row})" if name else f"row {table.place(at).row}"
            for at, name in enumerate(names)
        ]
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
