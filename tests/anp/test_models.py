import json

import pytest

import loopcheck
from loopcheck.examples import example
from loopcheck.kinds import kind_of


def written(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_a_judgment_is_a_parameter(run, tmp_path):
    path = written(tmp_path, "m.csv", ",Road access,成本\nRoad access,1,1/4\n成本,4,1\n")
    assert loopcheck.load(path).parameters == {"Road_access_vs_成本": 0.25}
    printed = json.loads(run("ahp", path, "-p", "Road_access_vs_成本", "1/9", "--json").stdout)
    assert printed["weights"] == pytest.approx({"Road access": 0.1, "成本": 0.9})
    assert "0.900" in run("ahp", path, "-p", "成本_vs_Road_access", "9").stdout
    assert run("ahp", path, "-p", "成本_vs_Road_access", 9, "-p", "Road_access_vs_成本", 2).exit_code == 2
    assert run("ahp", path, "-p", "Road_access_vs_成本", "0").exit_code == 2


def test_names_that_read_alike_stay_apart(tmp_path):
    path = written(tmp_path, "m.csv", ",a b,a-b\na b,1,3\na-b,,1\n")
    outcomes = loopcheck.load(path).solve().outcomes
    assert (outcomes["weight_a_b"], outcomes["weight_a_b_2"]) == pytest.approx((0.75, 0.25))


def test_respondents_move_with_their_mean(tmp_path):
    one, two = (written(tmp_path, f"{value}.csv", f"1,{value}\n,1\n") for value in (1, 4))
    part = loopcheck.load(one, others=[two]).with_parameters({"1_vs_2": 4}).solve().part
    assert [each.comparisons.matrix[0, 1] for each in part.respondents.values()] == pytest.approx([2, 8])


def test_a_high_ratio_comes_before_the_winner(run, tmp_path):
    path = written(tmp_path, "m.csv", "1,9,1/5\n,1,7\n,,1\n")
    assert run("ahp", path).stdout.startswith("No winner can be relied on. CR is ")
    assert loopcheck.load(path).solve().status == "inconsistent"


def test_among_answers_for_that_cluster(run):
    shares = json.loads(run("anp", example("anp"), "--json").stdout)["by_cluster"]["Economy"]
    best = max(shares, key=shares.get)
    first = run("anp", example("anp"), "--among", "economy").stdout.splitlines()[0]
    assert first == f"First place among Economy: {best}, with a share of {shares[best]:.3f}."


@pytest.mark.parametrize(
    ("text", "kind"),
    [("0,1\n1,0\n", "anp"), ("0.5,0.2\n0.5,0.8\n", "anp"), ("1,3\n,1\n", "ahp"), (",3,2\n,,4\n,,\n", "ahp")],
)
def test_a_supermatrix_is_told_from_comparisons(tmp_path, text, kind):
    assert kind_of(written(tmp_path, "m.csv", text)) == kind


@pytest.mark.parametrize(("weights", "holds"), [((0.67, 0.33), True), ((0.68, 0.32), False)])
def test_printed_weights_are_audited_to_their_last_decimal(tmp_path, weights, holds):
    model = loopcheck.load(written(tmp_path, "m.csv", ",a,b\na,1,2\nb,,1\n"))
    table = model.audit(written(tmp_path, "w.csv", "name,weight\na,{}\nb,{}\n".format(*weights)))
    assert (table["verdict"] == "holds").all() == holds


@pytest.mark.parametrize(
    ("more", "idle"),
    [
        ("", ""),
        ("x,price,comfort,2\ny,price,comfort,1\n", "'goal'"),
        ("x,x\ny,y\n", ""),
        ("Goal,Criteria,Cars,3\n", "'the cluster Goal'"),
    ],
)
def test_judgments_without_effect_are_named_first(tmp_path, car, more, idle):
    nodes = "".join(f"{name},{cluster}\n" for cluster, names in car[0].items() for name in names)
    rows = "".join(",".join(map(str, row)) + "\n" for row in car[1])
    written(tmp_path, "nodes.csv", f"name,cluster\n{nodes}")
    written(tmp_path, "judgments.csv", f"with_respect_to,a,b,value\n{rows}{more}")
    result = loopcheck.load(tmp_path).solve()
    for said in (result.headline(), result.notes[0]):
        assert (f"{idle} have no effect" in said) == bool(idle)


@pytest.mark.parametrize("rows", ["a,0.5\na,0.2\nb,0.3\n", "a,1\n", "a,0.5\nc,0.5\n", ""])
def test_a_faulty_table_of_weights_is_refused(tmp_path, rows):
    model = loopcheck.load(written(tmp_path, "m.csv", ",a,b\na,1,2\nb,,1\n"))
    with pytest.raises(loopcheck.InputError):
        model.audit(written(tmp_path, "w.csv", f"name,weight\n{rows}"))
