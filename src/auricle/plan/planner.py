"""The plan: a pure function from a config to its jobs. Rules only look jobs up in it."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from auricle.config.idle_settings import require_settings_to_apply
from auricle.config.references import check_references
from auricle.config.schema import Config
from auricle.config.trial import shortened
from auricle.errors import AuricleError
from auricle.plan.costs import cost_job
from auricle.plan.explanations import explanation_jobs
from auricle.plan.gpus import require_use_of_gpus
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import RESULTS, Job, lineage
from auricle.plan.near_duplicates import rescore_jobs
from auricle.plan.results import ExperimentJobs, OcclusionResult, Result

J = TypeVar("J", bound=Job)


@dataclass(frozen=True)
class Plan:
    """All that a config asks for: its results, and the jobs that they rest on."""

    config: Config
    results: list[Result]
    skipped: list[Result]  # left out by `skip_datasets`
    occlusion_results: list[OcclusionResult]
    extras: list[Job]
    validations: list[Result]
    experiments: list[str]
    # These two are of a narrow run, which also shows what the store holds of the config's others.
    held: frozenset[Path] = frozenset()  # the jobs that only those results need
    unselected: int = 0  # the results that are neither selected nor held

    @property
    def folder(self) -> Path:
        """Where its tables and its page go."""
        return RESULTS / (f"{self.config.name}-trial" if self.config.trial else self.config.name)

    @cached_property
    def jobs(self) -> dict[Path, Job]:
        """Every job by its place in the store, parents first."""
        results = self.all_results
        scored = [job for result in results for job in (result.job, *result.checks)]
        scored += filter(None, (result.analysis for result in results))
        last = [*self.rescorings.values(), *self.explanations.values(), *filter(None, [self.cost])]
        return {job.path: job for job in lineage([*scored, *self.extras, *last])}

    @property
    def tested(self) -> list[Result]:
        """The results on test sets, with the occlusion benchmark's."""
        return self.results + [variant.result for variant in self.occlusion_results]

    @property
    def all_results(self) -> list[Result]:
        return self.tested + self.validations

    @cached_property
    def swept(self) -> list[str]:
        """The settings that its results name. Each is a column of their tables."""
        return list(dict.fromkeys(key for result in self.all_results for key in result.settings))

    @cached_property
    def cost(self) -> Job | None:
        """The job that measures the tested networks' size and speed, if there are any."""
        return cost_job(self.results)

    @cached_property
    def rescorings(self) -> dict[str, Job]:
        """By experiment, the job that scores its results again without near-duplicates."""
        return rescore_jobs(self.config, self.tested)

    @cached_property
    def explanations(self) -> dict[Path, Job]:
        """By the folder of an `analyse` job, the job that explains its worst pairs."""
        return explanation_jobs(self.results, self.rescorings)

    @property
    def reported(self) -> list[Job]:
        """The jobs whose output is read for the results. Shards last only until they are joined."""
        return [job for job in self.jobs.values() if not job.shard]

    def stage(self, *stages: str) -> list[Job]:
        """The jobs of these stages."""
        return [job for job in self.jobs.values() if job.stage in stages]

    def of_type(self, kind: type[J], *stages: str) -> list[J]:
        """The jobs of one class, and of these stages if any are given."""
        jobs = self.stage(*stages) if stages else self.jobs.values()
        return [job for job in jobs if isinstance(job, kind)]


def make_plan(config: Config, *, to_run: bool = True) -> Plan:
    """Check a config, and plan the experiments that it selects.

    A plan that only finds stored results is not `to_run`, and may have settings that do nothing.
    """
    check_references(config)
    if to_run:
        require_settings_to_apply(config)
    config = shortened(config) if config.trial else config
    jobs = ImageJobs(config)
    names = config.run or list(config.experiments)
    planned = [experiment_jobs(jobs, name) for name in names]

    if not any(
        each.results or each.occlusion_results or each.extras or each.validations
        for each in planned
    ):
        raise AuricleError(
            f"`only: {config.only.changed()}` fits no cell of "
            f"{', '.join(names)}. Give values from one experiment's "
            "grid, seeds and test sets, or choose other experiments with `run`."
        )

    def is_possible(job: Job) -> bool:
        return job.datasets.isdisjoint(config.skip_datasets)

    results = [result for each in planned for result in each.results]
    kept = [result for result in results if is_possible(result.job)]
    extras = [job for each in planned for job in each.extras if is_possible(job)]
    validations = [v for each in planned for v in each.validations if is_possible(v.job)]
    emptied = {result.experiment for result in results} - {result.experiment for result in kept}
    validations = [each for each in validations if each.experiment not in emptied]
    if not kept and not validations and not any(job.datasets for job in extras):
        raise AuricleError(
            f"`skip_datasets: {config.skip_datasets}` leaves nothing to run. "
            "Skip fewer datasets, or choose other experiments with `run`."
        )
    skipped = [result for result in results if not is_possible(result.job)]
    trials = [
        trial
        for each in planned
        for trial in each.occlusion_results
        if is_possible(trial.result.job)
    ]
    plan = Plan(config, kept, skipped, trials, extras, validations, names)
    if to_run:
        require_use_of_gpus(plan.jobs.values(), config)
    return plan


def experiment_jobs(jobs: ImageJobs, name: str) -> ExperimentJobs:
    """A study's jobs are planned by `<study>_jobs`, in the module of its name beside this one."""
    experiment = jobs.config.experiments[name]
    module = import_module(f"{__package__}.{experiment.study}")
    return getattr(module, f"{experiment.study}_jobs")(jobs, name, experiment)
