"""Random networks with route choice, sizes, products and scenarios, against a model of the raw tables."""

import os
import shutil
import subprocess
from collections import defaultdict
from dataclasses import replace
from itertools import product

import highspy
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from loopcheck import location

NAN = np.nan
NEW = ["choice", "longest", "sizes", "least", "products", "scenarios"]
OLD = ["forced", "counts", "single", "cap"]
FACTORS = ["fixed_factor", "operating_factor", "transport_factor", "supply_factor", "capacity_factor"]


def random_tables(seed, features, sources=4, counts=(2, 2, 1)):
    rng, names = np.random.default_rng(seed), [f"P{i}" for i in range(sources)]
    kinds = ["food", "glass"] if "products" in features else [""]
    supply = pd.DataFrame(product(names, kinds), columns=["name", "product"])
    supply["supply"] = rng.integers(0, 30, len(supply))
    total, rows = supply["supply"].sum(), []
    for tier, count in zip("abc", counts, strict=True):
        for name in rng.choice(names, count, replace=False):
            for option in (
                ["s", "m", "l"][: rng.integers(1, 4)] if "sizes" in features and tier != "c" else [""]
            ):
                size = rng.uniform(1.2, 3.5) / count
                rows.append(
                    {"name": name, "tier": tier, "option": option, "nuisance": rng.integers(0, 5)}
                    | {
                        "fixed_cost": round(size * total * rng.uniform(0.5, 3)),
                        "unit_cost": rng.integers(-2, 6),
                    }
                    | {"capacity": NAN if rng.random() < 0.2 else round(size * total)}
                    | {
                        "min_throughput": ("least" in features)
                        * (tier != "c")
                        * round(rng.uniform(0, 0.45) * size * total)
                    }
                    | {
                        "accepts": str(rng.choice(["", "", "food", "glass/food", "glass"]))
                        * ("products" in features and tier != "c")
                    }
                    | {
                        "force": str(rng.choice(["", "open", "shut"], p=[0.7, 0.2, 0.1]))
                        * ("forced" in features and option in "s")
                    }
                )
    routes = [("source", "a", "", 1), ("a", "b", "", 1), ("b", "c", "", 0.4)]
    if "choice" in features:
        routes = [("source", "a", "", NAN), ("source", "b", "", NAN), ("a", "b", "", NAN), routes[2]]
        routes += [[], [("a", "c", "", 0.2)], [("a", "c", "", NAN)], [("source", "c", "", 0.1)]][
            rng.integers(4)
        ]
    if "products" in features:
        routes += [("b", "c", "food", [0.3, NAN][rng.integers(2)])]
    routes = pd.DataFrame(routes, columns=["from", "to", "product", "share"])
    routes["rate"] = rng.uniform(0.1, 1, len(routes))
    routes["max_distance"] = rng.choice([NAN, 12, 15], len(routes)) if "longest" in features else NAN
    routes["single"] = rng.choice(["yes", "no"], len(routes)) if "single" in features else "no"
    distances = pd.DataFrame(product(names, names), columns=["from", "to"])
    distances["distance"] = rng.integers(0, 20, len(distances))
    tables = {"sources": supply, "sites": pd.DataFrame(rows), "routes": routes, "distances": distances}
    if "scenarios" in features:
        factors = {name: rng.uniform(0.7, 1.3, 2) for name in FACTORS}
        tables["scenarios"] = pd.DataFrame({"name": ["x", "y"], "probability": [0.3, 0.7], **factors})
    if "counts" in features:
        tables["tiers"] = pd.DataFrame(
            {"name": ["a", "b"], "least": rng.integers(0, 3, 2), "most": [2, counts[1] - 1]}
        )
    return tables, rng.uniform(3, 6) * total if "cap" in features else None


