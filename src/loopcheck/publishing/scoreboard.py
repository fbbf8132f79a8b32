"""The ledger as readers see it: the scoreboard, a paper's list of claims, and the downloads."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

import pandas as pd

from loopcheck.ledger import Verdict
from loopcheck.ledger.claims import Cause, Entry
from loopcheck.ledger.verdicts import MEANINGS
from loopcheck.notebooks.html import badge, markdown_html, plain_text
from loopcheck.outputs import write_csv
from loopcheck.outputs.files import write_file
from loopcheck.publishing.causes import weight_html
from loopcheck.publishing.manifest import Paper
from loopcheck.publishing.pages import link, relative
from loopcheck.publishing.results import Results


def _cause(results: Results, paper: str, entry: Entry) -> Cause | None:
    return results.causes[paper].get(entry.cause or "")


def _tile(results: Results, paper: str, entry: Entry, page: str) -> str:
    cause = _cause(results, paper, entry)
    harmless = cause is not None and cause.changes_conclusion is False
    verdict = f"{str(entry.verdict).replace('-', ' ')}{', which changes no conclusion' * harmless}"
    says = re.sub(r"[$\\{}]", "", plain_text(" ".join(entry.says.split())))
    words = escape(f"{entry.where}: {says} Verdict: {verdict} ({entry.id}).")
    return (
        f'<a class="lc-tile lc-{entry.verdict}{" lc-slip" * harmless}" title="{words}" aria-label="{words}" '
        f'href="{relative(results.claim_url(entry.id), page)}"></a>'
    )


def _tally(entries: Iterable[Entry]) -> Counter[Verdict | None]:
    return Counter(entry.verdict for entry in entries)


def scoreboard_html(results: Results, page: str) -> str:
    """One row of tiles for each paper. Each tile is a claim, and links to its evidence."""
    rows = []
    for paper, entries in results.ledger.items():
        tiles = [
            _tile(results, paper, entry, page)
            for verdict in Verdict
            for entry in entries.values()
            if entry.verdict == verdict
        ]
        tally = _tally(entries.values())
        counts = ", ".join(f"{tally[each]} {each.replace('-', ' ')}" for each in Verdict if tally[each])
        title = link(results.papers[paper].title, f"book/{paper}/index.html", page)
        rows.append(
            f'<div class="lc-score"><strong>{title}</strong><div class="lc-tiles">{"".join(tiles)}</div>'
            f"<small>{len(entries)} claims: {counts}</small></div>"
        )
    key = "".join(f"<li>{badge(verdict)} {escape(meaning)}</li>" for verdict, meaning in MEANINGS.items())
    if "lc-slip" in "".join(rows):
        key += (
            '<li><span class="lc-badge lc-not-reproduced lc-slip">outlined</span> changes no conclusion</li>'
        )
    return f'<div class="lc-scoreboard">{"".join(rows)}<ul class="lc-key">{key}</ul></div>'


def claims_html(results: Results, paper: str, page: str) -> str:
    """List a paper's claims, each with its id, its verdict and a link to its evidence."""
    items = []
    for entry in results.ledger[paper].values():
        cause = _cause(results, paper, entry)
        marks = badge(str(entry.verdict))
        if cause and cause.changes_conclusion is False:
            marks = marks.replace("lc-badge", "lc-badge lc-slip") + weight_html(cause)
        items.append(
            f'<li id="{escape(entry.id)}"><span>{markdown_html(entry.says, inline=True)} '
            f"{link(entry.where, results.claim_url(entry.id), page)} <code>{escape(entry.id)}</code></span>"
            f'<span class="lc-marks">{marks}</span></li>'
        )
    return f'<ul class="lc-claims">{"".join(items)}</ul>'


def scoreboard_markdown(papers: Mapping[str, Paper], ledger: Mapping[str, Mapping[str, Entry]]) -> str:
    """Return the counts of verdicts as a Markdown table, for the README."""
    lines = [["Paper", "Claims", *(verdict.replace("-", " ") for verdict in Verdict)]]
    lines.append(["---", *["---:"] * (len(Verdict) + 1)])
    for paper, entries in ledger.items():
        tally = _tally(entries.values())
        title = f"[{papers[paper].title}](data/{paper}/claims.yml)"
        lines.append([title, str(len(entries)), *(str(tally[verdict]) for verdict in Verdict)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def write_ledger(results: Results, folder: Path) -> None:
    """Write the whole ledger as `ledger.csv` and `ledger.json`."""
    claims = [
        {"id": entry.id, "paper": paper}
        | entry.model_dump(mode="json", exclude={"rests_on"})
        | {"evidence": results.claim_url(entry.id), "evidence_kind": entry.evidence}
        for paper, entries in results.ledger.items()
        for entry in entries.values()
    ]
    write_csv(pd.DataFrame(claims), folder / "ledger.csv", download=True)
    write_file(folder / "ledger.json", json.dumps({"claims": claims}, indent=1))
