"""The jobs that make image sets and fetch weights, which every study builds on."""

from auricle.config.jobs import Job
from auricle.config.model_names import hub_weights
from auricle.config.schema import Config

HUB_PREFIX = "hub:"


def raw_images(config: Config, dataset: str) -> Job:
    settings = config.datasets[dataset]
    files = _index(config, dataset)
    shards = [
        Job(
            "decode",
            f"{dataset}-{shard + 1}of{settings.shards}",
            {"max_side": settings.max_side, "apply_exif": settings.layout != "earvn"},
            {"index": files},
            {"shard": (shard, settings.shards), "location": files.context["location"]},
        )
        for shard in range(settings.shards)
    ]
    return Job(
        "clean",
        dataset,
        {"release": settings.release_id, "max_unreadable": settings.max_unreadable},
        {"index": files, "shards": shards},
        {"dataset": dataset},
    )


def _index(config: Config, dataset: str) -> Job:
    settings = config.datasets[dataset]
    if settings.layout == "synthetic":
        drawn = Job("synthesize", dataset, {"synthesis": settings.synthetic})
        return Job(
            "index",
            dataset,
            {"layout": "synthetic", "pattern": None},
            {"pictures": drawn},
            {"dataset": dataset, "location": drawn.path},
        )
    return Job(
        "index",
        dataset,
        {"layout": settings.layout, "pattern": settings.pattern, "at": settings.path or dataset},
        context={"dataset": dataset, "location": config.location(dataset)},
    )


def model_weights(config: Config, model: str) -> Job:
    return weights(config.weights.get(model) or HUB_PREFIX + hub_weights(model))


def weights(source: str) -> Job:
    return Job("weights", source.rstrip("/").rpartition("/")[2], {"source": source})
