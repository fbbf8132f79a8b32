"""A game with its parameters, start and schedule."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.games.stating.rules import Player, Rules
from loopcheck.games.stating.schedule import Change, read_schedule
from loopcheck.games.stating.states import horizon, read_state
from loopcheck.inputs.derived import follow, ordered, read_parameter
from loopcheck.inputs.parameters import exact, normal_name


@dataclass(frozen=True, repr=False)
class Game:
    """An evolutionary game. Make one with `load_game` or `make_game`.

    A *state* lists each player's shares but that of the last strategy, in the order of `shares`.

    Attributes
    ----------
    parameters : mapping of str to Fraction or None
        Exact values; None for a symbol that has none. Equilibria and basins are those of these values.
    start : tuple of Fraction
    until : float
    schedule : tuple
        The changes of parameters over time, which trajectories follow.
    derived : mapping of str to sympy.Expr
        The formula of each parameter that follows from others.
    """

    rules: Rules
    parameters: Mapping[str, Fraction | None]
    start: tuple[Fraction, ...]
    until: float
    schedule: tuple[Change, ...] = ()
    derived: Mapping[str, sympy.Expr] = field(default_factory=dict)

    @property
    def players(self) -> tuple[Player, ...]:
        """The players, in order."""
        return self.rules.players

    @property
    def shares(self) -> tuple[str, ...]:
        """The names of a state's entries."""
        return tuple(share.name for share in self.rules.shares)

    @property
    def advantages(self) -> dict[str, sympy.Expr]:
        """For each share, its strategy's expected payoff less that of the player's last strategy."""
        return dict(zip(self.shares, self.rules.advantages, strict=True))

    @property
    def settable(self) -> tuple[str, ...]:
        """The names that `with_parameters` takes."""
        return tuple(dict.fromkeys([*self.parameters, *(f"start_{name}" for name in self.shares), "until"]))

    def values(self) -> dict[str, Fraction]:
        """Return the parameters, or raise `InputError` if one has no value."""
        known = {name: value for name, value in self.parameters.items() if value is not None}
        if missing := [name for name in self.parameters if name not in known and name not in self.derived]:
            raise InputError(f"no value for {', '.join(missing)}", "Give each a number under `parameters`")
        return known

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Game:
        """Return a copy with other values, such as ``game.with_parameters(S=0.2)``.

        Besides parameters it takes ``until``, and ``start_x`` for the start of each share ``x``.
        Numbers are read as typed: 0.1 is exactly one tenth. The equations are not derived again.
        A parameter that is a formula of others follows them, until it is set itself.
        """
        parameters, derived, until = dict(self.parameters), dict(self.derived), self.until
        start = {f"start_{name}": value for name, value in zip(self.shares, self.start, strict=True)}
        moved = False
        for typed, value in {**(changes or {}), **more}.items():
            name, place = normal_name(typed), Place(key=typed)
            if name in parameters:
                if isinstance(given := read_parameter(value, parameters, place), Fraction):
                    parameters[name] = given
                    derived.pop(name, None)
                else:
                    derived[name] = given
            elif name in start:
                start[name], moved = exact(value, place), True
            elif name == "until":
                until = horizon(value, place)
            else:
                raise unknown_name("parameter", typed, self.settable)
        state = read_state(self.rules, list(start.values())) if moved else self.start
        if derived:
            parameters = follow(derived := ordered(derived), parameters)
        return Game(self.rules, parameters, state, until, self.schedule, derived)

    def with_start(self, start: Any) -> Game:
        """Return a copy that starts from another state."""
        return replace(self, start=read_state(self.rules, start))

    def with_schedule(self, schedule: Mapping[str, Any] | None) -> Game:
        """Return a copy with another schedule, or with none.

        ``{"S": {5: 0}}`` ends S at time 5; ``{"S": {5: "S*exp(5 - t)"}}`` tapers it from then on.
        """
        changes = read_schedule(schedule or {}, self.parameters, lambda *keys: Place(key=" > ".join(keys)))
        return replace(self, schedule=changes)

    def share_label(self, share: str) -> str:
        """Say what a share is, as in ``x: firm, abate``."""
        for player in self.players:
            if share in player.shares and self.rules.payoffs is not None:
                return f"{share}: {player.name}, {player.strategies[player.shares.index(share)]}"
        return share

    def __repr__(self) -> str:
        players = "; ".join(f"{player.name}: {' or '.join(player.strategies)}" for player in self.players)
        return f"<Game of {players}; {len(self.parameters)} parameters>"