def textbook(tables, cap):  # noqa: C901
    """Return a function that solves the model with these limits on the sites. Flows join rows of `sites`."""
    sites, big = list(tables["sites"].itertuples()), 2.0 * tables["sources"]["supply"].sum()
    certain = pd.DataFrame([dict.fromkeys(["probability", *FACTORS], 1)])
    futures = list(tables.get("scenarios", certain).itertuples())
    far = {(a, b): d for a, b, d in tables["distances"].itertuples(index=False)}
    cost = [sum(f.probability * f.fixed_factor for f in futures) * site.fixed_cost for site in sites]
    whole, rows, nuisance = [1] * len(sites), [], {}

    def variable(price, is_whole=0):
        cost.append(price)
        whole.append(is_whole)
        return len(cost) - 1

    for f in futures:
        load = defaultdict(list)
        for kind, own in tables["sources"].groupby("product"):
            arriving = defaultdict(list)
            senders = [("source", row.name, None, row.supply * f.supply_factor) for row in own.itertuples()]
            for tier, name, sender, supply in senders + [(s.tier, s.name, s.Index, 0) for s in sites]:
                out = [
                    r
                    for r in tables["routes"].to_dict("records")
                    if r["from"] == tier and r["product"] in ("", kind)
                ]
                duties = [([r], r["share"]) for r in out if r["share"] >= 0]
                if blank := [r for r in out if np.isnan(r["share"])]:
                    duties.append((blank, 1 - sum(share for _, share in duties)))
                for routes, share in duties:
                    sent, used = dict.fromkeys(arriving[sender], -share), {}
                    for r, to in product(routes, sites):
                        d = far[name, to.name]
                        if to.tier == r["to"] and not d > r["max_distance"] and kind in (to.accepts or kind):
                            x = variable(
                                f.probability
                                * (f.transport_factor * r["rate"] * d + f.operating_factor * to.unit_cost)
                            )
                            sent[x], nuisance[x] = 1, f.probability * to.nuisance
                            arriving[to.Index].append(x)
                            load[to.Index].append(x)
                            if r["single"] == "yes":
                                used[z := variable(0, 1)] = 1
                                rows.append(({x: 1, z: -big}, -np.inf, 0))
                    rows += [(sent, share * supply, share * supply), (used, 0, 1)]
        for site in sites:
            inflow, room = dict.fromkeys(load[site.Index], 1), np.fmin(site.capacity * f.capacity_factor, big)
            rows += [
                (inflow | {site.Index: -room}, -np.inf, 0),
                (inflow | {site.Index: -site.min_throughput}, 0, np.inf),
            ]
    rows += [(dict.fromkeys(own.index, 1), 0, 1) for _, own in tables["sites"].groupby(["tier", "name"])]
    for count in tables["tiers"].itertuples() if "tiers" in tables else ():
        rows.append(({s.Index: 1 for s in sites if s.tier == count.name}, count.least, count.most))
    rows.append((nuisance, 0, np.inf if cap is None else cap))
    i, j, values = zip(
        *((i, j, v) for i, (terms, *_) in enumerate(rows) for j, v in terms.items()), strict=True
    )
    matrix = sp.csr_array((values, (i, j)), shape=(len(rows), len(cost)), dtype=float)
    highs, columns = highspy.Highs(), np.arange(len(cost), dtype=np.int32)
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 1e-9)
    highs.addVars(len(cost), np.zeros(len(cost)), np.full(len(cost), np.inf))
    highs.changeColsCost(len(cost), columns, cost)
    _, bottom, top = zip(*rows, strict=True)
    highs.addRows(len(rows), bottom, top, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)

    def least(low, high):
        highs.changeColsBounds(len(sites), columns[: len(sites)], low, high)
        highs.changeColsIntegrality(
            len(cost), columns, np.r_[low < high, whole[len(sites) :]].astype(np.uint8)
        )
        highs.run()
        optimal = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return highs.getObjectiveValue() if optimal else np.inf

    return least


def enumerated(tables, cap):
    """Try every way to open one option or none at each place."""
    least, sites, best = textbook(tables, cap), tables["sites"], np.inf
    opened, shut = (set(sites.index[sites["force"] == word]) for word in ("open", "shut"))
    for choice in product(*([None, *own.index] for _, own in sites.groupby(["tier", "name"]))):
        if opened <= set(choice) and shut.isdisjoint(choice):
            y = 1.0 * sites.index.isin(choice)
            best = min(best, least(y, y))
    return best


def solved(tables, cap, **options):
    return location.solve(replace(location.build_problem(**tables), max_nuisance=cap), **options)


