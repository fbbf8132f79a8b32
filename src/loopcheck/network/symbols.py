"""The names of the model, and sums over members that SymPy can differentiate.

A formula is written once, for a typical member or link. The axes m, s and d count manufacturers,
retailers and markets.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import sympy


class Quantity(NamedTuple):
    axes: str
    latex: str
    meaning: str


VARIABLES = {
    "q_m": Quantity("m", "q_{m}", "new products made"),
    "e": Quantity("m", "e", "emissions cut for each unit"),
    "lambda1": Quantity("m", r"\lambda_{1}", "value of a new product to its maker"),
    "lambda2": Quantity("m", r"\lambda_{2}", "value of a remanufactured product to its maker"),
    "lambda3": Quantity("s", r"\lambda_{3}", "value of a new product to a retailer"),
    "lambda4": Quantity("s", r"\lambda_{4}", "value of a remanufactured product to a retailer"),
    "p_d_n": Quantity("d", "p_{d}^{n}", "market price, new"),
    "p_d_r": Quantity("d", "p_{d}^{r}", "market price, remanufactured"),
    "lambda5": Quantity("d", r"\lambda_{5}", "scarcity value of a used product"),
    "q_ms_n": Quantity("ms", "q_{ms}^{n}", "wholesale flow, new"),
    "q_ms_r": Quantity("ms", "q_{ms}^{r}", "wholesale flow, remanufactured"),
    "q_sd_n": Quantity("sd", "q_{sd}^{n}", "retail flow, new"),
    "q_sd_r": Quantity("sd", "q_{sd}^{r}", "retail flow, remanufactured"),
    "q_md": Quantity("md", "q_{md}", "used products returned"),
}
LINK_PRICES = {
    "p_ms_n": Quantity("ms", "p_{ms}^{n}", "wholesale price, new"),
    "p_ms_r": Quantity("ms", "p_{ms}^{r}", "wholesale price, remanufactured"),
    "p_sd_n": Quantity("sd", "p_{sd}^{n}", "retail price, new"),
    "p_sd_r": Quantity("sd", "p_{sd}^{r}", "retail price, remanufactured"),
    "p_md": Quantity("md", "p_{md}", "price paid for a used product"),
}
QUANTITIES = VARIABLES | LINK_PRICES
TIERS = {"m": "manufacturer", "s": "retailer", "d": "market"}

# Each function of the file: the members that it covers, and what its own names stand for.
_WHOLESALE, _PRICES = {"q_n": "q_ms_n", "q_r": "q_ms_r"}, {"p_n": "p_d_n", "p_r": "p_d_r"}
FUNCTIONS = {
    "production": ("m", {"q": "q_m"}),
    "remanufacturing": ("md", {"q": "q_md"}),
    "wholesale_manufacturer": ("ms", _WHOLESALE),
    "wholesale_retailer": ("ms", _WHOLESALE),
    "retail": ("sd", {"q_n": "q_sd_n", "q_r": "q_sd_r"}),
    "shopping_new": ("sd", {"q": "q_sd_n"}),
    "shopping_remanufactured": ("sd", {"q": "q_sd_r"}),
    "disutility": ("md", {"q": "q_md"}),
    "demand_new": ("d", _PRICES),
    "demand_remanufactured": ("d", _PRICES),
}
WITH_TOTALS = ("disutility", "demand_new", "demand_remanufactured")
SUBSIDIES = ("beta_m", "beta_d", "theta")
READINGS = ("derived", "printed", "printed-bounded")


class Variable(sympy.Symbol):
    """A quantity of the model. It never equals a user's parameter of the same name."""

    def _latex(self, printer: Any) -> str:
        return QUANTITIES[self.name].latex if self.name in QUANTITIES else self.name


def slope(formula: sympy.Expr, symbol: sympy.Symbol) -> sympy.Expr:
    """Differentiate just the factors that vary: SymPy spends long asking if a whole product is zero."""
    terms = []
    for term in sympy.Add.make_args(formula):
        if symbol in term.free_symbols:
            constant, rest = term.as_independent(symbol, as_Add=False)
            terms.append(
                constant * (rest._eval_derivative(symbol) if isinstance(rest, Sum) else rest.diff(symbol))
            )
    return sympy.Add(*terms)


class Sum(sympy.Function):
    """A sum over the members of some axes."""

    axes = ""

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        """One member's variable appears in just one term of the sum; anything else in all of them."""
        inner = slope(self.args[0], symbol)
        own = (
            QUANTITIES[symbol.name].axes if isinstance(symbol, Variable) and symbol.name in QUANTITIES else ""
        )
        return inner if inner == 0 or set(self.axes) <= set(own) else self.func(inner)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        inner = printer._print(self.args[0])
        inner = rf"\left({inner}\right)" if self.args[0].is_Add else inner
        text = rf"\textstyle\sum_{{{','.join(self.axes)}}} {inner}"
        return f"{{{text}}}" if exp is None else rf"\left({text}\right)^{{{exp}}}"


class SumM(Sum):
    axes = "m"


class SumS(Sum):
    axes = "s"


class SumD(Sum):
    axes = "d"


class Total(Sum):
    """A user's total(): a sum over all the members that a function covers."""


class TotalD(Total):
    axes = "d"


class TotalMD(Total):
    axes = "md"
