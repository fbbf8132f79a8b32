"""`loopcheck game`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from loopcheck.cli.common import (
    encoding_option,
    json_option,
    parameter_option,
    print_json,
    print_table,
    report_option,
    say,
)
from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import normal_name, number

if TYPE_CHECKING:
    from loopcheck.games import Analysis, Game

Range = tuple[str, float, float]


def _write_latex(game: Game, path: Path) -> None:
    from loopcheck.games import to_latex

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(to_latex(game), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"cannot write it: {str(error.strerror).lower()}", "Check the path", Place(path)
        ) from None
    click.echo(f"LaTeX: {path}", err=True)


def _thresholds(game: Game, ranges: list[Range]) -> dict[str, dict[str, Any]]:
    from loopcheck.games import stable_ranges, tipping_points

    return {
        name: {
            "tipping": tipping_points(game, name, between),
            **({"stable": stable_ranges(game, name, between)} if name in game.parameters else {}),
        }
        for name, *between in ranges
    }


def _print(result: Analysis, thresholds: dict[str, dict[str, Any]], endings: dict[str, float | None]) -> None:
    from loopcheck.games.paths.tipping import ending_sentence

    game = result.game
    if game.rules.payoffs is not None:
        say("Shares: " + "; ".join(map(game.share_label, game.shares)) + "\n")
    print_table(result.to_frame(), "Equilibria")
    for line in (*result.remarks(), result.story(), *(ending_sentence(*pair) for pair in endings.items())):
        say(line)
    for name, tables in thresholds.items():
        say()
        if len(tables.get("stable", ())):
            print_table(tables["stable"], f"Values of {name} for which a corner is stable")
        elif "stable" in tables:
            say(f"No corner is stable for any {name} in this range.")
        for tip in tables["tipping"].itertuples():
            say(f"At {name} = {tip.value:.6g} the start tips from {tip.below} to {tip.above}.")
        if not len(tables["tipping"]):
            say(f"The start does not tip for any {name} in this range.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@parameter_option
@click.option(
    "--vary",
    nargs=3,
    multiple=True,
    metavar="NAME LOW HIGH",
    help="Find where corners turn stable and the start tips. Give it twice for a map in the report.",
)
@click.option(
    "--end", multiple=True, metavar="NAME", help="Find the earliest safe time to set this parameter to 0."
)
@click.option(
    "--latex",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.tex",
    help="Write the equations, Jacobian and corner table. Parameters need no values for this.",
)
@encoding_option
@json_option
@report_option
def command(
    file: Path,
    parameters: dict[str, Any],
    vary: tuple[tuple[str, str, str], ...],
    end: tuple[str, ...],
    latex: Path | None,
    encoding: str,
    as_json: bool,
    report: Path | None,
) -> None:
    """Equilibria, stability, basins and trajectory of an evolutionary game.

    FILE is a YAML file of players and payoffs; `loopcheck new game DIR` writes one.
    Besides parameters, -p and --vary take a share's start, such as `start_x`, and -p takes `until`.
    """
    from loopcheck import games

    game = games.load_game(file, encoding).with_parameters(parameters)
    ranges = [
        (normal_name(name), number(low, Place(key="--vary")), number(high, Place(key="--vary")))
        for name, low, high in vary
    ]
    if len({name for name, *_ in ranges}) < len(ranges):
        raise InputError("--vary names a parameter twice", "Keep one")
    if latex:
        if latex.resolve() == file.resolve():
            raise InputError("--latex would overwrite the game", "Name another file", Place(latex))
        _write_latex(game, latex)
        if None in game.parameters.values() and not (as_json or report or vary or end):
            return
    try:
        result = games.analyse(game)
    except InputError as error:
        raise InputError(error.cause, error.remedy, error.place.at(file=file)) from None
    thresholds, endings = _thresholds(game, ranges), {name: games.earliest_end(game, name) for name in end}
    if as_json:
        tables = {
            name: {key: t.to_dict("records") for key, t in both.items()} for name, both in thresholds.items()
        }
        print_json(result.to_dict() | {"thresholds": tables, "earliest_end": endings})
    else:
        _print(result, thresholds, endings)
    if report:
        from loopcheck.notebooks.recording import OUTPUTS
        from loopcheck.notebooks.report import write_report

        settings = {
            "changes": parameters,
            "vary": [list(r) for r in ranges],
            "end": list(end),
            "encoding": encoding,
        }
        click.echo(
            f"Report: {write_report('game', {'path': str(file.resolve()), **settings}, report)}", err=True
        )
        _write_latex(game, report / OUTPUTS / "analysis.tex")
    if result.failure:
        raise SystemExit(1)
