"""A paper's models as we read them, so that its authors can check our typing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import sympy
from markupsafe import Markup

from loopcheck.agents import AgentsModel
from loopcheck.agents.latex import model_sections
from loopcheck.games import Game
from loopcheck.interface import HasSuppositions, Model
from loopcheck.ledger.paper import Paper
from loopcheck.ledger.scope import Variant
from loopcheck.network import Network
from loopcheck.notebooks.html import maths_html, table_html
from loopcheck.outputs import latex_formula, latex_name
from loopcheck.outputs.formats import is_number
from loopcheck.symbolic.printing import text
from loopcheck.vi import Complementarity

MAX_MEMBERS = 36  # of a parameter whose values are listed
Part = tuple[str, Markup]  # a sentence, and the formulas or table that it introduces


@dataclass
class AsRead:
    """One model. Its `settings` are plain text, and `like` names an earlier model with the same formulas."""

    name: str
    files: list[str]
    stated: list[Part]
    derived: list[Part]
    settings: list[str]
    found: list[str] = field(default_factory=list)
    supposed: list[str] = field(default_factory=list)
    like: str = ""


def _equations(words: str, formulas: Mapping[str, sympy.Expr]) -> Iterator[Part]:
    """Yield formulas by their left sides, which are in LaTeX."""
    if formulas:
        rows = r" \\ ".join(f"{left} &= {latex_formula(right)}" for left, right in formulas.items())
        yield words, maths_html(rf"\begin{{aligned}}{rows}\end{{aligned}}", display=True)


def _named(formulas: Mapping[str, sympy.Expr]) -> dict[str, sympy.Expr]:
    return {latex_name(name): formula for name, formula in formulas.items()}


def _game(game: Game) -> Iterator[Part]:
    rules = game.rules
    yield from _equations("Definitions:", _named(game.definitions))
    if rules.payoffs is None:
        shares = zip(rules.shares, rules.typed, strict=True)
        gains = {rf"\text{{advantage of }}{latex_formula(share)}": gain for share, gain in shares}
        yield from _equations("Each strategy's payoff, less that of the player's last strategy:", gains)
    else:
        rows = [
            (rules.describe(profile), player.name, payoff)
            for profile, payoffs in rules.payoffs.items()
            for player, payoff in zip(game.players, payoffs, strict=True)
        ]
        table = pd.DataFrame(rows, columns=["strategies", "player", "payoff"])
        meanings = (
            f"{share} is the share of {player.name} that plays “{strategy}”"
            for player in game.players
            for share, strategy in zip(player.shares, player.strategies, strict=False)
        )
        yield f"The payoffs. Here {', and '.join(meanings)}.", Markup(table_html(table))
    changes = {
        rf"\text{{from time }}{latex_formula(each.time)}:\ {latex_name(each.name)}": each.formula
        for each in game.schedule
    }
    yield from _equations("The schedule:", changes)


def _parts(model: Model) -> tuple[list[Part], list[Part]]:
    """Return what a model's file states, and the conditions that were derived from that."""
    if isinstance(model, AgentsModel):
        parts = [(words, maths_html(maths, display=True)) for words, maths in model_sections(model.data)]
        first = next((at for at, (_, maths) in enumerate(parts) if r"\perp" in maths), len(parts))
        typed = any(each.condition is not None for each in model.statement.unknowns.values())
        return (parts, []) if typed else (parts[:first], parts[first:])
    if isinstance(model, Game):
        return list(_game(model)), []
    if isinstance(model, Network):
        inequality = "The variational inequality:", maths_html(model.latex(), display=True)
        return list(_equations("A closed-loop network, with:", _named(model.functions))), [inequality]
    if isinstance(model, Complementarity):
        return [("Each variable's bounds and condition:", maths_html(model.latex(), display=True))], []
    return [], []


def _following(variant: Variant) -> dict[str, sympy.Expr]:
    """Return the parameters that are formulas of others."""
    model, own = variant.solver.model, {}
    if isinstance(model, AgentsModel):
        sources = model.data.sources.items()
        own = {name: model.statement.plain(each.whole) for name, each in sources if None in each.formulas}
    elif isinstance(model, Game | Network):
        own = dict(model.derived if isinstance(model, Game) else model.formulas)
    return own | dict(variant.follows)


def _value(value: object) -> str:
    if isinstance(value, Fraction) and Fraction(f"{float(value):.12g}") != value and value.denominator < 1000:
        return str(value)
    if isinstance(value, np.ndarray | list | tuple) and np.ndim(value):
        if np.size(value) > MAX_MEMBERS:
            return f"{np.size(value):,} values"
        return f"({', '.join(map(_value, value))})"
    if isinstance(value, np.ndarray) or is_number(value):
        return f"{float(value):.12g}"
    return value.name if isinstance(value, Path) else str(value)


def _values(variant: Variant) -> Iterator[str]:
    model, following = variant.solver.model, _following(variant)
    if isinstance(model, AgentsModel):  # an array lists its values in the order of these labels
        for name, index in model.statement.indices.items():
            yield f"{name} runs over {_value([str(label) for label in model.data.labels(index)])}"
    for name, value in variant.solver.parameters.items():
        if name in following:
            yield f"{name} = {text(following[name])}"
        elif value is not None:
            yield f"{name} = {_value(value)}"


def models_as_read(paper: Paper) -> list[AsRead]:
    """Return each model that a paper names."""
    models: list[AsRead] = []
    for name, variant in paper.models.items():
        model = variant.solver.model
        files = [Path(os.path.relpath(file, paper.folder)).as_posix() for file in variant.files]
        each = AsRead(name, files, *_parts(model), list(_values(variant)))
        each.like = next((other.name for other in models if each.stated and other.stated == each.stated), "")
        each.found = list(model.found) if isinstance(model, AgentsModel | Game) else []
        each.supposed = list(model.suppositions) if isinstance(model, HasSuppositions) else []
        models.append(each)
    return models
