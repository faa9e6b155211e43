"""The network that a training begins with: a new one, or an exported model's."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.models.factory import build_model
from auricle.models.linear_probe import LinearProbe
from auricle.models.network import Network
from auricle.models.preprocessing import Preprocessing
from auricle.models.projected import Projected
from auricle.models.refined import Refined
from auricle.models.saving import Card, load_model, read_model_card
from auricle.models.weights_io import WEIGHTS_ADVICE, load_all, write_weights

log = logging.getLogger(__name__)


def new_network(model: str, recipe: Recipe, classes: int, weights: Path | None) -> Network:
    """With random or pretrained weights. It has a classifier if there are `classes`."""
    network = build_model(model, classes, recipe.canvas, weights, recipe.model_options)
    if recipe.drop_path is not None:
        network.set_drop_path(recipe.drop_path)
    return Projected(network, recipe.projection) if recipe.projection else network


def exported_network(
    model: str, recipe: Recipe, classes: int, export: Path
) -> tuple[Network, Preprocessing]:
    """The one network of an exported folder, on the recipe's canvas, with its pre-processing."""
    folder = _only_network(export, model)
    try:
        saved, card = load_model(folder, recipe.model_options)
    except AuricleError as error:
        advice = "The model of `start_from` needs the code and the `model_options` that it had."
        raise AuricleError(f"{str(error).removesuffix(WEIGHTS_ADVICE).rstrip()} {advice}") from None
    log.info("Starting from the weights of %s", recipe.start_from)
    refined = saved if isinstance(saved, Refined) else None
    unrefined = refined.backbone if refined else saved
    if isinstance(unrefined, LinearProbe):
        raise AuricleError(
            "`start_from` names a linear probe, whose network was never trained. Take it out."
        )
    projected = unrefined if isinstance(unrefined, Projected) else None
    old = projected.backbone if projected else unrefined
    is_projected = projected is not None and recipe.strategy != "probe"
    options = old.options
    base = build_model(
        model, 0 if is_projected else classes, recipe.canvas or old.canvas, None, options
    )
    _copy_weights(old, base, folder)
    if recipe.drop_path is not None:
        base.set_drop_path(recipe.drop_path)

    network = base
    if projected and is_projected:
        _require_same_width(recipe, projected)
        network = Projected(base, projected.num_features, classes)
        network.neck = projected.neck
    elif recipe.projection:
        if recipe.strategy == "frozen":
            raise AuricleError(
                "The model of `start_from` has no projection, and `frozen` would leave a new one "
                "random. Take `projection` out."
            )
        network = Projected(base, recipe.projection)
    if refined and recipe.strategy == "frozen":
        network = Refined(network, refined.mirror)
        network.whitening = refined.whitening
    elif refined:
        log.info("The export's whitening is not trained. A recipe's `refine` fits a new one.")
    return network.train(), _preprocessing(card, recipe, base)


def _only_network(export: Path, model: str) -> Path:
    folder, *others = sorted(export.glob("networks/*"))
    if others:
        raise AuricleError(
            "`start_from` names an ensemble, and a training starts from one network. Export one "
            "of its members, or name the ensemble as the `teacher`."
        )
    # Before anything is built, since the folder may name code.
    if (name := read_model_card(folder).name) != model:
        raise AuricleError(
            f"`start_from` names an export of {name}, but the model is {model}. Make the two agree."
        )
    if not (folder / "model.safetensors").exists():
        raise AuricleError(
            f"`start_from` names an earlier release's export of {name}, which has no weights that "
            "can be trained. Export the model again."
        )
    return folder


def _copy_weights(old: Network, new: Network, origin: Path) -> None:
    """A classifier is copied only if it has as many classes."""
    tensors = old.state_dict()
    try:
        if new.canvas != old.canvas and new.resizes_weights:
            with TemporaryDirectory() as folder:
                write_weights(old.backbone, Path(folder, "model.safetensors"))
                new.load_backbone(Path(folder))
            tensors |= new.backbone.state_dict(prefix="backbone.")
        load_all(new, tensors, origin, lambda key: key.startswith("classifier."))
    except AuricleError:
        raise AuricleError(
            f"The model of `start_from` was trained on a canvas of {list(old.canvas)}, and its "
            f"weights don't fit one of {list(new.canvas)}. Take `canvas` out."
        ) from None


def _require_same_width(recipe: Recipe, projected: Projected) -> None:
    if recipe.projection not in (None, projected.num_features):
        raise AuricleError(
            f"The model of `start_from` has a projection of width {projected.num_features}, and "
            f"the recipe asks for {recipe.projection}. Take `projection` out."
        )


def _preprocessing(card: Card, recipe: Recipe, network: Network) -> Preprocessing:
    """The weights suit only the way in which their images were placed and normalised."""
    own = card.preprocessing
    if recipe.fit == "stretch" and own.fit != "stretch":
        raise AuricleError("The model of `start_from` pads its images. Take `fit: stretch` out.")
    fill = own.fill if recipe.fill == "mean" else tuple(level / 255 for level in recipe.fill)
    return own.model_copy(update={"canvas": network.canvas, "fill": fill})
