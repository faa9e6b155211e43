"""Time a search beside the bare matrix products, and a file of scores beside PyEER.

python benchmarks/protocols.py search
python benchmarks/protocols.py files      # needs `pip install pyeer`
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scoring import WIDTH, best_times, peak_megabytes
from threadpoolctl import threadpool_limits

from auricle.cli.scoring import of_files
from auricle.metrics.search import search


def time_search(size: int, images: int, threads: int) -> None:
    """A gallery with `images` of each identity. A quarter of the probes are not enrolled."""
    rng, known = np.random.default_rng(0), size // images
    labels = np.concatenate([np.arange(size) % known, rng.integers(known * 4 // 3, size=size)])
    vectors = rng.standard_normal((2 * size, WIDTH), np.float32)
    centres = 0.5 * rng.standard_normal((labels.max() + 1, WIDTH), np.float32)
    for rows in np.array_split(np.arange(2 * size), 100):
        vectors[rows] += centres[labels[rows]]
    del centres

    def bare_products(side: int = 2048) -> None:
        buffer = np.empty(side * side, np.float32)
        for top in range(0, size, side):
            for left in range(0, size, side):
                rows, columns = vectors[size:][top : top + side], vectors[:size][left : left + side]
                np.matmul(
                    rows, columns.T, out=buffer[: len(rows) * len(columns)].reshape(len(rows), -1)
                )

    metrics = {}
    in_gallery = np.arange(2 * size) < size
    bare, ours = best_times(
        bare_products,
        lambda: metrics.update(search(vectors, labels, in_gallery, threads=threads).metrics),
        repeats=1,
    )
    print(f"{size:,} probes in a gallery of {size:,} × {WIDTH}, rank-1 {metrics['rank1']:.3f}")
    print(f"  bare products  {bare}\n  search         {ours}\n  times as long  {ours.over(bare)}")
    print(f"  peak memory    {peak_megabytes():6.0f} MB, whole process")


def time_files(count: int) -> None:
    from pyeer.eer_stats import calculate_roc, calculate_roc_auc, get_eer_values

    rng, ours, theirs = np.random.default_rng(0), {}, {}
    with TemporaryDirectory() as folder:
        files = Path(folder, "genuine.txt"), Path(folder, "impostor.txt")
        for file, mean, size in zip(
            files, (0.3, 0), (count // 100, count - count // 100), strict=True
        ):
            np.savetxt(file, rng.normal(mean, 0.1, size), "%.8f")

        def by_pyeer() -> None:
            """Its reading, curve, EER and AUC, without the rest of its report."""
            lists = [
                [float(line.split()[-1]) for line in file.read_text().splitlines()]
                for file in files
            ]
            _, fmr, fnmr = calculate_roc(*lists)
            theirs.update(eer=get_eer_values(fmr, fnmr)[3], auc=calculate_roc_auc(fmr, fnmr))

        slow, quick = best_times(
            by_pyeer, lambda: ours.update(of_files(*files, None, False, None)), repeats=1
        )
    print(f"{count:,} scores")
    print(
        *(f"  {name}: {ours[name]:.6f} here, {theirs[name]:.6f} by PyEER" for name in theirs),
        sep="\n",
    )
    print(f"  PyEER          {slow}\n  auricle        {quick}\n  times as fast  {slow.over(quick)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["search", "files"])
    parser.add_argument("--size", type=int, default=100_000, help="probes, and gallery images")
    parser.add_argument("--images", type=int, default=4, help="of each identity in the gallery")
    parser.add_argument("--scores", type=int, default=10_000_000)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    with threadpool_limits(args.threads):
        if args.what == "search":
            time_search(args.size, args.images, args.threads)
        else:
            time_files(args.scores)


if __name__ == "__main__":
    main()
