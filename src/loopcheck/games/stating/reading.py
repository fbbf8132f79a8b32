"""From a file, or the same keys in Python, to a checked game."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from os import PathLike
from typing import Any

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.games.stating.doubts import equation_advice
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.rules import Player, Profile, Rules
from loopcheck.games.stating.schedule import read_schedule
from loopcheck.games.stating.states import centre, horizon, read_state
from loopcheck.inputs.derived import follow, ordered, read_parameter
from loopcheck.inputs.documents import Document, Schema, read_document, validate
from loopcheck.inputs.formulas import check_name, normal_name, parse_formula

MAX_PROFILES = 1024
MAX_SHARES = 24
LETTERS = "xyzwuvpqrsabcdefghijklmno"


class GameFile(Schema):
    players: dict[str, Any] | None = None
    payoffs: dict[Any, Any] | None = None
    advantages: dict[str, Any] | None = None
    shares: list[str] | None = None
    parameters: dict[str, Any] | None = None
    schedule: dict[str, Any] | None = None
    start: Any = None
    until: Any = 20


File = Document[GameFile]


def _words(value: Any) -> list[str]:
    """Read ``[a, b]`` or ``a, b`` as names."""
    parts = value if isinstance(value, list | tuple) else [value]
    text = ",".join(str(part).lower() if isinstance(part, bool) else str(part) for part in parts)
    return [" ".join(word.split()) for word in re.split("[,，、]", text)]


def _folded(word: str) -> str:
    return normal_name(word).casefold()


def _check_size(sizes: Sequence[int], place: Place) -> None:
    if sum(sizes) - len(sizes) > MAX_SHARES or math.prod(sizes) > MAX_PROFILES:
        remedy = f"The limit is {MAX_PROFILES:,} strategy profiles and {MAX_SHARES} shares"
        raise InputError("the game is too large", remedy, place)


def _distinct(names: Sequence[str], taken: Collection[str], place: Place) -> list[str]:
    spelt = [check_name(name, place) for name in names]
    for name in spelt:
        if spelt.count(name) > 1 or name in taken:
            raise InputError(f"the name '{name}' is used for two things", "Rename one of them", place)
    return spelt


def _parameters(file: File) -> tuple[dict[str, Fraction | None], dict[str, sympy.Expr]]:
    """Each parameter's value, and the formulas of those that follow from others."""
    values: dict[str, Any] = {}
    places: dict[str, Place] = {}
    for typed, value in (file.data.parameters or {}).items():
        place = file.place("parameters", typed)
        if value is None and (typed[0].isdigit() or ":" in typed or "=" in typed):
            remedy = "Write 'name: value' with a space after the colon, and a point for decimals"
            raise InputError(f"'{typed}' has no value", remedy, place)
        name = _distinct([typed], values, place)[0]
        values[name], places[name] = value, place
    read = {name: v if v is None else read_parameter(v, values, places[name]) for name, v in values.items()}
    derived = ordered({name: v for name, v in read.items() if isinstance(v, sympy.Expr)}, places.__getitem__)
    return follow(derived, read, places.__getitem__), derived


def _strategies(file: File) -> dict[str, list[str]]:
    strategies = {name: _words(given) for name, given in (file.data.players or {}).items()}
    for name, words in strategies.items():
        if len(words) < 2 or not all(words) or len(set(map(_folded, words))) < len(words):
            remedy = "List two or more, each with its own name, such as [abate, pollute]"
            raise InputError(
                f"the strategies of {name} do not make a choice", remedy, file.place("players", name)
            )
    _check_size([len(words) for words in strategies.values()], file.place("players"))
    return strategies


