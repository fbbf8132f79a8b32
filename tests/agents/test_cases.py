"""Cases of one file, against textbook answers."""

import pickle

import pytest

import loopcheck
from loopcheck import InputError, agents
from loopcheck.interface import HasSuppositions
from loopcheck.symbolic.algebra import UndecidedError, number, variable
from loopcheck.symbolic.conditions import compare, every
from loopcheck.symbolic.decisions import Decider

CHAIN = {
    "parameters": {"a": 100, "b": 2, "c": 10, "phi": 0.4},
    "suppose": ["positive", "a > b*c", "phi < 1", "w > c"],
    "define": {"q": "a - b*p", "margin": "p - w"},
    "agents": {
        "maker": {"stage": 1, "chooses": ["w"], "maximises": "(w - c)*q"},
        "shop": {"stage": 2, "chooses": ["p"], "maximises": "margin*q"},
    },
    "cases": {
        "joint": {"together": {"chain": ["maker", "shop"]}},
        "free": {"parameters": {"c": 0}},
        "sharing": {
            "define": {"w": "phi*c"},
            "agents": {
                "maker": {"chooses": None, "maximises": "(w - c + (1 - phi)*p)*q"},
                "shop": {"maximises": "(phi*p - w)*q"},
            },
        },
        "tariff": {
            "agents": {
                "maker": {
                    "chooses": {"F": {}},
                    "maximises": "(w - c)*q + F",
                    "subject_to": {"stays": "shop >= base.shop"},
                },
                "shop": {"maximises": "margin*q - F"},
            }
        },
    },
}


def chain(case=None, **cases):
    return agents.load(CHAIN | {"cases": CHAIN["cases"] | cases}, case=case)


def test_together_drops_the_transfer_and_what_is_said_of_it():
    model = chain("joint")
    assert model.solve().outcomes == pytest.approx({"p": 30, "q": 40, "chain": 800})
    assert isinstance(model, HasSuppositions)
    assert model.suppositions == ["positive", "a > b*c", "phi < 1"]


def test_an_agent_may_choose_nothing():
    result = chain("sharing").solve()
    assert result.objectives == pytest.approx({"maker": 480, "shop": 320})
    assert result.notes and result.tables() and result.model.latex_document()
    assert set(result.model.audit()["verdict"]) == {"holds"}


def test_a_case_follows_the_file_but_for_what_it_sets():
    model = chain().with_parameters(a=60, c=5).case("free")
    assert set(model.fixed) == {"c"}
    assert model.solve().outcomes["w"] == pytest.approx(15)


def test_a_borrowed_outcome_follows_the_parameters():
    model = pickle.loads(pickle.dumps(chain("tariff"))).with_parameters(a=60)
    result = model.solve(derivatives=True)
    assert list(model.parameters) == ["a", "b", "c", "phi"]
    assert result.objectives == pytest.approx({"maker": 150, "shop": 50})
    assert result.derivatives["a"]["shop"] == pytest.approx(2 * 40 / 32)


def test_a_borrowed_outcome_is_a_formula_in_exact_algebra():
    a, b, c = map(variable, "abc")
    given = every([compare(b, ">"), compare(c, ">"), compare(a, ">", b * c)])
    values = {"a": a, "b": b, "c": c, "phi": number(0)}
    branches = chain("tariff").algebra().branches(["maker"], values, Decider(given))
    assert {each.values["maker"] for each in branches} == {(a - b * c) ** 2 * 3 / (b * 16)}


def test_no_proof_rests_on_a_number_that_only_the_other_case_has():
    model = chain("mixed", mixed=CHAIN["cases"]["tariff"] | {"parameters": {"c": 0}})
    assert model.solve().objectives["shop"] == pytest.approx(200)
    with pytest.raises(UndecidedError, match="c has a value of its own"):
        model.algebra()


def test_a_failure_says_that_a_borrowed_outcome_is_rounded():
    leader = {"chooses": {"x": {"upper": 1}}, "maximises": "x"}
    follower = {"stage": 2, "chooses": ["y"], "maximises": "x/n - (y - x)^2"}
    cases = {"fair": {"agents": {"leader": {"subject_to": {"stays": "follower >= base.follower"}}}}}
    file = {"parameters": {"n": 3}, "agents": {"leader": leader, "follower": follower}, "cases": cases}
    for n in (3, 1234567, 1234577, 1234579):  # x = 1 just meets it, whichever way 1/n rounds
        result = agents.load(file, {"n": n}, case="fair").solve()
        assert "rounded" in result.failure if result.failure else result.outcomes["x"] == 1


