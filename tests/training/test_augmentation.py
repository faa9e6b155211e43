import pytest
import torch
from torchvision.ops import masks_to_boxes
from torchvision.transforms.v2 import functional as reference

from auricle.config.recipes import Augmentation
from auricle.training import augmentation
from auricle.training.augmentation import augment, draw_warps

CHOICES = ("chain", "blur_radius", "blur_sigma", "fit_canvas")
STEPS = [name for name in Augmentation.model_fields if name not in CHOICES]
OFF = dict.fromkeys(STEPS, 0) | {"min_area": 1}
FILL = (0.2, 0.4, 0.6)


@pytest.fixture
def images():
    torch.manual_seed(0)
    return torch.rand(4, 3, 19, 13)


def only(step):
    return Augmentation(**OFF | {step: getattr(Augmentation(), step)})


@pytest.mark.parametrize(
    ("ours", "theirs", "amounts"),
    [
        ("adjust_brightness", reference.adjust_brightness, [0.8, 1, 1.1, 1.2]),
        ("adjust_contrast", reference.adjust_contrast, [0.6, 1, 1.1, 1.4]),
        ("adjust_saturation", reference.adjust_saturation, [0.8, 1, 1.1, 1.2]),
        ("shift_hue", reference.adjust_hue, [-0.05, 0, 0.02, 0.5]),
    ],
)
def test_colour_steps_match_torchvision(images, ours, theirs, amounts):
    expected = torch.stack(list(map(theirs, images, amounts)))
    changed = getattr(augmentation, ours)(images, torch.tensor(amounts))
    assert torch.allclose(changed, expected, atol=1e-3)


def test_blur_matches_torchvision_away_from_the_edge(images):
    difference = augmentation.blur(images, 1.5, 3) - reference.gaussian_blur(images, 7, 1.5)
    assert difference[..., 3:-3, 3:-3].abs().max() < 1e-5


def test_a_turn_matches_torchvision_on_an_oblong_canvas(images):
    warps = draw_warps(images, only("rotation"))
    angles = torch.atan2(warps[:, 1, 0], warps[:, 0, 0]).rad2deg().tolist()
    for image, turned, angle in zip(
        images, augmentation.warp(images, warps, (0, 0, 0)), angles, strict=True
    ):
        expected = reference.rotate(image, angle, reference.InterpolationMode.BILINEAR)
        assert torch.allclose(turned, expected, atol=1e-4)


@pytest.mark.parametrize("fit_canvas", [True, False])
def test_fitting_the_canvas_keeps_every_corner_and_shrinks_no_further(fit_canvas):
    torch.manual_seed(0)
    settings = Augmentation(min_area=1, crop=0, shear=0.3, fit_canvas=fit_canvas)
    warps, half = draw_warps(torch.zeros(200, 3, 190, 133), settings), torch.tensor([66.5, 95])
    corners = torch.tensor([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * half
    places = torch.linalg.solve(warps[:, :, :2], corners.T.expand(200, 2, 4)).mT
    reach = (places / half).abs().amax((1, 2))
    assert torch.allclose(reach, torch.ones(200), atol=1e-5) if fit_canvas else reach.mean() > 1.2


def test_with_every_step_off_nothing_changes(images):
    assert torch.allclose(augment(images, Augmentation(**OFF), FILL), images, atol=1e-5)


def test_a_certain_flip_mirrors(images):
    flipped = augment(images, Augmentation(**OFF | {"flip_chance": 1}), FILL)
    assert torch.allclose(flipped, images.flip(3), atol=1e-5)


@pytest.mark.parametrize("step", STEPS)
def test_each_step_draws_for_each_image(images, step):
    copies = augment(images[:1].expand(16, -1, -1, -1), only(step), FILL)
    kinds = len(copies.flatten(1).round(decimals=4).unique(dim=0))
    assert kinds == (2 if step.endswith("_chance") else 16)


def test_draws_span_the_papers_ranges():
    torch.manual_seed(0)
    many = torch.zeros(2000, 3, 19, 13)

    def span(values):
        return pytest.approx([values.min().item(), values.max().item()], abs=0.003)

    assert span(1 / draw_warps(many, only("min_area"))[..., :2].det()) == [0.7, 1]
    assert span(draw_warps(many, only("crop"))[..., :2].det()) == [0.9, 1]
    assert span(draw_warps(many, only("shear"))[:, 0, 1] * 19 / 13) == [-0.05, 0.05]
    assert span(draw_warps(many, only("rotation"))[:, 1, 0].asin().rad2deg() / 100) == [-0.45, 0.45]


def test_a_box_moves_with_the_disc_in_it():
    torch.manual_seed(0)
    down, across = torch.meshgrid(torch.arange(120) + 0.5, torch.arange(80) + 0.5, indexing="ij")
    images = ((across - 30).hypot(down - 70) < 10).float().expand(20, 3, -1, -1)
    warps = augmentation.draw_warps(images, Augmentation(crop=0.3))
    boxes = torch.tensor([[20 / 80, 60 / 120, 40 / 80, 80 / 120]]).expand(20, -1)
    moved = augmentation.warp_boxes(boxes, warps, (80, 120)) * torch.tensor([80, 120, 80, 120])
    seen = masks_to_boxes(augmentation.warp(images, warps, None)[:, 0] > 0.5)
    assert torch.allclose(moved, seen + torch.tensor([0, 0, 1, 1]), atol=1)
