"""Each job's time, GPU memory and disk, from its size and the measurements."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from auricle.config import accessory_tools as accessories
from auricle.config.experiments import Timing
from auricle.config.recipes import Probe, Recipe
from auricle.config.tools import MirrorProbe
from auricle.errors import AuricleError
from auricle.estimate import data, networks, tools
from auricle.estimate.bench import Bench, DoesNotFit
from auricle.estimate.sizes import NotCounted, Sizes
from auricle.estimate.steps import Course, Steps, course_of, neutral
from auricle.plan.jobs import Job, digest
from auricle.plan.stages import STAGES
from auricle.plan.typed_jobs import FitJob, StepJob, ToolJob
from auricle.plan.workload import Count, split_sizes
from auricle.store.cleaning import size_of
from auricle.training import image_cache

_LAUNCH_SECONDS = 0.2  # Snakemake's own, for a job
_ROW_BYTES = 100  # of an image in a manifest
# These only move tables about, which takes less than their start.
_BOOKKEEPING = (
    *("watch", "clean", "join", "split", "members", "audit", "combine", "import_model"),
    *("rank", "fuse", "choose", "chosen", "pool"),
)
_REASONS = {
    "weights": "downloads are not timed",
    "cost": "measuring the models' latency is not timed",
    "teach": "a teacher's pass over the training images is not timed",
    "gradcam": "Grad-CAM is not timed",
    **dict.fromkeys(("near_duplicates", "rescore"), "work on near-duplicates is not timed"),
    "analyse": "search and the other further protocols are not timed",
    "explain": "explaining the worst pairs is not timed",
    "index": "listing and hashing files is not timed",
    **dict.fromkeys(("carry", "grade"), "work on true masks is not timed"),
    **dict.fromkeys(("hand_over", "own_step", "take_back"), "your own steps are not timed"),
    **dict.fromkeys(
        ("adopt_pictures", "adopt_annotations", "adopt_embeddings", "classify"),
        "work on given files is not timed",
    ),
}
_EVERY_IMAGE = "Segmenting and restoring are counted as if every image had an accessory."


@dataclass(frozen=True)
class Cost:
    """What one job takes."""

    seconds: float = 0.0
    disk_bytes: float = 0.0
    gpu_bytes: float | None = None
    shared_file: tuple[str, int] | None = None  # a training set that jobs share, and its bytes
    scaled: tuple[int, int] | None = None  # the images in a measured step, and in a real one
    misfit: str | None = None  # why it would not fit the memory
    omitted: str | None = None  # why its work, or a part of it, is not counted
    note: str | None = None


class Costs:
    """The costs of a plan's jobs."""

    def __init__(self, bench: Bench, sizes: Sizes, *, is_trial: bool) -> None:
        self._measure, self._rig, self._sizes = bench.measure, bench.rig, sizes
        self._is_trial = is_trial
        self._inference = cache(self._find_inference)  # thousands of jobs ask for a few
        self._work: dict[str, Callable[[Any], Cost]] = {
            "learn": self._learn,
            "identify": self._identify,
            "refine": self._refine,
            "embed": self._embed,
            "timing": self._timing,
            "inpaint": self._step,
            **{
                name: self._fit
                for name, stage in STAGES.items()
                if stage.trains and not stage.follows_recipe
            },
            **dict.fromkeys(("annotate", "detect", "segment", "mask"), self._annotate),
            "synthesize": self._synthesize,
            "decode": self._decode,
            "sample": self._copy,
            "bare": self._copy,
            "transform": self._step,
            "verify": self._verify,
            **dict.fromkeys(_BOOKKEEPING, lambda _: Cost()),
        }

    def of(self, job: Job) -> Cost:
        """A job's cost with its start. Raises `NotCounted` if its work can't be told."""
        if work := self._work.get(job.stage):
            cost = work(job)
        elif job.stage == "weights" and job.path.exists():
            cost = Cost(disk_bytes=size_of(job.path))
        else:
            cost = Cost(omitted=_REASONS.get(job.stage, "this kind of job is not timed"))
        return replace(cost, seconds=cost.seconds + self.start(job))

    def start(self, job: Job) -> float:
        """Seconds until a job has loaded its libraries."""
        return _LAUNCH_SECONDS + (
            self._rig.network_start if job.kind.runs_network else self._rig.plain_start
        )

    def _images(self, job: Job) -> float:
        return self._sizes.count(job).images / (job.shard.total if job.shard else 1)

    def _image_bytes(self, job: Job, channels: int = 3) -> float:
        return self._images(job) * (channels * self._sizes.census_of(job).pixels + _ROW_BYTES)

    def _placing(self, job: Job) -> float:
        return self._measure(data.measure_placing, self._sizes.census_of(job).size)

    def _synthesize(self, job: Job) -> Cost:
        settings = job.settings["synthesis"]
        seconds, saved = self._measure(data.measure_drawing, settings)
        images = settings.subjects * settings.pictures
        return Cost(images * seconds, images * saved)

    def _decode(self, job: Job) -> Cost:
        images, census = self._images(job), self._sizes.census_of(job)
        most = job.settings["max_side"]
        seconds = self._measure(data.measure_decoding, census.files, census.size, most)
        return Cost(images * seconds, self._image_bytes(job))

    def _copy(self, job: Job) -> Cost:
        return Cost(self._images(job) * self._placing(job), self._image_bytes(job))

    def _trained(self, job: Job, images: int) -> tuple[networks.Trained, Course]:
        recipe: Recipe = job.settings["recipe"]
        course = Course(2, False, False)
        if recipe.strategy != "frozen":
            course = course_of(self._rig, recipe, images, is_trial=self._is_trial)
        model, alike = job.settings["model"], networks.alike(recipe)
        return self._measure(networks.measure_training, job.stage, model, alike, course), course

    def _pace(self, steps: Steps, course: Course) -> Cost:
        """What there is to say of how a training was measured."""
        is_scaled, free = steps.measured_on < course.step_size, self._rig.free_bytes
        misfit = (
            f"A batch would need about {steps.needed_bytes / 1e9:.0f} GB, and {free / 1e9:.0f} GB "
            "are free. Its hours are counted as if it did fit."
        )
        return Cost(
            scaled=(steps.measured_on, course.step_size) if is_scaled else None,
            misfit=misfit if is_scaled and steps.needed_bytes > free else None,
        )

    def _training(self, job: Job, images: int, tested: int = 0) -> Cost:
        recipe: Recipe = job.settings["recipe"]
        (steps, inference, gpu_bytes), course = self._trained(job, images)
        seconds = (images + tested) * self._placing(job) + tested * inference.per_image
        if recipe.strategy == "frozen":
            return Cost(seconds + steps.setup, inference.saved_bytes, gpu_bytes)
        kept, shared = 3 * images * math.prod(inference.canvas), None
        if gpu_bytes is not None and kept <= image_cache.GPU_SHARE * self._rig.free_bytes:
            gpu_bytes += kept
        elif kept > image_cache.MOST_IN_MEMORY:
            sources = [
                p.key for role in ("images", "members", "split") for p in job.parents_as(role)
            ]
            shared = digest([sources, inference.canvas, recipe.fit, recipe.fill]), kept
        return replace(
            self._pace(steps, course),
            seconds=seconds + steps.seconds(recipe, images),
            disk_bytes=inference.saved_bytes,
            gpu_bytes=gpu_bytes,
            shared_file=shared,
            omitted="validation during training is not timed" if recipe.validate_every else None,
        )

    def _learn(self, job: Job) -> Cost:
        return self._training(job, self._sizes.count(job).images)

    def _identify(self, job: Job) -> Cost:
        count, recipe = self._sizes.count(job), job.settings["recipe"]
        images, tested = split_sizes(count.images, job.parents_as("split")[0].settings["split"])
        if recipe.strategy == "probe":
            cost = self._probe(job, Count(images, count.subjects), tested)
        else:
            cost = self._training(job, images, tested)
        return replace(cost, disk_bytes=cost.disk_bytes + 8 * tested * count.subjects)

    def _probe(self, job: Job, count: Count, tested: int) -> Cost:
        recipe: Recipe = job.settings["recipe"]
        probe: Probe = recipe.probe
        found = self._measure(networks.measure_probe, job.settings["model"], neutral(recipe))
        views = 1 + probe.mirror + probe.augmented_copies
        each, per_feature = self._measure(networks.measure_ridge, count, views, probe.penalties)
        seconds = found.setup + count.images * found.per_image + tested * found.per_tested
        seconds += (count.images + tested) * self._placing(job)
        seconds += len(found.widths) * each + sum(found.widths) * per_feature
        classifier = 4 * count.subjects * sum(found.widths) / len(found.widths)
        return Cost(seconds, found.saved_bytes + classifier, found.gpu_bytes)

    def _find_inference(self, model: Job) -> networks.Inference:
        trained = model.trainings[0]  # of a choice, any candidate may win
        try:
            return self._trained(trained, self._sizes.count(trained).images)[0].inference
        except DoesNotFit:
            raise NotCounted("their network's training ran out of memory") from None

    def _passes(self, job: Job, model: Job) -> Cost:
        """A network's job on this job's images."""
        network, views = self._inference(model), 1 + model.settings.get("mirror", False)
        seconds = self._images(job) * (views * network.per_image + self._placing(job))
        return Cost(network.load + seconds, gpu_bytes=network.gpu_bytes)

    def _refine(self, job: Job) -> Cost:
        return replace(self._passes(job, job), disk_bytes=self._inference(job).saved_bytes)

    def _embed(self, job: Job) -> Cost:
        saved = 4 * self._images(job) * self._width(job)
        return replace(self._passes(job, job.parents_as("model")[0]), disk_bytes=saved)

    def _width(self, embeddings: Job) -> int:
        if embeddings.stage == "fuse":
            return sum(map(self._width, embeddings.parents_as("embeddings")))
        if embeddings.stage != "embed":
            raise NotCounted(_REASONS["adopt_embeddings"])
        network = self._inference(model := embeddings.parents_as("model")[0])
        is_unprojected = model.settings.get("before_projection")
        return network.before_projection if is_unprojected else network.outputs

    def _verify(self, job: Job) -> Cost:
        count, width = self._sizes.count(job), self._width(job.parents_as("embeddings")[0])
        protocol, breakdowns = job.settings["protocol"], len(job.settings["breakdowns"])
        return Cost(*self._measure(data.measure_scoring, count, width, protocol, breakdowns))

    def _timing(self, job: Job) -> Cost:
        timing: Timing = job.settings["timing"]
        recipe = Recipe(canvas=timing.canvas, batch_size=timing.batch_size)
        course, seconds, peaks = Course(timing.batch_size, False, True), 0.0, []
        for model in timing.models:
            steps, _, peak = self._measure(
                networks.measure_training, "identify", model, networks.alike(recipe), course
            )
            short = recipe.model_copy(update={"epochs": 1 + timing.batches})
            seconds += steps.seconds(short, timing.batch_size)
            peaks += [] if peak is None else [peak]
        return Cost(seconds, gpu_bytes=max(peaks, default=None))

    def _sample_count(self, job: FitJob) -> int:
        """The images that a tool is fitted on, if its teacher rejects none."""
        offered = sum(self._sizes.count(each).images for each in job.parents_as("samples"))
        return offered + getattr(job.tool, "composites", 0)

    def _fitted(self, job: FitJob) -> tuple[tools.Fit, Course | None]:
        tool = job.tool
        if isinstance(tool, MirrorProbe):
            return self._measure(tools.measure_mirror_probe, tool), None
        if not isinstance(tool, tools.TrainedTool):
            raise NotCounted(f"fitting a {tool.kind} is not timed")
        course = course_of(self._rig, tool.training, self._sample_count(job))
        alike = tool.model_copy(update={"training": neutral(tool.training)})
        try:
            return self._measure(tools.measure_fit, alike, course), course
        except AuricleError as error:
            if job.library:  # a run may have it in an environment of its own
                raise NotCounted(str(error)) from None
            raise

    def _fit(self, job: FitJob) -> Cost:
        tool, images = job.tool, self._sample_count(job)
        (steps, folder, gpu_bytes), course = self._fitted(job)
        if course is None:
            return Cost(steps.setup + images * steps.per_image, size_of(folder), gpu_bytes)
        assert isinstance(tool, tools.TrainedTool)
        seconds = steps.seconds(tool.training, images)
        if isinstance(tool, accessories.Yolo | accessories.FastMasker):
            seconds += tool.composites * self._measure(tools.measure_composites, tool.canvas)
        return replace(
            self._pace(steps, course),
            seconds=seconds,
            disk_bytes=size_of(folder),
            gpu_bytes=gpu_bytes,
            omitted="the identity loss is not timed" if "identity_network" in job.parents else None,
        )

    def _model_folder(self, job: Job) -> Path | None:
        """What a tool or step runs from: weights in the store, or a fit from random ones."""
        for model in job.parents_as("model"):
            if isinstance(model, FitJob):
                return self._fitted(model)[0].folder
            if not model.path.exists():
                raise NotCounted(f"the weights {model.name} are not in the store yet")
            return model.path
        return None

    def _applied(self, job: Job, pace: Callable[[], tools.Pace], channels: int) -> Cost:
        """A tool or step on a shard. Its disk is known even where its time is not."""
        saved = self._image_bytes(job, channels)
        try:
            load, per_image, gpu_bytes = pace()
        except AuricleError as error:
            if not job.library:
                raise
            return Cost(disk_bytes=saved, omitted=str(error))
        except DoesNotFit:
            raise
        except NotCounted as error:
            return Cost(disk_bytes=saved, omitted=str(error))
        note = _EVERY_IMAGE if job.stage in ("segment", "inpaint") else None
        return Cost(load + self._images(job) * per_image, saved, gpu_bytes, note=note)

    def _annotate(self, job: ToolJob) -> Cost:
        tool, size = job.tool, self._sizes.census_of(job).size

        def pace() -> tools.Pace:
            return self._measure(tools.measure_tool, tool, self._model_folder(job), size)

        return self._applied(job, pace, channels=int(tool.finds.endswith("masks")))

    def _step(self, job: StepJob) -> Cost:
        step, size = job.step, self._sizes.census_of(job).size

        def pace() -> tools.Pace:
            return self._measure(tools.measure_step, step, self._model_folder(job), size)

        return self._applied(job, pace, channels=3)
