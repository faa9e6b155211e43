"""`Preprocessing.place` in tensor operations, so that an ONNX file can resize as auricle does.

Each of OpenCV's ways to resize is a matrix for the rows and one for the columns. Sizes are
tensors here, which lets one graph take images of any size.
"""

import torch
from torch import Tensor, nn

from auricle.models.preprocessing import Preprocessing

_CUBIC = -0.75  # OpenCV's coefficient


class Placing(nn.Module):
    """Turns bytes, batch × height × width × 3, into the same on a network's canvas.

    With `max_side`, larger images are first shrunk to that, as when a dataset is decoded.
    """

    def __init__(self, preprocessing: Preprocessing, max_side: int | None = None) -> None:
        super().__init__()
        self._preprocessing, self._max_side = preprocessing, max_side

    def forward(self, images: Tensor) -> Tensor:
        size, images = size_of(images), images.float()
        if most := self._max_side:
            capped = _scaled(size, (most / size).min().clamp(max=1))
            images, size = _resized(images, size, capped, (most, most), 0 * size), capped
        canvas = self._preprocessing.canvas[::-1]
        fitted, start = self.area_for(size)
        placed = _resized(images, size, fitted, canvas, start)
        rows, columns = (torch.arange(canvas[axis]) - start[axis] for axis in (0, 1))
        is_used = (
            ((rows >= 0) & (rows < fitted[0]))[:, None] & (columns >= 0) & (columns < fitted[1])
        )
        fill = placed.new_tensor([round(255 * level) for level in self._preprocessing.fill])
        return torch.where(is_used[..., None], placed, fill).to(torch.uint8)

    def area_for(self, size: Tensor) -> tuple[Tensor, Tensor]:
        """The height and width that an image gets on the canvas, and its top left corner."""
        canvas = size.new_tensor(self._preprocessing.canvas[::-1])
        fitted = (
            _scaled(size, (canvas / size).min()) if self._preprocessing.fit == "pad" else canvas
        )
        return fitted, ((canvas - fitted) / 2).floor()


def size_of(images: Tensor) -> Tensor:
    """The height and width of batch × height × width × 3, in a way that an export leaves open."""
    return torch.stack([torch.ones(images.shape[axis]).sum() for axis in (1, 2)]).double()


def _scaled(size: Tensor, scale: Tensor) -> Tensor:
    return (size * scale).round().clamp(min=1)


def _resized(
    images: Tensor, size: Tensor, wanted: Tensor, room: tuple[int, int], start: Tensor
) -> Tensor:
    """The first `size` rows and columns, as `wanted` ones that begin at `start` within `room`."""
    shrinks, shrinks_both = wanted[0] * wanted[1] < size[0] * size[1], (wanted <= size).all()
    for axis in (0, 1):
        places = (torch.arange(room[axis]) - start[axis])[:, None]
        sources, step = torch.arange(images.shape[axis + 1]), size[axis] / wanted[axis]
        by_area = _by_area(places, sources, step)
        mixed = _by_two(places, sources, step, size[axis] - 1)
        cubic = _by_four(places, sources, step, size[axis] - 1)
        weights = torch.where(shrinks, torch.where(shrinks_both, by_area, mixed), cubic).float()
        images = (images.movedim(axis + 1, -1) @ weights.T).movedim(-1, axis + 1)
    return (images + 0.5).floor().clamp(0, 255)


def _by_area(places: Tensor, sources: Tensor, step: Tensor) -> Tensor:
    before, after = ((edge * step - sources).clamp(0, 1) for edge in (places, places + 1))
    return (after - before) / step


def _by_two(places: Tensor, sources: Tensor, step: Tensor, last: Tensor) -> Tensor:
    """What OpenCV makes of `INTER_AREA` if one side grows."""
    first = (places * step).floor()
    beyond = (places + 1 - (first + 1) / step).float().clamp(min=0)
    share = beyond - beyond.floor()
    return (sources == first) * (1 - share) + (sources == (first + 1).minimum(last)) * share


def _by_four(places: Tensor, sources: Tensor, step: Tensor, last: Tensor) -> Tensor:
    centres = (places + 0.5) * step - 0.5
    taps = centres.floor() + torch.arange(-1, 3)
    far = (taps - centres).abs()
    inner = ((_CUBIC + 2) * far - (_CUBIC + 3)) * far * far + 1
    outer = _CUBIC * (((far - 5) * far + 8) * far - 4)
    weights, taps = torch.where(far <= 1, inner, outer), taps.clamp(min=0).minimum(last)
    return torch.stack([(sources == taps[:, n, None]) * weights[:, n, None] for n in range(4)]).sum(
        0
    )
