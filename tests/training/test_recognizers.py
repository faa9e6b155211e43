"""What a recipe adds to the plain loop."""

from pathlib import Path

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from timm.layers import DropPath
from timm.optim import param_groups_layer_decay

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.models import build_model
from auricle.models.projected import Projected
from auricle.studies import embedding
from auricle.training.batches import class_batches
from auricle.training.checkpoint import Checkpoint
from auricle.training.rates import parameter_groups
from auricle.training.recognizers import Validator

MODEL = "timm:test_resnet"
PLAIN = {"canvas": (32, 48), "epochs": 4, "batch_size": 8, "classes": "subject", "projection": 8}


@pytest.fixture
def fit(ears, cpu, tmp_path_factory):
    def run(checkpoint=None, **settings):
        out, rows = tmp_path_factory.mktemp("fitted"), ears.manifest
        recipe = Recipe(**PLAIN | {"optimizer": "adamw", "learning_rate": 1e-3} | settings)
        validation = embedding.ValidationSet(ears, rows[24:]) if recipe.validate_every else None
        more = {"checkpoint": checkpoint, "validation": validation}
        embedding.fit_embedder(
            ears, rows[:24], out, model=MODEL, recipe=recipe, seed=0, device=cpu, **more
        )
        curve = pd.read_csv(out / "curve.csv").drop(columns="seconds")
        return load_file(out / "model.safetensors"), curve

    return run


@pytest.fixture
def scripted(monkeypatch):
    def script(*values):
        left = iter(values)
        validator = Validator(lambda _: {"auc": (value := next(left)), "eer": value}, "auc")
        monkeypatch.setattr(embedding, "_validator", lambda *_: validator)

    return script


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def test_validating_changes_no_weight_and_includes_the_last_epoch(fit):
    weights, curve = fit(validate_every=3)
    assert same(weights, fit()[0])
    assert curve.dropna(subset="validation_auc")["epoch"].tolist() == [3, 4]


@pytest.mark.parametrize(("metric", "best", "last"), [("auc", 2, 4), ("eer", 1, 3)])
def test_it_keeps_the_best_epoch_and_stops_when_none_follows(fit, scripted, metric, best, last):
    scripted(0.5, 0.7, 0.7, 0.6, 0.9)
    weights, curve = fit(
        epochs=9, validate_every=1, keep_best=True, patience=2, validation_metric=metric
    )
    assert len(curve) == last
    assert same(weights, fit(epochs=best)[0])


@pytest.mark.parametrize("dies_after", [2, 3, 7])
def test_resuming_is_exact_with_everything_on(fit, tmp_path, monkeypatch, dies_after):
    settings = {"validate_every": 1, "keep_best": True, "patience": 2, "average_weights": 0.9}
    settings |= {"loss": "adaface", "freeze_epochs": 1, "layer_decay": 0.7, "drop_path": 0.2}
    settings |= {"images_per_class": 4, "grow_from": 0.7}
    settings |= {"transform": "torchvision.transforms.v2:RandomErasing"}
    checkpoint, save, saves = Checkpoint(tmp_path / "state.pt", "run", 0), Checkpoint.save, []

    def dying(self, state):
        saves.append(save(self, state))
        if len(saves) == dies_after:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", dying)
    with pytest.raises(KeyboardInterrupt):
        fit(checkpoint, **settings)
    (weights, curve), (unbroken, whole) = fit(checkpoint, **settings), fit(**settings)
    assert same(weights, unbroken) and curve.equals(whole)


def test_frozen_epochs_move_only_the_new_layers(fit):
    one, two, three = (fit(epochs=epochs, freeze_epochs=2)[0] for epochs in (1, 2, 3))
    first = "backbone.backbone.conv1.0.weight"
    assert torch.equal(one[first], two[first]) and not torch.equal(two[first], three[first])
    assert not torch.equal(one["neck.0.weight"], two["neck.0.weight"])


