"""Find links in the finished site that lead nowhere. Sphinx checks none that a notebook's output holds."""

import re
from functools import cache
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

_LINK = re.compile(r'<(?:a|img)\b[^>]*?\s(?:href|src)="([^"]*)"')
_ANCHOR = re.compile(r'\sid="([^"]*)"')


def broken_links(site: Path) -> list[str]:
    """List each link or image on a page whose file or anchor is not in the site."""

    @cache
    def anchors(page: Path) -> set[str]:
        return {"", *_ANCHOR.findall(page.read_text(encoding="utf-8") if page.suffix == ".html" else "")}

    broken = []
    for page in sorted(site.rglob("*.html")):
        if "_static" in page.relative_to(site).parts:
            continue
        for link in sorted(set(_LINK.findall(page.read_text(encoding="utf-8")))):
            url = urlsplit(unescape(link))
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            if not url.scheme and not (target.is_file() and unquote(url.fragment) in anchors(target)):
                broken.append(f"{page.relative_to(site)}: broken link {link}")
    return broken
