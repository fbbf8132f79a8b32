"""Random variables, taken out of a statement: each mean, variance and probability becomes a formula.

What is left is an ordinary model of agents. A CVaR adds a choice, the value at risk t, since the mean of the
worst share s of f is the largest value of ``t - E(max(0, t - f))/s`` (Rockafellar and Uryasev, "Optimization
of conditional value-at-risk", Journal of Risk 2, 2000).
"""

from __future__ import annotations

import itertools
import math
from dataclasses import replace
from functools import partial

import sympy
from sympy import Expr, S

from loopcheck.agents.statement import Agent, Owner, Premise, Statement, Unknown, in_order
from loopcheck.errors import InputError, Place
from loopcheck.inputs.formulas import CHANCE, CVAR, VARIANCE
from loopcheck.symbolic import integrals
from loopcheck.symbolic.cells import OutOfReachError, as_kink, as_seam
from loopcheck.symbolic.functions import Bell, Below, If, Provided
from loopcheck.symbolic.indexed import (
    ONE,
    ZERO,
    Definition,
    Larger,
    Slopes,
    Sum,
    dependents,
    free,
    inlined,
    is_label,
    length,
    names,
    parts,
    pieces,
    ref,
    references,
    rename,
    rewrite,
    root,
    total,
)
from loopcheck.symbolic.quadrature import EXPONENTIAL, NORMAL, UNIFORM, Area

DISCRETE = sympy.Function("discrete")  # of the values, and then the probabilities
MAX_OUTCOMES, MAX_POOLED = 1000, 12  # of the discrete variables in one mean; members of a sum inside a kink
MAX_PARTS = 20_000  # of a mean in closed form
ROUNDING = sympy.Rational(1, 10**12)  # by which probabilities may miss 1 in all
_SPREADS = {
    UNIFORM: "the width of {}, its high end less its low",
    NORMAL: "the standard deviation of {}",
    EXPONENTIAL: "the mean of {}",
}


def _standard(law: Expr) -> tuple[Expr, Expr]:
    """Return what to add to the standard variable of a law, and what to multiply it by first."""
    if law.name == UNIFORM:
        return law.args[0], law.args[1] - law.args[0]
    return law.args if law.name == NORMAL else (ZERO, law.args[0])


