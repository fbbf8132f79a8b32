"""Tables and text in the formats that others open, written so that users' text stays text.

No cell of a CSV file or a workbook runs as a formula, and LaTeX compiles whatever the names.
"""

from __future__ import annotations

import io
import itertools
import math
import numbers
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from loopcheck.outputs.files import Inputs, write_file, writing
from loopcheck.outputs.names import latex_text

if TYPE_CHECKING:
    import pandas as pd
    import sympy


def is_formula(value: object) -> bool:
    """Say whether `value` is a SymPy object, without importing SymPy for tables that have none."""
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic)


def is_number(value: object) -> TypeGuard[float]:
    """Say whether `value` is a number and not a truth value."""
    return type(value) in (int, float) or (isinstance(value, numbers.Real) and not isinstance(value, bool))


def cell_text(value: Any, digits: int = 4) -> str:
    """Round a number to `digits` decimals; a missing value is blank."""
    if value is None or str(type(value).__name__) in ("NAType", "NaTType"):
        return ""
    if type(value).__name__ == "bool":  # Python's or NumPy's
        return "yes" if value else "no"
    if not is_number(value) or isinstance(value, numbers.Rational):
        return str(value)
    if math.isnan(value):
        return ""
    text = f"{value:.{digits}f}"
    return text.removeprefix("-") if float(text) == 0 else text


NOISE = 1e-9  # a smaller number, or share of a number, is taken for a solver's rounding
_FEW = 50  # values, among which a reader compares neighbours


def decimals_for(values: Iterable[float], least: int, threshold: float | None = None) -> int:
    """Return the decimals, from `least` up, that tell values from their neighbours and from a threshold."""
    found = sorted({float(each) for each in values if math.isfinite(each)})
    if (largest := max(map(abs, found), default=0)) > NOISE and least:
        least = max(least, 1 - math.floor(math.log10(largest)))
    neighbours = itertools.pairwise(found) if len(found) <= _FEW else ()
    pairs = [(a, b) for a, b in neighbours if b - a > max(1e-6 * largest, NOISE)]
    if threshold is not None:
        pairs += [(each, threshold) for each in found if abs(each - threshold) > NOISE]
    enough = (n for n in range(least, 12) if all(round(a, n) != round(b, n) for a, b in pairs))
    return next(enough, 12)


def amount_text(value: float, *others: float, least: int = 2) -> str:
    """Write an amount in a sentence, with enough decimals to tell it from nothing and from the `others`."""
    return f"{value:z,.{decimals_for([value, *others], least)}f}"


@dataclass(frozen=True)
class AtLeast:
    """Decimals for a table, to which a column adds what it needs. Some columns have `thresholds`."""

    decimals: int = 4
    thresholds: Mapping[str, float] = field(default_factory=dict)

    def texts(self, name: str, values: list[Any]) -> list[str]:
        rounded = [is_number(each) and not isinstance(each, numbers.Rational) for each in values]
        floats = [each for each in itertools.compress(values, rounded) if math.isfinite(each)]
        places = decimals_for(floats, self.decimals, self.thresholds.get(name))
        nil = NOISE * max([1, *map(abs, floats)])
        return [
            f"{each:.2g}" if cut and nil < abs(each) < 10.0**-places else cell_text(each, places)
            for each, cut in zip(values, rounded, strict=True)
        ]


Digits = int | Mapping[str, int] | AtLeast  # exactly so many decimals, for all columns or by column; or more
ENOUGH = AtLeast()


def table_texts(frame: pd.DataFrame, digits: Digits) -> list[list[Any]]:
    """Return a table's rows as text. Formulas stay as they are."""
    columns = []
    for name, column in frame.items():
        values = list(column)
        if isinstance(digits, AtLeast):
            texts = digits.texts(name, values)
        else:
            texts = [cell_text(v, digits if isinstance(digits, int) else digits.get(name, 4)) for v in values]
        columns.append([v if is_formula(v) else text for v, text in zip(values, texts, strict=True)])
    return [list(row) for row in zip(*columns, strict=True)]


def markdown_text(text: object) -> str:
    """Escape `text` so that Markdown shows it as it is, on one line."""
    return re.sub(r"[\\`*_{}\[\]<>#|$&~!]", r"\\\g<0>", " ".join(str(text).split()))


# CSV files and workbooks

_RUNS = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
# What starts like a formula and is none: a bare sign, or a number alone or before a list or words.
_HARMLESS = re.compile(r"[-+]+|[-+][0-9][0-9,.e]* ?%?(([,;] | [^\W\d])[^|(!=]*)?|'.*", re.DOTALL)
_SHEET_ROWS = 1_048_575


def _defused(value: Any) -> Any:
    text = str(value) if is_formula(value) else value
    if isinstance(text, str) and _RUNS.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def _for_reading(value: Any) -> Any:
    """Guard only what a spreadsheet would run. Brackets keep an expression's minus sign from the front."""
    if is_formula(value):
        text = str(value).replace("**", "^")
        return text if _defused(text) == text else f"({text})"
    return value if isinstance(value, str) and _HARMLESS.fullmatch(value) else _defused(value)


def write_csv(
    frame: pd.DataFrame, path: str | PathLike[str], inputs: Inputs = (), *, download: bool = False
) -> None:
    """Write `frame` as UTF-8. Text that a spreadsheet would run gets an apostrophe in front.

    A `download` is for people: it has the byte-order mark by which Excel knows UTF-8.
    """
    safe, guard = frame.copy(deep=False), _for_reading if download else _defused
    for position, kind in enumerate(frame.dtypes):
        if kind.kind not in "biufmM":
            column = frame.iloc[:, position]
            safe.isetitem(position, type(column)([guard(each) for each in column], frame.index, object))
    text = safe.to_csv(index=False, header=[guard(str(name)) for name in frame], lineterminator="\n")
    write_file(Path(path), text.encode("utf-8-sig" if download else "utf-8", "replace"), inputs)


