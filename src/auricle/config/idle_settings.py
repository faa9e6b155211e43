"""Refusing a run whose tables would name a setting that did nothing."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from auricle.config.applicability import Use, effect, flat_settings, unmet_need
from auricle.config.datasets import split_reference
from auricle.config.experiments import Member
from auricle.config.losses import BUILT_IN_LOSSES
from auricle.config.model_names import is_given
from auricle.config.references import refuse
from auricle.config.schema import Config
from auricle.config.studies import Identification, Study, Verification
from auricle.config.sweeps import settings_text

_APART = "Take it out, or give the runs that it suits an experiment or recipes of their own."


def require_settings_to_apply(config: Config) -> None:
    """Check the experiments that are about to run. Stored results are opened without this."""
    refuse(
        f"experiments.{name}: {problem}"
        for name in config.run or config.experiments
        if isinstance(study := config.experiments[name], Identification | Verification)
        for check in (_idle_sweeps, _equal_runs, _unused_losses)
        for problem in check(config, study)
    )


def shown_settings(config: Config, member: Member, study: str, chooses: bool) -> dict[str, Any]:
    """A member's own settings as tables and names give them, which is without the idle ones."""
    datasets = ["", *config.recipe(member.recipe).per_dataset] if member.settings else []
    uses = [Use(config.recipe_of(member, name), member.model, study, chooses) for name in datasets]
    return {
        key: value
        for key, value in member.settings.items()
        if not all(unmet_need(key, use) for use in uses)
    }


def _trained_on(study: Identification | Verification) -> list[str]:
    references = study.datasets if isinstance(study, Identification) else study.train
    return list(dict.fromkeys(split_reference(reference)[0] for reference in references))


def _use(config: Config, study: Study, member: Member, dataset: str) -> Use:
    return Use(config.recipe_of(member, dataset), member.model, study.study, bool(study.choose))


def _idle_sweeps(config: Config, study: Identification | Verification) -> Iterator[str]:
    sweep = study.grid.sweep
    marked = {*study.baseline_values, *(study.choose.for_each if study.choose else ())}
    varied = [key for key, values in sweep.items() if len(values) > 1 or key in marked]
    if varied and not study.grid.networks:
        yield f"`{varied[0]}` is swept, but given embeddings take no settings. Take it out."
    for group, key in product(sweep, sweep):
        if key.startswith(f"{group}.") and None in sweep[group]:
            yield f"`{key}` is swept, and would undo `{group}: null`. {_APART}"
    for member, dataset in product(study.grid.trained if varied else [], _trained_on(study)):
        use = _use(config, study, member, dataset)
        for key in varied:
            if need := unmet_need(key, use):
                yield (
                    f"`{key}` is swept, but does nothing for {member.model} under the recipe "
                    f"'{member.recipe}'. It needs {need}. {_APART}"
                )


def _equal_runs(config: Config, study: Identification | Verification) -> Iterator[str]:
    """Rows that seem to compare settings, and would be one and the same model."""
    if next(_idle_sweeps(config, study), None):
        return
    for dataset in _trained_on(study):
        first_with: dict[str, tuple[Member, Use]] = {}
        for member in study.grid.trained:
            use = _use(config, study, member, dataset)
            other, others = first_with.setdefault(repr((use.model, effect(use))), (member, use))
            ours, theirs = dict(flat_settings(use.recipe)), dict(flat_settings(others.recipe))
            keys = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
            if keys:
                need = unmet_need(keys[0], use)
                yield (
                    f"{_title(other)} and {_title(member)} would train the same {member.model}, "
                    f"since their `{keys[0]}` makes no difference. "
                    + (f"It needs {need}. " if need else "")
                    + "Keep one of the two."
                )


def _title(member: Member) -> str:
    return f"'{', '.join(filter(None, [member.recipe, settings_text(member.settings)]))}'"


def _unused_losses(config: Config, study: Identification | Verification) -> Iterator[str]:
    """Settings for one loss, in a recipe that trains with another and says nothing of that."""
    if not isinstance(study, Verification):
        return
    dataset = _trained_on(study)[0]
    members = [member for member in study.members if not is_given(member.model)]
    recipes = [config.recipe_of(member, dataset) for member in members]
    for member, recipe in zip(members, recipes, strict=True):
        changed = recipe.changed()
        if not recipe.trains or recipe.loss in changed or recipe.loss not in BUILT_IN_LOSSES:
            continue
        for loss in changed.keys() & set(BUILT_IN_LOSSES):
            # A recipe that names its loss may inherit these from one that does use them.
            is_named = "loss" in {*member.settings, *config.recipes[member.recipe].model_fields_set}
            users = (other for other in [*recipes, *config.recipes.values()] if other.loss == loss)
            if not (is_named and any(getattr(o, loss) == getattr(recipe, loss) for o in users)):
                yield (
                    f"the recipe '{member.recipe}' sets up only `{loss}`, but trains with "
                    f"{recipe.loss}. Write `loss: {loss}`, or move the settings to `{recipe.loss}`."
                )
