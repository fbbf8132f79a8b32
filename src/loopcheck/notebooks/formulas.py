"""Formulas inside plain text, as the ledger writes it for a terminal, parsed and set as maths.

The grammar is that of `inputs.formulas`. Its trees here keep the order and the brackets that were typed, so
that authors see what they wrote. What does not parse whole stays text.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from loopcheck.errors import InputError
from loopcheck.inputs.formulas import MAX_NESTING, split_member
from loopcheck.inputs.latex import from_latex
from loopcheck.inputs.notation import plain
from loopcheck.outputs import latex_name, latex_words, markdown_text

_RELATIONS = {"<": "<", ">": ">", "=": "=", "==": "=", "!=": r"\ne", "≠": r"\ne"}
_RELATIONS |= {"<=": r"\le", "≤": r"\le", ">=": r"\ge", "≥": r"\ge"}
_SAME = {"−": "-", "×": "*", "·": "*", "**": "^"}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_FUNCTIONS = {"exp": r"\exp", "log": r"\ln", "ln": r"\ln", "max": r"\max", "min": r"\min"}
_TOKENS = (
    r"(?P<number>(?:[0-9]+(?:\.[0-9]+)?|(?<!\w)\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>(?!(?:sqrt|Sqrt|exp|log|ln|abs|max|min)\[)[^\W\d]\w*(?:\.\w+)*(?:\[\w+(?:, ?\w+)*\])?|\w+)"
    r"|(?P<sign>\*\*|[<>=!]=|\S)"
)
_PASTED = re.compile(r"[²³¹¼-¾⁰-ⁿ√⋅∗÷]|\.[*/^]|Subscript\[|\\\[")  # which `plain` rewrites
_ENDS = re.compile(r"$|\s(?!\s*[*/^])|[)\]]|[.,;:?](?:\s|$)")
_NAME_OF_WORDS = re.compile(r"[a-z]{3}(?:_[a-z]+)*_[a-z]{3,}")
_TWO_LETTERS = re.compile(r"[A-Za-z]{2}(?:_[A-Za-z0-9]{1,2})+")  # with a subscript, as in TC_m
# A fraction of two numbers can be read at the height of a line.
_TALL = re.compile(r"\\frac(?!\{\d+\}\{\d+\})")
_IN_WORDS = {" <= ": " ≤ ", " >= ": " ≥ ", " != ": " ≠ ", "**": "^", "*": " × "}
_BREAK = "{}$\u200b$"  # MathJax never breaks a line inside a formula, so a long one is set in pieces
_LONG = 24


@dataclass(frozen=True)
class _Node:
    """A `name`, `number`, `call`, `bracket`, `sign` (unary) or `power`; or a `row` with signs between."""

    kind: str
    text: str = ""
    parts: tuple[_Node, ...] = ()
    signs: tuple[str, ...] = ()

    def walk(self) -> Iterator[_Node]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def bare(self) -> _Node:
        return self.parts[0].bare if self.kind == "bracket" else self


class _NoFormulaError(Exception):
    pass


class _Parser:
    """Reads the longest formula that starts at a token."""

    def __init__(self, tokens: list[re.Match[str]], at: int) -> None:
        self.tokens, self.at, self.depth = tokens, at, 0

    def take(self, signs: Collection[str]) -> str:
        word = self.tokens[self.at][0] if self.at < len(self.tokens) else ""
        if (sign := _SAME.get(word, word)) not in signs:
            return ""
        self.at += 1
        return sign

    def row(self, level: int = 0) -> _Node:
        """Read a chain of comparisons, a sum or a product."""
        if level == 3:
            return self.signed()
        parts, signs = [self.row(level + 1)], []
        while sign := self.take((_RELATIONS, ("+", "-"), ("*", "/"))[level]):
            parts.append(self.row(level + 1))
            signs.append(sign)
        return _Node("row", "", tuple(parts), tuple(signs)) if signs else parts[0]

    def signed(self) -> _Node:
        self.depth += 1
        if self.depth > 2 * MAX_NESTING or self.at == len(self.tokens):
            raise _NoFormulaError
        if sign := self.take(("+", "-")):
            node = _Node("sign", sign, (self.signed(),))
        else:
            node = self.atom()
            while self.take(("^",)):
                node = _Node("power", "", (node, self.exponent()))
        self.depth -= 1
        return node

    def exponent(self) -> _Node:
        ahead = "".join(each[0] for each in self.tokens[self.at : self.at + 3])
        if ahead in ("(+)", "{+}"):
            self.at += 3
        elif re.match(r"\+(?![\w.(])", ahead) or (ahead[:1] == "+" and not self.touches(self.at + 1)):
            self.at += 1
        else:
            return self.signed()
        return _Node("number", "+")  # the positive part

    def touches(self, at: int) -> bool:
        return at < len(self.tokens) and self.tokens[at].start() == self.tokens[at - 1].end()

    def atom(self) -> _Node:
        token = self.tokens[self.at]
        if opening := self.take(_CLOSING):
            inside = self.listed(opening)
            if len(inside) > 1:
                raise _NoFormulaError
            return _Node("bracket", opening, inside)
        if token.lastgroup == "sign":
            raise _NoFormulaError
        self.at += 1
        if token.lastgroup == "name" and self.touches(self.at) and (opening := self.take(_CLOSING)):
            return _Node("call", token[0], self.listed(opening))
        return _Node("number" if token.lastgroup == "number" else "name", token[0])

    def listed(self, opening: str) -> tuple[_Node, ...]:
        parts = [self.row()]
        while self.take((",",)):
            parts.append(self.row())
        if not self.take((_CLOSING[opening],)):
            raise _NoFormulaError
        return tuple(parts)


def _is_word(name: str) -> bool:
    own = split_member(name)[0].rpartition(".")[2]
    return " " in name or latex_name(own).startswith((r"\text", r"\mathit"))


def _name(name: str) -> str:
    stem, labels = split_member(name)
    model, dot, own = stem.rpartition(".")
    if " " in name or (dot and _is_word(own)):
        return latex_words(name)
    latex = (latex_words(model + dot) if dot else "") + latex_name(own)
    below = ",".join(each if each.isdigit() else latex_name(each) for each in labels)
    return f"{{{latex}}}_{{{below}}}" if below else latex


def _whole(node: _Node) -> str:
    """Set a part that needs no brackets of its own, and in which no line can break."""
    return _latex(node.bare).replace(_BREAK, "")


def _bracketed(latex: str, opening: str = "(") -> str:
    left, right = (r"\{", r"\}") if opening == "{" else (opening, _CLOSING[opening])
    return (
        rf"\left{left}{latex.replace(_BREAK, '')}\right{right}" if r"\frac" in latex else left + latex + right
    )


def _product(node: _Node) -> str:
    first, *rest = node.parts
    if first.kind == "sign":
        return first.text + _product(_Node("row", "", (*first.parts, *rest), node.signs))
    latex, last = _latex(first), first
    for sign, part in zip(node.signs, rest, strict=True):
        if sign == "/" and first.kind == "call" and first.text == "d":  # a derivative, as in d(p)/dc dt
            latex += f"/{_latex(part)}"
        elif sign == "/":
            above = _whole(first) if last is first else latex.replace(_BREAK, "")
            latex = rf"\frac{{{above}}}{{{_whole(part)}}}"
        else:
            factor = _bracketed(_latex(part)) if part.kind == "sign" else _latex(part)
            words = any(each.bare.kind == "name" and _is_word(each.bare.text) for each in (last, part))
            joined = words or re.match(r"[\d.]|\\frac|[(\[]\\?[\w{}]+[)\]]", factor)
            latex += rf" \cdot {factor}" if joined else rf" \, {factor}"
        last = part
    return latex


def _power(base: _Node, exponent: _Node) -> str:
    """A symbol gets brackets where what is raised could pass for a label, as in w^D."""
    latex, raised = _latex(base), _whole(exponent)
    if base.bare.kind == "name":
        label = exponent.bare.kind == "name" or re.fullmatch(r"[01+]|[A-Z][A-Z -]+", raised)
        closed = not label and not (latex == "e" and exponent.bare.kind != "number")
    else:
        closed = (latex.replace(".", "").isdigit() and raised != "+") or (
            base.kind == "bracket" and not _needless(base)
        )
    return f"{latex if closed else _bracketed(latex)}^{{{raised}}}"


def _call(node: _Node) -> str:
    name, inside = node.text.lower(), ", ".join(map(_whole, node.parts))
    if name in ("sqrt", "abs") and len(node.parts) == 1:
        return rf"\sqrt{{{inside}}}" if name == "sqrt" else rf"\left\lvert {inside} \right\rvert"
    if name.startswith("sum_"):
        return rf"\sum_{{{_name(node.text[4:] or '_')}}} {_bracketed(inside)}"
    return (_FUNCTIONS.get(name) or _name(node.text)) + _bracketed(inside)


def _needless(bracket: _Node) -> bool:
    """Say whether brackets hold only one thing: a name, a number, a call or a fraction."""
    inner = bracket.bare
    fraction = inner.signs[-1:] == ("/",) and inner.parts[0].kind != "sign" and inner.parts[0].text != "d"
    return fraction or inner.kind in ("name", "number", "call")


def _latex(node: _Node) -> str:
    match node.kind:
        case "name":
            return _name(node.text)
        case "number":
            digits, _, scale = node.text.lower().partition("e")
            return rf"{digits} \times 10^{{{int(scale)}}}" if scale else digits
        case "bracket":
            return _latex(node.bare) if _needless(node) else _bracketed(_latex(node.bare), node.text)
        case "sign":
            return node.text + _latex(node.parts[0])
        case "power":
            return _power(*node.parts)
        case "call":
            return _call(node)
    if node.signs[0] in "*/":
        return _product(node)
    signs = ["", *(f" {_RELATIONS.get(sign, sign)} {_BREAK}" for sign in node.signs)]
    return "".join(sign + _latex(part) for sign, part in zip(signs, node.parts, strict=True))


def _is_maths(tree: _Node, text: str) -> bool:
    """Tell a formula from words such as e-waste, and/or and (4) + (8), and from a lone letter."""
    nodes = list(tree.walk())
    names = [each.text for each in nodes if each.kind == "name"]
    symbols = [name for name in names if not _is_word(name) or _TWO_LETTERS.fullmatch(name)]
    if any(each.kind == "power" or "*" in each.signs for each in nodes):
        return True
    if any(each.kind == "call" and each.text.lower() in (*_FUNCTIONS, "sqrt", "abs", "d") for each in nodes):
        return True
    if any(not (len(name) == 1 and name.isascii()) for name in symbols):
        return True
    if names and set(tree.bare.signs) & set(_RELATIONS) and all(len(name) <= 2 for name in names):
        return True
    return bool(symbols) and tree.bare.kind == "row" and (" " in text or symbols == names)


def _words(text: str) -> str:
    text = _NAME_OF_WORDS.sub(lambda name: name[0].replace("_", " "), text)
    for sign, shown in _IN_WORDS.items():
        text = text.replace(sign, shown)
    return re.sub(r"\S+", lambda word: markdown_text(word[0]), text)


def _as_read(text: str, declared: Collection[str] | None) -> str:
    """Put pasted formulas in the plain grammar, as they were read."""

    def translated(found: re.Match[str]) -> str:
        with suppress(InputError):
            latex = from_latex(found[0], None, declared, members=True)
            alone = not re.search(r"[-*/^]\s*$", text[: found.start()]) and _ENDS.match(text, found.end())
            return latex if alone else f"({latex})"
        return found[0]

    if declared is not None:
        text = re.sub(r"\$\$?[^$]+\$\$?", translated, text)
    with suppress(InputError):
        return plain(text) if _PASTED.search(text) else text
    return text


def typeset(text: str, phrases: Iterable[str] = (), declared: Collection[str] | None = None) -> str:
    """Return plain text as Markdown, with each formula in it, such as ``gamma*pi_m - C_m``, as maths.

    `phrases` are words that stand for one name. LaTeX is read by the `declared` names, if they are given.
    """
    text = _as_read(text, declared)
    known = "|".join(map(re.escape, sorted((each for each in phrases if " " in each), key=len, reverse=True)))
    tokens = list(re.finditer(rf"(?P<phrase>(?:{known or '(?!)'})(?!\w))|{_TOKENS}", text))
    parts, done, at = [], 0, 0
    while at < len(tokens):
        parser, start = _Parser(tokens, at), tokens[at].start()
        at += 1
        if (start and text[start - 1] not in " ([") or text[:start].rstrip().endswith(("*", "/", "^")):
            continue
        with suppress(_NoFormulaError):
            tree, end = parser.row(), tokens[parser.at - 1].end()
            if _ENDS.match(text, end) and _is_maths(tree, text[start:end]):
                latex = _latex(tree) if tree.kind != "bracket" else _bracketed(_latex(tree.bare), tree.text)
                pieces = latex.split(_BREAK) if end - start > _LONG else [latex.replace(_BREAK, "")]
                tall = (rf"\displaystyle {each}" if _TALL.search(each) else each for each in pieces)
                parts += [_words(text[done:start]), f"${_BREAK.join(tall)}$"]
                done, at = end, parser.at
    return "".join([*parts, _words(text[done:])])


def axis_title(name: str, width: int = 40) -> str:
    """Return a name for Matplotlib: as the tables set it if it is a symbol, and else as plain words."""
    from loopcheck import style

    symbol = re.fullmatch(r"(?:[A-Za-z]+\.)?([A-Za-zα-ωΑ-Ω][A-Za-z0-9]*(?:_[A-Za-z0-9]{1,3})?)", name)
    settable = symbol and r"\text" not in latex_name(symbol[1])
    return f"${_name(name)}$" if settable else style.label(name, width)
