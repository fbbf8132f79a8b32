"""Let priorities, from ANP or anywhere else, steer the siting. They change the objective, never the cost."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from loopcheck.errors import InputError, unknown_name
from loopcheck.inputs.tabular.cells import key
from loopcheck.inputs.tabular.unread import some
from loopcheck.location.stating.parts import TERMS
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.values import numbers

SPELLINGS = {term + ending: term for term in TERMS for ending in ("", "cost", "costs")}


def speakers(priorities: Mapping[str, float], terms: Mapping[str, str] | None) -> Mapping[str, str]:
    """Return the names that speak for a cost term, each with its term."""
    return {name: name for name in priorities if key(name) in SPELLINGS} if terms is None else terms


def left_out(priorities: Mapping[str, float], used: Collection[str]) -> list[str]:
    """Return a sentence on the priorities that have no effect, if there are any."""
    idle = {name: value for name, value in priorities.items() if value > 0 and name not in used}
    if not idle:
        return []
    share, names = sum(idle.values()) / sum(priorities.values()), sorted(idle, key=lambda name: -idle[name])
    hint = " Use --max-nuisance or --frontier for nuisance." * any(key(name) == "nuisance" for name in idle)
    return [f"{100 * share:.3g}% of the priority was left out, and has no effect: {some(names)}.{hint}"]


def weigh_costs(
    problem: Problem, priorities: Mapping[str, float], terms: Mapping[str, str] | None = None
) -> Problem:
    """Weigh the fixed, operating and transport cost by priorities.

    The weights are scaled to average 1, so equal priorities change nothing.

    Parameters
    ----------
    problem : Problem
    priorities : mapping of str to float
        Names other than the terms' are ignored.
    terms : mapping of str to str, optional
        The term (``fixed``, ``operating`` or ``transport``) that each name speaks for; the priorities of one
        term add up. By default the names are the terms themselves, with or without the word "cost".
    """
    priorities = dict(priorities)
    totals: dict[str, float] = {}
    for name, word in speakers(priorities, terms).items():
        if name not in priorities:
            raise unknown_name("priority", name, priorities)
        if (term := SPELLINGS.get(key(word))) is None:
            raise unknown_name("cost term", word, TERMS)
        totals[term] = totals.get(term, 0) + numbers(priorities[name], 1, f"The priority of {name}")[0]
    for term in TERMS:
        if not totals.get(term):
            remedy = f"Give one to the name '{term} cost', or add a table 'terms' (name, term)."
            raise InputError(f"The {term} cost has no priority above 0.", remedy)
    weights = tuple(len(TERMS) * totals[term] / sum(totals.values()) for term in TERMS)
    listing = ", ".join(f"{term} {weight:.3f}" for term, weight in zip(TERMS, weights, strict=True))
    return replace(
        problem, weights=weights, notes=(*problem.notes, f"Priorities weigh the costs: {listing}.")
    )


def score_sites(
    problem: Problem, priorities: Mapping[str, float], tier: str, strength: float = 1.0
) -> Problem:
    """Make the sites of one tier count as dearer the lower their priority.

    A site's fixed and operating costs count ``1 + strength * (1 - priority / best)`` times, where `best` is
    the highest priority in the tier. So the favourite counts at its true cost.

    Parameters
    ----------
    problem : Problem
    priorities : mapping of str to float
        One for every site of the tier. Other names are ignored.
    tier : str
    strength : float
        The surcharge on a site with priority 0, as a share of its own costs.
    """
    priorities, scored = dict(priorities), problem.tier(tier)
    for site in scored.places:
        if site not in priorities:
            hint = unknown_name("site", site, priorities).remedy
            raise InputError(f"The {tier} site '{site}' has no priority.", hint)
    if (scored.unit_cost < 0).any():
        raise InputError(
            f"Tier '{tier}' has a negative unit cost, which a low score would reward.", "Score another tier."
        )
    scores = numbers([priorities[site] for site in scored.sites], len(scored.sites), "A priority")
    if not scores.any():
        raise InputError(f"No {tier} site has a priority above 0.")
    weight = 1 + numbers(strength, 1, "The strength") * (1 - scores / scores.max())
    note = f"Priorities score the {tier} sites: their own costs count 1 to {weight.max():.3f} times."
    return replace(problem.with_tier(tier, weight=weight), notes=(*problem.notes, note))
