"""What built the site: the commit, Python and the libraries."""

import json
import os
import platform
import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

from loopcheck.home import shipped_book


def _git(root: Path, *words: str) -> str:
    return subprocess.run(
        ["git", "-C", str(root), *words], capture_output=True, encoding="utf-8"
    ).stdout.strip()


def repository() -> str:
    """Return the web address of the book's repository, if LOOPCHECK_REPOSITORY gives it."""
    return os.environ.get("LOOPCHECK_REPOSITORY", "").rstrip("/")


def commit(root: Path) -> str:
    """Name the commit of the book at `root`, as far as it is known."""
    if (
        (root / ".git").exists()
        and shutil.which("git")
        and (head := _git(root, "rev-parse", "--verify", "HEAD"))
    ):
        changed = _git(root, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
        return f"{head}, with uncommitted changes" if changed else head
    origin = json.loads(metadata.distribution("loopcheck").read_text("direct_url.json") or "{}")
    installed = origin.get("vcs_info", {}).get("commit_id")
    return installed if installed and root == shipped_book() else "unknown: not built from a git checkout"


def provenance(root: Path) -> dict[str, str]:
    """Return the commit, the platform and the version of each library that loopcheck requires."""
    required = [
        re.split(r"[^\w.-]", line)[0] for line in metadata.requires("loopcheck") or () if ";" not in line
    ]
    return {
        **({"repository": repository()} if repository() else {}),
        "commit": commit(root),
        "platform": f"{platform.system()} {platform.machine()}",
        "Python": platform.python_version(),
        **{name: metadata.version(name) for name in ("loopcheck", *required)},
    }
