"""A finding in plain words."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from loopcheck.agents.data import Data
from loopcheck.agents.finding import listed
from loopcheck.agents.staging import Finding
from loopcheck.symbolic.indexed import dependents, names


def _marked(data: Data, masks: Mapping[str, Any]) -> list[str]:
    """Name the marked members: a family by its own name if all or many of its members are."""
    found = []
    for name, mask in masks.items():
        family, count = data.statement.families[name], np.count_nonzero(mask)
        if count == mask.size or count > 4:
            found.append(name if count == mask.size else f"{count:,} members of {name}")
        else:
            found += [data.member(family, at) for at in np.argwhere(mask)]
    return found


def _values(arrays: Mapping[str, Any]) -> str:
    said = []
    for name, array in arrays.items():
        present = array[np.isfinite(array)]
        if present.size:
            tiny = 1e-12 * np.abs(present).max()
            low, high = (f"{end * (abs(end) > tiny) + 0.0:.6g}" for end in (present.min(), present.max()))
            if low != high:
                said.append(f"{name} from {low} to {high}")
            else:
                said.append(f"{name} = {low} throughout" if array.size > 1 else f"{name} = {low}")
    return listed(said or ["none"])


def headline(data: Data, finding: Finding) -> str:
    """Say what the agents choose and get, and warn if that is one answer of many."""
    statement, arrays = data.statement, finding.arrays
    many = _marked(data, finding.marks)
    chosen = _values({name: arrays[name] for name in statement.unknowns})
    said = f"{'One' if many else 'The'} equilibrium found has {chosen}."
    if statement.agents:
        said += f" Objectives: {_values({name: arrays[name] for name in statement.agents})}."
    if statement.motion:
        from loopcheck.agents.paths import steady

        end = steady(data, arrays)
        said += f" In the long run, {listed(f'{name} = {end[name] + 0.0:.6g}' for name in statement.rates)}."
    return said + (f" Not unique: {listed(many)}." if many else "")


def notes(data: Data, finding: Finding) -> Iterator[str]:
    """Say what was proved, what was searched, and what is not unique."""
    by_newton = finding.steps["method"] not in ("symbolic", "numerical")
    if not finding.trouble:
        if by_newton:
            yield from _evidence(data, finding.verdicts)
        if many := _marked(data, finding.marks):
            yield f"Not unique: {listed(many)}. Other equilibria give them other values."
        elif by_newton:
            yield "No other solution lies next to this one."
        yield from finding.notes
        gaps = {n: ~(np.isfinite(a) | data.absent.get(n, False)) for n, a in finding.arrays.items()}
        for name in _marked(data, gaps):
            yield f"{name} has no value here: it is undefined, infinite or too rough to integrate."
        if data.statement.motion:
            from loopcheck.agents import paths

            yield from paths.notes(data.statement)


def _evidence(data: Data, verdicts: Mapping[str, Any]) -> Iterator[str]:
    if proved := _marked(data, {name: np.asarray(each == "concave") for name, each in verdicts.items()}):
        yield f"No better move exists for {listed(proved)}: the problem is proved concave."
    if searched := _marked(data, {name: np.asarray(each == "searched") for name, each in verdicts.items()}):
        yield f"The problem of {listed(searched)} is not proved concave; a search found no better move."


def idle(data: Data, spared: Collection[str]) -> Iterator[str]:
    """Say what in the file has no effect, but for the parameters that are `spared`."""
    statement, used = (
        data.statement,
        set(data.statement.discrete).union(*(each.uses for each in data.sources.values())),
    )
    for family in statement.families.values():
        used.update(*(names(each) for each in family.formulas))
    if unused := [name for name in statement.parameters if name not in used and name not in spared]:
        yield f"No formula uses the parameter{'s' if len(unused) > 1 else ''} {listed(unused)}."
    for name, unknown in statement.unknowns.items():
        if not unknown.owners:
            continue
        agent, moved = statement.agents[unknown.owners[0].agent], dependents(statement.transparent, {name})
        binding = [each for each in statement.binding(agent.name) if names(each.slack) & moved]
        if agent.name not in moved and not binding and not data.staged:
            yield f"{agent.name} chooses {name}, but neither its objective nor its constraints depend on it."
        if unknown.price and (shared := [each.name for each in binding if each.agent is None]):
            yield f"The multiplier of {listed(shared)} counts once for the trade {name}, in its price."


def formulas(data: Data, closed: Any) -> dict[str, str]:
    """Return a closed form as text, without the parameters that are formulas of others."""
    return {name: text for name, text in closed.texts().items() if name.partition("[")[0] not in data.sources}
