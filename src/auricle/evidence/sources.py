"""Opening what `auricle compare` takes: a results folder, a package or a file of scores."""

from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.data.pseudonyms import BY_CHECKSUM
from auricle.data.score_files import read_comparisons
from auricle.errors import AuricleError
from auricle.evidence.package import read_package
from auricle.evidence.scored import BY_NAMES, Scored, fingerprint_of, named_by_images
from auricle.evidence.stored import StoredTests
from auricle.evidence.systems import System, systems_of
from auricle.files import read_json
from auricle.metrics.given_scores import pair_estimates, score_lists
from auricle.recognizer.finished_run import FinishedRun


def open_systems(source: Path) -> list[System]:
    """The systems of a results folder or a package, or the one of a score file."""
    if not source.exists():
        raise AuricleError(f"{source} does not exist. Name a results folder or a file of scores.")
    if source.suffix.lower() in (".yaml", ".yml"):
        raise AuricleError(f"{source} is a config. Name its run's folder under results/.")
    if source.is_dir():
        tests = StoredTests(FinishedRun(source))
        systems = systems_of(read_json(source / "run.json"), cache(tests.scored))
    elif source.suffix.lower() == ".zip":
        systems = read_package(source)
    else:
        return [System({"model": source.name}, {}, lambda: {0: _scored_file(source)})]
    if not systems:
        raise AuricleError(f"{source} has no results of identification or verification.")
    return systems


def _scored_file(file: Path) -> Scored:
    pairs = read_comparisons(file, with_references=True).dropna(subset="score")
    scores, genuine = pairs["score"].to_numpy(), pairs["genuine"].to_numpy()
    metrics = score_lists(scores[genuine], scores[~genuine])
    if "probe" not in pairs:  # nothing says who is who
        return Scored(metrics, {}, None)
    if "reference" in pairs and _has_checksums(pairs):
        subjects, fingerprint = _by_checksums(pairs)
    else:
        subjects = pairs[["claimed", "real"]]
        fingerprint = BY_NAMES + _of_rows(pairs.filter(["claimed", "reference", "real", "probe"]))
    return Scored(metrics, pair_estimates(scores, genuine, subjects.to_numpy(str)), fingerprint)


def _has_checksums(pairs: pd.DataFrame) -> bool:
    return all(pairs[side].str.startswith(BY_CHECKSUM).all() for side in ("reference", "probe"))


def _by_checksums(pairs: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Each pair's subjects as a results folder would name them, and the test's fingerprint."""
    sides = (["probe", "real"], ["reference", "claimed"])
    images = pd.concat(pairs[side].set_axis(["image", "subject"], axis=1) for side in sides)
    images = images.drop_duplicates("image").reset_index(drop=True)
    names = named_by_images(images, "subject").set_axis(images["image"])
    subjects = pd.DataFrame({side: pairs[side].map(names) for side in ("reference", "probe")})
    of_images = fingerprint_of(images.assign(identity=images["subject"]))
    unordered = pd.DataFrame(np.sort(pairs[["reference", "probe"]].to_numpy(str), axis=1))
    is_all_pairs = len(unordered.drop_duplicates()) == len(images) * (len(images) - 1) // 2
    return subjects, of_images if is_all_pairs else of_images + _of_rows(unordered)


def _of_rows(table: pd.DataFrame) -> str:
    rows = np.sort(pd.util.hash_pandas_object(table, index=False).to_numpy())
    return sha256(rows.tobytes()).hexdigest()
