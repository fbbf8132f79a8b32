"""One set of rules for every paper's ledger. `loopcheck check` ties the recorded verdicts to the computed."""

import re
from pathlib import Path

import pytest

from loopcheck import papers
from loopcheck.ledger import Verdict
from loopcheck.ledger.claims import read_causes, read_ledger
from loopcheck.ledger.verdicts import ADVERSE

NAMES = papers.paper_names()
ENTRIES = {paper: list(read_ledger(papers.data_folder(paper)).values()) for paper in NAMES}
RETIRED = {
    "agri-leader-4": "is part of agri-conclusion-3",
    "pesticide-register": "compared two counts of our own",
    "pesticide-eigenvalue": "is an identity",
    "pesticide-no-optimum": "is a general remark",
}
each_paper = pytest.mark.parametrize("paper", NAMES)


def breaking(paper, rule):
    return [entry.id for entry in ENTRIES[paper] if not rule(entry)]


@each_paper
def test_every_claim_has_its_place_reason_and_basis(paper):
    assert breaking(paper, lambda entry: entry.where and entry.says and entry.why and entry.basis) == []


@each_paper
def test_a_claim_has_a_cause_exactly_if_it_fails_as_printed(paper):
    failing = (*ADVERSE, Verdict.WITH_CHANGES)
    assert breaking(paper, lambda entry: (entry.verdict in failing) == bool(entry.cause)) == []


@each_paper
def test_every_cause_is_used_weighed_and_demonstrated(paper):
    causes = read_causes(papers.data_folder(paper))
    assert set(causes) == {entry.cause for entry in ENTRIES[paper]} - {None}
    for cause in causes.values():
        assert "changes_conclusion" in cause.model_fields_set, cause.id
        assert cause.demonstration, cause.id
        assert cause.changes_conclusion is False or (cause.effect and cause.question), cause.id


@each_paper
def test_a_verdict_with_changes_records_both_runs(paper):
    both = re.compile(r"as printed, .+; after the change, .+")
    assert breaking(paper, lambda e: e.verdict != Verdict.WITH_CHANGES or both.fullmatch(e.computed)) == []


@each_paper
def test_no_code_sets_that_verdict_without_running_both(paper):
    """Only `verdicts.repaired` may give it."""
    files = (Path(papers.__file__).parent / paper).rglob("*.py")
    by_hand = re.compile(r"with_changes=|WITH_CHANGES|reproduced-with-changes")
    assert [file.name for file in files if by_hand.search(file.read_text(encoding="utf-8"))] == []


@each_paper
def test_a_claim_that_cannot_be_checked_says_what_is_missing(paper):
    missing = re.compile(r"not in the text we had|not unique")
    assert breaking(paper, lambda e: e.verdict != Verdict.NOT_CHECKABLE or missing.search(e.why)) == []


@each_paper
def test_any_other_verdict_rests_on_something_that_the_paper_prints(paper):
    assert breaking(paper, lambda entry: entry.verdict == Verdict.NOT_CHECKABLE or entry.rests_on) == []


@each_paper
def test_the_words_say_no_more_than_we_know(paper):
    """We saw no figures, so we cannot call anything unpublished. And verdicts are about results."""
    unfair = re.compile(r"not published|unpublished|\bauthors?\b", re.IGNORECASE)
    assert breaking(paper, lambda entry: not unfair.search(f"{entry.says} {entry.why}")) == []
    causes = read_causes(papers.data_folder(paper)).values()
    assert [each.id for each in causes if unfair.search(f"{each.title} {each.effect}")] == []


def test_released_claims_keep_their_ids():
    released = set(Path(__file__).with_name("released-ids.txt").read_text(encoding="utf-8").split())
    assert released - {entry.id for entries in ENTRIES.values() for entry in entries} == set(RETIRED)
