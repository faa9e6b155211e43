"""auricle estimate"""

import json
import os
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from auricle.cli.options import AsJson
from auricle.cli.run import snakemake_arguments
from auricle.errors import AuricleError
from auricle.runtime.installation import workflow_folder

if TYPE_CHECKING:
    from auricle.config import Config


def estimate(
    args: Annotated[
        list[str] | None,
        typer.Argument(help="As for `auricle run`, such as --configfile, --config and --cores."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure each experiment's hours, peak GPU memory and disk on this machine.

    The config is --configfile if given, else auricle.yaml if it is here, else the demo's.
    """
    arguments = args or []
    config, threads = understand([each for each in arguments if each != "--json"])
    from auricle.estimate.summary import estimate_config
    from auricle.estimate.text import as_text

    found = estimate_config(config, threads)
    wants_json = as_json or "--json" in arguments  # the arguments come unparsed
    print(json.dumps(asdict(found), indent=2) if wants_json else as_text(found))


def understand(arguments: list[str]) -> tuple["Config", int]:
    """The config that `auricle run` would take, and the threads of a network's job.

    Like a run, it changes to the folder that --directory names.
    """
    from snakemake import cli
    from snakemake.common.configfile import load_configfile
    from snakemake.utils import update_config
    from snakemake_interface_common.exceptions import WorkflowError

    from auricle.config import parse_config
    from auricle.runtime.config_files import as_written

    given: dict[str, Any] = {}
    try:
        options = cli.parse_args(snakemake_arguments(arguments))[1]
        files = options.configfile or [workflow_folder() / "config/config.yaml"]
        for file in files:
            update_config(given, load_configfile(file))
        given = as_written(given, files)
        update_config(given, cli.parse_config(options.config))
    except (ValueError, WorkflowError, cli.CliException) as error:
        raise AuricleError(f"{error} See `auricle estimate --help`.") from None
    except SystemExit as stop:  # Snakemake has said why, but gives some mistakes the status 1
        raise typer.Exit(2 if stop.code else 0) from None
    if strays := [each for each in options.targets or [] if Path(each).suffix in (".yaml", ".yml")]:
        raise AuricleError(f"Put --configfile before {strays[0]}, as for `auricle run`.")
    if options.targets:
        raise AuricleError(
            f"An estimate is of whole experiments, so it takes no target such as "
            f"{options.targets[0]}. Choose them with `--config run=NAME`."
        )
    if options.directory:
        os.chdir(options.directory)
    config = parse_config(given)
    return config, _threads(config, options)


def _threads(config: "Config", options: Namespace) -> int:
    """As workflow/rules/resources.smk gives them on one machine."""
    from auricle.config.cluster import Cluster
    from auricle.hardware import asked_threads, has_gpu_driver, usable_cores

    is_local = options.executor in (None, "local", "dryrun", "touch")
    limits = [options.cores, options.jobs if is_local else None, usable_cores()]
    asked = next(limit for limit in limits if limit is not None)
    if asked < 1:
        raise AuricleError(f"--cores is {asked}. Give at least 1, or `all`.")
    cores = min(asked, usable_cores())
    wanted = config.threads or (asked_threads() if is_local else None) or cores
    threads = min(wanted, cores, options.max_threads or cores)
    if is_local and config.device != "cpu" and has_gpu_driver() and not config.threads:
        gpus = dict(options.resources.unwrapped_items()).get("gpu") or 1
        threads = min(threads, max(1, cores // (int(gpus) * config.trainings_per_gpu + 1)))
    return min(threads, Cluster().max_threads)
