"""The ensembles paper's augmentation, against a slow chain of Pillow operations."""

import math
from itertools import permutations

import numpy as np
import pytest
import torch
from PIL import Image, ImageEnhance, ImageFilter
from pydantic import ValidationError
from scipy.stats import ks_2samp
from torchvision.transforms.v2 import functional as reference

from auricle.config import load_config
from auricle.config.recipes import Augmentation
from auricle.models.preprocessing import Preprocessing
from auricle.training import augmentation
from auricle.training.augmentation import augment, draw_warps, recolor, warp

CANVAS = WIDTH, HEIGHT = 133, 190
FILL = (120, 100, 90)
SHARES = tuple(level / 255 for level in FILL)
PAPER = Augmentation(chain="ensembles")
NO_COLOUR = {
    "blur_chance": 0,
    "noise": 0,
    "brightness": 0,
    "contrast": 0,
    "saturation": 0,
    "hue": 0,
}
COLOUR_CHANGES = [
    lambda image, share: ImageEnhance.Brightness(image).enhance(1 + 0.2 * (2 * share - 1)),
    lambda image, share: ImageEnhance.Contrast(image).enhance(1 + 0.4 * (2 * share - 1)),
    lambda image, share: ImageEnhance.Color(image).enhance(1 + 0.2 * (2 * share - 1)),
    lambda image, share: reference.adjust_hue(image, 0.05 * (2 * share - 1)),
]


def pillow_geometry(image, draws):
    """Scale, paste, turn and shear, crop, enlarge and flip, by nine draws from 0 to 1."""
    size, left, top, turn, slant, cut_top, cut_bottom, cut_left, flip = draws
    largest = min(WIDTH / image.width, HEIGHT / image.height)
    smallest = min(largest, math.sqrt(0.7 * WIDTH * HEIGHT / image.width / image.height))
    scale = smallest + size * (largest - smallest)
    image = image.resize([round(side * scale) for side in image.size], Image.BILINEAR)

    canvas = Image.new("RGB", CANVAS, FILL)
    canvas.paste(image, (round(left * (WIDTH - image.width)), round(top * (HEIGHT - image.height))))
    # One operation for both, as in torchvision's RandomAffine.
    angle, shear = math.radians(90 * turn - 45), (0.1 * slant - 0.05) * WIDTH / HEIGHT
    cos, sin, centre = math.cos(angle), math.sin(angle), np.divide(CANVAS, 2)
    source = np.array([[cos, -sin], [sin, cos]]) @ [[1, shear], [0, 1]]
    affine = np.column_stack([source, centre - source @ centre]).ravel()
    canvas = canvas.transform(CANVAS, Image.AFFINE, affine, Image.BILINEAR, fillcolor=FILL)

    upper, lower = 0.05 * HEIGHT * cut_top, HEIGHT - 0.05 * HEIGHT * cut_bottom
    kept = WIDTH * (lower - upper) / HEIGHT
    start = cut_left * (WIDTH - kept)
    canvas = canvas.resize(CANVAS, Image.BILINEAR, box=(start, upper, start + kept, lower))
    return canvas.transpose(Image.FLIP_LEFT_RIGHT) if flip < 0.5 else canvas


def smooth_picture(size):
    colours = np.random.default_rng(0).integers(0, 256, (7, 5, 3), np.uint8)
    return Image.fromarray(colours).resize(size, Image.BICUBIC)


def on_canvas(image, copies):
    placing = Preprocessing(canvas=CANVAS, fit="pad", fill=SHARES, mean=SHARES, std=SHARES)
    return (placing.place([np.asarray(image)]) / 255).expand(copies, -1, -1, -1)


def levels(images):
    return images.movedim(-3, -1).numpy() * 255


@pytest.fixture
def draws(monkeypatch):
    """Each batch of uniform draws that the augmentation makes, from 0 to 1."""
    torch.manual_seed(0)
    made = []

    def uniform(images, low, high):
        made.append(torch.rand(len(images)))
        return low + (high - low) * made[-1]

    monkeypatch.setattr(augmentation, "_uniform", uniform)
    return made


