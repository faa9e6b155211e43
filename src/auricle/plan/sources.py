"""The jobs that bring datasets and weights into the store."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from auricle.config.accessory_tools import label_folders
from auricle.config.datasets import split_reference
from auricle.config.model_names import (
    DESCRIPTORS,
    GIVEN_PREFIX,
    HUB_PREFIX,
    hub_weights,
    is_own,
    revision_of,
)
from auricle.config.recipes import Recipe
from auricle.config.schema import Config
from auricle.config.sweeps import as_text
from auricle.errors import AuricleError
from auricle.plan.jobs import Job, Parents, Shard, Watched
from auricle.plan.typed_jobs import DatasetJob, ExportJob, FilesJob, ImagesJob, PartJob, WatchJob

_REMOTE = (HUB_PREFIX, "http://", "https://")


J = TypeVar("J", bound=DatasetJob)


def index(config: Config, dataset: str) -> FilesJob:
    """The job that lists who is in which of a dataset's files."""
    given = config.datasets[dataset]
    settings: dict[str, Any] = {"layout": given.layout, "pattern": given.pattern}
    settings |= {"subject_rules": given.subject_rules} if given.subject_rules else {}
    if given.layout == "synthetic":
        drawn = Job("synthesize", dataset, {"synthesis": given.synthetic})
        parents = {"images": drawn}
        return FilesJob("index", dataset, settings, parents, dataset=dataset, location=drawn.path)
    settings["at"] = given.path or dataset
    return FilesJob("index", dataset, settings, dataset=dataset, location=config.location(dataset))


def raw(config: Config, dataset: str) -> ImagesJob:
    """The job that makes a dataset's `raw` image set."""
    given, listed = config.datasets[dataset], index(config, dataset)
    decoding: dict[str, Any] = {"max_side": given.max_side, "apply_exif": given.applies_exif}
    decoding |= {"max_per_subject": given.max_per_subject} if given.max_per_subject else {}
    decode = replace(listed, stage="decode", settings=decoding, parents={"index": listed})
    cleaning: dict[str, Any] = {"release": given.release_id, "max_unreadable": given.max_unreadable}
    cleaning |= {"drop_near_duplicates": True} if given.drop_near_duplicates else {}
    parents: Parents = {"index": listed, "shards": shards(config, decode)}
    return ImagesJob("clean", dataset, cleaning, parents, dataset=dataset)


def members(config: Config, reference: str) -> PartJob:
    """The job that lists a part's images, which are the same in every condition."""
    dataset, part = split_reference(reference)
    given = config.datasets[dataset]
    return PartJob(
        "members",
        reference,
        {"subjects": given.selection(part)},
        {
            "images": raw(config, dataset),
            **protocol_files(config, dataset, given.selection(part).files),
        },
        dataset=dataset,
        reference=reference,
        origin=given.release_id or dataset,
        people=given.known_people,
        has_typed_ids=given.has_typed_ids,
        ruled_out=given.ruled_out,
        location=index(config, dataset).location,
    )


def protocol_files(config: Config, dataset: str, files: Sequence[Path | None]) -> Parents:
    """The parents of a job that reads lists of a dataset's images, and checks their checksums."""
    watched = [watch(file.name, file, required=[file]) for file in sorted(filter(None, files))]
    return {"files": watched, "index": index(config, dataset)} if watched else {}


def weights(source: str) -> Job:
    """The job that brings pretrained weights into the store."""
    name = source.partition("#sha256=")[0].rstrip("/").rpartition("/")[2]
    is_local = not source.startswith(_REMOTE)
    parents = {"files": watch(name, source, required=[Path(source)])} if is_local else {}
    return Job("weights", name, {"source": source}, parents)


def watch(name: str, identity: Any, **files: Any) -> WatchJob:
    """A job that runs again, with all that rests on it, when these files' contents change."""
    return WatchJob("watch", name, {"of": identity}, files=Watched(**files))


def yolo_labels(config: Config, dataset: str) -> Job:
    """The job that watches the label files beside a dataset's images."""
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
    if pretrained and model not in DESCRIPTORS and (model in config.weights or not is_own(model)):
        sources["weights"] = weights(config.weights.get(model) or HUB_PREFIX + hub_weights(model))
    return sources


def training_sources(config: Config, model: str, recipe: Recipe) -> Parents:
    """`model_sources`, with the recipe's own code and the exported models that it names."""
    found = model_sources(config, model, recipe.pretrained)
    watched = [*filter(None, [found.get("code")]), *map(code, recipe.code)]
    for role, folder in (("start", recipe.start_from), ("teacher", recipe.teacher)):
        if folder:
            parents = {"files": watch(folder.name, folder, required=[folder])}
            found[role] = ExportJob(
                "import_model",
                "export",
                {},
                parents,
                folder=folder,
                other_people=recipe.other_people,
            )
    return {**found, **({"code": watched} if watched else {})}


def training_name(
    images: Job, model: str, recipe: Recipe, settings: Mapping[str, Any], seed: int
) -> str:
    """What a training is called in the store and the logs. `settings` are the swept ones."""
    swept = [f"{key}={as_text(value)}" for key, value in settings.items()]
    return "-".join([images.name, model, recipe.real_strategy, *swept, f"seed{seed}"])


def training_revision(model: str, recipe: Recipe) -> int:
    """How often this training has been corrected, which enters its key.

    The moving average's correction lets its decay count from the first step. That of the colour
    histogram's probe lets it choose finer bins, and class means.
    """
    if recipe.strategy == "frozen":
        return 0
    if (model, recipe.strategy) == ("colour_histogram", "probe"):
        return 1
    return revision_of(model) + bool(recipe.trains and recipe.average_weights)


def code(reference: str, depends: Sequence[Path] = ()) -> Job:
    """The job that watches a user's `module:name`, and the files that it depends on."""
    module, depends = reference.partition(":")[0], sorted(depends)
    return watch(reference, [reference, depends], required=depends, module=module)


def given_folder(place: str, folders: Mapping[str, Path], dataset: str) -> WatchJob:
    """The job that watches a dataset's folder of results that were made elsewhere."""
    if dataset not in folders:
        raise AuricleError(f"{place}.folders has nothing for '{dataset}'. Add a folder for it.")
    return watch(folders[dataset].name, folders[dataset], required=[folders[dataset]])


def given_embeddings(config: Config, model: str, members: ImagesJob) -> Job:
    """The job that selects a part's rows from embeddings that were computed elsewhere."""
    name, folders = model.removeprefix(GIVEN_PREFIX), config.given(model).folders
    files = given_folder(f"embeddings.{name}", folders, members.dataset)
    return FilesJob(
        "adopt_embeddings",
        f"{name}-on-{members.name}",
        parents={"members": members, "files": files},
        dataset=members.dataset,
        location=folders[members.dataset].expanduser(),
    )


def shards(config: Config, job: J) -> list[J]:
    """A job on a whole image set, as one job for each of its dataset's shards."""
    total = config.datasets[job.dataset].shards
    return [
        replace(job, name=f"{job.name}-{n + 1}of{total}", shard=Shard(n, total))
        for n in range(total)
    ]
