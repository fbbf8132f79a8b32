"""From the keys of a file `model: agents` to a statement, with an error for whatever makes no sense."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, reduce
from typing import Any, ClassVar, Literal

import pydantic
import sympy

from loopcheck.agents.chance import DISCRETE, without_chance
from loopcheck.agents.periods import without_recursion
from loopcheck.agents.statement import Agent, Constraint, Owner, Statement, Unknown, in_order
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.documents import Document, Schema
from loopcheck.inputs.formulas import (
    CHANCE,
    IF,
    INTEGRAL,
    LAWS,
    SUM,
    check_name,
    parse_comparison,
    parse_formula,
    split_member,
)
from loopcheck.inputs.parameters import normal_name
from loopcheck.symbolic.cells import OutOfReachError
from loopcheck.symbolic.functions import If
from loopcheck.symbolic.indexed import (
    Definition,
    Family,
    Indices,
    Larger,
    Smaller,
    Sum,
    free,
    inner,
    inside,
    names,
    parts,
    ref,
    rename,
    root,
    shifted,
    total,
    unshifted,
)
from loopcheck.symbolic.integrals import integral

_UNBOUNDED = {"none", "null", "inf", ".inf", "infinity", "∞"}
MAX_NAMES = 20_000
MAX_PARTS, MAX_DEPTH = 50_000, 120  # of a formula with its definitions written out
SENSES = {"maximises": 1, "maximizes": 1, "minimises": -1, "minimizes": -1}
_Keys = tuple[str, ...]


class _Part(Schema):
    bare: ClassVar[str] = ""  # the key that a formula on its own stands for

    @pydantic.model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        return {} if given is None else {cls.bare: given} if cls.bare and isinstance(given, str) else given


class Bounded(_Part):
    """What every unknown may have."""

    lower: Any = 0
    upper: Any = None
    start: Any = 1
    where: str | None = None


class ChoiceKeys(Bounded):
    """One thing that an agent chooses."""

    stage: Any = None


class VariableKeys(Bounded):
    """An unknown that nobody chooses."""

    bare: ClassVar[str] = "condition"
    condition: Any


class TradeKeys(Bounded):
    """A flow that two agents choose."""

    seller: str
    buyer: str
    price: str


class StateKeys(_Part):
    """A stock that changes over time."""

    start: Any = None
    rate: Any = None


class _Sections(_Part):
    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _section(cls, given: Any, field: pydantic.ValidationInfo) -> Any:
        if field.field_name == "chooses" and isinstance(given, str | list):
            listed = [given] if isinstance(given, str) else [str(each) for each in given]
            if len(set(listed)) < len(listed):
                raise InputError("a choice is listed twice", "Keep one")
            return {name: {} for name in listed}
        return {} if given is None and cls.model_fields[str(field.field_name)].default_factory else given


class AgentKeys(_Sections):
    """An agent's problem."""

    stage: Any = 1
    chooses: dict[str, ChoiceKeys] = pydantic.Field(default_factory=dict)
    maximises: Any = None
    minimises: Any = None
    maximizes: Any = None
    minimizes: Any = None
    subject_to: dict[str, str] = pydantic.Field(default_factory=dict)


class AgentsFile(_Sections):
    """The whole file."""

    model: Literal["agents"] = "agents"
    sets: dict[str, Any] = pydantic.Field(default_factory=dict)
    parameters: dict[str, Any] = pydantic.Field(default_factory=dict)
    random: dict[str, Any] = pydantic.Field(default_factory=dict)
    define: dict[str, Any] = pydantic.Field(default_factory=dict)
    given: dict[str, Any] = pydantic.Field(default_factory=dict)
    agents: dict[str, AgentKeys] = pydantic.Field(default_factory=dict)
    trades: dict[str, TradeKeys] = pydantic.Field(default_factory=dict)
    variables: dict[str, VariableKeys] = pydantic.Field(default_factory=dict)
    shared: dict[str, str] = pydantic.Field(default_factory=dict)
    before: dict[str, Any] = pydantic.Field(default_factory=dict)
    after: dict[str, Any] = pydantic.Field(default_factory=dict)
    states: dict[str, StateKeys] = pydantic.Field(default_factory=dict)
    discount: Any = None

    def numbers(self) -> list[Any]:
        """Return what is given for each parameter. A state is one, and holds its start."""
        return [*self.parameters.values(), *(each.start for each in self.states.values())]


