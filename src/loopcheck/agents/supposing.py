"""What a model of agents supposes: its names checked, and its values held against it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.agents.data import Data
from loopcheck.agents.scalar import Scalar, numbers
from loopcheck.errors import InputError, Place
from loopcheck.inputs.formulas import SUM, split_member, substitute
from loopcheck.inputs.suppositions import POSITIVE, Supposition, read_suppositions, spelt_out
from loopcheck.symbolic.indexed import Sum
from loopcheck.symbolic.printing import text

if TYPE_CHECKING:
    from loopcheck.agents.model import AgentsModel
    from loopcheck.agents.result import AgentsResult
    from loopcheck.symbolic.conditions import Condition

ON_A_LIMIT = 1e-7  # as a share of the terms of the gap


def _check_names(supposition: Supposition, data: Data) -> None:
    if any(side.has(SUM) for left, _, right in supposition.comparisons for side in (left, right)):
        raise InputError("a sum cannot stand here", "Name it under 'define'", supposition.place)
    for name in sorted(supposition.names):
        family, at = data.locate(name, data.statement.families, "name", supposition.place)
        if len(at) < len(family.indices):
            remedy = f"Name one, such as {data.member(family, [0] * len(family.indices))}"
            raise InputError(f"{name} has several members", remedy, supposition.place)


def supposed(given: object, place: Callable[..., Place], data: Data) -> tuple[Supposition, ...]:
    """Read the entries of a `suppose`."""
    found = read_suppositions(given, place, data.statement.places)
    for each in found:
        _check_names(each, data)
    return found


def applying(given: Sequence[Supposition], model: AgentsModel) -> tuple[Supposition, ...]:
    """Keep the suppositions that apply to a case: not those of what it lacks, or only of what it sets."""
    kept = []
    for each in given:
        with suppress(InputError):
            _check_names(each, model.data)
            if not (each.names and all(map(model.sets, each.names))):
                kept.append(each)
    return tuple(kept)


def _positive(model: AgentsModel) -> list[str]:
    """List the parameters that `positive` speaks of: not what a case sets or borrows, nor what follows it."""
    sources, apart = model.data.sources, {*model.fixed, *model.borrowed}
    while more := {name for name, each in sources.items() if each.uses & apart} - apart:
        apart |= more
    return [name for name in sources if name not in apart]


def unset(model: AgentsModel) -> list[str]:
    """List the members of those parameters."""
    data = model.data
    members = (each for name in _positive(model) for each in data.members(data.statement.parameters[name]))
    return [each for each in members if not model.sets(each)]


def broken(model: AgentsModel, outcomes: Mapping[str, Any]) -> list[str]:
    """List the suppositions that a model's values, or some outcomes of it, break."""
    data, found = model.data, []
    for each in model.supposed:
        for name in _positive(model) if each.text == POSITIVE else ():
            if name in data.statement.rates:  # a state may start from nothing
                continue
            family = data.statement.parameters[name]
            low = np.argwhere(np.broadcast_to(data.arrays[name], data.shape(family.indices)) <= 0)
            members = (member for at in low if not model.sets(member := data.member(family, at)))
            found += [f"{member} > 0 (positive)" for member in itertools.islice(members, 1)]
        values = {name: outcomes.get(name, data.get(name)) for name in each.names}
        if None not in values.values() and not each.holds(values):
            found.append(each.text)
    return found


def after_moves(model: AgentsModel, moves: Collection[str]) -> tuple[Supposition, ...]:
    """Return a model's suppositions for when some moves are parameters, with the limits on those moves."""
    scalar, entries = model.games.game(model.data).model, []
    for each in model.supposed:
        entries += [f"{name} > 0" for name in unset(model)] if each.text == POSITIVE else [each.text]
    made = [each for each in scalar.choices if split_member(each.symbol.name)[0] in moves]
    entries += [f"{c.symbol} {'>=' if e.way > 0 else '<='} {text(e.bound)}" for c in made for e in c.ends]
    known = {*scalar.parameters, *(each.symbol for each in made)}
    own = (each for each in scalar.constraints if each.slack.free_symbols <= known)
    entries += [f"{text(each.slack)} {'=' if each.equality else '>='} 0" for each in own]
    found: list[Supposition] = []
    for entry in entries:
        with suppress(InputError):  # it cannot be typed, as with a label that holds a space
            found += read_suppositions(entry, lambda _: Place(model.path), model.statement.places)
    return tuple(each for each in found if each.names.isdisjoint(model.borrowed))


def limits_of(scalar: Scalar, kinks: bool = False) -> dict[str, sympy.Expr]:
    """Name each inequality, bound and perhaps kink, with the gap that is 0 where it binds."""
    found = {each.name: each.slack for each in scalar.constraints if not each.equality}
    found |= {f"{each.symbol} = {text(end.bound)}": end.room for each in scalar.bounded for end in each.ends}
    formulas = [*scalar.objectives.values(), *(each.slack for each in scalar.constraints)] if kinks else []
    for kink in sorted({kink for each in formulas for kink in each.atoms(sympy.Max, sympy.Min)}, key=str):
        for a, b in itertools.combinations(sorted(kink.args, key=lambda each: bool(each.is_number)), 2):
            found[f"{text(a)} = {text(b)}"] = (a - b) ** 2 + (kink - a) ** 2
    return found


def binding(result: AgentsResult) -> list[str]:
    """Name the inequalities and bounds that an answer of a small model lies on."""
    model, found = result.model, []
    values = {**numbers(model.data), **result.members}
    for name, gap in limits_of(model.games.game(model.data).model).items():
        terms = [float(substitute(term, values)) for term in sympy.Add.make_args(gap)]
        if abs(sum(terms)) <= ON_A_LIMIT * sum(map(abs, terms)):
            found.append(name)
    return found


def of_parameters(model: AgentsModel, free: Sequence[str]) -> dict[Supposition, Condition]:
    """Return the suppositions on parameters alone, as conditions on those that are `free`."""
    from loopcheck.symbolic.suppositions import conditions_of

    data, formulas, held = model.data, dict[str, sympy.Expr](), dict[str, float]()
    for name, source in data.sources.items():
        if not source.formulas and name not in free and not data.statement.parameters[name].indices:
            held[name] = data[name]
        elif isinstance(source.whole, sympy.Expr) and not (source.whole.has(Sum) or "[" in str(source.whole)):
            formulas[name] = source.whole
    plain = {*free, *held, *(name for name in formulas if not data.statement.parameters[name].indices)}
    while more := {name for name in plain & formulas.keys() if not data.sources[name].uses <= plain}:
        plain -= more
    spelt = spelt_out(model.supposed, [name for name in _positive(model) if name in plain])
    return conditions_of((each for each in spelt if each.names <= plain), formulas, held)


def refuse_contradictions(model: AgentsModel) -> None:
    """Raise an error if no values at all meet what a model supposes of its parameters."""
    if broken(model, {}):
        from loopcheck.symbolic.suppositions import refuse_clash

        free = [name for name in _positive(model) if not model.data.sources[name].formulas]
        refuse_clash(of_parameters(model, free), sorted(model.fixed))
