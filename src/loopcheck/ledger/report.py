"""A paper's verdicts as one page that could go to its authors: causes first, then each claim."""

from __future__ import annotations

import base64
import io
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from loopcheck import style
from loopcheck.ledger.claims import Outcome
from loopcheck.ledger.solving.ranges import point_options, point_text
from loopcheck.ledger.stating.paper import Paper
from loopcheck.ledger.stating.schema import Cause
from loopcheck.ledger.verdicts import BASES, EVIDENCE, MEANINGS, Finding, Verdict
from loopcheck.notebooks.html import badge, markdown_html, table_html
from loopcheck.notebooks.maths import typeset
from loopcheck.notebooks.page import origin, write_page
from loopcheck.outputs import write_csv
from loopcheck.outputs.files import claim, write_folder

OWNER, FILES = "check --report", ("index.html", "claims.csv")
MAX_NOTES = 5
_EFFECTS = {True: "This changes a conclusion.", False: "This changes no conclusion.", None: ""}


def _count(number: int, word: str) -> str:
    return f"{number} {word}{'s' * (number != 1)}"


def _text(plain: str) -> str:
    return markdown_html(typeset(plain), inline=True)


def _links(outcomes: Sequence[Outcome]) -> str:
    return ", ".join(f'<a href="#{quote(each.id)}">{escape(each.id)}</a>' for each in outcomes)


