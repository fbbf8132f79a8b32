"""The one parser for formulas. It builds SymPy objects from a small grammar and evaluates no text.

chain   = sum (("<" | "<=" | "=" | "!=" | ">=" | ">") sum)+
sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed)*
signed  = ("+" | "-") signed | atom ("^" signed)?
atom    = number | name | name "[" label ("," label)* "]" | function "(" sum ("," sum)* ")" | "(" sum ")"
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.algebra import FUNCTIONS, KINKS, checked, kink, power, substitute
from loopcheck.inputs.parameters import exact, normal_name

__all__ = [
    "SUM",
    "check_name",
    "normal_name",
    "parse_comparison",
    "parse_formula",
    "split_member",
    "substitute",
]

MAX_LENGTH = 5000
MAX_NESTING = 40
SUM = sympy.Function("sum")  # SUM(index, body)

_PASTED = str.maketrans(
    dict.fromkeys("−–—‐‑", "-") | dict.fromkeys("×·⋅∗∙•", "*") | dict.fromkeys("÷∕⁄", "/")
)
_COMPARISONS = {sign: sign for sign in ("<", "<=", "=", "!=", ">=", ">")}
_COMPARISONS |= {"==": "=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
_SUPERSCRIPT = re.compile("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_NAME = r"[^\W\d]\w*"
_LABEL = rf"\s*(?:{_NAME}|[0-9]{{1,18}})\s*"
_LABELS = re.compile(rf"\[{_LABEL}(?:,{_LABEL})*\]")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    start: int


def _plain(text: str) -> str:
    """Undo a paste from a paper. Superscripts go first: normalising would make x² the name x2."""
    text = _SUPERSCRIPT.sub(lambda raised: f"^({raised.group()})", text)
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return normal_name(visible).translate(_PASTED)


def _tokens(text: str, indexed: bool, dotted: bool) -> Iterator[_Token]:
    """Cut up a formula. A comma is a decimal mark, except directly inside the brackets of a list."""
    name = rf"{_NAME}(?:\.\w+)*" if dotted else _NAME
    patterns = [
        re.compile(
            rf"(?P<number>(?:[0-9]+(?:[{marks}][0-9]+|\.)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>{name})"
            r"|(?P<sign>\*\*|[-+*/^()\[\]{}])|(?P<other>[<>=!]=|\S)"
        )
        for marks in (".,", ".")
    ]
    lists, last, at = [False], "", 0
    while found := patterns[lists[-1]].search(text, at):
        word, at = found.group(), found.end()
        function = word in FUNCTIONS or (word in KINKS and not indexed)
        if found.lastgroup == "name" and not function and (labels := _LABELS.match(text, at)):
            word, at = word + "".join(labels.group().split()), labels.end()
        elif word in _CLOSING:
            lists.append(last in ("max", "min", "sum"))
        elif word in _CLOSING.values() and len(lists) > 1:
            lists.pop()
        yield _Token(str(found.lastgroup), last := word, found.start())


class _Parser:
    def __init__(
        self,
        text: str,
        place: Place | None,
        names: Collection[str] | None,
        functions: Collection[str],
        indexed: bool,
        dotted: bool,
    ) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the formula is longer than {MAX_LENGTH:,} characters", "Shorten it", place)
        if not text.strip():
            raise InputError("the formula is empty", "Write 0 for nothing", place)
        self.text, self.place, self.functions, self.indexed = _plain(text), place, functions, indexed
        self.names = None if names is None else [normal_name(name) for name in names]
        found = list(_tokens(self.text, indexed, dotted))
        self.tokens = [_Token("end", "", len(self.text)), *reversed(found)]
        self.depth = 0

    def fail(self, token: _Token, cause: str, remedy: str) -> InputError:
        near = self.text[max(token.start - 20, 0) : token.start + 20]
        return InputError(f"{cause} at character {token.start + 1}, near '{near}'", remedy, self.place)

    def take(self, *signs: str) -> str:
        return self.tokens.pop().text if self.tokens[-1].text in signs else ""

    def sum(self) -> sympy.Expr:
        terms = [self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else -self.product())
        return sympy.Add(*terms)

    def product(self) -> sympy.Expr:
        factors = [self.signed()]
        while sign := self.take("*", "/"):
            factor = self.signed()
            factors.append(factor if sign == "*" else power(factor, sympy.Integer(-1), self.place))
        return sympy.Mul(*factors)

    def signed(self) -> sympy.Expr:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.fail(self.tokens[-1], f"nesting passes {MAX_NESTING} levels", "Use fewer brackets")
        if sign := self.take("+", "-"):
            value = self.signed() if sign == "+" else -self.signed()
        else:
            value = self.atom()
            if self.take("^", "**"):
                value = power(value, self.signed(), self.place)
        self.depth -= 1
        return value

    def atom(self) -> sympy.Expr:
        token = self.tokens[-1]
        if token.text in _CLOSING:
            return self.bracket()[0]
        if token.kind == "other":
            raise self.stray(token)
        if token.kind not in ("number", "name"):
            raise self.fail(token, "a number or a name is missing", "Add it, or remove the sign before it")
        self.tokens.pop()
        value = sympy.Rational(exact(token.text, self.place)) if token.kind == "number" else self.name(token)
        after = self.tokens[-1]
        if after.kind in ("number", "name") or after.text in _CLOSING:
            raise self.fail(after, "a sign is missing", f"Write {token.text}*{after.text} to multiply")
        return value

    def name(self, token: _Token) -> sympy.Expr:
        called = self.tokens[-1].text in _CLOSING
        functions = [*FUNCTIONS, *self.functions]
        if self.indexed and self.tokens[-1].text == "[" and token.text not in functions:
            remedy = (
                f"Write {token.text}[i,north], or {token.text}*[...] to multiply. For a shifted index, "
                "sum over a second index with a parameter of 0s and 1s"
            )
            raise self.fail(self.tokens[-1], "an index must be a name or a whole number", remedy)
        if called and token.text == "sum" and self.indexed:
            index, *rest = self.bracket(many=True)
            if len(rest) != 1 or not index.is_Symbol:
                remedy = "Write sum(j, q[i,j]), and sum(i, sum(j, ...)) for two indices"
                raise self.fail(token, "sum takes an index and a formula", remedy)
            return SUM(index, rest[0])
        if called and token.text in KINKS:
            arguments = self.bracket(many=token.text != "abs")
            if token.text != "abs" and len(arguments) < 2:
                raise self.fail(
                    token, f"{token.text} needs two formulas or more", f"Write {token.text}(0, x)"
                )
            return kink(token.text, arguments, self.place)
        if token.text in functions:
            if not called:
                raise self.fail(token, f"{token.text} is a function", f"Write {token.text}(...)")
            (argument,) = self.bracket()
            if token.text in FUNCTIONS:
                return FUNCTIONS[token.text](argument, self.place)
            return sympy.Function(token.text)(argument)
        if called:
            listed = ", ".join([*functions, *KINKS, *["sum"] * self.indexed])
            remedy = f"Write {token.text}*(...) to multiply; the functions here are {listed}"
            raise self.fail(token, f"{token.text} is not a function", remedy)
        if self.names is not None and token.text not in self.names:
            if (stem := split_member(token.text)[0]) in self.names:
                raise self.fail(token, f"{stem} has no indices", f"Write {stem}*[...] to multiply")
            error = unknown_name("name", token.text, self.names)
            raise InputError(error.cause, f"{error.remedy}. A new name needs a value", self.place)
        return sympy.Symbol(token.text)

    def bracket(self, many: bool = False) -> list[sympy.Expr]:
        opening = self.tokens.pop()
        values = [self.sum()]
        while many and self.take(","):
            values.append(self.sum())
        if self.take(_CLOSING[opening.text]):
            return values
        if self.tokens[-1].kind == "end":
            raise self.fail(opening, "a bracket is never closed", f"Add {_CLOSING[opening.text]}")
        raise self.stray(self.tokens[-1])

    def stray(self, token: _Token) -> InputError:
        if token.kind == "other":
            remedy = "A formula has numbers, names, + - * / ^, brackets, and exp, log, sqrt, max, min and abs"
            return self.fail(token, f"{token.text!r} is not allowed", remedy)
        if token.text in _CLOSING.values():
            return self.fail(token, f"'{token.text}' has no matching bracket", "Pair the brackets")
        return self.fail(token, "a sign is missing", f"Write *{token.text} to multiply")


def parse_formula(
    text: str | float | Fraction,
    place: Place | None = None,
    names: Collection[str] | None = None,
    functions: Collection[str] = (),
    *,
    indexed: bool = False,
    dotted: bool = False,
) -> sympy.Expr:
    """Read a formula. Numbers become exact rationals, and every name a plain symbol.

    A member, ``q[north, 2]``, is the symbol ``q[north,2]``. ``abs(a)`` is ``Max(a, -a)``.

    Parameters
    ----------
    text
        The formula, or a number.
    place
        Where it stands, for error messages.
    names
        The names that it may use; any, if None.
    functions
        Further functions of one argument, which stay unevaluated.
    indexed
        Whether ``sum(index, formula)`` may appear. It becomes `SUM`.
    dotted
        Whether a name may have parts, as in ``chain.p``.
    """
    if not isinstance(text, str):
        return sympy.Rational(exact(text, place))
    parser = _Parser(text, place, names, functions, indexed, dotted)
    value = parser.sum()
    if parser.tokens[-1].kind != "end":
        raise parser.stray(parser.tokens[-1])
    return checked(value, place)


def parse_comparison(
    text: str,
    place: Place | None = None,
    names: Collection[str] | None = None,
    *,
    indexed: bool = False,
    dotted: bool = False,
) -> list[tuple[sympy.Expr, str, sympy.Expr]]:
    """Read ``a < b <= c`` as ``[(a, "<", b), (b, "<=", c)]``. The signs are <, <=, =, !=, >= and >."""
    parser = _Parser(str(text), place, names, (), indexed, dotted)
    left, links = checked(parser.sum(), place), []
    while sign := parser.take(*_COMPARISONS):
        links.append((left, _COMPARISONS[sign], left := checked(parser.sum(), place)))
    if parser.tokens[-1].kind != "end":
        raise parser.stray(parser.tokens[-1])
    if not links:
        raise InputError("this compares nothing", "Write two formulas with a sign such as <= between", place)
    return links


def split_member(name: str) -> tuple[str, tuple[str, ...]]:
    """Return ``q[north,2]`` as ``("q", ("north", "2"))``, and a plain name with no labels."""
    stem, bracket, labels = name.strip().partition("[")
    if not (bracket and labels.endswith("]")):
        return name.strip(), ()
    return stem.strip(), tuple(label.strip() for label in labels[:-1].split(","))


def check_name(text: str, place: Place | None = None) -> str:
    """Return `text` as formulas spell it, if it can be a name in one."""
    name = _plain(str(text))
    if name in FUNCTIONS:
        raise InputError(f"'{text}' is a function", "Choose another name", place)
    if not re.fullmatch(_NAME, name):
        raise InputError(
            f"'{text}' cannot be a name", "Start with a letter; use letters, digits and _", place
        )
    return name