def test_a_cartel_of_a_family():
    firm = {"chooses": ["q[i]"], "maximises": "(100 - sum(i, q[i]) - c[i]*q[i])*q[i]"}
    cases = {"cartel": {"together": {"all": ["firm"]}, "parameters": {"c[2]": 1}}}
    file = {"sets": {"i": 2}, "parameters": {"c[i]": [1, 4]}, "agents": {"firm[i]": firm}, "cases": cases}
    assert agents.load(file, case="cartel").solve().solution["q"] == pytest.approx([50 / 3] * 2)


def test_transfers_cancel_across_sums():
    file = {
        "sets": {"i": 2},
        "parameters": {"a[i]": [10, 20]},
        "define": {"q[i]": "a[i] - p[i]"},
        "agents": {
            "maker": {"chooses": ["w[i]"], "maximises": "sum(i, (w[i] - 2)*q[i])"},
            "shop[i]": {"stage": 2, "chooses": ["p[i]"], "maximises": "(p[i] - w[i])*q[i]"},
        },
        "cases": {"joint": {"together": {"chain": ["maker", "shop[i]"]}}},
    }
    solution = agents.load(file, case="joint").solve().solution
    assert "w" not in solution
    assert solution["p"] == pytest.approx([6, 11])


def test_a_merged_firm_keeps_its_order_towards_a_rival():
    file = {
        "define": {"price": "12 - x - y"},
        "agents": {
            "maker": {"chooses": ["w"], "maximises": "w*x"},
            "shop": {"stage": 2, "chooses": ["x"], "maximises": "(price - w)*x"},
            "rival": {"stage": 2, "chooses": ["y"], "maximises": "price*y"},
        },
        "cases": {"merged": {"together": {"firm": ["maker", "shop"]}}},
    }
    assert agents.load(file, case="merged").solve().solution == pytest.approx({"x": 4, "y": 4, "price": 4})


def test_the_game_after_a_move():
    later = chain().after("p")
    assert later.parameters["w"] == 30
    assert later.suppositions == [
        "a > 0",
        "b > 0",
        "c > 0",
        "phi > 0",
        "a > b*c",
        "phi < 1",
        "w > c",
        "w >= 0",
    ]
    assert later.with_parameters(w=20).solve().outcomes["p"] == pytest.approx(35)
    assert later.closed_form().texts()["p"] == "(a + b*w)/(2*b)"
    assert chain("tariff").after("p").solve().outcomes["p"] == pytest.approx(30)


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ({"together": {"chain": ["maker", "shopp"]}}, "Did you mean 'shop'"),
        ({"together": ["maker", "shop"]}, "has no name"),
        ({"together": {"q": ["maker", "shop"]}}, "already used"),
        ({"parameters": {"cc": None}}, "no 'cc' here to remove"),
        ({"define": {"z": "bad.p"}}, "go in a circle"),
        ({"define": {"z": "joint.w"}}, "unknown outcome of joint"),
        ({"define": {"z": "jiont.p"}}, "Did you mean 'joint'"),
        ({"agent": {}}, "cases > bad > agent: unknown key"),
        ({"suppose": ["z > 0"]}, "unknown name 'z'"),
        ({"suppose": ["postive"]}, "Did you mean 'positive'"),
    ],
)
def test_a_bad_case_is_refused(case, said):
    with pytest.raises(InputError, match=said):
        chain("bad", bad=case)


def test_a_game_has_definitions_and_suppositions_but_no_cases(tmp_path):
    path = tmp_path / "game.yml"
    lines = ["parameters: {R: 6, C: 4}", "suppose: [positive, net > 0]", "define: {net: R - C, u: net*y}"]
    path.write_text("\n".join([*lines, "advantages: {x: u - 1, y: x - 1/2}"]), encoding="utf-8")
    game = loopcheck.load(path)
    assert game.suppositions == ["positive", "net > 0"]
    assert game.with_parameters(R=8).solve().members["interior_y"] == pytest.approx(1 / 4)
    assert game.solve().outcomes["net"] == 2
    with pytest.raises(InputError, match="only a model of agents"):
        loopcheck.load(path, case="joint")


def test_a_choice_that_a_case_sets_has_its_value_beside_the_others():
    tied = {"parameters": {"w": "2*c"}, "agents": {"maker": {"chooses": None}}}
    table = agents.load(CHAIN | {"cases": {"tied": tied}}).solve(cases=True).tables()["cases side by side"]
    assert list(table.set_index(" ").loc["w"]) == pytest.approx([30, 20])
