"""`loopcheck check`."""

from collections import Counter

import click

from loopcheck.cli.common import json_option, print_json, print_table, say
from loopcheck.errors import unknown_name


@click.command("check")
@click.option("--paper", "chosen", multiple=True, metavar="NAME", help="Check only this paper. Repeatable.")
@click.option("--accept", is_flag=True, help="Write what moved into claims.yml, to review as a diff.")
@json_option
def command(chosen: tuple[str, ...], accept: bool, as_json: bool) -> None:
    """Recompute every published claim and compare it with the ledger."""
    import pandas as pd

    from loopcheck import papers
    from loopcheck.ledger import claims as ledger

    if unknown := [name for name in chosen if name not in papers.paper_names()]:
        raise unknown_name("paper", unknown[0], papers.paper_names())
    outcomes = []
    for paper in chosen or papers.paper_names():
        found = papers.check_paper(paper)
        if accept:
            ledger.accept(found, papers.data_folder(paper))
        outcomes += found
    claims = [outcome.to_dict() for outcome in outcomes]
    failed = [outcome for outcome in outcomes if outcome.problems and not (accept and outcome.finding)]
    if as_json:
        print_json({"claims": claims})
    else:
        print_table(pd.DataFrame(claims, columns=["id", "where", "verdict"]))
        counts = Counter(claim["verdict"] or "not computed" for claim in claims)
        say(f"{len(claims)} claims: " + ", ".join(f"{count} {word}" for word, count in counts.most_common()))
        say(f"{len(failed)} differ from the ledger." if failed else "All agree with the ledger.")
    for outcome in failed:
        click.echo(f"{outcome.id}: {'; '.join(outcome.problems)}", err=True)
    raise SystemExit(1 if failed else 0)
