"""A training set, placed on its canvases once and kept where batches are quickest to draw."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor

from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet
from auricle.files import atomic
from auricle.models.preprocessing import Preprocessing
from auricle.plan.jobs import digest

log = logging.getLogger(__name__)

MOST_IN_MEMORY = 2**30  # bytes; more goes to a mapped file
GPU_SHARE = 0.35  # of the memory that is free for the job; the rest is the network's
_AT_ONCE = 1024


def shared_file(
    cache: Path, images: ImageSet, ids: Iterable[str], preprocessing: Preprocessing
) -> Path:
    """Where all jobs keep these images on these canvases. Its name follows from its content."""
    pixels = images.places["digest"].set_axis(images.ids).loc[list(ids)].tolist()
    fill = preprocessing.fill if preprocessing.fit == "pad" else None
    return cache / f"{digest([pixels, preprocessing.canvas, fill])}.bin"


class ImageCache:
    """A training set's images at the network's input size, from which batches are drawn.

    A large set is mapped from the file `shared`, which the first job to need it writes. Without
    one, it is written to the folder `scratch`, since /tmp is often small or in memory.
    """

    def __init__(
        self,
        images: Sequence[Pixels],
        preprocessing: Preprocessing,
        device: torch.device,
        scratch: Path,
        shared: Path | None = None,
    ) -> None:
        shape = (len(images), *preprocessing.canvas[::-1], 3)
        size, chunks = int(np.prod(shape)), _placed(images, preprocessing)
        if device.type == "cuda" and size <= GPU_SHARE * _free_bytes(device):
            self._all, place = _gathered(chunks, shape, device), "on the GPU"
        elif size <= MOST_IN_MEMORY:
            self._all, place = _gathered(chunks, shape, torch.device("cpu")), "in memory"
        elif shared:
            _write_once(chunks, size, shared)
            self._all, place = _mapped(shared, shape), f"in a mapped file, {shared}"
        else:
            with TemporaryFile(dir=scratch) as file:
                _write(chunks, file)
                self._all, place = _mapped(file, shape), "in a mapped file"
        self._device = device
        log.info("Keeping %d images %s (%.2f GB)", len(images), place, size / 1e9)

    def __getitem__(self, batch: Tensor) -> Tensor:
        """Bytes on the device, as images × 3 × height × width. The host doesn't wait for them."""
        drawn = self._all[batch.to(self._all.device, non_blocking=True)]
        if self._device.type == "cuda" and not drawn.is_cuda:
            drawn = drawn.pin_memory()
        return drawn.to(self._device, non_blocking=True).permute(0, 3, 1, 2)


def _free_bytes(device: torch.device) -> float:
    free, total = torch.cuda.mem_get_info(device)
    return min(free, total * torch.cuda.get_per_process_memory_fraction(device.index))


def _placed(images: Sequence[Pixels], preprocessing: Preprocessing) -> Iterator[Tensor]:
    for start in range(0, len(images), _AT_ONCE):
        yield preprocessing.place(images[start : start + _AT_ONCE]).permute(0, 2, 3, 1)


def _gathered(chunks: Iterable[Tensor], shape: tuple[int, ...], device: torch.device) -> Tensor:
    whole = torch.empty(shape, dtype=torch.uint8, device=device)
    for part, chunk in zip(whole.split(_AT_ONCE), chunks, strict=True):
        part.copy_(chunk)
    return whole


def _write_once(chunks: Iterable[Tensor], size: int, path: Path) -> None:
    """Jobs that start together wait for the first. A killed job's lock is free at once."""
    with FileLock(path.with_suffix(".lock")):
        if not (path.exists() and path.stat().st_size == size):
            with atomic(path) as partial, partial.open("wb") as file:
                _write(chunks, file)
                os.fsync(file.fileno())


def _write(chunks: Iterable[Tensor], file: IO[bytes]) -> None:
    file.writelines(chunk.numpy().data for chunk in chunks)
    file.flush()


def _mapped(file: Path | IO[bytes], shape: tuple[int, ...]) -> Tensor:
    # Copy on write, since torch has no read-only tensors.
    return torch.from_numpy(np.memmap(file, np.uint8, "c", shape=shape))
