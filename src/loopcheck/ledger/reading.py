"""From a claim's keys to its simple checks. Every mistake is reported with its place."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.displays import untitled
from loopcheck.inputs.parameters import exact
from loopcheck.interface import HasOpenValues
from loopcheck.ledger import schema
from loopcheck.ledger.context import Context
from loopcheck.ledger.formulas import Formula
from loopcheck.ledger.numbers import Audited, Cell, Numbers
from loopcheck.ledger.paper import Paper, placed, spelt
from loopcheck.ledger.printed import read_printed
from loopcheck.ledger.propositions import Proposition
from loopcheck.ledger.ranges import Space, plain_name
from loopcheck.ledger.scope import Scope, Variant, bind, names_in, parameters_of, stem_of
from loopcheck.ledger.statements import DIRECTIONS, Comparison, Joint, Statement, Trend, formulas_of
from loopcheck.ledger.tables import read_table
from loopcheck.ledger.verdicts import Check
from loopcheck.outputs.formats import is_number
from loopcheck.symbolic.algebra import UndecidedError


def _pairs(context: Context, keys: schema.ValueKeys) -> Iterator[tuple[str, Any]]:
    """Yield each name with what is printed for it: one, a mapping of several, or a list of forms."""
    if isinstance(keys.printed, Mapping) == (keys.of is not None) or keys.printed == {}:
        remedy = "Write 'of' and 'printed', or only 'printed' with a line for each outcome"
        raise InputError("it is not clear what is printed here", remedy, context.place())
    for name, given in (keys.printed if keys.of is None else {keys.of: keys.printed}).items():
        for form in given if isinstance(given, list) and given else [given]:
            if form is None or isinstance(form, Mapping | list):
                raise InputError(
                    f"nothing is printed for {name}", "Type it, in quotes", context.place("printed")
                )
            yield str(name), str(form)


def _numbers(
    context: Context, scope: Scope, cells: Sequence[Cell], line: str = "row", notes: Sequence[str] = ()
) -> Check:
    if context.accuracy is None:
        return Numbers(scope, cells, line, notes)
    context.used.add(("within", ""))
    within, why = context.accuracy
    return Numbers(
        scope, cells, line, (*notes, f"The paper's own accuracy, {within:g}, is allowed for: {why}"), within
    )


def _value(context: Context, keys: schema.ValueKeys, model: str | None) -> Iterator[Check]:
    for name, text in _pairs(context, keys):
        scope, (formula,) = context.scope([context.parse(name, "of")], model)
        cell = Cell(context.label(name, model), formula, read_printed(text, context.place("printed")))
        yield _numbers(context, scope, [cell])


def _formula(context: Context, keys: schema.FormulaKeys, model: str | None) -> Iterator[Check]:
    at = {name: float(exact(value, context.place("at"))) for name, value in spelt(keys.at).items()}
    by = [context.name(each, "by") for each in keys.by]
    for name, typed in _pairs(context, keys):
        text = untitled(typed)
        formulas = [context.parse(name, "of"), context.parse(text, "printed")]
        region, (of, printed) = context.stated(formulas, model, keys.provided, Space(), shares=False)
        yield Formula(region, context.label(name, model), text, of, printed, by, at)


def _parameters(context: Context, owners: Iterable[Variant]) -> dict[str, Any]:
    """Return what a table may set, each with the value that it otherwise has; None if the models differ."""
    found: dict[str, Any] = {}
    for owner in owners:
        for name, value in {**dict.fromkeys(owner.needs), **owner.solver.parameters}.items():
            found[name] = value if repr(found.get(name, value)) == repr(value) else None
    return found | {name: value for name, value in context.fixed.items() if name in found}


def _table(context: Context, keys: schema.TableKeys, model: str | None) -> Iterator[Check]:
    file = context.file(keys.file, "file")
    mapped = names_in(*(context.parse(text, "columns") for text in keys.columns.values() if text))
    alone = keys.columns and not any("." in name for name in mapped)
    owners = [context.model(model, "model")] if model else [] if alone else list(context.models.values())
    names = {
        *mapped,
        *map(str, context.paper.notation),
        *(n for each in owners for n in each.outcomes(context.fixed)),
    }
    table = read_table(file, context.paper.encoding, _parameters(context, owners), names, keys.columns)
    inputs, printed = {}, {}
    for header, text in table.columns.items():
        name = plain_name(text)
        if header not in keys.columns and (name in mapped or not owners):
            inputs[header] = name
            continue
        try:
            printed[header] = context.parse(text, "columns")
        except InputError:
            remedy = "Under the claim's 'columns', give its outcome or parameter, or null to skip it"
            raise InputError(f"the column '{header}' is not a formula", remedy, table.place) from None
    if owners and not inputs:
        table.check_distinct()
    scope, bound = context.scope(list(printed.values()), model, [*table.parameters, *inputs.values()])
    scope, cells = replace(scope, place=table.place), []
    for row in table.rows:
        given = {name: row.cells[header] for header, name in inputs.items() if header in row.cells}
        point = {**row.values, **{name: cell.value for name, cell in given.items()}}
        rounded = {name: cell.rounding for name, cell in given.items()}
        with placed(row.place):
            for variant in scope.variants.values():
                variant.solver.parameters_at(point)
        cells += [
            Cell(header, formula, row.cells[header], row.number, point, rounded, row.label)
            for header, formula in zip(printed, bound, strict=True)
            if header in row.cells
        ]
    if constant := [header for header, formula in printed.items() if formula.is_number]:
        raise InputError(f"the column '{constant[0]}' names no outcome", "Rename it", table.place)
    if not cells:
        raise InputError("the table prints no outcome", "Add a column that is named as one", table.place)
    yield _numbers(context, scope, cells, table.line, table.notes)


def _audit(context: Context, keys: schema.AuditKeys, model: str | None) -> Iterator[Check]:
    if model is None and len(context.models) != 1:
        raise InputError("'model' is missing", "Name the model that this is an answer to", context.place())
    file = context.file(keys.file, "file")
    yield Audited(context.scope([], model or next(iter(context.models)))[0], file)


def _rows(
    context: Context, keys: schema.RangeKeys, model: str | None, formulas: Sequence[sympy.Expr]
) -> Space:
    """Return the points that a table lists."""
    if not keys.rows:
        return Space()
    file = context.file(keys.rows, "rows")
    parameters = _parameters(context, (v for n, v in context.models.items() if model in (None, n)))
    compared = (each for each in keys.provided if re.search("[<>=≤≥≠$]", each))
    given = (link for each in compared for link in context.compare(each, context.place("if")))
    table = read_table(file, context.paper.encoding, parameters, names_in(*formulas, *formulas_of(given)))
    cells = ({table.columns[head]: cell.value for head, cell in row.cells.items()} for row in table.rows)
    return Space({}, [spelt({**row.values, **more}) for row, more in zip(table.rows, cells, strict=True)])


def _require_range(context: Context, trend: Trend, scope: Scope, space: Space) -> None:
    """Refuse a trend whose parameter has fewer than two values."""
    by, place = trend.by, context.place(trend.direction)
    if not (scope.takes(by) or scope.has_share(by) or by in names_in(trend.of)):
        raise scope.unknown(by, place)
    if by not in space.names:
        raise InputError(f"{by} has no range", f"Add over: {{{by}: {{from: 1, to: 2}}}}", place)
    listed = [case.get(by) for case in space.cases if by not in space.spans]
    if listed and not (all(map(is_number, listed)) and len(set(listed)) > 1):
        raise InputError(f"a trend needs two numbers or more for {by}", "Give a range", place)


def _propositions(
    context: Context, keys: schema.RangeKeys, model: str | None, text: str, statement: Statement
) -> Iterator[Check]:
    """Yield a statement on its set; and with `iff`, that it is false on the rest."""
    exactly = [link for each in keys.iff for link in context.compare(each, context.place("iff"))]
    formulas = formulas_of([statement, *exactly])
    rows = _rows(context, keys, model, formulas)
    if isinstance(statement, Trend) and (by := statement.by) not in {*context.ranges, *context.fixed}:
        if context.everything:
            context = replace(context, freed=by)
        elif by in context.paper.assumed and by not in rows.names:
            context = replace(context, ranges={**context.ranges, by: context.paper.assumed[by]})
    region, bound = context.stated(formulas, model, keys.provided, rows)
    sides = iter(bound)
    statement, exactly = statement.rebound(sides), [each.rebound(sides) for each in exactly]
    if isinstance(statement, Trend):
        _require_range(context, statement, region.scope, region.space)

    def stated(word: str, conditions: Sequence[str]) -> str:
        said = f"{text}, {word} {' and '.join(conditions)}" if conditions else text
        return context.label(region.scope.words(said), model)

    conditions, narrowed = [*keys.provided, *keys.iff], replace(region, provided=[*region.provided, *exactly])
    yield Proposition(narrowed, stated("if", conditions), statement, conditional=bool(conditions))
    if exactly:
        yield Proposition(region, stated("only if", keys.iff), statement, unless=exactly)


def _stability(context: Context, link: Comparison, model: str | None) -> Comparison:
    """Turn ``kind_11 = stable`` into a comparison of that corner's eigenvalues."""
    corner = re.fullmatch(r"(?:(\w+)\.)?kind_(\d+)", str(link.left))
    if not (corner and link.right.is_Symbol and link.sign in ("=", "!=")):
        return link
    owner = corner[1] or model or next(iter(context.models))
    try:
        known = context.model(owner, "that").solver.algebra({}).outcomes
    except UndecidedError:
        known = ()
    prefix = f"{corner[1]}." if corner[1] else ""
    values = [sympy.Symbol(prefix + name) for name in known if name.startswith(f"eigenvalue_{corner[2]}_")]
    if not values:
        raise InputError(
            f"{link.left} is no corner of a game", "Name one as in kind_11", context.place("that")
        )
    word, zero, top, bottom = link.right.name.casefold(), sympy.S.Zero, sympy.Max(*values), sympy.Min(*values)
    kinds = {
        "stable": Comparison(top, "<", zero),
        "saddle": Comparison(top * bottom, "<", zero),
        "unstable": Joint.of([Comparison(top, ">", zero), Comparison(bottom, ">=", zero)]),
    }
    if word not in kinds:
        raise unknown_name("kind", word, kinds, context.place("that"))
    kind = "a saddle" if word == "saddle" else word
    if link.sign == "=":
        return replace(kinds[word], text=link.text, denial=f"the corner is not {kind}")
    if word == "unstable":
        raise InputError("'!= unstable' cannot be checked", "Say which kind it is", context.place("that"))
    return replace(kinds[word], sign=">=", text=link.text, denial=f"the corner is {kind}")


