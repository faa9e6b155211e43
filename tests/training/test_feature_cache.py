import numpy as np
import pytest
import torch

from auricle.config import parse_config
from auricle.config.experiments import Member
from auricle.config.recipes import Probe, Recipe
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.training.feature_cache import FeatureCache
from auricle.training.linear_probe import fit_linear_probe


@pytest.fixture
def backbone():
    torch.manual_seed(0)
    return build_model("timm:test_resnet", 0, (32, 48)).eval()


def test_kept_features_are_those_of_the_network(backbone, tmp_path):
    images = torch.randn(11, 3, 48, 32)
    FeatureCache(backbone, Probe(), tmp_path)(images[3:8])
    next(tmp_path.glob("*/*")).write_bytes(b"cut short")
    mixed, fresh = (FeatureCache(backbone, Probe(), each)(images) for each in (tmp_path, None))
    plain = backbone.feature_maps(images)
    assert list(mixed) == list(range(len(plain)))[-3:]
    for stage, maps in mixed.items():
        assert torch.equal(maps, fresh[stage])
        torch.testing.assert_close(maps, plain[stage], atol=1e-4, rtol=1e-4)


def test_other_weights_and_number_formats_share_nothing(backbone, tmp_path, bfloat16):
    image = torch.randn(1, 3, 48, 32)
    single = FeatureCache(backbone, Probe(), tmp_path)(image)
    half = FeatureCache(backbone, Probe(bfloat16=True), tmp_path)(image)
    for stage, maps in single.items():
        assert (half[stage] - maps).norm() < 0.05 * maps.norm()
    next(backbone.parameters()).data *= 2
    FeatureCache(backbone, Probe(), tmp_path)(image)
    assert len(list(tmp_path.glob("*/*"))) == 3


def test_descriptors_share_nothing(tmp_path):
    images = torch.rand(2, 3, 48, 32)
    for name in ("lbp", "hog", "colour_histogram"):
        descriptor = build_model(name, 0, (32, 48))
        maps = FeatureCache(descriptor, Probe(), tmp_path)(images)[0]
        assert torch.equal(maps.flatten(1), descriptor.embed(images))


def test_the_same_weights_with_other_code_share_nothing(backbone, tmp_path):
    images = torch.randn(2, 3, 48, 32)
    before = FeatureCache(backbone, Probe(), tmp_path)(images)
    plain = backbone.feature_maps
    backbone.feature_maps = lambda batch: [-each for each in plain(batch)]
    for stage, maps in FeatureCache(backbone, Probe(), tmp_path)(images).items():
        assert torch.equal(maps, -before[stage])


def test_the_same_copies_serve_every_seed(backbone, tmp_path):
    recipe = Recipe(strategy="probe", probe=Probe(augmented_copies=2, same_copies=True))
    canvases, labels = torch.randint(256, (12, 3, 48, 32), dtype=torch.uint8), torch.arange(12) % 3
    for seed, rows in enumerate([slice(0, 9), slice(3, 12)]):
        torch.manual_seed(seed)
        preprocessing = stretched_for(backbone)
        fit_linear_probe(backbone, canvases[rows], labels[rows], recipe, preprocessing, tmp_path)
    assert len(list(tmp_path.glob("*/*"))) == 12 * 4


def test_a_colour_probe_chooses_among_histograms_as_numpy_counts_them():
    pixels = torch.randint(256, (1, 3, 48, 32))
    stages = build_model("colour_histogram", 0, (32, 48)).feature_maps(pixels / 255)
    for bins, maps in zip((8, 16, 32), stages, strict=True):
        counts, _ = np.histogramdd(pixels[0].flatten(1).T.numpy(), bins, [(0, 256)] * 3)
        assert maps.flatten().square().numpy() == pytest.approx(counts.ravel() / (48 * 32), 1e-5)
    assert torch.equal(
        build_model("colour_histogram_32", 0, (32, 48)).embed(pixels / 255), maps.flatten(1)
    )


def test_the_shipped_colour_control_is_not_fitted_on_recoloured_copies(settings_of):
    recipe = parse_config(settings_of("ami")).recipe_of(
        Member(model="colour_histogram", recipe="probe"), "ami"
    )
    assert recipe.probe.augmented_copies == 0


def test_the_colour_control_tells_people_who_differ_only_in_brightness():
    torch.manual_seed(0)
    labels = torch.arange(20).repeat(6)
    light = 70 + 2.5 * labels[:, None, None, None] + 14 * torch.randn(120, 3, 48, 32)
    canvases, control = light.clamp(0, 255).byte(), build_model("colour_histogram", 0, (32, 48))
    recipe = Recipe(strategy="probe")
    probe, _ = fit_linear_probe(control, canvases[:80], labels[:80], recipe, stretched_for(control))
    answers = probe.classifier(probe.embed(canvases[80:] / 255)).argmax(1)
    assert (answers == labels[80:]).float().mean() > 0.9
