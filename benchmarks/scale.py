"""Indexing, packing and one loading pass, on a set the size of UERC2023 and on a tenth of it.

    python benchmarks/scale.py

It needs Linux, and 20 GB under --folder while it runs.
"""

import argparse
import multiprocessing
import os
import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from auricle.data.image_set import ImageSet
from auricle.data.ingest import clean, decode_shard, index_dataset
from auricle.data.synthetic.render import render_ear

SIZE = (56, 88)
IMAGES_A_SUBJECT = 190


def draw(folder: Path, count: int) -> None:
    """A few ears, each under many different noises, since rendering all would take hours."""
    ears = [render_ear(n, 0, "left", size=SIZE).pixels[..., ::-1] for n in range(20)]
    rng = np.random.default_rng(0)
    for number in range(count):
        subject = folder / f"{number // IMAGES_A_SUBJECT:04d}"
        subject.mkdir(parents=True, exist_ok=True)
        noise = rng.integers(0, 16, ears[0].shape, np.uint8)
        cv2.imwrite(str(subject / f"{number}.jpg"), cv2.add(ears[number % len(ears)], noise))


def indexing(work: Path) -> None:
    index_dataset(work / "ears", work / "index", "uerc")


def packing(work: Path) -> None:
    shard = decode_shard(work / "index", work / "ears", work / "shard", max_side=256)
    clean(work / "index", [shard], work / "raw")


def loading(work: Path) -> None:
    """As a ViT's training does: onto canvases once, then all batches in a random order."""
    import torch

    from auricle.config.recipes import Recipe
    from auricle.models import build_model
    from auricle.training.image_cache import ImageCache
    from auricle.training.inputs import as_input, fit_preprocessing
    from auricle.training.loop import epoch_batches

    images, recipe, cpu = ImageSet(work / "raw"), Recipe(batch_size=128), torch.device("cpu")
    arrays = [images[image_id] for image_id in images.ids]
    preprocessing = fit_preprocessing(recipe, build_model("vit_t_p56_s56"), arrays)
    canvases = ImageCache(arrays, preprocessing, cpu, work)
    for batch in epoch_batches(len(arrays), recipe, 0, 0):
        as_input(canvases[batch], preprocessing, cpu)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # without waits for the disk
    gigabytes: float  # at the peak, without mapped files


def drop_from_cache(folder: Path) -> None:
    """Or only the small set would still be in memory, where it is read several times as fast."""
    os.sync()
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb", buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(phase: Callable[[Path], None], work: Path) -> Cost:
    """In a process of its own."""
    process, peak = multiprocessing.Process(target=phase, args=[work]), 0
    drop_from_cache(work)
    before = os.times()
    process.start()
    while process.is_alive():
        found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = max(peak, int(found[1]) if found else 0)
        process.join(0.05)
    if process.exitcode:
        raise SystemExit(f"{phase.__name__} failed")
    _, _, user, system, elapsed = np.subtract(os.times(), before)
    return Cost(elapsed, user + system, peak * 1024 / 1e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=250_000)
    parser.add_argument("--folder", type=Path, default=Path("results"))
    args = parser.parse_args()
    phases, found = (indexing, packing, loading), []
    for count in (args.pictures // 10, args.pictures):
        with TemporaryDirectory(dir=args.folder) as work:
            draw(Path(work, "ears"), count)
            found.append([measure(phase, Path(work)) for phase in phases])
    print(f"{args.pictures // 10:,} and {args.pictures:,} images (target: 10 times, under 4 GB)")
    for phase, small, large in zip(phases, *found, strict=True):
        print(
            f"  {phase.__name__:9} {small.seconds:6.1f} s and {large.seconds:6.1f} s: "
            f"{large.seconds / small.seconds:4.1f} times, or "
            f"{large.cpu_seconds / small.cpu_seconds:4.1f} by CPU time, in {large.gigabytes:.2f} GB"
        )


if __name__ == "__main__":
    main()
