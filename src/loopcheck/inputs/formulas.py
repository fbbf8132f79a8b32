"""The one parser for formulas. It builds SymPy objects from a small grammar and evaluates no text.

chain   = sum (("<" | "<=" | "=" | "!=" | ">=" | ">") sum)+
sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed)*
signed  = ("+" | "-") signed | atom "^+"? ("^" signed)?
atom    = number | name | name "[" label ("," label)* "]" | function "(" sum ("," sum)* ")" | "(" sum ")"

In a model of agents a label may be shifted, as in ``t-1``, and a chain is the first argument of if and Pr.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.algebra import FUNCTIONS, KINKS, checked, kink, power, substitute
from loopcheck.inputs.displays import untitled
from loopcheck.inputs.latex import from_latex
from loopcheck.inputs.notation import in_latin, plain
from loopcheck.inputs.parameters import exact, is_raised, normal_name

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
IF = sympy.Function("if")  # IF(gap, what it is where the gap is above 0, what it is elsewhere)
INTEGRAL = sympy.Function("integral")
CHANCE = {name: sympy.Function(name) for name in ("E", "Var", "Pr", "CVaR")}  # Pr holds an IF of 1 and 0
VARIANCE, CVAR = CHANCE["Var"], CHANCE["CVaR"]
LAWS = {"uniform": "low, high", "normal": "mean, sd", "exponential": "mean"}
_OF_AGENTS = {"E": "f", "Var": "f", "CVaR": "share, f", "integral": "x, low, high, f"}
_OF_AGENTS |= {"if": "comparison, a, b", "Pr": "comparison"}
_LISTING = ("max", "min", "sum", "if", "cvar", "integral", "uniform", "normal")

_COMPARISONS = {sign: sign for sign in ("<", "<=", "=", "!=", ">=", ">")}
_COMPARISONS |= {"==": "=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
_NAME = r"[^\W\d]\w*"
_LABEL = rf"\s*(?:{_NAME}|[0-9]{{1,18}})\s*"
_LABELS = re.compile(rf"\[{_LABEL}(?:,{_LABEL})*\]")
_SHIFTED = rf"(?:{_LABEL}|\s*{_NAME}\s*[-+]\s*[0-9]{{1,7}}\s*)"
_SHIFTED_LABELS = re.compile(rf"\[{_SHIFTED}(?:,{_SHIFTED})*\]")
_RAISED_SIGN = re.compile(r"\^\s*(?:(?P<bare>[-+*])|[({]\s*(?P<held>[-+*])\s*[)}])")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_OTHER_NAMES = {"ln": "log", **{name.title(): name for name in (*FUNCTIONS, *KINKS)}}
_LACKING = {
    re.compile(r"log_?10|lg", re.IGNORECASE): "Write (log(x)/log(10))",
    re.compile(r"log_?(\d+)", re.IGNORECASE): r"Write (log(x)/log(\1))",
    re.compile(r"LOG"): "Write log(x) for the natural logarithm, or (log(x)/log(10)) for base 10",
    re.compile(r"pow(er)?", re.IGNORECASE): "Write (x)^(y)",
    re.compile(r"cbrt|nthroot|root", re.IGNORECASE): "Write a power such as (x)^(1/3)",
    re.compile(r"Subscript"): "Write a name such as p_r",
    re.compile(r"(ln|exp|sqrt|max|min|abs)(imum)?", re.IGNORECASE): "Write exp, log, sqrt, max, min or abs",
    re.compile(
        r"(a|arc)?(sin|cos|tan|cot)h?|erfc?|floor|ceil(ing)?|round|sign|sgn|mod|if|piecewise|int|integrate"
        r"|diff|sum|prod|norm(cdf|pdf|inv)|(lambert|product)(w|log)",
        re.IGNORECASE,
    ): "Restate the formula without it",
}


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    start: int
    end: int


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
    members = _SHIFTED_LABELS if indexed else _LABELS
    while found := patterns[lists[-1]].search(text, at):
        word, at = found.group(), found.end()
        function = word in (*FUNCTIONS, "Sqrt") or (word in (*KINKS, *_OTHER_NAMES) and not indexed)
        if found.lastgroup == "name" and not function and (labels := members.match(text, at)):
            word, at = word + "".join(labels.group().split()), labels.end()
        elif word in _CLOSING:
            lists.append(last.lower() in _LISTING)
        elif word in _CLOSING.values() and len(lists) > 1:
            lists.pop()
        last = word
        yield _Token(str(found.lastgroup), word, found.start(), at)


class _Parser:
    def __init__(
        self,
        text: str,
        place: Place | None,
        names: Collection[str] | None,
        functions: Collection[str],
        indexed: bool,
        dotted: bool,
        spelling: Collection[str] | None,
    ) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the formula is longer than {MAX_LENGTH:,} characters", "Shorten it", place)
        if not text.strip():
            raise InputError("the formula is empty", "Write 0 for nothing", place)
        if "$" in text:
            text = from_latex(text, place, names if spelling is None else spelling, members=indexed or dotted)
        self.text, self.place, self.functions, self.indexed = plain(text, place), place, functions, indexed
        self.names = None if names is None else [normal_name(name) for name in names]
        self.declared = spelling or ()
        found = list(_tokens(self.text, indexed, dotted))
        self.tokens = [_Token("end", "", len(self.text), len(self.text)), *reversed(found)]
        self.last = _Token("start", "", 0, 0)
        self.depth = 0

    def fail(self, token: _Token, cause: str, remedy: str) -> InputError:
        near = self.text[max(token.start - 20, 0) : token.start + 20]
        return InputError(f"{cause} at character {token.start + 1}, near '{near}'", remedy, self.place)

    def pop(self) -> _Token:
        self.last = self.tokens.pop()
        return self.last

    def take(self, *signs: str) -> str:
        return self.pop().text if self.tokens[-1].text in signs else ""

    def at_operand(self) -> bool:
        return self.tokens[-1].kind in ("number", "name") or self.tokens[-1].text in _CLOSING

    def check_lowered(self) -> None:
        """Refuse p* - c and (q - d)+ - c, where a superscript has come down to the line."""
        before, sign = self.last, self.tokens[-1]
        if before.end != sign.start or not re.match(r"\s+[-+]", self.text[sign.end :]):
            return
        if before.kind == "name" and sign.text in ("*", "**"):
            raise self.starred(sign)
        if before.text in (")", "]") and sign.text == "+":
            remedy = "Write (...)^+ for the positive part, or else delete that plus"
            raise self.fail(sign, "the plus after the bracket could mark a positive part", remedy)

    def starred(self, star: _Token) -> InputError:
        remedy = "If it marks an optimum, delete it. To multiply by a negative, write a*(-b)"
        return self.fail(star, "a star stands with no factor straight after it", remedy)

    def sum(self) -> sympy.Expr:
        terms = [self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else -self.product())
        return sympy.Add(*terms)

    def product(self) -> sympy.Expr:
        factors, sign = [], "*"
        while sign:
            start = self.tokens[-1].start
            factor = self.signed()
            if self.at_operand():
                raise self.side_by_side(start, below=sign == "/")
            factors.append(factor if sign == "*" else power(factor, sympy.Integer(-1), self.place))
            sign = self.take("*", "/")
        return sympy.Mul(*factors)

    def side_by_side(self, start: int, below: bool) -> InputError:
        """Explain factors with no sign between them, giving every reading that they have."""
        before, second = self.last, self.tokens[-1]
        parts = [self.text[start : before.end]]
        while self.at_operand():
            start, head = self.tokens[-1].start, self.last
            called = head.kind == "name" and self.tokens[-1].text in _CLOSING
            try:
                self.signed()
            except InputError as error:
                return self.no_function(head) if called else error
            parts.append(self.text[start : self.last.end])
        first, rest = parts[0], "*".join(parts[1:])
        if before.kind == second.kind == "number":
            remedy = "Write one number with no spaces, such as 1000 or 3/2, or put a sign between the two"
        elif below:
            remedy = f"Write /({first}*{rest}) if all of it divides, or /{first}*{rest} if only {first} does"
        elif before.kind in ("number", "name") and (raised := re.fullmatch(r"(.+\^)\s*([-+]?[\w.]+)", first)):
            remedy = f"Write {raised[1]}({raised[2]}*{rest}) if all of it is the exponent, or {first}*{rest}"
        elif second.kind == "number":
            remedy = f"Write {first}^{rest} if the number is a power, or {first}*{rest} if it multiplies"
        elif before.kind == "name" and second.text in _CLOSING:
            remedy = (
                f"Write {first}*{rest} if it multiplies. If {before.text} is a function of what is in "
                "the bracket, write out its formula, since you cannot define functions"
            )
        elif before.kind == "name":
            remedy = f"Write {first}*{rest} if they multiply, or one name with no space"
        else:
            remedy = f"Write {first}*{rest} to multiply"
        return self.fail(second, "a sign is missing", remedy)

    def signed(self) -> sympy.Expr:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.fail(self.tokens[-1], f"nesting passes {MAX_NESTING} levels", "Use fewer brackets")
        if sign := self.take("+", "-"):
            value = self.signed() if sign == "+" else -self.signed()
        else:
            value = self.positive_part(self.atom())
            self.check_lowered()
            if self.take("^", "**"):
                value = power(value, self.signed(), self.place)
        self.depth -= 1
        return value

    def positive_part(self, value: sympy.Expr) -> sympy.Expr:
        """Read (x)^+ as max(0, x), and refuse any other raised sign that starts no exponent."""
        caret = self.tokens[-1]
        found = _RAISED_SIGN.match(self.text, caret.start)
        if not found:
            return value
        sign, after = found["bare"] or found["held"], self.text[found.end() :]
        operand = found["bare"] and re.match(r"\s*[\w.(\[{]", after)
        bracketed = self.last.text in _CLOSING.values()
        if sign == "*":
            raise self.fail(caret, "a raised star is no part of a name", "If it marks an optimum, delete it")
        if operand and (sign == "-" or not bracketed) and not after[0].isspace():
            return value
        if sign == "-":
            remedy = "Write max(0, -x) or min(0, x) for a negative part, or ^(-2) for a power"
            raise self.fail(caret, "a raised minus has several meanings", remedy)
        if value.func == CHANCE["E"]:
            remedy = "Write E(max(0, x)) for the mean of the positive part, or else max(0, E(x))"
            raise self.fail(caret, "the raised plus could be inside the mean or outside", remedy)
        if operand or not bracketed:
            remedy = (
                "Write max(0, x) for a positive part, ^2 for a power, or a name such as x_plus for a label"
            )
            raise self.fail(caret, "this raised plus has several meanings", remedy)
        while self.tokens[-1].start < found.end():
            self.pop()
        return kink("max", [sympy.Integer(0), value], self.place)

    def atom(self) -> sympy.Expr:
        token = self.tokens[-1]
        if token.text in _CLOSING:
            return self.bracket()[0]
        if token.kind == "other":
            raise self.stray(token)
        if token.kind not in ("number", "name"):
            if re.search(r"[\w\]]\*\*?$", self.text[: self.last.end]):
                raise self.starred(self.last)
            raise self.fail(token, "a number or a name is missing", "Add it, or remove the sign before it")
        self.pop()
        if token.kind == "number":
            return sympy.Rational(exact(token.text, self.place))
        return self.call(token) if self.tokens[-1].text in _CLOSING else self.symbol(token)

    def call(self, token: _Token) -> sympy.Expr:
        """Read a name that a bracket follows."""
        name = _OTHER_NAMES.get(token.text, token.text)
        if self.indexed and self.tokens[-1].text == "[" and name not in (*FUNCTIONS, *self.functions):
            remedy = f"Write {token.text}[i,north] or {token.text}[t-1], or {token.text}*[...] to multiply"
            if name in _OF_AGENTS and name not in self.declared:
                raise self.fail(token, f"{name} takes round brackets", f"Write {name}({_OF_AGENTS[name]})")
            raise self.fail(self.tokens[-1], "an index must be a name or a whole number", remedy)
        if self.tokens[-1].text == "(" and self.indexed and name in _OF_AGENTS:
            return self.applied(token, _OF_AGENTS[name])
        if name in LAWS and name in self.functions:
            return self.applied(token, LAWS[name])
        if name == "sum" and self.indexed:
            index, *rest = self.bracket(many=True)
            if len(rest) != 1 or not index.is_Symbol:
                remedy = "Write sum(j, q[i,j]), and sum(i, sum(j, ...)) for two indices"
                raise self.fail(token, "sum takes an index and a formula", remedy)
            return SUM(index, rest[0])
        if name in KINKS:
            arguments = self.bracket(many=name != "abs")
            if name != "abs" and len(arguments) < 2:
                raise self.fail(token, f"{name} needs two formulas or more", f"Write {name}(0, x)")
            return kink(name, arguments, self.place)
        if name in FUNCTIONS:
            return FUNCTIONS[name](self.bracket()[0], self.place)
        if name in self.functions:
            return sympy.Function(name)(self.bracket()[0])
        lacking = any(form.fullmatch(name) for form in _LACKING)
        if lacking if self.names is None else name not in self.names:
            raise self.no_function(token)
        return sympy.Symbol(name)  # and `product` says that a sign is missing

    def applied(self, token: _Token, form: str) -> sympy.Expr:
        """Read a function of a model of agents, whose arguments are as in `form`."""
        name, arguments, links = token.text, [], []
        if name in self.declared and name not in LAWS:
            remedy = f"Write {name}*(...) if it multiplies. For the function, rename the file's own {name}"
            raise self.fail(token, f"{name}(...) may be a function or a product", remedy)
        self.pop()
        for count, part in enumerate(form.split(", ")):
            if count and not self.take(","):
                raise self.fail(token, f"{name} lacks an argument", f"Write {name}({form})")
            if part != "comparison":
                arguments.append(self.sum())
            elif not (links := self.chain()):
                raise self.fail(
                    token, f"{name} compares nothing", f"Write {name}({form}), with a sign such as <="
                )
        if not self.take(")"):
            raise self.fail(self.tokens[-1], f"{name} should end here", f"Write {name}({form})")
        if not links:
            return sympy.Function(name)(*arguments)
        value, otherwise = arguments or (sympy.S.One, sympy.S.Zero)
        for left, sign, right in reversed(links):
            less, equal, more = (value if each in sign else otherwise for each in "<=>")
            if sign == "!=":
                less, equal, more = value, otherwise, value
            value = equal if less == equal else IF(right - left, less, equal)
            value = value if more == equal else IF(left - right, more, value)
        return value if arguments else CHANCE[name](value)

    def chain(self) -> list[tuple[sympy.Expr, str, sympy.Expr]]:
        left, links = checked(self.sum(), self.place), []
        while sign := self.take(*_COMPARISONS):
            links.append((left, _COMPARISONS[sign], left := checked(self.sum(), self.place)))
        return links

    def no_function(self, token: _Token) -> InputError:
        advice = [
            found.expand(text) for form, text in _LACKING.items() if (found := form.fullmatch(token.text))
        ]
        listed = ", ".join(
            [*FUNCTIONS, *self.functions, *KINKS, *(["sum", *_OF_AGENTS] if self.indexed else [])]
        )
        remedy = ". ".join([*advice[:1], f"The functions here are {listed}"])
        return self.fail(token, f"{token.text} is not a function", remedy)

    def symbol(self, token: _Token) -> sympy.Expr:
        name = token.text
        if name in (*FUNCTIONS, *self.functions) or (name in _OTHER_NAMES and self.at_operand()):
            raise self.fail(token, f"{name} is a function", f"Write {name}(...)")
        if self.names is None or name in self.names:
            return sympy.Symbol(name)
        stem, labels = split_member(name)
        if stem in self.names:
            remedy = f"Write {stem}*[{','.join(labels)}] if the bracket multiplies, or else {stem} alone"
            raise self.fail(token, f"{stem} has no indices", remedy)
        error = unknown_name("name", name, self.names)
        if is_raised(name[-1]):
            remedy = "Write a power with ^, as in q^t"
        elif name == "e" and self.tokens[-1].text in ("^", "**"):
            remedy = "Write exp(x) for e^x"
        elif len(name) <= 4 and set(name) <= set(self.names):
            remedy = f"If it is a product, write {'*'.join(name)}, in brackets if it all divides"
        else:
            remedy = error.remedy
        raise InputError(error.cause, f"{remedy}. A new name needs a value", self.place)

    def bracket(self, many: bool = False) -> list[sympy.Expr]:
        opening = self.pop()
        values = [self.sum()]
        while many and self.take(","):
            values.append(self.sum())
        if self.take(_CLOSING[opening.text]):
            return values
        if self.tokens[-1].kind == "end":
            raise self.fail(
                opening, "a bracket is never closed", f"Add {_CLOSING[opening.text]} where it ends"
            )
        raise self.stray(self.tokens[-1])

    def stray(self, token: _Token) -> InputError:
        if token.text == "\\":
            return self.fail(token, "a backslash is not allowed", "If this is LaTeX, put it between $ signs")
        if token.text == "=":
            return self.fail(token, "'=' is not allowed", "Give the formula alone, without 'name ='")
        if token.text == "," and re.search("[<>=≤≥⩽⩾≠]", self.text):
            remedy = "List each comparison as an entry of its own, in full: 0 < a < 1 and 0 < b < 1"
            return self.fail(token, "',' is not allowed", remedy)
        if token.kind == "other":
            remedy = "A formula has numbers, names, + - * / ^, brackets, and exp, log, sqrt, max, min and abs"
            return self.fail(token, f"{token.text!r} is not allowed", remedy)
        if token.text in _CLOSING.values():
            return self.fail(token, f"'{token.text}' has no matching bracket", "Pair the brackets")
        return self.fail(token, f"'{token.text}' is out of place", "Put brackets round what it applies to")


def _without_own_name(text: str, place: Place | None) -> str:
    """Drop the `symbol =` of an objective, or of a formula that stands under that very name."""
    *above, key = (each.partition(" ")[0] for each in str(place and place.key).split(" > "))
    if key.lower() == "rate" and len(above) == 2 and above[0].lower() == "states":
        key = f"dot{above[1]}"
    if aim := re.fullmatch("(max|min)imi[sz]es", key, re.IGNORECASE):
        return untitled(text, aim=aim[1].lower())
    own = in_latin(key).replace("_", "")
    return untitled(text, lambda name: in_latin(name).replace("_", "") == own)


def parse_formula(
    text: object,
    place: Place | None = None,
    names: Collection[str] | None = None,
    functions: Collection[str] = (),
    *,
    indexed: bool = False,
    dotted: bool = False,
    spelling: Collection[str] | None = None,
) -> sympy.Expr:
    """Read a formula. Numbers become exact rationals, and every name a plain symbol.

    A member, ``q[north, 2]``, is the symbol ``q[north,2]``. ``abs(a)`` is ``Max(a, -a)``.

    Parameters
    ----------
    text
        The formula, or a number. What stands between $ signs is LaTeX.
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
    spelling
        The declared names, where `names` does not give them. They settle what LaTeX leaves open.
    """
    if not isinstance(text, str):
        return sympy.Rational(exact(text, place))
    if len(text) <= MAX_LENGTH:
        text = _without_own_name(text, place)
    parser = _Parser(text, place, names, functions, indexed, dotted, spelling)
    value = parser.sum()
    if parser.tokens[-1].kind != "end":
        raise parser.stray(parser.tokens[-1])
    return checked(value, place)


def parse_comparison(
    text: str,
    place: Place | None = None,
    names: Collection[str] | None = None,
    functions: Collection[str] = (),
    *,
    indexed: bool = False,
    dotted: bool = False,
    spelling: Collection[str] | None = None,
) -> list[tuple[sympy.Expr, str, sympy.Expr]]:
    """Read ``a < b <= c`` as ``[(a, "<", b), (b, "<=", c)]``. The signs are <, <=, =, !=, >= and >."""
    parser = _Parser(str(text), place, names, functions, indexed, dotted, spelling)
    links = parser.chain()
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
    name = plain(str(text), place).strip() if ";" not in str(text) else ""
    if name in FUNCTIONS:
        raise InputError(f"'{text}' is a function", "Choose another name", place)
    if not re.fullmatch(_NAME, name):
        raise InputError(
            f"'{text}' cannot be a name", "Start with a letter; use letters, digits and _", place
        )
    return name
