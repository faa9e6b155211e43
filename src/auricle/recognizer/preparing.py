"""Preparing a folder of images as a finished run prepared its own."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from auricle.data.spreadsheets import unguarded, write_csv
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.hardware import take_device
from auricle.permissions import readers_of, restrict
from auricle.plan.jobs import digest
from auricle.recognizer.finished_run import FinishedRun
from auricle.recognizer.inputs import all_files
from auricle.recognizer.progress import JOURNAL, Progress, outputs_in_journal
from auricle.store.records import NOTES
from auricle.written import OutputFolder, starts_with_header

PREPARED = "prepared.csv"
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


def prepare_images(
    results: Path, images: Path, out: Path, condition: str, device: str = "auto"
) -> pd.DataFrame:
    """Write a PNG for each readable image, and prepared.csv with a row for each file.

    After an interruption, the same call goes on where that one stopped.
    """
    (chain, folders), files = FinishedRun(results).chain(condition), all_files(images)
    paths = [row["path"] for row in files.rows]
    outputs = _output_names(paths)
    sources = [files.root / path for path in paths]
    folder = _output_folder(out, images, sources, list(outputs.values()))

    # Only now, so that a mistake above is reported without waiting for torch.
    from auricle.recognizer.preparer import Preparer

    prepare = Preparer(chain, folders, take_device(device, None), files.root)
    annotations: dict[str, dict[str, Any]] = {}
    made_by = digest(
        [chain.model_dump(mode="json"), [read_json(each / NOTES) for each in folders.values()]]
    )
    if not out.exists():  # its folders and its list of files may carry people's names
        out.mkdir(parents=True)
        restrict(out, readers_of(sources, out))
    with Progress(out, made_by, files.root) as progress:
        for row in files.rows:
            if (earlier := progress.earlier(row)) and earlier["output"] == outputs[row["path"]]:
                annotations[row["path"]] = earlier
        files.rows = [row for row in files.rows if row["path"] not in annotations]
        for rows, arrays in files.batches("Preparing"):
            for row, (attributes, pixels) in zip(rows, prepare(rows, arrays), strict=True):
                annotations[row["path"]] = attributes | {"output": outputs[row["path"]]}
                with folder.writing(outputs[row["path"]]) as file:
                    file.touch()
                    restrict(file, readers_of([files.root / row["path"]], file))
                    Image.fromarray(pixels).save(file, "PNG")
                progress.note(row, annotations[row["path"]])
    annotations |= {file["path"]: {"status": file["reason"]} for file in files.skipped}
    table = pd.DataFrame([{"path": path} | annotations[path] for path in paths], columns=COLUMNS)
    with folder.writing(PREPARED) as file:
        write_csv(table.round({"angle": 2, "side_confidence": 4, "accessory_fraction": 6}), file)
    (out / JOURNAL).unlink()
    return table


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


def _output_folder(
    out: Path, images: Path, sources: list[Path], outputs: list[str]
) -> OutputFolder:
    """Users' images are only ever read. Only an earlier `prepare`'s files are replaced."""
    targets = [(out / name).resolve() for name in outputs]
    inside = images.is_dir() and out.resolve().is_relative_to(images.resolve())
    if inside or not {source.resolve() for source in sources}.isdisjoint(targets):
        raise AuricleError(f"{out} lies among the input images. Write to a folder outside them.")
    folder = OutputFolder(out)
    if not folder.has_list:  # an earlier release may have written here, and perhaps not finished
        folder.take_over(outputs_in_journal(out))
        if starts_with_header(out / PREPARED, COLUMNS):
            listed = pd.read_csv(out / PREPARED, dtype=str)["output"].dropna().map(unguarded)
            folder.take_over([PREPARED, *set(listed).intersection(outputs)])
    folder.require_free([*outputs, PREPARED])
    return folder
