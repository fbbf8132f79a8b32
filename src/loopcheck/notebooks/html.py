"""Markdown and tables as HTML in which users' text stays text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from loopcheck.outputs import latex_formula
from loopcheck.outputs.cells import cell_text, is_formula, is_number

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 300
_UNSCROLLED_ROWS = 20
BADGES = (
    *("reproduced", "reproduced-with-changes", "not-reproduced", "inconsistent", "not-checkable"),
    *("published", "assumed"),
)


def maths_html(latex: str, *, display: bool = False) -> str:
    """Mark up LaTeX for MathJax, which reads only elements of the class `math`."""
    body = rf"\[{escape(latex)}\]" if display else rf"\({escape(latex)}\)"
    return f'<span class="math{" lc-display" if display else ""}">{body}</span>'


@cache
def _markdown(allow_html: bool) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": allow_html}).enable("table")
    parser.use(dollarmath_plugin, double_inline=True, allow_digits=False)
    for rule, display in (("math_inline", False), ("math_inline_double", True), ("math_block", True)):
        parser.add_render_rule(
            rule, lambda _self, tokens, at, *_, big=display: maths_html(tokens[at].content, display=big)
        )
    return parser


def markdown_html(text: str, *, inline: bool = False, allow_html: bool = False) -> str:
    """Render CommonMark with tables and $maths$."""
    parser = _markdown(allow_html)
    return parser.renderInline(text) if inline else parser.render(text)


def plain_text(markdown: Any) -> Any:
    """Return a cell of Markdown without its marks, but with its $maths$. Other values pass as they are."""
    if not isinstance(markdown, str):
        return markdown
    tokens = _markdown(False).parseInline(markdown)[0].children
    return "".join(f"${each.content}$" if each.type.startswith("math") else each.content for each in tokens)


def badge(word: str) -> str:
    """Mark a verdict, or an input's origin, by word, sign and colour."""
    return f'<span class="lc-badge lc-{escape(word)}">{escape(word)}</span>'


def _cell(value: Any, digits: int, markdown: bool) -> str:
    if is_formula(value):
        return maths_html(latex_formula(value))
    text = cell_text(value, digits)
    if text in BADGES:
        return badge(text)
    return markdown_html(text, inline=True) if markdown else escape(text)


def _kind(column: pd.Series) -> str:
    """Mark a column of numbers, which aligns right, and one of phrases, which a phone must not squeeze."""
    values = column.dropna()
    if len(values) > 0 and all(is_number(v) or re.fullmatch(r"[-−+\d.,%]*", str(v)) for v in values):
        return ' class="lc-number"'
    return ' class="lc-wordy"' if any(isinstance(v, str) and len(v) > 24 for v in values) else ""


def table_html(frame: pd.DataFrame, digits: int | Mapping[str, int] = 4, *, markdown: bool = False) -> str:
    """Render the first MAX_ROWS rows of `frame`. `digits` is one count, or one for each named column."""
    shown = frame.head(MAX_ROWS)
    places = [digits if isinstance(digits, int) else digits.get(name, 4) for name in frame]
    kinds = [_kind(column) for _, column in shown.items()]
    names = [markdown_html(str(name), inline=True) if markdown else escape(str(name)) for name in frame]
    head = "".join(f"<th{kind}>{name}</th>" for name, kind in zip(names, kinds, strict=True))
    rows = [
        "".join(f"<td{k}>{_cell(v, p, markdown)}</td>" for v, p, k in zip(row, places, kinds, strict=True))
        for row in shown.itertuples(index=False)
    ]
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead>\n<tbody>\n{body}\n</tbody></table>"
    if len(frame) <= _UNSCROLLED_ROWS:
        return f'<div class="lc-table" tabindex="0">{table}</div>'
    count = f"The first {MAX_ROWS} of {len(frame):,}" if len(frame) > MAX_ROWS else len(frame)
    hint = f'<p class="lc-rows">{count} rows, which scroll.</p>'
    return f'<div class="lc-table lc-long" tabindex="0">{table}</div>{hint}'