def agrees(plan, best):
    if best == np.inf:
        assert plan.status == "infeasible"
        assert plan.shortfalls
        assert all(each.amount > 0 for each in plan.shortfalls)
    else:
        assert plan.status == "optimal"
        assert plan.cost == pytest.approx(best, rel=1e-6, abs=1e-5)
        assert plan.bound <= best + 1e-6 * abs(best) + 1e-5
    return plan.found


def by_milp(tables, cap):
    force = tables["sites"]["force"]
    return textbook(tables, cap)(1.0 * (force == "open"), 1.0 * (force != "shut"))


@pytest.mark.parametrize("features", [*({each} for each in NEW), set(NEW)], ids=[*NEW, "all"])
def test_small_networks_agree_with_enumeration(features):
    cases = [random_tables(seed, features) for seed in range(4)]
    assert sum(agrees(solved(*case, gap=0), enumerated(*case)) for case in cases) >= 2


@pytest.mark.parametrize("traced", [False, True])
def test_any_mix_of_features_agrees_with_the_textbook_model(monkeypatch, traced):
    monkeypatch.setattr("loopcheck.location.search.FEW_SWITCHES", 0)
    monkeypatch.setattr("loopcheck.location.search.TRACED_LINKS", 0 if traced else 10**9)
    for name, steps in (("ROOT_STEPS", 60), ("STEPS", 8), ("DIVING", 4)):
        monkeypatch.setattr(
            f"loopcheck.location.search.{name}", np.geomspace(0.2, 0.02, steps)
        )  # any prices are true
    rng, found = np.random.default_rng(traced), 0
    for seed in range(20):
        features = {each for each in NEW if rng.random() < 0.6} | {each for each in OLD if rng.random() < 0.3}
        case = random_tables(seed, features, *[] if "single" in features else [6, (3, 3, 2)])
        found += agrees(solved(*case, gap=0), by_milp(*case))
    assert found >= 10


def by_highs(file):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 0)
    assert highs.readModel(str(file)) == highspy.HighsStatus.kOk
    highs.run()
    optimal = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getObjectiveValue() if optimal else np.inf


def by_cbc(file):
    if not shutil.which("cbc") and not os.environ.get("CI"):
        pytest.skip("the program cbc is not installed")
    out = file.with_suffix(".sol")
    out.unlink(missing_ok=True)
    subprocess.run(["cbc", file, "solve", "solution", out], check=True, capture_output=True)
    status, *columns = out.read_text("utf-8").splitlines()
    if "infeasible" in status.lower():
        return np.inf
    assert status.startswith("Optimal")
    assert any("open_" in line for line in columns) or float(status.split()[-1]) == 0
    return float(status.split()[-1])


@pytest.fixture(scope="module")
def exported():
    return [solved(*random_tables(seed, {*NEW, OLD[seed % 4]}), gap=0) for seed in range(8)]


@pytest.mark.parametrize("ending", ["lp", "mps"])
@pytest.mark.parametrize("solver", [by_highs, by_cbc])
def test_another_solver_finds_the_same_optimum_in_an_exported_model(exported, line, tmp_path, ending, solver):
    name = "Ｗ" * 300
    long = line(sources=f"name,supply\n{name},9", places=f"name,x,y\n{name},1,1\nA,0,0\nB,9,0\nC,5,5")
    found = 0
    for plan in [*exported, location.solve(long)]:
        location.export(plan.problem, file := tmp_path / f"model.{ending}")
        found += agrees(plan, solver(file))
    assert found >= 4


@pytest.mark.parametrize(
    ("case", "cost", "sites"),
    [
        ("route-choice", 6860, ["Elmsgarth", "Kelderby"]),
        ("sizes", 1800, ["Fennowick (medium), Gorsemere (large)"]),
        ("waste-types", 1995, ["Ivenlow, Jessamere, Kestrow", "Lornpit"]),
        ("scenarios", 867.5, ["Orrisfold, Pellwater"]),
        ("everything", 3275, ["Sallowmere", "Umberlow (large), Vetchford", "Wendlepit"]),
    ],
)
def test_the_cases_worked_by_hand(cases, case, cost, sites):
    plan = location.solve(location.read_problem(cases / "siting" / case))
    assert (plan.cost, list(plan.audit.labels.values())) == (pytest.approx(cost), sites)
