"""Indexed formulas in LaTeX."""

from __future__ import annotations

from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter

from loopcheck.agents.stating.indexed import Indices, Step, free, ref
from loopcheck.agents.stating.statement import Statement
from loopcheck.inputs.formulas import SUM, split_member
from loopcheck.outputs import latex_formula, latex_text

LINE = 135  # characters of LaTeX, after which a sum of terms goes on in the next line


def _name(name: str) -> str:
    latex = latex_formula(sympy.Symbol(name)).replace(r"\mathit", r"\mathrm")
    is_phrase = "_" in name and latex.startswith(r"\mathrm") and name.index("_") > 2
    return rf"\text{{{latex_text(name)}}}" if is_phrase else latex


def _index(index: str) -> str:
    stem = index.rstrip("'@")
    return (stem if stem.isascii() and stem.isdigit() else _name(stem)) + "'" * (len(index) - len(stem))


class Printer(LatexPrinter):
    """Sets members with subscripts, a constraint's multiplier as a lambda and a kink's share as a t."""

    def __init__(self, statement: Statement, *, decimals: bool = True) -> None:
        super().__init__({"mul_symbol": r"\,", "ln_notation": True})
        self.statement, self.decimals = statement, decimals

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:  # noqa: N802
        name, indices = split_member(symbol.name)
        below = ",".join(map(_index, indices))
        if name in self.statement.constraints:
            head, above = r"\lambda", rf"{{\text{{{latex_text(name)}}}}}"
        elif name.startswith("kink "):
            head, above = "t", f"{{({name.split()[1]})}}"
        elif name.startswith("part "):
            head, above, below = r"\mathcal{K}", "", name.split()[1]
        elif name == "=":
            head, above = r"\delta", ""
        elif below and r"\text" not in _name(name):
            head, _, above = _name(name).partition("_")
            if above[1:-1].isdigit():  # which would read as a power
                above, below = "", f"{above[1:-1]},{below}"
        else:
            head, above = _name(name), ""
        member = head + (f"^{above}" if above else "") + (f"_{{{below}}}" if below else "")
        return f"{{{member}}}" if above else member

    def _as_ordered_terms(self, expr: sympy.Expr, order: Any = None) -> list[sympy.Expr]:
        return sorted(expr.as_ordered_terms(), key=lambda term: bool(term.as_coeff_Mul()[0] < 0))

    def _print_Rational(self, number: sympy.Rational) -> str:  # noqa: N802
        return (
            f"{float(number):g}" if self.decimals and _is_decimal(number) else super()._print_Rational(number)
        )

    def _print_Mul(self, product: sympy.Mul) -> str:  # noqa: N802
        number, rest = product.as_coeff_Mul()
        if self.decimals and _is_decimal(number):
            return rf"{float(number):g}\,{self.parenthesize(rest, 50, strict=True)}"
        sums, others = sympy.sift(product.args, lambda each: each.func == SUM, binary=True)
        if not sums:
            return super()._print_Mul(product)
        front = sympy.Mul(*others)  # a sum comes last, so that no factor seems to be inside it
        lead = {1: "", -1: "- "}.get(front)
        lead = (
            (rf"\left({self._print(front)}\right)" if front.is_Add else self._print(front))
            if lead is None
            else lead
        )
        closed = [rf"\Bigl({self._print(each)}\Bigr)" for each in sums[:-1]]
        return " ".join([lead, *closed, self._print(sums[-1])]).strip()

    def _print_Function(self, call: Any, exp: str | None = None) -> str:  # noqa: N802
        if call.func != SUM:
            return super()._print_Function(call, exp)
        index, body = call.args
        inside = self.parenthesize(body, 50, strict=True) if body.is_Add else self._print(body)
        inside = rf"\left({inside}\right)" if inside.startswith("-") else inside
        text = rf"\sum_{{{_index(index.name)}}} {inside}"
        return rf"\Bigl({text}\Bigr)^{{{exp}}}" if exp else text

    def _print_Step(self, step: Step) -> str:  # noqa: N802
        return rf"\left[{self._print(step.args[0])} > 0\right]"

    def fits(self, formula: sympy.Expr) -> bool:
        """Whether a formula takes no more than one line."""
        return _width(self.doprint(formula)) <= LINE

    def lines(self, formula: sympy.Expr) -> str:
        """Set a formula in as many lines as it needs."""
        terms = [self.doprint(term) for term in self._as_ordered_terms(formula)]
        rows = [terms[0]]
        for term in (each if each.startswith("-") else f"+ {each}" for each in terms[1:]):
            if _width(rows[-1] + term) > LINE:
                rows.append(rf"\quad {term}")
            else:
                rows[-1] += f" {term}"
        return r" \\ &".join(rows)

    def stated(self, formula: sympy.Expr) -> str:
        """Set a formula of the statement, in the file's own indices."""
        outer = {self.statement.spelt(index) for index in free(formula)}
        return self.lines(_primed(self.statement.plain(formula), {index: index for index in outer}))

    def every(self, indices: Indices) -> str:
        spelt = ", ".join(_index(self.statement.spelt(index)) for index in indices)
        return rf" \quad \forall\, {spelt}" if indices else ""


def _primed(formula: sympy.Expr, shown: dict[str, str]) -> sympy.Expr:
    """Put a prime on a sum's index wherever that index already means something outside the sum."""
    if formula.is_Symbol:
        name, indices = split_member(formula.name)
        return ref(name, (shown.get(index, index) for index in indices))
    if formula.func == SUM:
        index = own = formula.args[0].name
        while own in shown.values():
            own += "'"
        return SUM(sympy.Symbol(own), _primed(formula.args[1], shown | {index: own}))
    return formula.func(*(_primed(each, shown) for each in formula.args)) if formula.args else formula


def _is_decimal(number: sympy.Expr) -> bool:
    """Whether a fraction reads better as the short decimal that was probably typed."""
    return bool(number.is_Rational and number.q > 4 and 10**4 % number.q == 0 and abs(number) < 100)


def _width(latex: str) -> int:
    return len(latex.replace(r"\left", "").replace(r"\right", "").replace(r"\mathrm", "").replace("{", ""))
