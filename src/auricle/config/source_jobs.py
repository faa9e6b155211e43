"""The jobs that bring datasets and weights into the store."""

from collections.abc import Mapping
from typing import Any

from auricle.config.datasets import split_reference
from auricle.config.jobs import Job
from auricle.config.model_names import HUB_PREFIX, hub_weights
from auricle.config.schema import Config


def index(config: Config, dataset: str) -> Job:
    given = config.datasets[dataset]
    settings = {"layout": given.layout, "pattern": given.pattern}
    if given.layout == "synthetic":
        drawn = Job("synthesize", dataset, {"synthesis": given.synthetic})
        context = {"dataset": dataset, "location": drawn.path}
        return Job("index", dataset, settings, {"pictures": drawn}, context)
    context = {"dataset": dataset, "location": config.location(dataset)}
    return Job("index", dataset, settings | {"at": given.path or dataset}, context=context)


def raw(config: Config, dataset: str) -> Job:
    given, listed = config.datasets[dataset], index(config, dataset)
    decoding = {"max_side": given.max_side, "apply_exif": given.layout != "earvn"}
    decoded = shards(config, "decode", dataset, decoding, {"index": listed}, listed.context)
    return Job(
        "clean",
        dataset,
        {"release": given.release_id, "max_unreadable": given.max_unreadable},
        {"index": listed, "shards": decoded},
        {"dataset": dataset, "condition": "raw"},
    )


def members(config: Config, reference: str) -> Job:
    """The list of a part's pictures, which is the same in every condition."""
    dataset, part = split_reference(reference)
    given = config.datasets[dataset]
    return Job(
        "members",
        reference,
        {"subjects": given.selection(part)},
        {"images": raw(config, dataset)},
        {"dataset": dataset, "reference": reference, "origin": given.release_id or dataset},
    )


def weights(source: str) -> Job:
    return Job("weights", source.rstrip("/").rpartition("/")[2], {"source": source})


def model_weights(config: Config, model: str) -> Job:
    return weights(config.weights.get(model) or HUB_PREFIX + hub_weights(model))


def shards(
    config: Config,
    stage: str,
    name: str,
    settings: Mapping[str, Any],
    parents: Mapping[str, Job | list[Job]],
    context: Mapping[str, Any],
) -> list[Job]:
    count = config.datasets[context["dataset"]].shards
    return [
        Job(stage, f"{name}-{n + 1}of{count}", settings, parents, {**context, "shard": (n, count)})
        for n in range(count)
    ]
