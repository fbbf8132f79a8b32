"""Each agent's problem, the derived conditions and the results, as a paper would set them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import sympy

from loopcheck.agents.chance import DISCRETE
from loopcheck.agents.conditions import derive
from loopcheck.agents.data import Data
from loopcheck.agents.statement import Agent, Constraint, Statement, Unknown
from loopcheck.inputs.formulas import SUM, split_member
from loopcheck.outputs import latex_document, latex_name, latex_text
from loopcheck.outputs.printer import FormulaPrinter
from loopcheck.symbolic.functions import If
from loopcheck.symbolic.indexed import Indices, Step, dependents, free, names, ref, unshifted

if TYPE_CHECKING:
    from loopcheck.agents.comparing import SideBySide
    from loopcheck.agents.exact.closed_forms import ClosedForm
    from loopcheck.agents.model import AgentsModel
    from loopcheck.agents.result import AgentsResult

_CALLS = {
    name: rf"\operatorname{{{name}}}" for name in ("E", "Var", "CVaR", "uniform", "normal", "exponential")
}
_CALLS |= {"Pr": r"\Pr", "Below": r"\Phi", "Bell": r"\phi"}
LINE = 135  # characters of LaTeX, after which a sum of terms goes on in the next line


def _name(name: str) -> str:
    return latex_name(name).replace(r"\mathit", r"\mathrm")


def _index(index: str) -> str:
    base, shift = unshifted(index)
    if shift:
        return f"{_index(base)}{shift:+d}"
    stem = index.rstrip("'@")
    return (stem if stem.isascii() and stem.isdigit() else _name(stem)) + "'" * (len(index) - len(stem))


class Printer(FormulaPrinter):
    """Sets members with subscripts, a constraint's multiplier as a lambda and a kink's share as a t."""

    def __init__(
        self, statement: Statement, *, decimals: bool = True, others: Iterable[Statement] = ()
    ) -> None:
        super().__init__()
        self.statement, self.decimals = statement, decimals
        self.multipliers = {name for each in (statement, *others) for name in each.constraints}

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:  # noqa: N802
        name, indices = split_member(symbol.name)
        below = ",".join(map(_index, indices))
        if name in self.multipliers:
            head, above = r"\lambda", rf"{{\text{{{latex_text(name)}}}}}"
        elif name.startswith("kink "):
            head, above = "t", f"{{({name.split()[1]})}}"
        elif name.startswith("part "):
            head, above, below = r"\mathcal{K}", "", name.split()[1]
        elif name == "=":
            head, above = r"\delta", ""
        elif below and r"\text" not in _name(name):
            head, _, above = _name(name).partition("_")
            if above[1:-1].isdigit():  # which would read as a power
                above, below = "", f"{above[1:-1]},{below}"
        else:
            head, above = _name(name), ""
        member = head + (f"^{above}" if above else "") + (f"_{{{below}}}" if below else "")
        return f"{{{member}}}" if above else member

    def _print_Rational(self, number: sympy.Rational) -> str:  # noqa: N802
        return (
            f"{float(number):g}" if self.decimals and _is_decimal(number) else super()._print_Rational(number)
        )

    def _print_Mul(self, product: sympy.Mul) -> str:  # noqa: N802
        number, rest = product.as_coeff_Mul()
        if self.decimals and _is_decimal(number):
            return rf"{float(number):g}\,{self.parenthesize(rest, 50, strict=True)}"
        sums, others = sympy.sift(product.args, lambda each: each.func == SUM, binary=True)
        if not sums:
            return super()._print_Mul(product)
        front = sympy.Mul(*others)  # a sum comes last, so that no factor seems to be inside it
        lead = {1: "", -1: "- "}.get(front)
        lead = (
            (rf"\left({self._print(front)}\right)" if front.is_Add else self._print(front))
            if lead is None
            else lead
        )
        closed = [rf"\Bigl({self._print(each)}\Bigr)" for each in sums[:-1]]
        return " ".join([lead, *closed, self._print(sums[-1])]).strip()

    def _print_Function(self, call: Any, exp: str | None = None) -> str:  # noqa: N802
        if (text := self._of_agents(call)) is not None:
            return rf"{text}^{{{exp}}}" if exp else text
        if call.func != SUM:
            return super()._print_Function(call, exp)
        index, body = call.args
        inside = self.parenthesize(body, 50, strict=True) if body.is_Add else self._print(body)
        inside = rf"\left({inside}\right)" if inside.startswith("-") else inside
        text = rf"\sum_{{{_index(index.name)}}} {inside}"
        return rf"\Bigl({text}\Bigr)^{{{exp}}}" if exp else text

    def _of_agents(self, call: sympy.Function) -> str | None:
        """Set a choice between formulas, a mean or a distribution."""
        name = _CALLS.get(call.func.__name__)
        if isinstance(call, If):
            above, otherwise = map(self._print, call.args[1:])
            test = self._above(call.args[0], ">")
            rows = rf"{above} & \text{{if }} {test} \\ {otherwise} & \text{{otherwise}}"
            return rf"\left.\begin{{cases}} {rows} \end{{cases}}\right\}}"
        if name == r"\Pr" and (event := self._event(call.args[0])):
            return rf"\Pr\left({event}\right)"
        if name is None:
            return None
        return rf"{name}\left({', '.join(map(self._print, call.args))}\right)"

    def _above(self, gap: sympy.Expr, sign: str) -> str:
        less, more = sympy.sift(sympy.Add.make_args(gap), lambda t: t.could_extract_minus_sign(), binary=True)
        return f"{self._print(sympy.Add(*more))} {sign} {self._print(-sympy.Add(*less))}"

    def _event(self, choice: sympy.Expr) -> str | None:
        """Return the comparisons under which nested choices give 1, if they all have to hold."""
        tests = []
        while isinstance(choice, If) and 0 in choice.args[1:]:
            gap, above, otherwise = choice.args
            tests.append(self._above(gap, ">") if otherwise == 0 else self._above(-gap, r"\ge"))
            choice = above if otherwise == 0 else otherwise
        return r",\ ".join(tests) if choice == 1 else None

    def _print_Step(self, step: Step) -> str:  # noqa: N802
        return rf"\left[{self._print(step.args[0])} > 0\right]"

    def fits(self, formula: sympy.Expr) -> bool:
        """Whether a formula takes no more than one line."""
        return self.holds(self.doprint(formula))

    def holds(self, latex: str, lines: float = 1) -> bool:
        """Whether some LaTeX takes no more than so many lines."""
        return _width(latex) <= LINE * lines

    def lines(self, formula: sympy.Expr) -> str:
        """Set a formula in as many lines as it needs."""
        terms = [self.doprint(term) for term in self._as_ordered_terms(formula)]
        rows = [terms[0]]
        for term in (each if each.startswith("-") else f"+ {each}" for each in terms[1:]):
            if _width(rows[-1] + term) > LINE:
                rows.append(rf"\quad {term}")
            else:
                rows[-1] += f" {term}"
        return r" \\ &".join(rows)

    def stated(self, formula: sympy.Expr) -> str:
        """Set a formula of the statement, in the file's own indices."""
        outer = {self.statement.spelt(index) for index in free(formula)}
        return self.lines(_primed(self.statement.plain(formula), {index: index for index in outer}))

    def every(self, indices: Indices) -> str:
        spelt = ", ".join(_index(self.statement.spelt(index)) for index in indices)
        return rf" \quad \forall\, {spelt}" if indices else ""


