"""Writing what was computed into `claims.yml`. No other character of the file changes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node

from loopcheck.errors import InputError, Place
from loopcheck.ledger.claims import Outcome
from loopcheck.ledger.stating.schema import FILE, RECORDED, read_claims
from loopcheck.ledger.verdicts import Verdict
from loopcheck.outputs.files import write_file

_PLAIN = re.compile(r"[^\W\d_](?!.*(: | #|[: ]$))[^\n]*")
_WORDS = ("true", "false", "null")
Edit = tuple[int, int, str]  # the span to replace, and its new text


def _pairs(node: MappingNode) -> dict[str, tuple[Node, Node]]:
    return {re.sub("[- ]", "_", str(key.value).casefold()): (key, value) for key, value in node.value}


def _end(node: Node) -> int:
    """Return where a value's own text ends, before any comment."""
    if isinstance(node, MappingNode) and not node.flow_style:
        return _end(node.value[-1][1])
    return int(node.end_mark.index)


def _line(name: str, value: Any, indent: str | None) -> str:
    """Write a key and its value, inside braces if there is no `indent`."""

    def scalar(text: str) -> str:
        plain = _PLAIN.fullmatch(text) and text.isprintable() and text.casefold() not in _WORDS
        return (
            text
            if plain and (indent or not set(text) & set(",[]{}"))
            else json.dumps(text, ensure_ascii=False)
        )

    if not isinstance(value, Mapping):
        return f"{name}: {scalar(value)}"
    items = [f"{scalar(key)}: {scalar(each)}" for key, each in value.items()]
    if indent is None or not items:
        return f"{name}: {{{', '.join(items)}}}"
    return f"{indent}  ".join([f"{name}:", *items])


def _edits(text: str, node: MappingNode, values: Mapping[str, Any], place: Place) -> Iterator[Edit]:
    pairs, newline = _pairs(node), "\r\n" if "\r\n" in text else "\n"
    indent = None if node.flow_style else newline + " " * pairs["id"][0].start_mark.column
    between, added = indent or ", ", []
    for name, value in values.items():
        if name not in pairs:
            added.append(_line(name, value, indent))
            continue
        key, old = pairs[name]
        if old.start_mark.index < key.end_mark.index:
            raise InputError(f"'{name}' is an alias, so it cannot be changed here", "Write it out", place)
        yield key.start_mark.index, len(text[: _end(old)].rstrip()), _line(name, value, indent)
    if added and "why" in pairs:
        yield (at := pairs["why"][0].start_mark.index), at, between.join([*added, ""])
    elif added:
        at = _end(pairs["id"][1])
        at += len(re.split("\r?\n", text[at:], maxsplit=1)[0]) if indent else 0
        yield at, at, between.join(["", *added])


def accept(
    outcomes: Iterable[Outcome], folder: Path, *, whole: bool = False, encoding: str = "utf-8"
) -> None:
    """Record each verdict, and each other value that its claim already records or, if `whole`, could."""
    document, found = read_claims(folder, encoding), {each.id: each for each in outcomes if each.finding}
    content = (folder / FILE).read_bytes().decode(encoding)
    text, edits = content.removeprefix("\ufeff"), list[Edit]()
    nodes = _pairs(YAML(typ="safe", pure=True).compose(text.replace("\xa0", " ")))["claims"][1].value
    for at, (entry, node) in enumerate(zip(document.data.claims, nodes, strict=True)):
        if outcome := found.get(entry.id):
            values = {name: str(getattr(outcome.finding, name)) for name in RECORDED} | {
                "rests_on": outcome.digests
            }
            moved = {name: value for name, value in values.items() if getattr(entry, name) != value}
            if whole and "verdict" not in entry.model_fields_set:
                moved.setdefault("verdict", Verdict.REPRODUCED.value)
            kept = {
                name: moved[name]
                for name in values
                if name in moved and (whole or getattr(entry, name) is not None)
            }
            edits += _edits(text, node, kept, document.place("claims", at))
    for start, stop, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[stop:]
    if edits:
        try:
            write_file(folder / FILE, ("\ufeff" * content.startswith("\ufeff") + text).encode(encoding))
        except UnicodeError:
            remedy = "Save it as UTF-8, and leave out --encoding"
            raise InputError(
                f"{encoding} cannot hold what was computed", remedy, Place(folder / FILE)
            ) from None
