"""What every workflow script does around its call to the library: log, write whole, keep notes."""

import atexit
import gc
import logging
import os
import platform
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from auricle import __version__, user_code
from auricle.config import Config
from auricle.errors import AuricleError, advice_on
from auricle.files import atomic, read_json, sha256_of, write_json
from auricle.gpu import ON_CLUSTER, is_given_a_gpu
from auricle.gpu_claims import Claim, claim_share, claim_whole, visible_gpus
from auricle.hardware import TF32, describe_device, processor_name, take_device
from auricle.plan.gpus import may_share_a_gpu, processes_of
from auricle.plan.jobs import KEPT, Job, digest, lineage, plain
from auricle.plug_ins import as_users_mistake
from auricle.runtime.job_log import start_log
from auricle.store import model_cache
from auricle.store.access import as_private_as_its_inputs
from auricle.store.content_ids import content_id
from auricle.store.freshness import changed_meanwhile, input_digests, source_changes
from auricle.store.records import NOTES, Record, require_whole
from auricle.store.watching import checksum

if TYPE_CHECKING:
    import torch

    from auricle.training.checkpoint import Checkpoint

log = logging.getLogger("auricle")

_NOTED_LIBRARIES = (
    *("numpy", "pandas", "PIL", "cv2"),
    *("torch", "timm", "transformers", "ultralytics", "diffusers"),
)


@dataclass
class Run:
    """A job in progress. What it writes to `out` enters the store when it succeeds."""

    job: Job
    out: Path
    snakemake: Any
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    taken: Record | None = None  # of what `once` put into `out`
    claim: Claim | None = None  # the GPUs that it holds
    processes: int = 1  # that have trained

    @cached_property
    def device(self) -> "torch.device":
        config, threads = self.snakemake.params.config, self.snakemake.threads
        asked = os.environ.get(ON_CLUSTER) and self.snakemake.resources.get("gpu")
        is_given = bool(asked) or is_given_a_gpu()
        self.claim = self.claim or self._claimed(1)
        gpu = self.claim.gpus[0] if self.claim else None
        device = take_device(config.device, threads, gpu=gpu, is_given=is_given)
        if self.claim and self.claim.share < 1 and device.type == "cuda":
            import torch

            # Or cuDNN's trials and torch's cache would take the memory of the other trainings.
            torch.cuda.set_per_process_memory_fraction(self.claim.share, device)
        _compile_if_trial(self.job, config)
        return device

    def _claimed(self, count: int) -> Claim | None:
        """Claim GPUs, before anything computes on one. None if the job has to do without."""
        config, job = self.snakemake.params.config, self.job
        if config.device == "cpu" or not (gpus := visible_gpus()):
            return None
        if not may_share_a_gpu(job, config):
            return claim_whole(gpus, count)
        from auricle.training.memory import training_bytes

        weights = job.optional_input("weights")
        needed = training_bytes(job.settings["model"], job.settings["recipe"], weights)
        claim = claim_share(gpus, config.trainings_per_gpu, needed)
        log.info("Taking %.0f%% of a GPU, for about %.1f GB", 100 * claim.share, needed / 1e9)
        return claim

    def jobs_at(self, named_input: Iterable[str]) -> list[Job]:
        """The plan's jobs behind an input, for a script that needs more than their folders."""
        parents = {str(parent.path): parent for parent in self.job.all_parents}
        return [parents[path] for path in named_input]

    @cached_property
    def content_id(self) -> str:
        return content_id(self.job)

    @property
    def checkpoint(self) -> "Checkpoint":
        from auricle.training.checkpoint import Checkpoint

        seconds = 60 * self.snakemake.params.config.checkpoint_minutes
        watched = [checksum(job.path) for job in lineage([self.job]) if job.stage == "watch"]
        earlier = Checkpoint(self.job.checkpoint, digest([self.job.key, watched]))
        return Checkpoint(
            model_cache.checkpoint_of(self.content_id), self.content_id, seconds, earlier
        )

    def once(self, make: Callable[[Path], object]) -> None:
        """Put the job's result into `out`. `make` writes it to the folder that it is given, unless
        a job with the same content id has done so before."""

        def made(folder: Path) -> dict[str, Any]:
            _load_users_code(self.job)
            make(folder)
            return self.measured()

        model_cache.note_content_id(self.job, self.content_id)
        if (KEPT / self.content_id).exists():
            log.info("Taking %s, which was made from the same inputs", KEPT / self.content_id)
        self.taken = record = model_cache.made_once(self.content_id, made)
        model_cache.link_files(KEPT / self.content_id, record.files, self.out)
        model_cache.checkpoint_of(self.content_id).unlink(missing_ok=True)

    def train_once(self, fit: Callable[..., object]) -> None:
        """As `once`, for `fit(out=, device=, checkpoint=)`, which may run in several processes."""
        self.once(partial(self._train, partial(fit, checkpoint=self.checkpoint)))

    def _train(self, fit: Callable[..., object], out: Path) -> None:
        config = self.snakemake.params.config
        self.processes = processes_of(self.job, config)
        if self.processes == 1:
            fit(out=out, device=self.device)
            return
        from auricle.runtime.processes import in_processes

        self.claim = self._claimed(self.processes)
        gpus = self.claim.gpus if self.claim else []
        # Taking the CPU stops a job that must have a GPU. A GPU is left to the training's own
        # process, since exclusive mode admits only one.
        log.info("Training in %d processes, on %s", self.processes, "GPUs" if gpus else self.device)
        prepare = partial(_prepare_process, self.job, config, Path(self.snakemake.log[0]))
        threads = self.snakemake.threads
        in_processes(fit, out, self.processes, threads=threads, gpus=gpus, prepare=prepare)

    def measured(self) -> dict[str, Any]:
        """When, where and with what the job has run so far."""
        has_computed = "device" in vars(self) or self.processes > 1
        is_on_gpu = has_computed and self.device.type == "cuda"
        return {
            "started": self.started.isoformat(timespec="seconds"),
            "seconds": round((datetime.now(UTC) - self.started).total_seconds(), 1),
            "hardware": describe_device(self.device) if has_computed else processor_name(),
            **({"processes": self.processes} if self.processes > 1 else {}),
            **({"tf32": TF32} if is_on_gpu else {}),
            "versions": _versions(),
            "code": code_checksum(),
        }


