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
        self._root = folder if self._device.type == "cpu" else None
        self._checksums: dict[torch.Size, str] = {}

    @torch.no_grad()
    def __call__(self, inputs: Tensor) -> dict[int, Tensor]:
        """By the stage's number, batch × channels × rows × columns."""
        files = [self._file(each) for each in inputs]
        found = list(map(_read, files))
        missing = [number for number, maps in enumerate(found) if maps is None]
        for start in range(0, len(missing), BATCH):
            numbers = missing[start : start + BATCH]
            batch = inputs[numbers + numbers[-1:] * (BATCH - len(numbers))]
            maps = self._computed(batch)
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

    def _computed(self, batch: Tensor) -> list[Tensor]:
        with inferring_in(self._format):
            return self._backbone.feature_maps(batch.contiguous(memory_format=torch.channels_last))

    def _file(self, pixels: Tensor) -> Path | None:
        if self._root is None:
            return None
        if pixels.shape not in self._checksums:
            self._checksums[pixels.shape] = self._checksum(pixels.shape)
        name = hashlib.sha256(pixels.movedim(0, -1).numpy().tobytes()).hexdigest()
        return self._root / self._checksums[pixels.shape] / name

    def _checksum(self, shape: torch.Size) -> str:
        settings = shape, self._stages, self._format, torch.get_num_threads()
        digest = hashlib.sha256(f"{self._backbone} {settings}".encode())
        # Networks with the same layers and weights can differ in their code, as LBP and HOG do.
        noise = torch.rand(1, *shape, generator=torch.Generator().manual_seed(0))
        answers = [each.float() for each in self._computed(noise)]
        for tensor in (*self._backbone.state_dict().values(), *answers):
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