class Scope:
    """Turns typed text into formulas over `families`, refusing other names and unbound indices."""

    def __init__(self, statement: Statement, families: Mapping[str, Family]) -> None:
        self.statement, self.families = statement, families
        self.reached: set[tuple[str, str]] = set()  # the entries of before and after in use
        self._running: list[str] = []  # the variables of the integrals that are being read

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

    def formula(self, text: object, bound: Collection[str], place: Place, fixed: bool = False) -> sympy.Expr:
        """Read a formula in which the indices `bound` are open. If `fixed`, it may use only parameters."""
        parsed = (
            text
            if isinstance(text, sympy.Expr)
            else parse_formula(text, place, indexed=True, spelling=self.statement.places)
        )
        return self._built(parsed, frozenset(bound), place, fixed)

    def limit(self, text: object, key: str, bound: Collection[str], place: Place) -> sympy.Expr:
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
            for left, sign, right in parse_comparison(
                text, place, indexed=True, spelling=self.statement.places
            )
        )

    def indices(self, family: Family, typed: Indices, bound: Collection[str], place: Place) -> Indices:
        """Check the indices and labels that were typed after a family's name."""
        written = ref(family.name, map(self.statement.spelt, family.indices))
        if len(typed) != len(family.indices):
            cause = f"{ref(family.name, typed)} has the wrong number of indices"
            remedy = f"Write {written}, or a sum over it" if family.indices else f"Write {written}"
            raise InputError(cause, remedy, place)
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
            return self._reference(part, bound, place, fixed)
        if part.func == INTEGRAL:
            return self._integral(part, bound, place, fixed)
        if fixed and part.func in CHANCE.values():
            raise InputError(f"{part.name}(...) cannot stand here", "State it under 'define'", place)
        if isinstance(part, SUM):
            if (index := self.statement.indices.get(part.args[0].name)) is None:
                raise unknown_name("set", part.args[0].name, self.statement.indices, place)
            return total(index, self._built(part.args[1], bound | {index}, place, fixed))
        built = tuple(self._built(each, bound, place, fixed) for each in part.args)
        if isinstance(part, sympy.Max | sympy.Min):
            return reduce(Larger if isinstance(part, sympy.Max) else Smaller, built)
        if part.func == IF:
            return If(*built)
        return part if built == part.args else part.func(*built)

    def _reference(self, part: sympy.Symbol, bound: frozenset[str], place: Place, fixed: bool) -> sympy.Expr:
        if part.name in self._running:
            return part
        name, typed = split_member(part.name)
        family, steps = self._family(name, place, fixed), [unshifted(each) for each in typed]
        at = self.indices(family, tuple(base for base, _ in steps), bound, place)
        moved = tuple(shifted(index, shift) for index, (_, shift) in zip(at, steps, strict=True))
        found = ref(name, moved)
        for index, formal, (base, shift) in zip(moved, family.indices, steps, strict=True):
            if not shift:
                continue
            side, end = ("before", "first") if shift < 0 else ("after", "last")
            if base not in self.statement.indices:
                raise InputError(f"in {part}, {base} is a label", "Shift an index, or name the member", place)
            if (side, name) not in self.statement.beyond:
                cause = f"{part} reaches {side} the {end} member of {root(formal)}"
                raise InputError(cause, f"Give the value there, as in '{side}: {{{name}: 0}}'", place)
            if formal in free((end_value := self.statement.beyond[side, name]).formula):
                cause = f"the value of {name} {side} its members cannot depend on {root(formal)}"
                raise InputError(cause, "Name a member by its label, or give a number", end_value.place)
            self.reached.add((side, name))
            found = If(inside(index, formal), found, end_value.at(moved))
        return found

    def _integral(self, part: sympy.Expr, bound: frozenset[str], place: Place, fixed: bool) -> sympy.Expr:
        x, *limits, body = part.args
        if not x.is_Symbol or "[" in x.name or x.name in {*self.statement.places, *self._running}:
            remedy = "Write integral(x, low, high, f), with a name for x that the file uses for nothing else"
            raise InputError(f"an integral cannot run over {x}", remedy, place)
        if {s.name for each in limits for s in each.free_symbols} & (_UNBOUNDED - {*self.statement.places}):
            remedy = "State the variable under 'random' and write E(...), or give an end that is far enough"
            raise InputError(f"the integral over {x} has an infinite end", remedy, place)
        low, high = (self._built(each, bound, place, fixed) for each in limits)
        self._running.append(x.name)
        try:
            found = integral(self._built(body, bound, place, fixed), x, low, high)
        except OutOfReachError as error:
            cause = f"the integral over {x} cannot be worked out: {error}"
            raise InputError(cause, "Write out its value", place) from None
        finally:
            self._running.pop()
        if found is sympy.nan or found.has(sympy.zoo):
            raise InputError(f"the integral over {x} is infinite or undefined", "Check its limits", place)
        return found

    def law(self, given: object, bound: Collection[str], place: Place) -> sympy.Expr:
        """Read the distribution of a random variable."""
        remedy = "Write " + ", ".join(f"{name}({form})" for name, form in LAWS.items())
        remedy += " or {values: [...], probabilities: [...]}"
        if isinstance(given, Mapping):
            lists = [given.get(key) for key in ("values", "probabilities")]
            if len(given) != 2 or not all(isinstance(each, list) and each for each in lists):
                raise InputError("this is no distribution", remedy, place)
            values, shares = ([self.formula(text, bound, place) for text in each or ()] for each in lists)
            if len(values) != len(shares):
                cause = f"there are {len(values)} values and {len(shares)} probabilities"
                raise InputError(cause, "Give each value its probability", place)
            return DISCRETE(*values, *shares)
        if str(given).partition("(")[0].strip() not in LAWS:
            raise InputError(f"'{given}' is no distribution that is known here", remedy, place)
        law = parse_formula(given, place, None, LAWS, indexed=True, spelling=self.statement.places)
        if not law.is_Function or any(each.atoms(law.func) for each in law.args):
            raise InputError("this is more than a distribution", "Work with it under 'define'", place)
        return self.formula(law, bound, place)

    def _family(self, name: str, place: Place, fixed: bool) -> Family:
        if name in self.statement.indices:
            remedy = f"Add a parameter that holds a number for each member, such as value[{name}]"
            raise InputError(f"{name} is an index, not a number", remedy, place)
        if name not in self.families:
            if name in self.statement.places:
                remedy = "A formula cannot use a constraint's multiplier; make it a price under 'variables'"
                raise InputError(f"{name} is a constraint", remedy, place)
            if name in CHANCE:
                raise InputError(f"{name} takes round brackets", f"Write {name}(...)", place)
            nearest = unknown_name("name", name, self.statement.parameters if fixed else self.families).remedy
            if fixed:
                raise InputError(f"unknown parameter '{name}'", nearest, place)
            remedy = f"Put it under an agent's 'chooses', or under 'parameters' or 'variables'. {nearest}"
            raise InputError(f"unknown name '{name}': nobody chooses it, and it has no value", remedy, place)
        if fixed and (name not in self.statement.parameters or name in self.statement.rates):
            remedy = "State a limit that depends on choices under 'subject_to', and a formula under 'define'"
            raise InputError(f"only parameters may stand here, and {name} is not one", remedy, place)
        return self.families[name]


