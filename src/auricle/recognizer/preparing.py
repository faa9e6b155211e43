"""Preparing a folder of images as a finished run prepared its own."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.data.spreadsheets import unguarded, write_csv
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.hardware import take_device
from auricle.permissions import readers_of, restrict
from auricle.plan.jobs import digest
from auricle.recognizer.chain import Chain, Folders
from auricle.recognizer.finished_run import FinishedRun
from auricle.recognizer.inputs import all_files
from auricle.recognizer.progress import JOURNAL, Progress, outputs_in_journal
from auricle.steps.interface import FILLED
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


class Writer:
    """Writes each prepared image as a PNG."""

    other_files: tuple[str, ...] = ()  # that its command adds in the end

    def names(self, source: Path, name: str) -> list[str]:
        """The files that it may write for an image whose PNG has this name."""
        return [name]

    def write(
        self, folder: OutputFolder, source: Path, name: str, found: Row, pixels: Pixels
    ) -> str:
        """Write an image's files, and give the name of its `output`."""
        with private_copy(folder, name, [source]) as file:
            Image.fromarray(pixels).save(file, "PNG")
        return name


@contextmanager
def private_copy(folder: OutputFolder, name: str, sources: Iterable[Path]) -> Iterator[Path]:
    """Yield a file to write, which is closed to whoever can't read its sources."""
    with folder.writing(name) as file:
        file.touch()
        restrict(file, readers_of(sources, file))
        yield file


def prepare_images(
    results: Path, images: Path, out: Path, condition: str, device: str = "auto"
) -> pd.DataFrame:
    """Apply a finished run's condition to images."""
    chain, folders = FinishedRun(results).chain(condition)
    return write_prepared(chain, lambda: folders, images, out, device, Writer())


def write_prepared(
    chain: Chain,
    fetch: Callable[[], Folders],
    images: Path,
    out: Path,
    device: str,
    writer: Writer,
) -> pd.DataFrame:
    """Write each readable image, and prepared.csv with a row for each file.

    `fetch` gives the chain's weights. After an interruption, the same call goes on where that one
    stopped.
    """
    files = all_files(images)
    paths = [row["path"] for row in files.rows]
    pngs, sources = _output_names(paths), {path: files.root / path for path in paths}
    names = {path: writer.names(sources[path], pngs[path]) for path in paths}
    written = [*itertools.chain(*names.values()), *writer.other_files]
    folder = _output_folder(out, images, list(sources.values()), written)

    # Only now, so that a mistake above is reported without waiting for torch or a download.
    from auricle.recognizer.preparer import Preparer

    chosen, folders = take_device(device, None), fetch()
    prepare = Preparer(chain, folders, chosen, files.root)
    annotations: dict[str, dict[str, Any]] = {}
    made_by = digest([chain.model_dump(mode="json"), list(map(_origin, folders.values()))])
    if not out.exists():  # its folders and its list of files may carry people's names
        out.mkdir(parents=True)
        restrict(out, readers_of(sources.values(), out))
    with Progress(out, made_by, files.root) as progress:
        for row in files.rows:
            if (earlier := progress.earlier(row)) and earlier["output"] in names[row["path"]]:
                annotations[row["path"]] = earlier
        files.rows = [row for row in files.rows if row["path"] not in annotations]
        for rows, arrays in files.batches("Preparing"):
            for row, (found, pixels) in zip(rows, prepare(rows, arrays), strict=True):
                path = row["path"]
                output = writer.write(folder, sources[path], pngs[path], found, pixels)
                found.pop(FILLED, None)
                annotations[path] = found | {"output": output}
                progress.note(row, annotations[path])
    annotations |= {file["path"]: {"status": file["reason"]} for file in files.skipped}
    table = pd.DataFrame([{"path": path} | annotations[path] for path in paths], columns=COLUMNS)
    with folder.writing(PREPARED) as file:
        write_csv(table.round({"angle": 2, "side_confidence": 4, "accessory_fraction": 6}), file)
    (out / JOURNAL).unlink()
    return table


def _origin(weights: Path) -> Any:
    """What tells these weights from others: their job's notes, or their place outside a store."""
    return read_json(weights / NOTES) if (weights / NOTES).exists() else str(weights.resolve())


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
