"""The plan: a pure function from a config to its jobs. Rules only look jobs up in it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from auricle.config.identification_jobs import Cell, gradcam_jobs, identification_cells, timing_jobs
from auricle.config.jobs import RESULTS, Job
from auricle.config.references import check_references
from auricle.config.schema import Config
from auricle.errors import AuricleError


@dataclass(frozen=True)
class Plan:
    config: Config
    cells: list[Cell]
    skipped: list[Cell]  # left out by `skip_datasets`
    exhibits: list[Job]  # what the report shows besides the cells' metrics

    @property
    def results(self) -> Path:
        return RESULTS / self.config.name

    @cached_property
    def jobs(self) -> dict[Path, Job]:
        """Every job by its place in the store, parents first."""
        ends = [cell.job for cell in self.cells] + self.exhibits
        return {job.path: job for end in ends for job in end.lineage()}

    @property
    def reported(self) -> list[Job]:
        """The jobs whose output is read for the results. Shards last only until they are joined."""
        return [job for job in self.jobs.values() if "shard" not in job.context]

    def stage(self, stage: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.stage == stage]


def make_plan(config: Config) -> Plan:
    check_references(config)

    def is_possible(job: Job) -> bool:
        needed = {step.context["dataset"] for step in job.lineage() if step.stage == "index"}
        return needed.isdisjoint(config.skip_datasets)

    cells: list[Cell] = []
    exhibits: list[Job] = []
    for name in config.run or config.experiments:
        cells += identification_cells(config, name)
        exhibits += gradcam_jobs(config, name) + timing_jobs(config, name)
    kept = [cell for cell in cells if is_possible(cell.job)]
    if not kept:
        raise AuricleError(
            f"`skip_datasets: {config.skip_datasets}` leaves nothing to run. "
            "Skip fewer datasets, or choose other experiments with `run`."
        )
    skipped = [cell for cell in cells if not is_possible(cell.job)]
    return Plan(config, kept, skipped, list(filter(is_possible, exhibits)))