def state(document: Document[AgentsFile], idle: bool = False) -> Statement:
    """Return what a file states. If `idle`, an agent may choose nothing."""
    reader = _Reader(document)
    reader.declare()
    reader.fill()
    typed = reader.typed()
    _refuse_tangles(unrolled := without_recursion(typed), document.place(), idle)
    if (statement := without_chance(unrolled)) is not unrolled:
        _refuse_tangles(statement, document.place(), idle)
    return replace(statement, typed=typed) if statement is not typed or typed.rates else statement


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
        for section in (
            "parameters",
            "states",
            "random",
            "define",
            "given",
            "agents",
            "trades",
            "variables",
            "shared",
        ):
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
            if keys[0] in ("parameters", "states"):
                self.statement.parameters[head.name] = head
            if keys[0] == "states":
                self.statement.rates[head.name] = Definition(*_fields(head), sympy.S.Zero)

    def fill(self) -> None:
        """Read the formulas."""
        file, statement = self.file, self.statement
        for side in ("before", "after"):
            for key, text in getattr(file, side).items():
                self._beyond(side, key, text)
        for key, stock in file.states.items():
            self._state(key, stock)
        for key, given in file.random.items():
            head = self.heads["random", key]
            statement.random[head.name] = Definition(
                *_fields(head), self.scope.law(given, head.indices, head.place)
            )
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

    def _beyond(self, side: str, key: str, text: Any) -> None:
        place = self.place(side, key)
        head = self.scope.head(key, place)
        if head.name not in self.families:
            raise unknown_name("name", head.name, self.families, place)
        family = self.families[head.name]
        if not set(head.indices) <= set(family.indices) or (side, head.name) in self.statement.beyond:
            raise InputError(f"{key} does not fit here", f"Write {head.name}, once", place)
        if isinstance(text, list | Mapping):
            remedy = "Put the numbers under 'parameters', and name that parameter here, as in first[i]"
            raise InputError("this is no single formula", remedy, place)
        formula = self.scope.formula(text, family.indices, place, fixed=True)
        self.statement.beyond[side, head.name] = Definition(head.name, family.indices, place, formula)

    def _state(self, key: str, given: StateKeys) -> None:
        head = self.heads["states", key]
        for word in ("start", "rate"):
            if getattr(given, word) is None:
                remedy = f"Write {key}: {{start: 1, rate: effort - delta*{key}}}, with your own formulas"
                raise InputError(f"the state {head.name} has no {word}", remedy, head.place)
        rate = self.scope.formula(given.rate, head.indices, self.place("states", key, "rate"))
        self.statement.rates[head.name] = Definition(*_fields(head), rate)

    def typed(self) -> Statement:
        """Return the statement with its discount rate, refusing what would have no effect."""
        statement, given, place = self.statement, self.file.discount, self.place("discount")
        formulas = [each for each in self.file.parameters.values() if isinstance(each, str | list)]
        for (side, name), each in statement.beyond.items():
            if (side, name) not in self.scope.reached and f"{name}[" not in str(formulas):
                cause = f"no formula reaches {side} the members of {name}"
                raise InputError(cause, f"Remove it, or shift an index, as in {name}[t-1]", each.place)
        if given is None:
            if statement.rates:
                remedy = "Add one, as in 'discount: 0.1'; without it the values diverge"
                raise InputError("there are states, but no discount rate", remedy, self.place("states"))
            return statement
        if not statement.rates:
            remedy = "Add 'states'; or, for periods, put the discount factor into the objective"
            raise InputError("a discount rate has no effect without states", remedy, place)
        return replace(
            statement, discount=Definition("discount", (), place, self.scope.formula(given, (), place, True))
        )

    def _agent(self, keys: _Keys, given: AgentKeys) -> None:
        head, formula = self.heads[keys], self.scope.formula
        senses = [sense for sense in SENSES if getattr(given, sense) is not None]
        if len(senses) != 1:
            cause = f"{head.name} has {'two objectives' if senses else 'no objective'}"
            raise InputError(cause, "Give it either 'maximises' or 'minimises'", head.place)
        objective = formula(getattr(given, senses[0]), head.indices, self.place(*keys, senses[0]))
        stage = formula(given.stage, head.indices, self.place(*keys, "stage"), fixed=True)
        self.statement.agents[head.name] = Agent(*_fields(head), objective, False, SENSES[senses[0]], stage)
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
            remedy = f"Write {mended}" if keys[2] == "chooses" else f"Write {mended}, or move it to 'shared'"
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
            more["started"] = True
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


