"""Claims are judged side by side, and no verdict depends on how."""

import multiprocessing
import os
import sys

import pytest

from loopcheck import workers
from loopcheck.ledger.claims import Ledger
from loopcheck.ledger.paper import Paper

RANGE = "over: {c: {from: 0, to: 60}, t: {from: 0, to: 5}}"
CLAIMS = (
    "value: {of: chain.p, printed: 40.0}",
    f"holds: {{that: chain.p > joint.p}}, {RANGE}",
    f"trend: {{of: chain.p, rises_with: c}}, {RANGE}",
    "formula: {of: chain.p, printed: (3*a + b*c)/(4*b)}",
    f"holds: {{that: chain.maker != 2*c*t}}, {RANGE}",
)
forked = pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker inherits a patch")


@pytest.fixture(scope="module")
def in_process():
    """These tests have real workers."""


def test_one_worker_two_and_spawned_ones_agree_to_the_letter(folder, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    two = folder.check(*CLAIMS)
    alone = [each.to_dict() for each in Ledger(Paper(folder.path)).check()]
    assert [each["computed"] for each in two] == [each["computed"] for each in alone]
    assert {each["verdict"] for each in two} == {"reproduced", "not-reproduced"}
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    assert folder.check(*CLAIMS) == two
    spawn = multiprocessing.get_context("spawn")
    monkeypatch.setattr(multiprocessing, "get_context", lambda _: spawn)
    assert folder.check(*CLAIMS) == two


def _spin():
    while True:
        pass


@forked
@pytest.mark.parametrize(
    ("mishap", "said"),
    [(lambda: os._exit(1), "crashed"), (lambda: [].upper, "AttributeError"), (_spin, "processor time")],
    ids=["crash", "our own error", "no end"],
)
def test_a_mishap_costs_only_its_own_claim(folder, monkeypatch, mishap, said):
    outcome = Ledger.outcome

    def judged(ledger, name):
        return mishap() if name == "c1" else outcome(ledger, name)

    monkeypatch.setattr(Ledger, "outcome", judged)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    monkeypatch.setattr(workers._Worker, "seconds", _counter(mishap is _spin))
    first, lost, last = folder.check(*[CLAIMS[0]] * 3)
    assert (first["verdict"], lost["verdict"], last["verdict"]) == ("reproduced", None, "reproduced")
    assert said in lost["problems"][0]


def _counter(endless):
    """Return a processor clock by which only the judging of the second claim runs out of time."""
    readings = iter(range(0, 10**9, 2 * workers.MAX_PROCESSOR_SECONDS))
    return lambda worker: next(readings) if endless and worker.task == ("outcome", 0, "c1") else 0
