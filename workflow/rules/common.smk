# The plan, and the helpers through which rules look their jobs up in it.

import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

# A checkout runs its own source. Scripts inherit the path, so no environment needs it installed.
if (source := Path(str(workflow.current_basedir)).parents[1] / "src").is_dir():
    sys.path.insert(0, str(source))

from auricle.engine.planning_speed import quicken_planning

quicken_planning()

from auricle.config import parse_config
from auricle.errors import AuricleError
from auricle.files import is_in_place
from auricle.plan import make_plan
from auricle.plan.jobs import STORE, lineage
from auricle.runtime.config_files import config_of
from auricle.runtime.held_results import as_started, with_held_results
from auricle.runtime.installation import PACKAGE, workflow_folder


def refuse(message):
    print(f"\nError: {message}\n", file=sys.stderr)
    sys.exit(2)


@contextmanager
def plain_errors():
    try:
        yield
    except AuricleError as error:
        refuse(error)


with plain_errors():
    PLAN = make_plan(parse_config(config_of(workflow, config)))
    PLAN = with_held_results(PLAN) if workflow.is_main_process else as_started(PLAN)
CONFIG = PLAN.config
AUDITS = PLAN.stage("audit")
BEFORE_AUDITS = {job.path for job in lineage(AUDITS)}  # an inpainter's recogniser can be among them
JOBS = {job.id: job for job in PLAN.jobs.values()}
ROOT = workflow_folder()
DUE = set()  # the jobs that are missing or out of date, once a run has looked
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


def parents(*roles):
    """The outputs of a job's parents in these roles. A job that has none there gets no file.

    A script reads each input of its rule but `waits_for` and `audits`, which only have to be done.
    """
    return lambda wildcards: [path for role in roles for path in planned(wildcards).inputs(role)]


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
    return job.inputs("images") or download_of(job.dataset)


def audits(wildcards):
    """Training waits for them, but a new test set is no reason to train again."""
    path = planned(wildcards).path
    is_fresh = path.exists() and path not in DUE
    return [] if is_fresh or path in BEFORE_AUDITS else [job.path for job in AUDITS]


def report_inputs(wildcards):
    return [job.path for job in PLAN.reported]
