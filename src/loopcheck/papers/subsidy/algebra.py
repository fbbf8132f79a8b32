"""Section 4 in SymPy: the printed (4), (8), (15) and (16) against what the members' problems give."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from loopcheck import network
from loopcheck.inputs.formulas import parse_formula
from loopcheck.network.template import TierSum
from loopcheck.papers.subsidy.published import Equations

Rows = dict[str, sympy.Expr]

_FLOWS = {
    f"{x}_{link}_{kind}": f"{x}_{{{link}}}^{kind}"
    for x in "pq"
    for link in ("ms", "sd", "d")
    for kind in "nr"
}
_LETTERS = {"f^n": "f_n", "f^r": "f_r", "c^m": "c_m", "c^s": "c_s", "c^d": "c_d", "V": "V"}
_LETTERS |= {"u^n": "c_n", "u^r": "c_r", "D^n": "q_d_n", "D^r": "q_d_r"}
_COSTS = {"c_m": "c_{ms}^m", "c_s": "c_{ms}^s", "c_d": "c_{sd}^s", "f_n": "f_m^n", "f_r": "f_m^r"}
_NOTATION = _FLOWS | _COSTS | {"q_m": "q_m^n", "c_n": "c_{ds}^n", "c_r": "c_{ds}^r"}
_MEMBERS = {
    "q_m": "M",
    "e": "M",
    "lambda1": "M",
    "lambda2": "M",
    "lambda3": "S",
    "lambda4": "S",
    "lambda5": "D",
}


def _parse(text: str) -> sympy.Expr:
    return parse_formula(text, functions=("sum_m", "sum_s", "sum_d"))


def _parse_rows(rows: Mapping[str, str]) -> Rows:
    return {name: _parse(text) for name, text in rows.items()}


class _Printer(LatexPrinter):
    def _print_AppliedUndef(self, total: Any) -> str:  # noqa: N802
        (term,) = total.args
        return rf"\textstyle\sum_{total.name[-1]} {self.parenthesize(term, 50, strict=True)}"


@dataclass(frozen=True)
class Algebra:
    """The printed equations beside the derived ones. A row is the bracket that goes with a variable."""

    equations: Equations
    derivation: network.Derivation

    def translate(self, formula: sympy.Expr) -> sympy.Expr:
        """Rewrite one of the library's general formulas with the names of `equations.yml`."""
        slopes = {
            slope: sympy.Symbol(self.equations.costs[_LETTERS[slope.expr.name]][slope.variables[0].name])
            for slope in formula.atoms(sympy.Derivative)
        }
        costs = {cost: sympy.Symbol(_LETTERS[cost.name]) for cost in formula.atoms(AppliedUndef)}
        plain = {symbol: sympy.Symbol(name) for name, symbol in self.derivation.symbols.items()}
        return formula.xreplace(slopes | costs | plain).replace(
            lambda part: isinstance(part, TierSum),
            lambda total: sympy.Function(f"sum_{total.axes}")(*total.args),
        )

    def printed(self, tier: str = "network") -> Rows:
        """Return the printed rows of one tier, or those of inequality (16)."""
        return _parse_rows(self.equations.network if tier == "network" else self.equations.tiers[tier].rows)

    def derived(self, tier: str = "network") -> Rows:
        """Return the rows that SymPy derives for one tier, or for the whole network."""
        rows = self.derivation.conditions if tier == "network" else self.derivation.tiers[tier]
        return {name: self.translate(row) for name, row in rows.items()}

    def printed_sum(self) -> Rows:
        """Add the printed (4), (8) and (15)."""
        tiers = [self.printed(tier) for tier in self.equations.tiers]
        return {name: sympy.Add(*(rows.get(name, 0) for rows in tiers)) for name in self.equations.network}

    def reversed_conditions(self) -> list[str]:
        """Name the markets' conditions, (9) to (13), whose sign is the opposite of their row's in (15)."""
        rows = self.printed("market")
        conditions = _parse_rows(self.equations.tiers["market"].conditions)
        return [name for name, row in conditions.items() if row + rows[name].subs("lambda5", 0) == 0]

    def price_errors(self) -> list[sympy.Expr]:
        """For each printed price formula, what it misses by when every flow and price is positive."""
        rows = [
            row
            for tier in self.equations.tiers
            for name, row in self.printed(tier).items()
            if name.startswith("q_")
        ]
        links = sympy.symbols("p_ms_n p_ms_r p_sd_n p_sd_r p_md p_d_n p_d_r lambda1:5 V")
        (values,) = sympy.solve(rows, links, dict=True)
        gaps = (_parse(formula) - sympy.Symbol(price) for _, price, formula in self.equations.prices)
        return [sympy.expand(gap.subs(values)) for gap in gaps]

    def dimensions(self, tier: str) -> tuple[sympy.Expr, sympy.Expr]:
        """Return the printed number of a tier's variables, and our count of those that it lists."""
        problem = self.equations.tiers[tier]
        counts = (_MEMBERS.get(name) or "*".join(name.split("_")[1].upper()) for name in problem.rows)
        return _parse(problem.dimension), sympy.factor(_parse(" + ".join(counts)))

    def latex(self, formula: sympy.Expr | str) -> str:
        """Typeset a formula in the paper's notation."""
        names = _NOTATION | {
            marginal: rf"\frac{{\partial {_COSTS[cost]}}}{{\partial {_NOTATION.get(name, 'q_{md}')}}}"
            for cost, marginals in self.equations.costs.items()
            for name, marginal in marginals.items()
        }
        printer = _Printer({"symbol_names": {sympy.Symbol(name): text for name, text in names.items()}})
        return printer.doprint(_parse(formula) if isinstance(formula, str) else formula)

    def contrast(self, name: str) -> str:
        """Typeset one row of (16) as derived and as printed, and their difference."""
        derived, printed = sympy.expand(self.derived()[name]), self.printed()[name]
        lines = {"derived": derived, "printed": printed, "difference": sympy.factor(derived - printed)}
        body = r" \\ ".join(rf"\text{{{word}:}} \quad & {self.latex(row)}" for word, row in lines.items())
        return rf"\begin{{aligned}} {body} \end{{aligned}}"

    def compare(self) -> pd.DataFrame:
        """List the derived rows as Markdown, and say which differ from the print."""
        printed, derived = self.printed(), self.derived()
        wrong = differing(printed, derived)
        return pd.DataFrame(
            {
                "variable": f"${self.latex(name)}$",
                "derived row": f"${self.latex(derived[name])}$",
                "printed row": "**differs**" if name in wrong else "the same",
            }
            for name in printed
        )


def differing(printed: Rows, derived: Rows) -> Rows:
    """Return derived minus printed, for the rows where that is not zero."""
    gaps = {name: sympy.factor(derived[name] - row) for name, row in printed.items()}
    return {name: gap for name, gap in gaps.items() if gap != 0}
