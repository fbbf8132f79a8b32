"""Small random problems against a search of every set of sites, which reads the raw tables."""

from dataclasses import replace
from itertools import compress, product

import highspy
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopcheck import location

SHAPES = [
    [("source", "a", 1)],
    [("source", "a", 1), ("a", "b", 0.8)],
    [("source", "a", 1), ("a", "b", 0.6), ("a", "c", 0.4)],
    [("source", "a", 0.7), ("source", "b", 0.3), ("a", "b", 1)],
    [("source", "a", 1), ("a", "b", 0.5), ("a", "c", 0.5), ("b", "c", 0.9)],
]


def random_tables(seed, features):
    rng, names = np.random.default_rng(seed), list("PQRST")
    shape = SHAPES[rng.integers(2 if "single" in features else len(SHAPES))]
    sizes = {to: 3 if to == "a" else 2 for _, to, _ in shape}
    supply = rng.integers(0, 30, 3 if "single" in features else 5)
    sites = pd.DataFrame(
        [(name, tier) for tier, size in sizes.items() for name in rng.choice(names, size, replace=False)],
        columns=["name", "tier"],
    )
    count = len(sites)
    sites = sites.assign(
        fixed_cost=rng.integers(0, 200, count),
        unit_cost=rng.integers(-3, 6, count),
        capacity=np.where(
            rng.random(count) < 0.25, np.nan, (rng.uniform(0.3, 1, count) * supply.sum()).round()
        ),
        nuisance=rng.integers(0, 5, count),
        force=rng.choice(["", "open", "shut"], count, p=[0.7, 0.2, 0.1]) if "forced" in features else "",
    )
    routes = pd.DataFrame(shape, columns=["from", "to", "share"]).assign(rate=rng.uniform(0, 1, len(shape)))
    if "single" in features:
        routes["single"] = ["yes", rng.choice(["yes", "no"])][: len(shape)]
    distances = pd.DataFrame(rng.uniform(0, 20, (5, 5)), names, names)
    tables = {
        "sources": pd.DataFrame({"name": names[: len(supply)], "supply": supply}),
        "sites": sites,
        "routes": routes,
        "distances": distances.mask(rng.random((5, 5)) < 0.2 * ("blanks" in features)),
    }
    if "counts" in features:
        least, most = rng.choice([0, 1, 2], len(sizes)), rng.choice([1, 2, 2, 3, np.nan], len(sizes))
        tables["tiers"] = pd.DataFrame({"name": list(sizes), "least": least, "most": most})
    return tables, rng.uniform(1, 3) * len(sizes) * supply.sum() if "cap" in features else None


def flow_costs(tables, cap):
    """Return a function of the open sites that tries each link for every single-sourced sender."""
    sites, far = list(tables["sites"].itertuples()), tables["distances"].to_dict("index")
    senders = [("source", *row) for row in tables["sources"].itertuples(index=False)]
    senders += [(site.tier, site.name, 0) for site in sites]
    duties, arcs = [], []
    for route in tables["routes"].to_dict("records"):
        for tier, name, supply in (each for each in senders if each[0] == route["from"]):
            reach = [(s, far[name][s.name]) for s in sites if s.tier == route["to"]]
            arcs += [(len(duties), s, route["rate"] * d + s.unit_cost) for s, d in reach if not np.isnan(d)]
            duties.append(((tier, name), route["share"], route["share"] * supply, route.get("single")))
    highs, columns = highspy.Highs(), np.arange(len(arcs), dtype=np.int32)
    highs.silent()
    highs.addVars(len(arcs), np.zeros(len(arcs)), np.full(len(arcs), np.inf))
    highs.changeColsCost(len(arcs), columns, [price for *_, price in arcs])

    def require(low, terms, high):
        highs.addRow(low, np.inf if pd.isna(high) else high, len(arcs), columns, np.array(terms, dtype=float))

    for k, (sender, share, due, _) in enumerate(duties):
        require(due, [(duty == k) - share * ((to.tier, to.name) == sender) for duty, to, _ in arcs], due)
    for site in sites:
        require(0, [site.Index == to.Index for _, to, _ in arcs], site.capacity)
    require(0, [to.nuisance for _, to, _ in arcs], cap)

    def least(chosen):
        opened, options, best = {site.Index for site in chosen}, [], np.inf
        for k, (*_, single) in enumerate(duties):
            own = [at for at, (duty, to, _) in enumerate(arcs) if duty == k and to.Index in opened]
            options.append([[at] for at in own] if single == "yes" and own else [own])
        for choice in product(*options):
            high = np.zeros(len(arcs))
            high[[at for own in choice for at in own]] = np.inf
            highs.changeColsBounds(len(arcs), columns, np.zeros(len(arcs)), high)
            highs.run()
            if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
                best = min(best, highs.getObjectiveValue())
        return best

    return least


def enumerated(tables, cap):
    """Try the sets of sites from the cheapest to build. No flows cost less than with every site open."""
    sites, best = list(tables["sites"].itertuples()), np.inf
    counts = list(tables["tiers"].itertuples()) if "tiers" in tables else []
    masks = product(*({"": (0, 1), "open": (1,), "shut": (0,)}[site.force] for site in sites))
    sets = [list(compress(sites, mask)) for mask in masks]
    least_flow_cost = flow_costs(tables, cap)
    floor = least_flow_cost(max(sets, key=len))
    for chosen in sorted(sets, key=lambda chosen: sum(site.fixed_cost for site in chosen)):
        tiers, fixed = [site.tier for site in chosen], sum(site.fixed_cost for site in chosen)
        if fixed + floor >= best:
            break
        if not any(tiers.count(c.name) < c.least or tiers.count(c.name) > c.most for c in counts):
            best = min(best, fixed + least_flow_cost(chosen))
    return best


def agree(seed, features):
    tables, cap = random_tables(seed, features)
    plan = location.solve(replace(location.build_problem(**tables), max_nuisance=cap), gap=0)
    best = enumerated(tables, cap)
    if best == np.inf:
        assert plan.status == "infeasible"
        assert plan.shortfalls
        assert all(each.amount > 0 for each in plan.shortfalls)
    else:
        assert plan.status == "optimal"
        assert plan.cost == pytest.approx(best, rel=1e-6, abs=1e-6)
        assert plan.bound <= best + 1e-6
    return plan.found


FEATURES = ["forced", "counts", "single", "cap", "blanks"]


@pytest.mark.parametrize("feature", ["none", *FEATURES])
def test_each_feature_alone(feature):
    assert sum(agree(seed, {feature}) for seed in range(12)) >= 4


@settings(max_examples=80)
@given(st.integers(0, 2**32), st.sets(st.sampled_from(FEATURES), min_size=2))
def test_features_together(seed, features):
    agree(seed, features)
