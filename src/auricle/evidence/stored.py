"""A finished run's tests, as its store has them."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from auricle.data.pseudonyms import named_by_checksum
from auricle.evidence.scored import Scored, fingerprint_of, named_by_images
from auricle.metrics.cmc import true_ranks
from auricle.plan.jobs import Job, lineage
from auricle.plan.near_duplicates import fitted_before
from auricle.recognizer.finished_run import FinishedRun
from auricle.store.checksums import checksums_in
from auricle.studies.divergence import rests_on_diverged
from auricle.studies.identities import identities, read_members, read_split
from auricle.studies.posteriors import Posteriors, ensemble
from auricle.studies.rescoring import clean_scores, left_out_of
from auricle.studies.scores import read_estimates, read_metrics


class StoredTests:
    """Reads the jobs that scored a run's results, by their places in the store."""

    def __init__(self, run: FinishedRun) -> None:
        self.run = run
        self.checksums = cache(lambda index: checksums_in(index.path))

    def scored(self, place: str) -> Scored:
        """The figures that the run's tables have."""
        job = self.run.job(place)
        if rests_on_diverged(job):
            return Scored({}, {}, None)
        rescored, images = self._rescored(job), self.images(job)
        folder = clean_scores(rescored, job) if rescored else job.path
        names = dict(zip(images["subject"], named_by_images(images, "subject"), strict=True))
        estimates = {
            metric: replace(estimate, subjects=[names[name] for name in estimate.subjects])
            for metric, estimate in read_estimates(folder).items()
        }
        return Scored(read_metrics(folder), estimates, fingerprint_of(images))

    def images(self, job: Job) -> pd.DataFrame:
        """Those of a split with their `role`, or those of a test set with their `identity`."""
        left_out = self.left_out(job)
        if job.stage == "rank":
            (listing,) = fitted_before(job)
            images = read_split(listing)
            images["role"] = images["role"].mask(images["id"].isin(left_out), "near-duplicate")
        else:
            (listing,) = job.parents_as("members")
            images = read_members(listing.path, job.optional_input("sides"))
            images = images.assign(identity=identities(images, job.settings["protocol"]))
            images = images[~images["id"].isin(left_out)]
        checksums = images["path"].map(self.checksums(index_of(listing)))
        return images.assign(image=checksums.map(named_by_checksum)).reset_index(drop=True)

    def ranks(self, job: Job) -> pd.Series:
        """Each test image's rank, by its id."""
        posteriors = ensemble([Posteriors.load(folder) for folder in job.inputs("members")])
        return pd.Series(true_ranks(posteriors.probabilities, posteriors.truth), posteriors.ids)

    def left_out(self, job: Job) -> list[str]:
        """The ids of the near-duplicates that the figures don't count."""
        rescored = self._rescored(job)
        return list(left_out_of(rescored, job).ids) if rescored else []

    def _rescored(self, job: Job) -> Path | None:
        """A run of an earlier release has none, since its figures count all images."""
        for place, notes in self.run.jobs.items():
            is_rescoring = place.startswith("rescore/") and notes["stage_version"] > 1
            if is_rescoring and any(name.endswith(job.key) for name in notes["parents"]["scored"]):
                return self.run.job(place).path
        return None


def index_of(listing: Job) -> Job:
    """The job that listed the files of a part's or a split's dataset."""
    return next(job for job in lineage([listing]) if job.stage == "index")
