"""The one parser for formulas. It builds SymPy objects from a small grammar and evaluates no text.

sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed)*
signed  = ("+" | "-") signed | atom ("^" signed)?
atom    = number | name | function "(" sum ")" | "(" sum ")"
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.algebra import FUNCTIONS, checked, power, substitute
from loopcheck.inputs.parameters import exact, normal_name

__all__ = ["check_name", "normal_name", "parse_formula", "substitute"]

MAX_LENGTH = 5000
MAX_NESTING = 40

_PASTED = str.maketrans(
    dict.fromkeys("−–—‐‑", "-") | dict.fromkeys("×·⋅∗∙•", "*") | dict.fromkeys("÷∕⁄", "/")
)
_SUPERSCRIPT = re.compile("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+(?:[.,][0-9]+|\.)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>{_NAME})"
    r"|(?P<sign>\*\*|[-+*/^()\[\]{}])|(?P<other>\S)"
)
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


class _Parser:
    def __init__(
        self, text: str, place: Place | None, names: Collection[str] | None, functions: Collection[str]
    ) -> None:
        self.text, self.place, self.functions = _plain(text), place, functions
        self.names = None if names is None else [normal_name(name) for name in names]
        found = [
            _Token(str(each.lastgroup), each.group(), each.start()) for each in _TOKEN.finditer(self.text)
        ]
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
            return self.bracket()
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
        if token.text in functions:
            if not called:
                raise self.fail(token, f"{token.text} is a function", f"Write {token.text}(...)")
            argument = self.bracket()
            if token.text in FUNCTIONS:
                return FUNCTIONS[token.text](argument, self.place)
            return sympy.Function(token.text)(argument)
        if called:
            remedy = f"Write {token.text}*(...) to multiply; the functions here are {', '.join(functions)}"
            raise self.fail(token, f"{token.text} is not a function", remedy)
        if self.names is not None and token.text not in self.names:
            error = unknown_name("name", token.text, self.names)
            raise InputError(error.cause, f"{error.remedy}. A new name needs a value", self.place)
        return sympy.Symbol(token.text)

    def bracket(self) -> sympy.Expr:
        opening = self.tokens.pop()
        value = self.sum()
        if self.take(_CLOSING[opening.text]):
            return value
        if self.tokens[-1].kind == "end":
            raise self.fail(opening, "a bracket is never closed", f"Add {_CLOSING[opening.text]}")
        raise self.stray(self.tokens[-1])

    def stray(self, token: _Token) -> InputError:
        if token.kind == "other":
            remedy = "A formula has numbers, names, + - * / ^, brackets, and exp, log and sqrt"
            return self.fail(token, f"{token.text!r} is not allowed", remedy)
        if token.text in _CLOSING.values():
            return self.fail(token, f"'{token.text}' has no matching bracket", "Pair the brackets")
        return self.fail(token, "a sign is missing", f"Write *{token.text} to multiply")


def parse_formula(
    text: str | float | Fraction,
    place: Place | None = None,
    names: Collection[str] | None = None,
    functions: Collection[str] = (),
) -> sympy.Expr:
    """Read a formula. Numbers become exact rationals, and every name a plain symbol.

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
    """
    if not isinstance(text, str):
        return sympy.Rational(exact(text, place))
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula is longer than {MAX_LENGTH:,} characters", "Shorten it", place)
    if not text.strip():
        raise InputError("the formula is empty", "Write 0 for nothing", place)
    parser = _Parser(text, place, names, functions)
    value = parser.sum()
    if parser.tokens[-1].kind != "end":
        raise parser.stray(parser.tokens[-1])
    return checked(value, place)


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
