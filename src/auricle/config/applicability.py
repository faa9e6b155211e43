"""When each setting of a recipe applies. One that doesn't is idle, and changes no result."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from auricle.config.losses import BUILT_IN_LOSSES
from auricle.config.model_names import DESCRIPTORS, family_of
from auricle.config.recipes import Optimization, Recipe


class Use(NamedTuple):
    """A recipe as one model of one study uses it."""

    recipe: Recipe
    model: str
    study: str
    chooses: bool = False  # whether the experiment has `choose`


class Need(NamedTuple):
    """Something that a setting needs in order to apply."""

    words: str  # that follow "It needs"
    is_met: Callable[[Use], object]


def _value(key: str, *values: object) -> Need:
    words = " or ".join(f"`{key}: {value}`" for value in values)
    return Need(words, lambda use: getattr(use.recipe, key) in values)


def _study(study: str) -> Need:
    return Need(f"a study of {study}", lambda use: use.study == study)


def _family(words: str, *families: str) -> Need:
    return Need(words, lambda use: family_of(use.model) in families)


def _augments(use: Use) -> bool:
    recipe = use.recipe
    return recipe.trains or (recipe.strategy == "probe" and recipe.probe.augmented_copies > 0)


def _augmentation(words: str, is_met: Callable[[Any], object]) -> Need:
    return Need(words, lambda use: use.recipe.augmentation and is_met(use.recipe.augmentation))


def _backbone_learns(use: Use) -> bool:
    recipe = use.recipe
    return recipe.strategy != "feature_extraction" and recipe.freeze_epochs < recipe.epochs


_TRAINS = Need("a `strategy` that trains", lambda use: use.recipe.trains)
_NETWORK = Need("a network", lambda use: use.model not in DESCRIPTORS)
_NEW_NETWORK = Need("a recipe without `start_from`", lambda use: not use.recipe.start_from)
_WHOLE = _value("strategy", "scratch", "fine_tuning")
_BACKBONE_LEARNS = Need("a backbone that is not frozen in every epoch", _backbone_learns)
_PROBE = _value("strategy", "probe")
_IDENTIFICATION, _VERIFICATION = _study("identification"), _study("verification")
_OWN_LOSS = Need("a `loss` of the form `module:name`", lambda use: ":" in use.recipe.loss)
_AUGMENTS = Need("a `strategy` that trains, or a probe's `augmented_copies`", _augments)
_AFTER_WARMUP = Need(
    "epochs after the warm-up", lambda use: use.recipe.warmup_epochs < use.recipe.epochs
)
_SEVERAL_EPOCHS = Need("more than one epoch", lambda use: use.recipe.epochs > 1)
_SEVERAL_VALIDATIONS = Need(
    "a `validate_every` that is below `epochs`",
    lambda use: (use.recipe.validate_every or use.recipe.epochs) < use.recipe.epochs,
)
_BLURS = _augmentation("a `blur_chance` above 0", lambda settings: settings.blur_chance)

# A dotted key needs what its group needs too. A test holds that no setting is left out.
NEEDS: dict[str, list[Need]] = {
    **{key: [_TRAINS] for key in Optimization.model_fields},
    "strategy": [],
    "start_from": [_NETWORK],
    "teacher": [_VERIFICATION, _TRAINS],
    "teacher_weight": [_VERIFICATION, _TRAINS, Need("a `teacher`", lambda use: use.recipe.teacher)],
    "other_people": [
        Need("`start_from` or a `teacher`", lambda use: use.recipe.start_from or use.recipe.teacher)
    ],
    "model_options": [_family("one of timm's models, or your own", "timm", "own")],
    "canvas": [],
    "fit": [_NEW_NETWORK],
    "fill": [
        Need(
            "`fit: pad` or an augmentation",
            lambda use: use.recipe.fit == "pad" or (use.recipe.augmentation and _augments(use)),
        )
    ],
    "normalize": [_NETWORK, _NEW_NETWORK],
    "learning_rate": [
        _TRAINS,
        Need(
            "a layer that doesn't take `head_learning_rate`",
            lambda use: _backbone_learns(use) or not use.recipe.head_learning_rate,
        ),
    ],
    "momentum": [_TRAINS, _value("optimizer", "sgd")],
    "schedule": [_TRAINS, _AFTER_WARMUP],
    "step_epochs": [
        _TRAINS,
        _value("schedule", "step"),
        _AFTER_WARMUP,
        Need("a `step_divisor` above 1", lambda use: use.recipe.step_divisor > 1),
    ],
    "step_divisor": [
        _TRAINS,
        _value("schedule", "step"),
        _AFTER_WARMUP,
        Need(
            "`step_epochs` below `epochs`", lambda use: use.recipe.step_epochs < use.recipe.epochs
        ),
    ],
    "loss": [_VERIFICATION, _TRAINS],
    **{loss: [_VERIFICATION, _TRAINS, _value("loss", loss)] for loss in BUILT_IN_LOSSES},
    **{key: [_VERIFICATION, _TRAINS, _OWN_LOSS] for key in ("loss_options", "miner")},
    "miner_options": [_VERIFICATION, _TRAINS, _OWN_LOSS],
    "augmentation": [_AUGMENTS],
    "augmentation.blur_radius": [_BLURS],
    "augmentation.blur_sigma": [_BLURS],
    "augmentation.flip_chance": [
        Need(
            "`classes: subject`, since a mirrored ear would be of another class",
            lambda use: use.study != "verification" or use.recipe.classes == "subject",
        )
    ],
    "transform": [_TRAINS],
    "transform_options": [_TRAINS],
    "grow_from": [_TRAINS, _SEVERAL_EPOCHS],
    "fast_depthwise": [_WHOLE, _family("a network with depthwise convolutions", "timm", "own")],
    "images_per_class": [_TRAINS],
    "layer_decay": [_WHOLE, _BACKBONE_LEARNS],
    "head_learning_rate": [_TRAINS],
    "freeze_epochs": [_WHOLE],
    "average_weights": [_TRAINS],
    "drop_path": [_WHOLE],
    "token_masking": [_TRAINS, _family("one of the papers' ViTs", "vit")],
    "label_smoothing": [_IDENTIFICATION, _TRAINS],
    "validate_every": [
        Need("a `strategy` other than `frozen`", lambda use: use.recipe.strategy != "frozen")
    ],
    "validation_fraction": [
        _IDENTIFICATION,
        Need("`validate_every` or `choose`", lambda use: use.recipe.validate_every or use.chooses),
    ],
    "validation_metric": [
        _TRAINS,
        _SEVERAL_VALIDATIONS,
        Need("`keep_best` or `patience`", lambda use: use.recipe.keep_best or use.recipe.patience),
    ],
    "keep_best": [_TRAINS, _SEVERAL_VALIDATIONS],
    "patience": [_TRAINS, _SEVERAL_VALIDATIONS],
    "freeze_statistics": [
        _value("strategy", "feature_extraction"),
        _family("a backbone with BatchNorm", "vgg", "iresnet", "timm", "own"),
    ],
    "probe": [_PROBE],
    "probe.same_copies": [_AUGMENTS],
    "classes": [_VERIFICATION, _TRAINS],
    "projection": [_VERIFICATION],
    "refine": [_VERIFICATION],
}


def unmet_need(key: str, use: Use) -> str | None:
    """What a setting lacks in order to apply, or None if it applies. Its key may be dotted."""
    parts = key.split(".")
    needs = (
        need for end in range(len(parts)) for need in NEEDS.get(".".join(parts[: end + 1]), [])
    )
    return next((need.words for need in needs if not need.is_met(use)), None)


def applied_settings(use: Use) -> dict[str, Any]:
    """The settings that are not idle, by dotted key."""
    return {key: value for key, value in flat_settings(use.recipe) if not unmet_need(key, use)}


def effect(use: Use) -> dict[str, Any]:
    """All that decides a recipe's result. Two recipes with one effect train the same model."""
    recipe, values = use.recipe, applied_settings(use)
    values.pop("fast_depthwise", None)  # which changes only the speed and the rounding
    values.pop("other_people", None)  # which changes only the audit
    values["strategy"] = recipe.real_strategy
    for key in values.keys() & {"step_epochs", "freeze_epochs"}:
        values[key] = min(values[key], recipe.epochs)
    # The first validation is the best so far, and the last has no epoch left to stop.
    validations = -(-recipe.epochs // (recipe.validate_every or recipe.epochs))
    if not values.get("patience") or values["patience"] >= validations - 1:
        values.pop("patience", None)
    if not values.get("keep_best"):
        values.pop("keep_best", None)
    if values.keys().isdisjoint({"keep_best", "patience"}):
        # Validating then only adds to the learning curve, but for the images that it holds out.
        is_held_out = use.study == "identification" and (recipe.validate_every or use.chooses)
        values["validate_every"] = bool(is_held_out)
    return values


def flat_settings(recipe: Recipe) -> Iterator[tuple[str, Any]]:
    """Each of a recipe's values, with its dotted key."""
    return _flat(recipe.model_dump(exclude={"per_dataset", "per_model"}))


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
