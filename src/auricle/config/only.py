"""The `only` setting, which picks some of an experiment's results."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from auricle.config.base import Seed, Settings, Several
from auricle.config.datasets import split_reference

Names = Annotated[Several[str], Field(min_length=1)]


class Only(Settings):
    """Which cells to run. Each key takes a value or a list, and a key that is left out takes all.
    An ensemble, comparison or figure is made if all its members are selected."""

    model: Names | None = None
    """Models. An ensemble's name selects that ensemble."""
    recipe: Names | None = None
    """Recipes."""
    condition: Names | None = None
    """Conditions to test in."""
    dataset: Names | None = None
    """Datasets to test on, or parts such as `earvn:test`."""
    seed: Annotated[Several[Seed], Field(min_length=1)] | None = None
    """Seeds."""

    def takes(self, **values: Iterable[str | int]) -> bool:
        """Whether something with these models, recipes and so on is selected.

        What has no value for a key that is set, as a preparation has no model, is not.
        """
        return all(
            (own := list(values.get(key, []))) and all(self._has(key, value) for value in own)
            for key in self.changed()
        )

    def _has(self, key: str, value: str | int) -> bool:
        whole = split_reference(str(value))[0] if key == "dataset" else value
        value = str(value).partition(" ")[0] if key == "dataset" else value  # a fold's set
        return value in getattr(self, key) or whole in getattr(self, key)
