"""Why claims fail, and whether it matters. One slip can sink many claims, so causes come before counts."""

from collections.abc import Mapping
from html import escape

from loopcheck.ledger.claims import Cause
from loopcheck.notebooks.html import markdown_html
from loopcheck.publishing.manifest import Paper
from loopcheck.publishing.pages import link
from loopcheck.publishing.results import Results

# By `changes_conclusion`, in the order shown: the class of its badge, and its words.
WEIGHTS = {
    True: ("lc-matters", "changes a conclusion"),
    None: ("lc-open", "may change a conclusion"),
    False: ("lc-harmless", "changes no conclusion"),
}


def _ranked(causes: Mapping[str, Cause]) -> list[Cause]:
    return sorted(causes.values(), key=lambda cause: list(WEIGHTS).index(cause.changes_conclusion))


def weight_html(cause: Cause) -> str:
    """Say in a badge whether a cause changes a conclusion."""
    name, words = WEIGHTS[cause.changes_conclusion]
    return f'<span class="lc-badge {name}">{words}</span>'


def _count(number: int, what: str) -> str:
    return f"{number} {what}{'s' * (number != 1)}"


def _slips(causes: list[Cause], among: int) -> str:
    count = _count(len(causes), "further point" if among > len(causes) else "point")
    return f"{count} change{'s' * (len(causes) == 1)} no conclusion"


def _item(results: Results, paper: str, cause: Cause, page: str, *, full: bool) -> str:
    def inline(text: str) -> str:
        return markdown_html(text, inline=True)

    parts = [
        f"<p><strong>{inline(cause.title)}</strong> {weight_html(cause)}</p>",
        markdown_html(cause.effect),
    ]
    asides = {"To see it": cause.demonstration, "For the authors": cause.question}
    parts += [f"<p><em>{name}:</em> {inline(text)}</p>" for name, text in asides.items() if text and full]
    ids = [name for name, entry in results.ledger[paper].items() if entry.cause == cause.id]
    if links := ", ".join(link(name, results.claim_url(name), page) for name in ids):
        few = f"<p><small>{links}</small></p>"
        parts.append(
            few if len(ids) <= 3 else f"<details><summary>{len(ids)} claims</summary>{few}</details>"
        )
    return f'<li class="{WEIGHTS[cause.changes_conclusion][0]}">{"".join(parts)}</li>'


def causes_html(results: Results, paper: str, page: str, *, full: bool = False) -> str:
    """List a paper's causes, the weightiest first. Unless `full`, the harmless ones are folded."""
    causes = _ranked(results.causes[paper])
    folded = [] if full else [cause for cause in causes if cause.changes_conclusion is False]

    def listed(some: list[Cause]) -> str:
        items = "".join(_item(results, paper, cause, page, full=full) for cause in some)
        return f'<ul class="lc-causes">{items}</ul>' if some else ""

    summary = f"<summary>{_slips(folded, len(causes))}</summary>"
    rest = f'<details class="lc-slips">{summary}{listed(folded)}</details>' if folded else ""
    return listed([cause for cause in causes if cause not in folded]) + rest


def all_causes_html(results: Results, page: str) -> str:
    """List every paper's causes under its title."""
    return "".join(
        f'<p class="lc-paper">{link(paper.title, f"book/{name}/index.html", page)}</p>'
        f"{causes_html(results, name, page)}"
        for name, paper in results.papers.items()
        if results.causes[name]
    )


def causes_markdown(papers: Mapping[str, Paper], causes: Mapping[str, Mapping[str, Cause]]) -> str:
    """Return each paper's causes as a Markdown list, for the README. Harmless ones are only counted."""
    lines = []
    for name, found in causes.items():
        slips = [cause for cause in found.values() if cause.changes_conclusion is False]
        lines += [f"- **{escape(papers[name].title)}**"] * bool(found)
        lines += [
            f"  - {' '.join(cause.title.split()).rstrip('.')}: *{WEIGHTS[cause.changes_conclusion][1]}*."
            for cause in _ranked(found)
            if cause not in slips
        ]
        lines += [f"  - {_slips(slips, len(found))}."] * bool(slips)
    return "\n".join(lines)
