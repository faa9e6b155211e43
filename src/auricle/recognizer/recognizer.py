"""An exported model with its pre-processing: embed, verify, enrol and identify."""

from collections.abc import Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.data.image_set import Row
from auricle.errors import AuricleError
from auricle.hardware import take_device
from auricle.metrics.cosines import unit_vectors
from auricle.recognizer.card import Threshold, model_checksum, read_card
from auricle.recognizer.enrolment import Enrolment
from auricle.recognizer.inputs import AT_ONCE, Files, ImageInput, as_pixels, is_several, several
from auricle.recognizer.known_people import Gallery as Gallery
from auricle.recognizer.quality import POOR, QualityBar

Embeddings = NDArray[np.float32]

_USUAL_FAR = 0.01
_MOST_STRANGERS = 0.05  # that may pass without a warning


def load(
    folder: str | PathLike[str],
    device: str = "auto",
    *,
    min_quality: float = POOR,
    refuse_poor: bool = False,
) -> "Recognizer":
    """Open a folder that `auricle export` wrote. It needs no network, and runs no code from it.

    An image whose quality is below `min_quality` gets a warning, or with `refuse_poor` no answer.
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
        # Only now, so that a mistake above is reported without waiting for torch.
        import torch

        from auricle.recognizer.ensemble import Ensemble

        # Building a network draws weights, which must not shift the host's random numbers.
        with torch.random.fork_rng(devices=[]):
            self._embed_batch = Ensemble(self.card, folders, take_device(device, None))
        checksum = model_checksum(folder)  # now, as a later export may replace the folder
        self._enrolment = Enrolment(self._embed_batch, self.card.name, checksum, self._bar)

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

    def verify(self, a: ImageInput, b: ImageInput, far: float | None = None) -> dict[str, Any]:
        """Whether two images show one person, at a false-accept rate of at most `far`.

        The default is 1%, or the strictest that was calibrated if that is more.
        """
        bar = self._threshold(far, _USUAL_FAR)
        embeddings, attributes = self._embed([a, b], sides=True)
        first, second = unit_vectors(embeddings)
        score, sides = float(np.clip(first @ second, -1, 1)), [each["side"] for each in attributes]
        names = ["The first image", "The second image"]
        for name, each in zip(names, attributes, strict=True):
            if self._bar.refuses(each["quality"]):
                raise AuricleError(self._bar.warnings(name, each["quality"])[0])
        warnings = list(chain(*map(self._bar.about, names, attributes)))
        if set(sides) == {"left", "right"}:
            warnings.append(
                "The ears are of opposite sides. One person's two ears score lower than one ear "
                "twice, so a rejection means little."
            )
        return {
            "score": score,
            "match": score >= bar.score if bar else None,
            **_describe(bar),
            "sides": sides,
            "quality": [each["quality"] for each in attributes],
            "warnings": warnings,
        }

    def enrol(
        self,
        images: Gallery | None,
        gallery: str | PathLike[str],
        remove: Sequence[Any] | str | int = (),
    ) -> dict[str, Any]:
        """Add people's images to a gallery file, which is made if it is new.

        `images` is a folder or manifest, or images by subject. Those in `remove` are taken out
        first. Gives the counts of `subjects`, `images` and those `added`, each new image's
        quality under `enrolled`, and `warnings`.
        """
        gone = [remove] if isinstance(remove, str | int | np.integer) else list(remove)
        return self._enrolment.update(Path(gallery).expanduser(), images, gone)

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
        strangers pass for someone, as far as the calibration reaches.
        """
        if top < 1 or not (threshold is None or -1 <= threshold <= 1):
            raise AuricleError("Give a `top` of at least 1, and a `threshold` from -1 to 1.")
        if far is not None and threshold is not None:
            raise AuricleError("`far` has no effect beside `threshold`. Give only one of them.")
        queries, attributes = self._embed(several(probes))
        known, warnings = self._enrolment.to_search(gallery)
        bar = self._threshold(far, _USUAL_FAR / len(known)) if threshold is None else None
        limit = _describe(bar) | ({} if threshold is None else {"threshold": threshold})
        answers, notes = [], warnings + _too_lenient(bar, len(known))
        for found, each in zip(known.search(unit_vectors(queries), top), attributes, strict=True):
            is_refused = self._bar.refuses(each["quality"])
            is_nobody = limit["threshold"] is not None and found[0][1] < limit["threshold"]
            ranked = [{"subject": subject, "score": score} for subject, score in found]
            answers.append(
                {
                    "subject": None if is_nobody or is_refused else found[0][0],
                    "candidates": [] if is_refused else ranked,
                    **limit,
                    "quality": each["quality"],
                    "refused": is_refused,
                    "warnings": self._bar.about("The probe", each) + notes,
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

    def _threshold(self, asked: float | None, usual: float) -> Threshold | None:
        thresholds = self.card.thresholds
        strict_enough = [
            t for t in thresholds if t.false_accept_rate <= (usual if asked is None else asked)
        ]
        if asked is not None and not strict_enough:
            rates = ", ".join(f"{each.false_accept_rate:.2g}" for each in thresholds) or "none"
            raise AuricleError(
                f"No threshold was calibrated for a false-accept rate of {asked:g} or less; the "
                f"model has: {rates}. Choose one of those, or use more `validation` subjects."
            )
        return next(iter(strict_enough or thresholds[::-1]), None)


def _describe(bar: Threshold | None) -> dict[str, float | None]:
    return {
        "threshold": bar.score if bar else None,
        "false_accept_rate": bar.false_accept_rate if bar else None,
        "test_false_accept_rate": bar.test_false_accept_rate if bar else None,
    }


def _too_lenient(bar: Threshold | None, images: int) -> list[str]:
    if bar is None or (passing := 1 - (1 - bar.false_accept_rate) ** images) <= _MOST_STRANGERS:
        return []
    return [
        f"Against {images:,} gallery images, up to {passing:.0%} of strangers will pass for "
        "someone. Give a stricter threshold, or calibrate on more `validation` subjects."
    ]
