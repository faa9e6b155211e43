"""Telling the images for which a model's error rates don't hold."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from auricle.config.conditions import Locate
from auricle.data.image_set import Row
from auricle.recognizer.card import ModelCard
from auricle.recognizer.quality import QualityBar
from auricle.recognizer.thresholds import CALIBRATE
from auricle.recognizer.usual_images import UsualImages

_IF_IT_IS_USUAL = f"If your images are all like it, calibrate on some with {CALIBRATE}."


@dataclass(frozen=True)
class Screening:
    """The checks of one model. One without a summary of usual images has the others."""

    quality: QualityBar
    usual: UsualImages | None
    takes_uncropped: bool

    @classmethod
    def of(cls, folder: Path, card: ModelCard, quality: QualityBar) -> Self:
        known = card.calibration
        usual = UsualImages.load(folder) if known and known.has_usual_images else None
        locates = all(any(isinstance(s, Locate) for s in chain.steps) for chain in card.chains)
        return cls(quality, usual, locates or bool(known and known.has_uncropped_images))

    def doubts(self, name: str, vector: NDArray[Any], attributes: Row) -> list[str]:
        """Why no answer holds for an image, given its unit vector, with the remedy. Often none."""
        found = self.quality.warnings(name, attributes["quality"])
        if (status := attributes.get("status", "ok")) != "ok":
            found.append(f"{name} passed a step unchanged ({status}). Check that an ear fills it.")
        if attributes.get("looks_uncropped") and not self.takes_uncropped:
            found.append(
                f"{name} has the size and shape of an uncropped photo, and this model doesn't "
                f"locate ears. Cut the ear out. {_IF_IT_IS_USUAL}"
            )
        if not found and self.usual and not self.usual.holds(vector):
            found.append(
                f"{name} is unlike the images that the model was calibrated on. Check that an ear "
                f"fills it. {_IF_IT_IS_USUAL}"
            )
        return found
