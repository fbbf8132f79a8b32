"""`loopcheck build`: the results, then the site, unless nothing has changed."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.home import BOOK_PARTS, code_digest, digest, files_under
from loopcheck.outputs.files import LISTING, write_file, write_folder
from loopcheck.publishing.provenance import provenance
from loopcheck.sweeps.reporting.folders import locked

SITE_MARK = ".loopcheck-site"  # of a site with no listing: one by plain Jupyter Book, or by version 1.0
_SITE_PARTS = (
    *(
        SITE_MARK,
        ".buildinfo",
        "objects.inv",
        "searchindex.js",
        "_images",
        "_sphinx_design_static",
        "_static",
    ),
    *("book", "notebooks", "outputs", "index.html", "genindex.html", "py-modindex.html", "search.html"),
)


def _state(root: Path, site: Path) -> str:
    """Hash everything that the site is made from, and the listing of the site itself."""
    listing = [(file.relative_to(site).as_posix(), file.stat().st_mtime_ns) for file in files_under(site)]
    parts = [digest(root / part for part in BOOK_PARTS), code_digest(), provenance(root), listing]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _clear_site(site: Path) -> None:
    """Remove the site's own files, so that a failed build leaves no old numbers on show."""
    if files_under(site) and not any((site / mark).exists() for mark in (SITE_MARK, LISTING)):
        raise InputError("this folder holds files that no build wrote", "Move it, or use --out", Place(site))
    files = [file for part in _SITE_PARTS for file in files_under(site / part) if (site / SITE_MARK).exists()]
    with write_folder(site, "build", released=[file.relative_to(site).as_posix() for file in files]):
        pass


def _write_site(root: Path, site: Path) -> None:
    from jupyter_book.sphinx import build_sphinx
    from sphinx.util.console import nocolor

    nocolor()

    with write_folder(site, "build") as draft, tempfile.TemporaryDirectory() as scratch:
        status = build_sphinx(
            root,
            pages := Path(scratch, "html"),  # MyST-NB leaves its working files beside this folder
            noconfig=True,
            path_config=root / "_config.yml",
            confoverrides={
                "external_toc_path": (root / "_toc.yml").as_posix(),
                "latex_individualpages": False,
                "loopcheck_out": str(site.parent),
            },
            doctreedir=Path(scratch, "doctrees"),
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
        if status != 0:
            raise LoopcheckError("the pages could not be written; the messages above say why")
        shutil.copytree(pages, draft, dirs_exist_ok=True)


def build(root: Path, out: Path, jobs: int | None = None, progress: Callable[..., Any] | None = None) -> Path:
    """Build the book at `root` into `out/html`, and return its front page."""
    out = out.resolve()
    site, stamp = out / "html", out / ".built"
    if any(out.is_relative_to(root / part) for part in BOOK_PARTS):
        raise InputError("this folder is among the book's sources", "Build somewhere else", Place(out))
    with locked(out, out / ".building"):
        if not stamp.exists() or stamp.read_text(encoding="utf-8") != _state(root, site):
            from loopcheck.publishing.regenerate import regenerate

            _clear_site(site)
            regenerate(root, out, jobs, progress)
            _write_site(root, site)
            write_file(stamp, _state(root, site))
    return site / "index.html"