def _primed(formula: sympy.Expr, shown: dict[str, str]) -> sympy.Expr:
    """Put a prime on a sum's index wherever that index already means something outside the sum."""
    if formula.is_Symbol:
        name, indices = split_member(formula.name)
        return ref(name, (shown.get(index, index) for index in indices))
    if formula.func == SUM:
        index = own = formula.args[0].name
        while own in shown.values():
            own += "'"
        return SUM(sympy.Symbol(own), _primed(formula.args[1], shown | {index: own}))
    return formula.func(*(_primed(each, shown) for each in formula.args)) if formula.args else formula


def _is_decimal(number: sympy.Expr) -> bool:
    """Whether a fraction reads better as the short decimal that was probably typed."""
    return bool(number.is_Rational and number.q > 4 and 10**4 % number.q == 0 and abs(number) < 100)


def _width(latex: str) -> int:
    return len(latex.replace(r"\left", "").replace(r"\right", "").replace(r"\mathrm", "").replace("{", ""))


Section = tuple[str, str]  # a sentence, and the maths that it introduces
MAX_COLUMNS, MAX_ROWS = 20, 28  # of a table on one page
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "="}


@dataclass(frozen=True)
class Table:
    """Rows of LaTeX maths, each led by its name. The `head` is plain text, unless it is `maths`."""

    name: str
    caption: str
    head: list[str]
    rows: list[list[str]]
    maths: bool = False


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
    shared = r",\ \text{shared}" if each.agent is None else ""
    return rf"{sides}{printer.every(rest)} \qquad ({printer.stated(each.symbol)}{shared})"


