"""Images and embeddings that were made outside auricle, matched to a dataset's own by path."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.data.decoding import Pixels, UnreadableImage, capped, read_image
from auricle.data.image_set import ImageSet, Row, step_rows, write_image_set
from auricle.data.layouts.listing import list_images
from auricle.data.score_matrices import why_scores
from auricle.data.spelling import folded
from auricle.data.spreadsheets import read_spreadsheet, unguarded
from auricle.errors import AuricleError
from auricle.files import require_at_most

EMBEDDINGS, LABELS = "embeddings.npy", "labels.csv"
MOST_ARRAY_BYTES = 2**34  # eight million embeddings of width 512


def adopt_images(
    images: ImageSet, folder: Path, out: Path, max_side: int, shard: tuple[int, int] = (0, 1)
) -> ImageSet:
    """Make an image set from a folder of images that were processed elsewhere.

    An image without a counterpart passes through, as `not_given`.
    """
    paths = [path.as_posix() for path in list_images(folder)]
    match = path_matcher(paths, str(folder))
    if all(match(path) is None for path in images.manifest["path"]):
        raise AuricleError(
            f"No image in {folder} is named like one of the dataset's, such as "
            f"{images.manifest['path'].iloc[0]}. Keep their paths; only the suffix may differ."
        )

    def adopted() -> Iterator[tuple[Row, Pixels]]:
        for row in step_rows(images, shard):
            if (number := match(row["path"])) is None:
                yield row | {"step_status": "not_given"}, images[row["id"]]
                continue
            try:
                pixels = read_image(folder / paths[number])
            except UnreadableImage as error:
                raise AuricleError(
                    f"{folder / paths[number]} can't be read: {error}. Repair or remove it."
                ) from None
            yield row | {"step_status": "ok"}, capped(pixels, max_side)

    return write_image_set(out, adopted())


def adopt_embeddings(folder: Path, manifest: pd.DataFrame) -> NDArray[np.float32]:
    """Select a row of embeddings from elsewhere for each of the manifest's images.

    All are needed, or the pairs would differ from other systems'.
    """
    vectors, labels = read_array(folder / EMBEDDINGS), read_spreadsheet(folder / LABELS, ["path"])
    if vectors.ndim != 2 or vectors.dtype.kind not in "iuf" or len(vectors) != len(labels):
        raise AuricleError(
            f"{folder / EMBEDDINGS} holds {vectors.dtype} of shape {vectors.shape}, and {LABELS} "
            f"has {len(labels):,} rows. Give a row of numbers for each."
        )
    if sign := why_scores(vectors):
        raise AuricleError(
            f"{folder / EMBEDDINGS} looks like a matrix of scores, since {sign}. Give the "
            "embeddings. If these are they, add a column of zeros, which changes no cosine."
        )
    rows = list(map(path_matcher(labels["path"], str(folder / LABELS)), manifest["path"]))
    if missing := [path for path, row in zip(manifest["path"], rows, strict=True) if row is None]:
        raise AuricleError(
            f"{folder / LABELS} lacks {len(missing):,} of {len(rows):,} images, such as "
            f"{missing[0]}. List each by its path within the dataset."
        )
    chosen = vectors[rows].astype(np.float32)
    if (is_bad := ~np.isfinite(chosen).all(1) | ~chosen.any(1)).any():
        raise AuricleError(
            f"The embedding of {manifest['path'].iloc[is_bad.argmax()]} in {folder} is zero or "
            "not finite. Compute it again."
        )
    return chosen


def read_array(path: Path) -> Any:
    """Read a .npy file of numbers, without unpickling anything."""
    try:
        require_at_most(path, MOST_ARRAY_BYTES)
        # Mapped first, which holds the header's shape against the file's size.
        np.lib.format.open_memmap(path, "r")
        return np.load(path)
    except OSError as error:
        raise AuricleError(f"{path} can't be opened: {error.strerror}. Check the path.") from None
    except (ValueError, EOFError):
        raise AuricleError(
            f"{path} is not a .npy file of numbers, or is cut off. Write it with numpy.save."
        ) from None


def path_matcher(paths: Iterable[str], source: str) -> Callable[[str], int | None]:
    """Finds a path among these: as written, or else whatever its case and suffix."""
    written = [PurePosixPath(unguarded(path).replace("\\", "/")) for path in paths]
    exact, loose = defaultdict(list), defaultdict(list)
    for number, path in enumerate(written):
        exact[str(path)].append(number)
        loose[_loosely(path)].append(number)

    def match(path: str) -> int | None:
        path = path if path in exact else unguarded(path).replace("\\", "/")
        found = exact.get(path) or loose.get(_loosely(PurePosixPath(path)), [])
        if len(found) > 1:
            first, second = (written[number] for number in found[:2])
            raise AuricleError(f"{source} has both {first} and {second} for {path}. Remove one.")
        return found[0] if found else None

    return match


def _loosely(path: PurePosixPath) -> str:
    has_suffix = path.suffix[1:2].isalpha()  # in 1.5 or ann.2, the end is part of the name
    return folded(str(path.parent / path.stem if has_suffix else path))
