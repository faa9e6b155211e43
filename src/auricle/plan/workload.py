"""The time and memory that a training asks for, worked out from its images and its network.

These are requests with a margin, made while planning. `auricle estimate` measures instead.
"""

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from auricle.config.datasets import Dataset, Selection
from auricle.config.experiments import Split
from auricle.config.model_names import VGG_CANVAS, VIT_SIDE, family_of, parse_vit
from auricle.config.recipes import Recipe
from auricle.config.releases import RELEASES
from auricle.config.schema import Config
from auricle.files import read_json
from auricle.plan.jobs import Job
from auricle.plan.sources import raw

# The networks' shapes again, since their modules load torch. A test holds the two together.
_VITS = {"t": (256, 12), "s": (512, 12), "b": (512, 24), "l": (768, 24)}
_DINOV2S = {"dinov2_small": (384, 12), "dinov2_base": (768, 12), "dinov2_large": (1024, 24)}
_DEPTHS = {
    "vgg11": (1, 1, 2, 2, 2),
    "vgg13": (2, 2, 2, 2, 2),
    "vgg16": (2, 2, 3, 3, 3),
    "vgg19": (2, 2, 4, 4, 4),
    "iresnet18": (2, 2, 2, 2),
    "iresnet50": (3, 4, 14, 3),
    "iresnet100": (3, 13, 30, 3),
}
_WIDTHS = (64, 128, 256, 512, 512)

_CORE_FLOPS = 30e9  # sustained, by a modest server core
_SINGLE_PRECISION = 0.25  # of a GPU's rate in half precision
_BATCH_SECONDS, _BLOCK_SECONDS = 0.01, 0.002  # for the host to launch a batch, and each block of it
_PARAMETER_SECONDS = 5e-9  # for a core to update one
_PIXEL_SECONDS = 1e-7  # for a core to place or augment one
_START_MINUTES = 10  # with room for libraries on a slow shared disk
_COMPILE_MINUTES, _COMPILED_FROM = 10, 20_000  # batches
_TIME_MARGIN, _MEMORY_MARGIN = 1.5, 1.25
_LIBRARY_BYTES, _CUDA_BYTES, _COMPILE_BYTES = 2e9, 2e9, 2e9


class Request(NamedTuple):
    """What a job's first attempt asks for."""

    gigabytes: float
    minutes: float


class Count(NamedTuple):
    """The size of a set of images."""

    images: int
    subjects: int


class NetworkSize(NamedTuple):
    """A network without its classifier. Operations and activations are those of one image."""

    canvas: tuple[int, int]
    backbone_operations: int  # of a forward pass, where a multiply-add counts as two
    neck_operations: int
    parameters: int
    activations: int  # numbers that are kept for the backward pass
    blocks: int
    channels: int  # of its widest feature map