@contextmanager
def logged(snakemake: Any, label: str) -> Iterator[None]:
    """Log to the rule's file and the console. A user's mistake ends the job with no traceback."""
    start_log(Path(snakemake.log[0]), label)
    # Loading the model libraries makes a million objects, and sweeping them takes seconds a job.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        yield
    except AuricleError as error:
        log.error("Error: %s", error)
        sys.exit(2)
    except Exception as error:
        if advice := advice_on(error):
            log.critical("Error: %s", advice)
        else:
            log.exception("The job failed")
        sys.exit(1)


@contextmanager
def running(snakemake: Any) -> Iterator[tuple[Job, Run]]:
    """Run a script's job: check what it reads, and publish its output with its record."""
    job: Job = snakemake.params.job
    # A job that outlived its Snakemake may still be at work on the same folder.
    with (
        logged(snakemake, f"{job.stage} {job.name}"),
        model_cache.lock(job.id),
        atomic(job.path) as out,
    ):
        for parent in job.all_parents:
            if parent.stage != "own_step":
                require_whole(parent.path)
        read = input_digests(job)
        out.mkdir()
        run = Run(job, out, snakemake)
        with as_private_as_its_inputs(job, out):
            yield job, run
        if input_digests(job) != read:
            raise changed_meanwhile("Another run has changed what this job read.")
        _require_unchanged(_sources_read_by(job))
        record = Record.of(out, read, run.taken.files if run.taken else {})
        notes = {
            "stage": job.stage,
            "stage_version": job.kind.version,
            "settings": plain(job.settings),
            "parents": {role: [p.id for p in jobs] for role, jobs in job.stored_parents.items()},
            "digest": record.digest,
            **run.measured(),
            **(run.taken.notes | {"content_id": run.content_id} if run.taken else {}),
            # They are deleted once joined, and did the real work.
            "shards": [read_json(shard / NOTES) for shard in job.inputs("shards")],
        }
        write_json(out / NOTES, notes)
        Record.of(out, read, record.files).write(out)
    job.checkpoint.unlink(missing_ok=True)


def _prepare_process(job: Job, config: Config, log_file: Path, number: int) -> None:
    """Set one of a training's processes up as the job's own is. Only the first writes the log."""
    if number == 0:
        start_log(log_file, f"{job.stage} {job.name}")
    _load_users_code(job)
    _compile_if_trial(job, config)


def _compile_if_trial(job: Job, config: Config) -> None:
    if config.trial and job.kind.follows_recipe:
        from auricle.training.compiling import compile_short_trainings

        compile_short_trainings()


def _sources_read_by(job: Job) -> list[Job]:
    """The `index` and `watch` jobs of the user's files that a job opens itself."""
    if job.stage in ("decode", "adopt_annotations"):
        return [each for each in lineage([job]) if each.stage == "index"] + job.parents_as("files")
    if job.stage == "take_back":
        return job.parents_as("answers")[0].parents_as("handover")[0].parents_as("code")
    # A network's job reads the code of the model that it loads.
    loaded = job.parents_as("model") + job.parents_as("fitted")
    models = [training for each in loaded for training in each.trainings]
    return job.parents_as("files") + [code for model in models for code in model.parents_as("code")]


def _load_users_code(job: Job) -> None:
    """Before a training, so that the user may edit the code while it lasts."""
    for code in job.parents_as("code"):
        with as_users_mistake():
            user_code.find(code.name)
    _require_unchanged(job.parents_as("code"))


def _require_unchanged(sources: list[Job]) -> None:
    for source in sources:
        if changes := source_changes(source, only_recorded=True):
            raise changed_meanwhile(changes)


@cache
def code_checksum() -> str:
    """The version with a checksum of the source, which tells edited copies apart."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return f"{__version__}+{digest([sha256_of(file) for file in files])[:8]}"


def _versions() -> dict[str, str]:
    loaded = {name: sys.modules[name] for name in _NOTED_LIBRARIES if name in sys.modules}
    libraries = {name: str(module.__version__) for name, module in loaded.items()}
    return {"auricle": __version__, "python": platform.python_version(), **libraries}
