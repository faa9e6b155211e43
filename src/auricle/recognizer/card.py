"""An exported model's card.json, and what may travel in an exported folder."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from auricle.config.base import Name, Settings
from auricle.config.costs import Cost
from auricle.config.model_names import is_built_in
from auricle.config.schema import parse_settings
from auricle.errors import AuricleError
from auricle.files import read_json, sha256_of
from auricle.recognizer.chain import Chain, Folders
from auricle.written import require_no_contents

CARD = "card.json"
# 2 adds `cost`, `onnx`, and networks that are ONNX files. 3 adds `calibration`,
# `lists_trained_people` and each threshold's `false_reject_rate`.
CARD_FORMAT = 3


class Threshold(Settings):
    """Scores from `score` up are a match."""

    score: float
    false_accept_rate: float
    """On the validation subjects, where it was set."""
    false_reject_rate: float | None = None
    """Likewise."""
    test_false_accept_rate: float | None = None
    test_true_accept_rate: float | None = None


class Calibration(Settings):
    """The images on which the thresholds were set."""

    images: int
    subjects: int
    has_usual_images: bool
    """Whether the subjects were enough for usual_images.safetensors."""
    has_uncropped_images: bool
    """Whether more than a few had the size and shape of whole photos."""


class EnsembleMember(Settings):
    """One network. A score is the weighted mean of all networks' cosines."""

    condition: Name
    weight: PositiveFloat


class OnnxInput(Settings):
    """One input of model.onnx: RGB bytes, as batch × height × width × 3."""

    name: str
    condition: Name
    """Images first pass this condition's steps, if it has any."""
    width: int
    height: int
    fit: Literal["pad", "stretch"]
    """An image is stretched to that size, or keeps its shape and is centred on `fill`."""
    fill: list[int]
    max_side: int | None
    """Before that, a larger image is shrunk to this."""
    resize: str
    """A file that does both exactly as auricle does, for one image of any size."""


class OnnxFile(Settings):
    """How to use model.onnx."""

    file: str
    inputs: list[OnnxInput]
    output: str
    largest_difference: float
    """From PyTorch's answers when it was written, as a share of an embedding's length."""
    how_to_prepare: str = (
        "Turn an image upright by its EXIF tag, convert it to RGB, and apply the steps of the "
        "input's `condition`. Then pass it through the input's `resize` file. Don't normalise it. "
        "A score is the cosine of two embeddings."
    )


class ModelCard(Settings):
    """What card.json holds."""

    format_version: int
    auricle: str
    name: str
    about: dict[str, Any]
    """What it was trained on, and what it reached."""
    networks: Annotated[list[EnsembleMember], Field(min_length=1)]
    chains: list[Chain]
    """One for each of the networks' conditions."""
    protocol: str | None
    """That of the thresholds."""
    thresholds: list[Threshold]
    calibration: Calibration | None = None
    lists_trained_people: bool = False
    """Whether the folder has trained_people.json."""
    cost: Cost | None = None
    """Of its networks, without the steps before them."""
    onnx: OnnxFile | None = None

    @model_validator(mode="after")
    def _has_its_chains(self) -> Self:
        needed = {network.condition for network in self.networks}
        if missing := needed - {chain.condition for chain in self.chains}:
            raise ValueError(f"the chain of '{min(missing)}' is missing.")
        return self


def network_place(number: int) -> str:
    """Where a network lies within an exported folder."""
    return f"networks/{number}"


def is_onnx(network: Path) -> bool:
    """Whether a network's folder holds it as an ONNX file, which is then all that is loaded."""
    return (network / "model.onnx").is_file()


def require_free(out: Path) -> None:
    """Refuse a place for a new model's folder if anything is there."""
    if out.suffix.lower() == ".onnx":
        raise AuricleError(
            f"-o names a folder, since a model comes with its card. `-o {out.with_suffix('')} "
            f"--onnx` writes {out.with_suffix('') / 'model.onnx'}."
        )
    require_no_contents(out)


def read_card(folder: Path) -> tuple[ModelCard, Folders]:
    """Read and check an exported folder's card. Also gives the folders that it names."""
    file = folder / CARD
    try:
        given = read_json(file)
        is_newer = given["format_version"] > CARD_FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise AuricleError(
            f"{file} is missing or damaged. Name a folder that `auricle export` wrote."
        ) from None
    if is_newer:
        raise AuricleError(
            f"{folder} has format {given['format_version']}, and this auricle reads up to "
            f"{CARD_FORMAT}. Upgrade auricle."
        )
    card = parse_settings(ModelCard, given, str(file))
    names = list(map(network_place, range(len(card.networks))))
    for chain in card.chains:
        names += [f"tools/{name}" for name, tool in chain.tools.items() if tool.has_model]
        names += [chain.step_place(n) for n, s in enumerate(chain.steps) if s.has_model]
    folders = {name: folder / name for name in names}
    if obstacle := next(obstacles(card.chains, folders), None):
        raise AuricleError(
            f"{folder} is not as `auricle export` wrote it: {obstacle}. Export it again."
        )
    return card, folders


def model_checksum(folder: Path) -> str:
    """A checksum of all that decides an exported model's embeddings, wherever its folder lies."""
    card = read_json(folder / CARD)
    files = (f for part in ("networks", "tools", "steps") for f in (folder / part).rglob("[!.]*"))
    weights = [f for f in files if f.suffix in (".safetensors", ".onnx") or f.name == "model.json"]
    sums = {file.relative_to(folder).as_posix(): sha256_of(file) for file in weights}
    text = json.dumps([card["networks"], card["chains"], sums], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def obstacles(chains: Sequence[Chain], folders: Folders) -> Iterator[str]:
    """Why a model can't be kept as plain weights. Checked on loading too, to run no code."""
    tools = {name: tool for chain in chains for name, tool in chain.tools.items()}
    steps = [step for chain in chains for step in chain.steps]
    yield from filter(None, (step.export_obstacle for step in steps))
    for name, tool in tools.items():
        if tool.export_obstacle:
            yield f"the tool '{name}' {tool.export_obstacle}"
    for name, folder in folders.items():
        if name.startswith("networks/") and is_onnx(folder):
            continue
        if not any(folder.glob("*.safetensors")):
            yield f"{name} has no safetensors file"
        for file in filter(Path.is_file, folder.rglob("*")):
            owner = tools.get(name.removeprefix("tools/"))
            if file.suffix == ".json" and getattr(owner, "saves_a_model_name", True):
                yield from _code_named_in(file)


def _code_named_in(file: Path) -> Iterator[str]:
    try:
        content = read_json(file)
    except ValueError:
        raise AuricleError(f"{file} is damaged. Copy or export the model again.") from None
    if file.name == "model.json" and isinstance(content, dict):
        if "name" in content and not is_built_in(str(content["name"])):
            yield f"the network {content['name']} is code"
    elif file.name.endswith("config.json") and _points_elsewhere(content):
        yield f"{file.name} names code or a model to fetch"


def _points_elsewhere(settings: Any) -> bool:
    """Whether transformers would follow these settings out of the folder."""
    if not isinstance(settings, dict):
        return False
    keys = ("auto_map", "backbone", "attn_implementation", "_attn_implementation")
    return any(settings.get(key) for key in keys) or any(map(_points_elsewhere, settings.values()))
