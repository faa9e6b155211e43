"""The augmentation of Alshazly et al. 2019, section 4.2, on whole batches.

Images are floats from 0 to 1, as batch × 3 × height × width. Each gets its own draw.
The paper's last step, normalisation, is `Preprocessing.normalize`.
"""

import math
from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from auricle.config.recipes import Augmentation
from auricle.models.preprocessing import constant
from auricle.training.precision import single_precision

_LUMA = (0.299, 0.587, 0.114)
_NOISE_MEAN, _NOISE_STD = 0.5, 0.5

_ColourChange = tuple[Callable[[Tensor, Tensor], Tensor], Tensor]  # with each image's amount


def augment(images: Tensor, settings: Augmentation, fill: Sequence[float]) -> Tensor:
    """Warp and recolour a batch at random. It is batch × 3 × height × width, from 0 to 1."""
    return recolor(warp(images, draw_warps(images, settings, fill), fill), settings)


@single_precision()
def draw_warps(
    images: Tensor, settings: Augmentation, fill: Sequence[float] | None = None
) -> Tensor:
    """Scaling, rotation, shear, crop, resizing and the flip, as one matrix for each image.

    A matrix takes a place in the output to its source, in pixels from the centre. One
    resampling blurs less than five would. The flip commutes with the colour steps before it.
    `fill` is the colour of the padding, if the images have any.
    """
    if settings.chain == "ensembles":
        return _draw_ensembles_warps(images, settings, fill)
    height, width = images.shape[2:]
    scale = _uniform(images, settings.min_area, 1).sqrt()
    angle = _within(images, settings.rotation).deg2rad()
    shear = _within(images, settings.shear) * width / height
    window = _uniform(images, 1 - settings.crop, 1).sqrt()
    across, down = (_within(images, side / 2) * (1 - window) for side in (width, height))
    mirrors = _chance(images, settings.flip_chance)
    if settings.fit_canvas:
        # How far the turned and sheared image reaches, in halves of the canvas's sides.
        cos, sin = angle.cos(), angle.sin()
        wide = (cos + shear * sin).abs() + (sin - shear * cos).abs() * height / width
        tall = sin.abs() * width / height + cos.abs()
        scale = scale.minimum(1 / wide.maximum(tall))
    return _unturn(angle, shear) @ _uncrop(window, across, down, mirrors) / scale.view(-1, 1, 1)


def _draw_ensembles_warps(
    images: Tensor, settings: Augmentation, fill: Sequence[float] | None
) -> Tensor:
    """The image is pasted somewhere on the canvas, which then turns, is cropped and is enlarged."""
    height, width = images.shape[2:]
    canvas = constant([width, height], images)
    before, after = images.new_zeros(2, len(images), 2) if fill is None else _padding(images, fill)
    size = canvas - before - after
    # An image too narrow to cover `min_area` of the canvas keeps its largest size.
    smallest = (settings.min_area * width * height / size.prod(1)).sqrt().clamp(max=1)
    scale = smallest + (1 - smallest) * _uniform(images, 0, 1)
    slack = canvas - size * scale[:, None]
    place = slack * torch.stack([_within(images, 0.5), _within(images, 0.5)], dim=1)
    offset = place - scale[:, None] * (before - after) / 2

    angle = _within(images, settings.rotation).deg2rad()
    shear = _within(images, settings.shear) * width / height
    top, bottom = (_uniform(images, 0, settings.crop / 2) for _ in range(2))
    window = 1 - top - bottom
    across, down = _within(images, width / 2) * (1 - window), (top - bottom) * height / 2
    mirrors = _chance(images, settings.flip_chance)

    on_canvas = _unturn(angle, shear) @ _uncrop(window, across, down, mirrors)
    return (on_canvas - F.pad(offset[..., None], [2, 0])) / scale.view(-1, 1, 1)


def _padding(images: Tensor, fill: Sequence[float]) -> Tensor:
    """The columns and rows that are all `fill`: those before each image, and those after it."""
    # The canvas holds the fill rounded to a byte.
    is_image = (images - constant(fill, images).view(-1, 1, 1)).abs().amax(1) > 0.6 / 255
    columns, rows = is_image.any(1).float(), is_image.any(2).float()
    before = torch.stack([columns.argmax(1), rows.argmax(1)], dim=1)
    after = torch.stack([columns.flip(1).argmax(1), rows.flip(1).argmax(1)], dim=1)
    return torch.stack([before, after])


def _unturn(angle: Tensor, shear: Tensor) -> Tensor:
    zero, one, cos, sin = torch.zeros_like(angle), torch.ones_like(angle), angle.cos(), angle.sin()
    return _matrices([cos, -sin], [sin, cos]) @ _matrices([one, shear], [zero, one])


def _uncrop(window: Tensor, across: Tensor, down: Tensor, mirrors: Tensor) -> Tensor:
    zero, flip = torch.zeros_like(window), 1 - 2 * mirrors.float()
    return _matrices([window * flip, zero, across], [zero, window, down])


@single_precision()
def warp(images: Tensor, warps: Tensor, fill: Sequence[float] | None) -> Tensor:
    """Apply an affine matrix to each image. With no `fill`, the image's edge is drawn out."""
    height, width = images.shape[2:]
    half = constant([width / 2, height / 2, 1], images)
    grid = F.affine_grid(warps * half / half[:2, None], list(images.shape), align_corners=False)
    if fill is None:
        return F.grid_sample(images, grid, padding_mode="border", align_corners=False)
    background = constant(fill, images).view(-1, 1, 1)
    return F.grid_sample(images - background, grid, align_corners=False) + background


