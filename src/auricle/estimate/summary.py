"""Adding the jobs' costs up, for each experiment and for the whole config."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from auricle.config import Config
from auricle.errors import AuricleError
from auricle.estimate.bench import Bench, DoesNotFit
from auricle.estimate.costs import Cost, Costs
from auricle.estimate.sizes import NotCounted, Sizes, Source
from auricle.hardware import has_gpu_driver
from auricle.plan import Plan, make_plan
from auricle.plan.jobs import Job, digest
from auricle.plan.typed_jobs import StepJob

# On a CPU, the distinct trainings share this many seconds for one step of each, within limits.
_STEP_SECONDS, _SHORTEST_STEP, _LONGEST_STEP = 120.0, 3.0, 40.0
_BUSY = "Other programs were using the cores, so an idle machine would need fewer hours."
_ALWAYS = (
    "Hours are those of the jobs one after another. Jobs that run side by side finish sooner.",
    "Downloads, environments, checkpoints, the tables and the report are never counted.",
)


@dataclass(frozen=True)
class Total:
    """The cost of some jobs, each counted once. Gigabytes are 10⁹ bytes."""

    jobs: int
    jobs_done: int
    jobs_not_counted: int  # in whole or in part
    hours: float
    hours_left: float
    hours_by_stage: dict[str, float]
    peak_gpu_gb: float | None
    disk_gb: float
    fits: bool


@dataclass(frozen=True)
class DatasetSize:
    """A dataset's size, and where that comes from."""

    images: int | None
    source: Source


@dataclass(frozen=True)
class Remark:
    """Something that holds for several jobs, which are named by their model, tool or stage."""

    what: list[str]
    jobs: int
    why: str


@dataclass(frozen=True)
class Estimate:
    """What a config costs on this machine."""

    hardware: str
    threads: int
    why_no_gpu: str | None
    experiments: dict[str, Total]
    total: Total
    datasets: dict[str, DatasetSize]
    not_fitting: list[Remark]
    not_counted: list[Remark]
    scaled: list[Remark]
    notes: list[str]


def estimate_config(config: Config, threads: int) -> Estimate:
    """Measure what a config's jobs would take with this many threads each.

    It reads the store in the working folder and the data, and writes only temporary files.
    """
    plan = make_plan(config)
    sizes = Sizes(plan.config)
    datasets = {job.name: _dataset_size(sizes, job.name) for job in plan.stage("index")}
    with (
        TemporaryDirectory(prefix="auricle-estimate-") as scratch,
        closing(Bench(config.device, threads, Path(scratch), _step_seconds(plan))) as bench,
    ):
        costs = _costs(plan, bench, sizes)
    done, jobs = _done(plan), plan.jobs
    notes = [cost.note for cost in costs.values() if cost.note]
    if bench.rig.is_busy:
        notes.append(_BUSY)

    def remarks(why: Callable[[Cost], str | None]) -> list[Remark]:
        grouped = defaultdict(list)
        for path, cost in costs.items():
            if reason := why(cost):
                grouped[reason].append(_label(jobs[path]))
        return [Remark([*dict.fromkeys(each)], len(each), why) for why, each in grouped.items()]

    def total(paths: Iterable[Path]) -> Total:
        return _total({jobs[path]: costs[path] for path in paths}, done)

    return Estimate(
        hardware=bench.rig.description,
        threads=threads,
        why_no_gpu=None if bench.rig.is_gpu else _why_no_gpu(config),
        experiments={name: total(paths) for name, paths in _experiments(config, plan).items()},
        total=total(jobs),
        datasets=datasets,
        not_fitting=remarks(lambda cost: cost.misfit),
        not_counted=remarks(lambda cost: cost.omitted),
        scaled=remarks(lambda cost: cost.scaled and "from {} images to {}".format(*cost.scaled)),
        notes=[*_ALWAYS, *dict.fromkeys(notes)],
    )


def _costs(plan: Plan, bench: Bench, sizes: Sizes) -> dict[Path, Cost]:
    costs, found = Costs(bench, sizes, is_trial=plan.config.trial), {}
    for path, job in plan.jobs.items():
        bench.label = f"{job.stage} {job.name}"
        try:
            found[path] = costs.of(job)
        except DoesNotFit as error:
            found[path] = Cost(costs.start(job), misfit=str(error), omitted="the memory ran out")
        except NotCounted as error:
            found[path] = Cost(costs.start(job), omitted=str(error))
    return found


def _step_seconds(plan: Plan) -> float:
    settings = ({**job.settings, "seed": 0} for job in plan.jobs.values() if job.kind.trains)
    share = _STEP_SECONDS / max(1, len(set(map(digest, settings))))
    return min(_LONGEST_STEP, max(_SHORTEST_STEP, share))


def _dataset_size(sizes: Sizes, name: str) -> DatasetSize:
    census = sizes.census(name)
    return DatasetSize(round(sum(census.subjects.values())) or None, census.source)


def _experiments(config: Config, plan: Plan) -> dict[str, list[Path]]:
    """The jobs of each experiment that has any."""
    names, found = config.run or list(config.experiments), {}
    for name in names:
        try:
            alone = (
                plan if len(names) == 1 else make_plan(config.model_copy(update={"run": [name]}))
            )
        except AuricleError:  # the whole plan stands, so `only` or `skip_datasets` emptied this
            continue
        found[name] = [path for path in plan.jobs if path in alone.jobs]
    return found


def _done(plan: Plan) -> set[Path]:
    """Shards are deleted once they are joined, and are done all the same."""
    done = {path for path in plan.jobs if path.exists()}
    for path, job in reversed(plan.jobs.items()):
        if path in done:
            done.update(parent.path for parent in job.all_parents if parent.shard)
    return done


def _total(costs: Mapping[Job, Cost], done: set[Path]) -> Total:
    by_stage: dict[str, float] = defaultdict(float)
    for job, cost in costs.items():
        by_stage[job.stage] += cost.seconds / 3600
    shared = dict(cost.shared_file for cost in costs.values() if cost.shared_file)
    peaks = [cost.gpu_bytes / 1e9 for cost in costs.values() if cost.gpu_bytes is not None]
    return Total(
        jobs=len(costs),
        jobs_done=sum(job.path in done for job in costs),
        jobs_not_counted=sum(cost.omitted is not None for cost in costs.values()),
        hours=sum(by_stage.values()),
        hours_left=sum(c.seconds for job, c in costs.items() if job.path not in done) / 3600,
        hours_by_stage=dict(sorted(by_stage.items(), key=lambda pair: -pair[1])),
        peak_gpu_gb=max(peaks, default=None),
        disk_gb=(sum(cost.disk_bytes for cost in costs.values()) + sum(shared.values())) / 1e9,
        fits=not any(cost.misfit for cost in costs.values()),
    )


def _label(job: Job) -> str:
    name = job.settings.get("model") or getattr(job, "tool_name", None)
    if isinstance(job, StepJob) and job.stage in ("inpaint", "transform"):
        name = job.condition
    return f"{job.stage} {name}" if name else job.stage


def _why_no_gpu(config: Config) -> str:
    if config.device == "cpu":
        return "`device` is `cpu`"
    return "PyTorch can't use this machine's GPU" if has_gpu_driver() else "this machine has no GPU"
