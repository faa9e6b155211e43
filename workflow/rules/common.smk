# The plan, and the helpers through which rules look their jobs up in it.

import atexit
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

ROOT = Path(workflow.basedir)
STARTED = time.time()

# Scripts inherit this path, so no environment needs auricle installed.
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from auricle.plan import make_plan
from auricle.config import parse_config
from auricle.plan.jobs import STAGE_VERSIONS, STORE, digest, lineage
from auricle.config.yaml_files import read_yaml
from auricle.data.download.fetching import is_in_place
from auricle.data.layouts.listing import root_of, sources_changed
from auricle.data.watching import files_changed
from auricle.errors import AuricleError
from auricle.runtime.failures import failures_in
from auricle.files import sha256_of
from auricle.runtime.preflight import check_inputs, require_results_apart
from auricle.runtime.store import note_start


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
PACKAGE = Path(sys.modules["auricle"].__file__).parent
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


wildcard_constraints:
    job="[^/]+",
    dataset="[^/]+",


def stored(stage):
    return directory(f"{STORE}/{stage}/{{job}}")


def log_of(stage):
    return f"results/logs/{stage}/{{job}}.log"


def job_of(stage):
    def job(wildcards):
        if (path := STORE / stage / wildcards.job) not in PLAN.jobs:
            with plain_errors():
                raise AuricleError(
                    f"The config has no job {path}. A cluster's jobs read it anew, so leave it as "
                    "it is during a run, or start the run again."
                )
        return PLAN.jobs[path]

    return job


def parents_of(stage):
    return lambda wildcards: [parent.path for parent in job_of(stage)(wildcards).all_parents]


def environment_of(stage):
    """ultralytics, LaMa and users' steps may each have an environment of their own."""

    def environment(wildcards):
        job = job_of(stage)(wildcards)
        if own := getattr(job.context.get("step"), "env", None):
            return str(own.expanduser().absolute())
        return network_environment(job.library or "torch")

    return environment


def download_of(dataset):
    """The download that a dataset is waiting for, if any."""
    if CONFIG.datasets[dataset].layout == "synthetic" or is_in_place(CONFIG.location(dataset)):
        return []
    return [f"{STORE}/downloads/{dataset}.json"]


def data_of_index(wildcards):
    job = job_of("index")(wildcards)
    location, record = job.context["location"], job.path / "sources.json"
    if job.parents or not is_in_place(location):
        return download_of(job.context["dataset"])
    with plain_errors():
        has_changed = record.exists() and sources_changed(root_of(location), record)
    return announce_change(job) if has_changed else []


def changes_to_watched(wildcards):
    job = job_of("watch")(wildcards)
    with plain_errors():
        return announce_change(job) if files_changed(job.context["files"], job.path) else []


def announce_change(job):
    """Keys hold no data, so a change to it is announced by an input with a new time."""
    signal = STORE / "changed" / job.id
    signal.parent.mkdir(exist_ok=True)
    signal.touch()
    return [signal]


def audits(wildcards):
    """Training waits for them, but a new test set is no reason to train again."""
    path = job_of("learn")(wildcards).path
    return [] if path.exists() or path in BEFORE_AUDITS else [job.path for job in AUDITS]


def report_inputs(wildcards):
    return [job.path for job in PLAN.reported]


def report_stamp(wildcards):
    """Changes with the config and with the code that lays results out."""
    files = [file for file in sorted((PACKAGE / "report").rglob("*.*")) if file.suffix != ".pyc"]
    return digest([CONFIG, [job.id for job in PLAN.reported], [sha256_of(f) for f in files]])


def check_before_work():
    due = list(workflow.dag.needrun_jobs())
    datasets = [job.wildcards.dataset for job in due if job.rule.name == "download_dataset"]
    weights = [job.params.job for job in due if job.rule.name == "download_weights"]
    jobs = [job_of(job.rule.name)(job.wildcards) for job in due if job.rule.name in STAGE_VERSIONS]
    for job in [job for job in jobs if job.stage == "own_step" and not USES_CONDA]:
        if (step := job.context["step"]).env:
            logger.warning(f"Without --sdm conda, {step.step} runs here and not in {step.env}.")
    with plain_errors():
        require_results_apart(CONFIG, [job.name for job in PLAN.stage("index")])
        check_inputs(CONFIG, datasets, weights, [] if USES_CONDA else jobs)
    for job in [job for job in jobs if job.stage == "index" and job.path.exists()]:
        logger.warning(
            f"The files of '{job.name}' are read anew; all that rests on them is replaced."
        )
    with plain_errors():
        check_gpu(due)
    note_start(PLAN)


def announce_results():
    done = {job.rule.name for job in workflow.dag.jobs}
    # At exit, so that it comes after Snakemake's own last lines.
    if "report" in done:
        atexit.register(print, f"Report: {PLAN.results / 'report.html'}")
    elif "tables" in done:
        atexit.register(print, f"Tables: {PLAN.results / 'tables'}")
    repeat_gpu_notice()


def explain_failures():
    logs = [Path(file) for job in workflow.dag.needrun_jobs() for file in job.log]
    failures = failures_in(logs, STARTED)
    for failure in reversed(failures):
        atexit.register(print, f"\n{failure.message}", file=sys.stderr)
    repeat_gpu_notice()
    if failures and all(failure.is_mistake for failure in failures):
        sys.exit(2)
