"""From a file, or the same keys in Python, to a checked game."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.games.analysis import GameModel
from loopcheck.games.game import Player, Profile, Rules, State, centre, horizon, read_schedule, read_state
from loopcheck.games.supposing import applying, refuse_contradictions
from loopcheck.inputs.algebra import expanded_size
from loopcheck.inputs.derived import Formulas, follow, ordered, read_parameter
from loopcheck.inputs.documents import Document, Schema, read_document, validate
from loopcheck.inputs.formulas import check_name, normal_name, parse_formula, substitute
from loopcheck.inputs.suppositions import read_suppositions
from loopcheck.symbolic import printing
from loopcheck.symbolic.compiling import evaluate, tidy

SEEDS = (101, 367, 757, 953)
SHOWN = 200  # terms, past which a formula is not divided out for a message


def equation_advice(key: str, text: object) -> str:
    """Say what to leave out if text that cannot be read looks like a whole equation; else nothing."""
    left = re.fullmatch(r"d(\w+) */ *dt|\w+\((\w+)\)|(\w+)['′]", key.strip())
    x = left[left.lastindex or 0] if left else key
    factor = rf"\( *(1 *[-−–] *{re.escape(x)}|{re.escape(x)} *[-−–] *1) *\)"
    if not (left or "=" in str(text) or re.search(factor, str(text))):
        return ""
    return f"For d{x}/dt = {x}*(1 - {x})*(A), write only `{x}: A`, without the {x}*(1 - {x})"


def _has_factor(formula: sympy.Expr, share: sympy.Symbol) -> bool:
    """Whether a formula is zero where the share is 0 or 1, and not between, at arbitrary other values."""
    names = sorted(map(str, formula.free_symbols))

    def zero(seed: int, x: Fraction) -> bool:
        others = {name: Fraction(pow(seed, k, 1009), 1013) for k, name in enumerate(names, 2)}
        return evaluate([formula], others | {share.name: x}) == [0]

    try:
        at_ends = all(zero(seed, Fraction(x)) for seed in SEEDS for x in (0, 1))
        return at_ends and not all(zero(seed, Fraction(seed, 997)) for seed in SEEDS)
    except InputError:
        return all(tidy(formula.xreplace({share: sympy.Integer(x)})) == 0 for x in (0, 1))


def _check_not_whole(x: sympy.Symbol, formula: sympy.Expr, place: Place) -> None:
    """Refuse an advantage that holds its share's own x*(1 - x), however it is arranged."""
    if not (formula.has(x) and _has_factor(formula, x)):
        return
    rest = formula / x / (1 - x)
    if not _finite_at_ends(rest, x) and expanded_size(formula) <= SHOWN:
        rest = sympy.cancel(rest)
    text = printing.text(rest)
    leaves = f", which leaves `{x}: {text}`" if len(text) <= SHOWN and _finite_at_ends(rest, x) else ""
    raise InputError(
        f"this looks like the whole equation for d{x}/dt, in which {x}*(1 - {x}) would then count twice",
        f"If it is, take out {x}*(1 - {x}){leaves}. If the advantage itself has that factor, "
        f"put `advantage:` before the formula, on a line of its own under `{x}:`",
        place,
    )


def _finite_at_ends(formula: sympy.Expr, share: sympy.Symbol) -> bool:
    return not any(formula.xreplace({share: sympy.Integer(end)}).has(sympy.nan, sympy.zoo) for end in (0, 1))


MAX_PROFILES = 1024
MAX_SHARES = 24
LETTERS = "xyzwuvpqrsabcdefghijklmno"


class GameFile(Schema):
    players: dict[str, Any] | None = None
    payoffs: dict[Any, Any] | None = None
    advantages: dict[str, Any] | None = None
    shares: list[str] | None = None
    parameters: dict[str, Any] | None = None
    define: dict[str, Any] | None = None
    suppose: Any = None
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


def _definitions(file: File, parameters: Collection[str]) -> Formulas:
    """Write out what `define` names. The names left in it are checked once the shares are known."""
    given = file.data.define or {}
    names = _distinct(list(given), parameters, file.place("define"))
    places = {name: file.place("define", key) for name, key in zip(names, given, strict=True)}
    spelling = [*parameters, *names, *(file.data.shares or file.data.advantages or ())]
    typed = {
        name: parse_formula(text, places[name], spelling=spelling)
        for name, text in zip(names, given.values(), strict=True)
    }
    found: dict[str, sympy.Expr] = {}
    for name, formula in ordered(typed, places.__getitem__).items():
        found[name] = substitute(formula, found, places[name])
    return {name: found[name] for name in names}


def _formula(
    given: Any, place: Place, names: Collection[str] | None, shares: Collection[str], defined: Formulas
) -> sympy.Expr:
    formula = parse_formula(given, place, spelling=[*(names or ()), *shares, *defined])
    formula = substitute(formula, defined, place) if defined else formula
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
        folded = [_folded(option) for option in options]
        if _folded(word) not in folded:
            raise unknown_name(f"strategy of {player},", word, options, place)
        profile.append(folded.index(_folded(word)))
    return tuple(profile)


