"""From the members' objectives to the equilibrium conditions, by SymPy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace

import sympy

from loopcheck.network.stating.model import REQUIRED, Network
from loopcheck.network.symbols import (
    FUNCTIONS,
    QUANTITIES,
    VARIABLES,
    SumD,
    SumM,
    SumS,
    TotalD,
    TotalMD,
    Variable,
    slope,
)

Formulas = dict[str, sympy.Expr]

V = SimpleNamespace(**{name: Variable(name) for name in QUANTITIES})
P = SimpleNamespace(**{name: sympy.Symbol(name) for name in REQUIRED})
REMADE = P.sigma_h * SumD(V.q_md)
EMITTING = V.q_m + P.r * REMADE  # output, counted in new products' emissions

# What must not be negative, under the name of its multiplier.
CONSTRAINTS = {
    "lambda1": V.q_m - SumS(V.q_ms_n),
    "lambda2": REMADE - SumS(V.q_ms_r),
    "lambda3": SumM(V.q_ms_n) - SumD(V.q_sd_n),
    "lambda4": SumM(V.q_ms_r) - SumD(V.q_sd_r),
    "lambda5": SumS(V.q_sd_n + V.q_sd_r) - SumM(V.q_md),
}
PAYMENTS = {  # by the government, to one manufacturer or market
    "beta_m": P.beta_m * REMADE,
    "beta_d": P.beta_d * SumM(V.q_md),
    "theta": P.theta * V.e * EMITTING,
}


@dataclass(frozen=True, eq=False, repr=False)
class Derivation:
    """The members' problems and the conditions that follow, as SymPy expressions for a typical member.

    Attributes
    ----------
    objectives : dict
        The profit of a ``manufacturer`` and of a ``retailer``.
    constraints : dict
        What must not be negative, under the name of its multiplier.
    tiers : dict
        For ``manufacturer``, ``retailer`` and ``market``: its own conditions, by variable.
    conditions : dict
        Their sum, by variable: the function of the variational inequality. Link prices cancel.
    prices : dict
        The link prices, recovered from the sellers' conditions.
    symbols : dict
        The symbol of each variable and link price. A parameter is a plain ``sympy.Symbol``.
    """

    objectives: Formulas
    constraints: Formulas
    tiers: dict[str, Formulas]
    conditions: Formulas
    prices: Formulas
    symbols: Mapping[str, sympy.Symbol]

    def latex(self, variable: str | None = None) -> str:
        """Return the variational inequality for maths mode, or just one variable's condition."""
        from loopcheck.outputs import latex_formula

        if variable is not None:
            return latex_formula(self.conditions[variable])
        lines = [
            rf"\sum_{{{','.join(VARIABLES[name].axes)}}} \left[{self.latex(name)}\right]^{{*}}"
            rf" \left({VARIABLES[name].latex} - {{{VARIABLES[name].latex}}}^{{*}}\right)"
            for name in self.conditions
        ]
        return "\\begin{aligned}\n&" + " \\\\\n{}+{}&".join(lines) + " \\ge 0\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


def derive(network: Network, *, general: bool = False) -> Derivation:
    """Differentiate each member's Lagrangian, and add up the tiers' conditions.

    Parameters
    ----------
    network : Network
        Its formulas and reading matter; its size and parameter values do not.
    general : bool
        Leave the costs and demands as unspecified functions, as a paper prints them.

    Examples
    --------
    The term in which a reading departs from the derivation:

    >>> printed = derive(network.with_parameters(reading="printed"))  # doctest: +SKIP
    >>> sympy.factor(printed.conditions["e"] - derive(network).conditions["e"])  # doctest: +SKIP
    r*sigma_h*(theta - 1)*SumD(q_md)
    """
    functions = _general() if general else in_variables(network)
    return _derive(tuple(functions.items()), network.reading)


def in_variables(network: Network) -> Formulas:
    """Return the network's formulas with q, q_n and the like replaced by the variables they stand for."""
    return dict(_in_variables(tuple(network.functions.items())))


@lru_cache(maxsize=32)
def _in_variables(functions: tuple[tuple[str, sympy.Expr], ...]) -> Formulas:
    result = {}
    for name, formula in functions:
        axes, own = FUNCTIONS[name]
        renamed = formula.xreplace({sympy.Symbol(local): Variable(full) for local, full in own.items()})
        result[name] = renamed.replace(sympy.Function("total"), TotalD if axes == "d" else TotalMD)
    return result


def _general() -> Formulas:
    letters = ("f^n", "f^r", "c^m", "c^s", "c^d", "u^n", "u^r", "V", "D^n", "D^r")
    return {
        name: sympy.Function(letter)(*map(Variable, own.values()))
        for letter, (name, (_, own)) in zip(letters, FUNCTIONS.items(), strict=True)
    }


@lru_cache(maxsize=32)
def _derive(functions: tuple[tuple[str, sympy.Expr], ...], reading: str) -> Derivation:
    f = SimpleNamespace(**dict(functions))
    wholesale = V.p_ms_n * V.q_ms_n + V.p_ms_r * V.q_ms_r
    objectives = {
        "manufacturer": SumS(wholesale - f.wholesale_manufacturer)
        - SumD(V.p_md * V.q_md + f.remanufacturing)
        + PAYMENTS["theta"]
        + PAYMENTS["beta_m"]
        - f.production
        - P.alpha * V.e**2 / 2,
        "retailer": SumD(V.p_sd_n * V.q_sd_n + V.p_sd_r * V.q_sd_r - f.retail)
        - SumM(wholesale + f.wholesale_retailer),
    }
    maker = _first_order(objectives["manufacturer"], "q_m q_ms_n q_ms_r q_md e", "lambda1 lambda2")
    if reading != "derived":
        maker["e"] = P.alpha * V.e - P.theta * V.q_m - P.r * REMADE
    retailer = _first_order(objectives["retailer"], "q_ms_n q_ms_r q_sd_n q_sd_r", "lambda3 lambda4")
    market = {
        "q_sd_n": f.shopping_new + V.p_sd_n - V.p_d_n - V.lambda5,
        "q_sd_r": f.shopping_remanufactured + V.p_sd_r - V.p_d_r - V.lambda5,
        "q_md": f.disutility - V.p_md - P.beta_d + V.lambda5,
        "p_d_n": SumS(V.q_sd_n) - f.demand_new,
        "p_d_r": SumS(V.q_sd_r) - f.demand_remanufactured,
        "lambda5": CONSTRAINTS["lambda5"],
    }
    tiers = {"manufacturer": maker, "retailer": retailer, "market": market}
    order = sorted(VARIABLES, key=lambda name: "qepl".index(name[0]))
    conditions = {name: sympy.Add(*(rows.get(name, 0) for rows in tiers.values())) for name in order}
    sellers = {"p_ms_n": maker, "p_ms_r": maker, "p_sd_n": retailer, "p_sd_r": retailer, "p_md": market}
    prices = {name: rows[f"q{name[1:]}"] + Variable(name) for name, rows in sellers.items()}
    return Derivation(objectives, dict(CONSTRAINTS), tiers, conditions, prices, vars(V))


def _first_order(profit: sympy.Expr, decisions: str, multipliers: str) -> Formulas:
    """Return the conditions of maximising a profit: minus the Lagrangian's slope, and each constraint."""
    constraints = {name: CONSTRAINTS[name] for name in multipliers.split()}
    lagrangian = profit + sum(Variable(name) * slack for name, slack in constraints.items())
    return {name: -slope(lagrangian, Variable(name)) for name in decisions.split()} | constraints
