"""A model, a user's network or an ear detector as ONNX."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from auricle.config.model_names import DESCRIPTORS
from auricle.data.decoding import Pixels, capped, resize
from auricle.data.synthetic.render import render_ear
from auricle.errors import AuricleError
from auricle.metrics.fusion import fuse
from auricle.models.network import Network
from auricle.models.onnx_network import MODEL_FILE
from auricle.models.onnx_resize import Placing, size_of
from auricle.models.preprocessing import Preprocessing
from auricle.models.saving import load_model
from auricle.recognizer.card import ModelCard, OnnxFile, OnnxInput
from auricle.recognizer.onnx_files import TOLERANCE, write_onnx
from auricle.training.inputs import as_input, predict

_CPU = torch.device("cpu")
_BATCH, _ANY_SIZE = {0: "batch"}, {0: "height", 1: "width"}
_SIZES = ((70, 90), (23, 31), (300, 620))  # to try a resizing on
_AFTER_RESIZING = 0.03  # as OpenCV rounds in its own way, a few pixels differ by a level


class _Member(NamedTuple):
    network: Network
    preprocessing: Preprocessing
    condition: str
    weight: float


def write_model(card: ModelCard, networks: Sequence[Path], out: Path) -> OnnxFile:
    """Write model.onnx for these saved networks, and a file that resizes images for each input."""
    members = []
    for folder, member in zip(networks, card.networks, strict=True):
        network, saved = load_model(folder)
        if saved.name in DESCRIPTORS:
            raise AuricleError(f"{saved.name} is no network, so export it without --onnx.")
        members.append(_Member(network, saved.preprocessing, member.condition, member.weight))
    # Members of one condition share an input, which has the largest canvas among them.
    by_size = sorted(members, key=lambda each: np.prod(each.preprocessing.canvas))
    largest = {each.condition: each.preprocessing for each in by_size}
    canvases = {chain.condition: largest[chain.condition] for chain in card.chains}
    inputs = []
    for chain, preprocessing in zip(card.chains, canvases.values(), strict=True):
        suffix = f"_{chain.condition}" * (len(canvases) > 1)
        described = OnnxInput(
            name=f"images{suffix}",
            condition=chain.condition,
            width=preprocessing.canvas[0],
            height=preprocessing.canvas[1],
            fit=preprocessing.fit,
            fill=[round(255 * level) for level in preprocessing.fill],
            max_side=None if chain.steps else chain.max_side,
            resize=f"resize{suffix}.onnx",
        )
        _write_resizing(preprocessing, described.max_side, out / described.resize)
        inputs.append(described)

    def embedded(*batches: NDArray[np.uint8]) -> list[NDArray[Any]]:
        given = dict(zip(canvases, batches, strict=True))
        found = [
            predict(
                each.network.embed, list(given[each.condition]), each.preprocessing, _CPU
            ).numpy()
            for each in members
        ]
        return [fuse(found, [each.weight for each in members]) if len(found) > 1 else found[0]]

    resizes = any(m.preprocessing.canvas != canvases[m.condition].canvas for m in members)
    difference = write_onnx(
        _Embedding(members, list(canvases)),
        out / MODEL_FILE,
        inputs={each.name: _BATCH for each in inputs},
        outputs=["embeddings"],
        trials=[[_ears(p.canvas, count) for p in canvases.values()] for count in (2, 1, 3)],
        expected=embedded,
        tolerance=_AFTER_RESIZING if resizes else TOLERANCE,
    )
    return OnnxFile(
        file=MODEL_FILE, inputs=inputs, output="embeddings", largest_difference=difference
    )


def write_network(folder: Path, out: Path) -> None:
    """Write the network in `folder` as `OnnxNetwork` runs it, from normalised images."""
    network, saved = load_model(folder)
    preprocessing = saved.preprocessing
    batches = (preprocessing.place(_ears(preprocessing.canvas, count)) for count in (2, 1, 3))
    write_onnx(
        _Features(network),
        out / MODEL_FILE,
        inputs={"images": _BATCH},
        outputs=["embeddings"],
        trials=[[as_input(each, preprocessing, _CPU).contiguous().numpy()] for each in batches],
        expected=lambda images: [network.embed(torch.from_numpy(images)).detach().numpy()],
    )


def write_detector(folder: Path, out: Path) -> float:
    """Write a fitted ear locator as a file that takes one photo of any size."""
    network, saved = load_model(folder)
    detection = _Detection(network, saved.preprocessing)
    return write_onnx(
        detection,
        out / MODEL_FILE,
        inputs={"image": _ANY_SIZE},
        outputs=["box", "confidence", "left"],
        trials=[[_ears(size, 1)[0]] for size in _SIZES],
        expected=lambda image: [x.detach().numpy() for x in detection(torch.from_numpy(image))],
        tolerance=_AFTER_RESIZING,
    )


def _write_resizing(preprocessing: Preprocessing, max_side: int | None, file: Path) -> None:
    def placed(image: Pixels) -> list[NDArray[Any]]:
        shrunk = capped(image, max_side) if max_side else image
        return [preprocessing.place([shrunk]).permute(0, 2, 3, 1).numpy()]

    write_onnx(
        _OneImage(Placing(preprocessing, max_side)),
        file,
        inputs={"image": _ANY_SIZE},
        outputs=["images"],
        trials=[[_ears(size, 1)[0]] for size in _SIZES],
        expected=placed,
        tolerance=0.01,
    )


def _ears(size: tuple[int, int], count: int) -> NDArray[np.uint8]:
    drawn = (render_ear(count, number, "left", size=(64, 88)).pixels for number in range(count))
    return np.stack([resize(pixels, size) for pixels in drawn])


def _normalised(images: Tensor, preprocessing: Preprocessing) -> Tensor:
    return preprocessing.normalize(images.permute(0, 3, 1, 2).float() / 255)


class _Embedding(nn.Module):
    """From a batch of bytes for each condition to what `Ensemble` gives."""

    def __init__(self, members: Sequence[_Member], conditions: list[str]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(each.network for each in members)
        self.placings = nn.ModuleList(Placing(each.preprocessing) for each in members)
        self._members, self._conditions = [each[1:] for each in members], conditions

    def forward(self, *batches: Tensor) -> Tensor:
        found, total = [], sum(weight for *_, weight in self._members)
        for network, placing, member in zip(
            self.networks, self.placings, self._members, strict=True
        ):
            preprocessing, condition, weight = member
            images = batches[self._conditions.index(condition)]
            if (images.shape[2], images.shape[1]) != preprocessing.canvas:
                images = placing(images)
            embeddings = network.embed(_normalised(images, preprocessing))  # type: ignore[operator]
            if len(self._members) == 1:
                return embeddings
            found.append(F.normalize(embeddings) * (weight / total) ** 0.5)
        return torch.cat(found, dim=1)


class _Features(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        return self.network.embed(images)


class _OneImage(nn.Module):
    def __init__(self, placing: Placing) -> None:
        super().__init__()
        self.placing = placing

    def forward(self, image: Tensor) -> Tensor:
        return self.placing(image[None])


class _Detection(nn.Module):
    """From a photo to its ear's edges in pixels, the confidence, and the chance of a left ear."""

    def __init__(self, locator: Network, preprocessing: Preprocessing) -> None:
        super().__init__()
        self.locator, self.placing = locator, Placing(preprocessing)
        self._preprocessing = preprocessing

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        answer = self.locator(_normalised(self.placing(image[None]), self._preprocessing))[0]
        size = size_of(image[None])
        fitted, start = self.placing.area_for(size)
        corners = answer[:4].view(2, 2) * answer.new_tensor(self._preprocessing.canvas)
        shares = ((corners - start.flip(0)) / fitted.flip(0)).clamp(0, 1)
        return (shares * size.flip(0)).float().view(1, 4), answer[4:5], answer[5:]
