"""An exported model with its pre-processing: embed, verify, enrol and identify."""

from collections.abc import Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.errors import AuricleError
from auricle.hardware import take_device
from auricle.metrics.cosines import unit_vectors
from auricle.recognizer.card import model_checksum, read_card
from auricle.recognizer.enrolment import Enrolment
from auricle.recognizer.gallery import StoredGallery
from auricle.recognizer.inputs import AT_ONCE, Files, ImageInput, as_pixels, is_several, several
from auricle.recognizer.known_people import Gallery as Gallery
from auricle.recognizer.quality import POOR, QualityBar
from auricle.recognizer.screening import Screening
from auricle.recognizer.thresholds import choose_threshold

Embeddings = NDArray[np.float32]

_MOST_STRANGERS = 0.05  # that may pass without a warning


def load(
    folder: str | PathLike[str],
    device: str = "auto",
    *,
    min_quality: float = POOR,
    refuse_poor: bool = False,
) -> "Recognizer":
    """Open a folder that `auricle export` wrote. It needs no network, and runs no code from it.

    An image whose quality is below `min_quality` gets no answer, and with `refuse_poor` no score.
    """
    return Recognizer(
        Path(folder).expanduser(), device, min_quality=min_quality, refuse_poor=refuse_poor
    )


class Recognizer:
    """An exported model that embeds, verifies, enrols and identifies ears.

    An image is a path, a PIL image, RGB bytes or a tensor.
    """

    def __init__(
        self,
        folder: Path,
        device: str = "auto",
        *,
        min_quality: float = POOR,
        refuse_poor: bool = False,
    ) -> None:
        self.card, folders = read_card(folder)
        self._bar = QualityBar(min_quality, refuse_poor)
        self._screening = Screening.of(folder, self.card, self._bar)
        # Only now, so that a mistake above is reported without waiting for torch.
        import torch

        from auricle.recognizer.ensemble import Ensemble

        # Building a network draws weights, which must not shift the host's random numbers.
        with torch.random.fork_rng(devices=[]):
            self._embed_batch = Ensemble(self.card, folders, take_device(device, None))
        checksum = model_checksum(folder)  # now, as a later export may replace the folder
        self._enrolment = Enrolment(self._embed_batch, self.card.name, checksum, self._screening)

    def embed(self, images: ImageInput | Sequence[ImageInput]) -> Embeddings:
        """A vector for one image, and a row for each of a list."""
        embeddings = self._embed(several(images))[0]
        return embeddings if is_several(images) else embeddings[0]

    def embed_files(self, files: Files) -> tuple[Embeddings, pd.DataFrame]:
        """With `path`, `subject` and `status` for each row. Unreadable files join `skipped`."""
        found, labels = [], []
        for rows, images in files.batches("Embedding"):
            embeddings, attributes = self._embed_batch(rows, images)
            found.append(embeddings)
            labels += [
                {"path": row["path"], "subject": row.get("subject", ""), "status": each["status"]}
                for row, each in zip(rows, attributes, strict=True)
            ]
        if not found:
            raise AuricleError(f"No image in {files.root} can be read. `auricle check` says why.")
        return np.concatenate(found), pd.DataFrame(labels)

    def doubts(self, images: Sequence[ImageInput]) -> list[list[str]]:
        """For each image, why it would get no answer. The list is empty for one that would."""
        embeddings, attributes = self._embed(images)
        found = zip(unit_vectors(embeddings), attributes, strict=True)
        return [self._screening.doubts("The image", vector, each) for vector, each in found]

    def verify(
        self, a: ImageInput, b: ImageInput, far: float | None = None, threshold: float | None = None
    ) -> dict[str, Any]:
        """Whether two images show one person, at a false-accept rate of at most `far`, or 1%.

        Where no such rate is known to hold, `match` is None and `reason` says why. A `threshold`
        that is given always decides.
        """
        limit, lacking = choose_threshold(self.card.thresholds, far, threshold)
        embeddings, attributes = self._embed([a, b], sides=True)
        first, second = vectors = unit_vectors(embeddings)
        score, sides = float(np.clip(first @ second, -1, 1)), [each["side"] for each in attributes]
        names = ["The first image", "The second image"]
        for name, each in zip(names, attributes, strict=True):
            if self._bar.refuses(each["quality"]):
                raise AuricleError(self._bar.warnings(name, each["quality"])[0])
        warnings = list(chain(*map(self._screening.doubts, names, vectors, attributes)))
        reason = _reason(warnings if threshold is None else [], lacking)
        if set(sides) == {"left", "right"}:
            warnings.append(
                "The ears are of opposite sides. One person's two ears score lower than one ear "
                "twice, so a rejection means little."
            )
        return {
            "score": score,
            "match": None if reason else _passes(score, limit),
            "reason": reason,
            **limit,
            "sides": sides,
            "quality": [each["quality"] for each in attributes],
            "warnings": warnings,
        }

    def explain(
        self, a: ImageInput, b: ImageInput
    ) -> dict[str, tuple[list[Pixels], list[Embeddings]]]:
        """By condition: both images as its networks see them, and a grid of cells for each.

        A cell holds what that place adds to the pair's score, which is negative if it lowers it.
        """
        return self._embed_batch.explain([as_pixels(a), as_pixels(b)])

    def enrol(
        self,
        images: Gallery | None,
        gallery: str | PathLike[str],
        remove: Sequence[Any] | str | int = (),
        *,
        keep_all: bool = False,
    ) -> dict[str, Any]:
        """Add people's images to a gallery file, which is made if it is new.

        `images` is a folder or manifest, or images by subject. Those in `remove` are taken out
        first. Images that would get no answer are left out, unless `keep_all`. Gives the counts of
        `subjects`, `images` and those `added`, each new image's quality under `enrolled`, and
        `warnings`.
        """
        gone = [remove] if isinstance(remove, str | int | np.integer) else list(remove)
        return self._enrolment.update(Path(gallery).expanduser(), images, gone, keep_all)

    def identify(
        self,
        gallery: Gallery,
        probes: ImageInput | Sequence[ImageInput],
        top: int = 5,
        far: float | None = None,
        threshold: float | None = None,
    ) -> Any:
        """For one probe a dictionary, and for a list a list of them.

        The gallery is a file from `enrol`, a folder or manifest, or images by subject. A subject
        scores as its best image. `subject` is None, for nobody, if that is under the threshold:
        `threshold` if it is given, or else the one for `far`. The default lets about 1% of
        strangers pass for someone. Where no such rate is known to hold, `subject` is None too,
        and `reason` says why. A `threshold` that is given always decides.
        """
        if top < 1:
            raise AuricleError("Give a `top` of at least 1.")
        choose_threshold(self.card.thresholds, far, threshold)  # a mistake shows before the work
        embeddings, attributes = self._embed(several(probes))
        queries = unit_vectors(embeddings)
        known, notes = self._enrolment.to_search(gallery)
        limit, lacking = choose_threshold(self.card.thresholds, far, threshold, len(known))
        notes += _too_lenient(limit["false_accept_rate"], len(known))
        answers = []
        for query, found, each in zip(queries, known.search(queries, top), attributes, strict=True):
            best, score = found[0]
            is_refused = self._bar.refuses(each["quality"])
            doubts = self._screening.doubts("The probe", query, each)
            doubts = doubts or self._doubts_of_nearest(known, query, best)
            reason = _reason(doubts if threshold is None or is_refused else [], lacking)
            ranked = [{"subject": subject, "score": value} for subject, value in found]
            answers.append(
                {
                    "subject": best if not reason and _passes(score, limit) else None,
                    "reason": reason,
                    "candidates": [] if is_refused else ranked,
                    **limit,
                    "quality": each["quality"],
                    "refused": is_refused,
                    "warnings": doubts + notes,
                }
            )
        return answers if is_several(probes) else answers[0]

    def _embed(
        self, images: Sequence[ImageInput], sides: bool = False
    ) -> tuple[Embeddings, list[Row]]:
        if not len(images):
            raise AuricleError("The list of images is empty. Give at least one.")
        found, attributes = [], []
        for start in range(0, len(images), AT_ONCE):
            pixels = list(map(as_pixels, images[start : start + AT_ONCE]))
            embeddings, more = self._embed_batch([{}] * len(pixels), pixels, sides)
            found.append(embeddings)
            attributes += more
        return np.concatenate(found), attributes

    def _doubts_of_nearest(self, known: StoredGallery, query: Embeddings, best: Any) -> list[str]:
        """A gallery may hold images that were kept on request, or enrolled before a calibration."""
        row = known.nearest_row(query, best)
        name, quality = (
            f"The nearest gallery image, of {best},",
            round(float(known.quality[row]), 4),
        )
        return self._screening.doubts(name, known.embeddings[row], {"quality": quality})


def _reason(doubts: list[str], lacking: str | None) -> str | None:
    return " ".join(filter(None, [*doubts, lacking])) or None


def _passes(score: float, limit: dict[str, float | None]) -> bool:
    return limit["threshold"] is not None and score >= limit["threshold"]


def _too_lenient(far: float | None, images: int) -> list[str]:
    """Only a rate that was asked for can be."""
    if far is None or (passing := 1 - (1 - far) ** images) <= _MOST_STRANGERS:
        return []
    return [
        f"Against {images:,} gallery images, up to {passing:.0%} of strangers will pass for "
        "someone. Ask for a lower `far`, or leave it out."
    ]