def _players(file: File, strategies: Mapping[str, list[str]], taken: Collection[str]) -> tuple[Player, ...]:
    """Name the shares as the file does, or else x, y, z, ... (x1, x2, ... for more than two strategies)."""
    counts = [len(words) - 1 for words in strategies.values()]
    if file.data.shares is not None:
        names = _distinct(file.data.shares, taken, file.place("shares"))
        if len(names) != sum(counts):
            remedy = "Name the share of each strategy but every player's last"
            raise InputError(
                f"there are {sum(counts)} shares, not {len(names)}", remedy, file.place("shares")
            )
    else:
        stems = (letter * size for size in itertools.count(1) for letter in LETTERS)
        names = []
        for count in counts:
            options = ([stem] if count == 1 else [f"{stem}{k + 1}" for k in range(count)] for stem in stems)
            names += next(option for option in options if set(option).isdisjoint(taken))
    rest = iter(names)
    return tuple(
        Player(name, tuple(words), tuple(itertools.islice(rest, len(words) - 1)))
        for name, words in strategies.items()
    )


def _formula(given: Any, place: Place, names: Collection[str] | None, shares: Collection[str]) -> sympy.Expr:
    formula = parse_formula(given, place)
    for name in sorted(symbol.name for symbol in formula.free_symbols):
        if names is None or name in names:
            continue
        error = unknown_name("name", name, names)
        remedy = f"{error.remedy}. Give a new name a value under `parameters`"
        if name == "t":
            remedy = "To make a parameter change with time, give it a formula of t under `schedule`"
        elif name in shares:
            line = f"shares: [{', '.join(shares)}]"
            remedy = f"Give it a value under `parameters` or, if it is a share, add `{line}`"
        raise InputError(error.cause, remedy, place)
    return formula


def _profile(key: Any, strategies: Mapping[str, list[str]], place: Place) -> Profile:
    words = _words(key)
    if len(words) != len(strategies):
        example = ", ".join(options[0] for options in strategies.values())
        remedy = f"Name one strategy for each player, with commas between, such as '{example}'"
        raise InputError(f"this is not a profile of {len(strategies)} strategies", remedy, place)
    profile = []
    for word, (player, options) in zip(words, strategies.items(), strict=True):
        if _folded(word) not in (folded := [_folded(option) for option in options]):
            raise unknown_name(f"strategy of {player},", word, options, place)
        profile.append(folded.index(_folded(word)))
    return tuple(profile)


def _table(file: File, parameters: Collection[str] | None) -> Rules:
    strategies = _strategies(file)
    players = _players(file, strategies, parameters or ())
    shares = [name for player in players for name in player.shares]
    names = None if parameters is None else [*parameters, *(shares if file.data.shares else ())]
    payoffs: dict[Profile, tuple[sympy.Expr, ...]] = {}
    for key, given in (file.data.payoffs or {}).items():
        place = file.place("payoffs", key if isinstance(key, str) else ", ".join(_words(key)))
        profile = _profile(key, strategies, place)
        row = given if isinstance(given, list | tuple) else [given]
        if profile in payoffs:
            raise InputError("this profile is repeated", "Keep one", place)
        if len(row) != len(players):
            remedy = (
                f"List one for each of {', '.join(strategies)} in square brackets, with a point for decimals"
            )
            raise InputError(f"{len(players)} payoffs are needed here, not {len(row)}", remedy, place)
        places = [file.place("payoffs", key, i) if isinstance(key, str) else place for i in range(len(row))]
        payoffs[profile] = tuple(
            _formula(cell, at, names, shares) for cell, at in zip(row, places, strict=True)
        )
    rules = Rules(players, payoffs)
    if missing := [rules.describe(profile) for profile in reversed(rules.corners) if profile not in payoffs]:
        more = f" and {len(missing) - 1} more" if missing[1:] else ""
        remedy = "Add a line for every combination of strategies"
        raise InputError(f"the profile '{missing[0]}'{more} is missing", remedy, file.place("payoffs"))
    if parameters is None:  # only now is it known which names the shares must avoid
        return Rules(
            _players(file, strategies, () if file.data.shares else set(map(str, rules.symbols))), payoffs
        )
    return rules