def training_request(
    job: Job, config: Config, *, threads: int, gpu_teraflops: float | None
) -> Request | None:
    """The request of a `learn` or `identify` job, or None if its work is unknown.

    `gpu_teraflops` is the GPU's sustained rate in half precision. With None, the job runs on
    `threads` cores. The request may exceed what a cluster allows.
    """
    recipe: Recipe = job.settings["recipe"]
    network = network_size(job.settings["model"], recipe.canvas)
    (part,) = job.parents_as("split" if job.stage == "identify" else "members")
    counts = [
        count_images(config, min(each.datasets), each.settings["subjects"])
        for each in part.parents_as("parts") or [part]
    ]
    if network is None or None in counts:
        return None
    images, tested = sum(count.images for count in counts if count), 0
    if job.stage == "identify":
        images, tested = split_sizes(images, part.settings["split"])

    on_gpu, cpu_rate = gpu_teraflops is not None, threads * _CORE_FLOPS
    rate = cpu_rate if gpu_teraflops is None else gpu_teraflops * 1e12 * _SINGLE_PRECISION
    forward = network.backbone_operations + network.neck_operations
    pixels = math.prod(network.canvas)
    seconds = (images + tested) * pixels * _PIXEL_SECONDS + tested * forward / rate
    memory = _LIBRARY_BYTES + on_gpu * _CUDA_BYTES + 8 * network.parameters
    memory += (recipe.strategy != "frozen") * images * pixels * 3

    if recipe.strategy == "probe":
        probe = recipe.probe
        rows = images * (1 + probe.mirror + probe.augmented_copies)
        features = probe.stages * network.channels * sum(grid**2 for grid in probe.grids)
        # Each candidate's kernel and its eigenvectors, on the CPU in double precision.
        ridges = 2 * rows**2 * features + 20 * rows**3 * probe.stages * len(probe.grids)
        seconds += rows * forward / rate + 2 * ridges / cpu_rate
        memory += 12 * rows * features + 48 * rows**2 + (not on_gpu) * 32 * network.activations
    elif recipe.strategy != "frozen":
        is_frozen = recipe.strategy == "feature_extraction"
        seen, batch = images * recipe.epochs, min(recipe.batch_size, images)
        batches = recipe.epochs * math.ceil(images / recipe.batch_size)
        if on_gpu and recipe.mixed_precision:
            rate /= _SINGLE_PRECISION
        # A backward pass costs two forward ones.
        operations = 3 * forward - 2 * is_frozen * network.backbone_operations
        seconds += seen * operations / rate
        seconds += batches * (_BATCH_SECONDS + network.blocks * _BLOCK_SECONDS)
        if not on_gpu:
            augmented = bool(recipe.augmentation) * seen * pixels * _PIXEL_SECONDS
            seconds += (batches * network.parameters * _PARAMETER_SECONDS + augmented) / threads
            memory += batch * network.activations * (1 if is_frozen else 4)
        elif batches >= _COMPILED_FROM:
            seconds += 60 * _COMPILE_MINUTES
            memory += _COMPILE_BYTES
        # The optimiser's state, and a checkpoint both as a file's bytes and as tensors.
        moments = 2 if recipe.optimizer == "adamw" else 1
        memory += 4 * network.parameters * (moments + 2 * (1 + moments))
    return Request(
        gigabytes=math.ceil(_MEMORY_MARGIN * memory / 1e9),
        minutes=math.ceil(_START_MINUTES + _TIME_MARGIN * seconds / 60),
    )


def count_images(config: Config, dataset: str, part: Selection) -> Count | None:
    """A part's size by the store, else by the synthetic settings or the release; else None."""
    stored = raw(config, dataset).path
    if (summary := stored / "summary.json").exists():
        if part == Selection():
            noted = read_json(summary)
            return Count(noted["images"], noted["subjects"])
        return count_part(stored_subjects(stored), part)
    return _expected_count(config.datasets[dataset].model_dump_json(), part.model_dump_json())


@lru_cache
def _expected_count(dataset: str, part: str) -> Count | None:
    """Takes JSON, since hundreds of jobs ask the same and settings can't be a cache's keys."""
    subjects = expected_subjects(Dataset.model_validate_json(dataset))
    return None if subjects is None else count_part(subjects, Selection.model_validate_json(part))


def count_part(subjects: Mapping[str, float], part: Selection) -> Count | None:
    """A part's size from each subject's number of images, or None if it holds none of them."""
    held = [images for subject, images in subjects.items() if part.holds(subject)]
    if fold := part.fold:
        held = [
            each for n, each in enumerate(held) if (n % fold.total == fold.number) == fold.tested
        ]
    return Count(round(sum(held)), len(held)) if held and not part.files else None


def stored_subjects(image_set: Path) -> Mapping[str, float]:
    """Each subject's number of images in a set of the store."""
    manifest = (image_set / "manifest.parquet").absolute()
    return _read_subjects(manifest, manifest.stat().st_mtime_ns)


@lru_cache
def _read_subjects(manifest: Path, _modified: int) -> Mapping[str, float]:
    from pyarrow.parquet import ParquetFile

    return Counter(ParquetFile(manifest).read(["subject"])["subject"].to_pylist())