@pytest.mark.parametrize("size", [(492, 702), (400, 702), (280, 702), (500, 500)])
def test_the_same_draws_give_pillows_picture(draws, size):
    image = smooth_picture(size)
    canvases = on_canvas(image, 12)
    ours = levels(warp(canvases, draw_warps(canvases, PAPER, SHARES), SHARES))
    theirs = np.stack([pillow_geometry(image, row) for row in torch.stack(draws).T.tolist()])
    # Pillow pastes at whole pixels. Two unrelated draws differ by about 40 levels.
    assert np.abs(ours - theirs).mean((1, 2, 3)).max() < 3


def test_sizes_and_places_spread_as_in_pillows_chain():
    image = Image.new("RGB", CANVAS, (0, 0, 0))
    image.paste((255, 255, 255), (46, 60, 86, 100))
    torch.manual_seed(0)
    ours = levels(
        augment(on_canvas(image, 300), Augmentation(chain="ensembles", **NO_COLOUR), SHARES)
    )
    theirs = [pillow_geometry(image, row) for row in np.random.default_rng(0).random((300, 9))]

    def size_and_place(pixels):
        rows, columns = np.nonzero(np.asarray(pixels)[..., 2] > 127)
        return math.sqrt(len(rows)) / 40, rows.mean(), columns.mean()

    found, expected = (np.array(list(map(size_and_place, side))) for side in (ours, theirs))
    assert ks_2samp(found, expected).pvalue.min() > 0.01
    assert np.median(found[:, 0]) == pytest.approx(0.96, abs=0.015)


def test_the_crop_takes_up_to_a_fifth_of_the_area():
    torch.manual_seed(0)
    settings = Augmentation(chain="ensembles", min_area=1, flip_chance=0)
    areas = draw_warps(torch.zeros(20_000, 3, 2, 2), settings)[..., :2].det()
    assert [areas.min(), areas.max()] == pytest.approx([0.81, 1], abs=0.003)


@pytest.mark.parametrize(("changes", "radius"), [({}, 2), ({"blur_sigma": 1.2}, 1.2)])
def test_the_blur_is_pillows(changes, radius):
    image = smooth_picture((30, 43)).quantize(4).convert("RGB").resize(CANVAS, Image.NEAREST)
    settings = Augmentation(chain="ensembles", **NO_COLOUR | {"blur_chance": 1} | changes)
    ours = levels(recolor(on_canvas(image, 1), settings))

    def distance(radius):
        return np.abs(ours - np.asarray(image.filter(ImageFilter.GaussianBlur(radius)))).mean()

    assert distance(radius) < 0.4
    assert distance(radius) < min(distance(radius * 0.85), distance(radius * 1.15))


def test_each_image_changes_its_colours_in_an_order_of_its_own(draws):
    image = smooth_picture((12, 12))
    pixels = reference.to_image(image)[None].expand(300, -1, -1, -1) / 255
    settings = Augmentation(chain="ensembles", blur_chance=0, noise=0)
    ours = levels(recolor(pixels, settings))

    def changed(order, shares):
        result = image
        for number in order:
            result = COLOUR_CHANGES[number](result, shares[number])
        return np.asarray(result)

    nearest = []
    for found, shares in zip(ours, torch.stack(draws).T.tolist(), strict=True):
        distances = {
            order: np.abs(found - changed(order, shares)).mean() for order in permutations(range(4))
        }
        nearest.append(min(distances, key=distances.get))
        assert distances[nearest[-1]] < 3  # Pillow cuts each result down to a byte
    assert len(set(nearest)) == 24


def test_every_order_of_the_colour_changes_is_as_likely():
    torch.manual_seed(0)

    def append(digit):
        return lambda images, _: 10 * images + digit, torch.zeros(2400)

    written = augmentation._in_random_orders(torch.zeros(2400), list(map(append, [1, 2, 3, 4])))
    orders, counts = written.int().unique(return_counts=True)
    assert orders.tolist() == [int("".join(order)) for order in permutations("1234")]
    assert 65 < counts.min() < counts.max() < 135


def test_the_papers_config_uses_this_chain(root):
    recipes = load_config(root / "config/paper.yaml").recipes
    for name in ("scratch", "feature_extraction", "fine_tuning"):
        assert recipes[name].augmentation == recipes[name].on("wput_3348").augmentation == PAPER


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"chain": "ensembles", "fit_canvas": True}, "take `fit_canvas` out"),
        ({"chain": "ensembles", "blur_radius": 1}, "set `blur_sigma`"),
        ({"blur_sigma": 1}, "needs `chain: ensembles`"),
    ],
)
def test_a_setting_of_the_other_chain_is_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        Augmentation(**settings)
