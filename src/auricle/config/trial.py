"""A trial: every kind of job that a config has, each as short as it can be."""

from typing import Any

from auricle.config.schema import TRIAL, Config

MINUTES = 30  # the most that a trial's job asks for at first
_IMAGES_A_SUBJECT = 4
# Tools keep their epochs. On so few images those are quick, and later steps need usable masks.
_MOST = {"pictures": 48, "bare_pictures": 48, "composites": 400}


def shortened(config: Config) -> Config:
    """The config with few images, one epoch and one seed, for a trial run."""
    given = config.model_dump(mode="json", by_alias=True)
    for dataset in given["datasets"].values():
        limit = dataset["max_per_subject"] or _IMAGES_A_SUBJECT
        dataset |= {"max_per_subject": min(limit, _IMAGES_A_SUBJECT), "shards": 1}
    for recipe in given["recipes"].values():
        for values in [recipe, *recipe["per_dataset"].values(), *recipe["per_model"].values()]:
            values |= TRIAL
    for entry in [*given["tools"].values(), *given["experiments"].values()]:
        _shorten(entry, config.only.seed)
    return Config.model_validate(given)


def _shorten(entry: dict[str, Any], selected_seeds: list[int] | None) -> None:
    entry |= {key: min(entry[key], most) for key, most in _MOST.items() if key in entry}
    if "split" in entry:  # a subject's first few images may all be of one sitting or role
        entry["split"] |= {"by": "stratified", "column": None, "file": None}
    if "pairs" in entry:  # a trial lacks most of the images that a file lists
        entry["pairs"] = {name: each for name, each in entry["pairs"].items() if not each["file"]}
        entry["search"] = entry["search"] and {"draws": 1}
    if entry.get("timing"):
        entry["timing"]["batches"] = 1
    if "seeds" in entry:
        seeds = [seed for seed in entry["seeds"] if seed in (selected_seeds or [seed])]
        entry["seeds"] = (seeds or entry["seeds"])[:1]
