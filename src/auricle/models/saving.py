"""A fitted model as a folder: model.safetensors, and model.json that says how to rebuild it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import JsonValue
from safetensors import SafetensorError
from safetensors.torch import load_file

from auricle.config.base import Settings
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.models.factory import build_model
from auricle.models.linear_probe import LinearProbe
from auricle.models.locator import Locator
from auricle.models.network import Network
from auricle.models.preprocessing import Preprocessing
from auricle.models.projected import Projected
from auricle.models.refined import Refined
from auricle.models.segmenter import Segmenter
from auricle.models.weights_io import load_all, write_weights

_HEADS: dict[str, Any] = {
    "probe": LinearProbe,
    "projection": Projected,
    "segmenter": Segmenter,
    "locator": Locator,
}


class Card(Settings):
    """What model.json holds: all that is needed to rebuild a model for its weights."""

    name: str
    classes: list[str]
    preprocessing: Preprocessing
    head: str | None = None  # what wraps the named model, if anything
    head_arguments: dict[str, int] | None = None
    refinement: dict[str, bool] | None = None  # the arguments of `Refined`, which wraps the head
    model_options: dict[str, JsonValue] | None = None


def save_model(
    folder: Path, model: Network, name: str, classes: list[str], preprocessing: Preprocessing
) -> None:
    """Write a model to `folder`, as model.safetensors and model.json."""
    inner = model.backbone if isinstance(model, Refined) else model
    card = Card(
        name=name,
        classes=classes,
        preprocessing=preprocessing,
        head=next((head for head, kind in _HEADS.items() if isinstance(inner, kind)), None),
        head_arguments=getattr(inner, "arguments", None),
        refinement={"mirror": model.mirror} if isinstance(model, Refined) else None,
        model_options=next(
            (m.options for m in model.modules() if isinstance(m, Network) and m.options), None
        ),
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_json(
        folder / "model.json",
        {k: v for k, v in card.model_dump(mode="json").items() if v is not None},
    )
    write_weights(model, folder / "model.safetensors")


def load_model(folder: Path, options: Mapping[str, Any] = {}) -> tuple[Network, Card]:
    """Rebuild the model that `save_model` wrote, on the CPU and ready for inference.

    `options` replace those of its `model_options` that have the same names.
    """
    card = read_model_card(folder)
    try:
        tensors = load_file(folder / "model.safetensors")
    except (OSError, ValueError, SafetensorError) as error:
        raise _damaged(folder, error) from None
    classes, options = (
        0 if card.head else len(card.classes),
        {**(card.model_options or {}), **options},
    )
    model = build_model(card.name, classes, card.preprocessing.canvas, None, options)
    if card.head:
        model = _HEADS[card.head](model, **card.head_arguments or {})
    if card.refinement:
        model = Refined(model, **card.refinement)
    load_all(model, tensors, folder)
    return model.eval(), card


def read_model_card(folder: Path) -> Card:
    """Read a saved model's model.json."""
    try:
        return Card.model_validate(read_json(folder / "model.json"))
    except (OSError, ValueError) as error:
        raise _damaged(folder, error) from None


def _damaged(folder: Path, error: Exception) -> AuricleError:
    return AuricleError(
        f"The model in {folder} is missing or damaged ({type(error).__name__}). Copy it again."
    )
