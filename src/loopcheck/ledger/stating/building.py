"""From a claim's keys to its simple checks. Every mistake is reported with its place."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import sympy

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.formulas import parse_formula
from loopcheck.inputs.parameters import exact
from loopcheck.ledger.checks.formulas import Formula, formula_text
from loopcheck.ledger.checks.numbers import Audited, Cell, Numbers
from loopcheck.ledger.checks.printed import read_printed
from loopcheck.ledger.checks.propositions import Proposition
from loopcheck.ledger.checks.statements import DIRECTIONS, Comparison, Trend
from loopcheck.ledger.checks.trials import Check
from loopcheck.ledger.solving.models import is_number
from loopcheck.ledger.solving.ranges import Space
from loopcheck.ledger.solving.scope import bind, names_in
from loopcheck.ledger.stating import schema
from loopcheck.ledger.stating.context import Context
from loopcheck.ledger.stating.paper import Paper, placed, spelt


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


def _value(context: Context, keys: schema.ValueKeys, model: str | None) -> Iterator[Check]:
    for name, text in _pairs(context, keys):
        scope, (formula,) = context.scope([context.parse(name, "of")], model)
        yield Numbers(
            scope, [Cell(context.label(name, model), formula, read_printed(text, context.place("printed")))]
        )


def _formula(context: Context, keys: schema.FormulaKeys, model: str | None) -> Iterator[Check]:
    at = {
        sympy.Symbol(name): sympy.Rational(exact(value, context.place("at")))
        for name, value in spelt(keys.at).items()
    }
    for name, text in _pairs(context, keys):
        scope, (of, printed) = context.scope(
            [context.parse(name, "of"), context.parse(text, "printed")], model
        )
        space = context.space(scope, [of, printed], Space())
        yield Formula(scope, context.label(name, model), text, of, printed, keys.by, at, space)


def _table(context: Context, keys: schema.TableKeys, model: str | None) -> Iterator[Check]:
    table = context.paper.table(keys.file, context.place("file"))
    if model and model not in context.models:
        raise unknown_name("model", model, context.models, context.place("model"))
    context.files.append(context.paper.folder / keys.file)
    if unknown := [name for name in keys.columns if name not in table.headers]:
        raise unknown_name("column", unknown[0], table.headers, context.place("columns"))
    meant = {name: keys.columns.get(name, name) for name in table.headers}
    mapped = [context.parse(text, "columns") for text in keys.columns.values() if text]
    alone = keys.columns and not model and not any("." in name for name in names_in(*mapped))
    owners = [] if alone else [each for name, each in context.models.items() if model in (None, name)]
    inputs, printed = {}, {}
    for header, text in meant.items():
        name = next(iter(spelt({text: 0}))) if text else ""
        read = header not in keys.columns and (name in names_in(*mapped) or not owners)
        if read or any(owner.takes(name) for owner in owners):
            inputs[header] = name
        elif text:
            try:
                printed[header] = parse_formula(text, dotted=True).xreplace(context.paper.notation)
            except InputError:
                remedy = "Under the claim's 'columns', give its outcome or parameter, or null to skip it"
                raise InputError(f"the column '{header}' is not a formula", remedy, table.place) from None
    scope, bound = context.scope(list(printed.values()), model, list(inputs.values()))
    scope, cells = replace(scope, place=table.place), []
    for number, row in table.rows.items():
        point = {name: row[header].value for header, name in inputs.items() if header in row}
        rounded = {
            name: row[h].rounding for h, name in inputs.items() if name in point and not scope.takes(name)
        }
        with placed(table.place.at(**{"row": None, table.line: number})):
            for variant in scope.variants.values():
                variant.solver.parameters_at({n: v for n, v in point.items() if variant.solver.takes(n)})
        cells += [
            Cell(h, f, row[h], number, point, rounded)
            for h, f in zip(printed, bound, strict=True)
            if h in row
        ]
    if constant := [header for header, formula in printed.items() if formula.is_number]:
        raise InputError(f"the column '{constant[0]}' names no outcome", "Rename it", table.place)
    if not cells:
        raise InputError("the table prints no outcome", "Add a column that is named as one", table.place)
    yield Numbers(scope, cells, table.line)


def _audit(context: Context, keys: schema.AuditKeys, model: str | None) -> Iterator[Check]:
    if model is None and len(context.models) != 1:
        raise InputError("'model' is missing", "Name the model that this is an answer to", context.place())
    context.files.append(file := context.paper.file(keys.file, context.place("file")))
    yield Audited(context.scope([], model or next(iter(context.models)))[0], file)


def _proposition(
    context: Context, keys: schema.RangeKeys, model: str | None, text: str, stated: Comparison | Trend
) -> Check:
    rows = Space()
    if keys.rows:
        table = context.paper.table(keys.rows, context.place("rows"))
        context.files.append(context.paper.folder / keys.rows)
        rows = Space({}, [{n: cell.value for n, cell in spelt(row).items()} for row in table.rows.values()])
    conditions = [each for condition in keys.provided for each in context.compare(condition, "if")]
    scope, bound = context.scope(
        [f for each in (*conditions, stated) for f in each.formulas], model, rows.names
    )
    needed = {*rows.names[:1], *names_in(*bound)}  # the first column is a row's label
    rows = rows.only(lambda name: name in needed or scope.takes(name))
    space, sides = context.space(scope, bound, rows), iter(bound)
    provided = [Comparison(next(sides), each.sign, next(sides)) for each in conditions]
    if isinstance(stated, Comparison):
        stated = Comparison(next(sides), stated.sign, next(sides))
    else:
        stated, place = replace(stated, of=next(sides)), context.place(stated.direction)
        if not scope.takes(stated.by) and stated.by not in names_in(stated.of):
            known = dict.fromkeys(name for each in scope.variants.values() for name in each.solver.parameters)
            raise unknown_name("parameter", stated.by, known, place)
        if stated.by not in space.names and (
            stated.by not in context.paper.assumed or stated.by in scope.fixed
        ):
            raise InputError(
                f"{stated.by} has no range", f"Add over: {{{stated.by}: {{from: 1, to: 2}}}}", place
            )
        space = space if stated.by in space.names else space * context.paper.assumed[stated.by]
        listed = [case.get(stated.by) for case in space.cases if stated.by not in space.spans]
        if listed and not (all(map(is_number, listed)) and len(set(listed)) > 1):
            raise InputError(f"a trend needs two numbers or more for {stated.by}", "Give a range", place)
    text += f", if {' and '.join(keys.provided)}" * bool(keys.provided)
    return Proposition(scope, context.label(scope.words(text), model), stated, space, provided)


def _holds(context: Context, keys: schema.HoldsKeys, model: str | None) -> Iterator[Check]:
    for of, that in itertools.product(keys.of or [""], keys.that):
        for link in (links := context.compare(that, "that")):
            text = (
                that
                if len(links) == 1
                else f"{formula_text(link.left)} {link.sign} {formula_text(link.right)}"
            )
            if of:  # a model's name then stands for this outcome of it
                outcome, variables = context.parse(of, "of"), [*context.fixed, *context.ranges]
                owners = [name for name in names_in(*link.formulas) if name in context.models]
                if not owners:
                    raise InputError(
                        "'of' is given, but 'that' names no model",
                        "Write it as in joint < chain",
                        context.place("that"),
                    )
                own = {
                    sympy.Symbol(n): bind([outcome], context.models, n, variables, context.place("of"))[0][0]
                    for n in owners
                }
                link, text = (
                    Comparison(link.left.xreplace(own), link.sign, link.right.xreplace(own)),
                    f"{of}: {text}",
                )
            yield _proposition(context, keys, model, text, link)


def _trend(context: Context, keys: schema.TrendKeys, model: str | None) -> Iterator[Check]:
    ways = [(way, name) for way in DIRECTIONS for name in spelt(dict.fromkeys(getattr(keys, way)))]
    if not ways:
        raise InputError("the trend has no direction", f"Add one of {', '.join(DIRECTIONS)}", context.place())
    for (way, by), of in itertools.product(ways, keys.of):
        text = f"{of} {way.replace('_', ' ')} {by}"
        yield _proposition(context, keys, model, text, Trend(context.parse(of, "of"), way, by))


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


def state(paper: Paper, entry: schema.Entry, *, repaired: bool = False) -> tuple[list[Check], list[Path]]:
    """Return a claim's checks, as printed or `repaired`, and the files that they rest on."""
    trail = ("claims", list(paper.entries).index(entry.id))
    context = Context(paper, paper.models, set(), []).under(entry, trail)
    part: schema.Checked = entry
    mended = None
    if repaired and (repair := entry.repair):
        models, place = dict(paper.models), context.place("repair")
        if not (
            repair.kinds
            or repair.models
            or repair.model
            or repair.values
            or repair.over
            or repair.printed is not None
        ):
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
    for (key, name), place in context.places.items():
        replaced = repaired and "repair" not in str(place.key)
        if (key, name) not in context.used and not replaced:
            scopes = [check.scope for check in checks]
            if any(scope.takes(name) for scope in scopes):
                raise InputError(
                    f"'{key}' has no effect on {name} here", "Remove it, or state this with 'holds'", place
                )
            known = (
                n for scope in scopes for each in scope.variants.values() for n in each.solver.parameters
            )
            raise unknown_name("parameter", name, dict.fromkeys(known), place)
    return checks, context.files
