"""Typeset the formulas inside plain text, which the ledger keeps as a terminal would print it.

Each sign is set where it stands and nothing is simplified, so a misprinted bracket stays misprinted.
"""

import re

import sympy

from loopcheck.outputs import latex_formula, markdown_text

_GREEK = "alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi|psi|omega"
_NAME = rf"(?:(?:{_GREEK})\d*|[α-ω][a-z]*|det|[A-Za-z])(?:_[A-Za-z0-9]+)*"
_CALL = r"(?:sqrt|abs|max|min|log|exp|sum_[a-z])\("
_TERM = rf"(?:[-(\[]|{_CALL})*(?:{_NAME}(?:\^[a-z]+)?|\d+(?:\.\d+)?)(?![\w'’])[)\]]*"
_BETWEEN = rf" (?:[-+=<>×≤≥]|[<>!]=) |[*/^]| (?={_CALL}|[A-Za-z][_^])"
_FORMULA = re.compile(rf"(?<![\w'’.-]){_TERM}(?:(?:{_BETWEEN}){_TERM})*")
_MATHS = re.compile(rf"[_*^α-ω]|{_GREEK}|{_CALL}|[A-Za-z].* .| .*[A-Za-z]")  # not a lone letter, nor a sum
_TOKEN = re.compile(rf"{_CALL}|\^[\w.]+|{_NAME}|[<>!]=|[\d.]+|\S")
_SIGNS = {"*": r"\,", "×": r"\times", "<=": r"\le", ">=": r"\ge", "≤": r"\le", "≥": r"\ge", "!=": r"\ne"}
_IN_WORDS = {" <= ": " ≤ ", " >= ": " ≥ ", "*": " × "}
_BREAK = "{}$\u200b$"  # MathJax never breaks a line inside a formula, so a long one is set in pieces
_LONG = 24


def _name(name: str) -> str:
    """Set a name with subscripts. In ``q_ms_n``, the last letter is a superscript."""
    stem, upper = name.rsplit("_", 1) if re.fullmatch(r"\w+_\w+_\w", name) else (name, "")
    return r"\det" if name == "det" else latex_formula(sympy.Symbol(stem)) + f"^{upper}" * bool(upper)


def _latex(formula: str) -> str:
    parts, closing = [], []
    for token in _TOKEN.findall(formula):
        if token.endswith("("):
            closing.append("}" if token == "sqrt(" else ")")
            named = {"(": "(", "sqrt(": r"\sqrt{", "abs(": r"\mathrm{abs}("}
            parts.append(named.get(token, f"\\{token}"))
        elif token == ")" and closing:
            parts.append(closing.pop())
        elif token[0].isalpha():
            parts.append(_name(token))
        else:
            breaks = token in "+-=" and parts and parts[-1][-1] not in "([=<>$" and "}" not in closing
            parts.append(f"^{{{token[1:]}}}" if token[0] == "^" else _SIGNS.get(token, token))
            parts += [_BREAK] * bool(breaks and len(formula) > _LONG)
    return " ".join(parts).replace(f"{_BREAK} ", _BREAK) + "}" * closing.count("}")


def _words(text: str) -> str:
    text = re.sub(r"(?<=[a-z]{3})_(?=[a-z]{3})", " ", text)  # a name made of words
    for sign, shown in _IN_WORDS.items():
        text = text.replace(sign, shown)
    return re.sub(r"\S+", lambda word: markdown_text(word[0]), text)


def typeset(text: str) -> str:
    """Return plain text as Markdown, with each formula in it, such as ``gamma*pi_m - C_m``, as maths."""
    parts, done = [], 0
    for found in _FORMULA.finditer(text):
        start, end = found.span()
        while text[start] == "(" and text.count("(", start, end) > text.count(")", start, end):
            start += 1
        while text[end - 1] == ")" and text.count(")", start, end) > text.count("(", start, end):
            end -= 1
        if _MATHS.search(text[start:end]):
            parts += [_words(text[done:start]), f"${_latex(text[start:end])}$"]
            done = end
    return "".join([*parts, _words(text[done:])])
