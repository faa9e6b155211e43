"""An exported folder's networks, each behind its condition's chain. Often there is just one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.data.uncropped import looks_uncropped
from auricle.hardware import precision_of_jobs
from auricle.metrics.fusion import fuse
from auricle.models.network import Network
from auricle.models.onnx_network import OnnxNetwork
from auricle.models.preprocessing import Preprocessing
from auricle.models.saving import load_model, read_model_card
from auricle.recognizer.card import ModelCard, is_onnx, network_place
from auricle.recognizer.chain import Folders
from auricle.recognizer.preparer import Preparer
from auricle.recognizer.quality import quality_of
from auricle.studies.explaining import Shares, WeightedNetwork, embedder, pair_shares
from auricle.training.inputs import predict
from auricle.training.precision import inference_format, inferring_in


class Ensemble:
    """Prepares and embeds images with each network of an exported folder, and fuses the results."""

    def __init__(
        self, card: ModelCard, folders: Folders, device: torch.device, bfloat16: bool = False
    ) -> None:
        self._members, self._device = card.networks, device
        self._format = inference_format(bfloat16, device)
        self._preparers = {c.condition: Preparer(c, folders, device) for c in card.chains}
        # Its images are the most like those that the side tool was fitted on.
        self._tells_sides = max(card.chains, key=lambda chain: chain.sides_after).condition
        loaded = [_load(folders[network_place(n)]) for n in range(len(card.networks))]
        self._networks = [(network.on(device), preprocessing) for network, preprocessing in loaded]

    @precision_of_jobs()
    def __call__(
        self, rows: Sequence[Row], images: Sequence[Pixels], sides: bool = False
    ) -> tuple[NDArray[np.float32], list[Row]]:
        """The embeddings, and what was found of each image. Its `status` is the first failure's."""
        prepared = {
            condition: prepare(rows, images, sides=sides and condition == self._tells_sides)
            for condition, prepare in self._preparers.items()
        }
        found = []
        for member, (network, preprocessing) in zip(self._members, self._networks, strict=True):
            inputs = [pixels for _, pixels in prepared[member.condition]]
            with inferring_in(self._format):
                embeddings = predict(network.embed, inputs, preprocessing, self._device)
            found.append(embeddings.float().numpy())
        attributes: list[Row] = []
        for number, (told, _) in enumerate(prepared[self._tells_sides]):
            statuses = (each[number][0]["status"] for each in prepared.values())
            failure = next((status for status in statuses if status != "ok"), None)
            quality = min(quality_of(each[number][1]) for each in prepared.values())
            found_of_it = {"side": told["side"], "status": failure or "ok", "quality": quality}
            height, width = images[number].shape[:2]
            attributes.append(found_of_it | {"looks_uncropped": looks_uncropped(width, height)[0]})
        weights = [member.weight for member in self._members]
        return (fuse(found, weights) if len(found) > 1 else found[0]), attributes

    @precision_of_jobs()
    def explain(self, pair: Sequence[Pixels]) -> dict[str, tuple[list[Pixels], list[Shares]]]:
        """By condition: the two prepared images, and what their cells add to the score."""
        found = {}
        for condition, prepare in self._preparers.items():
            images = [pixels for _, pixels in prepare([{}, {}], pair, sides=False)]
            members = [
                WeightedNetwork(*loaded, member.weight)
                for loaded, member in zip(self._networks, self._members, strict=True)
                if member.condition == condition
            ]
            found[condition] = images, pair_shares(embedder(members, self._device), images)
        return found


def _load(folder: Path) -> tuple[Network, Preprocessing]:
    preprocessing = read_model_card(folder).preprocessing
    if is_onnx(folder):
        return OnnxNetwork(folder, preprocessing.canvas), preprocessing
    return load_model(folder)[0], preprocessing
