"""The commands with which the chapters invite readers to vary them."""

import re
import shlex
from pathlib import Path

import nbformat
import pytest

from loopcheck.papers import paper_names

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
COMMANDS = [
    command
    for paper in paper_names()
    for file in sorted((NOTEBOOKS / paper).glob("*.ipynb"))
    for cell in nbformat.read(file, 4).cells
    for command in re.findall(r"^loopcheck (run .*)", cell.source, re.MULTILINE)
]
# What a page must say for the suggested values, and what only the book's own, marked prose may say.
RETOLD = {
    "subsidy/alone": ("then rises", "falls at every step"),
    "subsidy/together": ("or α = 600 (assumed)", "α = 300"),
}


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split()[1])
def test_it_runs_and_computes_every_claim(command, loopcheck, site, tmp_path, monkeypatch):
    monkeypatch.setenv(
        "LOOPCHECK_SWEEPS", str(site.parent / "sweeps")
    )  # only a changed sweep is solved again
    words = shlex.split(command)
    result = loopcheck(*words, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    html = (tmp_path / words[-1] / "index.html").read_text("utf-8")
    assert "Not computed for these inputs" not in html
    if words[1] in RETOLD:
        computed, stale = RETOLD[words[1]]
        unmarked = re.sub(r'<div class="[^"]*lc-as-written">.*?</div>', "", html, flags=re.DOTALL)
        assert computed in unmarked
        assert [each for each in (stale, "our assumed", "Cause:") if each in unmarked] == []
        assert "our assumed" in html


def test_no_two_commands_share_a_folder():
    """The second would refuse to replace the first one's page."""
    folders = [shlex.split(command)[-1] for command in COMMANDS]
    assert [folder for folder in folders if folders.count(folder) > 1] == []


def test_each_page_that_is_retold_has_a_command():
    assert RETOLD.keys() <= {command.split()[1] for command in COMMANDS}
