"""Preparing a folder of pictures as a finished run prepared its own."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image
from tqdm import tqdm

from auricle.data.layouts import read_manifest
from auricle.data.listing import list_pictures, root_of
from auricle.data.picture_formats import is_picture, starts_like_picture
from auricle.data.pictures import UnreadablePicture, capped, read_picture
from auricle.data.spreadsheets import write_csv
from auricle.errors import AuricleError
from auricle.files import atomic
from auricle.hardware import take_device, usable_cores
from auricle.recognizer.finished_run import FinishedRun

COLUMNS = [
    "path",
    "output",
    "status",
    "side",
    "side_confidence",
    "angle",
    "accessory_fraction",
    "restoration",
]
_AT_ONCE = 32


def prepare_pictures(
    results: Path, images: Path, out: Path, condition: str, device: str = "auto"
) -> pd.DataFrame:
    """Write a PNG for each readable picture, and prepared.csv with a row for each file."""
    run, rows, root = FinishedRun(results), _rows(images), root_of(images)
    run.steps(condition)
    outputs = _output_names([row["path"] for row in rows])
    _require_safe(out, images, [root / row["path"] for row in rows], list(outputs.values()))

    # Only now, so that a mistake above is reported without waiting for torch.
    from auricle.recognizer.preparer import Preparer

    prepare = Preparer(run, condition, take_device(device, usable_cores()), root)
    max_side = max(dataset.max_side for dataset in run.config.datasets.values())
    findings: dict[str, dict[str, Any]] = {row["path"]: {} for row in rows}
    for start in tqdm(range(0, len(rows), _AT_ONCE), "Preparing", disable=None):
        readable, pictures = [], []
        for row in rows[start : start + _AT_ONCE]:
            try:
                pixels = read_picture(root / row["path"])
            except UnreadablePicture as error:
                findings[row["path"]] = {"status": f"unreadable: {error}"}
                continue
            readable.append(row | {"native_height": len(pixels), "native_width": pixels.shape[1]})
            pictures.append(capped(pixels, max_side))
        for row, (facts, pixels) in zip(
            readable, prepare(readable, pictures) if readable else [], strict=True
        ):
            findings[row["path"]] = facts | {"output": outputs[row["path"]]}
            with atomic(out / outputs[row["path"]]) as file:
                Image.fromarray(pixels).save(file, "PNG")
    table = pd.DataFrame(
        [{"path": path} | facts for path, facts in findings.items()], columns=COLUMNS
    )
    with atomic(out / "prepared.csv") as file:
        write_csv(table.round({"angle": 2, "side_confidence": 4, "accessory_fraction": 6}), file)
    return table


def _rows(images: Path) -> list[dict[str, Any]]:
    if not images.exists():
        raise AuricleError(f"{images} does not exist. Name a folder of pictures, or a manifest.")
    if images.is_dir():
        names = [path.as_posix() for path in list_pictures(images)]
        rows = [{"id": name, "path": name} for name in names]
    elif is_picture(images) or starts_like_picture(images):
        rows = [{"id": images.name, "path": images.name}]
    else:
        rows = read_manifest(images, ["path"]).pictures
    if not rows:
        raise AuricleError(f"{images} holds no pictures. Check the path.")
    return rows


def _output_names(paths: list[str]) -> dict[str, str]:
    """The same tree with PNG suffixes. Files that would clash, as a.jpg and a.bmp, are numbered."""
    names, taken = {}, Counter[str]()
    for path in paths:
        inside = Path(*(part for part in Path(path).parts if part not in ("..", Path(path).anchor)))
        name = stem = inside.with_suffix("").as_posix()
        while taken[name.lower()]:
            taken[stem.lower()] += 1
            name = f"{stem}-{taken[stem.lower()]}"
        taken[name.lower()] = 1
        names[path] = f"{name}.png"
    return names


def _require_safe(out: Path, images: Path, sources: list[Path], outputs: list[str]) -> None:
    """Users' pictures are only ever read. Only an earlier `prepare`'s files are replaced."""
    targets = [(out / name).resolve() for name in outputs]
    inside = images.is_dir() and out.resolve().is_relative_to(images.resolve())
    if inside or not {source.resolve() for source in sources}.isdisjoint(targets):
        raise AuricleError(f"{out} lies among the input pictures. Write to a folder outside them.")
    if out.is_file():
        raise AuricleError(f"{out} is a file. Name a folder to write to.")
    if not (out / "prepared.csv").exists() and (clash := next(filter(Path.exists, targets), None)):
        raise AuricleError(f"{clash} exists and would be overwritten. Write to an empty folder.")
