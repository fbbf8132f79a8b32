"""The one renderer of pages: Jinja templates that escape by default, and text, maths and tables as HTML.

Text becomes HTML only as `Markup`, which the functions here return. A template escapes all else.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup

from loopcheck.outputs import ENOUGH, Digits, is_formula, is_number, latex_formula, table_texts

if TYPE_CHECKING:
    import pandas as pd
    from markdown_it import MarkdownIt

MAX_ROWS = 300
_UNSCROLLED_ROWS = 20
BADGES = (
    *("reproduced", "reproduced-with-changes", "not-reproduced", "inconsistent", "not-checkable"),
    *("published", "assumed"),
)
# MathJax's commands that link, load, set attributes or styles, or change what other formulas show.
_ACTS = re.compile(
    r"\\(href|url|class|style|cssId|data|mmlToken|unicode|bbox|enclose|require|toggle|mathtip|texttip|label"
    r"|def|let|(re)?new(command|environment|tagform)|usetagform|Newextarrow|Declare[A-Za-z]+|setOptions"
    r"|mathtoolsset|definecolor|f?colorbox|[a-z]*color(?!\{[A-Za-z]+\})|[bx]?cancel(to)?(?=\s*\[))(?![A-Za-z])"
)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        markdown=markdown_html,
        inline=lambda text: markdown_html(text, inline=True),
        words=lambda text: re.sub(r"[$\\{}]", "", str(plain_text(" ".join(text.split())))),
        table=lambda frame: Markup(table_html(frame)),
    )
    return templates


def render(template: str, /, **values: object) -> Markup:
    """Fill a file of `templates/`, or one of its macros if named as `parts.html:badge`."""
    file, _, macro = template.partition(":")
    found = _templates().get_template(file)
    return Markup(getattr(found.module, macro)(**values) if macro else found.render(values))


def maths_html(latex: str, *, display: bool = False) -> Markup:
    """Mark up LaTeX for MathJax, which reads only elements of the class `math`."""
    if display:
        return Markup(r'<span class="math lc-display">\[{}\]</span>').format(latex)
    return Markup(r'<span class="math">\({}\)</span>').format(latex)


def _typed_maths(latex: str, *, display: bool, trusted: bool) -> str:
    """Return plain `str`, since markdown-it joins with `+`, at which `Markup` would escape the rest."""
    if not trusted and _ACTS.search(latex):
        return str(Markup("<code>{}</code>").format(latex))
    return str(maths_html(latex, display=display))


@cache
def _markdown(trusted: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": trusted}).enable("table")
    if not trusted:
        parser.disable("image")
    parser.use(dollarmath_plugin, double_inline=True, allow_digits=False)
    for rule, display in (("math_inline", False), ("math_inline_double", True), ("math_block", True)):
        parser.add_render_rule(
            rule,
            lambda _self, tokens, at, *_, big=display: _typed_maths(
                tokens[at].content, display=big, trusted=trusted
            ),
        )
    return parser


def markdown_html(text: str, *, inline: bool = False, trusted: bool = False) -> Markup:
    """Render CommonMark with tables and $maths$.

    Only a notebook's own Markdown is `trusted`, since a notebook is a program. Any other may quote a user's
    file, so it gets no HTML, no picture, and no TeX that acts on the page.
    """
    parser = _markdown(trusted)
    return Markup(parser.renderInline(text) if inline else parser.render(text))


def plain_text(markdown: object) -> object:
    """Return a cell of Markdown without its marks, but with its $maths$. Other values pass as they are."""
    if not isinstance(markdown, str):
        return markdown
    tokens = _markdown(False).parseInline(markdown)[0].children or []
    return "".join(f"${each.content}$" if each.type.startswith("math") else each.content for each in tokens)


def _cell(value: Any, markdown: bool) -> str:
    if is_formula(value):
        latex = latex_formula(value)
        return maths_html(rf"\displaystyle {latex}" if r"\frac" in latex else latex)
    if value in BADGES:
        return render("parts.html:badge", word=value)
    return markdown_html(value, inline=True) if markdown else value


def _is_long(text: str) -> bool:
    shown = re.sub(r"\\[A-Za-z]+ ?|[${}]", "", text)  # without the marks of LaTeX
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in shown) > 24


def _style(column: pd.Series) -> str | None:
    """Mark a column of numbers, which aligns right, and one of phrases, which a phone must not squeeze."""
    values = column.dropna()
    if len(values) > 0 and all(
        is_number(v) or re.fullmatch(r"[-−+\d.,%/]*(?:(?<=\d)e[-−+]\d+)?", str(v)) for v in values
    ):
        return "lc-number"
    return "lc-wordy" if any(isinstance(v, str) and _is_long(v) for v in values) else None


def table_html(frame: pd.DataFrame, digits: Digits = ENOUGH, *, markdown: bool = False) -> str:
    """Render the first MAX_ROWS rows of `frame`.

    This is the text that a notebook stores. A template uses the filter `table`.
    """
    shown = frame.head(MAX_ROWS)
    table = render(
        "parts.html:table",
        head=[markdown_html(str(name), inline=True) if markdown else str(name) for name in frame],
        rows=[[_cell(value, markdown) for value in row] for row in table_texts(shown, digits)],
        styles=[{"class": _style(column)} for _, column in shown.items()],
        total=len(frame),
        scrolls=len(frame) > _UNSCROLLED_ROWS,
    )
    return str(table)
