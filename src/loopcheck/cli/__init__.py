"""The `loopcheck` command. Each subcommand is a module here, imported only when it is needed."""

import importlib
import sys
from typing import Any

import click

from loopcheck.errors import InputError, LoopcheckError

COMMANDS = (
    "build",
    "check",
    "run",
    "sweep",
    "new",
    "game",
    "ahp",
    "anp",
    "locate",
    "recovery",
    "equilibrium",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"loopcheck.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LoopcheckError as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(2 if isinstance(error, InputError) else 1)
        except OSError as error:
            if error.filename is None:
                raise
            click.echo(
                f"Error: {InputError(f'{error.filename}: {error.strerror}', 'Check the path')}", err=True
            )
            sys.exit(2)


@click.group("loopcheck", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="loopcheck")
def main() -> None:
    """Rebuild three supply-chain papers, check their claims, and use their methods on your own models.

    Exit status: 0 done; 1 ran, with no answer or a failed check; 2 bad input.
    """
