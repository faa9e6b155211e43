"""Large training sets, checkpoints and the fall-back from compiling, on the pretend GPU."""

import pytest
import torch

from auricle.config.recipes import Recipe
from auricle.models.saving import load_model
from auricle.studies.embedding import fit_embedder
from auricle.training.checkpoint import Checkpoint

RECIPE = Recipe(canvas=(32, 32), epochs=2, batch_size=4, accumulate=2, learning_rate=1e-4)


class Killed(Exception):
    pass


class KillingCheckpoint(Checkpoint):
    """Ends the job in the middle of the first epoch, once that is saved."""

    def save(self, state):
        super().save(state)
        raise Killed


@pytest.fixture
def fit(ears, tmp_path):
    """Returns the trained weights."""

    def run(device, recipe=RECIPE, **given):
        given |= {"model": "timm:test_resnet", "recipe": recipe, "seed": 0, "device": device}
        fit_embedder(ears, ears.manifest[::3], tmp_path / "out", **given)
        return load_model(tmp_path / "out")[0].state_dict()

    return run


def assert_same(found, expected):
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


def test_a_set_too_large_for_the_gpu_trains_alike(gpu, fit, tmp_path, monkeypatch, caplog):
    caplog.set_level("INFO")
    expected = fit(gpu.device)
    gpu.free_bytes = 0
    assert_same(fit(gpu.device), expected)
    monkeypatch.setattr("auricle.training.image_cache.MOST_IN_MEMORY", 0)
    assert_same(fit(gpu.device), expected)
    assert_same(fit(gpu.device, cache=tmp_path / "cache"), expected)
    assert len(list(tmp_path.glob("cache/*.bin"))) == 1
    assert all(place in caplog.text for place in ("on the GPU", "in memory", "in a mapped file"))


@pytest.mark.parametrize("optimizer", ["sgd", "adamw"])
@pytest.mark.parametrize("begun_on", ["cuda", "cpu"])
def test_a_training_resumes_within_an_epoch(gpu, fit, tmp_path, caplog, optimizer, begun_on):
    caplog.set_level("INFO")
    recipe, saved = RECIPE.model_copy(update={"optimizer": optimizer}), tmp_path / "state.pt"
    with pytest.raises(Killed):
        fit(torch.device(begun_on), recipe, checkpoint=KillingCheckpoint(saved, "mine", 0))
    with gpu.computing():
        resumed = fit(gpu.device, recipe, checkpoint=Checkpoint(saved, "mine"))
    assert "Resuming after step 1" in caplog.text
    assert_same(resumed, fit(gpu.device, recipe))


def test_a_training_that_shares_the_gpu_keeps_its_images_within_its_share(gpu, fit, caplog):
    caplog.set_level("INFO")
    gpu.free_bytes, gpu.share = 10**6, 0.1  # the images take 49,152 bytes
    fit(gpu.device)
    assert "in memory" in caplog.text


def test_a_long_training_goes_on_when_compiling_fails(gpu, fit, monkeypatch, caplog):
    def broken(*_):
        raise RuntimeError("no Triton")

    expected = fit(gpu.device)
    monkeypatch.setattr("auricle.training.compiling.FEWEST_STEPS", 1)
    monkeypatch.setattr(torch, "compile", lambda _: broken)
    assert_same(fit(gpu.device), expected)
    assert "no Triton" in caplog.text
