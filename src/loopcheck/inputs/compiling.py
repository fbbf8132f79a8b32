"""The one place where formulas become functions of numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy


def compiled(
    arguments: Any, formulas: Any, *, precise: bool = False, cse: bool = False
) -> Callable[..., Any]:
    """Return `formulas` as a function of `arguments`, on NumPy's arrays or, if `precise`, mpmath's numbers.

    The arguments are renamed, so that no name of a user's reaches the generated code.
    """
    modules = "mpmath" if precise else [np]
    return sympy.lambdify(arguments, formulas, modules, dummify=True, cse=cse, docstring_limit=0)
