"""Writing one of a run's models as a folder that needs nothing else."""

import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from auricle import __version__
from auricle.config.costs import Cost
from auricle.config.datasets import split_reference
from auricle.config.local_paths import without_names
from auricle.config.model_names import is_own
from auricle.config.naming import meant_by
from auricle.config.tools import EarLocator
from auricle.data.download.weights import PLAIN_SUFFIXES
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.metrics.threads import thread_count
from auricle.plan.jobs import Job
from auricle.recognizer.calibration import write_usual_images
from auricle.recognizer.card import (
    CARD,
    CARD_FORMAT,
    EnsembleMember,
    ModelCard,
    model_checksum,
    network_place,
    obstacles,
    require_free,
)
from auricle.recognizer.finished_run import FinishedRun
from auricle.recognizer.thresholds import fit_thresholds
from auricle.recognizer.trained_people import TrainedPeople, Training
from auricle.studies.divergence import (
    TRAINING_NOTES,
    rests_on_diverged,
    trainings_behind,
    winner_of,
)
from auricle.studies.identities import has_both_kinds_of_pair, read_members, read_split
from auricle.studies.protocols import TestSet
from auricle.studies.rescoring import clean_scores, left_out_of
from auricle.studies.scores import read_metrics
from auricle.studies.scoring import tested_by
from auricle.written import new_folder

# The store's own notes, which may hold local paths.
_NOTES = ("job.json", "origin.json", "lessons.json", TRAINING_NOTES)


def export_model(
    results: Path,
    model: str,
    out: Path,
    onnx: bool = False,
    max_side: int | None = None,
    allow_diverged: bool = False,
) -> ModelCard:
    """Write one of a run's models as a folder that `auricle.load` opens.

    `model` is a name from `FinishedRun.models`, or some of its parts that fit only one. With
    `onnx`, the folder also gets model.onnx. `max_side` chooses among its test sets' sizes.
    """
    run = FinishedRun(results)
    name = meant_by(model, list(run.models), run.config.titles, results)
    entry, max_side = run.models[name], _max_side(run.max_sides(name), max_side)
    networks = {network_place(n): each for n, each in enumerate(entry["networks"])}
    chains, folders = [], {place: run.stored(each["job"], name) for place, each in networks.items()}
    for condition in dict.fromkeys(each["condition"] for each in networks.values()):
        chain, needed = run.chain(condition, max_side)
        chains.append(chain)
        folders |= needed
    names = {place: read_json(folders[place] / "model.json")["name"] for place in networks}
    own = {place: name for place, name in names.items() if is_own(name)}
    plain = {place: folder for place, folder in folders.items() if place not in own}
    if reasons := list(dict.fromkeys(obstacles(chains, plain))):
        raise AuricleError(
            f"{name} can't be exported, since {' and '.join(reasons)}. An exported folder holds "
            f"only plain weights. `auricle prepare {results} IMAGES -o OUT --condition "
            f"{chains[-1].condition}` applies the run's steps to new images."
        )
    require_free(out)
    for each in own.values():
        run.require_same_code(each)
    scored = run.job(entry["scored"])
    if rests_on_diverged(scored) and not allow_diverged:
        raise AuricleError(
            f"The training of {name} has diverged, so the model is of no use. Train it again with "
            "a lower `learning_rate`. To export it all the same, add --allow-diverged."
        )
    rescored = run.stored(entry["rescored"], name) if entry.get("rescored") else None
    validation = None
    if entry["calibration"]:
        validation = tested_by(winner_of(run.job(entry["calibration"])), thread_count(None))
    about: dict[str, Any] = {key: entry[key] for key in ("train_dataset", "dataset", "condition")}
    card = ModelCard(
        format_version=CARD_FORMAT,
        auricle=__version__,
        name=name,
        about=about
        | {"metrics": read_metrics(clean_scores(rescored, scored) if rescored else scored.path)},
        networks=[
            EnsembleMember(condition=n["condition"], weight=n["weight"]) for n in networks.values()
        ],
        chains=chains,
        protocol=entry["protocol"] if validation else None,
        thresholds=fit_thresholds(validation, _test_set(scored, rescored)) if validation else [],
        lists_trained_people=True,
        cost=_cost(run, {each["job"]: folders[place] for place, each in networks.items()}),
    )
    with new_folder(out) as folder:
        for place, source in plain.items():
            _copy_weights(source, folder / place)
        for place in own:
            from auricle.recognizer.onnx_export import write_network

            (folder / place).mkdir(parents=True)
            for file in ("model.json", "model.safetensors"):  # the second is for `start_from`
                shutil.copyfile(folders[place] / file, folder / place / file)
            write_network(folders[place], folder / place)
        if onnx:
            from auricle.recognizer.onnx_export import write_model

            written = write_model(card, [folders[place] for place in networks], folder)
            card = card.model_copy(update={"onnx": written})
        for place in networks:
            _forget_subjects(folder / place / "model.json")
        if validation:
            card = card.model_copy(update={"calibration": write_usual_images(validation, folder)})
        written_card = card.model_dump(mode="json", by_alias=True)
        write_json(folder / CARD, written_card | {"chains": _nameless(written_card["chains"])})
        _trained_people(run, name, scored, model_checksum(folder)).write(folder)
    return card


