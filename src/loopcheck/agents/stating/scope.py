"""The names of a file, and its typed formulas checked against them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import reduce
from typing import Any

import sympy

from loopcheck.agents.stating.indexed import Indices, Larger, Smaller, ref, root, total
from loopcheck.agents.stating.statement import Family, Statement
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.formulas import SUM, check_name, parse_comparison, parse_formula, split_member
from loopcheck.inputs.parameters import normal_name

_UNBOUNDED = {"none", "null", "inf", ".inf", "infinity", "∞"}


class Scope:
    """Turns typed text into formulas over `families`, refusing other names and unbound indices."""

    def __init__(self, statement: Statement, families: Mapping[str, Family]) -> None:
        self.statement, self.families = statement, families

    def head(self, key: str, place: Place) -> Family:
        """Read a key such as ``q[i,j]``."""
        name, typed = split_member(normal_name(key))
        for index in typed:
            if index not in self.statement.indices:
                error = unknown_name("set", index, self.statement.indices)
                raise InputError(error.cause, f"{error.remedy}. A key takes sets, not single labels", place)
        if len(set(typed)) < len(typed):
            remedy = f"Add a second one under sets, as in 'other: {{same_as: {typed[-1]}}}'"
            raise InputError(f"{key} has the same index twice", remedy, place)
        return Family(check_name(name, place), tuple(self.statement.indices[i] for i in typed), place)

    def formula(self, text: Any, bound: Collection[str], place: Place, fixed: bool = False) -> sympy.Expr:
        """Read a formula in which the indices `bound` are open. If `fixed`, it may use only parameters."""
        parsed = text if isinstance(text, sympy.Expr) else parse_formula(text, place, indexed=True)
        return self._built(parsed, frozenset(bound), place, fixed)

    def limit(self, text: Any, key: str, bound: Collection[str], place: Place) -> sympy.Expr:
        """Read a lower or an upper bound, which may be none."""
        word = str(text).strip().casefold().replace("−", "-")
        if word.lstrip("+-") in _UNBOUNDED:
            return -sympy.oo if word[0] == "-" or (key == "lower" and word[0] == "n") else sympy.oo
        return self.formula(text, bound, place, fixed=True)

    def comparison(
        self, text: str, bound: Collection[str], place: Place, fixed: bool = False
    ) -> tuple[tuple[sympy.Expr, str, sympy.Expr], ...]:
        """Read a chain of comparisons."""
        open_ = frozenset(bound)
        return tuple(
            (self._built(left, open_, place, fixed), sign, self._built(right, open_, place, fixed))
            for left, sign, right in parse_comparison(text, place, indexed=True)
        )

    def indices(self, family: Family, typed: Indices, bound: Collection[str], place: Place) -> Indices:
        """Check the indices and labels that were typed after a family's name."""
        written = ref(family.name, map(self.statement.spelt, family.indices))
        if len(typed) != len(family.indices):
            cause = f"{ref(family.name, typed)} has the wrong number of indices"
            raise InputError(cause, f"Write {written}" + ", or a sum over it" * bool(family.indices), place)
        found = []
        for text, formal in zip(typed, family.indices, strict=True):
            index, labels = self.statement.indices.get(text), self.statement.sets[root(formal)]
            fits = index is not None and root(index) == root(formal)
            if fits and index in bound:
                found.append(str(index))
            elif index is None or (isinstance(labels, tuple) and text in labels):
                found.append(str(self._position(text, root(formal), place)))
            elif fits:
                remedy = f"Add it up with sum({text}, ...), or give what is being stated the index [{text}]"
                raise InputError(f"the index {text} of {ref(family.name, typed)} is not bound", remedy, place)
            else:
                cause = (
                    f"in {ref(family.name, typed)}, {text} stands where a member of {root(formal)} belongs"
                )
                raise InputError(cause, f"Keep the order of {written}", place)
        return tuple(found)

    def _position(self, label: str, name: str, place: Place) -> int:
        labels = self.statement.sets[name]
        if isinstance(labels, tuple):
            if label not in labels:
                raise unknown_name(f"index or label of {name}", label, [*labels, name], place)
            return labels.index(label) + 1
        if not (label.isascii() and label.isdigit() and int(label) > 0):
            cause = f"{label} is neither an index nor a label of {name}"
            raise InputError(cause, f"Write {name}, or a number counted from 1", place)
        self.statement.labelled.setdefault((name, int(label)), place)
        return int(label)

    def _built(self, part: sympy.Expr, bound: frozenset[str], place: Place, fixed: bool) -> sympy.Expr:
        if part.is_Symbol:
            name, typed = split_member(part.name)
            return ref(name, self.indices(self._family(name, place, fixed), typed, bound, place))
        if isinstance(part, SUM):
            if (index := self.statement.indices.get(part.args[0].name)) is None:
                raise unknown_name("set", part.args[0].name, self.statement.indices, place)
            return total(index, self._built(part.args[1], bound | {index}, place, fixed))
        inside = tuple(self._built(each, bound, place, fixed) for each in part.args)
        if isinstance(part, sympy.Max | sympy.Min):
            return reduce(Larger if isinstance(part, sympy.Max) else Smaller, inside)
        return part if inside == part.args else part.func(*inside)

    def _family(self, name: str, place: Place, fixed: bool) -> Family:
        if name in self.statement.indices:
            remedy = f"Add a parameter that holds a number for each member, such as value[{name}]"
            raise InputError(f"{name} is an index, not a number", remedy, place)
        if name not in self.families:
            if name in self.statement.places:
                remedy = "A formula cannot use a constraint's multiplier; make it a price under 'variables'"
                raise InputError(f"{name} is a constraint", remedy, place)
            nearest = unknown_name("name", name, self.statement.parameters if fixed else self.families).remedy
            if fixed:
                raise InputError(f"unknown parameter '{name}'", nearest, place)
            remedy = f"Put it under an agent's 'chooses', or under 'parameters' or 'variables'. {nearest}"
            raise InputError(f"unknown name '{name}': nobody chooses it, and it has no value", remedy, place)
        if fixed and name not in self.statement.parameters:
            remedy = "State a limit that depends on choices under 'subject_to', and a formula under 'define'"
            raise InputError(f"only parameters may stand here, and {name} is not one", remedy, place)
        return self.families[name]
