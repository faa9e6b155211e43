"""Identification and verification on the pretend GPU."""

import numpy as np
import pandas as pd
import pytest
import torch

from auricle.config.experiments import Split, Timing
from auricle.config.recipes import Recipe
from auricle.data.splits import split_images
from auricle.models import build_model
from auricle.report.papers.published import OVERLAP_RECIPE
from auricle.studies.embedding import embed, fit_embedder
from auricle.studies.gradcam import write_gradcam
from auricle.studies.identification import fit_identifier
from auricle.studies.refinement import refine
from auricle.studies.timing import measure_models

MODEL = "timm:test_resnet"
BRIEF = {"canvas": (32, 44), "epochs": 1, "batch_size": 16}


@pytest.fixture
def identify(ears, small_weights, tmp_path):
    def run(device, **settings):
        recipe, split = Recipe(**BRIEF | settings), split_images(ears.manifest, Split(), 0)
        given = {"model": MODEL, "weights": small_weights if recipe.pretrained else None}
        return fit_identifier(ears, split, tmp_path, recipe=recipe, seed=0, device=device, **given)

    return run


@pytest.mark.parametrize(
    "settings",
    [
        {"strategy": "scratch", "augmentation": {"fit_canvas": True}},
        {"strategy": "scratch", "augmentation": {"chain": "ensembles"}},
        {"strategy": "feature_extraction"},
        {"strategy": "feature_extraction", "freeze_statistics": False},
        {"strategy": "fine_tuning", "batch_size": 8, "accumulate": 2},
        {"strategy": "probe", "probe": {"augmented_copies": 1}},
    ],
    ids=str,
)
def test_identification_gives_the_cpus_posteriors(gpu, cpu, identify, settings):
    with gpu.computing():
        found = identify(gpu.device, **settings).probabilities
    assert found == pytest.approx(identify(cpu, **settings).probabilities, abs=1e-3)


@pytest.mark.parametrize("strategy", ["feature_extraction", "probe"])
def test_grad_cam(gpu, identify, ears, tmp_path, strategy):
    identify(gpu.device, strategy=strategy)
    with gpu.computing():
        shown = write_gradcam(tmp_path, ears, tmp_path / "gradcam", gpu.device)
    assert any(shown[each][..., 3].any() for each in shown.ids)


@pytest.mark.parametrize("optimizer", ["sgd", "adamw"])
def test_identification_in_mixed_precision(gpu, identify, tmp_path, optimizer):
    def loss(mixed):
        identify(gpu.device, optimizer=optimizer, learning_rate=1e-4, mixed_precision=mixed)
        return pd.read_csv(tmp_path / "curve.csv")["loss"].item()

    with gpu.computing(torch.float16):
        assert loss(True) == pytest.approx(loss(False), rel=0.02)


@pytest.mark.parametrize(
    "settings",
    [
        {"strategy": "scratch"},
        {"strategy": "feature_extraction", "projection": 8},
        {"strategy": "frozen"},
    ],
    ids=str,
)
def test_verification_gives_the_cpus_embeddings(gpu, cpu, ears, small_weights, tmp_path, settings):
    recipe = Recipe(**BRIEF, learning_rate=1e-4, **settings)
    given = {"model": MODEL, "weights": small_weights if recipe.pretrained else None, "seed": 0}

    def embeddings(device):
        fit_embedder(ears, ears.manifest, tmp_path, recipe=recipe, device=device, **given)
        return embed(tmp_path, ears, ears.ids, device)

    with gpu.computing():
        found = embeddings(gpu.device)
    assert found == pytest.approx(embeddings(cpu), abs=1e-3)


def test_a_vit_trains_as_in_the_overlap_paper_and_is_refined(gpu, ears, tmp_path):
    changes = {"epochs": 1, "batch_size": 4, "accumulate": 2, "token_masking": 0.25}
    recipe = OVERLAP_RECIPE.model_copy(update=changes | {"warmup_epochs": 0})
    given = {"model": "vit_t_p56_s56", "recipe": recipe, "seed": 0, "device": gpu.device}
    with gpu.computing(torch.float16):
        fit_embedder(ears, ears.manifest[::6], tmp_path, **given)
    with gpu.computing():
        refine(tmp_path, ears, tmp_path / "refined", mirror=True, whitening=0.25, device=gpu.device)
    with gpu.computing():
        found = embed(tmp_path / "refined", ears, ears.ids, gpu.device)
    assert np.abs(found.mean(0)).max() < 0.01 * found.std()


@pytest.mark.parametrize(
    ("name", "canvas"), [("vgg11", (32, 32)), ("iresnet18", (32, 32)), ("dinov2_small", (28, 28))]
)
def test_the_other_families_run_forward_and_back_in_mixed_precision(gpu, name, canvas):
    network = build_model(name, 3, canvas).on(gpu.device)
    images = torch.randn(2, *network.input_size, device=gpu.device)
    with gpu.computing(torch.float16), torch.autocast("cuda"):
        loss = network(images).logsumexp(1).sum()
    loss.backward()
    assert network.classifier.weight.grad.any()
    assert all(each.is_cuda for each in network.feature_maps(images))


def test_timing(gpu):
    with gpu.computing():
        table = measure_models(Timing(models=[MODEL], canvas=(32, 32), batch_size=2), gpu.device)
    assert table["model"].tolist() == [MODEL]
