"""Each page of the manual runs from top to bottom in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

PAGES = sorted((Path(__file__).parents[2] / "book" / "manual").rglob("*.md"))


def steps(page):
    """Return the page's files, shell blocks and Python blocks as the lines of one Python program."""
    found = []
    for block in (token for token in MarkdownIt().parse(page.read_text("utf-8")) if token.type == "fence"):
        options, body = re.fullmatch(r"((?::\w.*\n)*)(?:\n)?((?s:.*))", block.content).groups()
        if named := re.search(r"^:caption: (\S+\.\w+)$", options, re.MULTILINE):
            found.append(f"_save({named[1]!r}, {body!r})")
        elif block.info == "bash":
            found.append(f"_shell(['bash', '-euo', 'pipefail', '-c', {body!r}])")
        elif block.info == "python":
            found.append(body)
    return found


PRELUDE = """
from pathlib import Path as _Path
from subprocess import check_call as _shell

def _save(name, text):
    _Path(name).parent.mkdir(parents=True, exist_ok=True)
    _Path(name).write_text(text, encoding="utf-8")
"""


@pytest.mark.parametrize(
    "page", [page for page in PAGES if steps(page)], ids=lambda page: f"{page.parent.name}/{page.stem}"
)
def test_page_runs(page, tmp_path):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    program = "\n".join([PRELUDE, *steps(page)])
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=env, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stdout[-1500:] + result.stderr[-3000:]


def test_every_api_page_has_an_example():
    assert [page.name for page in PAGES if page.parent.name == "api" and not steps(page)] == []


def test_every_how_to_has_steps():
    how_tos = [page for page in PAGES if page.stem.startswith("howto-")]
    assert len(how_tos) >= 4
    assert all(steps(page) for page in how_tos)
