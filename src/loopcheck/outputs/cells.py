"""A table's cell as a reader sees it."""

import math
import numbers
import sys
from typing import Any


def is_formula(value: Any) -> bool:
    """Say whether `value` is a SymPy object, without importing SymPy for tables that have none."""
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic)


def is_number(value: Any) -> bool:
    """Say whether `value` is a number and not a truth value."""
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def cell_text(value: Any, digits: int = 4) -> str:
    """Round a number to `digits` decimals; a missing value is blank."""
    if value is None or str(type(value).__name__) in ("NAType", "NaTType"):
        return ""
    if type(value).__name__ == "bool":  # Python's or NumPy's
        return "yes" if value else "no"
    if not is_number(value) or isinstance(value, numbers.Rational):
        return str(value)
    if math.isnan(value):
        return ""
    text = f"{value:.{digits}f}"
    return text.removeprefix("-") if float(text) == 0 else text
