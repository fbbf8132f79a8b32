"""From the keys of a file to a statement, with an error for each way in which it can make no sense."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import sympy

from loopcheck.agents.stating.indexed import Sum, inner, names, parts, ref, rename
from loopcheck.agents.stating.schema import AgentKeys, AgentsFile, Bounded, TradeKeys
from loopcheck.agents.stating.scope import Scope
from loopcheck.agents.stating.statement import (
    Agent,
    Constraint,
    Definition,
    Family,
    Owner,
    Statement,
    Unknown,
    in_order,
)
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.documents import Document
from loopcheck.inputs.formulas import check_name, split_member
from loopcheck.inputs.parameters import normal_name

MAX_NAMES = 20_000
MAX_PARTS, MAX_DEPTH = 50_000, 120  # of a formula with its definitions written out
_SENSES = {"maximises": 1, "maximizes": 1, "minimises": -1, "minimizes": -1}
_Keys = tuple[str, ...]


def state(document: Document[AgentsFile]) -> Statement:
    """Return what a file states."""
    reader = _Reader(document)
    reader.declare()
    reader.fill()
    _refuse_tangles(reader.statement, document.place())
    return reader.statement


def _labels(given: Any, place: Place) -> tuple[str, ...] | int | str:
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, str):
        return int(given) if given.isascii() and given.isdigit() and len(given) < 19 else normal_name(given)
    if isinstance(given, int) and not isinstance(given, bool):
        return given
    if not (isinstance(given, list | tuple | range) and len(given)):
        remedy = "Give a list of labels, a count, a parameter that holds a count, or {same_as: another set}"
        raise InputError("this is not a set", remedy, place)
    labels = tuple(normal_name(str(each)) for each in given)
    for label, typed in zip(labels, given, strict=True):
        if typed is None or not label or set(label) & set("[],{}"):
            raise InputError(f"'{typed}' cannot be a label", "Use a word with no comma or bracket", place)
    label, count = Counter(labels).most_common(1)[0]
    if count > 1:
        raise InputError(f"the label '{label}' is repeated", "Keep one", place)
    return labels


class _Reader:
    def __init__(self, document: Document[AgentsFile]) -> None:
        self.file, self.place = document.data, document.place
        self.places: dict[str, Place] = {}
        self.heads: dict[_Keys, Family] = {}
        self.families: dict[str, Family] = {}
        self.statement = Statement(*self._sets(), self.places)
        self.scope = Scope(self.statement, self.families)

    def _claim(
        self, name: str, place: Place, remedy: str = "All the names in a file differ; rename one"
    ) -> None:
        if (first := self.places.setdefault(name, place)) is not place:
            raise InputError(f"the name '{name}' is already used at {first.at(file=None)}", remedy, place)
        if len(self.places) > MAX_NAMES:
            raise InputError(f"there are more than {MAX_NAMES:,} names", "Give like things an index", place)

    def _sets(self) -> tuple[dict[str, Any], dict[str, str]]:
        sets, twins = {}, {}
        for key, given in self.file.sets.items():
            place = self.place("sets", key)
            self._claim(name := check_name(key, place), place)
            if isinstance(given, Mapping) and [str(each).replace("-", "_") for each in given] == ["same_as"]:
                twins[name] = normal_name(str(*given.values()))
            else:
                sets[name] = _labels(given, place)
        indices = {name: name for name in sets}
        for name in in_order({name: [other] for name, other in twins.items()}, self.places):
            if twins[name] not in indices:
                raise unknown_name("set", twins[name], indices, self.places[name])
            index = indices[twins[name]]
            while index in indices.values():
                index += "'"
            indices[name] = index
        return sets, {name: indices[name] for name in self.places}

    def _keys(self) -> Iterator[_Keys]:
        for section in ("parameters", "define", "given", "agents", "trades", "variables", "shared"):
            yield from ((section, key) for key in getattr(self.file, section))
        for key, agent in self.file.agents.items():
            yield from (("agents", key, "chooses", each) for each in agent.chooses)
            yield from (("agents", key, "subject_to", each) for each in agent.subject_to)
        yield from (("trades", key, "price") for key in self.file.trades)

    def declare(self) -> None:
        """Learn every name first, so that formulas may use them in any order."""
        chosen = set()
        for keys in self._keys():
            typed = self.file.trades[keys[1]].price if len(keys) == 3 else keys[-1]
            head = self.heads[keys] = self.scope.head(typed, self.place(*keys))
            if keys[-2] in ("chooses", "trades") and len(keys) != 3:
                if head.name in chosen:
                    cause = f"{head.name} is chosen twice, also at {self.places[head.name].at(file=None)}"
                    remedy = (
                        "Give it to one agent; a flow that a seller and a buyer choose goes in 'trades' only"
                    )
                    raise InputError(cause, remedy, head.place)
                chosen.add(head.name)
            self._claim(head.name, head.place)
            if len(keys) == 4:
                self._refuse_common(keys)
            if keys[0] != "shared" and keys[2:3] != ("subject_to",):
                self.families[head.name] = head
            if keys[0] == "parameters":
                self.statement.parameters[head.name] = head

    def fill(self) -> None:
        """Read the formulas."""
        file, statement = self.file, self.statement
        for section in ("define", "given"):
            for key, text in getattr(file, section).items():
                head = self.heads[section, key]
                formula = self.scope.formula(text, head.indices, head.place)
                statement.definitions[head.name] = Definition(*_fields(head), formula, section == "given")
        for key, agent in file.agents.items():
            self._agent(("agents", key), agent)
        for key, trade in file.trades.items():
            self._trade(("trades", key), trade)
        for key, variable in file.variables.items():
            indices, place = self.heads["variables", key].indices, self.place("variables", key, "condition")
            condition = self.scope.formula(variable.condition, indices, place)
            self._unknown(("variables", key), variable, condition=condition)
        for key, text in file.shared.items():
            self._constraint(("shared", key), text, None)

    def _agent(self, keys: _Keys, given: AgentKeys) -> None:
        head, formula = self.heads[keys], self.scope.formula
        senses = [sense for sense in _SENSES if getattr(given, sense) is not None]
        if len(senses) != 1:
            cause = f"{head.name} has {'two objectives' if senses else 'no objective'}"
            raise InputError(cause, "Give it either 'maximises' or 'minimises'", head.place)
        objective = formula(getattr(given, senses[0]), head.indices, self.place(*keys, senses[0]))
        stage = formula(given.stage, head.indices, self.place(*keys, "stage"), fixed=True)
        self.statement.agents[head.name] = Agent(*_fields(head), objective, False, _SENSES[senses[0]], stage)
        for key, choice in given.chooses.items():
            own = self.heads[*keys, "chooses", key]
            place = self.place(*keys, "chooses", key, "stage")
            when = stage if choice.stage is None else formula(choice.stage, own.indices, place, fixed=True)
            self._unknown(
                (*keys, "chooses", key), choice, stage=when, owners=(Owner(head.name, head.indices),)
            )
        for key, text in given.subject_to.items():
            self._constraint((*keys, "subject_to", key), text, head.name)

    def _refuse_common(self, keys: _Keys) -> None:
        head, agent = self.heads[keys], self.heads[keys[:2]]
        trouble = "would choose the same" if keys[2] == "chooses" else "would share the constraint"
        if missing := [index for index in agent.indices if index not in head.indices]:
            mended = ref(head.name, map(self.statement.spelt, (*missing, *head.indices)))
            remedy = f"Write {mended}" + ", or move it to 'shared'" * (keys[-2] == "subject_to")
            raise InputError(f"every member of {keys[1]} {trouble} {keys[-1]}", remedy, head.place)

    def _trade(self, keys: _Keys, given: TradeKeys) -> None:
        head, price, owners = self.heads[keys], self.heads[*keys, "price"], []
        if set(price.indices) != set(head.indices):
            wanted = ref(price.name, map(self.statement.spelt, head.indices))
            remedy = f"Write {wanted}. One price for many flows goes under 'variables', with its condition"
            raise InputError("a trade's price needs the trade's indices", remedy, price.place)
        for role in ("seller", "buyer"):
            (name, typed), place = split_member(normal_name(getattr(given, role))), self.place(*keys, role)
            if name not in self.statement.agents:
                raise unknown_name("agent", name, self.statement.agents, place)
            owners.append(Owner(name, self.scope.indices(self.families[name], typed, head.indices, place)))
        if owners[0] == owners[1]:
            raise InputError("the seller is also the buyer", "Put the flow under its 'chooses'", head.place)
        seller = self.statement.agents[owners[0].agent]
        stage = rename(seller.stage, dict(zip(seller.indices, owners[0].indices, strict=True)))
        self._unknown(keys, given, owners=tuple(owners), price=price, stage=stage)

    def _unknown(self, keys: _Keys, given: Bounded, **more: Any) -> None:
        head, scope = self.heads[keys], self.scope
        for key in given.model_fields_set & {"lower", "upper"}:
            more[key] = scope.limit(getattr(given, key), key, head.indices, self.place(*keys, key))
        if "start" in given.model_fields_set:
            more["start"] = scope.formula(given.start, head.indices, self.place(*keys, "start"), fixed=True)
        if given.where is not None:
            more["where"] = scope.comparison(
                given.where, head.indices, self.place(*keys, "where"), fixed=True
            )
        self.statement.unknowns[head.name] = Unknown(*_fields(head), **more)

    def _constraint(self, keys: _Keys, text: str, agent: str | None) -> None:
        head = self.heads[keys]
        first, *others = self.scope.comparison(text, head.indices, head.place)
        if others or first[1] not in ("<=", ">=", "="):
            remedy = "Use <=, >= or =, and give each comparison a name of its own"
            raise InputError("a constraint is one comparison that allows equality", remedy, head.place)
        self.statement.constraints[head.name] = Constraint(*_fields(head), *first, agent)


def _fields(head: Family) -> tuple[str, tuple[str, ...], Place]:
    return head.name, head.indices, head.place


def _refuse_tangles(statement: Statement, place: Place) -> None:
    """Refuse circles, formulas too large to write out, and agents or constraints that touch nothing."""
    if not statement.unknowns:
        raise InputError("the model has nothing to solve for", "Add 'agents' that choose something", place)
    formulas, sizes = statement.formulas, dict[str, tuple[int, int]]()

    def size(part: sympy.Expr) -> tuple[int, int]:
        if part.is_Symbol:
            return sizes.get(parts(part)[0], (0, 0))
        inside = [size(each) for each in inner(part)]
        return 1 + sum(n for n, _ in inside), 1 + isinstance(part, Sum) + max(
            (d for _, d in inside), default=0
        )

    for name in in_order({name: names(each.formula) for name, each in formulas.items()}, statement.places):
        count, depth = size(formulas[name].formula)
        sizes[name] = count, depth + 1
        if count > MAX_PARTS or depth > MAX_DEPTH:
            cause = f"written out, {name} has over {MAX_PARTS:,} parts or {MAX_DEPTH} levels"
            raise InputError(cause, "Make some definitions choices, held by equations", formulas[name].place)
    for name, agent in statement.agents.items():
        if not any(statement.chosen(name)):
            remedy = "Give it 'chooses', name it in a trade, or move its formula to 'define'"
            raise InputError(f"{name} chooses nothing", remedy, agent.place)
    bound = {each.name for name in statement.agents for each in statement.binding(name)}
    for name in statement.constraints:
        if name not in bound:
            remedy = "Write it in terms of choices and 'define'; agents take what is 'given' as fixed"
            raise InputError(
                f"no choice of {statement.constraints[name].agent or 'any agent'} appears in {name}",
                remedy,
                statement.places[name],
            )