def _of_each(context: Context, link: Comparison, of: str) -> Comparison:
    """Let each model's name in a comparison stand for this outcome of it."""
    outcome, variables = context.parse(of, "of"), [*context.fixed, *context.ranges]
    if not (owners := [name for name in names_in(*link.formulas) if name in context.models]):
        remedy = "Write it as in joint < chain"
        raise InputError("'of' is given, but 'that' names no model", remedy, context.place("that"))
    own = {
        sympy.Symbol(n): bind([outcome], context.models, n, variables, context.place("of"))[0][0]
        for n in owners
    }
    return replace(link.rebound(each.xreplace(own) for each in link.formulas), text=f"{of}: {link.text}")


def _holds(context: Context, keys: schema.HoldsKeys, model: str | None) -> Iterator[Check]:
    links = [
        _stability(context, each, model)
        for that in keys.that
        for each in context.compare(that, context.place("that"))
    ]
    links = [_of_each(context, each, of) for of in keys.of for each in links] or links
    for each in [Joint.of(links)] if keys.iff and len(links) > 1 else links:
        yield from _propositions(context, keys, model, each.text, each)


def _trend(context: Context, keys: schema.TrendKeys, model: str | None) -> Iterator[Check]:
    ways = [
        (way, name)
        for way in DIRECTIONS
        for name in dict.fromkeys(context.name(each, way) for each in getattr(keys, way))
    ]
    if not ways:
        raise InputError("the trend has no direction", f"Add one of {', '.join(DIRECTIONS)}", context.place())
    if keys.iff and len(ways) * len(keys.of) > 1:
        remedy = "State each trend with its own 'iff', under 'all'"
        raise InputError(
            "'iff' could be of each of these trends, or of all together", remedy, context.place()
        )
    for (way, by), of in itertools.product(ways, keys.of):
        text = f"{of} {way.replace('_', ' ')} {by}"
        yield from _propositions(context, keys, model, text, Trend(context.parse(of, "of"), way, by))


