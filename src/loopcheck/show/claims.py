"""A paper's claims, printed beside computed."""

from html import escape
from typing import Any

from loopcheck.errors import LoopcheckError, unknown_name
from loopcheck.ledger import Finding
from loopcheck.ledger.solving.ranges import point_text
from loopcheck.ledger.stating.schema import FIELDS, Entry
from loopcheck.notebooks.html import badge, markdown_html, table_html
from loopcheck.notebooks.recording import CLAIMS, hand_back
from loopcheck.papers import ledger_of
from loopcheck.show.emit import emit


def _card(entry: Entry, verdict: str, body: str) -> str:
    head = f"{badge(verdict) if verdict else ''}<span>{escape(entry.where)}</span><span>{entry.id}</span>"
    says = markdown_html(entry.says, inline=True)
    return (
        f'<div class="lc-claim lc-{verdict}" id="{entry.id}">\n<div class="lc-claim-head">{head}</div>\n'
        f'<p class="lc-claim-says"><small>The paper:</small> {says}</p>\n{body}\n</div>'
    )


def _evidence(entry: Entry, finding: Finding) -> str:
    sides = (
        f"<div><small>Printed</small> {escape(finding.printed)}</div>"
        f"<div><small>Computed</small> {escape(finding.computed)}</div>"
    )
    reason = entry.why
    if entry.differences(vars(finding)):
        reason = f"This run's inputs are not the ledger's, where the verdict is *{entry.verdict}*."
    parts = [f'<div class="lc-sides">{sides}</div>', markdown_html(reason)]
    parts += [f"<p><small>{escape(note)}</small></p>" for note in finding.notes[:1]]
    if finding.counterexample and finding.evidence != "computed":
        parts.append(f"<p><small>It fails at {escape(point_text(finding.counterexample))}.</small></p>")
    if finding.detail is not None:
        parts.append(
            f"<details><summary>The values behind it</summary>{table_html(finding.detail)}</details>"
        )
    return "\n".join(parts)


def claims(study: Any, *names: str) -> None:
    """Compute the named claims from this notebook's `study`, show them, and hand them back to the build."""
    ledger = vars(study).get("_ledger") or vars(study).setdefault(
        "_ledger", ledger_of(study)
    )  # one for all cells
    entries, cards = ledger.paper.entries, []
    for name in names:
        if name not in entries:
            raise unknown_name("claim", name, entries)
        try:
            finding = ledger.finding(name)
        except LoopcheckError as error:  # other inputs may have no answer; the book's own build then fails
            hand_back(CLAIMS, {name: dict.fromkeys(FIELDS, f"not computed: {error}")})
            cards.append(
                _card(entries[name], "", f"<p>Not computed for these inputs: {escape(str(error))}</p>")
            )
        else:
            hand_back(CLAIMS, {name: {field: getattr(finding, field) for field in FIELDS}})
            cards.append(_card(entries[name], finding.verdict, _evidence(entries[name], finding)))
    emit({"text/html": "\n".join(cards)}, "claims")
