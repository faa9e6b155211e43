"""How often an exported model answers, for images that it should and shouldn't answer for.

    python benchmarks/answers.py MODEL IMAGES [IMAGES ...]

Each IMAGES is a folder or manifest. Crops from photos of other things are always tried too.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from skimage import data
from sklearn.datasets import load_sample_images

import auricle
from auricle.data.decoding import Pixels
from auricle.recognizer.inputs import as_pixels, files_with_any_subjects
from auricle.recognizer.recognizer import Recognizer

PHOTOS = ["astronaut", "brick", "camera", "chelsea", "clock", "coffee", "coins", "grass", "gravel"]
PHOTOS += ["hubble_deep_field", "immunohistochemistry", "moon", "retina", "rocket"]
CROPS_A_PHOTO = 12
CAUSES = ("is poor", "passed a step", "uncropped", "is unlike")


def crops() -> Iterator[list[Pixels]]:
    """Upright, and of an ear's shape."""
    rng = np.random.default_rng(1)
    photos = [*load_sample_images().images, *(getattr(data, name)() for name in PHOTOS)]
    for photo in map(as_pixels, photos):
        tallest = min(photo.shape[0], photo.shape[1] / 0.7)
        found = []
        for height in (rng.uniform(0.3, 0.9, CROPS_A_PHOTO) * tallest).astype(int):
            width = int(0.7 * height)
            top, left = rng.integers(np.subtract(photo.shape[:2], (height, width)))
            found.append(photo[top : top + height, left : left + width])
        yield found


def report(model: Recognizer, name: str, batches: Iterable[list[Pixels]]) -> None:
    counts: Counter[str] = Counter()
    for images in batches:
        for doubts in model.doubts(images):
            counts.update(["images", *["answered"] * (not doubts)])
            counts.update(cause for cause in CAUSES if any(cause in doubt for doubt in doubts))
    print(f"{name}: {counts['answered'] / counts['images']:.1%} answered; {dict(counts)}")


if __name__ == "__main__":
    recognizer = auricle.load(sys.argv[1])
    for place in sys.argv[2:]:
        batches = files_with_any_subjects(Path(place)).batches(place)
        report(recognizer, place, (images for _, images in batches))
    report(recognizer, "Other things", crops())
