"""A notebook's parameters cell: its names and defaults, and the code that gives them other values."""

import ast
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import override

_NO_LITERAL = (ValueError, TypeError, SyntaxError, MemoryError, RecursionError)


def statements(notebook: Any, path: Path) -> list[ast.stmt]:
    """Parse the first cell tagged `parameters`, without its magics."""
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())]
    lines = cells[0].source.splitlines() if cells else []
    try:
        return ast.parse("\n".join(line for line in lines if not line.startswith(("%", "!")))).body
    except SyntaxError as error:
        raise InputError(f"the parameters cell is not Python: {error.msg}", "Mend it", Place(path)) from None


def _names(node: ast.AST, use: type) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, use)}


def _assigned(target: ast.expr, value: ast.expr) -> dict[str, Any]:
    """Return what an assignment gives each name: a literal's value, or else the text of its code."""
    if isinstance(target, ast.Tuple | ast.List):
        parts = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        if len(parts) != len(target.elts):
            return dict.fromkeys(sorted(_names(target, ast.Store)), ast.unparse(value))
        return {k: v for pair in zip(target.elts, parts, strict=True) for k, v in _assigned(*pair).items()}
    try:
        default = ast.literal_eval(value)
    except _NO_LITERAL:
        default = ast.unparse(value)
    return dict.fromkeys(_names(target, ast.Store), default)


def defaults(steps: list[ast.stmt]) -> dict[str, Any]:
    """Return the names that the cell assigns, with their defaults."""
    found: dict[str, Any] = {}
    for step in steps:
        if isinstance(step, ast.Assign | ast.AnnAssign) and step.value:
            for target in step.targets if isinstance(step, ast.Assign) else [step.target]:
                found |= _assigned(target, step.value)
    return found


def _like(value: Any, default: Any) -> Any:
    """Where the default is a tuple, a list or a mapping, read text such as (0, 20) as one."""
    if isinstance(value, str) and isinstance(default, tuple | list | dict):
        try:
            read = ast.literal_eval(value.strip().replace("−", "-"))
        except _NO_LITERAL:
            return value
        value = read if isinstance(read, tuple | list | dict) else value
    both = isinstance(value, tuple | list) and isinstance(default, tuple | list)
    return type(default)(value) if both else value


def _code(value: Any) -> str:
    """Write a value as Python, so that text can only arrive as text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_code(key)}: {_code(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_code, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f"float('{float(value)}')"
    return repr(value if value is None or isinstance(value, int) else str(value))


def injected(steps: list[ast.stmt], changes: Mapping[str, Any]) -> str:
    """Return the cell that applies `changes`.

    If the parameters cell reads a changed name, it is run again with each change in its place, so that
    the values that it derives follow.
    """
    known = defaults(steps)
    given = {k: v for k, v in override(dict.fromkeys(known, ...), changes).items() if v is not ...}
    lines = {name: f"{name} = {_code(_like(value, known[name]))}" for name, value in given.items()}
    if not any(_names(step, ast.Load) & set(given) for step in steps):
        return "\n".join(["# Parameters", *lines.values()])
    again = ["# The parameters again, so that derived values follow the new ones"]
    for step in steps:
        stored = _names(step, ast.Store)
        plain = isinstance(step, ast.Assign | ast.AnnAssign) and stored and stored <= set(given)
        again += [ast.unparse(step)] * (not plain) + [lines[name] for name in lines if name in stored]
    return "\n".join(again)