_KINDS: dict[str, Any] = {
    "value": _value,
    "table": _table,
    "formula": _formula,
    "trend": _trend,
    "holds": _holds,
    "audit": _audit,
}


def _reprinted(kind: str, keys: Any, printed: Any, place: Place) -> Any:
    """Put a repair's `printed` in place of the check's."""
    if kind == "trend" or (kind in ("table", "audit", "holds") and not isinstance(printed, str)):
        raise InputError(
            f"this cannot replace what a {kind} prints", f"Restate the whole '{kind}' here", place
        )
    if isinstance(printed, Mapping) and isinstance(getattr(keys, "printed", None), Mapping):
        if unknown := [name for name in printed if name not in keys.printed]:
            raise unknown_name("outcome", unknown[0], keys.printed, place)
        printed = {**keys.printed, **printed}
    key = {"holds": "that", "table": "file", "audit": "file"}.get(kind, "printed")
    return keys.model_copy(update={key: [printed] if kind == "holds" else printed})


def _checks(
    context: Context, part: schema.Checked, repair: tuple[schema.Repair, tuple[Any, ...]] | None
) -> Iterator[Check]:
    if not part.kinds:
        remedy = f"Add one of {', '.join(schema.CHECKS)}; for one of the book's own papers, use --paper"
        raise InputError("this has no check", remedy, context.place())
    if part.all:
        for at, each in enumerate(part.all):
            yield from _checks(context.under(each, (*context.trail, "all", at)), each, repair)
        return
    keys = getattr(part, kind := part.kinds[0])
    context = context.under(keys, (*context.trail, kind))
    if repair:
        context = context.under(*repair)
        if repair[0].printed is not None:
            keys = _reprinted(kind, keys, repair[0].printed, context.place("printed"))
    for model in context.defaults:
        yield from _KINDS[kind](context, keys, model)


