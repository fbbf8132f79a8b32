"""The symbolic analysis as a LaTeX document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import sympy

from loopcheck.games.stating.model import Game
from loopcheck.games.stating.symbolic import (
    corner_table,
    expected_payoffs,
    jacobian,
    parts_of,
    replicator_equations,
)
from loopcheck.outputs import latex_document, latex_formula, latex_text

_PACKAGES = r"\usepackage{array,longtable}"


def _breakable(formula: Any) -> str:
    """TeX breaks a line of maths at + and -, but not between brackets that stretch."""
    text = latex_formula(formula)
    return (
        text
        if r"\frac" in text and len(text) < 300
        else text.replace(r"\left(", "(").replace(r"\right)", ")")
    )


def _section(title: str, lines: Iterable[str]) -> str:
    paragraphs = "\n\n".join(rf"\hangindent=2em {line}\par\medskip" for line in lines)
    return f"\\section*{{{title}}}\n\\begin{{flushleft}}\n{paragraphs}\n\\end{{flushleft}}"


def _equation(left: str, right: Any) -> str:
    return rf"$\displaystyle {left} = {_breakable(right)}$"


def _conditions(condition: sympy.Basic) -> list[str]:
    if condition in (sympy.true, sympy.false):
        return ["always" if condition else "never"]
    return [f"${_breakable(part)}$" for part in parts_of(condition)]


def _corners(game: Game) -> str:
    table, rows = corner_table(game), []
    for row in table.to_dict("records"):
        corner = [row["corner"], *([latex_text(row["strategies"])] if "strategies" in row else [])]
        values = [f"${_breakable(value)}$" for key, value in row.items() if key.startswith("eigenvalue")]
        cells = (corner, values, _conditions(row["stable if"]))
        rows.append(" & ".join(r"\par\smallskip ".join(cell) for cell in cells) + r" \\ \addlinespace")
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{{width}\linewidth}}" for width in (0.17, 0.38, 0.38)
    )
    head = r"\toprule Corner & Eigenvalues & Stable if all of these hold \\ \midrule \endhead"
    lines = [r"\section*{Corners}", rf"\begin{{longtable}}{{{columns}}}", head, *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{longtable}"])


def _sections(game: Game) -> Iterator[str]:
    shares = [latex_formula(share) for share in game.rules.shares]
    if game.rules.payoffs is not None:
        meanings = [(player.name, strategy) for player in game.players for strategy in player.strategies[:-1]]
        named = zip(shares, meanings, strict=True)
        yield _section("Shares", (f"${share}$: {latex_text(', '.join(meaning))}" for share, meaning in named))
        payoffs = expected_payoffs(game).items()
        yield _section(
            "Expected payoffs",
            (_equation(rf"U_{{\text{{{latex_text(', '.join(key))}}}}}", value) for key, value in payoffs),
        )
    if game.derived:
        derived = ((latex_formula(sympy.Symbol(name)), formula) for name, formula in game.derived.items())
        yield _section("Parameters that follow from others", (_equation(*pair) for pair in derived))
    equations = zip(shares, replicator_equations(game).values(), strict=True)
    yield _section("Replicator equations", (_equation(rf"\frac{{d{{{x}}}}}{{dt}}", f) for x, f in equations))
    entries = (
        (i + 1, j + 1, entry) for i, row in enumerate(jacobian(game).tolist()) for j, entry in enumerate(row)
    )
    yield _section("Jacobian", (_equation(f"J_{{{i},{j}}}", entry) for i, j, entry in entries))
    yield _corners(game)


def to_latex(game: Game) -> str:
    """Write the expected payoffs, replicator equations, Jacobian and corner table as a LaTeX document.

    It compiles with pdflatex, and long formulas break across lines. The parameters need no values.
    """
    begin = r"\begin{document}"
    return latex_document("\n\n".join(_sections(game))).replace(begin, f"{_PACKAGES}\n{begin}", 1)
