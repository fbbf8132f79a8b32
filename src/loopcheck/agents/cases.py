"""Other games of one file: its cases, some agents acting as one, and the game that is left after some moves.

A case is the file with some keys changed, and may use the outcomes of another.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pydantic
import sympy

from loopcheck.agents.data import Data
from loopcheck.agents.reading import SENSES, AgentsFile, state
from loopcheck.agents.statement import Agent, Constraint, Owner, Statement, Unknown
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.documents import Document, validate
from loopcheck.inputs.formulas import check_name, split_member
from loopcheck.inputs.parameters import normal_name
from loopcheck.symbolic.indexed import (
    ONE,
    ZERO,
    Definition,
    Family,
    Sum,
    dependents,
    inlined,
    names,
    rewrite,
    total,
    totals,
)

BASE = "base"  # the file itself
MAX_CASES = 50
_DOTTED = re.compile(r"(?<![\w.])([^\W\d]\w*)\.([^\W\d]\w*)")
_FILE = re.compile(r".*\.(csv|tsv|txt|xlsx)\s*", re.IGNORECASE)


class CasesFile(AgentsFile):
    """A file of agents, with what it supposes and its cases."""

    suppose: Any = None
    cases: dict[str, dict[str, Any] | None] = pydantic.Field(default_factory=dict)


class _Keys(dict[str, Any]):
    """The keys of a part of a file, which match in any letter case. Names do not."""


def _as_typed(part: Any) -> Any:
    if isinstance(part, pydantic.BaseModel):
        return _Keys({key: _as_typed(each) for key, each in part if key in part.model_fields_set})
    return {key: _as_typed(each) for key, each in part.items()} if isinstance(part, dict) else part


def _spelt(key: object, within: Mapping[str, Any]) -> str:
    text = normal_name(str(key)).replace(" ", "")
    return re.sub("[- ]", "_", str(key).strip().casefold()) if isinstance(within, _Keys) else text


def _merged(whole: Mapping[str, Any], changes: Mapping[Any, Any], place: Any) -> dict[str, Any]:
    """Merge key by key. `place` gives the place of a key among the changes."""
    found, known = dict(whole), {_spelt(key, whole): key for key in whole}
    for typed, change in changes.items():
        key = known.get(_spelt(typed, whole), str(typed))
        if isinstance(whole, _Keys) and _spelt(typed, whole) in SENSES and change is not None:
            found = {name: each for name, each in found.items() if name not in whole or name not in SENSES}
        if change is None and key not in whole:
            remedy = (
                f"In a case null removes a key; write {{}} to add one. {unknown_name('', key, whole).remedy}"
            )
            raise InputError(f"there is no '{typed}' here to remove", remedy, place(typed))
        if change is None:
            found.pop(key, None)
        elif isinstance(change, Mapping):
            inner = whole[key] if isinstance(whole.get(key), Mapping) else {}
            found[key] = _merged(inner, change, lambda *keys, typed=typed: place(typed, *keys))
        else:
            found[key] = change
    return found


@dataclass(frozen=True)
class _CaseDocument(Document[CasesFile]):
    """A merged file. A key that the case gives has its place in the case."""

    name: str = ""
    own: Mapping[str, Any] = field(default_factory=dict)

    def place(self, *keys: Any) -> Place:
        part: Any = self.own
        for key in keys:
            if isinstance(part, Mapping) and (part := part.get(key)) is None:
                return super().place(*keys).at(key=f"{super().place(*keys).key} (in the case {self.name})")
        return super().place("cases", self.name, *keys)


class Case:
    """A case as typed, with a plain name for each outcome of another case that it uses.

    Attributes
    ----------
    borrowed
        For each case that it names, the outcome that each of those plain names stands for.
    members
        Its values for parameters that the file writes with other indices, such as ``c[north]``.
    fixed
        The parameters and members that it sets.
    """

    def __init__(self, file: Document[CasesFile], name: str, taken: Mapping[str, Place]) -> None:
        self.file, self.name, self._taken = file, name, taken
        self.borrowed: dict[str, dict[str, str]] = {}
        self.own = {_spelt(key, _Keys()): each for key, each in (file.data.cases[name] or {}).items()}
        for key in self.own.keys() & {"cases", "model", "format"}:
            raise InputError(f"a case cannot have '{key}'", "Keep it at the top of the file", self.place(key))
        self.own |= {key: self._renamed(each) for key, each in self.own.items() if key != "suppose"}
        self._groups = self.own.pop("together", None) or {}
        given = self.own["parameters"] if isinstance(self.own.get("parameters"), dict) else {}
        heads = {split_member(key)[0]: key for key in (_spelt(each, {}) for each in file.data.parameters)}
        spelt = {key: _spelt(key, {}) for key, value in given.items() if value is not None}
        other = [key for key, text in spelt.items() if heads.get(split_member(text)[0], text) != text]
        self.members = {key: given.pop(key) for key in other}
        self.fixed = frozenset(text if key in other else split_member(text)[0] for key, text in spelt.items())

    def place(self, *keys: Any) -> Place:
        return self.file.place("cases", self.name, *keys)

    def _renamed(self, part: Any) -> Any:
        if isinstance(part, Mapping):
            return {key: self._renamed(each) for key, each in part.items()}
        if isinstance(part, list):
            return [self._renamed(each) for each in part]
        return _DOTTED.sub(self._plain, part) if isinstance(part, str) and not _FILE.fullmatch(part) else part

    def _plain(self, found: re.Match[str]) -> str:
        case, outcome = found.groups()
        if case not in (cases := [BASE, *self.file.data.cases]):
            raise unknown_name("case", case, cases, self.place())
        name = f"{case}_{outcome}"
        while name in self._taken or re.search(rf"\b{name}\b", repr(self.file.data.cases[self.name])):
            name += "_"
        self.borrowed.setdefault(case, {})[name] = normal_name(outcome)
        return name

    def document(self, borrowed: Mapping[str, Any]) -> Document[CasesFile]:
        """Return the file with the case merged in, and these further parameters."""
        content = _merged(_as_typed(self.file.data), self.own, self.place)
        content["parameters"] = {**content.get("parameters", {}), **borrowed}
        try:
            data = validate(content, CasesFile).data
        except InputError as error:
            place = self.place(*(error.place.key.split(" > ") if error.place.key else ()))
            raise InputError(error.cause, error.remedy, place) from None
        return _CaseDocument(data, self.file.path, self.file.tree, self.name, self.own)

    def statement(self, document: Document[CasesFile]) -> Statement:
        """Return what the merged file states, with the agents that are `together` made one."""
        statement = state(document, idle=True)  # type: ignore[arg-type]
        for each in statement.constraints.values():
            if each.agent and not any(statement.chosen(each.agent)):
                cause = f"{each.agent} chooses nothing here, so it cannot meet {each.name}"
                raise InputError(
                    cause, f"Remove it with '{each.name}: null', or give it to another", each.place
                )
        for name, members, place in self._together():
            if name in statement.places:
                raise InputError(f"the name '{name}' is already used", "Name the joint agent anew", place)
            for member in (member for member in members if member not in statement.agents):
                raise unknown_name("agent", member, statement.agents, place)
            statement = together(statement, name, members, place)
        return statement

    def _together(self) -> Iterator[tuple[str, list[str], Place]]:
        remedy = "Name the joint agent and list its members, as in {chain: [maker, shop]}"
        if not isinstance(self._groups, Mapping):
            raise InputError("the joint agent has no name", remedy, self.place("together"))
        for name, given in self._groups.items():
            place, typed = self.place("together", name), given if isinstance(given, list) else [given]
            members = [split_member(normal_name(str(each))) for each in typed]
            if not given or len({stem for stem, _ in members}) < len(members):
                raise InputError("each member must be listed once", remedy, place)
            for stem, labels in members:
                if not all(label in self._taken for label in labels):
                    cause = f"single members of {stem} cannot be joined"
                    raise InputError(cause, f"Write {stem} for all, or state them as agents apart", place)
            yield check_name(name, place), [stem for stem, _ in members], place


def case_names(file: Document[CasesFile]) -> list[str]:
    """List a file's cases, refusing a name that cannot be one."""
    if len(file.data.cases) > MAX_CASES:
        raise InputError(f"there are more than {MAX_CASES} cases", "Use a sweep", file.place("cases"))
    if BASE in file.data.cases:
        raise InputError(f"'{BASE}' is the file itself", "Rename this case", file.place("cases", BASE))
    for name in (name for name in file.data.cases if not re.fullmatch(r"[\w -]+", name)):
        raise InputError(
            f"'{name}' cannot name a case", "Use letters, digits and _", file.place("cases", name)
        )
    return list(file.data.cases)


