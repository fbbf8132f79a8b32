"""Repairs, assumed inputs and values that are not unique; then the command, its errors and its report."""

import json
import os
import re
import subprocess
import sys

import pytest

from loopcheck.workers import Workers

PLAIN = {"models": "m: plain.yml"}
ASSUMED = PLAIN | {"head": "assumed: {b: {from: 1, to: 3}}"}
NO_ANSWER = "model: complementarity\nparameters: {k: -1}\nvariables:\n  x: {condition: k*(x + 1) - 1}\n"


def test_a_repair_decides_only_after_a_failure(folder):
    claims = [
        f"value: {{of: x, printed: {a}}}, repair: {{printed: {b}, change: a digit}}"
        for a, b in ((3, 4), (4, 3), (4, 5))
    ]
    claims.append("value: {of: x, printed: 6}, repair: {with: {b: 1}, change: b is 1}")
    found = folder.check(*claims, **PLAIN)
    assert [each["verdict"] for each in found] == [
        "reproduced",
        "reproduced-with-changes",
        "not-reproduced",
        "reproduced-with-changes",
    ]
    assert ["a digit" in " ".join(each["notes"]) for each in found[:3]] == [False, True, True]


def test_a_model_with_no_solution_gives_a_problem_unless_it_is_repaired(folder):
    folder.write("none.yml", NO_ANSWER)
    claim = "value: {of: x, printed: 3}"
    bare, mended = folder.check(
        claim, claim + ", repair: {models: {m: plain.yml}, change: another}", models="m: none.yml"
    )
    assert (bare["verdict"], "no solution was found" in bare["problems"][0]) == (None, True)
    assert mended["verdict"] == "reproduced-with-changes"
    assert folder.run("--accept").exit_code == 1


@pytest.mark.parametrize(
    ("claim", "verdict", "basis", "said"),
    [
        ("value: {of: x, printed: 3.51700}", "not-checkable", "assumed", "about 1.705998 to 1.706002"),
        ("value: {of: x, printed: 7.0}", "not-reproduced", "assumed", ""),
        ("value: {of: x, printed: 3.0, with: {b: 2}}", "reproduced", "published", ""),
        ("value: {of: b*x, printed: 6.00}", "reproduced", "published", ""),
        ("value: {of: b*x, printed: 6.00, with: {b: 1/3}}", "reproduced", "published", ""),
        (
            "all: [{value: {of: x, printed: 6, with: {b: 1}}}, {holds: {that: x > 1}}, "
            "{value: {of: b*x, printed: 6}}]",
            "reproduced",
            "assumed",
            "",
        ),
        ("holds: {that: x > 1}", "reproduced", "assumed", ""),
        ("holds: {that: x > 4}", "not-checkable", "assumed", "about 1 to 1.5"),
        ("holds: {that: x > 7}", "not-reproduced", "assumed", ""),
        ("holds: {that: (b - 1.234)^2 < 1e-5*x}", "not-checkable", "assumed", "about 1.22"),
        (
            "trend: {of: (b - 2)*x, rises_with: a, over: {a: [1, 2]}}",
            "not-checkable",
            "assumed",
            "about 2 to 3",
        ),
        ("all: [{holds: {that: x > 4}}, {holds: {that: x < 3}}]", "not-reproduced", "assumed", ""),
    ],
)
def test_a_claim_is_tried_over_each_assumed_range(folder, claim, verdict, basis, said):
    found = folder.one(claim, **ASSUMED)
    assert (found["verdict"], found["basis"]) == (verdict, basis)
    assert said in found["computed"]


def test_an_assumed_input_counts_only_for_the_numbers_that_it_moves(folder):
    """The price is 40 + t/4, whatever the emissions of a unit."""
    claim = "value: {of: p, printed: %s}"
    idle = folder.check(
        claim % 40.0, claim % 41.0, models="m: chain.yml", head="assumed: {e: {from: 1, to: 2}}"
    )
    moved = folder.one(claim % 41.0, models="m: chain.yml", head="assumed: {t: {from: 0, to: 9}}")
    assert [(each["verdict"], each["basis"]) for each in (*idle, moved)] == [
        ("reproduced", "published"),
        ("not-reproduced", "published"),
        ("not-checkable", "assumed"),
    ]