def _require_values(paper: Paper, check: Check) -> None:
    """Refuse to judge a claim at a value that we made up."""
    for variant in check.scope.variants.values():
        model = variant.solver.model
        for name in model.found if isinstance(model, HasOpenValues) else ():
            if (
                check.open_to(stem_of(name))
                and check.open_to(name)
                and name not in {*paper.assumed, *variant.follows}
            ):
                remedy = "Give it one under 'with', a range under 'assumed', or write 'over: all'"
                raise InputError(f"{name} has no value", remedy, check.scope.place)


def _refuse_idle(context: Context, checks: Sequence[Check], *, repaired: bool) -> None:
    """Refuse a value, a range or an accuracy that no check uses."""
    scopes = [check.scope for check in checks]
    for (key, name), place in context.places.items():
        if (key, name) in context.used or (repaired and "repair" not in str(place.key)):
            continue
        if not name:
            raise InputError(f"'{key}' has no effect on this kind of check", "Remove it", place)
        if any(scope.takes(name) and not scope.heeds(name) for scope in scopes):
            cause = f"'{key}' has no effect on {name}, which the claim's models hold at their own values"
            raise InputError(cause, f"Name a model whose 'with' does not set {name}", place)
        if any(scope.takes(name) for scope in scopes):
            raise InputError(
                f"'{key}' has no effect on {name} here", "Remove it, or state this with 'holds'", place
            )
        known = parameters_of(each for scope in scopes for each in scope.variants.values())
        raise unknown_name("parameter", name, known, place)


def state(paper: Paper, entry: schema.Entry, *, repaired: bool = False) -> tuple[list[Check], list[Path]]:
    """Return a claim's checks, as printed or `repaired`, and the files that they rest on."""
    trail = ("claims", list(paper.entries).index(entry.id))
    accuracy = entry.accuracy or paper.document.data.accuracy or paper.document.data.paper.accuracy
    context = Context(paper, paper.models, set(), [], accuracy=accuracy).under(entry, trail)
    if entry.accuracy:
        context.places["within", ""] = context.place("within")
    part: schema.Checked = entry
    mended = None
    if repaired and (repair := entry.repair):
        models, place = dict(paper.models), context.place("repair")
        changes = (repair.kinds, repair.models, repair.model, repair.values, repair.over)
        if not any(changes) and repair.printed is None:
            raise InputError("the repair changes nothing", "Add 'printed', 'with' or 'models'", place)
        for name, other in repair.models.items():
            if name not in models:
                raise unknown_name("model", name, models, place)
            keys = paper.document.data.models[name].model_copy(update={"file": other})
            models[name] = paper.models.get(other) or paper.variant(name, keys, place)
        context, mended = replace(context, models=models), (repair, (*trail, "repair"))
        if repair.kinds:
            context, part, mended = context.under(*mended), repair, None
    checks = list(_checks(context, part, mended))
    for check in checks:
        _require_values(paper, check)
    _refuse_idle(context, checks, repaired=repaired)
    return checks, context.files
