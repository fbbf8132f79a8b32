"""`loopcheck run`."""

from pathlib import Path
from typing import Any

import click

from loopcheck.cli.common import FOLDER, json_option, parameter_option, print_json, print_table, say


@click.command("run")
@click.argument("notebook")
@click.option("--out", required=True, type=FOLDER, metavar="DIR", help="Where the notebook and its page go.")
@parameter_option
@json_option
def command(notebook: str, out: Path, parameters: dict[str, Any], as_json: bool) -> None:
    """Re-run one notebook, named as subsidy/equilibrium or by its path."""
    import pandas as pd

    from loopcheck.notebooks.report import run_notebook

    values = run_notebook(notebook, out, parameters)
    if as_json:
        print_json({"page": out / "index.html", "values": values})
        return
    if values:
        print_table(pd.DataFrame(values.items(), columns=["recorded", "value"], dtype=object))
    say(f"Wrote {out / 'index.html'}")
