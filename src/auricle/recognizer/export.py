"""Writing one of a run's models as a folder that needs nothing else."""

import shutil
from pathlib import Path
from typing import Any

from auricle import __version__
from auricle.config.base import unknown
from auricle.config.datasets import split_reference
from auricle.data.download.weights import PLAIN_SUFFIXES
from auricle.errors import AuricleError
from auricle.files import atomic, read_json, write_json
from auricle.metrics.evaluation import Evaluation
from auricle.metrics.roc import FAR_ONE_IN
from auricle.recognizer.card import (
    CARD,
    CARD_FORMAT,
    EnsembleMember,
    ModelCard,
    Threshold,
    network_place,
    obstacles,
)
from auricle.recognizer.finished_run import FinishedRun

# The store's own notes, which may hold local paths.
_NOTES = ("job.json", "origin.json", "lessons.json")


def export_model(results: Path, model: str, out: Path) -> ModelCard:
    """Write one of a run's models as a folder that `auricle.load` opens.

    `model` is a name from `FinishedRun.models`, or some of its parts that fit only one.
    """
    run = FinishedRun(results)
    name = _choose(model, list(run.models))
    entry = run.models[name]
    networks = {network_place(n): each for n, each in enumerate(entry["networks"])}
    chains, folders = [], {place: run.stored(each["job"], name) for place, each in networks.items()}
    for condition in dict.fromkeys(each["condition"] for each in networks.values()):
        chain, needed = run.chain(condition, split_reference(entry["dataset"])[0])
        chains.append(chain)
        folders |= needed
    if reasons := list(dict.fromkeys(obstacles(chains, folders))):
        raise AuricleError(
            f"{name} can't be exported, since {' and '.join(reasons)}. An exported folder holds "
            f"only plain weights. `auricle prepare {results} IMAGES -o OUT --condition "
            f"{chains[-1].condition}` applies the run's steps to new images."
        )
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise AuricleError(f"{out} exists and would be overwritten. Name a new or empty folder.")
    scored = run.stored(entry["scored"], name)
    calibration = entry["calibration"] and run.stored(entry["calibration"], name)
    about: dict[str, Any] = {key: entry[key] for key in ("train_dataset", "dataset", "condition")}
    card = ModelCard(
        format_version=CARD_FORMAT,
        auricle=__version__,
        name=name,
        about=about | {"metrics": read_json(scored / "metrics.json")},
        networks=[
            EnsembleMember(condition=n["condition"], weight=n["weight"]) for n in networks.values()
        ],
        chains=chains,
        protocol=entry["protocol"] if calibration else None,
        thresholds=_thresholds(calibration, scored) if calibration else [],
    )
    with atomic(out.resolve()) as folder:
        for place, source in folders.items():
            (folder / place).mkdir(parents=True)
            for file in source.iterdir():
                if (
                    file.suffix in PLAIN_SUFFIXES
                    and file.name not in _NOTES
                    and file.name[0] != "."
                ):
                    shutil.copyfile(file, folder / place / file.name)
        for place in networks:
            _forget_subjects(folder / place / "model.json")
        write_json(folder / CARD, card.model_dump(mode="json", by_alias=True))
    return card


def _choose(wanted: str, names: list[str]) -> str:
    parts = set(wanted.split("/"))
    fitting = [wanted] if wanted in names else [n for n in names if parts <= set(n.split("/"))]
    if len(fitting) > 1:
        raise AuricleError(f"'{wanted}' fits several models. Name one:\n  " + "\n  ".join(fitting))
    if not fitting:
        raise AuricleError(f"The run has an {unknown('model', wanted, names)}")
    return fitting[0]


def _thresholds(calibration: Path, scored: Path) -> list[Threshold]:
    """From the most lenient to the strictest."""
    validation, test = Evaluation.load(calibration), Evaluation.load(scored)
    rates = {"eer": validation.metrics["eer"]} | {n: 1 / each for n, each in FAR_ONE_IN.items()}
    thresholds = [
        Threshold(
            score=reached["threshold"],
            false_accept_rate=rates[name] or 0,
            test_false_accept_rate=reached["far"],
            test_true_accept_rate=reached["tar"],
        )
        for name, reached in test.reached.items()
    ]
    return sorted(thresholds, key=lambda each: each.score)


def _forget_subjects(file: Path) -> None:
    """A classifier's classes are people's ids, which embedding doesn't need."""
    saved = read_json(file)
    write_json(file, saved | {"classes": [str(n) for n in range(len(saved["classes"]))]})
