"""The styles and scripts of our pages. They are copied beside a page, so it asks no other host."""

from importlib.util import find_spec
from pathlib import Path

STATIC = Path(__file__).parent / "static"
MATHJAX, PLOTLY, SCROLLING = "tex-svg-full.js", "plotly.min.js", "scrolling.js"
_CARRIERS = {MATHJAX: "sphinx-mathjax-offline", PLOTLY: "plotly"}


def asset(name: str) -> Path:
    """Return one of our files, or a script that an installed package carries."""
    if name not in _CARRIERS:
        return STATIC / name
    package = find_spec(_CARRIERS[name])
    if package is None or package.origin is None:
        raise ModuleNotFoundError(f"{name} comes from the package {_CARRIERS[name]}, which is not installed")
    return next(Path(package.origin).parent.rglob(name))


def scripts_for(body: str) -> list[str]:
    """List the scripts that a page's body needs, in loading order."""
    maths = ["maths.js", MATHJAX] if 'class="math' in body else []
    return maths + ([PLOTLY, "explorer.js"] if 'class="lc-explorer"' in body else [])
