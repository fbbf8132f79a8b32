"""`loopcheck build`."""

from pathlib import Path

import click

from loopcheck.cli.common import FOLDER, json_option, print_json, progress, say


@click.command("build")
@click.option(
    "--out", default="_build", show_default=True, type=FOLDER, metavar="DIR", help="Where to build."
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes; one a core by default."
)
@json_option
def command(out: Path, jobs: int | None, as_json: bool) -> None:
    """Run the sweeps and notebooks, and write the site to DIR/html.

    It builds the book around the working folder, or else the one that came with loopcheck, and repeats
    only what changed.
    """
    from loopcheck.home import book_root
    from loopcheck.publishing.build import build

    page = build(book_root(), out, jobs, progress)
    if as_json:
        print_json({"page": page})
    else:
        say(f"The book is at {page}")
