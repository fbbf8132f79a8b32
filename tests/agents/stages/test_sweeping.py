"""Many points at once give what each gives alone."""

import numpy as np
import pytest

from loopcheck.agents.stages import board
from loopcheck.errors import LoopcheckError


def test_a_sweep_derives_once_and_follows_each_regime(entry, monkeypatch):
    derived, derive = [], board.stages_of
    monkeypatch.setattr(board, "stages_of", lambda model: derived.append(model) or derive(model))
    costs = np.linspace(11, 80, 300)
    found = [each["x"] for each in entry.outcomes_at([{"c2": cost} for cost in costs])]
    np.testing.assert_allclose(found, np.clip(100 - costs, 45, (80 + costs) / 2), atol=1e-7)
    assert len(derived) == 1


def test_a_sweep_notices_that_a_peak_is_beaten_while_it_is_still_a_peak(staged):
    leader = ("leader", 1, ["x"], "max(1 - (y - 1)^2, h - 400*(y - 9)^2)")
    model = staged(leader, ("follower", 2, ["y"], "-(y - x)^2"), h=0)
    heights = np.r_[np.linspace(0, 1.9, 20) + 0.05, np.zeros(30)]
    found = [each["x"] for each in model.outcomes_at([{"h": each} for each in heights])]
    np.testing.assert_allclose(found, np.where(heights > 1, 9, 1), atol=1e-7)


def test_a_point_without_an_answer_fails_alone(staged):
    maker = ("maker", 1, ["w", "e"], "(w - 10)*d - k*e^2/2")
    model = staged(maker, ("shop", 2, ["p"], "(p - w)*d"), define={"d": "100 - 2*p + 4*e"}, k=3)
    costs = [3, 1, 4, 1.5, 6]
    for k, found in zip(costs, model.outcomes_at([{"k": k} for k in costs]), strict=True):
        if k < 2:
            assert isinstance(found, LoopcheckError) and "no best move" in str(found)
        else:
            assert found["e"] == pytest.approx(40 / (k - 2))
