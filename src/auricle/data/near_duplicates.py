"""Finding images that are another one saved again, resized, mirrored, brightened or made grey.

Perceptual hashes propose a few neighbours for each image. All ears hash somewhat alike, so a pair
counts only if the fine detail of its two thumbnails agrees too.
"""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

from auricle.data.decoding import Pixels

SIDE = 32
# Different people's ears stay below 0.85 in EarVN1.0.
MIN_CORRELATION = 0.88
# Masked or turned images share their outlines, so the middle has to agree by itself.
MIN_CORRELATION_IN_MIDDLE = 0.82
_MIDDLE = np.s_[:, 8:-8, 10:-10]
_NEIGHBOURS = 8
_PAIRS_AT_ONCE = 2048


def thumbnail(pixels: Pixels) -> Pixels:
    """All that the search needs of an RGB image: `SIDE` × `SIDE` grey bytes."""
    grey = Image.fromarray(pixels).convert("L")
    unpadded = grey.crop(_inside_padding(np.asarray(grey)))
    return np.asarray(unpadded.resize((SIDE, SIDE), Image.Resampling.LANCZOS))


def group_numbers(thumbnails: Iterable[Pixels]) -> NDArray[np.intp]:
    """A number for each image, which it shares with its near-duplicates and with theirs."""
    stack = list(thumbnails)
    details = np.array([_detail(each) for each in stack])
    pairs = np.concatenate(list(_matching_pairs(stack, details)))
    graph = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(len(stack),) * 2)
    return connected_components(graph, directed=False)[1].astype(np.intp)


def near_duplicates(images: pd.DataFrame, thumbnails: Iterable[Pixels]) -> pd.DataFrame:
    """The rows of a manifest that have a near-duplicate, with their number as a column `group`."""
    numbered = images.assign(group=group_numbers(thumbnails))
    return numbered[numbered.duplicated("group", keep=False)]


def largest_of_groups(groups: pd.DataFrame) -> pd.DataFrame:
    """For each row, the `id` and `subject` of its group's largest image: the likeliest original."""
    ranked = groups.assign(area=groups["native_width"] * groups["native_height"])
    ranked = ranked.sort_values(["area", "id"], ascending=[False, True])
    return ranked.groupby("group")[["id", "subject"]].transform("first").loc[groups.index]


def joining_subjects(groups: pd.DataFrame) -> int:
    """How many groups hold images of several subjects of one dataset."""
    within = groups.groupby([c for c in ("group", "dataset") if c in groups])["subject"].nunique()
    return within[within > 1].index.get_level_values("group").nunique()


def _inside_padding(grey: Pixels) -> tuple[int, int, int, int]:
    """The box within the bars of one colour that lie on two opposite sides, if there are any."""
    differs = np.abs(grey.astype(np.int16) - grey[0, 0]) > 8
    bars = (differs.any(axis) for axis in (0, 1))
    across, down = (int((each | each[::-1]).argmax()) for each in bars)
    return across, down, grey.shape[1] - across, grey.shape[0] - down


def _detail(small: Pixels) -> NDArray[np.int8]:
    """Edges at an even contrast, so that neither lighting nor one strong outline decides."""

    def blurred(values: NDArray[np.float32], sigma: float) -> NDArray[np.float32]:
        return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma))

    grey = small.astype(np.float32)
    edges = blurred(grey, 0.7) - blurred(grey, 2)
    contrast = np.sqrt(blurred(edges**2, 4))
    even = edges / (contrast + 0.3 * contrast.mean() + 0.05)  # a flat image has none
    return (32 * even).round().clip(-127, 127).astype(np.int8)


def _matching_pairs(stack: list[Pixels], details: NDArray[np.int8]) -> Iterator[NDArray[np.intp]]:
    # Not at the top, since only a job that searches has these libraries.
    import faiss
    from imagehash import phash

    def hashes(step: int) -> NDArray[np.uint8]:
        return np.array([np.packbits(phash(Image.fromarray(s[:, ::step])).hash) for s in stack])

    index, plain = faiss.IndexBinaryHNSW(64, 16), hashes(1)
    index.hnsw.efSearch = 32
    with threadpool_limits(1):  # several threads would build another graph each time
        index.add(plain)
    yield np.empty((0, 2), np.intp)
    for step, queries in ((1, plain), (-1, hashes(-1))):
        neighbours = index.search(queries, _NEIGHBOURS)[1]
        pairs = np.c_[np.arange(len(stack)).repeat(_NEIGHBOURS), neighbours.ravel()]
        pairs = pairs[(pairs[:, 1] >= 0) & (pairs[:, 0] != pairs[:, 1])]
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = pairs[start : start + _PAIRS_AT_ONCE]
            first, second = details[some[:, 0], :, ::step], details[some[:, 1]]
            agree = _correlations(first, second) >= MIN_CORRELATION
            agree &= _correlations(first[_MIDDLE], second[_MIDDLE]) >= MIN_CORRELATION_IN_MIDDLE
            yield some[agree]


def _correlations(first: NDArray[np.int8], second: NDArray[np.int8]) -> NDArray[np.float32]:
    a, b = (each.reshape(len(each), -1).astype(np.float32) for each in (first, second))
    return np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b)).clip(min=1)
