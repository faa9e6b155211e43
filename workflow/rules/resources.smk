# What each rule asks for, of this machine or of a cluster.

import os

from auricle.config import trial
from auricle.config.cluster import Cluster, load_cluster
from auricle.hardware import TORCH_ENVIRONMENT, has_gpu_driver, usable_cores

# Only an executor for a cluster has a number of jobs apart from its cores.
IS_LOCAL = workflow.resource_settings.nodes is None and not workflow.remote_exec

with plain_errors():
    CLUSTER = Cluster() if IS_LOCAL else load_cluster(ROOT)
LAST = -1  # the priority of jobs that little else waits for
# Where there is no GPU, asking for one would only keep jobs from running side by side.
USES_GPU = CONFIG.device != "cpu" and (not IS_LOCAL or has_gpu_driver())

if IS_LOCAL and (workflow.resource_settings.cores or 0) > usable_cores():
    workflow.global_resources["_cores"] = usable_cores()  # Snakemake would believe --cores

THREADS = min(CONFIG.threads or CLUSTER.max_threads, CLUSTER.max_threads)
if IS_LOCAL and USES_GPU and not CONFIG.threads:
    # A job that took all cores would wait for every other, and leave a second GPU idle.
    limits = dict(workflow.global_resources.unwrapped_items())
    shares = int(limits.get("gpu") or 1) + 1
    THREADS = min(THREADS, max(1, (limits["_cores"] or THREADS) // shares))

if not IS_LOCAL and USES_GPU:
    # Environments are built on the login node, where conda would see no GPU and leave CUDA out.
    os.environ.setdefault("CONDA_OVERRIDE_CUDA", CLUSTER.cuda)

os.environ.update(TORCH_ENVIRONMENT | dict(os.environ))


def needs(gigabytes, minutes, gpu=False):
    """For the first attempt. The second asks for twice as much, and so on."""
    minutes = min(minutes, trial.MINUTES) if CONFIG.trial else minutes
    return {
        "mem_mb": lambda wildcards, attempt: CLUSTER.memory_mb(gigabytes, attempt),
        "runtime": lambda wildcards, attempt: CLUSTER.minutes(minutes, attempt),
        **CLUSTER.placement(int(gpu and USES_GPU)),
    }
