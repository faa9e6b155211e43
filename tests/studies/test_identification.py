import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import binomtest

from auricle.config.experiments import Split
from auricle.config.recipes import Recipe
from auricle.data.image_set import rows_of, write_image_set
from auricle.data.splits import split_images
from auricle.errors import AuricleError
from auricle.metrics.intervals import interval
from auricle.models import build_model
from auricle.models.saving import load_model
from auricle.studies.gradcam import write_gradcam
from auricle.studies.identification import fit_identifier
from auricle.studies.posteriors import Posteriors, ensemble, write_ranks
from auricle.studies.scores import read_estimates
from auricle.training.inputs import predict

MODEL = "timm:test_resnet"


@pytest.fixture
def split(ears):
    return split_images(ears.manifest, Split(), 0)


@pytest.fixture
def fit(ears, split, small_weights, cpu, tmp_path):
    def run(strategy, images=ears, seed=0, **more):
        recipe = Recipe(strategy=strategy, canvas=(32, 44), epochs=2, batch_size=8, **more)
        weights = small_weights if recipe.pretrained else None
        return fit_identifier(
            images,
            split,
            tmp_path,
            model=MODEL,
            recipe=recipe,
            seed=seed,
            device=cpu,
            weights=weights,
        )

    return run


def test_the_same_seed_gives_the_same_numbers(fit):
    first = fit("scratch").probabilities
    assert np.array_equal(first, fit("scratch").probabilities)
    assert not np.array_equal(first, fit("scratch", seed=1).probabilities)


@pytest.mark.parametrize(
    ("strategy", "is_kept"), [("feature_extraction", True), ("fine_tuning", False)]
)
def test_only_feature_extraction_freezes_weights_and_statistics(
    fit, small_weights, tmp_path, strategy, is_kept
):
    fit(strategy)
    before = build_model(MODEL, weights=small_weights).backbone.state_dict()
    after = load_model(tmp_path)[0].backbone.state_dict()
    for name in ("conv1.0.weight", "bn1.running_mean"):
        assert torch.equal(before[name], after[name]) == is_kept


@pytest.mark.parametrize("strategy", ["scratch", "probe"])
def test_the_test_images_leave_no_trace_in_the_model(fit, ears, split, tmp_path, strategy):
    tested = set(split["id"][split["role"] == "test"])
    rows = [(row, ears[row["id"]] * (row["id"] not in tested)) for row in rows_of(ears.manifest)]
    saved = []
    for images in (ears, write_image_set(tmp_path / "blanked", rows)):
        fit(strategy, images)
        saved.append([(tmp_path / f"model.{end}").read_bytes() for end in ("safetensors", "json")])
    assert saved[0] == saved[1]


def test_a_probe_learns_and_its_saved_model_gives_its_posteriors(fit, ears, cpu, tmp_path):
    posteriors = fit("probe", probe={"augmented_copies": 1})
    assert (posteriors.probabilities.argmax(1) == posteriors.truth).mean() > 0.5  # chance is 1/6
    model, card = load_model(tmp_path)
    logits = predict(
        model, [ears[image_id] for image_id in posteriors.ids], card.preprocessing, cpu
    )
    assert np.allclose(logits.softmax(1), Posteriors.load(tmp_path).probabilities, atol=1e-4)

    shown = write_gradcam(tmp_path, ears, tmp_path / "gradcam", cpu).manifest
    assert ((shown["subject"] != shown["answer"]) == (shown["kind"] == "wrong")).all()


def test_a_ensemble_averages_probabilities_not_logits():
    def member(probability, name="x"):
        row = [[probability, 1 - probability]]
        return Posteriors(np.array([name]), np.array(["a", "b"]), np.array([0]), np.array(row))

    # The mean logit would choose b.
    fused = ensemble([member(0.8), member(0.8), member(0.002)])
    assert fused.probabilities[0] == pytest.approx([0.534, 0.466])
    with pytest.raises(AuricleError, match="differ in their split"):
        ensemble([member(0.5), member(0.5, "y")])


def test_subjects_that_only_train_do_not_narrow_an_interval(tmp_path):
    classes = np.arange(100).astype(str)
    all_right = Posteriors(classes[:10], classes, np.arange(10), np.eye(100)[:10])
    write_ranks(all_right, pd.DataFrame({"id": classes, "subject": classes}), tmp_path)
    low = interval([read_estimates(tmp_path)["rank1"]]).low
    assert low == pytest.approx(binomtest(10, 10).proportion_ci().low)