def _summary(paper: Paper, outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Yield the counts, the causes, and then what could not be settled."""
    counts = Counter(each.finding.verdict for each in outcomes if each.finding)
    causes: dict[str, list[Outcome]] = {cause.id: [] for cause in paper.document.data.causes}
    for each in outcomes:
        if each.cause or (each.finding and each.finding.verdict == Verdict.WITH_CHANGES):
            causes.setdefault(each.cause or each.id, []).append(each)
    causes = {name: claims for name, claims in causes.items() if claims}
    failed, held = sum(map(len, causes.values())), counts[Verdict.REPRODUCED]
    text = f"We checked {_count(len(outcomes), 'claim')}: {held} hold{'s' * (held == 1)} as printed"
    text += f", and {failed} do{'es' * (failed == 1)} not, for {_count(len(causes), 'cause')}" * bool(failed)
    rest = len(outcomes) - held - failed
    yield f'<p class="lc-notice">{text}.{f" We could not settle {rest}." * bool(rest)}</p>'
    known = {cause.id: cause for cause in paper.document.data.causes}
    yield "<h2>Causes</h2><ol>" * bool(causes)
    for name, claims in causes.items():
        entry = paper.entries[claims[0].id]
        cause = known.get(name) or Cause(id=name, title=entry.cause or entry.where or name)
        mends = [
            e.repair.change
            for e in (
                paper.entries[c.id] for c in claims if c.finding and c.finding.verdict == Verdict.WITH_CHANGES
            )
            if e.repair
        ]
        prose = [_EFFECTS[cause.changes_conclusion], cause.effect, cause.demonstration]
        prose += [f"What mends it: {change.rstrip('.')}." for change in dict.fromkeys(mends)]
        prose += [f"*A question:* {cause.question}"] * bool(cause.question)
        said = markdown_html(" ".join(filter(None, prose)), inline=True)
        title = markdown_html(cause.title.rstrip("."), inline=True)
        yield f"<li><p><strong>{title}.</strong> {said} <small>See {_links(claims)}.</small></p></li>"
    yield "</ol>" * bool(causes)
    if unsettled := [
        each for each in outcomes if each.finding and each.finding.verdict == Verdict.NOT_CHECKABLE
    ]:
        yield f"<p>The text does not settle {_links(unsettled)}, which is no fault in the result.</p>"
    if broken := [each for each in outcomes if not each.finding]:
        yield f"<p>We could not compute {_links(broken)}, which says nothing about the paper.</p>"
    rows = [(str(verdict), counts[verdict], MEANINGS[verdict]) for verdict in Verdict if counts[verdict]]
    yield table_html(pd.DataFrame(rows, columns=["verdict", "claims", "meaning"]))


def _figure(curves: Sequence[pd.DataFrame]) -> str:
    """Draw each trend along its parameter, and mark the steps that go against it."""
    columns = min(len(curves), 3)
    rows, image = -(-len(curves) // columns), io.BytesIO()
    with mpl.rc_context(style.SETTINGS), style.any_script() as advice:
        size = (4.4 if columns == 1 else 2.7 * columns, 2.5 * rows)
        figure, grid = style.panels(rows, columns, size, squeeze=False, layout="constrained")
        for ax in grid.flat[len(curves) :]:
            ax.remove()
        for ax, curve in zip(grid.flat, curves, strict=False):
            x, y = curve.to_numpy(dtype=float).T
            ax.plot(x, y, color=style.BLUE, marker=".")
            for at in np.flatnonzero(~np.array(curve.attrs["passes"], dtype=bool)):
                ax.plot(x[at : at + 2], y[at : at + 2], color=style.RED, marker="x")
            if np.ptp(y) < 1e-6 * max(1, abs(y[0])):
                ax.set_ylim(y[0] - 0.1 * max(1, abs(y[0])), y[0] + 0.1 * max(1, abs(y[0])))
            ax.set_title(style.label(curve.attrs["says"], 44 if columns == 1 else 28), fontsize="medium")
            ax.set_xlabel(
                style.label(curve.columns[0] + f" (at {curve.attrs['at']})" * bool(curve.attrs["at"]), 32)
            )
            ax.set_ylabel(style.label(curve.columns[1], 22))
        figure.savefig(image, format="png", dpi=150)
    plt.close(figure)
    against = not all(all(curve.attrs["passes"]) for curve in curves)
    caption = " ".join(
        ["What the model gives." + " Crosses mark the steps that go against the claim." * against, *advice]
    )
    source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
    alt = "; ".join(curve.attrs["says"] for curve in curves)
    picture = f'<img alt="{escape(alt)}" width="{size[0] * 95:.0f}" src="{source}">'
    return f'<figure class="lc-block">{picture}<figcaption>{escape(caption)}</figcaption></figure>'


def _body(finding: Finding, why: str) -> Iterator[str]:
    sides = (("Printed", finding.printed), ("Computed", finding.computed))
    boxes = "".join(f"<div><small>{side}</small> {_text(text)}</div>" for side, text in sides)
    yield f'<div class="lc-sides">{boxes}</div>'
    if finding.counterexample:
        yield f"<p>It fails at {_text(point_text(finding.counterexample))}.</p>"
    yield from (
        f"<p>{_text(note)}</p>" for note in finding.notes[: 1 if len(finding.notes) > MAX_NOTES else None]
    )
    yield from (f"<p><em>A hint only:</em> {_text(hint)}</p>" for hint in finding.hints[:MAX_NOTES])
    yield markdown_html(why)
    if finding.curves:
        yield _figure(finding.curves)
    if finding.detail is not None:
        shown = " open" * (finding.verdict != Verdict.REPRODUCED and len(finding.detail) <= 12)
        yield f"<details{shown}><summary>The values behind it</summary>{table_html(finding.detail)}</details>"


def _card(paper: Paper, outcome: Outcome) -> str:
    entry, found = paper.entries[outcome.id], outcome.finding
    labels = [
        entry.where,
        entry.id,
        *((f"evidence: {found.evidence}", f"inputs: {found.basis}") if found else ()),
    ]
    head = (badge(found.verdict) if found else "") + "".join(
        f"<span>{escape(each)}</span>" for each in labels if each
    )
    says = f'<p class="lc-claim-says"><small>The paper:</small> {markdown_html(entry.says, inline=True)}</p>'
    problems = " ".join(outcome.problems).replace(f"{paper.folder.absolute()}{os.sep}", "")
    body = "\n".join(_body(found, entry.why)) if found else f"<p>No verdict: {escape(problems)}</p>"
    return (
        f'<div class="lc-claim lc-{found.verdict if found else ""}" id="{escape(entry.id)}">'
        f'<div class="lc-claim-head">{head}</div>{says * bool(entry.says)}\n{body}</div>'
    )


def _method(paper: Paper) -> Iterator[str]:
    yield "<h2>How this was checked</h2>"
    yield (
        "<p>The models were typed in from the paper and solved afresh, so a slip in our typing is always a "
        "possible cause. A printed number agrees if it lies within half a unit of its last digit.</p>"
    )
    words = [(f"evidence: {k}", v) for k, v in EVIDENCE.items()] + [
        (f"inputs: {k}", v) for k, v in BASES.items()
    ]
    yield table_html(pd.DataFrame(words, columns=["label", "meaning"]))
    for space, given in zip(paper.assumed.values(), paper.document.data.assumed.values(), strict=True):
        why = markdown_html(str(given.get("why", "")), inline=True) if isinstance(given, dict) else ""
        yield f"<p>{badge('assumed')} We take {escape(space.text(paper.document.data.names))}. {why}</p>"


def claim_report(out: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any claim is judged, a folder in which the report could not be written."""
    claim(out, OWNER, inputs, names=FILES)


def write_report(
    checked: Sequence[tuple[Paper, Sequence[Outcome]]], out: Path, inputs: Sequence[Path]
) -> Path:
    """Write the page and a table of the verdicts, and return the page."""
    parts, titles = [], []
    for paper, found in checked:
        outcomes, about = [each for each in found if each.id in paper.entries], paper.document.data.paper
        titles.append(title := about.title or paper.folder.resolve().name)
        parts.append(f"<h1>A check of “{escape(title)}”</h1>")
        if doi := (about.doi or "").removeprefix("https://doi.org/"):
            parts.append(f'<p><a href="https://doi.org/{quote(doi)}">doi:{escape(doi)}</a></p>')
        parts += [*_summary(paper, outcomes), "<h2>The claims</h2>"]
        parts += [*(_card(paper, each) for each in outcomes), *_method(paper)]
    rows = pd.DataFrame(each.to_dict() for _, found in checked for each in found)
    rows["counterexample"] = [point_options(each or {}) for each in rows["counterexample"]]
    table = f'The verdicts as a table: <a href="{FILES[1]}">{FILES[1]}</a>.'
    parts.append(f'<p class="lc-origin">{origin("claims.yml")} {table}</p>')
    with write_folder(out, OWNER, inputs, names=FILES) as draft:
        write_csv(rows.drop(columns=["notes", "hints", "problems"]), draft / FILES[1])
        write_page(f"A check of {', '.join(titles)}", "\n".join(parts), draft)
    return out / FILES[0]
