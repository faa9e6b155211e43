"""auricle embed, verify and identify"""

import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from auricle.cli.options import AsJson, Device, Images, Out
from auricle.errors import AuricleError

Model = Annotated[Path, typer.Argument(help="A folder that `auricle export` wrote.")]
Far = Annotated[
    float | None, typer.Option(help="The highest false-accept rate for a pair, such as 0.001.")
]


def embed(
    folder: Model, images: Images, out: Out, device: Device = "auto", as_json: AsJson = False
) -> None:
    """Write embeddings.npy and labels.csv, as `auricle score` reads them."""
    import numpy as np

    from auricle.data.external import EMBEDDINGS, LABELS
    from auricle.data.spreadsheets import write_csv
    from auricle.files import atomic
    from auricle.recognizer.inputs import files_with_any_subjects
    from auricle.recognizer.recognizer import load

    files = files_with_any_subjects(images)
    if out.is_file() or ((out / LABELS).exists() and not (out / EMBEDDINGS).exists()):
        taken = out if out.is_file() else out / LABELS
        raise AuricleError(f"{taken} exists and would be overwritten. Write to an empty folder.")
    # There, labels.csv would pass for the images' manifest, or replace it.
    if (out / LABELS).resolve().is_relative_to(images.resolve()):
        raise AuricleError(f"{out} lies among the input images. Write to a folder outside them.")
    embeddings, labels = load(folder, device).embed_files(files)
    with atomic(out / EMBEDDINGS) as vectors, atomic(out / LABELS) as table:
        np.save(vectors, embeddings)
        write_csv(labels, table)
    _warn(files.doubts)
    if as_json:
        summary = {"images": len(labels), "width": embeddings.shape[1], "skipped": files.skipped}
        print(json.dumps(summary | {"folder": str(out)}, indent=2))
        return
    _warn(f"{file['path']} is left out: {file['reason']}." for file in files.skipped)
    print(f"Wrote {len(labels):,} embeddings of width {embeddings.shape[1]} to {out}")


def verify(
    folder: Model,
    a: Annotated[Path, typer.Argument(help="An image.")],
    b: Annotated[Path, typer.Argument(help="Another.")],
    far: Far = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Say whether two images show one person."""
    from auricle.recognizer.recognizer import load

    answer = load(folder, device).verify(a, b, far)
    _warn(answer["warnings"])
    if as_json:
        print(json.dumps(answer, indent=2))
        return
    verdict = {True: "Match. ", False: "No match. ", None: ""}[answer["match"]]
    print(f"{verdict}The score is {answer['score']:.3f}. {_about_threshold(answer)}")


def identify(
    folder: Model,
    gallery: Annotated[Path, typer.Argument(help="Known people, as a folder or a manifest.")],
    probes: Annotated[list[Path], typer.Argument(help="Images to name.")],
    top: Annotated[int, typer.Option(help="How many candidates to list.")] = 5,
    far: Far = None,
    threshold: Annotated[float | None, typer.Option(help="Answer nobody below this score.")] = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Name the best-matching subjects for each probe, or nobody."""
    from auricle.recognizer.recognizer import load

    found = load(folder, device).identify(gallery, probes, top, far, threshold)
    answers = [{"probe": str(probe)} | each for probe, each in zip(probes, found, strict=True)]
    _warn(w.replace("The probe", each["probe"]) for each in answers for w in each["warnings"])
    if as_json:
        print(json.dumps({"probes": answers}, indent=2))
        return
    for each in answers:
        candidates = ", ".join(f"{c['subject']} {c['score']:.3f}" for c in each["candidates"])
        print(f"{each['probe']}: {each['subject'] or 'nobody'}  ({candidates})")
    print(_about_threshold(answers[0]))


def _about_threshold(answer: Mapping[str, Any]) -> str:
    if answer["threshold"] is None:
        return "The model has no threshold, since its experiment had no `validation` subjects."
    if answer["false_accept_rate"] is None:
        return f"The threshold is {answer['threshold']:.3f}."
    return (
        f"The threshold of {answer['threshold']:.3f} has a false-accept rate of "
        f"{answer['false_accept_rate']:.2%} a pair on the validation subjects, and "
        f"{answer['test_false_accept_rate']:.2%} on the test subjects."
    )


def _warn(warnings: Iterable[str]) -> None:
    for warning in dict.fromkeys(warnings):
        print(f"Warning: {warning}", file=sys.stderr)