def _refuse_tangles(statement: Statement, place: Place, idle: bool) -> None:
    """Refuse circles, formulas too large to write out, and agents or constraints that touch nothing."""
    if not statement.unknowns:
        raise InputError("the model has nothing to solve for", "Add 'agents' that choose something", place)
    formulas, sizes = statement.formulas, dict[str, tuple[int, int]]()

    @cache
    def size(part: sympy.Expr) -> tuple[int, int]:
        if part.is_Symbol:
            return sizes.get(parts(part)[0], (0, 0))
        below = [size(each) for each in inner(part)]
        return 1 + sum(n for n, _ in below), 1 + isinstance(part, Sum) + max((d for _, d in below), default=0)

    for name in in_order({name: names(each.formula) for name, each in formulas.items()}, statement.places):
        count, depth = size(formulas[name].formula)
        sizes[name] = count, depth + 1
        if count > MAX_PARTS or depth > MAX_DEPTH:
            cause = f"written out, {name} has over {MAX_PARTS:,} parts or {MAX_DEPTH} levels"
            raise InputError(cause, "Make some definitions choices, held by equations", formulas[name].place)
    for name, agent in statement.agents.items():
        if not (idle or any(statement.chosen(name))):
            remedy = "Give it 'chooses', name it in a trade, or move its formula to 'define'"
            raise InputError(f"{name} chooses nothing", remedy, agent.place)
    statement.refuse_idle_constraints(staged=statement.may_be_staged)
