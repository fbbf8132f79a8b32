"""`loopcheck new`."""

import shlex
from pathlib import Path

import click

from loopcheck.cli.common import FOLDER, json_option, print_json, say


@click.command("new")
@click.argument("kind")
@click.argument("folder", metavar="DIR", type=FOLDER)
@json_option
def command(kind: str, folder: Path, as_json: bool) -> None:
    """Write a small example that runs, or an editable copy of the book.

    KIND is game, ahp, anp, locate, recovery, equilibrium, sweep or book.
    """
    from loopcheck.examples import write_example

    path = write_example(kind, folder)
    main, results = shlex.quote(str(path)), shlex.quote(str(folder / "results"))
    special = {"book": f"cd {main} && loopcheck build", "sweep": f"loopcheck sweep {main} --out {results}"}
    following = special.get(kind, f"loopcheck {kind} {main}")
    if as_json:
        print_json({"path": path, "next": following})
    else:
        say(f"Wrote {path}. Next:\n  {following}")
