"""The claim cards of all the papers."""

import re

import pytest

from loopcheck.ledger import Finding, Verdict
from loopcheck.ledger.claims import read_causes, read_ledger
from loopcheck.ledger.report import card
from loopcheck.ledger.schema import Cause, Entry
from loopcheck.papers import data_folder, paper_names

RAW = re.compile(r"\w_\w|[*^$\\]|<=|&[lg]t;=|sqrt|\b(?:alpha|beta|gamma|theta|lambda|sigma|pi)\b")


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


def test_a_card_says_what_was_fixed_where_the_claim_holds_and_how_to_see_it_fail():
    commands = ("loopcheck equilibrium <a>.yml -p t 3", "loopcheck equilibrium b.yml -p t 3")
    found = Finding(
        "1", "2", Verdict.NOT_REPRODUCED, fixed={"cost": 2}, rerun=commands, holds_if=("tax < 3",)
    )
    html = card(Entry(id="a"), found, full=True)
    assert "Held fixed: cost = 2." in html
    assert "It does hold if tax &lt; 3." in html
    assert (
        "<code>loopcheck equilibrium &lt;a&gt;.yml -p t 3\nloopcheck equilibrium b.yml -p t 3</code>" in html
    )
    assert "last digit" not in html
    assert "last digit" in card(Entry(id="a"), Finding("1", "2", Verdict.NOT_REPRODUCED, miss="last-digit"))


@pytest.mark.parametrize(("computed", "again"), [("y is 1 at t = 2", False), ("y is 1 at t = 2.5", True)])
def test_a_card_gives_a_counterexample_once(computed, again):
    found = Finding("1", computed, Verdict.NOT_REPRODUCED, counterexample={"t": 2, "y": 1})
    assert ("It fails at" in card(Entry(id="a"), found)) == again


def test_a_card_drops_no_note():
    notes = tuple(f"Warning {number}." for number in range(9))
    html = card(Entry(id="a"), Finding("1", "1", Verdict.REPRODUCED, notes=notes))
    assert all(note in html for note in notes)
