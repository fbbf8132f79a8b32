import json
import shutil
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from loopcheck.cli import main
from loopcheck.examples import example

# One unknown, x = min(cap, a/b) where that is positive. It has no closed form, so claims on it are sampled.
PLAIN = """
model: complementarity
parameters: {a: 6, b: 2, cap: 100}
variables:
  x: {upper: cap, condition: b*x - a}
"""
JOINT = """
model: agents
parameters: {a: 100, b: 2, c: 10, t: 0}
define:
  demand: a - b*p
agents:
  firm: {chooses: {p: {}}, maximises: (p - c - t)*demand}
"""


class Folder:
    """The example paper's models and tables, with claims of a test's own."""

    def __init__(self, path):
        self.path = path

    def write(self, name, text):
        (self.path / name).write_text(text, encoding="utf-8")

    def run(self, *options):
        return CliRunner().invoke(main, ["check", str(self.path), *map(str, options)], catch_exceptions=False)

    def state(self, *claims, head="", models="chain: chain.yml, joint: joint.yml"):
        lines = "".join(f"  - {{id: c{at}, {claim}}}\n" for at, claim in enumerate(claims))
        self.write("claims.yml", f"models: {{{models}}}\n{head}\nclaims:\n{lines}")

    def check(self, *claims, **top):
        self.state(*claims, **top)
        result = self.run("--json")
        assert result.exit_code < 2, result.output
        return json.loads(result.stdout)["claims"]

    def one(self, claim, **top):
        return self.check(claim, **top)[0]


def _no_workers(work, _count):
    return nullcontext(SimpleNamespace(map=lambda tasks: ((task, work(task)) for task in tasks)))


@pytest.fixture(scope="module", autouse=True)
def in_process():
    """Have the command judge claims here, where imports and caches outlive a test, and not in workers."""
    with patch("loopcheck.cli.check.Workers", _no_workers):
        yield


@pytest.fixture
def folder(tmp_path):
    made = Folder(shutil.copytree(example("paper"), tmp_path / "paper"))
    made.write("plain.yml", PLAIN)
    made.write("joint.yml", JOINT)
    return made
