"""The type that takes any kind of step, whichever file defines it."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Discriminator

from auricle.config import degradations  # noqa: F401, as defining a kind registers it
from auricle.config.conditions import OwnStep, Step


def _kind_of_step(given: Any) -> Any:
    step = given.get("step") if isinstance(given, dict) else getattr(given, "step", None)
    return OwnStep.tag() if isinstance(step, str) and ":" in step else step


if TYPE_CHECKING:
    Condition = Step
else:
    Condition = Annotated[Step.union(), Discriminator(_kind_of_step)]
