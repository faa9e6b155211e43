# What each rule asks for, of this machine or of a cluster.

import os

from auricle.config import trial
from auricle.config.cluster import Cluster, load_cluster
from auricle.hardware import usable_cores

# Only an executor for a cluster has a number of jobs apart from its cores.
IS_LOCAL = workflow.resource_settings.nodes is None and not workflow.remote_exec

with plain_errors():
    CLUSTER = Cluster() if IS_LOCAL else load_cluster(ROOT)
THREADS = CLUSTER.max_threads

if IS_LOCAL and (workflow.resource_settings.cores or 0) > usable_cores():
    workflow.global_resources["_cores"] = usable_cores()  # Snakemake would believe --cores

if not IS_LOCAL and CONFIG.device != "cpu":
    # Environments are built on the login node, where conda would see no GPU and leave CUDA out.
    os.environ.setdefault("CONDA_OVERRIDE_CUDA", CLUSTER.cuda)

# PyTorch then takes large tensors from huge pages, and spends less time on page faults.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def needs(gigabytes, minutes, gpu=False):
    """For the first attempt. The second asks for twice as much, and so on."""
    minutes = min(minutes, trial.MINUTES) if CONFIG.trial else minutes
    return {
        "mem_mb": lambda wildcards, attempt: CLUSTER.memory_mb(gigabytes, attempt),
        "runtime": lambda wildcards, attempt: CLUSTER.minutes(minutes, attempt),
        **CLUSTER.placement(int(gpu and CONFIG.device != "cpu")),
    }
