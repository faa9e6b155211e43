"""Giving a model its thresholds and its summary of usual images, from labelled images."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from auricle.data.image_set import pixel_digest
from auricle.data.layouts.detection import detect_layout
from auricle.data.subject_ids import (
    quoted,
    read_people,
)
from auricle.data.uncropped import looks_uncropped
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.metrics.threads import thread_count
from auricle.recognizer.card import (
    CARD,
    CARD_FORMAT,
    Calibration,
    ModelCard,
    read_card,
    require_free,
)
from auricle.recognizer.inputs import Files, files_of_subjects
from auricle.recognizer.recognizer import load
from auricle.recognizer.thresholds import fit_thresholds
from auricle.recognizer.trained_people import TrainedPeople
from auricle.recognizer.usual_images import FEWEST_SUBJECTS, USUAL_IMAGES, UsualImages
from auricle.studies.protocols import TestSet
from auricle.written import new_folder

_FEW_UNCROPPED = 0.02  # a share of images that may go without an answer for their size and shape


def write_usual_images(validation: TestSet, folder: Path) -> Calibration:
    """Write the summary into a model's folder, and give what its card says of these images."""
    images = validation.images
    subjects = images["subject"].nunique()
    if subjects >= FEWEST_SUBJECTS:
        UsualImages.fit(validation.embeddings, images["subject"]).save(folder)
    uncropped = looks_uncropped(images["native_width"], images["native_height"])
    return Calibration(
        images=len(images),
        subjects=subjects,
        has_usual_images=subjects >= FEWEST_SUBJECTS,
        has_uncropped_images=bool(uncropped.mean() > _FEW_UNCROPPED),
    )


def calibrate_model(
    folder: Path,
    images: Path,
    out: Path,
    *,
    device: str = "auto",
    other_people: bool = False,
    side_in_subject: bool | None = None,
    merge_spellings: bool = False,
) -> tuple[ModelCard, list[str]]:
    """Write an exported model again, calibrated on a labelled folder. Gives warnings too.

    The networks stay as they are, so its galleries serve both folders.
    """
    card = read_card(folder)[0]
    require_free(out)
    for source in (folder, images):
        if out.resolve().is_relative_to(source.resolve()):
            raise AuricleError(f"{out} lies inside {source}. Write to a folder outside it.")
    files = files_of_subjects(images)
    read, warnings = read_people(files.rows, side_in_subject, merge_spellings)
    files.rows = [row | {"subject": read[row["subject"]].person} for row in files.rows]
    _require_enough(pd.Series([row["subject"] for row in files.rows]), images)
    trained = TrainedPeople.read(folder)
    if not trained.is_whole:
        warnings.append(
            "This folder doesn't say whom the model was trained on. The rates hold only if these "
            "are other people."
        )
    subjects = {row["subject"] for row in files.rows}
    if not other_people and (
        known := trained.people_among(subjects, detect_layout(images).known_people)
    ):
        raise AuricleError(
            f"The model was trained on {quoted(known)}, so their error rates would be too good. "
            "Leave them out. If these are other people with the same ids, add --other-people."
        )
    validation = _embedded(folder, files, device)
    warnings += [f"{file['path']} is left out: {file['reason']}." for file in files.skipped]
    _require_enough(validation.images["subject"], images)
    if len(seen := trained.images_among(validation.images)):
        raise AuricleError(
            f"The model was trained on images of {quoted(seen['subject'].unique())}, such as "
            f"{seen['path'].iloc[0]}, so their error rates would be too good. Leave them out."
        )
    with new_folder(out) as made:
        shutil.copytree(folder, made, ignore=shutil.ignore_patterns(USUAL_IMAGES))
        # Not from `card`, whose defaults would change the model's checksum.
        written = read_json(folder / CARD) | {
            "format_version": CARD_FORMAT,
            "about": _without_former_rates(card.about),
            "protocol": "subject",
            "thresholds": [each.model_dump() for each in fit_thresholds(validation)],
            "calibration": write_usual_images(validation, made).model_dump(),
        }
        write_json(made / CARD, written)
    return read_card(out)[0], warnings


def _require_enough(subjects: pd.Series, images: Path) -> None:
    if subjects.nunique() < FEWEST_SUBJECTS or subjects.is_unique:
        raise AuricleError(
            f"Calibrating takes at least {FEWEST_SUBJECTS} people, and two different images of one "
            f"of them. {images} has {len(subjects):,} images of {subjects.nunique():,}. Add more."
        )


def _embedded(folder: Path, files: Files, device: str) -> TestSet:
    """An image that is there twice counts once, as in a run."""
    model, vectors, labels = load(folder, device), [], []
    for rows, images in files.batches("Embedding"):
        vectors.append(model.embed(images))
        for row, pixels in zip(rows, images, strict=True):
            size = {"native_height": pixels.shape[0], "native_width": pixels.shape[1]}
            labels.append(row | size | {"digest": pixel_digest(pixels)})
    if not labels:
        raise AuricleError(f"No image in {files.root} can be read. `auricle check` says why.")
    table = pd.DataFrame(labels)
    is_copy = table.duplicated("digest")
    copies = table["path"][is_copy]
    files.skipped += [{"path": path, "reason": "it repeats another image"} for path in copies]
    table, embeddings = table[~is_copy], np.concatenate(vectors)[~is_copy]
    return TestSet(embeddings, table, table["subject"], str(files.root), thread_count(None))


def _without_former_rates(about: dict[str, Any]) -> dict[str, Any]:
    metrics = about.get("metrics", {})
    return about | {"metrics": {k: v for k, v in metrics.items() if "calibrated_" not in k}}
