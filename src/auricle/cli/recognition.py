"""auricle embed, verify, enrol, identify and calibrate"""

import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from auricle.cli.options import AsJson, Device, Images, MergeSpellings, Out, SideInSubject
from auricle.errors import AuricleError

if TYPE_CHECKING:
    from auricle.recognizer.recognizer import Recognizer

Model = Annotated[Path, typer.Argument(help="A folder that `auricle export` wrote.")]
Far = Annotated[
    float | None, typer.Option(help="The highest false-accept rate for a pair, such as 0.001.")
]
MinQuality = Annotated[
    float | None, typer.Option(help="Give no answer for a lower quality, from 0 to 1.")
]
RefusePoor = Annotated[
    bool, typer.Option("--refuse-poor", help="Give those images no score either.")
]
GivenThreshold = Annotated[
    float | None, typer.Option(help="Decide at this score, whatever the images are like.")
]


def embed(
    folder: Model, images: Images, out: Out, device: Device = "auto", as_json: AsJson = False
) -> None:
    """Write embeddings.npy and labels.csv, as `auricle score` reads them."""
    from auricle.recognizer.embedding_files import write_embeddings
    from auricle.recognizer.inputs import files_with_any_subjects

    files = files_with_any_subjects(images)
    # There, labels.csv would pass for the images' manifest, or replace it.
    if (out / "labels.csv").resolve().is_relative_to(images.resolve()):
        raise AuricleError(f"{out} lies among the input images. Write to a folder outside them.")
    count, width = write_embeddings(folder, files, out, device)
    _warn(files.doubts)
    if as_json:
        summary = {"images": count, "width": width, "skipped": files.skipped}
        print(json.dumps(summary | {"folder": str(out)}, indent=2))
        return
    _warn(f"{file['path']} is left out: {file['reason']}." for file in files.skipped)
    print(f"Wrote {count:,} embeddings of width {width} to {out}")


def verify(
    folder: Model,
    a: Annotated[Path, typer.Argument(help="An image.")],
    b: Annotated[Path, typer.Argument(help="Another.")],
    far: Far = None,
    threshold: GivenThreshold = None,
    device: Device = "auto",
    as_json: AsJson = False,
    min_quality: MinQuality = None,
    refuse_poor: RefusePoor = False,
    explain: Annotated[
        Path | None, typer.Option(help="Draw the places that raise and lower the score, as a .png.")
    ] = None,
) -> None:
    """Say whether two images show one person."""
    from auricle.written import OutputFolder

    if explain and explain.suffix.lower() != ".png":
        raise AuricleError(f"--explain draws a PNG file, so end {explain} in .png.")
    if explain:
        OutputFolder(explain.parent).require_free([explain.name])
    model = _load(folder, device, min_quality, refuse_poor)
    answer = model.verify(a, b, far, threshold)
    if explain:
        _draw_explanation(model, [a, b], answer["score"], explain)
    _warn(_besides_the_reason(answer))
    if as_json:
        print(json.dumps(answer, indent=2))
        return
    verdict = {True: "Match.", False: "No match.", None: "No answer."}[answer["match"]]
    print(f"{verdict} The score is {answer['score']:.3f}.")
    print(answer["reason"] or _about_threshold(answer))
    print("The images' qualities are {:.2f} and {:.2f}.".format(*answer["quality"]))


def enrol(
    folder: Model,
    gallery: Annotated[Path, typer.Option("--out", "-o", help="The gallery, new or not.")],
    images: Annotated[
        Path | None, typer.Argument(help="People to add, as a folder or a manifest.")
    ] = None,
    subject: Annotated[
        str | None, typer.Option(help="IMAGES is one image or a folder of this one person.")
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(help="A person to take out. It can be repeated.")
    ] = None,
    device: Device = "auto",
    as_json: AsJson = False,
    min_quality: MinQuality = None,
    refuse_poor: RefusePoor = False,
    keep_all: Annotated[
        bool, typer.Option("--keep-all", help="Also enrol images that would get no answer.")
    ] = False,
) -> None:
    """Store known people's embeddings for `identify`, or add and remove people."""
    from auricle.data.subject_ids import quoted
    from auricle.recognizer.enrolment import remove_subjects
    from auricle.recognizer.inputs import all_files

    if images is None and (subject is not None or not remove):
        raise AuricleError("Give IMAGES to add, or --remove SUBJECT.")
    if images is None and (min_quality is not None or refuse_poor or keep_all or device != "auto"):
        raise AuricleError(
            "--min-quality, --refuse-poor, --keep-all and --device are for IMAGES. Give some."
        )
    if images is None:  # a person can be removed even if the model is lost
        summary = remove_subjects(gallery, remove or [])
    else:
        people: Any = images
        if subject is not None:
            files = all_files(images)
            people = replace(files, rows=[row | {"subject": subject} for row in files.rows])
        model = _load(folder, device, min_quality, refuse_poor)
        summary = model.enrol(people, gallery, remove or [], keep_all=keep_all)
    _warn(summary["warnings"])
    if as_json:
        print(json.dumps(summary | {"gallery": str(gallery)}, indent=2))
        return
    if remove:
        print(f"Subjects removed: {len(set(remove)):,}. ", end="")
    if enrolled := summary["enrolled"]:
        print(f"Images added: {summary['added']:,}. ", end="")
        print(f"Lowest quality: {min(each['quality'] for each in enrolled):.2f}.")
        print(f"Enrolled as {quoted(dict.fromkeys(each['subject'] for each in enrolled))}.")
    counts = {"image": summary["images"], "subject": summary["subjects"]}
    held = (f"{count:,} {name}{'s' * (count != 1)}" for name, count in counts.items())
    print(f"{gallery} holds {' of '.join(held)}.")


