"""Formulas in plain text are set as maths that means the same."""

import random
import re

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from loopcheck.errors import InputError
from loopcheck.inputs.formulas import parse_formula
from loopcheck.notebooks.formulas import typeset
from loopcheck.notebooks.html import markdown_html
from loopcheck.outputs import latex_formula

NAMES = ["a", "e", "K", "c_m", "tau", "pi_m", "Δ", "cost", "unit_cost", "成本"]
FORMS = ["{} + {}", "{} - {}", "{}-{}", "{}*{}", "{}/{}", "({})", "[{}]", "-{}", "{}*({})", "{}/({})"]
FORMS += ["({})^2", "{}**2", "({})^(1/2)", "a^({})", "K^-({})", "e^({})", "{}^tau", "({})^+ ", "2^({})"]
FORMS += ["sqrt({})", "exp({})", "log({})", "abs({})", "max({}, {})", "min(0, {})"]
FORMULAS = st.recursive(
    st.sampled_from([*NAMES, "2", "3", "0.5", "1e-2"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=10,
)


def maths(text, *more):
    """Return the LaTeX of a text that is one formula."""
    (latex,) = re.fullmatch(r"\$([^$]*)\$", typeset(text, *more).replace("{}$\u200b$", "")).groups()
    return latex.replace("\\displaystyle ", "")


def same(first, second):
    draw = random.Random(0)
    point = {sympy.Symbol(name): sympy.Float(draw.uniform(0.5, 1.5), 30) for name in NAMES}
    try:
        return complex(first.xreplace(point)) == pytest.approx(complex(second.xreplace(point)), nan_ok=True)
    except (TypeError, ValueError, OverflowError):  # not real there
        return first == second


@settings(max_examples=300)
@given(FORMULAS)
def test_our_own_latex_reads_back_as_what_was_typed(formula):
    try:
        typed = parse_formula(text := f"tau + {formula.strip()}", names=NAMES)
    except InputError:
        return
    assert same(parse_formula(f"${maths(text)}$", names=NAMES), typed)
    if not any(power.base.is_Symbol and power.exp.is_Symbol for power in typed.atoms(sympy.Pow)):  # as in w^D
        assert same(parse_formula(f"${latex_formula(typed)}$", names=NAMES), typed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(2*K*D/h)^(1/2)", r"\left(\frac{2 \, K \, D}{h}\right)^{\frac{1}{2}}"),
        ("h^-1 + a**2", "h^{-1} + a^{2}"),
        ("1 - 2*x*[y + d]", r"1 - 2 \, x \, [y + d]"),
        ("w^D", "(w)^{D}"),
        ("a/b*c - a/(b*c)", r"\frac{a}{b} \, c - \frac{a}{b \, c}"),
        ("a/(b − c)²", r"\frac{a}{(b - c)^{2}}"),
        ("a./b.^2", r"\frac{a}{b^{2}}"),
        ("chain.p <= q[north,2]", r"\text{chain.}p \le {q}_{\mathit{north},2}"),
    ],
)
def test_a_formula_keeps_its_order_and_brackets(text, expected):
    assert maths(text) == expected


def test_a_papers_words_and_latex_are_set_as_they_were_read():
    assert maths("a*net price/list price", ["net price", "list price"]) == (
        r"\frac{a \cdot \text{net price}}{\text{list price}}"
    )
    assert maths(r"p = $\dfrac{a + bw^{D}}{2b} \tag{3}$", (), ["a", "b", "w_D"]) == (
        r"p = \frac{a + b \, w_{D}}{2 \, b}"
    )


@pytest.mark.parametrize(
    "text",
    ["(4) + (8) = (16); D E F; it's a pilot", "e-waste and/or table-4.csv, with --closed-form", "a/2b"],
)
def test_words_stay_words(text):
    assert typeset(text) == text


def test_formulas_are_found_inside_a_sentence():
    assert typeset("free: q_s (or βd = 1), if a > 0.") == r"free: $q_{s}$ (or $\beta_{d} = 1$), if $a > 0$."


def test_a_name_made_of_words_loses_all_its_underscores():
    assert typeset("cost_of_a_round rises") == "cost of a round rises"


def test_two_letters_with_a_subscript_are_a_symbol():
    assert typeset("TC_m + TC_r") == r"$\mathit{TC}_{m} + \mathit{TC}_{r}$"


def test_a_fraction_of_numbers_keeps_to_its_line():
    assert ["displaystyle" in typeset(text) for text in ("d = 3/10", "d = a/10")] == [False, True]


def test_a_long_formula_can_break_between_its_terms():
    assert typeset("pi_e + pi_mj + gamma*pi_m - C_m").count("\u200b") == 3


def test_eulers_number_does_not_look_like_a_parameter():
    assert latex_formula(parse_formula("e*exp(k)")) == r"e\,\exp\left(k\right)"


@settings(max_examples=200)
@given(st.text("ax_12e.,()[]{}+-*/^<=$\\ ²√成&#", max_size=25))
def test_any_text_is_set_without_a_failure_or_markup(text):
    html = markdown_html(typeset(text, (), ["a", "x"]), inline=True)
    assert "<" not in re.sub('<span class="math">|</span>', "", html)


def test_an_outcome_of_a_model_keeps_its_greek_letter():
    assert latex_formula(sympy.Symbol("tax.xi_2")) == r"\text{tax.}\xi_{2}"