def _problem(printer: Printer, agent: Agent) -> str:
    chosen = list({unknown.name: unknown for unknown, _ in printer.statement.chosen(agent.name)}.values())
    if not chosen:
        return _aligned(_equations(printer, [agent]))
    over = r",\,".join(printer.stated(each.symbol) for each in chosen)
    limits = [_constraint(printer, each, agent.indices) for each in printer.statement.binding(agent.name)]
    limits.append(r",\quad ".join(_bounded(printer, each) for each in chosen))
    aim = rf"\{'max' if agent.sign > 0 else 'min'}_{{{over}}}\ &{printer.stated(agent.formula)}"
    return _aligned([aim, r"\text{subject to}\ &" + r" \\ &".join(limits)])


def _where(printer: Printer, unknown: Unknown | None) -> str:
    tests = [
        f"{printer.stated(a)} {_SIGNS.get(sign, sign)} {printer.stated(b)}"
        for a, sign, b in (unknown.where if unknown else ())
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
    if not any(statement.chosen(agent.name)):
        return f"The objective of {statement.plain(agent.symbol)}, who chooses nothing:"
    stages = sorted({int(stage) for each in own for stage in each.flat})
    moves = f", who moves in stage {' and '.join(map(str, stages))}" if stages else ""
    return f"The problem of {'each ' if agent.indices else ''}{statement.plain(agent.symbol)}{moves}:"


def _premises(printer: Printer, statement: Statement) -> Iterator[Section]:
    """Yield the random variables, the states, and the values beyond the ends of a set."""
    rows = []
    for each in statement.random.values():
        law, half = printer.stated(each.formula), len(each.formula.args) // 2
        if each.formula.func == DISCRETE:
            listed = [r",\ ".join(map(printer.stated, each.formula.args[at : at + half])) for at in (0, half)]
            law = rf"{listed[0]} \quad\text{{with the probabilities}}\quad {listed[1]}"
        rows.append(rf"{printer.stated(each.symbol)} &\sim {law}")
    if rows:
        yield "Independent random variables, drawn after every move:", _aligned(rows)
    if statement.discount:
        rows = [
            rf"\frac{{d}}{{dt}} {printer.stated(each.symbol)} &= {printer.stated(each.formula)}"
            for each in statement.rates.values()
        ]
        rows.append(rf"\text{{discount rate}} &= {printer.stated(statement.discount.formula)}")
        yield "The states. Each objective below is a flow, discounted for ever:", _aligned(rows)
    for side, end in (("before", "first"), ("after", "last")):
        if rows := _equations(printer, (each for key, each in statement.beyond.items() if key[0] == side)):
            yield f"The values {side} the {end} member of a set:", _aligned(rows)


def _as_typed(data: Data, typed: Statement) -> Iterator[Section]:
    """Yield a model whose chance or time was worked out, as its file has it. Joined agents stay joined."""
    now = data.statement
    agents = {name: typed.agents.get(name) or each for name, each in now.agents.items()}
    members = {name: each for name, each in typed.agents.items() if name in now.definitions}
    shown = replace(
        typed,
        agents=agents,
        definitions={**typed.definitions, **members},
        unknowns={
            n: replace(e, owners=now.unknowns[n].owners)
            for n, e in typed.unknowns.items()
            if n in now.unknowns
        },
        constraints={
            n: replace(e, agent=now.constraints[n].agent)
            for n, e in typed.constraints.items()
            if n in now.constraints
        },
    )
    printer = Printer(shown)
    yield from _premises(printer, shown)
    yield from _problems(data, printer)


def _problems(data: Data, printer: Printer) -> Iterator[Section]:
    statement = printer.statement
    for given, words in ((False, "Definitions:"), (True, "Values that every agent takes as given:")):
        if rows := _equations(printer, (d for d in statement.definitions.values() if d.given == given)):
            yield words, _aligned(rows)
    yield from ((_title(data, agent), _problem(printer, agent)) for agent in statement.agents.values())


def model_sections(data: Data) -> Iterator[Section]:
    """Yield sentences, each with the maths that it introduces."""
    statement, printer = data.statement, Printer(data.statement)
    if statement.typed:
        yield from _as_typed(data, statement.typed)
        return
    yield from _premises(printer, statement)
    yield from _problems(data, printer)
    if statement.branching:  # its conditions have a case for each branch, which no line would hold
        return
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
    tests = [f"&{short(c.lhs)} {_SIGNS.get(c.rel_op, c.rel_op)} {short(c.rhs)}" for c in closed.local_if]
    hold = "These formulas hold if" if closed.valid_if is not None else "Each agent is at a local peak if"
    parts: list[str] = []
    while len(parts) < len(named):
        part, symbol = list(named.items())[len(parts)]
        parts.append(f"{printer.doprint(symbol)} &= {short(part)}")
    for words, lines in (("In closed form:", rows), (hold, tests), ("where", parts)):
        if lines:
            yield words, _aligned(lines)


def _over_one_line(formula: sympy.Expr) -> sympy.Expr:
    """Take a common fraction out of a sum. SymPy multiplies it in whenever a formula is copied."""
    fraction, rest = formula.primitive() if formula.is_Add else (1, formula)
    return formula if fraction == 1 else sympy.Mul(fraction, rest, evaluate=False)


def _tests(printer: Printer, tests: Sequence[sympy.Rel]) -> str:
    """Set comparisons one after another, in as many lines as they need."""
    positive = [each for each in tests if each.lhs.is_Symbol and each.rel_op == ">" and each.rhs == 0]
    rows = [", ".join(printer.doprint(each.lhs) for each in positive) + " > 0" if positive else ""]
    for each in (each for each in tests if each not in positive):
        left, right = printer.lines(each.lhs), printer.lines(each.rhs)
        between = " " if printer.holds(left + right) else r" \\ &\quad "
        test = f"{left}{between}{_SIGNS.get(each.rel_op, each.rel_op)} {right}"
        if rows[-1] and not printer.holds(rows[-1] + test):
            rows[-1:] = [f"{rows[-1]},", ""]
        rows[-1] += rf",\quad {test}" if rows[-1] else test
    return r" \\ &".join(rows) or r"\text{always}"


def _beside(printer: Printer, table: SideBySide, name: str, caption: str) -> Iterator[Section | Table]:
    """Yield a table of formulas, in as many parts as the page needs, and then its named factors."""
    cells = {
        column: [
            printer.doprint(_over_one_line(row[column])) if column in row else ""
            for row in table.rows.values()
        ]
        for column in table.columns
    }
    parts: list[list[str]] = []
    for column in table.columns:
        widest = [max(cells[each], key=len) + " " * 8 for each in (*(parts[-1] if parts else ()), column)]
        if not (parts and printer.holds("".join(widest), 1.5)):
            parts.append([])
        parts[-1].append(column)
    names = [printer.doprint(sympy.Symbol(each)) for each in table.rows]
    for at, part in enumerate(parts):
        rows = [list(row) for row in zip(names, *(cells[each] for each in part), strict=True) if any(row[1:])]
        yield Table(f"{name}-{at + 1}", "The same, continued." if at else caption, part, rows)
    if table.named:
        yield "where", _aligned(f"{printer.doprint(k)} &= {printer.lines(f)}" for k, f in table.named.items())


def formula_sections(result: AgentsResult) -> Iterator[Section | Table]:
    """Yield the closed forms, of all cases side by side if there are several, and the reaction functions."""
    solved = {case: each for case, each in result.with_cases.items() if each.closed}
    printer = Printer(
        result.data.statement, decimals=False, others=[e.data.statement for e in solved.values()]
    )
    if result.compared:
        yield from _beside(printer, result.compared, "results", "The equilibrium results of each case.")
        for case, closed in result.closed_forms.items():
            hold = "hold if" if closed.valid_if is not None else "put each agent at a local peak if"
            yield f"The formulas of {case} {hold}", _aligned([f"&{_tests(printer, closed.local_if)}"])
    elif result.closed:
        yield from closed_sections(result.data, result.closed)
    for case, each in solved.items():
        for closed in {id(reply.closed): reply.closed for reply in each.replies.values()}.values():
            own = {name: reply.formula for name, reply in each.replies.items() if reply.closed is closed}
            rows = [
                f"{printer.doprint(sympy.Symbol(n))} &= {printer.lines(_over_one_line(f))}"
                for n, f in own.items()
            ]
            rows.append(rf"\text{{if}}\ &{_tests(printer, closed.local_if)}")
            words = "The reaction to the earlier moves" if closed.valid_if is not None else "A local reaction"
            yield f"{words}, in {case}:" if result.cases else f"{words}:", _aligned(rows)


def regime_sections(result: AgentsResult, name: str = "regimes") -> Iterator[Section | Table]:
    """Yield where each regime holds, and their formulas side by side."""
    from loopcheck.agents.comparing import by_regime

    printer = Printer(result.data.statement, decimals=False)
    for at, alike in result.regimes.numbered().items() if result.regimes else ():
        ways = [_tests(printer, each.valid_if) for each in alike]
        rows = [rf"\text{{{'or if' if n else 'if'}}}\ &{way}" for n, way in enumerate(ways)]
        yield f"Regime {at} ({alike[0].label}):", _aligned(rows)
    yield from _beside(printer, by_regime(result), name, "The formulas of each regime.")


def _sign_tables(result: AgentsResult) -> Iterator[Section | Table]:
    assert result.signs
    printer, words = Printer(result.data.statement, decimals=False), result.signs.words(weak=True)
    marks = {"mixed": r"\pm", "unknown": "?", "+ or 0": r"\ge 0", "- or 0": r"\le 0"}
    parameters = list(next(iter(words.values()), ()))
    caption = "The sign of each outcome's derivative by each parameter. Both signs together mean mixed."
    for first in range(0, len(parameters), MAX_COLUMNS):
        part = parameters[first : first + MAX_COLUMNS]
        rows = [
            [printer.doprint(sympy.Symbol(name)), *(marks.get(row[by], row[by]) for by in part)]
            for name, row in words.items()
        ]
        yield Table("signs", caption, [f"${printer.doprint(sympy.Symbol(by))}$" for by in part], rows, True)


def _case_numbers(result: AgentsResult) -> Iterator[Table]:
    from loopcheck.agents.tables import number_tables

    printer, table = Printer(result.data.statement), number_tables(result)["cases side by side"]
    for first in range(1, table.shape[1], MAX_COLUMNS // 2):
        part = table.iloc[:, first : first + MAX_COLUMNS // 2]
        rows = [
            [printer.doprint(sympy.Symbol(name)), *(rf"\text{{{x:.6g}}}" if x == x else "" for x in row)]
            for name, row in zip(table.iloc[:, 0], part.to_numpy(), strict=True)
        ]
        yield Table("cases", "The cases side by side.", list(part), rows)


def _typeset(part: Section | Table) -> str:
    if not isinstance(part, Table):
        return f"\\noindent {latex_text(part[0])}\n{part[1].replace('{aligned}', '{align*}')}\n"
    head = ["", *(part.head if part.maths else map(latex_text, part.head))]
    tall = any(r"\frac" in cell for row in part.rows for cell in row)
    end, most = (r" \\[2.5ex]", MAX_ROWS // 2) if tall else (r" \\", MAX_ROWS)
    rows = [" & ".join(rf"$\displaystyle {cell}$" if cell else "" for cell in row) + end for row in part.rows]
    lines = []
    for first in range(0, len(rows), most):
        caption = "The same, continued." if first else latex_text(part.caption)
        lines += [rf"\begin{{center}}{caption}\\*[1ex]", rf"\begin{{tabular}}{{l{'c' * len(part.head)}}}"]
        lines += [rf"\toprule {' & '.join(head)} \\ \midrule", *rows[first : first + most]]
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{center}"]
    return "\n".join([*lines, ""])


def _document(parts: Iterable[str]) -> str:
    return latex_document("\n".join([r"\allowdisplaybreaks", *parts]))


def to_latex(model: AgentsModel, closed: ClosedForm | None = None) -> str:
    """Return a whole LaTeX document of a model and, if given, its closed form."""
    sections = [*model_sections(model.data), *(closed_sections(model.data, closed) if closed else ())]
    return _document(map(_typeset, sections))


def _result_parts(result: AgentsResult) -> Iterator[str]:
    def section(title: str, parts: Iterable[Section | Table], notes: Iterable[str] = ()) -> Iterator[str]:
        if texts := list(map(_typeset, parts)):
            yield rf"\section*{{{latex_text(title)}}}"
            yield from (f"\\noindent {latex_text(note)}\n" for note in notes)
            yield from texts

    for case, each in result.with_cases.items():
        yield from section("The model" if each is result else f"The case {case}", model_sections(each.data))
    yield from section(
        "Results", [*(_case_numbers(result) if result.cases else ()), *formula_sections(result)]
    )
    for case, each in result.with_cases.items():
        within = "" if each is result else f" in {case}"
        if each.signs:
            yield from section(f"Signs{within}", _sign_tables(each), each.signs.notes)
        if each.regimes:
            yield from section(f"Regimes{within}", regime_sections(each), each.regimes.notes)


def result_latex(result: AgentsResult) -> str:
    """Return a whole LaTeX document of a model, its cases, and all that was asked of them."""
    return _document(_result_parts(result))
