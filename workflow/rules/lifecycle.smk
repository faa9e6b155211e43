# What happens before the first job of a run and after its last.

import atexit
import os
import shutil
import time
from collections import Counter

from auricle.plan.jobs import FEATURES
from auricle.plan.stages import STAGES
from auricle.report.output_folder import lacks_files, require_room
from auricle.store.access import close_store
from auricle.runtime.changes import describe_changes
from auricle.runtime.display import Display
from auricle.engine.reruns import attach
from auricle.store.entries import require_no_users_files
from auricle.runtime.failures import failures_in
from auricle.store.freshness import find_stale
from auricle.runtime.report_stamps import stale_views
from auricle.runtime.held_results import note_start
from auricle.store.migration import take_over_store
from auricle.runtime.preflight import check_inputs, require_results_apart, require_swept_formats
from auricle.store.projects import register
from auricle.engine.warm_starts import start_jobs_warm

STAGE_RULES = {stage.rule for stage in STAGES.values()}
STARTED = time.time()
DISPLAY = Display.current  # under `auricle run`


def stale_outputs():
    """Compare the store with the data and the config, and say what differs."""
    with plain_errors():
        take_over_store(PLAN)
        stale = find_stale(PLAN)
    is_dry = workflow.output_settings.dryrun
    if STORE.exists() and not is_dry:
        register(PLAN)
        close_store(PLAN)
    DUE.update(stale.due)
    if DISPLAY:
        DISPLAY.results = PLAN.folder
    print(describe_changes(PLAN, stale), file=sys.stdout if is_dry else sys.stderr, flush=True)
    outputs = {"tables": TABLES_FILES, "report": REPORT_FILES}
    views = [view for view in outputs if lacks_files(PLAN, view)]
    views += stale_views(PLAN)
    return [
        *stale.reasons,
        *(file for view in views for file in outputs[view] if os.path.exists(file)),
    ]


def check_before_work():
    due = list(workflow.dag.needrun_jobs())
    datasets = [job.wildcards.dataset for job in due if job.rule.name == "download_dataset"]
    weights = [job.params.job for job in due if job.rule.name == "download_weights"]
    jobs = [planned(job.wildcards) for job in due if job.rule.name in STAGE_RULES]
    for job in [job for job in jobs if job.stage == "own_step" and not USES_CONDA]:
        if (step := job.step).env:
            logger.warning(f"Without --sdm conda, {step.step} runs here and not in {step.env}.")
    with plain_errors():
        require_results_apart(CONFIG, [job.name for job in PLAN.stage("index")])
        require_room(PLAN, {job.rule.name for job in due} & {"tables", "report"})
        require_no_users_files(job.path for job in jobs)
        check_inputs(CONFIG, datasets, weights, [] if USES_CONDA else jobs)
    with plain_errors():
        check_gpu(due)
        is_on_cpu = IS_LOCAL and (GPU_OBSTACLES or not USES_GPU)
        if is_on_cpu and any(job.kind.follows_recipe for job in jobs):
            require_swept_formats(CONFIG)
    note_start(PLAN)
    register(PLAN)
    atexit.register(shutil.rmtree, FEATURES.absolute(), ignore_errors=True)
    with plain_errors():
        start_jobs_warm()
    if DISPLAY:
        counts = Counter(job.rule.name for job in due if not job.is_norun)
        rules = Counter({each.name: counts[each.name] for each in workflow.rules})
        DISPLAY.start(+rules, Path(f"results/logs/{PLAN.folder.name}.log"), 1 if IS_LOCAL else 30)


def announce_results():
    done = {job.rule.name for job in workflow.dag.jobs}
    if DISPLAY:
        DISPLAY.succeeded = True
        DISPLAY.results = PLAN.folder if "tables" in done else None
    # At exit, so that it comes after Snakemake's own last lines.
    if "report" in done:
        atexit.register(print, f"Report: {PLAN.folder / 'report.html'}")
    elif "tables" in done:
        atexit.register(print, f"Tables: {PLAN.folder / 'tables'}")
    repeat_gpu_notice()


def explain_failures():
    logs = [Path(file) for job in workflow.dag.needrun_jobs() for file in job.log]
    failures = failures_in(logs, STARTED)
    if DISPLAY:
        DISPLAY.is_explained = bool(failures) and all(each.has_cause for each in failures)
    for failure in reversed(failures):
        atexit.register(print, f"\n{failure.message}", file=sys.stderr)
    repeat_gpu_notice()
    if failures and all(failure.is_mistake for failure in failures):
        sys.exit(2)
