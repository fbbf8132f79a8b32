"""The conditions that `loopcheck.agents` derives, written without indices for a typical member."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import sympy

from loopcheck.agents.solving import derivation as engine
from loopcheck.agents.stating.indexed import Kink, Step, Sum, parts, root
from loopcheck.agents.stating.statement import Statement
from loopcheck.network.names import FUNCTIONS, QUANTITIES, TAKEN_AS_GIVEN, TIERS, VARIABLES
from loopcheck.network.stating.model import Network
from loopcheck.network.stating.template import COPY, stated

Formulas = dict[str, sympy.Expr]
_LETTERS = ("f^n", "f^r", "c^m", "c^s", "c^d", "u^n", "u^r", "V", "D^n", "D^r")  # of FUNCTIONS


class Variable(sympy.Symbol):
    """A quantity of the model. It never equals a user's parameter of the same name."""

    def _latex(self, printer: Any) -> str:
        return QUANTITIES[self.name].latex if self.name in QUANTITIES else f"t_{{{self.name.split()[-1]}}}"


class TierSum(sympy.Function):
    """A sum over the members of one tier."""

    axes = ""

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        inner = printer._print(self.args[0])
        inner = rf"\left({inner}\right)" if self.args[0].is_Add else inner
        text = rf"\textstyle\sum_{{{self.axes}}} {inner}"
        return f"{{{text}}}" if exp is None else rf"\left({text}\right)^{{{exp}}}"


class SumM(TierSum):
    axes = "m"


class SumS(TierSum):
    axes = "s"


class SumD(TierSum):
    axes = "d"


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
        A kink in a cost adds a variable, from 0 to 1, that weighs the slopes on its two sides.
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
        lines = []
        for name in self.conditions:
            x = latex_formula(Variable(name))
            over = f"_{{{','.join(VARIABLES[name].axes)}}}" if name in VARIABLES else ""
            lines.append(
                rf"\sum{over} \left[{self.latex(name)}\right]^{{*}} \left({x} - {{{x}}}^{{*}}\right)"
            )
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
    functions = dict(network.functions)
    if general:  # a cost is linear, with slopes that `_plain` renames
        for name, (_, own) in FUNCTIONS.items():
            functions[name] = sum(sympy.Symbol(f"{name}_by_{q}") * sympy.Symbol(q) for q in own)
    return _viewed(stated(tuple(functions.items()), network.reading), general)


@lru_cache(maxsize=32)
def _viewed(statement: Statement, general: bool) -> Derivation:
    derived, plain = engine.derive(statement), partial(_plain, statement, _general() if general else {})
    order = [*sorted(VARIABLES, key=lambda name: "qepl".index(name[0])), *derived.kinks]
    conditions = {name: plain(derived.conditions.formulas[name]) for name in order}
    tiers: dict[str, Formulas] = {tier: {} for tier in TIERS.values()}
    for name, quantity in ((name, VARIABLES[name]) for name in order if name in VARIABLES):
        if sides := derived.sides.get(name):
            for owner, side in zip(statement.unknowns[name].owners, sides, strict=True):
                tiers[owner.agent][name] = plain(side)
        else:
            tiers[TIERS[quantity.axes]][name] = conditions[name]
    return Derivation(
        {tier: plain(statement.agents[tier].formula) for tier in ("manufacturer", "retailer")},
        {name: conditions[name] for name in statement.constraints},
        tiers,
        conditions,
        {name: plain(price.formula) for name, price in derived.prices.items()},
        {name: Variable(name) for name in QUANTITIES},
    )


def _general() -> Formulas:
    """Return each function as a letter, and its slopes as derivatives."""
    found = {}
    for letter, (name, (axes, own)) in zip(_LETTERS, FUNCTIONS.items(), strict=True):
        found[name] = function = sympy.Function(letter)(*map(Variable, own.values()))
        if name not in TAKEN_AS_GIVEN:
            found |= {f"{name}_by_{q}{COPY}{axes}": function.diff(Variable(full)) for q, full in own.items()}
    return found


def _plain(statement: Statement, letters: Formulas, part: sympy.Expr) -> sympy.Expr:
    """Drop a formula's indices, and write out the template's definitions."""
    plain = partial(_plain, statement, letters)
    if part.is_Symbol:
        name = parts(part)[0]
        if name in letters or name in statement.definitions:
            return letters[name] if name in letters else plain(statement.definitions[name].formula)
        is_parameter = name in statement.parameters
        return sympy.Symbol(name.rpartition(COPY)[0] or name) if is_parameter else Variable(name)
    if isinstance(part, Sum):
        return {"m": SumM, "s": SumS, "d": SumD}[root(part.index)](plain(part.body))
    if isinstance(part, Kink):
        return (sympy.Max if part.sign > 0 else sympy.Min)(*map(plain, part.args), evaluate=False)
    function = sympy.Heaviside if isinstance(part, Step) else part.func
    return function(*map(plain, part.args)) if part.args else part
