# The plan, and the helpers through which rules look their jobs up in it.

import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

# A checkout runs its own source. Scripts inherit the path, so no environment needs it installed.
if (source := Path(str(workflow.current_basedir)).parents[1] / "src").is_dir():
    sys.path.insert(0, str(source))

from auricle.config import parse_config
from auricle.config.yaml_files import read_yaml
from auricle.data.download.fetching import is_in_place
from auricle.data.layouts.listing import root_of, sources_changed
from auricle.data.watching import files_changed
from auricle.errors import AuricleError
from auricle.files import sha256_of
from auricle.plan import make_plan
from auricle.plan.jobs import STORE, digest, lineage
from auricle.runtime.installation import PACKAGE, workflow_folder


@contextmanager
def plain_errors():
    try:
        yield
    except AuricleError as error:
        print(f"\nError: {error}\n", file=sys.stderr)
        sys.exit(2)


with plain_errors():
    for file in map(Path, workflow.configfiles):
        if file.suffix != ".json":
            read_yaml(file)  # Snakemake's own reader lets the last of two equal keys win
    PLAN = make_plan(parse_config(config))
CONFIG = PLAN.config
AUDITS = PLAN.stage("audit")
BEFORE_AUDITS = {job.path for job in lineage(AUDITS)}  # an inpainter's recogniser can be among them
JOBS = {job.id: job for job in PLAN.jobs.values()}
ROOT = workflow_folder()
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


wildcard_constraints:
    job="[^/]+",
    dataset="[^/]+",


def stored(stage):
    return directory(f"{STORE}/{stage}/{{job}}")


def log_of(stage):
    return f"results/logs/{stage}/{{job}}.log"


def planned(wildcards):
    """The plan's job that a rule's wildcard stands for."""
    if wildcards.job not in JOBS:
        with plain_errors():
            raise AuricleError(
                f"The config has no job {wildcards.job}. A cluster's jobs read it anew, so leave "
                "it as it is during a run, or start the run again."
            )
    return JOBS[wildcards.job]


def parents(role):
    """The outputs of a job's parents in one role. A job that has none there gets no file."""
    return lambda wildcards: planned(wildcards).inputs(role)


def environment(wildcards):
    """ultralytics, LaMa and users' steps may each have an environment of their own."""
    job = planned(wildcards)
    if own := getattr(job.operation, "env", None):
        return str(own.expanduser().absolute())
    return network_environment(job.library or "torch")


def download_of(dataset):
    """The download that a dataset is waiting for, if any."""
    if CONFIG.datasets[dataset].layout == "synthetic" or is_in_place(CONFIG.location(dataset)):
        return []
    return [f"{STORE}/downloads/{dataset}.json"]


def data_of_index(wildcards):
    job = planned(wildcards)
    location, record = job.location, job.path / "sources.json"
    if job.parents or not is_in_place(location):
        return download_of(job.dataset)
    with plain_errors():
        has_changed = record.exists() and sources_changed(root_of(location), record)
    return announce_change(job) if has_changed else []


def changes_to_watched(wildcards):
    job = planned(wildcards)
    with plain_errors():
        return announce_change(job) if files_changed(job.files, job.path) else []


def announce_change(job):
    """Keys hold no data, so a change to it is announced by an input with a new time."""
    signal = STORE / "changed" / job.id
    signal.parent.mkdir(exist_ok=True)
    signal.touch()
    return [signal]


def audits(wildcards):
    """Training waits for them, but a new test set is no reason to train again."""
    path = planned(wildcards).path
    return [] if path.exists() or path in BEFORE_AUDITS else [job.path for job in AUDITS]


def report_inputs(wildcards):
    return [job.path for job in PLAN.reported]


def report_stamp(wildcards):
    """Changes with the config and with the code that lays results out."""
    files = [file for file in sorted((PACKAGE / "report").rglob("*.*")) if file.suffix != ".pyc"]
    return digest([CONFIG, [job.id for job in PLAN.reported], [sha256_of(f) for f in files]])


