"""How many copies of a dataset's images the near-duplicate search finds, and how its time grows.

python benchmarks/near_duplicates.py DATA/earvn
"""

import io
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageEnhance, ImageOps

from auricle.data.decoding import read_image
from auricle.data.layouts.detection import detect_layout
from auricle.data.layouts.readers import read_layout
from auricle.data.near_duplicates import group_numbers, joining_subjects, thumbnail

COPIES = 500  # of each kind
SIZES = (25_000, 250_000)


def saved(image: Image.Image, quality: int = 85) -> Image.Image:
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file).convert("RGB")


def brighter(image: Image.Image, factor: float) -> Image.Image:
    return ImageEnhance.Brightness(image).enhance(factor)


CHANGES = {
    "saved at quality 50": lambda image: saved(image, 50),
    "half the size": lambda image: saved(ImageOps.scale(image, 0.5)),
    "twice the size": lambda image: saved(ImageOps.scale(image, 2)),
    "mirrored": lambda image: saved(ImageOps.mirror(image)),
    "20% brighter": lambda image: saved(brighter(image, 1.2)),
    "40% brighter": lambda image: saved(brighter(image, 1.4)),
    "grey": lambda image: saved(image.convert("L")),
    "smaller, mirrored, brighter and grey": lambda image: saved(
        brighter(ImageOps.mirror(ImageOps.scale(image, 0.7)), 1.2).convert("L"), 70
    ),
}


def crop_of(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Further images that look like the dataset's, to fill a large set."""
    top, left = (rng.random(2) * 0.3 * np.array(image.shape[:2])).astype(int)
    return image[top : top + int(0.7 * len(image)), left : left + int(0.7 * image.shape[1])]


def main(data: Path) -> None:
    dataset, rng = detect_layout(data, None, None), np.random.default_rng(1)
    rows = pd.DataFrame(read_layout(dataset.layout, data, dataset.pattern).images)
    images = [read_image(data / path, apply_exif=dataset.applies_exif) for path in rows["path"]]
    small = list(map(thumbnail, images))
    originals = rng.permutation(len(images))[: COPIES * len(CHANGES)].reshape(len(CHANGES), -1)
    copies = [
        thumbnail(np.asarray(change(Image.fromarray(images[number]))))
        for change, numbers in zip(CHANGES.values(), originals, strict=True)
        for number in numbers
    ]

    def found(groups: np.ndarray) -> np.ndarray:
        return groups[-len(copies) :].reshape(originals.shape) == groups[originals]

    groups = group_numbers(small + copies)
    for name, hits in zip(CHANGES, found(groups), strict=True):
        print(f"{name}: {hits.mean():.1%} found")
    joining = joining_subjects(rows.assign(group=groups[: len(rows)]))
    print(f"all: {found(groups).mean():.1%} found; {joining} groups join two subjects", flush=True)

    more = SIZES[-1] - len(small) - len(copies)
    crops = [thumbnail(crop_of(images[n % len(images)], rng)) for n in range(more)]
    seconds = []
    for size in SIZES:
        began = time.process_time()
        groups = group_numbers((small + crops + copies)[:size])
        seconds.append(time.process_time() - began)
        print(f"{size:,} images: {seconds[-1]:.0f} CPU seconds", flush=True)
    print(f"ratio {seconds[1] / seconds[0]:.1f}; {found(groups).mean():.1%} found in the larger")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
