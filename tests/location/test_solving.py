import csv
import signal
from dataclasses import replace
from functools import cache
from itertools import count

import highspy
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.optimize import LinearConstraint

from loopcheck import location
from loopcheck.errors import InputError, SolveError
from loopcheck.location.highs import Clock
from loopcheck.location.search import PROVING

SITES = "name,tier,fixed_cost,unit_cost,capacity\n"


@cache
def textbook_optimum(problem):
    """Solve the plain two-tier model. The variables are the flows in, the flows on, and the open sites."""
    (depots, plants), (collect, haul) = problem.tiers, problem.routes
    n, m, k = len(problem.sources), len(depots.sites), len(plants.sites)
    x, z, y = np.split(np.eye(n * m + m * k + m + k), [n * m, n * m + m * k])
    x, z = x.reshape(n, m, -1) * problem.supply[:, None, None], z.reshape(m, k, -1)
    inflow = np.vstack([x.sum(0), z.sum(0)])
    cost = np.tensordot(collect.rate * collect.distance, x) + np.tensordot(haul.rate * haul.distance, z)
    cost += (
        np.r_[depots.unit_cost, plants.unit_cost] @ inflow + np.r_[depots.fixed_cost, plants.fixed_cost] @ y
    )
    rules = [
        LinearConstraint(x.sum(1), problem.supply, problem.supply),
        LinearConstraint(z.sum(1) - x.sum(0), 0, 0),
        LinearConstraint(inflow - np.r_[depots.capacity, plants.capacity][:, None] * y, ub=0),
        LinearConstraint(y, ub=1),
    ]
    if depots.most is not None:
        rules.append(LinearConstraint(y[:m].sum(0), ub=depots.most))
    if problem.max_nuisance is not None:
        rules.append(
            LinearConstraint(np.r_[depots.nuisance, plants.nuisance] @ inflow, ub=problem.max_nuisance)
        )
    whole = y.sum(0) + collect.single * x.sum((0, 1))
    highs, columns = highspy.Highs(), np.arange(len(cost), dtype=np.int32)
    for name, value in ({"output_flag": False, "mip_rel_gap": 1e-8} | PROVING).items():
        highs.setOptionValue(name, value)
    highs.addVars(len(cost), np.zeros(len(cost)), np.full(len(cost), np.inf))
    highs.changeColsCost(len(cost), columns, cost)
    highs.changeColsIntegrality(len(cost), columns, (whole > 0).astype(np.uint8))
    for rule in rules:
        rows = sp.csr_array(rule.A)
        highs.addRows(
            len(rule.A), rule.lb.copy(), rule.ub.copy(), rows.nnz, rows.indptr, rows.indices, rows.data
        )
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getObjectiveValue()


def test_every_orlib_case_gives_its_published_optimum(cases):
    rows = list(csv.DictReader((cases / "orlib" / "optima.csv").read_text(encoding="utf-8").splitlines()))
    assert len(rows) == len(list((cases / "orlib").glob("cap*.txt"))) > 0
    for row in rows:
        plan = location.solve(location.read_problem(cases / "orlib" / f"{row['instance']}.txt"), gap=0)
        assert plan.status == "optimal"
        assert plan.cost == pytest.approx(float(row["optimum"]), abs=0.01), row


def test_a_plan_worked_by_hand(line):
    plan = location.solve(line())
    assert plan.open == {"depot": ("B",), "plant": ("C",)}
    assert plan.costs.to_numpy().tolist() == [["depot", 150, 60, 100, 310], ["plant", 50, 30, 150, 230]]
    assert (plan.cost, plan.nuisance, plan.gap) == (540, 90, 0)
    assert plan.flows["amount"].tolist() == [10, 20, 30]
    assert list(plan.flows) == ["from_tier", "from", "to_tier", "to", "amount"]  # programs unpack its rows
    assert plan.links["distance"].tolist() == [10, 0, 10]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "changes",
    [{}, {"capacity_factor": 0.45}, {"most_depot": 3}, {"max_nuisance": 3300}, {"single_source": True}],
    ids=str,
)
def test_larger_problems_agree_with_the_textbook_model(scattered, seed, changes):
    problem = scattered(seed, 25, 10, 5, **changes)
    best = textbook_optimum(problem)
    assert location.solve(problem, gap=0).cost == pytest.approx(best, rel=1e-6)
    loose = location.solve(problem, gap=0.05)
    assert loose.bound <= best * (1 + 1e-7)
    assert loose.cost <= best / 0.95


def test_highs_finishes_what_the_branching_leaves(scattered, monkeypatch):
    monkeypatch.setattr("loopcheck.location.search.BRANCHINGS", 1)
    problem = scattered(1, 25, 10, 5)
    assert location.solve(problem, gap=0).cost == pytest.approx(textbook_optimum(problem), rel=1e-6)


@pytest.mark.parametrize("changes", [{}, {"single_source": True}], ids=str)
def test_there_is_a_plan_even_if_no_step_gets_its_share_of_the_time(scattered, monkeypatch, changes):
    problem = scattered(1, 25, 10, 5, **changes)
    monkeypatch.setattr(Clock, "part", lambda *_: Clock.after(0))
    assert location.solve(problem, gap=0).cost == pytest.approx(textbook_optimum(problem), rel=1e-6)


@pytest.mark.parametrize("money", [1e-6, 1e7])
@pytest.mark.parametrize("mass", [1e-6, 1e7])
def test_units_do_not_matter(district, money, mass):
    problem = location.read_problem(district)
    scaled = problem.with_parameters(
        fixed_factor=money,
        operating_factor=money / mass,
        transport_factor=money / mass,
        supply_factor=mass,
        capacity_factor=mass,
    )
    plan, other = location.solve(problem), location.solve(scaled)
    assert other.open == plan.open
    assert other.cost == pytest.approx(plan.cost * money)


