"""The `auricle` command."""

import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from auricle import __version__
from auricle.cli.check import check
from auricle.cli.clean import clean
from auricle.cli.deocclude import deocclude
from auricle.cli.estimate import estimate
from auricle.cli.evidence import compare, share
from auricle.cli.export import export
from auricle.cli.init import init
from auricle.cli.prepare import prepare
from auricle.cli.recognition import calibrate, embed, enrol, identify, verify
from auricle.cli.run import PassingOn, run
from auricle.cli.score import score
from auricle.errors import AuricleError


class EachOptionOnce(TyperCommand):
    """Refuses an option that is given twice, of which only the last would count."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            takes_one = not getattr(option, "is_flag", True) and not option.multiple
            if takes_one and given.count(option) > 1:
                raise AuricleError(f"{option.opts[0]} is given twice, and takes one value.")
        return super().parse_args(ctx, args)


# By task, each command with its arguments in an example.
_COMMANDS: dict[str, dict[Callable[..., None], str]] = {
    "Run a study": {
        check: "ears/",
        init: "ears/",
        run: "--configfile config/ami.yaml --config data_dir=data",
        estimate: "--configfile config/paper.yaml",
        clean: "auricle.yaml --delete",
    },
    "Score, compare and share results": {
        score: "embeddings.npy labels.csv --intervals",
        compare: "results/last_week results/this_week",
        share: "results/mine -o evidence.zip",
    },
    "Use a model": {
        export: "results/mine verification/dinov2_small -o model",
        calibrate: "model others/ -o my_model",
        embed: "model ears/ -o embedded",
        verify: "model a.jpg b.jpg --explain why.png",
        enrol: "model people/ -o known.gallery",
        identify: "model known.gallery probe.jpg",
    },
    "Prepare images": {
        deocclude: "ears/ -o cleaned",
        prepare: "results/ami ears/ -o cropped --condition cropped",
    },
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for task, examples in _COMMANDS.items():
    for command, arguments in examples.items():
        app.command(
            cls=PassingOn if command in (run, estimate) else EachOptionOnce,
            rich_help_panel=task,
            epilog=f"Example: auricle {command.__name__} {arguments}",
        )(command)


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
    os.environ.pop("MPLBACKEND", None)  # a notebook's, which this environment may lack
    try:
        app()
    except (AuricleError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print(
            "Error: The input is too large for this machine's memory. Divide it.", file=sys.stderr
        )
        sys.exit(2)
