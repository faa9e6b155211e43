"""auricle run"""

import argparse
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from auricle.errors import AuricleError
from auricle.runtime.caches import writable_caches
from auricle.runtime.installation import workflow_folder

CONFIG_FILE = Path("auricle.yaml")


class PassingOn(TyperCommand):
    """Leaves the arguments unparsed, `--` included, unless the first asks for help."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args[:1] == ["--help"] else ["--", *args])


def run(
    args: Annotated[
        list[str] | None, typer.Argument(help="Snakemake's options and targets, such as -n.")
    ] = None,
) -> None:
    """Run the workflow in this folder, on all cores and one GPU at a time.

    The config is --configfile if given, else auricle.yaml if it is here, else the demo's.
    Snakemake's own output goes to a log, unless you add --verbose.
    """
    if args and args[0].endswith((".yaml", ".yml")) and not args[0].startswith("-"):
        raise AuricleError(f"A config goes after its option: auricle run --configfile {args[0]}")
    arguments = snakemake_arguments(_with_display(args or []))
    os.environ.update(writable_caches(Path.cwd()))
    # -P keeps a user's files from shadowing modules. Replacing this process hands on its signals.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *arguments])


def _with_display(arguments: list[str]) -> list[str]:
    """The first --verbose is ours. A second one is Snakemake's, for its debugging output."""
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if "--verbose" in options:
        place = options.index("--verbose")
        return arguments[:place] + arguments[place + 1 :]
    chooses = ("--logger", "--quiet", "-q", "-n", "--dry-run", "--dryrun")
    if any(option.partition("=")[0] in chooses for option in options):
        return arguments
    return [*options, "--logger", "auricle", *arguments[len(options) :]]


def snakemake_arguments(arguments: list[str]) -> list[str]:
    """Snakemake's arguments for `auricle run`: the user's, with our Snakefile and defaults."""
    from auricle.runtime.config_files import readable_by_snakemake

    end = arguments.index("--") if "--" in arguments else len(arguments)
    options, targets = arguments[:end], arguments[end:]
    given, folder = _peek(options), workflow_folder()
    shipped = {
        name: str(folder / name)
        for name in given.configfile + given.profile
        if name.startswith(("config/", "profiles/"))
        # A folder with only the user's cluster.yaml is no profile.
        and not (Path(name).is_file() or Path(name, "config.yaml").exists())
        and (folder / name).exists()
    }
    for name in given.configfile:  # Snakemake would answer a mistake with a traceback
        shipped[name] = str(readable_by_snakemake(Path(shipped.get(name, name))))
    defaults = []
    if not given.configfile and CONFIG_FILE.exists():
        defaults += ["--configfile", str(readable_by_snakemake(CONFIG_FILE))]
    elif not given.configfile:
        print(f"There is no {CONFIG_FILE} here, so this is the demo.", file=sys.stderr)
    # On a cluster these limits would hold for all jobs together, so they are the profile's to set.
    has_profile = given.profile not in ([], ["none"])
    if not has_profile and given.executor in ("local", "dryrun", "touch"):
        if not given.cores:
            defaults += ["--cores", "all"]
        if not given.scheduler:  # the default solves a linear program before each job
            defaults += ["--scheduler", "greedy"]
        if not any(resource.startswith("gpu=") for resource in given.resources):
            defaults += ["--resources", *given.resources, "gpu=1"]
    options = [_replaced(option, shipped) for option in options]
    # After the user's options, since a list such as --resources would swallow a target.
    return ["--snakefile", str(folder / "Snakefile"), *options, *defaults, *targets]


def _peek(options: list[str]) -> argparse.Namespace:
    """Those of Snakemake's options that decide our defaults."""
    profile = os.environ.get("SNAKEMAKE_PROFILE")
    parser = argparse.ArgumentParser("auricle run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", default=[])
    parser.add_argument("--resources", "--res", nargs="+", default=[])
    parser.add_argument("--cores", "-c", "--jobs", "-j")
    parser.add_argument("--scheduler")
    parser.add_argument("--executor", "-e", default="local")
    parser.add_argument("--profile", action="append", default=[profile] if profile else [])
    return parser.parse_known_args(options)[0]


def _replaced(option: str, paths: dict[str, str]) -> str:
    flag, equals, value = option.partition("=")
    if flag.startswith("--") and value in paths:
        return flag + equals + paths[value]
    return paths.get(option, option)