def export_detector(results: Path, tool: str, out: Path) -> None:
    """Write a run's fitted ear locator as a folder with model.onnx and detector.json."""
    from auricle.recognizer.onnx_export import write_detector

    run = FinishedRun(results)
    settings, fitted = run.config.tool(tool), run.model_of(tool)
    assert isinstance(settings, EarLocator)
    require_free(out)
    with new_folder(out) as folder:
        folder.mkdir()
        about = {
            "format_version": 1,
            "auricle": __version__,
            "fitted_on": settings.fit_on,
            "input": "One upright photo of any size, as RGB bytes: height × width × 3.",
            "outputs": {
                "box": "The left, top, right and bottom edges, in pixels.",
                "confidence": "Below `threshold`, there is no ear.",
                "left": "The probability of a left ear, or 0.5 if it learned no sides.",
            },
            "threshold": settings.threshold,
            "largest_difference": write_detector(fitted, folder),
        }
        write_json(folder / "detector.json", about)


def _max_side(of_test_sets: dict[str, int], asked: int | None) -> int:
    """The size that an exported model shrinks images to, which decides its figures."""
    sizes = set(of_test_sets.values())
    if asked in sizes or (asked is None and len(sizes) == 1):
        return asked or sizes.pop()
    listed = ", ".join(f"{size} for {name}" for name, size in of_test_sets.items())
    raise AuricleError(
        f"The run shrank this model's test images to a `max_side` of {listed}, and an exported "
        "model takes one size. Choose one of these with --max-side."
    )


def _copy_weights(source: Path, target: Path) -> None:
    target.mkdir(parents=True)
    for file in source.iterdir():
        if file.suffix in PLAIN_SUFFIXES and file.name not in _NOTES and file.name[0] != ".":
            shutil.copyfile(file, target / file.name)
    for file in target.glob("*config.json"):  # transformers may note where it was loaded from
        if (settings := read_json(file)).get("_name_or_path"):
            write_json(file, settings | {"_name_or_path": ""})


def _nameless(settings: Any) -> Any:
    """The weights travel in the folder, so it doesn't matter where they came from."""
    return without_names(settings, lambda _, path: f"local{Path(path).suffix}")


def _cost(run: FinishedRun, networks: dict[str, Path]) -> Cost:
    """As the run measured it, or measured now if that was before runs did."""
    if measured := run.costs():
        return Cost.of_all([Cost(**measured[place]) for place in networks])
    from auricle.models.cost import measure_cost

    return Cost.of_all(list(map(measure_cost, networks.values())))


def _test_set(scored: Job, rescored: Path | None) -> TestSet | None:
    """The images behind the run's figures, if they are enough for any."""
    tested = tested_by(scored, thread_count(None))
    tested = tested.without(left_out_of(rescored, scored).ids) if rescored else tested
    return tested if has_both_kinds_of_pair(tested.identities) else None


def _trained_people(run: FinishedRun, name: str, scored: Job, salt: str) -> TrainedPeople:
    """With the people of the exported models that it started from or was taught by."""
    trainings = trainings_behind(scored)
    exports = [
        path for job in trainings for role in ("start", "teacher") for path in job.inputs(role)
    ]
    images = pd.concat([_training_images(run, name, job) for job in trainings])
    return TrainedPeople.of(Training.of(images, salt), list(map(TrainedPeople.read, exports)))


def _training_images(run: FinishedRun, name: str, training: Job) -> pd.DataFrame:
    """With each one's `subject` and `scheme`, as its dataset has them."""
    if training.stage == "learn":
        images = read_members(training.input("members"))
    else:
        images = read_split(*training.parents_as("split")).query("role == 'train'")
    if any(part.stage == "combine" for part in training.parents_as("members")):
        return images.assign(subject=images["own_subject"])
    experiment = run.config.experiments[name.partition("/")[0]]
    (reference,) = getattr(experiment, "train", [run.models[name]["dataset"]])
    return images.assign(
        scheme=run.config.datasets[split_reference(reference)[0]].known_people or ""
    )


def _forget_subjects(file: Path) -> None:
    """A classifier's classes are people's ids, which embedding doesn't need."""
    saved = read_json(file)
    if "model_options" in saved and is_own(saved["name"]):
        saved["model_options"] = _nameless(saved["model_options"])
    write_json(file, saved | {"classes": [str(n) for n in range(len(saved["classes"]))]})
