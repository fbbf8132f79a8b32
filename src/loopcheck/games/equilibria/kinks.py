"""Equations with a max, min or abs of shares, split into the smooth pieces that they are made of."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import sympy

Sign = Callable[[sympy.Expr], bool | None]  # whether a formula is 0 or more; None if that varies


@dataclass(frozen=True)
class Branch:
    """Smooth `equations`, which are the true ones where all `conditions` are 0 or more."""

    equations: list[sympy.Expr]
    conditions: tuple[sympy.Expr, ...] = ()

    def holds(self, point: Mapping[sympy.Symbol, sympy.Expr]) -> bool:
        return all(map(sign_at(point), self.conditions))


def sign_at(point: Mapping[sympy.Symbol, sympy.Expr]) -> Sign:
    """Decide signs at a point, which is exact or has 120 digits."""

    def sign(formula: sympy.Expr) -> bool:
        value = formula.xreplace(point)
        value = value if value.is_Rational else value.evalf(100, chop=1e-80)
        return bool(value.is_real and value >= 0)

    return sign


def branches(whole: Branch, sign: Sign) -> Iterator[Branch]:
    """Choose an argument for each kink, outermost first, unless `sign` shows that it is never the one."""
    parts = (part for equation in whole.equations for part in sympy.preorder_traversal(equation))
    if (kink := next((part for part in parts if isinstance(part, sympy.Max | sympy.Min)), None)) is None:
        yield whole
        return
    side = 1 if isinstance(kink, sympy.Max) else -1
    for chosen in kink.args:
        leads = {
            lead: sign(lead) for other in kink.args if other != chosen for lead in [side * (chosen - other)]
        }
        if False not in leads.values():
            equations = [equation.xreplace({kink: chosen}) for equation in whole.equations]
            conditions = (*whole.conditions, *(lead for lead, known in leads.items() if known is None))
            yield from branches(Branch(equations, conditions), sign)
