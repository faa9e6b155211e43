"""Settings of the kinds of study. A config can name each kind that is imported here."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from auricle.config.studies.base import ExperimentSettings, Study, Titles
from auricle.config.studies.identification import Identification
from auricle.config.studies.occlusion import Occlusion
from auricle.config.studies.preparation import Preparation
from auricle.config.studies.verification import Verification

__all__ = [
    "Experiment",
    "ExperimentSettings",
    "Identification",
    "Occlusion",
    "Preparation",
    "Study",
    "Titles",
    "Verification",
]

if TYPE_CHECKING:
    Experiment = ExperimentSettings
else:
    Experiment = Annotated[ExperimentSettings.union(), Field(discriminator="study")]
