"""All unordered pairs of images, genuine apart from impostor, in tiles of the score matrix."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.errors import AuricleError
from auricle.metrics.cosines import Cosines, ScoreMatrix, Scores, unit_vectors
from auricle.metrics.labels import Labels, encode

TILE_HEIGHT = 512
TILE_WIDTH = 2048


class Tile(NamedTuple):
    """A rectangle of the score matrix."""

    rows: slice
    columns: slice


class NoPairs(AuricleError):
    """A set lacks genuine or impostor pairs."""


class PairRule(NamedTuple):
    """Takes only the pairs whose images agree in an attribute, or only those that differ."""

    values: NDArray[np.intp]  # each image's, from 0; one with a negative value is in no pair
    same: bool


@dataclass(frozen=True)
class Pairs:
    """Pairs of one kind: each image with those from its `start` to just before its `stop`."""

    cosines: Cosines | ScoreMatrix
    start: NDArray[np.intp]
    stop: NDArray[np.intp]
    rule: PairRule | None = None

    def __len__(self) -> int:
        every = int((self.stop - self.start).sum())
        if self.rule is None:
            return every
        offsets = self.rule.values * (len(self.start) + 1)
        places = np.sort(offsets + np.arange(len(offsets)))
        ends = [places.searchsorted(offsets + each).sum() for each in (self.start, self.stop)]
        return int(ends[1] - ends[0]) if self.rule.same else every - int(ends[1] - ends[0])

    def tiles(self) -> list[Tile]:
        """Widest first, so that threads that take turns get equal shares."""
        # Genuine pairs lie in a narrow band, which tall tiles would mostly miss.
        height = min(max(len(self) // len(self.start), 64), TILE_HEIGHT)
        tiles = []
        for top in range(0, len(self.start), height):
            rows = slice(top, top + height)
            end = self.stop[rows].max()
            for left in range(self.start[rows].min(), end, TILE_WIDTH):
                tiles.append(Tile(rows, slice(left, min(left + TILE_WIDTH, end))))
        return sorted(tiles, key=lambda tile: tile.columns.start - tile.columns.stop)

    def mask(self, tile: Tile) -> NDArray[np.bool_]:
        """Which of the tile's cells are pairs of this kind."""
        columns = np.arange(tile.columns.start, tile.columns.stop, dtype=np.int32)
        start, stop = (ends[tile.rows, None].astype(np.int32) for ends in (self.start, self.stop))
        mask = (start <= columns) & (columns < stop)
        if self.rule:
            values, same = self.rule
            mask &= (values[tile.rows, None] == values[tile.columns]) == same
        return mask

    def scores(self, tile: Tile) -> Scores:
        """The scores of the tile's pairs, flat."""
        rows, columns = tile
        cells = self.cosines.between(rows, columns)
        whole = self.start[rows].max() <= columns.start and columns.stop <= self.stop[rows].min()
        return cells.ravel() if whole and not self.rule else cells[self.mask(tile)]


class AllPairs:
    """The genuine and the impostor pairs of a test set.

    With images sorted by subject and identity, the genuine partners of each follow it directly, and
    its impostors are all the rest.
    """

    def __init__(
        self,
        embeddings: ArrayLike | ScoreMatrix,
        subjects: Labels,
        identities: Labels | None = None,
        rule: PairRule | None = None,
    ) -> None:
        vectors = embeddings if isinstance(embeddings, ScoreMatrix) else unit_vectors(embeddings)
        count = len(vectors)
        subject, self.subject_names = encode(subjects, count, "subjects")
        identity = subject if identities is None else _within(subject, identities)
        order = np.lexsort((identity, subject))
        if rule:
            order = order[rule.values[order] >= 0]
            rule, count = rule._replace(values=rule.values[order]), len(order)
            if not count:
                raise NoPairs("No image has a value in that column. Fill it in.")
        self.order = order  # each place's row of the embeddings
        present, self.subject = np.unique(subject[order], return_inverse=True)
        self.subject_names = [self.subject_names[code] for code in present]

        identity = identity[order]
        identity_ends = np.append(np.flatnonzero(np.diff(identity)) + 1, count)
        own_end = np.repeat(identity_ends, np.diff(identity_ends, prepend=0))
        vectors = vectors[order]
        cosines = vectors if isinstance(vectors, ScoreMatrix) else Cosines(vectors)
        self.genuine = Pairs(cosines, np.arange(1, count + 1), own_end, rule)
        self.impostor = Pairs(cosines, own_end, np.full(count, count), rule)

        label = "subject" if identities is None else "identity"
        if rule and not (self.genuine and self.impostor):
            raise NoPairs("That rule leaves no genuine or no impostor pair. Choose other pairs.")
        if not self.genuine:
            raise AuricleError(
                f"There is no genuine pair: no {label} has two images. "
                "Check that the labels name people, not images."
            )
        if not self.impostor:
            raise AuricleError(
                f"There is no impostor pair: all images are of one {label}. "
                "Add images of someone else."
            )


def _within(subject: NDArray[np.intp], identities: Labels) -> NDArray[np.intp]:
    """The identities' codes, once it is sure that none spans two subjects."""
    identity, names = encode(identities, len(subject), "identities")
    _, first_rows = np.unique(identity, return_index=True)
    strays = np.flatnonzero(subject != subject[first_rows][identity])
    if len(strays):
        row = strays[0]
        raise AuricleError(
            f"The identity {names[identity[row]]} lies under two subjects, the second in row "
            f"{row} (from 0). Make the subject part of the identity, as in (subject, side)."
        )
    return identity
