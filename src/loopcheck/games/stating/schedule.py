"""Parameters that change with time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.formulas import normal_name, parse_formula

TIME = sympy.Symbol("(t)")  # no formula can spell this name, so no parameter has it
MAX_CHANGES = 200


@dataclass(frozen=True)
class Change:
    """From `time` on, the parameter `name` is `formula`. In both, a name means its unchanged value."""

    name: str
    time: sympy.Expr
    formula: sympy.Expr


def _change(name: str, when: Any, value: Any, names: Collection[str], place: Place) -> Change:
    time, formula = parse_formula(when, place, names), parse_formula(value, place, [*names, "t"])
    if time.is_negative:
        raise InputError(f"the time {when} is before the start", "Give a time of 0 or more", place)
    if "t" in names and formula.has(sympy.Symbol("t")):
        raise InputError("t is both the time and a parameter", "Give the parameter another name", place)
    return Change(name, time, formula.xreplace({sympy.Symbol("t"): TIME}))


def read_schedule(
    given: Mapping[str, Any], names: Collection[str], place: Callable[..., Place]
) -> tuple[Change, ...]:
    """Read ``{name: {time: formula}}``; a lone formula holds from time 0."""
    changes: list[Change] = []
    for typed, entry in given.items():
        name, where = normal_name(typed), place("schedule", typed)
        if name not in names:
            raise unknown_name("parameter", typed, names, where)
        if isinstance(entry, list | tuple):
            raise InputError("a schedule is not a list", "Write {time: value}, such as {5: 0}", where)
        stages = entry if isinstance(entry, Mapping) else {0: entry}
        if len(changes) + len(stages) > MAX_CHANGES:
            raise InputError(f"the schedule has more than {MAX_CHANGES} changes", "Use a formula of t", where)
        changes += [_change(name, when, value, names, where) for when, value in stages.items()]
    return tuple(changes)
