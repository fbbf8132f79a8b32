"""Checking the states and times that users give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.games.stating.rules import Rules
from loopcheck.inputs.parameters import exact, number

SLACK = 1e-12  # by which shares in floating point may sum to more than 1


def horizon(value: Any, place: Place | None = None) -> float:
    time = number(value, place)
    if not 0 <= time <= 1e100:
        raise InputError(f"`until` is {time:g}", "Give a time from 0 to 1e100", place)
    return time


def centre(rules: Rules) -> tuple[Fraction, ...]:
    """The state in which every strategy of a player is equally common."""
    return tuple(Fraction(1, size) for size in rules.sizes for _ in range(size - 1))


def _wrong_length(rules: Rules, count: int, place: Place | None) -> InputError:
    names = ", ".join(share.name for share in rules.shares)
    remedy = f"Give {names}: each player's shares but that of the last strategy, with a point for decimals"
    return InputError(f"a state has {len(rules.shares)} numbers here, not {count}", remedy, place)


def listed(rules: Rules, state: Any, place: Place | None = None) -> list[Any]:
    """Put a state given as a list, a lone number or a mapping from share names in the order of the shares."""
    names = [share.name for share in rules.shares]
    if isinstance(state, Mapping):
        if unknown := [name for name in state if name not in names]:
            raise unknown_name("share", unknown[0], names, place)
        state = [state[name] for name in names if name in state]
    values = (
        list(state) if isinstance(state, Sequence | np.ndarray) and not isinstance(state, str) else [state]
    )
    if len(values) != len(names):
        raise _wrong_length(rules, len(values), place)
    return values


def read_state(rules: Rules, state: Any, place: Place | None = None) -> tuple[Fraction, ...]:
    """Read one state exactly."""
    values = tuple(exact(value, place) for value in listed(rules, state, place))
    for share, value in zip(rules.shares, values, strict=True):
        if not 0 <= value <= 1:
            remedy = "A share lies between 0 and 1; write 0.5 for 50%"
            raise InputError(f"the share {share} is {float(value):g}", remedy, place)
    for player, block in zip(rules.players, rules.blocks, strict=True):
        if len(player.shares) > 1 and (total := float(sum(values[block]))) > 1 + SLACK:
            remedy = f"Keep the sum at 1 or less; the remainder plays {player.strategies[-1]}"
            raise InputError(f"the shares of {player.name} sum to {total:g}", remedy, place)
    return values


def read_states(rules: Rules, states: Any) -> np.ndarray:
    """Read one state, or a list of them with one a row, as floats."""
    try:
        array = np.array(states, dtype=float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 2 or not len(array):
        return np.array(read_state(rules, states), dtype=float)
    if array.shape[1] != len(rules.shares):
        raise _wrong_length(rules, array.shape[1], None)
    good = (array >= 0).all(axis=1) & (array <= 1).all(axis=1)
    for block in rules.blocks:
        good &= array[:, block].sum(axis=1) <= 1 + SLACK
    for row in np.flatnonzero(~good):
        read_state(rules, array[row], Place(key=f"start {row + 1}"))
    return array
