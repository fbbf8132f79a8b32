import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from loopcheck.home import BOOK_PARTS


@pytest.fixture(scope="session")
def loopcheck():
    """Run the command in a folder, as a user would."""

    def run(*words, cwd):
        env = {name: value for name, value in os.environ.items() if name != "LOOPCHECK_BOOK"}
        command = [sys.executable, "-m", "loopcheck", *map(str, words)]
        return subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture(scope="session")
def site(checkout):
    """The built book. `make test` builds it first."""
    folder = checkout / "_build" / "html"
    if not (folder / "index.html").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the book is not built; run `make book`")
    return folder


@pytest.fixture
def book_copy(checkout, tmp_path):
    for part in BOOK_PARTS:
        (shutil.copytree if (checkout / part).is_dir() else shutil.copyfile)(checkout / part, tmp_path / part)
    return Path(tmp_path)