def test_printed_values_are_solved_for_two_assumed_inputs_at_once(folder):
    head = "assumed: {a: {from: 2, to: 9}, b: {from: 1, to: 3}}"
    claims = (f"value: {{printed: {{x: 2.7183, a*x: {product}}}}}" for product in ("19.028", "30.000"))
    assert [each["verdict"] for each in folder.check(*claims, head=head, **PLAIN)] == [
        "not-checkable",
        "not-reproduced",
    ]


def test_a_value_that_is_not_unique_settles_nothing(folder):
    folder.write(
        "split.yml",
        "model: agents\ndefine: {total: x + y}\n"
        "agents:\n  f: {chooses: {x: {}, y: {}}, minimises: (total - 4)^2}\n",
    )
    claims = (
        f"value: {{of: {name}, printed: {value}}}"
        for name, value in (("x", 1), ("x", 2), ("total", 4), ("total", 5))
    )
    verdicts = [each["verdict"] for each in folder.check(*claims, models="m: split.yml")]
    assert verdicts == ["not-checkable", "not-checkable", "reproduced", "not-reproduced"]


def test_one_note_says_where_the_statements_were_checked(folder):
    both = "all: [{holds: {that: x > 0, over: {a: [1, 2]}}}, {holds: {that: x > 0, over: {b: [3, 4]}}}]"
    held = "Held fixed in only some statements, or at different values: b, a."
    assert [each["notes"] for each in folder.check(both, both + ", with: {cap: 9}", **PLAIN)] == [
        ["Checked for a = 1, 2; and for b = 3, 4.", held],
        ["Checked for cap = 9; in some statements with a = 1, 2; in others with b = 3, 4.", held],
    ]