def _sheet_title(name: str, taken: list[str]) -> str:
    title = stem = re.sub(r"[\\/*?:\[\]]", " ", name)[:31].strip("' ") or "table"
    count = 1
    while title.casefold() in (each.casefold() for each in taken):
        count += 1
        title = f"{stem[:27]} {count}"
    return title


def write_workbook(sheets: Mapping[str, pd.DataFrame], path: str | PathLike[str]) -> None:
    """Write one sheet for each frame; a frame too long for a sheet continues on the next."""
    import pandas as pd
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def cell(sheet: Any, value: Any) -> Any:
        if pd.isna(value) is True:
            return None
        if isinstance(value, bool | pd.Timestamp) or (is_number(value) and abs(value) < float("inf")):
            return float(value) if is_formula(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        text.data_type = "s"
        return text

    book, content = Workbook(write_only=True), io.BytesIO()
    with writing(Path(path)):  # openpyxl keeps each sheet in a temporary file
        for name, frame in sheets.items():
            for first in range(0, max(len(frame), 1), _SHEET_ROWS):
                sheet = book.create_sheet(_sheet_title(name, book.sheetnames))
                sheet.freeze_panes = "A2"
                sheet.append([cell(sheet, str(column)) for column in frame])
                for row in frame.iloc[first : first + _SHEET_ROWS].itertuples(index=False):
                    sheet.append([cell(sheet, value) for value in row])
        book.save(content)
    write_file(Path(path), content.getvalue())


# LaTeX

_SETTABLE = re.compile(r"[\n -~À-ÖØ-öø-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž–—‘’“”°]")  # by pdflatex, without further fonts
# The first comes with a full TeX Live; then those of Linux, Windows and macOS.
_FONTS = ("FandolSong-Regular.otf", "Noto Serif CJK SC", "WenQuanYi Micro Hei", "SimSun", "Songti SC")


def latex_formula(formula: sympy.Basic | sympy.MatrixBase) -> str:
    """Return a SymPy expression or matrix as LaTeX for maths mode."""
    from loopcheck.outputs.printer import FormulaPrinter

    return FormulaPrinter().doprint(formula)


def latex_table(frame: pd.DataFrame, digits: Digits = ENOUGH, *, maths: bool = False) -> str:
    """Return `frame` as a tabular. It needs the packages booktabs and amsmath.

    With `maths`, what stands between dollar signs is kept as LaTeX; leave it off for users' text.
    """

    def cell(value: Any) -> str:
        if is_formula(value):
            return f"${latex_formula(value)}$"
        text = cell_text(value)
        parts = re.split(r"(\$[^$]+\$)", text) if maths else [text]
        return "".join(part if position % 2 else latex_text(part) for position, part in enumerate(parts))

    def line(values: Any) -> str:
        return " & ".join(map(cell, values)) + r" \\"

    align = "".join("r" if kind.kind in "iuf" else "l" for kind in frame.dtypes)
    rows = [line(row) for row in table_texts(frame, digits)]
    head = [rf"\begin{{tabular}}{{{align}}}", r"\toprule", line(frame.columns), r"\midrule"]
    return "\n".join([*head, *rows, r"\bottomrule", r"\end{tabular}", ""])


def _other_scripts(chars: list[str]) -> list[str]:
    """Return the preamble that sets these characters in the first Chinese font that there is."""
    choice = r"\PackageError{loopcheck}{No Chinese font was found}{Install Noto Serif CJK SC.}"
    for font in reversed(_FONTS):
        choice = rf"\IfFontExistsTF{{{font}}}{{\newfontfamily\otherfont{{{font}}}}}{{%" + f"\n{choice}}}"
    return [
        r"\usepackage{iftex}",
        r"\ifPDFTeX",
        r"\usepackage[T1]{fontenc}",
        r"\AtBeginDocument{\noindent\textbf{Compile this file with LuaLaTeX to see its names.}\par}",
        *(rf"\DeclareUnicodeCharacter{{{ord(char):04X}}}{{{{[U+{ord(char):04X}]}}}}" for char in chars),
        r"\else",
        r"\usepackage{fontspec}",
        choice,
        r"\def\other#1{\begingroup\lccode`\~=`#1\lowercase{\endgroup\protected\edef~}%",
        r"{{\noexpand\otherfont\string#1}\hskip0pt\relax}\catcode`#1=\active}",
        *(rf"\other{{{char}}}" for char in chars),
        r"\fi",
    ]


def latex_document(body: str) -> str:
    """Wrap `body` in a document that loads what our formulas and tables need.

    Any engine compiles it, but only LuaLaTeX shows names in other scripts, such as Chinese.
    """
    others = sorted(char for char in set(body) if not _SETTABLE.match(char))
    preamble = [
        *(["% !TeX program = lualatex"] if others else []),
        r"\documentclass{article}",
        r"\usepackage[landscape,margin=15mm]{geometry}",
        r"\usepackage{amsmath,amssymb,booktabs}",
        *(_other_scripts(others) if others else [r"\usepackage[T1]{fontenc}"]),
    ]
    return "\n".join([*preamble, r"\begin{document}", body, r"\end{document}", ""])
