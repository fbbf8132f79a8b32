import pytest
from click.testing import CliRunner

from loopcheck.cli import main


@pytest.fixture
def run():
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def car():
    """A goal, two criteria and two alternatives, whose priorities can be multiplied out by hand."""
    nodes = {"Goal": ["goal"], "Criteria": ["price", "comfort"], "Cars": ["x", "y"]}
    return nodes, [("goal", "price", "comfort", 3), ("price", "x", "y", 4), ("comfort", "y", "x", 9)]