def _table(file: File, parameters: Collection[str] | None, defined: Formulas) -> Rules:
    strategies = _strategies(file)
    players = _players(file, strategies, [*(parameters or ()), *defined])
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
            _formula(cell, at, names, shares, defined) for cell, at in zip(row, places, strict=True)
        )
    rules = Rules(players, payoffs)
    if missing := [rules.describe(profile) for profile in reversed(rules.corners) if profile not in payoffs]:
        more = f" and {len(missing) - 1} more" if missing[1:] else ""
        remedy = "Add a line for every combination of strategies"
        raise InputError(f"the profile '{missing[0]}'{more} is missing", remedy, file.place("payoffs"))
    if parameters is None:  # only now is it known which names the shares must avoid
        taken = () if file.data.shares else {*map(str, rules.symbols), *defined}
        return Rules(_players(file, strategies, taken), payoffs)
    return rules


def _typed(file: File, parameters: Collection[str] | None, defined: Formulas) -> Rules:
    given = dict(file.data.advantages or {})
    meant = [
        key for key, entry in given.items() if isinstance(entry, Mapping) and set(entry) == {"advantage"}
    ]
    given |= {key: given[key]["advantage"] for key in meant}
    _check_size([2] * len(given), file.place("advantages"))
    for key, text in given.items():
        try:
            if advice := equation_advice(key, text):
                check_name(key)
                parse_formula(text, spelling=[*(parameters or ()), *given, *defined])
        except InputError as error:
            remedy = f"{error.remedy.rstrip('.')}. {advice}"
            raise InputError(error.cause, remedy, file.place("advantages", key)) from None
    shares = _distinct(list(given), [*(parameters or ()), *defined], file.place("advantages"))
    names = None if parameters is None else [*parameters, *shares]
    formulas = tuple(
        _formula(text, file.place("advantages", key), names, (), defined) for key, text in given.items()
    )
    for key, share, formula in zip(given, shares, formulas, strict=True):
        if key not in meant:
            _check_not_whole(sympy.Symbol(share), formula, file.place("advantages", key))
    return Rules(tuple(Player(name, (name, f"not {name}"), (name,)) for name in shares), typed=formulas)


def _build(file: File) -> GameModel:
    data, (parameters, derived) = file.data, _parameters(file)
    declared = None if data.parameters is None else parameters
    forms = "Give `players` and `payoffs`, or `advantages` alone"
    if data.advantages and (data.players or data.payoffs or data.shares):
        raise InputError("the game is given in two ways", forms, file.place("advantages"))
    if not data.advantages and not (data.players and data.payoffs):
        raise InputError(f"'{'payoffs' if data.players else 'players'}' is missing", forms, file.place())
    defined = _definitions(file, parameters)
    rules = (_typed if data.advantages else _table)(file, declared, defined)
    if declared is None:
        parameters = dict.fromkeys(sorted(map(str, rules.symbols.difference(rules.shares))))
    start = centre(rules) if data.start is None else read_state(rules, data.start, file.place("start"))
    schedule = read_schedule(data.schedule or {}, parameters, file.place)
    known = [*parameters, *(map(str, rules.shares) if data.advantages or data.shares else ())]
    for key, formula in zip(data.define or {}, defined.values(), strict=True):
        for name in sorted(set(map(str, formula.free_symbols)).difference(known)):
            raise unknown_name("name", name, [*known, *defined], file.place("define", key))
    until = horizon(data.until, file.place("until"))
    game = GameModel(rules, parameters, start, until, schedule, derived, definitions=defined)
    typed = read_suppositions(data.suppose, partial(file.place, "suppose"), [*parameters, *defined])
    game = replace(game, supposed=applying(game, typed, refuse=True)).supposing()
    refuse_contradictions(game)
    return game


def load_game(path: str | PathLike[str], encoding: str = "utf-8") -> GameModel:
    """Read a game from a YAML file with the keys of `make_game`.

    Raises
    ------
    InputError
        With the line, the cause and the remedy.
    """
    return replace(_build(read_document(path, GameFile, encoding)), files=(Path(path),), encoding=encoding)


def make_game(
    players: Mapping[str, Sequence[str]] | None = None,
    payoffs: Mapping[Any, Any] | None = None,
    parameters: Mapping[str, Any] | None = None,
    *,
    advantages: Mapping[str, Any] | None = None,
    shares: Sequence[str] | None = None,
    define: Mapping[str, Any] | None = None,
    suppose: Sequence[str] = (),
    schedule: Mapping[str, Any] | None = None,
    start: State | float | None = None,
    until: float = 20,
) -> GameModel:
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
    define : mapping, optional
        Named formulas, which the payoffs and each other may use.
    suppose : sequence of str
        What is taken for granted: ``positive``, and comparisons.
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
    given |= {"define": dict(define or {})}
    return _build(
        validate({**given, "suppose": suppose, "shares": shares, "start": start, "until": until}, GameFile)
    )
