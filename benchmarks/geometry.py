"""Measure the side and mask tools, alignment and AMIC on subjects that they were not fitted on.

    python benchmarks/geometry.py results/ami results/earvn

Both runs must be finished. It also writes a contact sheet of 100 AMIC crops, to be judged by eye.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image, ImageOps
from runs import Run

from auricle.config.conditions import Align
from auricle.config.tools import Student
from auricle.data.decoding import Pixels
from auricle.data.splits import spread_over_subjects
from auricle.hardware import describe_device
from auricle.steps.registry import load_step
from auricle.tools.ears.sides import mirror
from auricle.tools.masks import iou

SIDE_LABELS = Path(__file__).parent / "labels/earvn_sides.csv"
HELD_OUT = {"ami": "unseen", "earvn": "test"}
TILE = (140, 200)


def held_out(run: Run, dataset: str, count: int) -> tuple[pd.DataFrame, list[Pixels]]:
    return run.sample(dataset, count, HELD_OUT[dataset])


def sides(run: Run) -> None:
    earvn = run.images("clean/earvn")
    classify = run.tool("sides")
    known, studio = held_out(run, "ami", 700)
    labels = pd.read_csv(SIDE_LABELS)
    for name, truth, images, target in (
        ("AMI", known["side"], studio, 99),
        ("EarVN1.0 (model-labelled)", labels["side"], [earvn[i] for i in labels["id"]], 97),
    ):
        plain, mirrored = (
            np.array([answer.attributes["side"] for answer in classify([{}] * len(views), views)])
            for views in (images, list(map(mirror, images)))
        )
        right = plain == truth.to_numpy()
        print(
            f"Sides, {name}: {right.sum()} of {len(right)} right, {right.mean():.1%} "
            f"(target {target}%); mirroring swaps {(plain != mirrored).sum()}"
        )


def masks(run: Run, dataset: str, count: int, target: float) -> None:
    settings = run.finished.config.tool("ears")
    assert isinstance(settings, Student)
    _, images = held_out(run, dataset, count)
    answers, seconds = [], []
    for annotate in (run.tool("ears"), run.tool(settings.teacher)):
        annotate([{}], images[:1])  # warms up
        began = time.perf_counter()
        answers.append(annotate([{}] * len(images), images))
        seconds.append((time.perf_counter() - began) / len(images))
    ious = np.array([iou(a.mask > 0, b.mask > 0) for a, b in zip(*answers, strict=True)])
    sure = np.array(
        [taught.attributes["confidence"] >= settings.min_confidence for taught in answers[1]]
    )
    print(
        f"Masks, {dataset}: mean IoU with the teacher {ious.mean():.3f} on {len(ious)} images "
        f"(target {target}), {ious[sure].mean():.3f} on the {sure.sum()} that it is sure of; "
        f"{seconds[0] * 1000:.0f} ms an image against {seconds[1]:.2f} s, "
        f"{seconds[1] / seconds[0]:.0f} times as fast (target 100)"
    )


def alignment(run: Run) -> None:
    _, images = held_out(run, "ami", 700)
    turns = np.random.default_rng(0).uniform(-30, 30, len(images))
    annotate, step = run.tool("ears"), Align(step="align", mask="ears")

    def corrections(views: list[Pixels]) -> np.ndarray:
        found = zip(views, annotate([{}] * len(views), views), strict=True)
        return np.array([load_step(step)(*pair)[0]["angle"] for pair in found])

    turned = [_turn(pixels, turn) for pixels, turn in zip(images, turns, strict=True)]
    errors = np.abs((corrections(images) - corrections(turned) - turns + 90) % 180 - 90)
    print(
        f"Alignment, AMI: median error {np.median(errors):.2f}° on {len(errors)} images "
        f"(target 3°); 90% within {np.quantile(errors, 0.9):.2f}°"
    )


def coverage(run: Run) -> None:
    raw, aligned = run.images("clean/earvn"), run.images("join/earvn-align")
    print(
        f"Aligned, EarVN1.0: {len(set(raw.ids) & set(aligned.ids)):,} of {len(raw):,} come out; "
        f"{aligned.manifest['step_status'].value_counts().to_dict()}"
    )


def amic_sheet(run: Run, out: Path) -> None:
    """One crop of each subject."""
    crops = run.images("join/ami-crop")
    sheet = Image.new("RGB", (TILE[0] * 10, TILE[1] * 10), "white")
    for number, image_id in enumerate(spread_over_subjects(crops.manifest, 100, seed=0)["id"]):
        tile = ImageOps.contain(Image.fromarray(crops[image_id]), (TILE[0] - 4, TILE[1] - 4))
        sheet.paste(tile, (number % 10 * TILE[0], number // 10 * TILE[1]))
    sheet.save(out)
    print(f"AMIC: count the crops in {out} that hold the whole ear and little else (target 98)")


def _turn(pixels: Pixels, angle: float) -> Pixels:
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    return cv2.warpAffine(pixels, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ami", type=Path, help="the results of config/ami.yaml")
    parser.add_argument("earvn", type=Path, help="the results of config/earvn.yaml")
    parser.add_argument("--pictures", type=int, default=41, help="of each set for SAM 2, or 0")
    parser.add_argument("--sheet", type=Path, default=Path("results/amic_sheet.png"))
    args = parser.parse_args()
    ami, earvn = Run(args.ami), Run(args.earvn)
    print(describe_device(ami.device))
    sides(earvn)
    alignment(ami)
    coverage(earvn)
    amic_sheet(ami, args.sheet)
    if args.pictures:
        masks(ami, "ami", args.pictures, 0.88)
        masks(earvn, "earvn", args.pictures, 0.80)


if __name__ == "__main__":
    main()
