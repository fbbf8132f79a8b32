"""Each agent's problem, the derived conditions and the closed forms, as a paper would set them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import sympy

from loopcheck.agents.showing.printer import Printer
from loopcheck.agents.solving.derivation import derive
from loopcheck.agents.stating.data import Data
from loopcheck.agents.stating.indexed import Indices, names
from loopcheck.agents.stating.statement import Agent, Constraint, Unknown, dependents
from loopcheck.outputs import latex_document, latex_text

_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "="}


def _aligned(rows: Iterable[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _bounded(printer: Printer, unknown: Unknown) -> str:
    lower, name, upper = map(printer.stated, (unknown.lower, unknown.symbol, unknown.upper))
    if unknown.upper == sympy.oo:
        return rf"{name} \in \mathbb{{R}}" if unknown.lower == -sympy.oo else rf"{name} \ge {lower}"
    return rf"{name} \le {upper}" if unknown.lower == -sympy.oo else rf"{lower} \le {name} \le {upper}"


def _constraint(printer: Printer, each: Constraint, own: Indices) -> str:
    sides = f"{printer.stated(each.left)} {_SIGNS.get(each.sign, each.sign)} {printer.stated(each.right)}"
    rest = tuple(index for index in each.indices if each.agent is None or index not in own)
    shared = r",\ \text{shared}" * (each.agent is None)
    return rf"{sides}{printer.every(rest)} \qquad ({printer.stated(each.symbol)}{shared})"


def _problem(printer: Printer, agent: Agent) -> str:
    chosen = list({unknown.name: unknown for unknown, _ in printer.statement.chosen(agent.name)}.values())
    over = r",\,".join(printer.stated(each.symbol) for each in chosen)
    limits = [_constraint(printer, each, agent.indices) for each in printer.statement.binding(agent.name)]
    limits.append(r",\quad ".join(_bounded(printer, each) for each in chosen))
    aim = rf"\{'max' if agent.sign > 0 else 'min'}_{{{over}}}\ &{printer.stated(agent.formula)}"
    return _aligned([aim, r"\text{subject to}\ &" + r" \\ &".join(limits)])


def _where(printer: Printer, unknown: Unknown | None) -> str:
    tests = [
        f"{printer.stated(a)} {_SIGNS.get(sign, sign)} {printer.stated(b)}"
        for a, sign, b in getattr(unknown, "where", ())
    ]
    return rf"\ \text{{with}}\ {', '.join(tests)}" if tests else ""


def _conditions(printer: Printer, only: Iterable[str] | None = None) -> Iterator[str]:
    statement = printer.statement
    derivation = derive(statement)
    families: Mapping[str, Any] = {**statement.unknowns, **statement.constraints, **derivation.kinks}
    for name in families if only is None else only:
        family, formula = families[name], printer.stated(derivation.conditions.formulas[name])
        if not isinstance(unknown := family, Unknown):
            lower = -sympy.oo if getattr(family, "sign", "") == "=" else sympy.S.Zero
            upper = sympy.S.One if name in derivation.kinks else sympy.oo
            unknown = Unknown(name, family.indices, family.place, lower, upper)
        sign = {(True, False): r"\ge 0", (False, True): r"\le 0", (False, False): "= 0"}.get(
            (unknown.lower != -sympy.oo, unknown.upper != sympy.oo), ""
        )
        every = printer.every(family.indices) + _where(printer, unknown)
        yield rf"{_bounded(printer, unknown)} \quad\perp\quad &{formula} {sign}{every}"


def _equations(printer: Printer, definitions: Iterable[Any]) -> list[str]:
    return [f"{printer.stated(each.symbol)} &= {printer.stated(each.formula)}" for each in definitions]


def _title(data: Data, agent: Agent) -> str:
    statement = data.statement
    own = [data.stages[unknown.name] for unknown, _ in statement.chosen(agent.name)] if data.staged else []
    stages = sorted({int(stage) for each in own for stage in each.flat})
    moves = f", who moves in stage {' and '.join(map(str, stages))}" if stages else ""
    return f"The problem of {'each ' * bool(agent.indices)}{statement.plain(agent.symbol)}{moves}:"


def model_sections(data: Data) -> Iterator[tuple[str, str]]:
    """Yield sentences, each with the maths that it introduces."""
    statement, printer = data.statement, Printer(data.statement)
    for given, words in ((False, "Definitions:"), (True, "Values that every agent takes as given:")):
        if rows := _equations(printer, (d for d in statement.definitions.values() if d.given == given)):
            yield words, _aligned(rows)
    yield from ((_title(data, agent), _problem(printer, agent)) for agent in statement.agents.values())
    words = (
        "Each condition is 0 where its unknown is between its bounds, at least 0 at the lower bound,"
        " and at most 0 at the upper."
    )
    if data.staged:
        last = max(stage.max() for stage in data.stages.values())
        later = [n for n in statement.unknowns if n not in data.stages or (data.stages[n] == last).all()]
        moved = dependents(statement.formulas, later)
        later += [name for name, each in statement.constraints.items() if names(each.slack) & moved]
        if later and not derive(statement).kinks:
            yield (
                f"The conditions of the last stage, which earlier ones anticipate. {words}",
                _aligned(_conditions(printer, later)),
            )
        return
    if derive(statement).kinks:
        words += " Each t is the share of the first side of a max or min in its slope."
    yield f"The equilibrium conditions. {words}", _aligned(_conditions(printer))
    if prices := _equations(printer, derive(statement).prices.values()):
        yield "The price of each trade is its seller's marginal cost:", _aligned(prices)


def closed_sections(data: Data, closed: Any) -> Iterator[tuple[str, str]]:
    """Yield the closed forms and the conditions under which they hold, with long parts named."""
    printer, named = Printer(data.statement, decimals=False), dict[sympy.Expr, sympy.Symbol]()

    def short(formula: sympy.Expr) -> str:
        terms = []
        for whole in sympy.Add.make_args(formula):
            term = whole.xreplace(named)
            while not printer.fits(term) and (sums := term.atoms(sympy.Add)):
                longest = max(sorted(sums, key=str), key=sympy.count_ops)
                named[longest] = sympy.Symbol(f"part {len(named) + 1}")
                term = term.xreplace(named)
            terms.append(term)
        return printer.lines(sympy.Add(*terms))

    rows = [f"{printer.doprint(sympy.Symbol(name))} &= {short(f)}" for name, f in closed.formulas.items()]
    tests = [f"&{short(c.lhs)} {_SIGNS.get(c.rel_op, c.rel_op)} {short(c.rhs)}" for c in closed.valid_if]
    parts: list[str] = []
    while len(parts) < len(named):
        part, symbol = list(named.items())[len(parts)]
        parts.append(f"{printer.doprint(symbol)} &= {short(part)}")
    for words, lines in (("In closed form:", rows), ("These formulas hold if", tests), ("where", parts)):
        if lines:
            yield words, _aligned(lines)


def to_latex(model: Any, closed: Any = None) -> str:
    """Return a whole LaTeX document of a model and, if given, its closed form."""
    sections = [*model_sections(model.data), *(closed_sections(model.data, closed) if closed else ())]
    parts = (
        f"\\noindent {latex_text(words)}\n{maths.replace('{aligned}', '{align*}')}\n"
        for words, maths in sections
    )
    return latex_document("\n".join([r"\allowdisplaybreaks", *parts]))
