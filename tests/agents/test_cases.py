"""Published models whose answers come from conditions derived by hand."""

import json

import numpy as np
import pytest

from loopcheck import agents

NAMES = ["supply-chain-1", "supply-chain-2", "cournot-five", "river-basin", "transport", "collection-central"]


@pytest.mark.parametrize("name", NAMES)
def test_gives_the_known_answer(cases, name):
    answers = json.loads((cases / "agents" / "answers.json").read_text("utf-8"))[f"{name}.yml"]
    for answer in answers if isinstance(answers, list) else [answers]:
        model = agents.load(cases / "agents" / f"{name}.yml", answer.get("parameters"))
        found = model.solve().require().to_dict()
        for part in ("solution", "objectives"):
            for key, value in answer[part].items():
                np.testing.assert_allclose(
                    np.array(found[part][key], float), np.array(value, float), atol=1e-6
                )
        assert set(found["checks"]["not_unique"]) == found["solution"].keys() - answer["solution"].keys()
        assert set(model.audit()["verdict"]) == {"holds"}
