"""Any two settings train together or are refused, and each one that applies changes the weights."""

import random
from itertools import combinations

import pytest
import torch
from pydantic import ValidationError
from safetensors.torch import load_file

from auricle.config import parse_config
from auricle.config.applicability import NEEDS, Use, effect
from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.studies import embedding, identification
from auricle.training.recognizers import Validator

MODEL = "timm:test_resnet"
PML = "pytorch_metric_learning"
# Seven steps in each of two epochs, of which the last is short.
BASE = {"canvas": (40, 56), "epochs": 2, "batch_size": 4, "strategy": "fine_tuning"}
BASE |= {"learning_rate": 1e-3}
CHANGES = [
    {"strategy": "feature_extraction"},
    {"strategy": "feature_extraction", "freeze_statistics": False},
    {"epochs": 3},
    {"batch_size": 6},
    {"accumulate": 2},
    {"optimizer": "adamw"},
    {"learning_rate": 3e-3},
    {"momentum": 0.5},
    {"weight_decay": 0.5},
    {"schedule": "cosine"},
    {"step_epochs": 1},
    {"step_divisor": 5},
    {"warmup_epochs": 0.5},
    {"clip_norm": 0.01},
    {"drop_last": True},
    {"canvas": (40, 40)},
    {"fit": "stretch"},
    {"fill": (0, 0, 0)},
    {"normalize": "model"},
    {"augmentation": None},
    {"augmentation": {"chain": "ensembles"}},
    {"augmentation": {"flip_chance": 0}},
    {"transform": "torchvision.transforms.v2:RandomErasing", "transform_options": {"p": 1}},
    {"grow_from": 0.5},
    {"images_per_class": 2},
    {"layer_decay": 0.5},
    {"head_learning_rate": 0.01},
    {"freeze_epochs": 1},
    {"average_weights": 0.999},
    {"drop_path": 0.5},
    {"label_smoothing": 0.3},
    {"validate_every": 1},
    {"validate_every": 1, "keep_best": True},
    {"validation_fraction": 0.4},
    {"classes": "subject"},
    {"projection": 8},
    {"loss": "arcface"},
    {"loss": "adaface"},
    {"cosface": {"margin": 0.1}},
    {"arcface": {"margin": 0.1}},
    {"adaface": {"h": 1}},
    {"loss": f"{PML}.losses:NTXentLoss"},
    {"loss": f"{PML}.losses:NTXentLoss", "loss_options": {"temperature": 1}},
]
# These have tests of their own: they need another network or processor, or train nothing.
ELSEWHERE = {"mixed_precision", "fast_depthwise", "token_masking", "probe", "refine", "patience"}
ELSEWHERE |= {"miner", "miner_options", "validation_metric"}
ELSEWHERE |= {"start_from", "teacher", "teacher_weight", "other_people", "model_options"}


def pairs(count):
    """Seeded rounds, in each of which every change is made on top of another."""
    rng, found = random.Random(0), []
    for _ in range(count):
        for change in CHANGES:
            others = [other for other in CHANGES if other.keys().isdisjoint(change)]
            found.append(
                (rng.choice(["verification"] * 2 + ["identification"]), rng.choice(others), change)
            )
    return found


def pytest_generate_tests(metafunc):
    if "change" in metafunc.fixturenames:
        chosen = pairs(2)
        if metafunc.config.getoption("--all-pairs"):
            chosen = [
                (study, first, change)
                for study in ("verification", "identification")
                for first, change in combinations(CHANGES, 2)
                if first.keys().isdisjoint(change)
            ]
        names = [f"{study}-{'-'.join([*first, *change])}" for study, first, change in chosen]
        metafunc.parametrize(("study", "first", "change"), chosen, ids=names)


@pytest.fixture(scope="module")
def trained(ears, small_weights, cpu, tmp_path_factory):
    """The weights that a recipe ends with. Each is trained once."""
    rows, out, known = ears.manifest, tmp_path_factory.mktemp("pairs"), {}

    scores = []

    def scripted(*_):
        left = iter(scores)
        return Validator(lambda _: dict.fromkeys(["auc", "rank1"], next(left)), "auc")

    def train(use):
        given = {"model": MODEL, "recipe": use.recipe, "seed": 0, "device": cpu}
        given["weights"] = small_weights
        if use.study == "verification":
            validation = (
                embedding.ValidationSet(ears, rows[26:]) if use.recipe.validate_every else None
            )
            embedding.fit_embedder(ears, rows[:26], out, validation=validation, **given)
        else:
            identification.fit_classifier(ears, rows[:26].assign(role="train"), out, **given)
        return {name: each.clone() for name, each in load_file(out / "model.safetensors").items()}

    def weights(use, first_is_best):
        if (key := repr((use, use.recipe.keep_best and first_is_best))) not in known:
            scores[:] = sorted([0.7, 0.8, 0.9], reverse=first_is_best)
            known[key] = train(use)
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedding, "_validator", scripted)
        patch.setattr(identification, "Validator", scripted)
        yield weights


def planned(recipe, study):
    """The recipe's use, unless a plan refuses it."""
    parts = {name: {"mod": [3, n]} for n, name in enumerate(["train", "validation", "test"])}
    sets = {name: f"d:{name}" for name in parts} if study == "verification" else {"datasets": "d"}
    config = {
        "version": 1,
        "name": "pairs",
        "datasets": {"d": {"layout": "synthetic", "parts": parts}},
        "weights": {MODEL: "weights.safetensors"},
        "recipes": {"both": recipe.changed()},
        "experiments": {"e": {"study": study, "grid": {"model": MODEL, "recipe": "both"}, **sets}},
    }
    make_plan(parse_config(config))
    return Use(recipe, MODEL, study)


def test_every_setting_is_among_the_changes():
    assert {key for change in CHANGES for key in change} | ELSEWHERE == {
        k for k in NEEDS if "." not in k
    }


def test_a_setting_changes_the_weights_unless_it_is_declared_idle(trained, study, first, change):
    try:
        uses = [planned(Recipe(**BASE | first | more), study) for more in ({}, change)]
        # Had the first epoch been kept, what happens in later ones would change nothing.
        before, after = (trained(use, first_is_best="keep_best" in change) for use in uses)
    except (ValidationError, AuricleError) as refusal:
        assert any(f"`{key}" in str(refusal) for key in [*first, *change])
        return
    assert all(each.isfinite().all() for each in after.values())
    is_same = before.keys() == after.keys() and all(
        torch.equal(before[k], after[k]) for k in before
    )
    assert is_same == (effect(uses[0]) == effect(uses[1]))
