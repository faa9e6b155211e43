"""A training set, placed on its canvases once and kept where batches are quickest to draw."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import torch
from torch import Tensor

from auricle.data.pictures import Pixels
from auricle.models.preprocessing import Preprocessing

log = logging.getLogger(__name__)

MOST_IN_MEMORY = 2**30  # bytes; more goes to a mapped file
_GPU_SHARE = 0.35  # of its free memory; the rest is the network's
_AT_ONCE = 1024


class Canvases:
    """`scratch` is a folder with room for them, since /tmp is often small or in memory."""

    def __init__(
        self,
        pictures: Sequence[Pixels],
        preprocessing: Preprocessing,
        device: torch.device,
        scratch: Path,
    ) -> None:
        shape = (len(pictures), *preprocessing.canvas[::-1], 3)
        size = int(np.prod(shape))
        if device.type == "cuda" and size <= _GPU_SHARE * torch.cuda.mem_get_info(device)[0]:
            self._all, place = torch.empty(shape, dtype=torch.uint8, device=device), "on the GPU"
        elif size <= MOST_IN_MEMORY:
            self._all, place = torch.empty(shape, dtype=torch.uint8), "in memory"
        else:
            self._all, place = _mapped(shape, scratch), "in a mapped file"
        for start in range(0, len(pictures), _AT_ONCE):
            placed = preprocessing.place(pictures[start : start + _AT_ONCE])
            self._all[start : start + _AT_ONCE] = placed.permute(0, 2, 3, 1)
        self._device = device
        log.info("Keeping %d pictures %s (%.2f GB)", len(pictures), place, size / 1e9)

    def __getitem__(self, batch: Tensor) -> Tensor:
        """Bytes on the device, as pictures × 3 × height × width. The host doesn't wait for them."""
        drawn = self._all[batch.to(self._all.device, non_blocking=True)]
        if self._device.type == "cuda" and not drawn.is_cuda:
            drawn = drawn.pin_memory()
        return drawn.to(self._device, non_blocking=True).permute(0, 3, 1, 2)


def _mapped(shape: tuple[int, ...], scratch: Path) -> Tensor:
    with TemporaryFile(dir=scratch) as file:
        # Written out, since a full disk would otherwise show as a crash in some later assignment.
        for _ in range(shape[0]):
            file.write(bytes(int(np.prod(shape[1:]))))
        file.flush()
        return torch.from_numpy(np.memmap(file, np.uint8, "r+", shape=shape))
