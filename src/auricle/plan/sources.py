"""The jobs that bring datasets and weights into the store."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from auricle.config.accessory_tools import label_folders
from auricle.config.datasets import split_reference
from auricle.config.model_names import GIVEN_PREFIX, HUB_PREFIX, hub_weights, is_own
from auricle.config.schema import Config
from auricle.errors import AuricleError
from auricle.plan.jobs import Job, Watched

_REMOTE = (HUB_PREFIX, "http://", "https://")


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
    decoding = {"max_side": given.max_side, "apply_exif": given.applies_exif}
    limit = {"max_per_subject": given.max_per_subject} if given.max_per_subject else {}
    decoded = shards(config, "decode", dataset, decoding | limit, {"index": listed}, listed.context)
    return Job(
        "clean",
        dataset,
        {"release": given.release_id, "max_unreadable": given.max_unreadable},
        {"index": listed, "shards": decoded},
        {"dataset": dataset, "condition": "raw"},
    )


def members(config: Config, reference: str) -> Job:
    """The list of a part's images, which is the same in every condition."""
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
    name = source.partition("#sha256=")[0].rstrip("/").rpartition("/")[2]
    is_local = not source.startswith(_REMOTE)
    parents = {"files": watch(name, source, required=[Path(source)])} if is_local else {}
    return Job("weights", name, {"source": source}, parents)


def watch(name: str, identity: Any, **files: Any) -> Job:
    """A job that runs again, with all that rests on it, when these files' contents change."""
    return Job("watch", name, {"of": identity}, context={"files": Watched(**files)})


def yolo_labels(config: Config, dataset: str) -> Job:
    location = config.location(dataset)
    root = (
        location.parent
        if config.datasets[dataset].layout == "manifest" and location.suffix
        else location
    )
    folders = label_folders(root)
    return watch(f"{dataset}-labels", index(config, dataset).key, optional=folders, suffix=".txt")


def model_sources(config: Config, model: str, pretrained: bool) -> dict[str, Job]:
    """The `weights` that a network starts from, and the `code` of a user's own."""
    sources = {"code": code(model)} if is_own(model) else {}
    # A user's network may bring its weights along.
    if pretrained and (model in config.weights or not is_own(model)):
        sources["weights"] = weights(config.weights.get(model) or HUB_PREFIX + hub_weights(model))
    return sources


def code(reference: str, depends: Sequence[Path] = ()) -> Job:
    module, depends = reference.partition(":")[0], sorted(depends)
    return watch(reference, [reference, depends], required=depends, module=module)


def given_folder(place: str, folders: Mapping[str, Path], dataset: str) -> Job:
    if dataset not in folders:
        raise AuricleError(f"{place}.folders has nothing for '{dataset}'. Add a folder for it.")
    return watch(folders[dataset].name, folders[dataset], required=[folders[dataset]])


def given_embeddings(config: Config, model: str, members: Job) -> Job:
    """Those of a part's images."""
    name = model.removeprefix(GIVEN_PREFIX)
    folders = config.given(model).folders
    files = given_folder(f"embeddings.{name}", folders, members.context["dataset"])
    context = {"folder": files.context["files"].required[0].expanduser()}
    parents = {"members": members, "files": files}
    return Job("adopt_embeddings", f"{name}-on-{members.name}", {}, parents, context)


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
