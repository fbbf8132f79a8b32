"""`loopcheck build`: the results, then the site, unless nothing has changed."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.home import BOOK_PARTS, code_digest, digest, files_under
from loopcheck.publishing.provenance import provenance

SITE_MARK = ".loopcheck-site"


def _state(root: Path, site: Path) -> str:
    """Hash everything that the site is made from, and the listing of the site itself."""
    listing = [(file.relative_to(site).as_posix(), file.stat().st_mtime_ns) for file in files_under(site)]
    parts = [digest(root / part for part in BOOK_PARTS), code_digest(), provenance(root), listing]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def clear_site(site: Path) -> None:
    """Empty the site, so that a failed build leaves no old numbers on show. Refuse any other folder."""
    if files_under(site) and not (site / SITE_MARK).exists():
        raise InputError("this folder holds files that no build wrote", "Move it, or use --out", Place(site))
    shutil.rmtree(site, ignore_errors=True)
    site.mkdir(parents=True)
    (site / SITE_MARK).touch()


def _write_site(root: Path, site: Path) -> None:
    from jupyter_book.sphinx import build_sphinx
    from sphinx.util.console import nocolor

    nocolor()

    with tempfile.TemporaryDirectory() as doctrees:
        status = build_sphinx(
            root,
            site,
            noconfig=True,
            path_config=root / "_config.yml",
            confoverrides={
                "external_toc_path": (root / "_toc.yml").as_posix(),
                "latex_individualpages": False,
            },
            doctreedir=doctrees,
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
    if status != 0:
        clear_site(site)
        raise LoopcheckError("the pages could not be written; the messages above say why")


def build(root: Path, out: Path, jobs: int | None = None, progress: Callable[..., Any] | None = None) -> Path:
    """Build the book at `root` into `out/html`, and return its front page."""
    out = out.resolve()
    site, stamp = out / "html", out / ".built"
    if any(out.is_relative_to(root / part) for part in BOOK_PARTS):
        raise InputError("this folder is among the book's sources", "Build somewhere else", Place(out))
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / ".building", timeout=0):
            if not stamp.exists() or stamp.read_text() != _state(root, site):
                from loopcheck.publishing.regenerate import regenerate

                clear_site(site)
                regenerate(root, out, jobs, progress)
                _write_site(root, site)
                stamp.write_text(_state(root, site))
    except Timeout:
        raise InputError(
            "another build is using this folder", "Wait for it, or use --out", Place(out)
        ) from None
    return site / "index.html"
