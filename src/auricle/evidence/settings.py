"""The settings behind a result, as run.json has them, and how two results' differ."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from auricle.config.applicability import Use, applied_settings, flat_settings
from auricle.config.recipes import Recipe
from auricle.config.sweeps import as_text

# They say who is tested or where files lie, which the images' checksums tell better.
_SILENT_STAGES = ("audit", "watch", "members", "sample", "verify", "rank", "choose", "chosen")
_SILENT_KEYS = ("seed", "at", "subjects", "people")
_EXPORTS = ("canvas", "projection", "fit", "normalize")  # what `start_from` brings


def settings_behind(jobs: Mapping[str, Any], place: str) -> dict[str, str]:
    """Those that had an effect, by dotted key. An ensemble's members' are joined."""
    by_key = {name.rpartition("-")[2]: name for name in jobs}
    values: dict[str, set[str]] = defaultdict(set)
    due, seen = [place], {place}
    while due:
        stage, notes = due[-1].partition("/")[0], jobs[due.pop()]
        for own in [notes, *notes.get("shards", [])[:1]]:
            for key, value in _settings(own.get("stage", stage), own["settings"]):
                values[key].add(value)
            names = (name for names in own["parents"].values() for name in names)
            parents = {by_key.get(name.rpartition("-")[2], place) for name in names} - seen
            seen |= parents
            due += sorted(parents)
    return {key: " + ".join(sorted(values[key])) for key in sorted(values)}


def differences(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, list[str]]:
    """Each setting in which two results differ, with both its values.

    A default that has an effect on only one side is no difference. It follows from another.
    """
    defaults = {key: as_text(value) for key, value in flat_settings(Recipe())}
    return {
        key: [first.get(key, "not set"), second.get(key, "not set")]
        for key in sorted(first.keys() | second.keys())
        if first.get(key, defaults.get(key)) != second.get(key, defaults.get(key))
    }


def _settings(stage: str, settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if stage in _SILENT_STAGES:
        return
    if "recipe" not in settings:
        yield from _flat(f"{stage}.", settings)
        return
    recipe, model = Recipe.model_validate(settings["recipe"]), settings["model"]
    study = "identification" if stage == "identify" else "verification"
    applied = applied_settings(Use(recipe, model, study, chooses=True))
    applied["strategy"] = recipe.real_strategy
    if recipe.start_from:
        applied |= {key: "the export's" for key in _EXPORTS if applied.get(key) is None}
    yield from _flat("", {"model": model, **applied})


def _flat(prefix: str, settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict) and key not in _SILENT_KEYS:
            yield from _flat(f"{prefix}{key}.".replace(f"{key}.{key}.", f"{key}."), value)
        elif key not in _SILENT_KEYS:
            # Each store has pseudonyms of its own for paths.
            is_path = isinstance(value, Path) or str(value).startswith("path-")
            yield f"{prefix}{key}", "a local file" if is_path else as_text(value)
