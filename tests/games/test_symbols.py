import shutil
import subprocess

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from loopcheck import games
from loopcheck.examples import example

INSPECTION = games.make_game(
    {"firm": ["abate", "pollute"], "agency": ["inspect", "ignore"]},
    {
        "abate, inspect": ["R - C + S", "-K - S"],
        "abate, ignore": ["R - C", 0],
        "pollute, inspect": ["R - F", "F - K"],
        "pollute, ignore": ["R", "-L"],
    },
)


@settings(max_examples=15)
@given(sizes=st.sampled_from([(2, 2), (3, 2), (3, 3), (2, 2, 2), (2, 3, 2)]), seed=st.integers(0, 10**6))
def test_formulas_match_the_definition_and_a_numerical_jacobian(random_table, sizes, seed):
    table = random_table(sizes, seed)
    game, state = table.game, table.starts(1, seed)[0]

    def value(formulas):
        at = dict(zip(sympy.symbols(game.shares), state, strict=True))
        return np.array(sympy.Matrix(formulas).xreplace(at), dtype=float).squeeze()

    assert value(list(games.expected_payoffs(game).values())) == pytest.approx(
        np.hstack(table.earnings(state))
    )
    assert value(list(games.replicator_equations(game).values())) == pytest.approx(table.velocity(state))
    assert value(games.jacobian(game)) == pytest.approx(table.jacobian(state), abs=1e-7)


def test_the_corner_table_by_hand():
    table = games.corner_table(INSPECTION).set_index("corner")
    c, f, k, loss, s = sympy.symbols("C F K L S")
    assert table.loc["(0, 1)"].tolist()[:3] == ["pollute, inspect", f + s - c, k - f - loss]
    assert set(table.loc["(0, 1)", "stable if"].args) == {f + s < c, k < f + loss}


def test_corner_eigenvalues_are_those_of_the_jacobian(rock_paper_scissors):
    for game in (games.load_game(example("game")), rock_paper_scissors):
        matrix = games.jacobian(game)
        for row in games.corner_table(game).to_dict("records"):
            corner = map(int, row["corner"].strip("()").split(","))
            spectrum = matrix.subs(dict(zip(sympy.symbols(game.shares), corner, strict=True))).eigenvals()
            assert {v.expand() for v in spectrum} == {v for key, v in row.items() if key.startswith("eigen")}


def test_a_corner_that_cannot_be_stable(typed):
    assert games.corner_table(typed(x="a*y", y="1"))["stable if"].tolist()[::2] == [False, False]
    assert games.corner_table(typed(x="a", y="-a"))["stable if"].tolist()[::3] == [False, False]


def test_names_that_other_programs_reserve_are_plain_symbols(typed):
    values = {"E": 1, "I": 2, "S": 3, "N": 4, "pi": 5, "beta": 6, "lambda": 7, "γ": 8}
    game = typed(values, x="E + I*I − S × N + pi + beta + lambda + γ^2")
    assert games.find_equilibria(game).at([0]).eigenvalues == (75,)


ODD = games.make_game(
    {"R&D_%": ["#1 {a}", "50$ ~^\\"], "政府": ["[é]", "补贴", "<γ>"]},
    {
        (a, b): [f"π_m_{i}*λ/(1 + C_{j}) + sqrt(成本)", f"exp(-x_{i}_)*lambda^{j} - __a"]
        for i, a in enumerate(["#1 {a}", "50$ ~^\\"])
        for j, b in enumerate(["[é]", "补贴", "<γ>"])
    },
)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(
    "game",
    [games.load_game(example("game")), ODD, games.make_game(advantages={"α_1": "a - b^2", "x2": "α_1^c"})],
    ids=["example", "odd names", "advantages"],
)
def test_latex_compiles_and_fits_the_page(game, tmp_path):
    (tmp_path / "game.tex").write_text(games.to_latex(game), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "game.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert "Overfull" not in done.stdout