def test_a_claim_that_contradicts_a_true_one_is_inconsistent(folder):
    found = folder.check(
        "holds: {that: x > 1}", "holds: {that: x < 1}, contradicts: c0, cause: slip", **PLAIN
    )
    assert (found[1]["verdict"], found[1]["cause"]) == ("inconsistent", "slip")


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("where: here", "no check"),
        ("valeu: {of: chain.p, printed: 1}", "Did you mean 'value'"),
        ("value: {of: chian.p, printed: 1}", "Did you mean 'chain'"),
        ("value: {of: p, printed: 1}", "chain.p"),
        ("value: {of: chain.p, printed: 1, with: {bb: 1}}", "Did you mean 'b'"),
        ("value: {of: chain.p, printed: 1, over: {b: [1]}}", "no effect"),
        ("value: {of: chain.p, printed: 1}, holds: {that: a > 1}", "both"),
        ("value: {of: chain.p, printed: 1}, repair: {change: none}", "changes nothing"),
        ("value: {of: chain.p, printed: 1}, repair: {printed: 2}", "'change' is missing"),
        ("table: {model: chain, file: table-9.csv}", "unknown file"),
        ("formula: {of: chain.p, printed: 2a}", "sign is missing"),
        ("formula: {of: chain.p, printed: \"__import__('os')\"}", "not a function"),
        ("trend: {of: chain.p, rises_with: c}", "no range"),
        ("trend: {of: chain.p, rises_with: z, over: {z: [1, 2]}}", "unknown parameter 'z'"),
        ("holds: {that: chain.p > 1, over: {c: {from: 2, to: 1}}}", "backwards"),
        ("trend: {of: chain.p, rises_with: c, over: {c: [1, 1]}}", "two numbers"),
        ("holds: {that: chain.p}", "compares nothing"),
    ],
)
def test_a_mistake_is_reported_with_its_place_before_anything_is_solved(folder, monkeypatch, claim, message):
    monkeypatch.setattr("loopcheck.ledger.scope.Solver._recall", lambda *_: pytest.fail("solved"))
    folder.state("value: {of: chain.p, printed: 40}", claim)
    result = folder.run()
    assert (result.exit_code, "claims.yml, line 5" in result.output, message in result.output) == (
        2,
        True,
        True,
    ), result.output


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("value: {of: one.xx, printed: 1}", "Did you mean 'x'"),
        ("value: {of: one.x, printed: 3 units}", "number alone"),
        ("formula: {of: one.x, by: aa, printed: 0}", "Did you mean 'a'"),
        ("holds: {that: one.x < b*two.x}", "b differs"),
    ],
)
def test_a_wrong_name_is_reported_before_any_verdict(folder, claim, message):
    folder.state(
        "value: {of: one.x, printed: 3}", claim, models="one: plain.yml, two: {file: plain.yml, with: {b: 3}}"
    )
    result = folder.run()
    assert (result.exit_code, "line 5" in result.output, message in result.output) == (2, True, True), (
        result.output
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_accepting_changes_only_what_moved(folder, newline):
    text = """\ufeffmodels: {m: plain.yml}   # m²
claims:
- id: a  # first
  value: {of: x,    printed: 4.00}
- {id: b, value: {of: x, printed: 3}, verdict: inconsistent}
- id: c
  computed: >-
    old
  rests_on:
    plain.yml: old  # kept
  value: {of: x, printed: 3}
""".replace("\n", newline)
    (file := folder.path / "claims.yml").write_bytes(text.encode())
    assert [folder.run(*options).exit_code for options in ((), ("--accept",), ())] == [1, 0, 0]
    wanted = text.replace("# first", f"# first{newline}  verdict: not-reproduced").replace(
        "inconsistent", "reproduced"
    )
    wanted = wanted.replace(f">-{newline}    old", "x = 3")
    assert re.sub(r"sha256:\w+", "old", file.read_bytes().decode()) == wanted
    folder.write("plain.yml", (folder.path / "plain.yml").read_text("utf-8") + "# edited\n")
    assert "plain.yml is not the file" in folder.run().output


def test_the_example_shows_every_check_and_verdict_and_writes_its_report(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("loopcheck.cli.check.Workers", Workers)  # every kind of finding must cross a pipe
    text = (folder.path / "claims.yml").read_text("utf-8")
    folder.write("claims.yml", text.replace("The shop's margin.", "<script>alert(1)</script> 价格"))
    result = folder.run("--json", "--report", tmp_path / "report")
    claims = {each["id"]: each for each in json.loads(result.stdout)["claims"]}
    assert (result.exit_code, len({each["verdict"] for each in claims.values()})) == (0, 5)
    assert all(f" {kind}:" in text for kind in ("value", "table", "formula", "trend", "holds", "audit"))
    assert (claims["tax-cuts-emissions"]["evidence"], claims["tax-cuts-emissions"]["basis"]) == (
        "proved",
        "assumed",
    )
    assert claims["price"]["basis"] == claims["joint-is-cheaper"]["basis"] == "published"
    assert "swapped" in claims["table-3"]["hints"][0]
    page = (tmp_path / "report" / "index.html").read_text("utf-8")
    assert page.index("Tax revenue peaks") < page.index('id="price"')
    assert (page.count("<img"), "<script>alert" in page, "价格" in page, str(tmp_path) in page) == (
        2,
        False,
        True,
        False,
    )


def test_a_report_keeps_the_users_own_page(folder):
    folder.state("value: {of: x, printed: 3}", **PLAIN)
    folder.write("index.html", "mine")
    assert folder.run("--report", folder.path).exit_code == 2
    assert (folder.path / "index.html").read_text("utf-8") == "mine"


def test_accepting_keeps_the_file_whole_under_any_locale(folder):
    folder.state("says: km², value: {of: x, printed: 4}, computed: θ", **PLAIN)
    env = os.environ | {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "LC_ALL": "C"}
    command = [sys.executable, "-m", "loopcheck", "check", folder.path, "--accept"]
    subprocess.run(command, env=env, check=True, capture_output=True)
    text = (folder.path / "claims.yml").read_text("utf-8")
    assert all(part in text for part in ("km²", "computed: x = 3", "verdict: not-reproduced"))


def test_what_a_model_warns_of_shows_on_its_claims(folder):
    folder.write(
        "m.yml",
        "model: agents\nagents:\n  f: {chooses: {x: {upper: 3}}, maximises: exp(x) - 2*x}\n",
    )
    found = folder.one("value: {of: x, printed: 3.0}", models="m: m.yml")
    assert (found["verdict"], "not proved" in " ".join(found["notes"])) == ("reproduced", True)