def _halves(law: Expr) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    return law.args[: len(law.args) // 2], law.args[len(law.args) // 2 :]


def _is_chance(part: Expr) -> bool:
    return part.func in CHANCE.values()


def _exposed(formula: Expr) -> frozenset[str]:
    """Return the names that stand outside every mean."""
    if formula.is_Symbol or _is_chance(formula):
        return frozenset() if formula.args else names(formula)
    return frozenset().union(*map(_exposed, formula.args))


class _Chance:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.laws = statement, statement.random
        self.drawn: dict[str, Definition] = {}  # the definitions that are random
        uses = {name: names(each.formula) for name, each in statement.definitions.items()}
        for each in (statement.definitions[name] for name in in_order(uses, statement.places)):
            if not each.given and _exposed(each.formula) & {*self.laws, *self.drawn}:
                self.drawn[each.name] = each
        self.moved = dependents(
            statement.formulas, [*statement.unknowns, *statement.prices, *statement.constraints]
        )
        self.signs = {
            symbol: integrals.NOT_NEGATIVE
            for family in (*statement.families.values(), *self.laws.values())
            for formula in family.formulas
            for symbol in references(formula)
            if (unknown := statement.unknowns.get(parts(symbol)[0])) and unknown.lower.is_extended_nonnegative
        }
        for each in self.laws.values():
            self._state_premises(each)

    def _state_premises(self, variable: Definition) -> None:
        law, name, add = variable.formula, variable.name, self.statement.premises.append
        if inner := names(law) & dependents(self.drawn, self.laws) or any(map(_is_chance, pieces(law))):
            cause = f"the distribution of {name} depends on {'a mean' if inner is True else min(inner)}"
            remedy = "Random variables are independent. Combine them under 'define', as in D: a*Y + noise"
            raise InputError(cause, remedy, variable.place)
        if law.func != DISCRETE:
            spread, what = _standard(law)[1], _SPREADS[law.name].format(name)
            if names(spread) & self.moved:
                remedy = "Bound the choices in it, so that it never is"
                add(Premise(spread, ">=", f"{what} may be negative", remedy, variable.place))
            else:
                remedy = "A variance is never negative; for none at all, make it a parameter"
                add(Premise(spread, ">", f"{what} is not above 0", remedy, variable.place))
            return
        shares = _halves(law)[1]
        for share in shares:
            remedy = "Correct it, or bound the choices in it"
            add(Premise(share, ">=", f"a probability of {name} may be negative", remedy, variable.place))
        excess = self._excess(shares)
        remedy = "Correct them; a third is 1/3"
        add(Premise(excess, "=", f"the probabilities of {name} do not sum to 1", remedy, variable.place))

    def _excess(self, shares: tuple[Expr, ...]) -> Expr:
        """Return by how much some probabilities sum to more than 1."""
        return sympy.expand(inlined(sum(shares) - 1, self.statement.transparent))

    def sure(self, formula: Expr, place: Place) -> Expr:
        """Return a formula that is not random with its means worked out. A CVaR stays for later."""
        if exposed := _exposed(formula) & {*self.laws, *self.drawn}:
            remedy = (
                "Moves come before the draw, so put it inside E(...), Var(...), Pr(...) or CVaR(share, ...)"
            )
            raise InputError(f"{min(exposed)} is random, and stands outside an expectation", remedy, place)
        return self._worked(formula, place)

    def _worked(self, part: Expr, place: Place) -> Expr:
        if not any(map(_is_chance, pieces(part))):
            return part
        if isinstance(part, Sum):
            return total(part.index, self._worked(part.body, place))
        if not _is_chance(part):
            return part.func(*(self._worked(each, place) for each in part.args))
        *share, inside = (self._worked(inlined(each, self.drawn), place) for each in part.args)
        if part.func == CVAR:
            return CVAR(*share, inside)
        if part.func == VARIANCE:
            inside = sympy.Add(*(t for t in sympy.Add.make_args(inside) if names(t) & self.laws.keys()))
            return self.mean(inside**2, place) - self.mean(inside, place) ** 2
        return self.mean(inside, place)

    def mean(self, formula: Expr, place: Place) -> Expr:
        if names(formula).isdisjoint(self.laws):
            return formula
        factors = sympy.Mul.make_args(formula)
        drawn = [each for each in factors if names(each) & self.laws.keys()]
        if len(drawn) == 1 and (drawn[0].is_Add or isinstance(drawn[0], Sum)):
            weight, (part,) = sympy.Mul(*(each for each in factors if each not in drawn)), drawn
            if isinstance(part, Sum):
                return weight * total(part.index, self.mean(part.body, place))
            return weight * sympy.Add(*(self.mean(each, place) for each in part.args))
        formula = rewrite(formula, set(self.laws), ref, partial(self._pooled, place=place))
        members = sorted((each for each in references(formula) if parts(each)[0] in self.laws), key=str)
        for (name, first), (other, second) in itertools.combinations(map(parts, members), 2):
            if name == other and not any(
                a != b and is_label(a) and is_label(b) for a, b in zip(first, second, strict=True)
            ):
                cause = f"two members of {name} meet in one expectation, and they may be the same one"
                raise InputError(cause, "Name them by their labels", place)
        laws = {each: self.laws[parts(each)[0]].at(parts(each)[1]) for each in members}
        discrete = {each: law for each, law in laws.items() if law.func == DISCRETE}
        if math.prod(len(law.args) // 2 for law in discrete.values()) > MAX_OUTCOMES:
            raise InputError(f"this has more than {MAX_OUTCOMES:,} outcomes", "Merge some values", place)
        formula = self._integrated(formula, {n: law for n, law in laws.items() if n not in discrete}, place)
        for symbol, law in discrete.items():
            values, shares = _halves(law)
            terms = (share * formula.xreplace({symbol: v}) for v, share in zip(values, shares, strict=True))
            formula = sympy.Add(*terms) / sympy.expand(sum(shares))  # which is 1, but for rounding
            excess = self._excess(shares)
            formula *= sympy.Mul(*map(self._guard, (*shares, ROUNDING - excess, ROUNDING + excess)))
        return formula

    def _guard(self, gap: Expr) -> Expr:
        """Return 1, or undefined at parameters that let a gap be negative, for claims over a range.

        A gap that is linear in each choice is least at the choices' bounds. Any other is not guarded.
        """
        gap = inlined(gap, self.statement.transparent)
        if names(gap).isdisjoint(self.moved):
            return If(-gap, S.NaN, ONE)
        x = min((each for each in references(gap) if parts(each)[0] in self.moved), key=str)
        unknown = self.statement.unknowns.get(parts(x)[0])
        if not (unknown and gap.is_polynomial(x)) or (slope := gap.diff(x)).has(x):
            return ONE
        at = dict(zip(unknown.indices, parts(x)[1], strict=True))
        ends = (
            sympy.sign(end) * slope if end.is_infinite else gap.xreplace({x: rename(end, at)})
            for end in (unknown.lower, unknown.upper)
        )
        return sympy.Mul(*map(self._guard, ends))

    def _pooled(self, index: str, body: Expr, place: Place) -> Expr:
        """Write out a sum of random members, which is needed inside a kink or a product."""
        given = self.statement.sets[root(index)]
        count = len(given) if isinstance(given, tuple) else given
        if isinstance(count, str) or count > MAX_POOLED:
            remedy = (
                f"Give {root(index)} at most {MAX_POOLED} labels, or state the total as one random variable"
            )
            raise InputError("a sum of random members stands inside a kink or a product", remedy, place)
        return sympy.Add(*(rename(body, {index: str(n + 1)}) for n in range(count)))

    def _integrated(self, formula: Expr, laws: dict[Expr, Expr], place: Place) -> Expr:
        if not laws:
            return formula
        standard, signs, spreads, premise = dict[Expr, str](), dict(self.signs), {}, ONE
        for symbol, law in laws.items():
            centre, spread = _standard(law)
            scale = spread if spread.is_number else sympy.Symbol(f"spread {len(standard)}")
            variable = sympy.Symbol(f"draw {len(standard)}")
            formula, standard[variable] = formula.xreplace({symbol: centre + scale * variable}), law.name
            spreads[scale] = spread
            if names(spread) & self.moved:
                signs[scale], premise = integrals.NOT_NEGATIVE, premise * self._guard(spread)
            else:
                signs[scale], premise = integrals.POSITIVE, premise * Provided(spread)
        try:
            found = integrals.safely(integrals.mean(formula, standard, signs)).xreplace(spreads)
        except OutOfReachError as error:
            cause = f"the mean over {' and '.join(str(self.statement.plain(each)) for each in laws)}"
            remedy = "Give a variable values and probabilities"
            raise InputError(f"{cause} cannot be worked out: {error}", remedy, place) from None
        if length(found) > MAX_PARTS:
            remedy = "Write it with fewer kinks, or with numbers for what multiplies the random variable"
            raise InputError("this mean has too many cases to write out", remedy, place)
        if found.has(S.ComplexInfinity) or found is S.NaN:
            raise InputError("this mean is infinite or undefined", "Check the formula's domain", place)
        return premise * found

    def hedge(self, agent: Agent) -> None:
        """Give an agent the value at risk of each CVaR in its objective, as a further choice."""
        while True:
            statement = self.statement
            holding = dependents(
                statement.formulas, [n for n, f in statement.formulas.items() if f.formula.has(CVAR)]
            )
            through = {name: each for name, each in statement.transparent.items() if name in holding}
            objective = inlined(statement.agents[agent.name].formula, through)
            if (risk := next((each for each in pieces(objective) if each.func == CVAR), None)) is None:
                return
            self._hedge(agent, objective, risk)

    def _hedge(self, agent: Agent, objective: Expr, risk: Expr) -> None:
        statement, (share, gain), marker = self.statement, risk.args, sympy.Symbol("the CVaR")
        slopes = Slopes({}, {marker.name}).of(agent.sign * objective.xreplace({risk: marker}))
        weight = slopes.get((marker, ()), marker)
        moves = {each.stage for each, _ in statement.chosen(agent.name) if each.stage is not None}
        fixed = (names(weight) | names(share)).isdisjoint({*self.moved, marker.name, *self.laws})
        if not (fixed and free(risk) <= set(agent.indices) and not gain.has(CVAR)):
            remedy = "Add it to the objective with a weight, and write the weight and the share in parameters"
            raise InputError(f"the objective of {agent.name} is not linear in its CVaR", remedy, agent.place)
        if len(moves) > 1 and not all(each.is_number for each in moves):
            raise InputError("an agent with a CVaR needs plain stages", "Number them", agent.place)
        name = f"VaR_{agent.name}"
        while name in statement.places:
            name += "_"
        stage, owner = max(moves, default=agent.stage), Owner(agent.name, agent.indices)
        level = Unknown(name, agent.indices, agent.place, -S.Infinity, stage=stage, owners=(owner,))
        value = level.symbol - self.mean(Larger(level.symbol - gain, ZERO), agent.place) / share
        if value.has(sympy.exp, Bell, Below, Area):  # with no best outcome, no value at risk is high enough
            value = If(1 - share, value, self.mean(gain, agent.place))
        value *= Provided(share) * If(share - 1, S.NaN, ONE)
        shown = {n: each for n, each in statement.definitions.items() if each.formula.has(risk)}
        for gap, relation in ((share, ">"), (1 - share, ">=")):
            cause = "the share of a CVaR is not between 0 and 1"
            statement.premises.append(Premise(gap, relation, cause, "Give one such as 0.05", agent.place))
        cause = f"{agent.name} does not want its CVaR high"
        statement.premises.append(Premise(weight, ">" if shown else ">=", cause, _WEIGHT, agent.place))
        own = statement.agents[agent.name]
        self.statement = replace(
            statement,
            places={**statement.places, name: agent.place},
            unknowns={**statement.unknowns, name: level},
            definitions=statement.definitions
            | {n: replace(each, formula=each.formula.xreplace({risk: value})) for n, each in shown.items()},
            agents={**statement.agents, agent.name: replace(own, formula=objective.xreplace({risk: value}))},
        )
        if statement.needed_beside(agent.name) & dependents(self.statement.formulas, [name]):
            raise InputError(f"the CVaR of {agent.name} is used elsewhere too", _OWN, agent.place)


_WEIGHT = "Give it a positive weight in what is maximised; for a cost, maximise CVaR(share, -cost)"
_OWN = "A CVaR may stand in one agent's objective, and in a definition that this objective uses"


def _without_false_jumps(statement: Statement) -> Statement:
    """Restate each `if` whose branches plainly meet, so that it is not taken for a jump."""
    drawn = dependents(statement.formulas, statement.random)
    varying = drawn | dependents(statement.formulas, statement.unknowns)

    def mended(part: Expr) -> Expr:
        if not part.has(If):
            return part
        part = part.func(*map(mended, part.args))
        if type(part) is not If or names(part.args[0]).isdisjoint(varying):
            return part
        for arguments in (part.args, [inlined(each, statement.transparent) for each in part.args]):
            if (kink := as_kink(*arguments)) is not None:
                return kink
        return as_seam(part) if _exposed(part.args[0]) & drawn else part

    found = statement.rewritten(lambda formula, _: mended(formula)) if statement.branching else statement
    old, new = ([each.formulas for each in s.families.values()] for s in (statement, found))
    return statement if old == new else found


def without_chance(statement: Statement) -> Statement:
    """Return the statement with every mean, variance, probability and CVaR as an ordinary formula."""
    statement = _without_false_jumps(statement)
    stated = (part for family in statement.families.values() for f in family.formulas for part in pieces(f))
    if not (statement.random or any(map(_is_chance, stated))):
        return statement
    chance = _Chance(statement)
    used = [f for family in statement.families.values() for f in family.formulas]
    used += [each.formula for each in statement.rates.values()]
    for name in statement.random.keys() - frozenset().union(*map(names, used)):
        raise InputError(f"no formula uses {name}", "Use it, or remove it", statement.places[name])
    kept = {name: each for name, each in statement.definitions.items() if name not in chance.drawn}
    chance.statement = replace(statement, definitions=kept).rewritten(chance.sure)
    for agent in statement.agents.values():
        chance.hedge(agent)
    for family in (*chance.statement.families.values(), *chance.statement.rates.values()):
        if any(each.has(CVAR) for each in family.formulas):
            raise InputError("no agent maximises this CVaR", _OWN, family.place)
    return chance.statement