def _multiplied_out(formula: sympy.Expr) -> sympy.Expr:
    """Multiply out, with a sum of its own for each term inside a sum, so that like terms cancel."""
    if isinstance(formula, Sum):
        terms = sympy.Add.make_args(_multiplied_out(formula.body))
        return sympy.Add(*(total(formula.index, term) for term in terms))
    if formula.is_Add or formula.is_Mul:
        return sympy.expand(formula.func(*map(_multiplied_out, formula.args)))
    return formula


def _without(statement: Statement, agent: str, name: str) -> Statement | None:
    """Drop a choice or a price that cancels out of an agent's objective, unless anything else needs it."""
    moved = dependents(statement.formulas, [name])
    needed = statement.needed_beside(agent).union(*(names(each.formula) for each in statement.rates.values()))
    if needed & (moved - {agent}):
        return None
    own, through = statement.agents[agent], statement.transparent
    if name in names(_multiplied_out(inlined(own.formula, through))):
        return None
    written = inlined(own.formula, {key: each for key, each in through.items() if key in moved})
    at_values = (rewrite(written, {name}, lambda *_, value=value: value) for value in (ZERO, ONE))
    objective = next((each for each in at_values if not each.has(sympy.nan, sympy.zoo)), None)
    if objective is None:
        return None
    unknowns = {
        key: replace(each, price=None) if each.price and each.price.name == name else each
        for key, each in statement.unknowns.items()
        if key != name
    }
    return replace(
        statement,
        places={key: each for key, each in statement.places.items() if key == agent or key not in moved},
        unknowns=unknowns,
        definitions={key: each for key, each in statement.definitions.items() if key not in moved},
        agents={**statement.agents, agent: replace(own, formula=objective)},
    )


