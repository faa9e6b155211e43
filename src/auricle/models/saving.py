"""A fitted model as a folder: model.safetensors, and model.json that says how to rebuild it."""

from pathlib import Path

from safetensors.torch import load_file, save_file

from auricle.config.base import Settings
from auricle.files import read_json, write_json
from auricle.models.factory import build_model
from auricle.models.network import Network
from auricle.models.preprocessing import Preprocessing
from auricle.models.probed import Probed


class Card(Settings):
    name: str
    classes: list[str]
    preprocessing: Preprocessing
    probe: dict[str, int] | None = None  # the arguments of `Probed`


def save_model(
    folder: Path, model: Network, name: str, classes: list[str], preprocessing: Preprocessing
) -> None:
    probe = None
    if isinstance(model, Probed):
        probe = {"stage": model.stage, "grid": model.grid, "num_features": model.num_features}
    card = Card(name=name, classes=classes, preprocessing=preprocessing, probe=probe)
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / "model.json", card.model_dump(mode="json"))
    tensors = {key: tensor.cpu().contiguous() for key, tensor in model.state_dict().items()}
    save_file(tensors, folder / "model.safetensors")


def load_model(folder: Path) -> tuple[Network, Card]:
    card = Card.model_validate(read_json(folder / "model.json"))
    model = build_model(card.name, 0 if card.probe else len(card.classes), card.preprocessing.canvas)
    if card.probe:
        model = Probed(model, num_classes=len(card.classes), **card.probe)
    model.load_state_dict(load_file(folder / "model.safetensors"))
    return model.eval(), card
