"""Trainings that test_parallel.py runs in one process and in two, which import them from here."""

from functools import partial
from unittest.mock import patch

import torch
from torch import nn

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.studies.embedding import ValidationSet, fit_embedder
from auricle.training.checkpoint import Checkpoint
from auricle.training.parallel import process_number

COMMON = {
    "canvas": (32, 32),
    "epochs": 3,
    "batch_size": 4,
    "accumulate": 2,
    "learning_rate": 1e-4,
    "cosface": {"sample_rate": 0.3},
    "augmentation": {"chain": "ensembles"},
}
PLAIN = "shared_trainings:without_batch_norm"
# Of 35 images, the last step has 3: one batch, which leaves the second process idle.
CASES = {
    "partial_fc": ("timm:test_resnet", {"clip_norm": 5}),
    "uneven_turns": (PLAIN, {"batch_size": 3, "accumulate": 4}),
    "three_batches": (PLAIN, {"batch_size": 6, "accumulate": 4}),
    "thawing": (PLAIN, {"freeze_epochs": 1, "projection": 8, "optimizer": "adamw"}),
    "masked_tokens": (
        "vit_t_p56_s56",
        {"canvas": (112, 56), "epochs": 1, "batch_size": 16, "token_masking": 0.3},
    ),
    "stopping": (
        PLAIN,
        {"epochs": 30, "validate_every": 1, "patience": 1, "keep_best": True}
        | {"average_weights": 0.5},
    ),
}


def without_batch_norm():
    return nn.Sequential(nn.Conv2d(3, 4, 5, 4), nn.Dropout(), nn.Flatten(), nn.Linear(196, 8))


class InTheSecondEpoch(Checkpoint):
    def save(self, state):
        if state["progress"]["step"] == 7:
            super().save(state)


def fit_all(ears, scratch, out, device):
    def fit(name, model, changes, **more):
        recipe = Recipe(**COMMON | changes)
        given = {"model": model, "recipe": recipe, "seed": 0, "device": device}
        validation = ValidationSet(ears, ears.manifest[35:]) if recipe.validate_every else None
        fit_embedder(ears, ears.manifest[:35], out / name, validation=validation, **given, **more)

    for name, case in CASES.items():
        fit(name, *case, checkpoint=InTheSecondEpoch(scratch / f"{name}.pt", name, 0))
    fit(
        "resumed",
        *CASES["partial_fc"],
        checkpoint=Checkpoint(scratch / "partial_fc.pt", "partial_fc"),
    )

    # Traced but not built, which needs no compiler.
    with (
        patch("torch.compile", partial(torch.compile, backend="aot_eager")),
        patch("auricle.training.loop.pays_to_compile", return_value=True),
    ):
        fit("compiled", *CASES["three_batches"])


def fail_in_the_second(out, device):
    if process_number() == 1:
        raise AuricleError("A mistake, with its remedy.")
    torch.distributed.barrier()
