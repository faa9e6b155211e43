"""A frozen backbone's feature maps, kept on disk so that the other seeds of a run can use them."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from auricle.config.recipes import Probe
from auricle.models import Network
from auricle.training.precision import inference_format, inferring_in

# A network rounds differently in a batch of another size. With one size, an image's maps don't
# depend on which others were in the cache.
BATCH = 8
_SPARE_BYTES = 10 * 2**30  # that it leaves free on the disk


class FeatureCache:
    """Gives the feature maps that a probe tries, for any inputs. With no folder it keeps none."""

    def __init__(self, backbone: Network, probe: Probe, folder: Path | None) -> None:
        self._backbone, self._stages = backbone.eval(), probe.stages
        self._device = next(backbone.parameters()).device
        self._format = inference_format(probe.bfloat16, self._device)
        # A GPU computes features faster than a disk gives them back.
        is_kept = folder and self._device.type == "cpu"
        settings = self._stages, self._format, torch.get_num_threads()
        self._folder = folder / _checksum(backbone, settings) if folder and is_kept else None

    @torch.no_grad()
    def __call__(self, inputs: Tensor) -> dict[int, Tensor]:
        """By the stage's number, batch × channels × rows × columns."""
        files = [self._file(each) for each in inputs]
        found = list(map(_read, files))
        missing = [number for number, maps in enumerate(found) if maps is None]
        for start in range(0, len(missing), BATCH):
            numbers = missing[start : start + BATCH]
            batch = inputs[numbers + numbers[-1:] * (BATCH - len(numbers))]
            batch = batch.contiguous(memory_format=torch.channels_last)
            with inferring_in(self._format):
                maps = self._backbone.feature_maps(batch)
            for row, number in enumerate(numbers):
                stages = range(len(maps))[-self._stages :]
                found[number] = kept = {
                    str(n): maps[n][row].movedim(0, -1).contiguous() for n in stages
                }
                _write(files[number], kept)
        whole = [each for each in found if each]
        stages_found = sorted(map(int, whole[0]))
        return {
            n: torch.stack([each[str(n)] for each in whole]).float().movedim(-1, 1)
            for n in stages_found
        }

    def _file(self, pixels: Tensor) -> Path | None:
        if self._folder is None:
            return None
        return self._folder / hashlib.sha256(pixels.movedim(0, -1).numpy().tobytes()).hexdigest()


def _checksum(backbone: Network, settings: object) -> str:
    digest = hashlib.sha256(f"{backbone} {settings}".encode())
    for tensor in backbone.state_dict().values():
        digest.update(tensor.contiguous().numpy().tobytes())
    return digest.hexdigest()[:24]


def _read(file: Path | None) -> dict[str, Tensor] | None:
    with suppress(OSError, SafetensorError):  # it is computed again
        return load(file.read_bytes()) if file else None
    return None


def _write(file: Path | None, maps: dict[str, Tensor]) -> None:
    if file is None:
        return
    with suppress(OSError):  # another run may clear the folder
        file.parent.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(file.parent).free > _SPARE_BYTES:
            (partial := file.with_name(uuid4().hex)).write_bytes(save(maps))
            partial.replace(file)