@single_precision()
def warp_boxes(boxes: Tensor, warps: Tensor, size: tuple[int, int]) -> Tensor:
    """Where `warp` puts each box, given as its edges in shares of the (width, height) `size`."""
    extent = boxes.new_tensor(size)
    centres = ((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5) * extent
    forward = torch.linalg.inv(warps[:, :, :2])
    moved = (forward @ (centres - warps[:, :, 2])[..., None])[..., 0]
    # As for the ellipse within the box, whose own box grows less when it turns.
    reach = (forward * ((boxes[:, 2:] - boxes[:, :2]) / 2 * extent)[:, None]).norm(dim=2)
    return (torch.cat([moved - reach, moved + reach], dim=1) / extent.repeat(2) + 0.5).clamp(0, 1)


@single_precision()
def recolor(images: Tensor, settings: Augmentation) -> Tensor:
    """Blur and noise, and then changes of brightness, contrast, saturation and hue."""
    if settings.blur_chance:
        blurs = _chance(images, settings.blur_chance).view(-1, 1, 1, 1)
        if settings.chain == "ensembles":
            sigma, reach = settings.blur_sigma, math.ceil(3 * settings.blur_sigma)
        else:
            sigma, reach = settings.blur_radius / 2, settings.blur_radius
        images = torch.where(blurs, blur(images, sigma, reach), images)
    if settings.noise:
        noise = torch.randn_like(images) * _NOISE_STD + _NOISE_MEAN
        images = _blend(noise, images, _uniform(images, 1 - settings.noise, 1))
    changes: list[_ColourChange] = [
        (adjust_brightness, 1 + _within(images, settings.brightness)),
        (adjust_contrast, 1 + _within(images, settings.contrast)),
        (adjust_saturation, 1 + _within(images, settings.saturation)),
    ]
    if settings.hue:
        changes.append((shift_hue, _within(images, settings.hue)))
    if settings.chain == "ensembles":
        return _in_random_orders(images, changes)
    for change, amounts in changes:
        images = change(images, amounts)
    return images


def _in_random_orders(images: Tensor, changes: list[_ColourChange]) -> Tensor:
    """Make every change to every image, in an order that each image draws for itself."""
    # Drawn on the host, which would otherwise wait for the GPU to tell it whose turn it is.
    orders = torch.rand(len(images), len(changes)).argsort(1)
    images = images.clone()
    for turn in orders.unbind(1):
        for number, (change, amounts) in enumerate(changes):
            rows = (turn == number).nonzero()[:, 0].to(images.device, non_blocking=True)
            images[rows] = change(images[rows], amounts[rows])
    return images


def blur(images: Tensor, sigma: float, reach: int) -> Tensor:
    """Blur a batch with a Gaussian that is cut off `reach` pixels from its centre."""
    offsets = torch.arange(-reach, reach + 1, device=images.device)
    kernel = (-0.5 * (offsets / sigma) ** 2).softmax(0).expand(3, 1, 1, -1)
    padded = F.pad(images, [reach] * 4, mode="replicate")
    return F.conv2d(F.conv2d(padded, kernel, groups=3), kernel.mT, groups=3)


def adjust_brightness(images: Tensor, factors: Tensor) -> Tensor:
    """Scale each image's brightness by its factor."""
    return _blend(images.new_zeros(()), images, factors)


def adjust_contrast(images: Tensor, factors: Tensor) -> Tensor:
    """Scale each image's contrast about its mean grey by its factor."""
    return _blend(_grey(images).mean((2, 3), keepdim=True), images, factors)


def adjust_saturation(images: Tensor, factors: Tensor) -> Tensor:
    """Scale each image's saturation by its factor."""
    return _blend(_grey(images), images, factors)


def shift_hue(images: Tensor, turns: Tensor) -> Tensor:
    """Turn the hue in HSV, by shares of the circle."""
    red, green, blue = images.unbind(1)
    value = red.maximum(green).maximum(blue)
    chroma = value - red.minimum(green).minimum(blue)
    divisor = chroma.clamp(min=1e-8)
    green_or_blue = torch.where(
        value == green, (blue - red) / divisor + 2, (red - green) / divisor + 4
    )
    sextant = torch.where(value == red, (green - blue) / divisor, green_or_blue)
    sextant = sextant + 6 * turns.view(-1, 1, 1)
    phases = ((sextant + offset) % 6 for offset in (5, 3, 1))
    channels = [value - chroma * phase.minimum(4 - phase).clamp(0, 1) for phase in phases]
    return torch.stack(channels, dim=1)


def _grey(images: Tensor) -> Tensor:
    red, green, blue = images.split(1, dim=1)
    return red * _LUMA[0] + green * _LUMA[1] + blue * _LUMA[2]


def _blend(start: Tensor, end: Tensor, weights: Tensor) -> Tensor:
    return torch.lerp(start, end, weights.view(-1, 1, 1, 1)).clamp_(0, 1)


def _matrices(*rows: list[Tensor]) -> Tensor:
    return torch.stack([torch.stack(row, dim=1) for row in rows], dim=1)


def _uniform(images: Tensor, low: float, high: float) -> Tensor:
    return images.new_empty(len(images)).uniform_(low, high)


def _within(images: Tensor, limit: float) -> Tensor:
    return _uniform(images, -limit, limit)


def _chance(images: Tensor, probability: float) -> Tensor:
    return _uniform(images, 0, 1) < probability