def test_a_tiny_source_still_opens_its_only_site(line):
    problem = line(
        sources="name,supply\nA,0.001\nB,1e7", places=None, distances=",A,B,C\nA,0,,20\nB,10,0,10\nC,,,0"
    )
    assert location.solve(problem, gap=0).open["depot"] == ("A", "B")


def test_nothing_to_collect_opens_nothing(line):
    plan = location.solve(line(sources="name,supply\nA,0\nB,0"))
    assert (plan.status, plan.cost, plan.open) == ("optimal", 0, {"depot": (), "plant": ()})


def test_flows_split_unless_told_not_to(line):
    problem = line(sites=SITES + "A,depot,0,0,25\nB,depot,0,0,15\nC,plant,0,0,")
    assert location.solve(problem).cost == pytest.approx(5 * 10 + 15 * 10 + 15 * 5)
    single = location.solve(problem.with_parameters(single_source=True))
    assert single.flows[["from", "to"]].to_numpy().tolist()[:2] == [["A", "B"], ["B", "A"]]


def test_forcing_sites(line):
    problem = line()
    assert location.solve(problem.with_sites(shut={"depot": ["B"]})).cost == 710
    assert location.solve(problem.with_sites({"depot": ["A"]}, only=True)).cost == 710
    assert location.solve(problem.with_sites({"depot": ["A"]})).cost == 580
    with pytest.raises(InputError, match="both open and shut"):
        problem.with_sites({"depot": ["A"]}, {"depot": ["A"]})


def test_setting_one_share_rescales_the_rest(district):
    problem = location.read_problem(district).with_parameters(share_plant_market=0.75)
    assert problem.volumes["landfill"] == pytest.approx(0.25 * 3800)


def test_no_time_gives_no_plan(line):
    plan = location.solve(line(), time_limit=0)
    assert (plan.status, plan.cost, plan.gap) == ("time-limit", None, None)
    with pytest.raises(SolveError, match="time ran out"):
        plan.require()


@pytest.mark.parametrize("changes", [{}, {"single_source": True}], ids=str)
def test_a_search_cut_short_anywhere_has_a_true_bound_and_is_not_called_optimal(
    scattered, monkeypatch, changes
):
    problem = scattered(1, 25, 10, 5, **changes)
    best, unproven = textbook_optimum(problem), 0
    for looks in (2, 10, 30, 60, 100, 150, 250, 400, 700):
        ticks = count()
        monkeypatch.setattr(Clock, "left", property(lambda _, t=ticks, n=looks: 60.0 * (next(t) < n)))
        plan = location.solve(problem)
        assert plan.bound is None or plan.bound <= best * (1 + 1e-7)
        assert (plan.status == "optimal") == (plan.found and plan.gap <= 1e-4)
        if plan.found and plan.status != "optimal":
            unproven += 1
            assert plan.status == "time-limit"
            assert plan.audit.ok
            assert "optimal" not in f"{plan!r} {plan.to_dict()}".lower()
    assert unproven


def test_ctrl_c_stops_highs_in_the_middle_of_its_search(scattered, monkeypatch):
    endings, run = [], highspy.Highs.run

    def pressed(highs):
        highs.cbMipInterrupt.subscribe(lambda _: signal.raise_signal(signal.SIGINT))
        run(highs)
        endings.append(highs.getModelStatus())

    monkeypatch.setattr(highspy.Highs, "run", pressed)
    with pytest.raises(KeyboardInterrupt):
        location.solve(scattered(2, 25, 10, 5).with_parameters(single_source=True))
    assert endings[-1] == highspy.HighsModelStatus.kInterrupt
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_long_linear_programme_is_solved_a_few_pivots_at_a_time(scattered, monkeypatch):
    problem = scattered(1, 12, 6, 4)
    monkeypatch.setattr("loopcheck.location.relaxation.PIVOTS", 20)
    assert location.solve(problem, gap=0).cost == pytest.approx(textbook_optimum(problem), rel=1e-6)


@pytest.mark.parametrize("options", [{"gap": -1}, {"gap": 5}, {"gap": np.nan}, {"time_limit": -1}])
def test_bad_settings(line, options):
    with pytest.raises(InputError):
        location.solve(line(), **options)


def test_the_frontier_worked_by_hand(line):
    """Each unit moved from depot B to A saves 2 of nuisance. A's own cost 6 less there, and B's 14 more."""
    table = location.frontier(line(), points=4).to_frame()
    assert table["cap"].tolist() == pytest.approx([30, 50, 70, 90])
    assert table["cost"].tolist() == pytest.approx([710, 710, 580, 540])
    assert table["open_depot"].tolist() == ["A", "A", "A, B", "B"]
    assert location.least_nuisance(line()) == pytest.approx(30)


@pytest.mark.parametrize("seed", range(4))
def test_a_frontier_has_a_plan_at_every_cap_and_never_rises(scattered, seed):
    table = location.frontier(scattered(seed, 12, 6, 4), points=4).to_frame()
    assert set(table["status"]) == {"optimal"}
    assert (table["nuisance"] <= table["cap"] * (1 + 1e-6)).all()
    assert (table["cost"].pct_change().dropna() <= 1e-4).all()


def test_a_frontier_at_given_caps_sets_the_problems_own_aside(line):
    table = location.frontier(replace(line(), max_nuisance=1), [20, 100]).to_frame()
    assert table["status"].tolist() == ["infeasible", "optimal"]


def test_without_nuisance_the_frontier_is_one_point(line):
    assert location.frontier(line(sites=SITES + "A,depot,1,1,\nC,plant,1,1,")).caps == (0,)
