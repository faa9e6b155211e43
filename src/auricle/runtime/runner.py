"""What every workflow script does around its call to the library: log, write whole, keep notes."""

import atexit
import gc
import logging
import os
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from auricle import __version__
from auricle.data.watching import checksum
from auricle.errors import AuricleError, advice_on
from auricle.files import atomic, read_json, sha256_of, write_json
from auricle.gpu import ON_CLUSTER, is_given_a_gpu
from auricle.hardware import describe_device, processor_name, take_device
from auricle.plan.jobs import Job, digest, lineage, plain
from auricle.plan.stages import STAGE_VERSIONS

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

    @cached_property
    def device(self) -> "torch.device":
        config, threads = self.snakemake.params.config, self.snakemake.threads
        asked = os.environ.get(ON_CLUSTER) and self.snakemake.resources.get("gpu")
        is_given = bool(asked) or is_given_a_gpu()
        device = take_device(config.device, threads, alone=True, is_given=is_given)
        if config.trial and self.job.stage in ("learn", "identify"):
            from auricle.training.compiling import compile_short_trainings

            compile_short_trainings()
        return device

    @property
    def checkpoint(self) -> "Checkpoint":
        from auricle.training.checkpoint import Checkpoint

        minutes = self.snakemake.params.config.checkpoint_minutes
        watched = [checksum(job.path) for job in lineage([self.job]) if job.stage == "watch"]
        return Checkpoint(self.job.checkpoint, digest([self.job.key, watched]), minutes * 60)


@contextmanager
def logged(snakemake: Any, label: str) -> Iterator[None]:
    """Log to the rule's file and the console. A user's mistake ends the job with no traceback."""
    console = logging.StreamHandler()
    console.setFormatter(logging.Formatter(f"[{label}] %(message)s"))
    file = logging.FileHandler(snakemake.log[0], encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.handlers = [console, file]
    log.setLevel(logging.INFO)
    log.propagate = False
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
    job: Job = snakemake.params.job
    started, clock = datetime.now(UTC), time.perf_counter()
    with logged(snakemake, f"{job.stage} {job.name}"), atomic(job.path) as out:
        out.mkdir()
        run = Run(job, out, snakemake)
        yield job, run
        notes = {
            "stage": job.stage,
            "stage_version": STAGE_VERSIONS[job.stage],
            "settings": plain(job.settings),
            "parents": {role: [p.id for p in jobs] for role, jobs in job.stored_parents.items()},
            "started": started.isoformat(timespec="seconds"),
            "seconds": round(time.perf_counter() - clock, 1),
            "hardware": describe_device(run.device) if "device" in vars(run) else processor_name(),
            "versions": _versions(),
            "code": _code(),
            # They are deleted once joined, and did the real work.
            "shards": [read_json(shard / "job.json") for shard in job.inputs("shards")],
        }
        write_json(out / "job.json", notes)
    job.checkpoint.unlink(missing_ok=True)


def _code() -> str:
    """The version with a checksum of the source, which tells edited copies apart."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return f"{__version__}+{digest([sha256_of(file) for file in files])[:8]}"


def _versions() -> dict[str, str]:
    loaded = {name: sys.modules[name] for name in _NOTED_LIBRARIES if name in sys.modules}
    libraries = {name: str(module.__version__) for name, module in loaded.items()}
    return {"auricle": __version__, "python": platform.python_version(), **libraries}
