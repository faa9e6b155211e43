# What happens before the first job of a run and after its last.

import atexit
import time

from auricle.plan.stages import STAGE_VERSIONS
from auricle.runtime.engine import attach
from auricle.runtime.failures import failures_in
from auricle.runtime.preflight import check_inputs, require_results_apart
from auricle.runtime.store import note_start

STARTED = time.time()


def check_before_work():
    due = list(workflow.dag.needrun_jobs())
    datasets = [job.wildcards.dataset for job in due if job.rule.name == "download_dataset"]
    weights = [job.params.job for job in due if job.rule.name == "download_weights"]
    jobs = [planned(job.wildcards) for job in due if job.rule.name in STAGE_VERSIONS]
    for job in [job for job in jobs if job.stage == "own_step" and not USES_CONDA]:
        if (step := job.step).env:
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
