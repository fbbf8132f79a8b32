"""A small model written out member by member. Every symbol is plain, and named as its member: q[north,2]."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Expr, S, Symbol


@dataclass(frozen=True)
class ScalarChoice:
    """Something that one agent chooses. A trade has two agents, its seller and its buyer, and a price."""

    symbol: Symbol
    agents: tuple[str, ...]
    stage: float = 1
    lower: Expr = S.Zero
    upper: Expr = S.Infinity
    start: Expr = S.One
    price: Symbol | None = None


@dataclass(frozen=True)
class ScalarVariable:
    """An unknown that nobody chooses. Its condition is 0 between its bounds, and positive on the lower."""

    symbol: Symbol
    condition: Expr
    lower: Expr = S.Zero
    upper: Expr = S.Infinity
    start: Expr = S.One


@dataclass(frozen=True)
class ScalarConstraint:
    """`slack` is at least 0 or, for an equation, is the right side less the left and is 0."""

    name: str
    agents: tuple[str, ...]
    slack: Expr
    equality: bool = False


@dataclass(frozen=True)
class Scalar:
    """The whole model. What `define` names is written out wherever it is used; a `given` stays a symbol.

    Attributes
    ----------
    objectives
        Each agent's objective as typed. Those in `minimisers` want it low.
    reported
        Further named formulas, such as those of `define`.
    """

    parameters: tuple[Symbol, ...]
    choices: tuple[ScalarChoice, ...]
    objectives: Mapping[str, Expr]
    minimisers: frozenset[str] = frozenset()
    constraints: tuple[ScalarConstraint, ...] = ()
    variables: tuple[ScalarVariable, ...] = ()
    given: Mapping[Symbol, Expr] = field(default_factory=dict)
    reported: Mapping[str, Expr] = field(default_factory=dict)
