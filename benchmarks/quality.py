"""The error-against-discard curve of the quality score, on a verification model's test set.

    python benchmarks/quality.py results/earvn MODEL

MODEL is a name that `auricle export` lists. The plot goes to quality.png in the results folder.
"""

import argparse
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from runs import Run

from auricle.data.image_set import ImageSet
from auricle.metrics.cosines import unit_vectors
from auricle.recognizer.quality import POOR, quality_of
from auricle.report.figures.figure import DPI, STYLE, add_legend, panels

FMR = 0.01
DISCARDED = np.arange(0, 51, 5)  # per cent of the images


def curve(scores, genuine, quality):
    """At the threshold of all images, the FNMR and FMR of the pairs whose images both stay.

    Discarding may only shift all scores, so the FNMR is also given at those pairs' own threshold.
    """
    upper = np.triu(np.ones_like(genuine), 1)
    fixed = np.quantile(scores[upper & ~genuine], 1 - FMR)
    ranks = quality.argsort(kind="stable").argsort() / len(quality)
    rows = []
    for share in DISCARDED:
        stays = ranks >= share / 100
        pairs = upper & stays & stays[:, None]
        mated, others = scores[pairs & genuine], scores[pairs & ~genuine]
        own = np.quantile(others, 1 - FMR)
        rows.append([np.mean(mated <= fixed), np.mean(others > fixed), np.mean(mated <= own)])
    return 100 * pd.DataFrame(rows, DISCARDED, ["FNMR", "FMR", "FNMR, own threshold"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("model")
    args = parser.parse_args()
    run = Run(args.results)
    parents = run.provenance["jobs"][run.finished.models[args.model]["scored"]]["parents"]
    (file,) = run.store.glob(f"*/{parents['embeddings'][0]}/embeddings.npy")
    members = ImageSet(run.store / "members" / parents["members"][0]).manifest
    images = run.images(f"clean/{run.largest_dataset}")
    pixels, units = [images[each] for each in members["id"]], unit_vectors(np.load(file))
    subjects = pd.factorize(members["subject"])[0]
    orders = {
        "Quality": np.array(list(map(quality_of, pixels))),
        "Size": np.array([each.size for each in pixels]),
        "Chance": np.random.default_rng(0).random(len(pixels)),
    }
    scores, genuine = units @ units.T, subjects[:, None] == subjects
    curves = {name: curve(scores, genuine, order) for name, order in orders.items()}
    print(pd.concat(curves, axis=1).round(2).to_string())
    print(f"{(orders['Quality'] < POOR).mean():.1%} of {len(pixels):,} images are under {POOR}")
    with matplotlib.rc_context(STYLE):
        figure, (plot,) = panels(1, "Error against discard")
        for name, found in curves.items():
            plot.plot(found["FNMR"], label=name)
        plot.set(xlabel="Images discarded (%)", ylabel="FNMR (%)")
        add_legend(figure, plot)
        figure.savefig(args.results / "quality.png", dpi=DPI)


if __name__ == "__main__":
    main()
