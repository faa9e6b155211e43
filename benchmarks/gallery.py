"""Searching a stored gallery of simulated embeddings, beside the bare matrix product.

python benchmarks/gallery.py
"""

import argparse
import timeit
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from auricle.metrics.cosines import unit_vectors
from auricle.recognizer.gallery import StoredGallery


def seconds(work):
    return min(timeit.repeat(work, number=1, repeat=7))


def search(gallery, probes):
    return list(gallery.search(probes, top=5))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--width", type=int, default=256)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    made = StoredGallery.of(
        "checksum",
        "name",
        [f"person {number // 4}" for number in range(args.images)],
        embeddings=unit_vectors(rng.standard_normal((args.images, args.width), np.float32)),
        quality=np.ones(args.images, np.float32),
        digests=np.arange(args.images, dtype=np.uint64),
    )
    with TemporaryDirectory() as folder:
        made.write(file := Path(folder, "gallery"))
        opening = seconds(lambda: StoredGallery.read(file))
        print(f"{file.stat().st_size / 1e6:.0f} MB, opened in {opening:.2f} s")
        gallery = StoredGallery.read(file)
    for count in (1, 32, 1000):
        probes = unit_vectors(rng.standard_normal((count, args.width), np.float32))
        ours = seconds(partial(search, gallery, probes))
        bare = seconds(partial(np.matmul, probes, gallery.embeddings.T))
        print(f"{count} probes: {1000 * ours:.1f} ms, {ours / bare:.2f} times the bare product")


if __name__ == "__main__":
    main()
