"""What surrounds one check in `claims.yml`: its models, its values and ranges, and what is supposed."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.formulas import parse_comparison, parse_formula
from loopcheck.inputs.suppositions import INTERIOR, POSITIVE
from loopcheck.interface import HasSuppositions
from loopcheck.ledger import schema
from loopcheck.ledger.paper import Paper, placed, spelt
from loopcheck.ledger.ranges import Space, plain_name, read_range
from loopcheck.ledger.regions import Region
from loopcheck.ledger.scope import Scope, Variant, bind, names_in, stem_of
from loopcheck.ledger.statements import Comparison, formulas_of
from loopcheck.outputs.formats import is_number
from loopcheck.symbolic.algebra import UndecidedError
from loopcheck.symbolic.models import Identities
from loopcheck.symbolic.printing import text as formula_text

REPLY = "reply"


def _yielding(variants: Mapping[str, Variant], names: Iterable[str]) -> dict[str, Variant]:
    """Let a claim's own value replace a model's, where that erases no difference between its models."""
    found = dict(variants)
    for name in names:
        takers = [model for model, each in found.items() if each.solver.takes(name)]
        if len({repr(found[model].held.get(stem_of(name))) for model in takers}) == 1:
            for model in takers:
                held = {
                    key: value for key, value in found[model].held.items() if key not in (name, stem_of(name))
                }
                found[model] = replace(found[model], held=held)
    return found


def _link_text(left: sympy.Expr, sign: str, right: sympy.Expr, chain: str) -> str:
    """Write one link of a chain of comparisons, with each decimal as it was typed there."""
    typed = re.findall(r"[0-9]*\.[0-9]+", chain.replace(" ", ""))
    decimals = {way * sympy.Rational(each): way * sympy.Symbol(each) for each in typed for way in (1, -1)}
    shown = {value: each for value, each in decimals.items() if not value.is_Integer}
    return f"{formula_text(left.xreplace(shown))} {sign} {formula_text(right.xreplace(shown))}"


def _word(entry: str) -> str | None:
    return word if (word := entry.strip().casefold()) in (POSITIVE, INTERIOR) else None


def _unbounded(values: Mapping[str, Any]) -> Space:
    """Return all values of some names. They are sampled around their present ones."""
    known = {name: float(value) if is_number(value) else 0.0 for name, value in values.items()}
    spans = {name: (min(v / 2, 2 * v), max(v / 2, 2 * v)) if v else (0.0, 1.0) for name, v in known.items()}
    return Space(spans, limits=dict.fromkeys(spans, ()))


def _free_parameters(variant: Variant, fixed: Mapping[str, Any]) -> dict[str, Any]:
    """Return what `over: all` frees in a model: what no formula, `with` or case sets, and is no count."""
    try:
        algebra = variant.solver.algebra(fixed)
        found: dict[str, Any] = {
            name: v for name, v in algebra.parameters.items() if stem_of(name) not in algebra.structural
        }
    except UndecidedError:
        derived = variant.derived(fixed)
        found = {n: v for n, v in variant.solver.parameters.items() if is_number(v) and n not in derived}
    found |= {name: None for name in variant.symbols if variant.solver.takes(name)}
    free = {n: v for n, v in found.items() if not (variant.keeps(n) or stem_of(n) in variant.follows)}
    return {name: variant.solver.parameters.get(name) for name in sorted(variant.needs)} | free


def _shares(scope: Scope, formulas: Sequence[sympy.Expr], space: Space) -> Space:
    """Return the range from 0 to 1 for each share of a game that these formulas use and nothing sets."""
    used: set[str] = set()
    for _, variant, own in scope.solved(*formulas):
        if variant.symbols and isinstance(algebra := variant.solver.algebra({}), Identities):
            used.update(names_in(algebra.formulas.get(own, sympy.Symbol(own))))
    free = (name for name in sorted(used - {*space.names, *scope.fixed}) if scope.has_share(name))
    return Space(dict.fromkeys(free, (0.0, 1.0)))


def _positive(scope: Scope, models: Sequence[str], space: Space) -> list[Comparison]:
    """Spell out `positive` for these models: of what ranges, and of what is a formula of others."""
    variants = {model: scope.variants[model] for model in models}
    names = {
        name: name
        for name in space.names
        if any(each.takes(name) and not each.keeps(name) for each in variants.values())
        and all(is_number(case.get(name, 1)) for case in space.cases)
    }
    for model, each in variants.items():
        names |= {f"{model}.{name}": name for name in each.derived(scope.fixed) if not each.keeps(name)}
    return [
        Comparison(sympy.Symbol(n), ">", sympy.S.Zero, f"{own} > 0", quiet=True) for n, own in names.items()
    ]


@dataclass(frozen=True)
class Context:
    """One check of a claim, with what the claim and its repair set. `used` and `files` are the claim's."""

    paper: Paper
    models: Mapping[str, Variant]
    used: set[tuple[str, str]]
    files: list[Path]
    trail: tuple[Any, ...] = ()
    defaults: Sequence[str | None] = (None,)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Space] = field(default_factory=dict)
    everything: bool = False  # whether every other parameter ranges too
    freed: str | None = None  # a trend's parameter, which ranges then even if it is a family or a formula
    accuracy: schema.Accuracy | None = None
    places: dict[tuple[str, str], Place] = field(default_factory=dict)
    replies: dict[str, Variant] = field(default_factory=dict)

    def place(self, *keys: Any) -> Place:
        return self.paper.document.place(*self.trail, *keys)

    def under(self, keys: schema.Setting, trail: tuple[Any, ...]) -> Context:
        """Add the `model`, `with` and `over` of a part of the file."""
        here, fixed = replace(self, trail=trail), spelt(keys.values)
        listed = {} if isinstance(keys.over, str) else spelt(keys.over)
        ranges = {name: read_range(name, given, here.place("over", name)) for name, given in listed.items()}
        if both := sorted(fixed.keys() & ranges.keys()):
            raise InputError(f"{both[0]} is under both 'with' and 'over'", "Keep one", here.place("over"))
        self.places.update(
            {(k, n): here.place(k, n) for k, part in (("with", fixed), ("over", ranges)) for n in part}
        )
        if isinstance(keys.over, str):
            self.places["over", ""] = here.place("over")
        return replace(
            here,
            defaults=keys.model or self.defaults,
            fixed={n: value for n, value in self.fixed.items() if n not in ranges} | fixed,
            ranges={n: space for n, space in self.ranges.items() if n not in fixed} | ranges,
            everything=self.everything or isinstance(keys.over, str),
        )

    def _reading(self, text: Any) -> dict[str, Any]:
        """Return the options with which the parser reads the paper's notation."""
        functions = [REPLY] if re.search(rf"\b{REPLY}\s*\(", str(text)) else []
        return {"functions": functions, "dotted": True, "spelling": self.paper.spelling(text)}

    def parse(self, text: object, key: str) -> sympy.Expr:
        """Read a formula in the paper's notation."""
        return parse_formula(text, self.place(key), **self._reading(text)).xreplace(self.paper.meanings(text))

    def name(self, text: str, key: str) -> str:
        """Read a parameter's name, which may be in LaTeX."""
        return str(self.parse(text, key)) if "$" in text else plain_name(text)

    def compare(self, text: str, place: Place) -> list[Comparison]:
        """Read a chain of comparisons in the paper's notation."""
        links, meanings = parse_comparison(text, place, **self._reading(text)), self.paper.meanings(text)
        texts = [text] if len(links) == 1 else [_link_text(*link, text) for link in links]
        return [
            Comparison(left.xreplace(meanings), sign, right.xreplace(meanings), said)
            for (left, sign, right), said in zip(links, texts, strict=True)
        ]

    def file(self, name: str, key: str) -> Path:
        """Return a file that a key names, on which the claim then rests."""
        self.files.append(path := self.paper.file(name, self.place(key)))
        return path

    def model(self, name: str, *keys: str) -> Variant:
        if name not in self.models:
            raise unknown_name("model", name, self.models, self.place(*keys))
        return self.models[name]

    def _replying(self, formula: sympy.Expr, model: str | None) -> sympy.Expr:
        """Turn each ``reply(p)`` into an outcome of the game that starts at that move."""
        names = {}
        for call in formula.atoms(AppliedUndef):
            owner, _, choice = str(call.args[0]).rpartition(".")
            owner = owner or model or (next(iter(self.models)) if len(self.models) == 1 else "")
            if not call.args[0].is_Symbol or not owner:
                raise InputError(
                    f"{call} does not name a model's choice", "Write it as in reply(chain.p)", self.place()
                )
            key = f"{owner} from {stem_of(choice)} on"
            with placed(self.place()):
                self.replies[key] = self.paper.after(self.model(owner), choice)
            names[call] = sympy.Symbol(f"{key}.{choice}")
        return formula.xreplace(names)

    def scope(
        self, formulas: Sequence[sympy.Expr], model: str | None, more: Sequence[str] = ()
    ) -> tuple[Scope, list[sympy.Expr]]:
        """Give each name its model, and return the models with the values that the claim sets."""
        formulas = [self._replying(each, model) for each in formulas]
        named = {name.partition(".")[0] for name in names_in(*formulas)}
        replies = {name: each for name, each in self.replies.items() if name in named}
        if replies and len(self.models) == 1:
            model = next(iter(self.models))
        bound, variants = bind(
            formulas, {**self.models, **replies}, model, [*self.fixed, *self.ranges, *more], self.place()
        )
        if replies:  # a model that only lent its name has the earlier moves as outcomes, and would clash
            named = {name.partition(".")[0] for name in names_in(*bound)}
            variants = {name: each for name, each in variants.items() if name in named}
        self.files.extend(file for variant in variants.values() for file in variant.files)
        variants = _yielding(variants, [*self.fixed, *more])
        scope = Scope(variants, {}, self.place(), self.paper.document.data.names)
        named = {*names_in(*bound), *(name for name in self.fixed if scope.has_share(name))}
        fixed = {name: value for name, value in self.fixed.items() if scope.takes(name) or name in named}
        self.used.update(("with", name) for name in fixed if scope.heeds(name) or name in named)
        for variant in variants.values():
            with placed(self.place("with")):
                variant.solver.parameters_at(fixed)
        return replace(scope, fixed=fixed), bound

    def _space(self, scope: Scope, formulas: Sequence[sympy.Expr], start: Space) -> Space:
        named = {*names_in(*formulas), *filter(scope.has_share, self.ranges)}
        ranges = {name: each for name, each in self.ranges.items() if scope.takes(name) or name in named}
        for name in (name for name in (*ranges, *scope.fixed) if not scope.takes(name)):
            if any(
                not each.solver.is_identity and name in each.outcomes(scope.fixed)
                for each in self.models.values()
            ):
                remedy = f"To narrow the claim by it, write if: [{name} > 1] or the like"
                raise InputError(f"{name} is an outcome, so it cannot be set", remedy, self.place())
        self.used.update(("over", name) for name in ranges if scope.heeds(name) or name in named)
        with placed(self.place("over")):
            space = math.prod(
                (each.around(name, scope.own(name)) for name, each in ranges.items()), start=start
            )
        if not self.everything:
            return space
        self.used.add(("over", ""))
        free: dict[str, Any] = {}
        for variant in scope.variants.values():
            free = _free_parameters(variant, scope.fixed) | free
        if (
            self.freed
            and self.freed not in free
            and scope.heeds(self.freed)
            and self.freed not in space.names
        ):
            space *= _unbounded({self.freed: scope.own(self.freed)})
        taken = {*space.names, *scope.fixed}
        return space * _unbounded({n: v for n, v in free.items() if taken.isdisjoint([n, stem_of(n)])})

    def _of_models(
        self, scope: Scope, links: Iterable[Comparison], models: Sequence[str]
    ) -> Iterator[Comparison]:
        """Yield supposed comparisons for each of these models that has their outcomes."""
        for link in links:
            bare = [name for name in names_in(*link.formulas) if "." not in name]
            outcomes = [name for name in bare if not any(each.takes(name) for each in self.models.values())]
            for model in models if outcomes else ():
                if scope.variants[model].outcomes(scope.fixed) >= set(outcomes):
                    yield link.renamed({name: f"{model}.{name}" for name in outcomes})
            if not outcomes and (not bare or any(map(scope.takes, bare))):
                yield link

    def _supposed(self, scope: Scope) -> Iterator[tuple[str | Comparison, Sequence[str]]]:
        """Yield what the paper and each model suppose, with the models that it is supposed of."""
        everyone = list(scope.variants)
        for at, entry in enumerate(self.paper.document.data.suppose):
            if word := _word(entry):
                yield word, everyone
                continue
            links = self.compare(entry, place := self.paper.document.place("suppose", at))
            self.paper.require_known(names_in(*formulas_of(links)), place)
            yield from ((each, everyone) for each in self._of_models(scope, links, everyone))
        for model, variant in scope.variants.items():
            stated = variant.solver.model
            for entry in stated.suppositions if isinstance(stated, HasSuppositions) else ():
                if word := _word(entry):
                    yield word, [model]
                    continue
                known = {*variant.solver.parameters, *variant.outcomes(scope.fixed)} if "$" in entry else None
                for left, sign, right in parse_comparison(entry, self.place(), spelling=known):
                    link = Comparison(left, sign, right, _link_text(left, sign, right, entry))
                    yield link.renamed({name: f"{model}.{name}" for name in names_in(left, right)}), [model]

    def stated(
        self,
        formulas: Sequence[sympy.Expr],
        model: str | None,
        given: Sequence[str],
        rows: Space,
        *,
        shares: bool = True,
    ) -> tuple[Region, list[sympy.Expr]]:
        """Bind a check's formulas, and gather its ranges, its own conditions and the suppositions.

        With `shares`, each share of a game that it depends on, and does not set, ranges from 0 to 1.
        """
        own = [link for entry in given if not _word(entry) for link in self.compare(entry, self.place("if"))]
        scope, bound = self.scope([*formulas, *formulas_of(own)], model, rows.names)
        sides = iter(bound[len(formulas) :])
        provided = [each.rebound(sides) for each in own]
        words = {word: set(scope.variants) for word in filter(None, map(_word, given))}
        for entry, models in self._supposed(scope):
            if isinstance(entry, str):
                words.setdefault(entry, set()).update(models)
            elif entry not in provided:
                provided.append(entry)
        scope, named = self._completed(scope, provided), [*bound, *formulas_of(provided)]
        needed = {*rows.names[:1], *names_in(*bound)}  # the first column is a row's label
        space = self._space(scope, named, rows.only(lambda name: name in needed or scope.takes(name)))
        if shares:
            space *= _shares(scope, named, space)
        positive, words = frozenset(words.get(POSITIVE, ())), words if space.names else {}
        said = [word for word in (POSITIVE, INTERIOR) if words.get(word)]
        said += [each.text for each in provided[len(own) :]]
        provided += _positive(scope, sorted(words.get(POSITIVE, ())), space)
        scope = replace(scope, supposed=tuple(dict.fromkeys(said)))
        region = Region(scope, space, provided, frozenset(words.get(INTERIOR, ())), positive=positive)
        return region, bound[: len(formulas)]

    def _completed(self, scope: Scope, provided: Sequence[Comparison]) -> Scope:
        """Add the models that only a supposition names, or whose parameter it names."""
        variants = dict(scope.variants)
        for name in names_in(*formulas_of(provided)):
            model = name.partition(".")[0] if "." in name else None
            if model is None and not (scope.takes(name) or name in self.fixed or name in self.ranges):
                model = next((each for each, variant in self.models.items() if variant.takes(name)), None)
            if model is not None and model not in variants:
                variants[model] = self.models[model]
                self.files.extend(self.models[model].files)
        return replace(scope, variants=variants)

    def label(self, text: str, model: str | None) -> str:
        names = self.paper.document.data.names
        return f"{text} ({names.get(str(model), model)})" if len(self.defaults) > 1 else text