@pytest.mark.parametrize("decay", [0.25, 0.9, 0.9999])
def test_averaged_weights_are_the_moving_average_of_the_steps(fit, decay):
    steps = [fit(epochs=epochs, batch_size=24)[0]["neck.0.weight"] for epochs in (1, 2, 3)]
    averaged = fit(epochs=3, batch_size=24, average_weights=decay)[0]["neck.0.weight"]
    expected = (decay**2 * steps[0] + decay * steps[1] + steps[2]) / (decay**2 + decay + 1)
    assert torch.allclose(averaged, expected, atol=1e-6)


def test_a_layer_that_thaws_under_sgd_starts_its_momentum_then(fit, monkeypatch):
    settings = {"optimizer": "sgd", "freeze_epochs": 1, "epochs": 2, "learning_rate": 1e-5}
    ours = fit(**settings)[0]
    monkeypatch.setattr(
        "auricle.training.step._make_optimizer", lambda found, _: torch.optim.SGD(found, 1, 0.9)
    )
    torch.testing.assert_close(ours, fit(**settings)[0], atol=1e-5, rtol=1e-3)


def test_frozen_epochs_need_something_to_train(fit):
    with pytest.raises(AuricleError, match=r"`freeze_epochs` is for the layers.*`projection`"):
        fit(freeze_epochs=1, projection=None, loss="pytorch_metric_learning.losses:NTXentLoss")


@pytest.mark.parametrize("loss", ["with_memory", "in_a_closure", "Counting", "soft_margin"])
def test_a_users_loss_resumes_with_all_that_it_keeps(fit, tmp_path, monkeypatch, loss):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    settings = {"loss": f"own_losses:{loss}", "images_per_class": 4, "epochs": 2}

    class AtStepFour(Checkpoint):
        def save(self, state):
            if state["progress"]["step"] == 4:
                super().save(state)

    unbroken, whole = fit(AtStepFour(tmp_path / "state.pt", "run", 0), **settings)
    weights, curve = fit(Checkpoint(tmp_path / "state.pt", "run"), **settings)
    assert same(weights, unbroken) and curve.equals(whole)
    assert "moved" not in curve or curve["moved"].min() > 0


@pytest.mark.parametrize("name", ["timm:test_convnext", "timm:test_vit"])
def test_layers_get_timms_rates_and_new_ones_their_own(name):
    network = Projected(build_model(name), 4)
    recipe = Recipe(learning_rate=0.1, head_learning_rate=0.5, layer_decay=0.5)

    def scales(groups):
        return {id(each): group["lr_scale"] for group in groups for each in group["params"]}

    theirs = scales(param_groups_layer_decay(network.backbone.backbone, layer_decay=0.5))
    assert len(set(theirs.values())) > 2
    new = {id(each): 5 for each in network.neck.parameters()}
    assert scales(parameter_groups(network, None, recipe)) == theirs | new


def test_the_papers_vit_decays_block_by_block():
    with torch.device("meta"):
        groups = parameter_groups(build_model("vit_t_p56_s56"), None, Recipe(layer_decay=0.5))
    assert sorted(group["lr_scale"] for group in groups) == [0.5**n for n in range(13, -1, -1)]


@pytest.mark.parametrize("name", ["timm:test_convnext", "vit_t_p56_s56", "dinov2_small"])
def test_drop_path_rises_to_its_rate_and_keeps_the_weights(name):
    network = build_model(name)
    before = {key: value.clone() for key, value in network.state_dict().items()}
    network.set_drop_path(0.3)
    rates = [each.drop_prob for each in network.modules() if isinstance(each, DropPath)]
    assert rates == sorted(rates) and rates[-1] == pytest.approx(0.3)
    assert same(before, network.state_dict())


def test_batches_hold_so_many_images_of_each_class():
    labels = torch.tensor([0] * 2 + [1] * 9 + [2] * 9 + [3] * 4)
    batches = class_batches(labels, Recipe(batch_size=9, images_per_class=3), seed=0, epoch=0)
    assert len(batches) == 3
    for batch in batches:
        assert labels[batch].unique(return_counts=True)[1].tolist() == [3, 3, 3]
        assert len(batch.unique()) == 9 - (0 in labels[batch])


def test_a_transform_that_changes_the_size_is_refused(fit):
    with pytest.raises(AuricleError, match="its input's shape"):
        fit(transform="torchvision.transforms.v2:RandomCrop", transform_options={"size": 8})