def identify(
    folder: Model,
    gallery: Annotated[Path, typer.Argument(help="From `enrol`, or a folder or a manifest.")],
    probes: Annotated[list[Path], typer.Argument(help="Images to name.")],
    top: Annotated[int, typer.Option(help="How many candidates to list.")] = 5,
    far: Far = None,
    threshold: GivenThreshold = None,
    device: Device = "auto",
    as_json: AsJson = False,
    min_quality: MinQuality = None,
    refuse_poor: RefusePoor = False,
) -> None:
    """Name the best-matching subjects for each probe, or nobody."""
    model = _load(folder, device, min_quality, refuse_poor)
    found = model.identify(gallery, probes, top, far, threshold)
    answers = [{"probe": str(probe)} | each for probe, each in zip(probes, found, strict=True)]
    _warn(
        w.replace("The probe", each["probe"]) for each in answers for w in _besides_the_reason(each)
    )
    if as_json:
        print(json.dumps({"probes": answers}, indent=2))
        return
    for each in answers:
        candidates = ", ".join(f"{c['subject']} {c['score']:.3f}" for c in each["candidates"])
        name = "nobody" if each["subject"] is None else each["subject"]
        name = "no answer" if each["reason"] else name
        answer = "refused" if each["refused"] else f"{name}  ({candidates})"
        print(f"{each['probe']}: {answer}  quality {each['quality']:.2f}")
        if each["reason"]:
            print(f"  {each['reason']}")
    if answers[0]["threshold"] is not None:
        print(_about_threshold(answers[0]))


def calibrate(
    folder: Model,
    images: Annotated[
        Path, typer.Argument(help="People whom it wasn't trained on, as a folder or a manifest.")
    ],
    out: Out,
    device: Device = "auto",
    as_json: AsJson = False,
    other_people: Annotated[
        bool, typer.Option("--other-people", help="Ids that it was trained on mean others here.")
    ] = False,
    side_in_subject: SideInSubject = None,
    merge_spellings: MergeSpellings = False,
) -> None:
    """Write a model again, with thresholds and a summary of usual images from your own."""
    from auricle.recognizer.calibration import calibrate_model
    from auricle.recognizer.thresholds import choose_threshold

    card, warnings = calibrate_model(
        folder,
        images,
        out,
        device=device,
        other_people=other_people,
        side_in_subject=side_in_subject,
        merge_spellings=merge_spellings,
    )
    assert card.calibration is not None
    counts = {"images": card.calibration.images, "subjects": card.calibration.subjects}
    _warn(
        warnings := [*warnings, *filter(None, [choose_threshold(card.thresholds, None, None)[1]])]
    )
    if as_json:
        fitted = [each.model_dump(exclude_none=True) for each in card.thresholds]
        summary = {"folder": str(out), **counts, "thresholds": fitted, "warnings": warnings}
        print(json.dumps(summary, indent=2))
        return
    print("Wrote {}, calibrated on {images:,} images of {subjects:,} people.".format(out, **counts))
    for each in card.thresholds:
        rates = _rates(each.false_accept_rate, each.false_reject_rate)
        print(f"A threshold of {each.score:.3f} {rates}.")


def _load(folder: Path, device: str, min_quality: float | None, refuse_poor: bool) -> "Recognizer":
    from auricle.recognizer.quality import POOR
    from auricle.recognizer.recognizer import load

    bar = POOR if min_quality is None else min_quality
    return load(folder, device, min_quality=bar, refuse_poor=refuse_poor)


def _draw_explanation(model: "Recognizer", pair: list[Path], score: float, file: Path) -> None:
    from auricle.permissions import readers_of, restrict
    from auricle.report.figures.explanations import write_explanation
    from auricle.studies.explaining import tinted
    from auricle.written import OutputFolder

    rows = {}
    for condition, (images, shares) in model.explain(*pair).items():
        first, second = tinted(images, shares)
        rows[condition] = [images[0], first, images[1], second]
    with OutputFolder(file.parent).writing(file.name) as path:
        path.touch()
        restrict(path, readers_of(pair, path))
        write_explanation(rows, score, path)


def _about_threshold(answer: Mapping[str, Any]) -> str:
    sentences = [f"The threshold is {answer['threshold']:.3f}."]
    for prefix, subjects in (("", "validation"), ("test_", "test")):
        if (far := answer[f"{prefix}false_accept_rate"]) is not None:
            rates = _rates(far, answer[f"{prefix}false_reject_rate"])
            sentences.append(f"On the {subjects} subjects, it {rates}.")
    return " ".join(sentences)


def _rates(far: float, frr: float | None) -> str:
    rejected = "" if frr is None else f" and a false-reject rate of {frr:.1%}"
    return f"has a false-accept rate of {100 * far:.3g}% a pair{rejected}"


def _besides_the_reason(answer: Mapping[str, Any]) -> list[str]:
    return [warning for warning in answer["warnings"] if warning not in (answer["reason"] or "")]


def _warn(warnings: Iterable[str]) -> None:
    for warning in dict.fromkeys(warnings):
        print(f"Warning: {warning}", file=sys.stderr)
