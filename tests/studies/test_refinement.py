import numpy as np
import pytest
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import auricle
from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.models.saving import load_model
from auricle.studies.embedding import fit_embedder
from auricle.studies.refinement import refine, whitening_matrix
from auricle.training.inputs import load_predictor, predict


def people(seed, count=40):
    """The first two of their six features vary mostly from image to image."""
    rng, subjects = np.random.default_rng(seed), np.arange(count).repeat(10)
    noise = rng.normal(size=(len(subjects), 6)) * [6, 6, 0.5, 0.5, 0.5, 0.5]
    return rng.normal(size=(count, 6))[subjects] + noise, subjects


def test_at_full_strength_the_directions_are_scikit_learns_discriminants():
    embeddings, subjects = people(0)
    ours = whitening_matrix(embeddings, subjects, 1)[:, ::-1]
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(embeddings, subjects).scalings_
    cosines = (ours * theirs).sum(0) / np.linalg.norm(ours, axis=0) / np.linalg.norm(theirs, axis=0)
    assert np.abs(cosines) == pytest.approx(1)


def test_whitening_helps_on_other_people_and_few_people_lose_no_direction():
    others, subjects = people(1)
    whitened = others @ whitening_matrix(*people(0), 0.95)
    assert auricle.score(whitened, subjects)["auc"] > auricle.score(others, subjects)["auc"] + 0.1
    assert np.linalg.cond(whitening_matrix(*people(0, count=2), 0.25)) < 10


@pytest.mark.parametrize("subjects", [[0, 0, 0], [0, 1, 2]])
def test_too_few_images_are_explained(subjects):
    with pytest.raises(AuricleError, match=r"refine\.whitening: 0"):
        whitening_matrix(np.eye(3), subjects, 0.25)


@pytest.mark.parametrize("mirror", [False, True])
def test_without_whitening_it_averages_and_centres(ears, small_weights, cpu, tmp_path, mirror):
    recipe = Recipe(strategy="frozen", canvas=(32, 44))
    common = {"model": "timm:test_resnet", "seed": 0, "device": cpu, "weights": small_weights}
    fit_embedder(ears, ears.manifest, tmp_path / "plain", recipe=recipe, **common)
    refine(tmp_path / "plain", ears, tmp_path / "refined", mirror=mirror, whitening=0, device=cpu)
    images, plain = [ears[each] for each in ears.ids], load_predictor(tmp_path / "plain", cpu)
    views = [images, [np.fliplr(image).copy() for image in images]][: 1 + mirror]
    expected = np.mean([plain(view).numpy() for view in views], axis=0)
    found = load_predictor(tmp_path / "refined", cpu)(images).numpy()
    assert found == pytest.approx(expected - expected.mean(0), abs=1e-5)


def test_before_the_projection_it_gives_the_trained_backbones_features(ears, cpu, tmp_path):
    recipe = Recipe(canvas=(32, 44), epochs=1, projection=4, classes="subject")
    common = {"model": "timm:test_resnet", "seed": 0, "device": cpu}
    fit_embedder(ears, ears.manifest, tmp_path / "plain", recipe=recipe, **common)
    settings = {"mirror": False, "whitening": 0, "before_projection": True}
    refine(tmp_path / "plain", ears, tmp_path / "refined", **settings, device=cpu)
    images, (network, card) = [ears[each] for each in ears.ids], load_model(tmp_path / "plain")
    expected = predict(network.backbone.backbone, images, card.preprocessing, cpu)
    found = load_predictor(tmp_path / "refined", cpu)(images)
    assert torch.allclose(found, expected - expected.mean(0), atol=1e-5)
    with pytest.raises(ValueError, match="does nothing without `projection`"):
        Recipe(refine={"before_projection": True})
