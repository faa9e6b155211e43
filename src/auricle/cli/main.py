"""The `auricle` command."""

import logging
import sys
from typing import Annotated

import typer

from auricle import __version__
from auricle.cli.check import check
from auricle.cli.clean import clean
from auricle.cli.estimate import estimate
from auricle.cli.export import export
from auricle.cli.init import init
from auricle.cli.prepare import prepare
from auricle.cli.recognition import embed, enrol, identify, verify
from auricle.cli.run import PassingOn, run
from auricle.cli.score import score
from auricle.errors import AuricleError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(check)
app.command()(init)
app.command(cls=PassingOn)(run)
app.command(cls=PassingOn)(estimate)
for command in (clean, score, prepare, export, embed, verify, enrol, identify):
    app.command()(command)


@app.callback(invoke_without_command=True)
def options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Ear-recognition research. For your own images: check, init, then run."""
    if version:
        print(f"auricle {__version__}")
        raise typer.Exit


def main() -> None:
    """Run the command line. A user's mistake ends with a message and exit status 2."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("auricle").setLevel(logging.INFO)
    try:
        app()
    except (AuricleError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
