"""A paper's claims, printed beside computed."""

from html import escape
from typing import Any

from loopcheck.errors import LoopcheckError, unknown_name
from loopcheck.ledger import Finding, Verdict
from loopcheck.ledger.solving.ranges import point_text
from loopcheck.ledger.stating.schema import FIELDS, Cause, Entry
from loopcheck.ledger.verdicts import ADVERSE, BASES
from loopcheck.notebooks.html import badge, markdown_html, table_html
from loopcheck.notebooks.maths import typeset
from loopcheck.notebooks.recording import CLAIMS, hand_back
from loopcheck.papers import ledger_of
from loopcheck.show.emit import emit

_MOST_NOTES = 3
_INPUTS = {"published": "published inputs", "assumed": "assumed inputs", "illustration": "our own data"}


def _text(plain: str) -> str:
    return markdown_html(typeset(plain), inline=True)


def _card(entry: Entry, body: str, verdict: str = "", basis: str = "", *, harmless: bool = False) -> str:
    """A harmless slip keeps its verdict, in outline, beside a word that it changes nothing."""
    marks = badge(verdict) if verdict else ""
    if harmless:
        marks = marks.replace("lc-badge", "lc-badge lc-slip")
        marks += '<span class="lc-badge lc-harmless">changes no conclusion</span>'
    inputs = f'<span title="{escape(BASES[basis])}">{_INPUTS[basis]}</span>' if basis else ""
    head = f"{marks}<span>{escape(entry.where)}</span>{inputs}<span>{entry.id}</span>"
    says = markdown_html(entry.says, inline=True)
    return (
        f'<div class="lc-claim lc-{"harmless" if harmless else verdict}" id="{entry.id}">\n'
        f'<div class="lc-claim-head">{head}</div>\n'
        f'<p class="lc-claim-says"><small>The paper:</small> {says}</p>\n{body}\n</div>'
    )


def _reason(entry: Entry, cause: Cause | None) -> str:
    """The stored words. A page that was run with other values labels them, by their class."""
    why = entry.why
    if cause:
        label = "Cause" if entry.verdict in ADVERSE else "Why it needs a change"
        why += f"\n\n*{label}:* {cause.title.rstrip('.')}."
    return f'<div class="lc-why">{markdown_html(why)}</div>'


def card(entry: Entry, finding: Finding, cause: Cause | None = None) -> str:
    """Return a claim as HTML. The stored words appear only beside the finding that they explain."""
    sides = (
        f"<div><small>Printed</small> {_text(finding.printed)}</div>"
        f"<div><small>Computed</small> {_text(finding.computed)}</div>"
    )
    moved = bool(entry.differences(vars(finding)))
    other = f"<p>This run's inputs are not the ledger's, where the verdict is <em>{entry.verdict}</em>.</p>"
    notes = list(finding.notes[: 1 if len(finding.notes) > _MOST_NOTES else None])
    if finding.counterexample and finding.evidence != "computed":
        which = "As printed, it" if finding.verdict == Verdict.WITH_CHANGES else "It"
        notes.append(f"{which} fails at {point_text(finding.counterexample)}.")
    parts = [f'<div class="lc-sides">{sides}</div>']
    parts += [f"<p><small>{_text(' '.join(notes))}</small></p>"] * bool(notes)
    parts.append(other if moved else _reason(entry, cause))
    if finding.detail is not None:
        detail = finding.detail.map(lambda cell: typeset(cell) if isinstance(cell, str) else cell)
        table = table_html(detail.rename(columns=lambda name: typeset(str(name))), markdown=True)
        parts.append(f"<details><summary>The values behind it</summary>{table}</details>")
    harmless = cause is not None and cause.changes_conclusion is False and not moved
    return _card(entry, "\n".join(parts), finding.verdict, finding.basis * (not moved), harmless=harmless)


def claims(study: Any, *names: str) -> None:
    """Compute the named claims from this notebook's `study`, show them, and hand them back to the build."""
    ledger = vars(study).get("_ledger") or vars(study).setdefault(
        "_ledger", ledger_of(study)
    )  # one for all cells
    entries, cards = ledger.paper.entries, []
    causes: dict[str | None, Cause] = {each.id: each for each in ledger.paper.document.data.causes}
    for name in names:
        if name not in entries:
            raise unknown_name("claim", name, entries)
        try:
            finding = ledger.finding(name)
        except LoopcheckError as error:  # other inputs may have no answer; the book's own build then fails
            hand_back(CLAIMS, {name: dict.fromkeys(FIELDS, f"not computed: {error}")})
            cards.append(_card(entries[name], f"<p>Not computed for these inputs: {escape(str(error))}</p>"))
        else:
            hand_back(CLAIMS, {name: {field: getattr(finding, field) for field in FIELDS}})
            cards.append(card(entries[name], finding, causes.get(entries[name].cause)))
    emit({"text/html": "\n".join(cards)}, "claims")
