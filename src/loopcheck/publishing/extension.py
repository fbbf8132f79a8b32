"""The Sphinx extension named in `_config.yml`.

Pages are made from freshly executed notebooks, never from the outputs stored in the repository. The
extension regenerates them itself, so `jupyter-book build .` gives the same site as `loopcheck build`.
"""

import shutil
from pathlib import Path
from typing import Any

from sphinx.errors import SphinxError
from sphinx.util import logging

from loopcheck.errors import LoopcheckError
from loopcheck.notebooks.assets import MATHJAX, PLOTLY, SCROLLING, STATIC, asset, scripts_for
from loopcheck.notebooks.recording import OUTPUTS
from loopcheck.outputs.files import write_file
from loopcheck.publishing import markup
from loopcheck.publishing.build import SITE_MARK
from loopcheck.publishing.links import broken_links
from loopcheck.publishing.pages import page_source
from loopcheck.publishing.regenerate import regenerate
from loopcheck.publishing.scoreboard import write_ledger
from loopcheck.publishing.searching import index_terms

LOG = logging.getLogger(__name__)


def _start(app: Any) -> None:
    app.warningiserror = True  # a broken reference fails the build, whichever command started it
    site = Path(app.outdir)
    if not app.config.loopcheck_out:
        write_file(site / SITE_MARK, "")
    try:
        app.results = regenerate(Path(app.srcdir), Path(app.config.loopcheck_out or site.parent))
    except LoopcheckError as error:
        raise SphinxError(str(error)) from None
    shutil.rmtree(site / OUTPUTS, ignore_errors=True)
    app.results.copy_downloads(site / OUTPUTS)
    write_ledger(app.results, site / OUTPUTS)
    for file in (asset(MATHJAX), asset(PLOTLY), *STATIC.glob("*.js"), asset("blocks.css")):
        write_file(site / "_static" / file.name, file.read_bytes())


def _read_everything(_app: Any, env: Any, *_changes: Any) -> list[str]:
    """Results change where Sphinx cannot see, and it forgets a page's warnings unless it rereads it."""
    return list(env.found_docs)


def _fresh_notebook(app: Any, page: str, source: list[str]) -> None:
    if run := app.results.pages.get(page.removeprefix("notebooks/")):
        source[0] = page_source(app.results, run, page)


def _add_scripts(app: Any, _page: str, _template: str, context: dict[str, Any], _tree: Any) -> None:
    for name in scripts_for(context.get("body", "")):
        app.add_js_file(name, loading_method="defer")


def _finish(app: Any, error: Exception | None) -> None:
    if error is None and app.builder.name == "html":
        for problem in broken_links(Path(app.outdir)):
            LOG.warning(problem)
            app.statuscode = 1


def setup(app: Any) -> dict[str, Any]:
    """Register with Sphinx."""
    from sphinx.ext import autodoc, mathjax

    autodoc.FunctionDocumenter.member_order = 0  # the API pages list functions before the classes they return
    # Sphinx's own renderer would load MathJax from another host, and miss the maths in notebooks' outputs.
    inline, block = (mathjax.html_visit_math, None), (mathjax.html_visit_displaymath, None)
    app.add_html_math_renderer("loopcheck", inline, block)
    app.add_config_value("loopcheck_out", "", "")  # where the results are, if not beside the site
    app.add_css_file("blocks.css")
    app.add_js_file(SCROLLING)
    for directive in (
        markup.Output,
        markup.Causes,
        markup.Scoreboard,
        markup.Manifest,
        markup.Provenance,
        markup.Usage,
    ):
        app.add_directive(directive.__name__.lower(), directive)
    app.add_role("value", markup.Value())
    app.add_role("issues", markup.Issues())
    app.connect("doctree-read", index_terms)
    app.connect("builder-inited", _start)
    app.connect("env-get-outdated", _read_everything)
    app.connect("source-read", _fresh_notebook)
    app.connect("html-page-context", _add_scripts)
    app.connect("build-finished", _finish, priority=900)
    return {"parallel_read_safe": False}
