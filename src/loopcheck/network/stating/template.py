"""A network as a model of agents: `template.yml`, filled in with its formulas and numbers.

A parameter of the user's has a copy for each kind of link or member whose formula uses it, such as
``haul__ms[m,s]``. So no name of theirs can meet one of the template's.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from loopcheck.agents.stating.data import Data
from loopcheck.agents.stating.indexed import ZERO, names, pieces, ref, rewrite
from loopcheck.agents.stating.parameters import Reader, Source
from loopcheck.agents.stating.reading import state
from loopcheck.agents.stating.schema import AgentsFile
from loopcheck.agents.stating.statement import Statement
from loopcheck.home import shipped_book
from loopcheck.inputs.documents import peek, validate
from loopcheck.inputs.formulas import SUM
from loopcheck.network.names import FUNCTIONS, REQUIRED, TAKEN_AS_GIVEN, VARIABLES
from loopcheck.network.stating.model import Network

COPY = "__"


@lru_cache(maxsize=32)
def stated(functions: tuple[tuple[str, sympy.Expr], ...], reading: str) -> Statement:
    """Return the agents' problems. They hold no size and no parameter's value."""
    keys = peek(Path(__file__).with_name("template.yml"))
    for name, formula in functions:
        axes, own = FUNCTIONS[name]
        spelt = {each: ref(own.get(each.name, f"{each}{COPY}{axes}"), axes) for each in formula.free_symbols}
        keys["parameters"] |= {
            new.name: 0 for old, new in sorted(spelt.items(), key=str) if old.name not in own
        }
        keys["given" if name in TAKEN_AS_GIVEN else "define"][ref(name, axes).name] = _summed(
            formula.xreplace(spelt), axes
        )
    if reading != "derived":
        printed = peek(shipped_book() / "data" / "subsidy" / "published" / "readings.yml")
        del keys["agents"]["manufacturer[m]"]["chooses"]["e[m]"]
        keys["variables"]["e[m]"] = printed[reading.replace("-", "_")]
    statement = state(validate(keys, AgentsFile))
    return replace(statement, order=tuple(VARIABLES), edges=_edges(statement))


def _summed(formula: sympy.Expr, axes: str) -> sympy.Expr:
    """Write each total() as sums over all the axes."""
    return formula.replace(
        sympy.Function("total"), lambda body: reduce(lambda b, a: SUM(sympy.Symbol(a), b), axes[::-1], body)
    )


def _edges(statement: Statement) -> tuple[sympy.Expr, ...]:
    """Return what must stay positive, since beyond its capacity a cost such as q/(cap - q) means nothing."""
    flows = frozenset(VARIABLES)
    costs = [statement.definitions[name].formula for name in FUNCTIONS if not name.startswith("demand")]
    bases = {part.base for cost in costs for part in pieces(cost) if part.is_Pow and part.exp.is_negative}
    edges = (base * rewrite(base, flows, lambda *_: ZERO) for base in bases if names(base) & flows)
    return tuple(edge for edge in edges if edge != 0)


def filled(network: Network) -> Data:
    """Return a network's statement with its numbers."""
    statement = stated(tuple(network.functions.items()), network.reading)
    given: dict[str, Any] = dict(zip("MSD", network.size, strict=True))
    sources = {}
    for name, family in statement.parameters.items():
        own = name.rpartition(COPY)[0] or name
        value = np.asarray(given[name] if name in given else network.parameters[own]) + 0.0
        if value.ndim and own in REQUIRED:  # it has a value for each member, but the formula may cover links
            value = value.reshape([-1 if axis == REQUIRED[own][0] else 1 for axis in family.indices])
            value = np.broadcast_to(value, network.shape("".join(family.indices)))
        sources[name] = Source(value, family.place)
    return Data(Reader(statement, network.folder, network.encoding), sources)