def _typed(file: File, parameters: Collection[str] | None) -> Rules:
    given = file.data.advantages or {}
    _check_size([2] * len(given), file.place("advantages"))
    for key, text in given.items():
        try:
            if advice := equation_advice(key, text):
                check_name(key)
                parse_formula(text)
        except InputError as error:
            remedy = f"{error.remedy.rstrip('.')}. {advice}"
            raise InputError(error.cause, remedy, file.place("advantages", key)) from None
    shares = _distinct(list(given), parameters or (), file.place("advantages"))
    names = None if parameters is None else [*parameters, *shares]
    formulas = tuple(_formula(text, file.place("advantages", key), names, ()) for key, text in given.items())
    return Rules(tuple(Player(name, (name, f"not {name}"), (name,)) for name in shares), typed=formulas)


def _build(file: File) -> Game:
    data, (parameters, derived) = file.data, _parameters(file)
    declared = None if data.parameters is None else parameters
    forms = "Give `players` and `payoffs`, or `advantages` alone"
    if data.advantages and (data.players or data.payoffs or data.shares):
        raise InputError("the game is given in two ways", forms, file.place("advantages"))
    if not data.advantages and not (data.players and data.payoffs):
        raise InputError(f"'{'payoffs' if data.players else 'players'}' is missing", forms, file.place())
    rules = _typed(file, declared) if data.advantages else _table(file, declared)
    if declared is None:
        parameters = dict.fromkeys(sorted(map(str, rules.symbols.difference(rules.shares))))
    start = centre(rules) if data.start is None else read_state(rules, data.start, file.place("start"))
    schedule = read_schedule(data.schedule or {}, parameters, file.place)
    return Game(rules, parameters, start, horizon(data.until, file.place("until")), schedule, derived)


def load_game(path: str | PathLike[str], encoding: str = "utf-8") -> Game:
    """Read a game from a YAML file with the keys of `make_game`.

    Raises
    ------
    InputError
        With the line, the cause and the remedy.
    """
    return _build(read_document(path, GameFile, encoding))


def make_game(
    players: Mapping[str, Sequence[str]] | None = None,
    payoffs: Mapping[Any, Any] | None = None,
    parameters: Mapping[str, Any] | None = None,
    *,
    advantages: Mapping[str, Any] | None = None,
    shares: Sequence[str] | None = None,
    schedule: Mapping[str, Any] | None = None,
    start: Any = None,
    until: float = 20,
) -> Game:
    """Build a game from `players` and `payoffs`, or from `advantages`.

    Parameters
    ----------
    players : mapping
        Each player's strategies.
    payoffs : mapping
        For each profile, as ``"abate, inspect"`` or a tuple, one number or formula (as text) for each player.
    parameters : mapping, optional
        The value of every name in the formulas, or its formula in the others; None leaves one as a symbol.
        Without this, all are symbols.
    advantages : mapping
        For each share ``x``, the formula A in dx/dt = x (1 - x) A.
    shares : sequence of str, optional
        Names for a state's entries, in place of x, y, z. Payoffs may use shares that are named here.
    schedule : mapping, optional
        See `Game.with_schedule`.
    start : sequence, optional
        By default each player's strategies are equally common.
    until : float

    Examples
    --------
    >>> game = make_game(advantages={"x": "a + y", "y": "2*x - 1"}, parameters={"a": -0.5})
    """
    tables = {"players": players, "payoffs": payoffs, "parameters": parameters, "advantages": advantages}
    given = {key: dict(value) for key, value in {**tables, "schedule": schedule}.items() if value is not None}
    if payoffs is not None:
        given["payoffs"] = {
            key: row.tolist() if hasattr(row, "tolist") else row for key, row in payoffs.items()
        }
    return _build(validate({**given, "shares": shares, "start": start, "until": until}, GameFile))
