"""The ear locator beside its teacher, on the photos of people that it was not fitted on.

python benchmarks/locating.py results/london
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw
from torchvision.ops import box_iou

from auricle.config.tools import EarLocator
from auricle.data.decoding import read_image
from auricle.data.layouts.readers import read_manifest
from auricle.recognizer.finished_run import FinishedRun
from auricle.tools.ears.boxes import EDGES
from auricle.tools.registry import load_tool


def timed(annotate, photos):
    annotate([{}], photos[:1])
    began = time.process_time()
    found = [annotate([{}], [photo])[0].attributes for photo in photos]
    return found, (time.process_time() - began) / len(photos)


def box_of(found):
    return [found[edge] for edge in EDGES]


def without_ear(photo, box, side):
    """The face alone, and the whole head with cheek in place of the ear."""
    left, top, right, bottom = np.round(box).astype(int)
    wide, tall = right - left, bottom - top
    is_left = side == "left"  # then the face looks to the left
    face = photo[:, : left - wide // 4] if is_left else photo[:, right + wide // 4 :]
    image = Image.fromarray(photo)
    shift = (wide + wide // 2) * (-1 if is_left else 1)
    area = (left - wide // 4, top - tall // 6, right + wide // 4, bottom + tall // 6)
    cheek = image.crop(np.add(area, [shift, tall // 3] * 2).tolist())
    oval = Image.new("L", cheek.size)
    ImageDraw.Draw(oval).ellipse((0, 0, *cheek.size), 255)
    image.paste(cheek, area[:2], oval)
    return np.ascontiguousarray(face), np.asarray(image)


def write_sheet(photos, theirs, ours, file):
    sheet = Image.new("RGB", (13 * 120, 150 * -(-len(photos) // 13)))
    for number, (photo, *found) in enumerate(zip(photos, theirs, ours, strict=True)):
        image = Image.fromarray(photo)
        boxes = [
            (box_of(f), c)
            for f, c in zip(found, ["red", "lime"], strict=True)
            if f["status"] == "ok"
        ]
        for box, colour in boxes:
            ImageDraw.Draw(image).rectangle(box, outline=colour, width=2)
        x, y = np.reshape(boxes[0][0], (2, 2)).mean(0) if boxes else np.divide(image.size, 2)
        tile = image.crop((x - 90, y - 112, x + 90, y + 112)).resize((120, 150))
        sheet.paste(tile, (number % 13 * 120, number // 13 * 150))
    sheet.save(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--part", default="test")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    run, cpu = FinishedRun(arguments.results), torch.device("cpu")
    (name,) = run.detectors
    tool = run.config.tool(name)
    assert isinstance(tool, EarLocator)
    dataset = tool.fit_on[0].partition(":")[0]
    root, part = (
        run.config.location(dataset),
        run.config.datasets[dataset].selection(arguments.part),
    )
    rows = [r for r in read_manifest(root / "manifest.csv").images if part.holds(r["subject"])]
    photos = [read_image(root / row["path"]) for row in rows]

    locator = load_tool(tool, run.model_of(name), cpu)
    teacher = load_tool(run.config.tool(tool.teacher), run.model_of(tool.teacher), cpu)
    (ours, fast), (theirs, slow) = timed(locator, photos), timed(teacher, photos)
    write_sheet(photos, theirs, ours, arguments.results / "locating.png")
    labelled = [number for number, found in enumerate(theirs) if found["status"] == "ok"]
    boxes = (torch.tensor([box_of(found[n]) for n in labelled]) for found in (ours, theirs))
    overlaps = box_iou(*boxes).diagonal().nan_to_num()
    right_side = sum(row["side"] == found["side"] for row, found in zip(rows, ours, strict=True))
    print(f"{len(photos)} photos; the teacher finds an ear in {len(labelled)}")
    print(f"IoU of 0.7 or more: {(overlaps >= 0.7).sum()}; median IoU {overlaps.median():.3f}")
    print(f"No ear found: {sum(each['status'] != 'ok' for each in ours)}; right side: {right_side}")
    print(f"{slow:.2f} s against {1000 * fast:.0f} ms a photo: {slow / fast:.1f} times as fast")
    print(f"{(run.model_of(name) / 'model.safetensors').stat().st_size / 1e6:.1f} MB")
    earless = [without_ear(photos[n], box_of(theirs[n]), rows[n]["side"]) for n in labelled]
    for title, images in zip(["cut off", "covered"], zip(*earless, strict=True), strict=True):
        boxed = sum(each.attributes["status"] == "ok" for each in locator([], images))
        print(f"With the ear {title}, {boxed} of {len(images)} still get a box")


if __name__ == "__main__":
    main()
