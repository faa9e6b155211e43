# What each rule asks for, of this machine or of a cluster.

import os
from functools import cache

from auricle.config import trial
from auricle.config.cluster import Cluster, load_cluster
from auricle.plan.gpus import may_share_a_gpu, processes_of
from auricle.plan.scoring_groups import scoring_groups
from auricle.plan.workload import Request, training_request
from auricle.gpu import ON_CLUSTER, has_gpu_driver
from auricle.hardware import TORCH_ENVIRONMENT, asked_threads, usable_cores
from auricle.engine.preemption import resubmit_preempted_jobs
from auricle.engine.python_path import quote_python
from auricle.engine.limits import join_groups, limit_cores, name_groups

# Only an executor for a cluster has a number of jobs apart from its cores.
IS_LOCAL = workflow.resource_settings.nodes is None and not workflow.remote_exec

with plain_errors():
    CLUSTER = Cluster() if IS_LOCAL else load_cluster(ROOT)
LAST = -1  # the priority of jobs that little else waits for
# Where there is no GPU, asking for one would only keep jobs from running side by side.
USES_GPU = CONFIG.device != "cpu" and (not IS_LOCAL or has_gpu_driver())

if IS_LOCAL and (workflow.resource_settings.cores or 0) > usable_cores():
    limit_cores(workflow, usable_cores())

THREADS = min(CONFIG.threads or CLUSTER.max_threads, CLUSTER.max_threads)
if IS_LOCAL and not CONFIG.threads:
    # Snakemake sets OMP_NUM_THREADS to a job's threads. A login node's says nothing of a cluster's.
    THREADS = min(THREADS, asked_threads() or THREADS)
if IS_LOCAL and USES_GPU and not CONFIG.threads:
    # A job that took all cores would wait for every other, and leave a second GPU idle.
    limits = dict(workflow.global_resources.unwrapped_items())
    shares = int(limits.get("gpu") or 1) * CONFIG.trainings_per_gpu + 1
    THREADS = min(THREADS, max(1, (limits["_cores"] or THREADS) // shares))

os.environ.update(TORCH_ENVIRONMENT | dict(os.environ))
# A notebook names its own backend to every command, and matplotlib won't load if that is absent.
os.environ.pop("MPLBACKEND", None)
quote_python()

if workflow.remote_exec:
    os.environ[ON_CLUSTER] = "1"
elif not IS_LOCAL:
    resubmit_preempted_jobs()

GPU_LIMIT = workflow.global_resources.get("gpu").value
MOST_GPUS = max(processes_of(job, CONFIG) for job in PLAN.jobs.values())  # of one job
SHARES_GPUS = IS_LOCAL and USES_GPU and CONFIG.trainings_per_gpu > 1

if not IS_LOCAL and GPU_LIMIT == 1:

    # That is one machine's limit. Here it would leave the whole cluster one GPU job at a time.
    resource_scopes:
        gpu="local",

    if workflow.is_main_process and workflow.resource_scopes.is_local("gpu"):
        logger.warning(
            "On a cluster, gpu=1 gives each job one GPU and doesn't limit their number. To run "
            "one GPU job at a time, add --set-resource-scopes gpu=global."
        )


if USES_GPU and workflow.is_main_process and GPU_LIMIT and GPU_LIMIT < MOST_GPUS:
    # Snakemake would cut a job's request down to the limit.
    if not IS_LOCAL and workflow.resource_scopes.is_local("gpu"):
        workflow.global_resources["gpu"] = MOST_GPUS
    else:
        refuse(
            f"With `gpus_per_training`, a training takes {MOST_GPUS} GPUs, but the run may use "
            f"only {GPU_LIMIT}. Add `--resources gpu={MOST_GPUS}`, or more."
        )
if CONFIG.trainings_per_gpu > 1 and not IS_LOCAL:
    refuse(
        "`trainings_per_gpu` is for one machine, since SLURM gives each job GPUs of its own. Take "
        "it out, or run without the profile inside one allocation."
    )
if SHARES_GPUS and GPU_LIMIT:
    # Resources are whole numbers, so a part of a GPU is counted in a resource of its own.
    workflow.register_resource("gpu_shares", GPU_LIMIT * CONFIG.trainings_per_gpu)


# Members of a group must agree on their partition, which a user's settings for one rule would undo.
SET_BY_USER = set(workflow.resource_settings.overwrite_resources)
is_set_by_user = {"embed", "fuse", "score_verification"} & SET_BY_USER
GROUPS = {} if IS_LOCAL or is_set_by_user else scoring_groups(PLAN.jobs.values())
if GROUPS:
    # Each member takes the one `scoring` slot, so a group asks for one GPU and not for their sum.
    workflow.register_resource("scoring", 1)

    resource_scopes:
        scoring="local",

    name_groups(workflow, (group.name for group in GROUPS.values()), "score")


def needs(gigabytes, minutes, gpu=False):
    """For the first attempt. The second asks for twice as much, and so on."""
    return requests(lambda wildcards: Request(gigabytes, minutes)) | placement(gpu)


def training_needs(gigabytes, minutes):
    """What follows from the training's work, or these if that is unknown."""
    rate = CLUSTER.gpu_teraflops if USES_GPU else None

    @cache
    def request_of(job):
        found = None
        if job.kind.follows_recipe:
            found = training_request(job, CONFIG, threads=THREADS, gpu_teraflops=rate)
        found = found or Request(gigabytes, minutes)
        return found._replace(gigabytes=found.gigabytes * processes_of(job, CONFIG))

    def placement_of(job):
        if SHARES_GPUS and may_share_a_gpu(job, CONFIG):
            return {"gpu_shares": 1}
        return placement(processes_of(job, CONFIG))

    def resource(name):
        return lambda wildcards: placement_of(planned(wildcards)).get(name)

    asked = requests(lambda wildcards: request_of(planned(wildcards)))
    return asked | {name: resource(name) for name in placement(MOST_GPUS)}


def training_threads(wildcards):
    return max(THREADS, processes_of(planned(wildcards), CONFIG))


def scoring_needs(stage, gigabytes, minutes):
    """On a cluster, all jobs of a group run where its embedding does."""
    if not GROUPS:
        return needs(gigabytes, minutes, gpu=stage == "embed")

    def group(wildcards):
        return GROUPS[planned(wildcards).path]

    def resource(name):
        return lambda wildcards: placement(group(wildcards).embeds).get(name)

    asked = requests(lambda wildcards: Request(gigabytes, minutes), lambda w: group(w).size)
    return (
        asked
        | {name: resource(name) for name in placement(True) | placement(False)}
        | {"scoring": 1}
    )


def scoring_group():
    def group(wildcards):
        join_groups(workflow, "score", len(GROUPS))  # or each test set would be submitted alone
        return GROUPS[planned(wildcards).path].name

    return group if GROUPS else None


def requests(request_of, sharing=lambda wildcards: 1):
    def memory(wildcards, attempt):
        return CLUSTER.memory_mb(request_of(wildcards).gigabytes, attempt)

    def runtime(wildcards, attempt):
        minutes = request_of(wildcards).minutes
        minutes = min(minutes, trial.MINUTES) if CONFIG.trial else minutes
        return CLUSTER.minutes(minutes, attempt, sharing(wildcards))

    return {"mem_mb": memory, "runtime": runtime}


def placement(gpus):
    gpus = int(gpus) if USES_GPU else 0
    shares = {"gpu_shares": gpus * CONFIG.trainings_per_gpu} if SHARES_GPUS and gpus else {}
    return CLUSTER.placement(gpus) | shares
