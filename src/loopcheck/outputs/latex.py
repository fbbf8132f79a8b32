"""LaTeX that compiles with pdflatex, whatever names the user chose."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from loopcheck.outputs.cells import cell_text, is_formula

if TYPE_CHECKING:
    import pandas as pd

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_LETTERS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True))
_SIGNS = {"≤": "le", "≥": "ge", "×": "times", "→": "to", "≈": "approx", "∞": "infty", "≠": "ne", "±": "pm"}
_TEXT = (
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"$\\{name}$" for char, name in (_LETTERS | _SIGNS).items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "[": "{[}",
        "]": "{]}",
    }
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "*": "{*}", "−": "$-$", "\n": " "}
)
# What pdflatex can set without further fonts; \unichar stands in for the rest.
_SETTABLE = re.compile(r"[ -~À-ÖØ-öø-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž–—‘’“”°]")
_PROVIDE = r"\providecommand{\unichar}[1]{\ifdefined\Umathcode\symbol{" + '"' + r"#1}\else{[U+#1]}\fi}"


def latex_text(text: object) -> str:
    """Escape `text` for LaTeX's text mode."""
    chars = unicodedata.normalize("NFC", str(text))
    return "".join(
        _TEXT.get(char) or (char if _SETTABLE.match(char) else f"\\unichar{{{ord(char):04X}}}")
        for char in chars
    )


def _word(word: str, *, main: bool) -> str:
    if word in _LETTERS.values():
        return f"\\{word}"
    if not re.fullmatch(f"[A-Za-z0-9{''.join(_LETTERS)}]*", word):
        return f"\\text{{{latex_text(word)}}}"
    spelt = "".join(f"\\{_LETTERS[char]} " if char in _LETTERS else char for char in word).strip()
    return f"\\mathit{{{spelt}}}" if main and len(word) > 1 else spelt


def _symbol(name: str) -> str:
    """Set pi_m, πm and S0 with subscripts, and any other name as one word."""
    head, *tail = name.split("_")
    if not head or not all(tail):
        return f"\\text{{{latex_text(name)}}}"
    if split := re.fullmatch(rf"([{''.join(_LETTERS)}])(\w+)|(\D+)(\d+)", head):
        head, first = (part for part in split.groups() if part)
        tail.insert(0, first)
    subscript = ",".join(_word(part, main=False) for part in tail)
    return _word(head, main=True) + (f"_{{{subscript}}}" if tail else "")


def latex_formula(formula: Any) -> str:
    """Return a SymPy expression or matrix as LaTeX for maths mode."""
    import sympy

    symbols = getattr(formula, "free_symbols", ())
    names = {symbol: _symbol(symbol.name) for symbol in symbols if isinstance(symbol, sympy.Symbol)}
    return sympy.latex(formula, symbol_names=names, mul_symbol=r"\,")


def latex_table(frame: pd.DataFrame, digits: int | Mapping[str, int] = 4, *, maths: bool = False) -> str:
    """Return `frame` as a tabular. It needs the packages booktabs and amsmath.

    With `maths`, what stands between dollar signs is kept as LaTeX; leave it off for users' text.
    """
    places = [digits if isinstance(digits, int) else digits.get(name, 4) for name in frame]

    def cell(value: Any, decimals: int) -> str:
        if is_formula(value):
            return f"${latex_formula(value)}$"
        text = cell_text(value, decimals)
        parts = re.split(r"(\$[^$]+\$)", text) if maths else [text]
        return "".join(part if position % 2 else latex_text(part) for position, part in enumerate(parts))

    def line(values: Any) -> str:
        return " & ".join(map(cell, values, places)) + r" \\"

    align = "".join("r" if kind.kind in "iuf" else "l" for kind in frame.dtypes)
    rows = [line(row) for row in frame.itertuples(index=False)]
    head = [rf"\begin{{tabular}}{{{align}}}", r"\toprule", line(frame.columns), r"\midrule"]
    table = "\n".join([*head, *rows, r"\bottomrule", r"\end{tabular}", ""])
    return f"{_PROVIDE}\n{table}" if r"\unichar" in table else table


def latex_document(body: str) -> str:
    """Wrap `body` in a document that loads what our formulas and tables need."""
    preamble = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage[landscape,margin=15mm]{geometry}",
        r"\usepackage{amsmath,amssymb,booktabs}",
        _PROVIDE,
    ]
    return "\n".join([*preamble, r"\begin{document}", body, r"\end{document}", ""])
