"""The plan: a pure function from a config to its jobs. Rules only look jobs up in it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from auricle.config.experiments import Identification, Occlusion, Verification
from auricle.config.references import check_references
from auricle.config.schema import Config
from auricle.config.trial import shortened
from auricle.errors import AuricleError
from auricle.plan.identification import identification_jobs
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import RESULTS, Job, lineage
from auricle.plan.occlusion import grade_masks, occlusion_jobs
from auricle.plan.results import ExperimentJobs, OcclusionResult, Result
from auricle.plan.verification import verification_jobs


@dataclass(frozen=True)
class Plan:
    config: Config
    cells: list[Result]
    skipped: list[Result]  # left out by `skip_datasets`
    trials: list[OcclusionResult]
    extras: list[Job]

    @property
    def results(self) -> Path:
        return RESULTS / (self.config.name + self.config.trial * "-trial")

    @cached_property
    def jobs(self) -> dict[Path, Job]:
        """Every job by its place in the store, parents first."""
        scored = [cell.job for cell in self.cells] + [trial.cell.job for trial in self.trials]
        return {job.path: job for job in lineage(scored + self.extras)}

    @property
    def reported(self) -> list[Job]:
        """The jobs whose output is read for the results. Shards last only until they are joined."""
        return [job for job in self.jobs.values() if "shard" not in job.context]

    def stage(self, *stages: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.stage in stages]


def make_plan(config: Config) -> Plan:
    check_references(config)
    config = shortened(config) if config.trial else config
    jobs = ImageJobs(config)
    works = [_work(jobs, name) for name in config.run or config.experiments]

    if not any(work.cells or work.trials or work.extras for work in works):
        raise AuricleError(
            f"`only: {config.only.changed()}` fits no cell of "
            f"{', '.join(config.run or config.experiments)}. Give values from one experiment's "
            "grid, seeds and test sets, or choose other experiments with `run`."
        )

    def is_possible(job: Job) -> bool:
        return job.datasets.isdisjoint(config.skip_datasets)

    cells = [cell for work in works for cell in work.cells]
    kept = [cell for cell in cells if is_possible(cell.job)]
    extras = [job for work in works for job in work.extras if is_possible(job)]
    if not kept and not any(job.datasets for job in extras):
        raise AuricleError(
            f"`skip_datasets: {config.skip_datasets}` leaves nothing to run. "
            "Skip fewer datasets, or choose other experiments with `run`."
        )
    skipped = [cell for cell in cells if not is_possible(cell.job)]
    trials = [trial for work in works for trial in work.trials if is_possible(trial.cell.job)]
    return Plan(config, kept, skipped, trials, extras)


def _work(jobs: ImageJobs, name: str) -> ExperimentJobs:
    experiment = jobs.config.experiments[name]
    if isinstance(experiment, Identification):
        return identification_jobs(jobs, name, experiment)
    if isinstance(experiment, Verification):
        return verification_jobs(jobs, name, experiment)
    if isinstance(experiment, Occlusion):
        return occlusion_jobs(jobs, name, experiment)
    work, only = ExperimentJobs(), jobs.config.only
    for dataset in experiment.datasets:
        conditions = [
            c for c in experiment.conditions if only.takes(dataset=[dataset], condition=[c])
        ]
        tools = experiment.tools if only.takes(dataset=[dataset]) else []
        work.extras.extend(jobs.images(dataset, name) for name in conditions)
        work.extras.extend(jobs.annotations_of(name, dataset) for name in tools)
        for condition in conditions if experiment.truth else []:
            restoring = jobs.restoring(dataset, condition)
            if restoring and restoring.stage != "carry":  # which is the truth itself
                assert experiment.truth
                truth = jobs.annotations(experiment.truth, restoring.context["of"])
                work.extras.append(grade_masks(restoring, truth))
    return work