def _at_once(statement: Statement, agent: str) -> dict[str, Unknown]:
    """Bring an agent's choices into one stage wherever nobody else moves between them."""
    own = {each.name: each for each, _ in statement.chosen(agent) if len(each.owners) == 1}
    others = [each.stage for name, each in statement.unknowns.items() if name not in own and each.owners]
    stages = [*others, *(each.stage for each in own.values())]
    market = any(not each.owners for each in statement.unknowns.values())
    market |= any(each.given for each in statement.definitions.values())
    if not (others or market):
        return {name: replace(each, stage=ONE) for name, each in own.items()}
    if not all(each is not None and each.is_number for each in stages):
        return statement.unknowns
    order = sorted(set(stages))  # type: ignore[type-var]
    shared = {*others, order[-1]} if market else set(others)  # markets clear with the last stage
    first = {order[0]: order[0]}
    for before, stage in pairwise(order):
        first[stage] = stage if shared & {before, stage} else first[before]
    return statement.unknowns | {name: replace(each, stage=first[each.stage]) for name, each in own.items()}


def together(statement: Statement, name: str, members: Sequence[str], place: Place) -> Statement:
    """Make one agent of several, with the sum of their objectives.

    Its choices keep their order towards those of other agents. One that cancels out is dropped, with the
    definitions that use it. The members' objectives become definitions.
    """
    joined = [statement.agents[each] for each in members]
    sign = -1 if all(each.sign < 0 for each in joined) else 1
    objective = sympy.Add(*(totals(each.indices, sign * each.sign * each.symbol) for each in joined))
    agents = {key: each for key, each in statement.agents.items() if key not in members}
    unknowns = {}
    for key, each in statement.unknowns.items():
        owners = (Owner(name, ()) if owner.agent in members else owner for owner in each.owners)
        unknowns[key] = replace(each, owners=tuple(dict.fromkeys(owners)))
    found = replace(
        statement,
        places={**statement.places, name: place},
        agents={name: Agent(name, (), place, objective, False, sign, ONE), **agents},
        unknowns=unknowns,
        definitions=statement.definitions
        | {each.name: Definition(each.name, each.indices, each.place, each.formula) for each in joined},
        constraints={
            key: replace(each, agent=name) if each.agent in members else each
            for key, each in statement.constraints.items()
        },
        allowed=set(),
    )
    for each in (each for each in unknowns.values() if each.owners == (Owner(name, ()),)):
        if each.price:
            if (unpriced := _without(found, name, each.price.name)) is None:
                cause = (
                    f"the trade {each.name} is inside {name}, but its price {each.price.name} still counts"
                )
                raise InputError(cause, "In this case, take the price out of the other formulas", place)
            found = unpriced
        found = _without(found, name, each.name) or found
    if not found.unknowns:
        raise InputError(f"every choice cancels out of {name}", "Leave this case out", place)
    found = replace(found, unknowns=_at_once(found, name))
    found.refuse_idle_constraints(staged=found.may_be_staged)
    return found


def earlier_than(data: Data, choice: str) -> list[Family]:
    """List the choices that are made before a choice, and the prices of the trades among them."""
    statement = data.statement
    chosen = {name: each for name, each in statement.unknowns.items() if each.owners}
    family, at = data.locate(choice, chosen, "choice")
    stage, found = np.min(data.stages[family.name][at]), list[Family]()
    for name, each in chosen.items():
        if (before := data.stages[name] < stage).all():
            found += filter(None, [each, each.price])
        elif before.any():
            cause = f"some members of {name} are chosen before {choice}, and some are not"
            raise InputError(cause, "Give each stage a choice with its own name", each.place)
    return found


def _still_binds(data: Data, constraint: Constraint, made: Collection[str]) -> bool:
    """Say whether a constraint is met by a move that is still to come."""
    statement = data.statement
    stages: Mapping[str, float] = {name: float(np.max(each)) for name, each in data.stages.items()}
    named = [
        name
        for name in statement.unknowns
        if name not in made and names(constraint.slack) & dependents(statement.formulas, [name])
    ]
    if not named or constraint.agent is None:
        return bool(named)
    latest = max(stages.get(name, np.inf) for name in named)
    own = (each.name for each, _ in statement.chosen(constraint.agent) if each.name not in made)
    return any(np.min(data.stages[name]) <= latest for name in own)


def subgame(data: Data, made: Sequence[Family]) -> Statement:
    """Return the statement in which the moves that are `made` are parameters."""
    statement = data.statement
    known = {each.name: Family(each.name, each.indices, each.place) for each in made}
    return replace(
        statement,
        parameters=statement.parameters | known,
        unknowns={name: each for name, each in statement.unknowns.items() if name not in known},
        constraints={n: each for n, each in statement.constraints.items() if _still_binds(data, each, known)},
        allowed=set(),
    )
