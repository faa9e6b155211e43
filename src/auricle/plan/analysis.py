"""The jobs of a verification experiment's further protocols, and of its cross-validation."""

from collections.abc import Sequence
from dataclasses import replace

from auricle.config.datasets import fold_reference, split_reference
from auricle.config.experiments import EXTERNAL
from auricle.config.studies import Verification
from auricle.plan import sources
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job, Parents
from auricle.plan.results import Result

_PROTOCOLS = ("search", "pairs", "fairness", "errors", "write")


def analysis(jobs: ImageJobs, experiment: Verification, result: Result) -> Job | None:
    """The job that runs the experiment's further protocols on a result's embeddings, if any."""
    settings = {name: value for name in _PROTOCOLS if (value := getattr(experiment, name))}
    if not settings.keys() - {"write"} and "scores" not in experiment.write:
        return None
    scored, dataset = result.job, split_reference(result.dataset)[0]
    parents: Parents = {role: scored.parents[role] for role in ("embeddings", "members")}
    parents["calibration"] = scored.parents.get("calibration", scored)
    columns = [each.column for each in experiment.pairs.values()]
    columns += experiment.fairness.columns if experiment.fairness else []
    if experiment.sides and (result.protocol == "ear" or "side" in columns):
        parents["sides"] = jobs.annotations_of(experiment.sides, dataset)
    files = [each.file for each in [*experiment.pairs.values(), experiment.search] if each]
    parents |= sources.protocol_files(jobs.config, dataset, files)
    parents["index"] = sources.index(jobs.config, dataset)
    return Job("analyse", scored.name, {"protocol": result.protocol, **settings}, parents)


def folds_of(experiment: Verification) -> list[Verification]:
    """For each fold, the experiment that tests it and trains on the others."""
    assert experiment.folds is not None
    (whole,), count = experiment.train, experiment.folds
    return [
        experiment.model_copy(
            update={
                "folds": None,
                "train": [fold_reference(whole, number, count, tested=False)],
                "test": [fold_reference(whole, number, count, tested=True)],
            }
        )
        for number in range(count)
    ]


def pooled(whole: str, folds: Sequence[Result]) -> Result:
    """One system's result over all folds."""
    scored = [fold.job for fold in folds]
    job = Job("pool", f"{scored[0].name}-and-{len(folds) - 1}-more", parents={"folds": scored})
    trained = EXTERNAL if folds[0].train_dataset == EXTERNAL else whole
    mean = replace(folds[0], train_dataset=trained, dataset=whole, job=job, folds=len(folds))
    return replace(mean, networks=(), checks=(), analysis=None)
