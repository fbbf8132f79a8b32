"""The ledger as readers see it: the scoreboard, a paper's list of claims, and the downloads."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

import pandas as pd

from loopcheck.ledger import Verdict
from loopcheck.ledger.claims import Entry
from loopcheck.ledger.verdicts import MEANINGS
from loopcheck.notebooks.html import badge, markdown_html
from loopcheck.outputs import write_csv
from loopcheck.outputs.files import write_file
from loopcheck.publishing.manifest import Paper
from loopcheck.publishing.pages import link, relative
from loopcheck.publishing.results import Results


def _evidence(results: Results, entry: Entry) -> str:
    return f"notebooks/{results.evidence[entry.id]}.html#{entry.id}"


def _tally(entries: Iterable[Entry]) -> Counter[Verdict | None]:
    return Counter(entry.verdict for entry in entries)


def scoreboard_html(results: Results, page: str) -> str:
    """One row of tiles for each paper. Each tile is a claim, and links to its evidence."""
    rows = []
    for paper, entries in results.ledger.items():
        tiles = [
            f'<a class="lc-tile lc-{verdict}" href="{relative(_evidence(results, entry), page)}" '
            f'title="{(words := escape(f"{entry.where}: {verdict}"))}" aria-label="{words}"></a>'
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
    return f'<div class="lc-scoreboard">{"".join(rows)}<ul class="lc-key">{key}</ul></div>'


def claims_html(results: Results, paper: str, page: str) -> str:
    """List a paper's claims, each with its verdict and a link to its evidence."""
    items = [
        f"<li><span>{markdown_html(entry.says, inline=True)} "
        f"{link(entry.where, _evidence(results, entry), page)}</span>{badge(str(entry.verdict))}</li>"
        for entry in results.ledger[paper].values()
    ]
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
        | {"evidence": _evidence(results, entry)}
        for paper, entries in results.ledger.items()
        for entry in entries.values()
    ]
    write_csv(pd.DataFrame(claims), folder / "ledger.csv", download=True)
    write_file(folder / "ledger.json", json.dumps({"claims": claims}, indent=1))
