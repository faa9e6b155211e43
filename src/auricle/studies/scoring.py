"""What the scoring jobs write, for all test images or for all but some."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.data.external import EMBEDDINGS
from auricle.data.image_set import ImageSet
from auricle.data.pseudonyms import Pseudonyms
from auricle.data.sources import checksums_in
from auricle.metrics.evaluation import Evaluation
from auricle.plan.jobs import Job
from auricle.studies.analysis import write_analysis
from auricle.studies.cross_validation import mean_estimates, mean_metrics
from auricle.studies.identities import identities, read_members
from auricle.studies.posteriors import HELD_OUT, TESTED, Posteriors, ensemble, write_ranks
from auricle.studies.protocols import TestSet
from auricle.studies.scores import read_estimates, read_metrics, write_scores
from auricle.studies.verification import write_verification


def rank(job: Job, out: Path, left_out: Collection[str] = ()) -> None:
    """Score a classifier or an ensemble. `left_out` are ids of test images."""
    name = HELD_OUT if "held_out" in job.settings else TESTED
    posteriors = ensemble([Posteriors.load(folder, name) for folder in job.inputs("members")])
    manifest = ImageSet(job.input("images")).manifest
    write_ranks(posteriors.without(left_out), manifest, out, job.settings["breakdowns"])


def verify(job: Job, out: Path, threads: int, left_out: Collection[str] = ()) -> None:
    """Score all pairs of a test set."""
    tested = tested_by(job, threads).without(left_out)
    calibration = job.optional_input("calibration")
    write_verification(
        tested.embeddings,
        tested.images,
        out,
        **job.settings,
        calibration=Evaluation.load(calibration) if calibration else None,
        threads=threads,
    )


def analyse(
    job: Job, out: Path, threads: int, calibration: Path, left_out: Collection[str] = ()
) -> None:
    """Run the further protocols, with the thresholds of the evaluation in `calibration`."""
    settings = {name: value for name, value in job.settings.items() if name != "protocol"}
    tested = tested_by(job, threads).without(left_out)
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


def tested_by(job: Job, threads: int) -> TestSet:
    """The embeddings and labels that a `verify` or `analyse` job scores."""
    annotations = map(job.optional_input, ["sides", "accessories"])
    members = read_members(job.input("members"), *annotations)
    members = members.set_index(members["id"].rename("image"))
    index = job.optional_input("index")
    return TestSet(
        np.load(job.input("embeddings") / EMBEDDINGS),
        members,
        identities(members, job.settings["protocol"]),
        job.parents_as("members")[0].name,
        threads,
        checksums_in(index) if index else None,
    )
