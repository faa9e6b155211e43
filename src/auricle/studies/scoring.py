"""What the scoring jobs write, for all test images or for all but some."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.data.external import EMBEDDINGS
from auricle.data.image_set import ImageSet
from auricle.data.pseudonyms import Pseudonyms
from auricle.metrics.evaluation import Evaluation
from auricle.plan.jobs import Job
from auricle.store.checksums import checksums_in
from auricle.studies.analysis import write_analysis
from auricle.studies.cross_validation import mean_estimates, mean_metrics
from auricle.studies.identities import identities, read_members
from auricle.studies.posteriors import HELD_OUT, TESTED, Posteriors, ensemble, write_ranks
from auricle.studies.protocols import TestSet
from auricle.studies.scores import read_estimates, read_metrics, write_scores
from auricle.studies.verification import write_verification


def rank(
    job: Job, members: Sequence[Path], images: Path, out: Path, left_out: Collection[str] = ()
) -> None:
    """Score a classifier or an ensemble. `left_out` are ids of test images."""
    name = HELD_OUT if "held_out" in job.settings else TESTED
    posteriors = ensemble([Posteriors.load(folder, name) for folder in members])
    write_ranks(
        posteriors.without(left_out), ImageSet(images).manifest, out, job.settings["breakdowns"]
    )


def verify(job: Job, tested: TestSet, calibration: Path | None, out: Path) -> None:
    """Score all pairs of a test set, and try the thresholds of the evaluation in `calibration`."""
    write_verification(
        tested.embeddings,
        tested.images,
        out,
        **job.settings,
        calibration=Evaluation.load(calibration) if calibration else None,
        threads=tested.threads,
    )


def analyse(job: Job, tested: TestSet, calibration: Path, out: Path) -> None:
    """Run the further protocols, with the thresholds of the evaluation in `calibration`."""
    settings = {name: value for name, value in job.settings.items() if name != "protocol"}
    names = _pseudonymous(tested, job) if "write" in settings else None
    write_analysis(tested, Evaluation.load(calibration), out, **settings, names=names)


def _pseudonymous(tested: TestSet, job: Job) -> pd.DataFrame:
    layout = job.parents_as("index")[0].settings["layout"]
    images = Pseudonyms().of_images(tested.images, layout, tested.checksums or {})
    labels = identities(images, job.settings["protocol"])
    return images[["path", "subject", "sha256"]].assign(identity=labels)


def pool(folds: Sequence[Path], out: Path) -> None:
    """Average the scores in the folders of a cross-validation's folds."""
    metrics = mean_metrics(list(map(read_metrics, folds)))
    write_scores(out, metrics, mean_estimates(list(map(read_estimates, folds))))


def read_test_set(
    job: Job,
    threads: int,
    *,
    embeddings: Path,
    members: Path,
    sides: Path | None = None,
    accessories: Path | None = None,
    index: Path | None = None,
) -> TestSet:
    """The embeddings and labels that a `verify` or `analyse` job scores, from its inputs."""
    images = read_members(members, sides, accessories)
    images = images.set_index(images["id"].rename("image"))
    return TestSet(
        np.load(embeddings / EMBEDDINGS),
        images,
        identities(images, job.settings["protocol"]),
        job.parents_as("members")[0].name,
        threads,
        checksums_in(index) if index else None,
    )


def tested_by(job: Job, threads: int) -> TestSet:
    """The same for a job that is in the store."""
    roles = job.parents.keys() & {"embeddings", "members", "sides", "accessories", "index"}
    return read_test_set(job, threads, **{role: job.input(role) for role in roles})
