"""Packing a run for reviewers: its tables, and the scores from which they can be made again."""

import json
from io import StringIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from auricle import __version__
from auricle.data.pseudonyms import Pseudonyms
from auricle.data.spreadsheets import write_csv
from auricle.errors import AuricleError
from auricle.evidence.package import CONTENTS, MOST_IMAGES, PACKAGE_FORMAT
from auricle.evidence.stored import StoredTests, index_of
from auricle.evidence.systems import tests_of
from auricle.metrics.evaluation import Evaluation
from auricle.metrics.given_cosines import triangle_of
from auricle.metrics.pairs import AllPairs
from auricle.metrics.threads import thread_count
from auricle.plan.jobs import Job, digest
from auricle.plan.near_duplicates import fitted_before
from auricle.recognizer.finished_run import FinishedRun
from auricle.report.output_folder import FILES, OWNERS_FILES
from auricle.studies.divergence import rests_on_diverged
from auricle.studies.identities import has_both_kinds_of_pair, identities, read_members
from auricle.studies.scoring import tested_by
from auricle.written import OutputFolder


def share(results: Path, file: Path) -> int:
    """Write a run's package, and give the number of tests in it."""
    run, out = FinishedRun(results), OutputFolder(file.parent)
    if file.suffix.lower() != ".zip":
        raise AuricleError(f"A package is a zip file, so end {file} in .zip.")
    out.require_free([file.name])
    tables = _tables(results, run)
    scored = (result["job"] for result in run.results)
    places = dict.fromkeys(place for job in scored for place in tests_of(job, run.jobs))
    jobs = {p: run.job(p) for p in places if p.partition("/")[0] in ("rank", "verify")}
    with out.writing(file.name) as path, ZipFile(path, "w", ZIP_DEFLATED) as archive:
        packer = _Packer(archive, run)
        for name in tables:
            archive.write(results / name, name)
        tests = {place: packer.test(job) for place, job in jobs.items()}
        contents = {"format_version": PACKAGE_FORMAT, "auricle": __version__, "tests": tests}
        archive.writestr(CONTENTS, json.dumps(contents, indent=2))
        readme = Path(__file__).with_name("package_readme.md").read_text(encoding="utf-8")
        archive.writestr("README.md", readme.format(name=run.config.name, version=__version__))
    return len(jobs)


def _tables(results: Path, run: FinishedRun) -> list[str]:
    """The files of a results folder that name nobody, as auricle wrote them."""
    folder = OutputFolder(results)
    if run.format_version < 2 or not folder.has_list:
        raise AuricleError(
            f"{results} may hold names and paths, since an earlier auricle wrote it. Run its "
            "config again first, which trains nothing."
        )
    names = [*FILES["tables"].values(), *folder.listed_in("tables"), *folder.listed_in("protocols")]
    names = [name for name in names if name not in OWNERS_FILES]
    if changed := [
        name for name in names if folder.is_users(name) or not (results / name).exists()
    ]:
        raise AuricleError(
            f"{results / changed[0]} is not as the run wrote it. Move it away if it is there, and "
            "run the config again."
        )
    return names


class _Packer:
    """Adds tests to a package. Those that share images or scores share the files."""

    def __init__(self, archive: ZipFile, run: FinishedRun) -> None:
        self._archive, self._stored = archive, StoredTests(run)
        self._pseudonyms = Pseudonyms(run.store)

    def test(self, job: Job) -> dict[str, Any] | None:
        """The names of a scoring job's files in the package. A diverged training has none."""
        if rests_on_diverged(job):
            return None
        images = self._stored.images(job)
        if job.stage == "rank":
            ranks = images["id"].map(self._stored.ranks(job)).where(images["role"] == "test")
            table = self._nameless(images, job).assign(rank=ranks.astype("Int64"))
            return {
                "images": self._table("ranks/split", table[["image", "subject", "role", "rank"]])
            }
        for part in (part for part in fitted_before(job) if part.stage == "members"):
            listed = self._nameless(read_members(part.path), part)[["path", "subject", "sha256"]]
            self._table(f"protocols/fitted_on_{part.name.rpartition('-')[0]}", listed)
        table = self._nameless(images, job)
        table["identity"] = identities(table, job.settings["protocol"])
        name = self._table(
            "test_sets/set", table[["image", "subject", "identity", "path", "sha256"]]
        )
        calibration = job.optional_input("calibration")
        thresholds = Evaluation.load(calibration).thresholds if calibration else {}
        return {"images": name, "scores": self._scores(job, images), "thresholds": thresholds}

    def _scores(self, job: Job, images: pd.DataFrame) -> str:
        name = f"scores/{digest([job.parents_as('embeddings')[0].key, images['id'].tolist()])}.npy"
        if name in self._archive.namelist():
            return name
        if len(images) > MOST_IMAGES:
            raise AuricleError(
                f"A test set has {len(images):,} images, and a package takes at most "
                f"{MOST_IMAGES:,}. Share a run on a part of it."
            )
        tested = tested_by(job, thread_count(None)).without(self._stored.left_out(job))
        triangle = np.zeros(0, np.float32)
        if has_both_kinds_of_pair(tested.identities):
            pairs = AllPairs(tested.embeddings, tested.images["subject"], tested.identities)
            triangle = triangle_of(pairs)
        # Not deflated, which would take most of the time and gain a tenth.
        with self._archive.open(ZipInfo(name), "w") as entry:
            np.save(entry, triangle)
        return name

    def _nameless(self, images: pd.DataFrame, job: Job) -> pd.DataFrame:
        if job.stage in ("rank", "verify"):
            (job,) = fitted_before(job) if job.stage == "rank" else job.parents_as("members")
        index = index_of(job)
        checksums = self._stored.checksums(index)
        return self._pseudonyms.of_images(images, index.settings["layout"], checksums)

    def _table(self, stem: str, table: pd.DataFrame) -> str:
        write_csv(table, text := StringIO())
        name = f"{stem}-{digest(text.getvalue())[:8]}.csv"
        if name not in self._archive.namelist():
            self._archive.writestr(name, text.getvalue())
        return name
