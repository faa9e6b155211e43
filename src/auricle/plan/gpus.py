"""How many GPUs a training takes, and which trainings may share one."""

import math
from collections.abc import Iterable

from auricle.config.recipes import Optimization
from auricle.config.schema import Config
from auricle.errors import AuricleError
from auricle.plan.jobs import Job


def processes_of(job: Job, config: Config) -> int:
    """The processes that share out a job's accumulated batches. Each takes a GPU."""
    optimization = _optimization(job)
    return math.gcd(config.gpus_per_training, optimization.accumulate) if optimization else 1


def may_share_a_gpu(job: Job, config: Config) -> bool:
    """Whether other trainings may run on this job's GPU, if their memory fits."""
    is_alone = config.trainings_per_gpu == 1 or processes_of(job, config) > 1
    return job.kind.follows_recipe and not is_alone


def require_use_of_gpus(jobs: Iterable[Job], config: Config) -> None:
    """Refuse a `gpus_per_training` that would give no training a second GPU."""
    wanted = config.gpus_per_training
    if wanted > 1 and all(processes_of(job, config) == 1 for job in jobs):
        raise AuricleError(
            f"`gpus_per_training: {wanted}` would leave every training on one GPU, since GPUs "
            "share out the batches that a step accumulates. For two GPUs, halve the recipe's "
            f"`batch_size` and double its `accumulate`. In general, make `accumulate` a multiple "
            f"of {wanted}, or take `gpus_per_training` out."
        )


def _optimization(job: Job) -> Optimization | None:
    """The settings of the training loop, if the job runs it."""
    if job.kind.follows_recipe:
        recipe = job.settings["recipe"]
        return recipe if recipe.trains else None
    return getattr(job.operation, "training", None) if job.kind.trains else None