def expected_subjects(dataset: Dataset) -> Mapping[str, float] | None:
    """Each subject's number of images without a look at the files, or None if nothing tells.

    A release's images are spread evenly over subjects that are numbered from 1.
    """
    shares: list[float]
    if dataset.layout == "synthetic":
        shares = [dataset.synthetic.pictures] * dataset.synthetic.subjects
    elif release := dataset.published:
        images, subjects, shares = release.images, release.subjects, []
        if dataset.release_id == "uerc":  # it starts with AWE's subjects, who have far fewer
            awe = RELEASES["awe"]
            shares = [awe.images / awe.subjects] * awe.subjects
            images, subjects = images - awe.images, subjects - awe.subjects
        shares += [images / subjects] * subjects
    else:
        return None
    most = dataset.max_per_subject or math.inf
    return {f"{number:03d}": min(share, most) for number, share in enumerate(shares, 1)}


def split_sizes(images: int, split: Split) -> tuple[int, int]:
    """How many images train and how many test. A column is taken to give `test_fraction` too."""
    tested = round(images * split.test_fraction)
    if split.validate_only:
        images -= tested
        tested = round(images * split.test_fraction)
    return images - tested, tested


@lru_cache
def network_size(model: str, canvas: tuple[int, int] | None) -> NetworkSize | None:
    """The size of one of auricle's own networks, or None for timm's and a user's."""
    match family_of(model):
        case "vit":
            return _vit(model, canvas or (VIT_SIDE, VIT_SIDE))
        case "dinov2":
            size = _transformer(*_DINOV2S[model], 14, 14, canvas or (224, 224), class_tokens=1)
            positions = 37 * 37 * _DINOV2S[model][0]  # of the canvas that it was pretrained on
            return size._replace(parameters=size.parameters + positions)
        case "vgg":
            return _vgg(model, canvas or VGG_CANVAS)
        case "iresnet":
            return _iresnet(model, canvas or (112, 112))
    return None


def _patches(canvas: tuple[int, int], patch: int, stride: int) -> int:
    return math.prod((side - patch) // stride + 1 for side in canvas)


def _transformer(
    width: int, depth: int, patch: int, stride: int, canvas: tuple[int, int], class_tokens: int = 0
) -> NetworkSize:
    patches = _patches(canvas, patch, stride)
    tokens, projection, block = patches + class_tokens, 3 * patch**2 * width, 12 * width**2
    operations = 2 * (patches * projection + depth * tokens * (block + 2 * tokens * width))
    activations = patches * 3 * patch**2 + depth * tokens * 18 * width
    return NetworkSize(canvas, operations, 0, projection + depth * block, activations, depth, width)


def _vit(model: str, canvas: tuple[int, int]) -> NetworkSize:
    vit = parse_vit(model)
    assert vit is not None
    width, depth = _VITS[vit.size]
    neck = (_patches(canvas, vit.patch, vit.stride) * width + 512) * width
    size = _transformer(width, depth, vit.patch, vit.stride, canvas)
    return size._replace(neck_operations=2 * neck, parameters=size.parameters + neck)


def _vgg(model: str, canvas: tuple[int, int]) -> NetworkSize:
    layers, channels = [], 3
    for stage, (depth, width) in enumerate(zip(_DEPTHS[model], _WIDTHS, strict=True)):
        for _ in range(depth):
            layers.append((9 * channels, width, math.prod(side >> stage for side in canvas)))
            channels = width
    return _convolutional(canvas, layers, neck=(512 * 5**2 + 2048) * 2048)


def _iresnet(model: str, canvas: tuple[int, int]) -> NetworkSize:
    channels, places = 64, math.prod(canvas)
    layers = [(27, channels, places)]
    for stage, (depth, width) in enumerate(zip(_DEPTHS[model], _WIDTHS, strict=False), 1):
        layers.append((9 * channels, width, places))
        places = math.prod(math.ceil(side / 2**stage) for side in canvas)
        layers += [(channels, width, places)] + [(9 * width, width, places)] * (2 * depth - 1)
        channels = width
    return _convolutional(canvas, layers, neck=channels * places * 512)


def _convolutional(
    canvas: tuple[int, int], layers: list[tuple[int, int, int]], neck: int
) -> NetworkSize:
    """Each layer is a kernel's inputs, its outputs, and the places that it is applied at."""
    operations = 2 * sum(map(math.prod, layers))
    parameters = neck + sum(inputs * outputs for inputs, outputs, _ in layers)
    activations = 3 * sum(outputs * places for _, outputs, places in layers)
    return NetworkSize(canvas, operations, 2 * neck, parameters, activations, len(layers), 512)
