"""Section 4 in SymPy: from the members' problems to inequalities (4), (8), (15) and (16)."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from loopcheck.inputs.formulas import parse_formula
from loopcheck.papers.subsidy.published import Equations

Rows = dict[str, sympy.Expr]

_FLOWS = {
    f"{x}_{link}_{kind}": f"{x}_{{{link}}}^{kind}"
    for x in "pq"
    for link in ("ms", "sd", "d")
    for kind in "nr"
}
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


def _parse_rows(rows: dict[str, str]) -> Rows:
    return {name: _parse(text) for name, text in rows.items()}


class _Printer(LatexPrinter):
    def _print_AppliedUndef(self, total: Any) -> str:  # noqa: N802
        (term,) = total.args
        return rf"\textstyle\sum_{total.name[-1]} {self.parenthesize(term, 50, strict=True)}"


@dataclass(frozen=True)
class Algebra:
    """The printed equations, and what follows from them. A row is the bracket that goes with a variable."""

    equations: Equations

    def slope(self, formula: sympy.Expr, name: str) -> sympy.Expr:
        """Differentiate by one variable: a sum is that link's term plus the rest, and costs stay general."""
        rests = {total: sympy.Dummy() for total in formula.atoms(AppliedUndef)}
        opened = formula.xreplace({total: total.args[0] + rest for total, rest in rests.items()})
        slope = opened.diff(sympy.Symbol(name)) + sum(
            opened.diff(sympy.Symbol(cost)) * sympy.Symbol(marginals[name])
            for cost, marginals in self.equations.costs.items()
            if name in marginals
        )
        return sympy.expand(slope.xreplace({rest: total - total.args[0] for total, rest in rests.items()}))

    def objective(self, tier: str) -> sympy.Expr:
        """Return the profit that a manufacturer or a retailer maximises."""
        return _parse(self.equations.tiers[tier].objective)

    def printed(self, tier: str = "network") -> Rows:
        """Return the printed rows of one tier, or those of inequality (16)."""
        return _parse_rows(self.equations.network if tier == "network" else self.equations.tiers[tier].rows)

    def derived(self, tier: str) -> Rows:
        """Return the Karush-Kuhn-Tucker rows of one tier's problem."""
        problem = self.equations.tiers[tier]
        constraints = _parse_rows(problem.constraints)
        priced = sum(sympy.Symbol(name) * slack for name, slack in constraints.items())
        if problem.objective:
            own = {
                name: -self.slope(self.objective(tier), name)
                for name in problem.rows
                if name not in constraints
            }
        else:
            own = _parse_rows(problem.conditions)
        return {name: row - self.slope(priced, name) for name, row in own.items()} | constraints

    def add(self, *tiers: Rows) -> Rows:
        """Add the tiers' inequalities. The prices on the links cancel."""
        return {name: sum(rows.get(name, 0) for rows in tiers) for name in self.equations.network}

    def derived_network(self) -> Rows:
        """Return (16) from the firms' own problems and the markets' inequality (15)."""
        return self.add(self.derived("manufacturers"), self.derived("retailers"), self.printed("markets"))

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

    def compare(self, printed: Rows, derived: Rows) -> pd.DataFrame:
        """Lay derived rows beside printed ones, as Markdown; the printed row is written out where it differs."""
        wrong = differing(printed, derived)
        return pd.DataFrame(
            {
                "variable": f"${self.latex(name)}$",
                "derived row": f"${self.latex(derived[name])}$",
                "printed row": f"**differs:** ${self.latex(row)}$" if name in wrong else "the same",
            }
            for name, row in printed.items()
        )


def differing(printed: Rows, derived: Rows) -> Rows:
    """Return derived minus printed, for the rows where that is not zero."""
    gaps = {name: sympy.factor(derived[name] - row) for name, row in printed.items()}
    return {name: gap for name, gap in gaps.items() if gap != 0}
