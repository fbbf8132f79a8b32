"""The claim cards of all the papers."""

import re

import pytest

from loopcheck.ledger import Finding, Verdict
from loopcheck.ledger.claims import read_causes, read_ledger
from loopcheck.ledger.stating.schema import Cause, Entry
from loopcheck.notebooks.maths import typeset
from loopcheck.papers import data_folder, paper_names
from loopcheck.show.claims import card

RAW = re.compile(r"\w_\w|[*^$\\]|<=|&[lg]t;=|sqrt|\b(?:alpha|beta|gamma|theta|lambda|sigma|pi)\b")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("needs -r*sigma_h*sum_d(q_md) added", r"needs $- r \, \sigma_{h} \, \sum_d( q_{md} )$ added"),
        ("free: q_ms_n (or βd = 1)", r"free: $q_{ms}^n$ (or $\beta_{d} = 1$)"),
        ("1 - 2*x*[y + d]", r"$1 - 2 \, x \, [ y + d ]$"),
        ("v = u/(2 sqrt(s))", r"$v = u / ( 2 \sqrt{ s } )$"),
        ("a plan, if a > 0 and P_c Q^ei <= 2", r"a plan, if $a > 0$ and $P_{c} Q ^{ei} \le 2$"),
        ("units <= sigma_h*returns", r"units ≤ $\sigma_{h}$ × returns"),
        ("(4) + (8) = (16); D E F; it's a pilot", "(4) + (8) = (16); D E F; it's a pilot"),
        ("<b>$1</b>", r"\<b\>\$1\</b\>"),
    ],
)
def test_formulas_are_set_as_they_stand(text, expected):
    assert typeset(text) == expected


def test_a_long_formula_can_break_between_its_terms():
    assert typeset("pi_e + pi_mj + gamma*pi_m - C_m").count("\u200b") == 3


@pytest.mark.parametrize("paper", paper_names())
def test_no_card_shows_a_formula_as_raw_text(paper):
    causes, raw = read_causes(data_folder(paper)), {}
    for entry in read_ledger(data_folder(paper)).values():
        finding = Finding(
            entry.printed, entry.computed, entry.verdict, evidence=entry.evidence, basis=entry.basis
        )
        html = card(entry, finding, causes.get(entry.cause))
        assert "lc-why" in html
        if found := RAW.findall(re.sub(r'<span class="math">.*?</span>|<code>.*?</code>|<[^>]*>', "", html)):
            raw[entry.id] = found
    assert raw == {}


def test_the_stored_words_go_only_with_the_finding_that_they_explain():
    entry = Entry(id="slip", why="A reason.", computed="2", verdict=Verdict.NOT_REPRODUCED)
    cause = Cause(id="sign", title="A sign", changes_conclusion=False)
    same, other = (card(entry, Finding("1", value, entry.verdict), cause) for value in "23")
    for words in ('<div class="lc-why"><p>A reason.', "A sign.", "lc-slip", "published inputs"):
        assert words in same
        assert words not in other
    assert "changes no conclusion" in same
