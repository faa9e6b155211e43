"""A recogniser's worst errors, who causes them, and which labels they cast doubt on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from auricle.metrics.cosines import Cosines, unit_vectors
from auricle.metrics.labels import Labels, encode
from auricle.metrics.threads import share_out, thread_count

LISTED = 50  # of each kind
COLUMNS = ["kind", "row", "other_row", "score", "own_score", "false_matches", "false_non_matches"]
_SCORES_AT_ONCE = 2**22


def worst_errors(
    embeddings: ArrayLike,
    subjects: Labels,
    threshold: float,
    *,
    identities: Labels | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """A row for each finding, the worst of each `kind` first. docs/scoring.md defines the kinds.

    `row` and `other_row` are rows of the embeddings.
    """
    vectors = unit_vectors(embeddings)
    subject = encode(subjects, len(vectors), "subjects")[0]
    identity = subject if identities is None else encode(identities, len(vectors), "identities")[0]
    images = _by_image(vectors, identity, threshold, thread_count(threads)).assign(subject=subject)
    nearest = images.rename(columns={"impostor_row": "other_row", "impostor": "score"})
    two = np.sort(np.c_[subject, subject[nearest["other_row"]]])
    nearest = nearest.assign(low=two[:, 0], high=two[:, 1], own_score=images["nearest_mate"])
    farthest = images.rename(columns={"mate_row": "other_row", "mate": "score"})
    missed = nearest[np.isfinite(nearest["own_score"]) & (nearest["score"] >= nearest["own_score"])]
    # One of each subject or pair of subjects, so that a single bad image can't fill a list.
    found = {
        "false_match": nearest[nearest["score"] >= threshold]
        .sort_values("score", ascending=False)
        .drop_duplicates(["low", "high"])[["row", "other_row", "score"]],
        "false_non_match": farthest[farthest["score"] < threshold]
        .sort_values("score")
        .drop_duplicates("subject")[["row", "other_row", "score"]],
        "missed_search": _by_lead(missed).drop_duplicates("subject")[COLUMNS[1:5]],
        "subject": _worst_subjects(images),
        "wrong_label": (people := _Subjects(vectors, subject)).wrong_labels(),
        "same_person": people.same_people(),
    }
    tables = [table.head(LISTED).assign(kind=kind) for kind, table in found.items()]
    counts = dict.fromkeys(["row", "other_row", *COLUMNS[-2:]], "Int64")
    return pd.concat(tables, ignore_index=True).reindex(columns=COLUMNS).astype(counts)


def _by_image(
    vectors: NDArray[np.float32], identity: NDArray[np.intp], threshold: float, threads: int
) -> pd.DataFrame:
    cosines, count = Cosines(vectors), len(vectors)
    step, blocks = max(1, _SCORES_AT_ONCE // count), {}

    def work(starts: Sequence[int]) -> None:
        for start in starts:
            rows = np.arange(start, min(start + step, count))
            scores, same = cosines.between(rows, slice(None)), identity[rows, None] == identity
            others = np.where(same, -np.inf, scores)
            same[rows - start, rows] = False
            mates = np.where(same, scores, np.inf)
            blocks[start] = pd.DataFrame(
                {
                    "row": rows,
                    "impostor_row": others.argmax(1),
                    "impostor": others.max(1),
                    "mate_row": mates.argmin(1),
                    "mate": mates.min(1),
                    "nearest_mate": scores.max(1, where=same, initial=-np.inf),
                    "false_matches": (others >= np.float64(threshold)).sum(1),
                    "false_non_matches": (mates < np.float64(threshold)).sum(1) / 2,
                }
            )

    share_out(work, range(0, count, step), threads)
    return pd.concat([blocks[start] for start in sorted(blocks)], ignore_index=True)


def _by_lead(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[(table["own_score"] - table["score"]).to_numpy().argsort(kind="stable")]


def _worst_subjects(images: pd.DataFrame) -> pd.DataFrame:
    """By their shares of both kinds of error, added. `row` is each one's first image."""
    subjects = images.groupby("subject").agg({"row": "first", **dict.fromkeys(COLUMNS[-2:], "sum")})
    errors = subjects[COLUMNS[-2:]]
    shares = (errors / errors.sum().clip(lower=1)).sum(axis=1)
    return subjects.loc[shares[shares > 0].sort_values(ascending=False).index]


class _Subjects:
    """Mean scores between and within subjects, which follow from the sums of their embeddings."""

    def __init__(self, vectors: NDArray[np.float32], subject: NDArray[np.intp]) -> None:
        self.vectors, self.subject = vectors, subject
        self.sums = pd.DataFrame(vectors, dtype=float).groupby(subject).sum().to_numpy()
        self.sizes = sizes = np.bincount(subject)
        self.first_rows = np.unique(subject, return_index=True)[1]
        squares, total = np.vecdot(self.sums, self.sums), self.sums.sum(0)
        within, pairs = squares - sizes, sizes * (sizes - 1)
        overall = within.sum() / max(1, pairs.sum())  # for a subject with one image
        self.genuine = np.where(pairs > 0, within / pairs.clip(min=1), overall)
        self.impostor = (total @ total - squares.sum()) / max(1, sizes.sum() ** 2 - sizes @ sizes)

    def looks_genuine(self, scores: ArrayLike, genuine: ArrayLike) -> NDArray[np.bool_]:
        """Whether scores are three quarters of the way from the impostor mean to a genuine one."""
        return np.asarray(scores) > 0.25 * self.impostor + 0.75 * np.asarray(genuine)

    def wrong_labels(self) -> pd.DataFrame:
        """Images that score as another subject's do, and not as their own subject's."""
        blocks = len(self.subject) * len(self.sums) // _SCORES_AT_ONCE + 1
        tables = []
        for rows in np.array_split(np.arange(len(self.subject)), blocks):
            totals, subject = self.vectors[rows] @ self.sums.T, self.subject[rows]
            own, mates = (np.arange(len(rows)), subject), self.sizes[subject] - 1
            own_score = (totals[own] - 1) / np.where(mates > 0, mates, np.nan)
            totals[own] = -np.inf
            means = totals / self.sizes
            other, score = means.argmax(1), means.max(1)
            is_doubtful = self.looks_genuine(score, self.genuine[other]) & (own_score < score)
            is_doubtful &= ~self.looks_genuine(own_score, self.genuine[subject])
            found = dict(
                zip(COLUMNS[1:5], [rows, self.first_rows[other], score, own_score], strict=True)
            )
            tables.append(pd.DataFrame(found)[is_doubtful])
        return _by_lead(pd.concat(tables))

    def same_people(self) -> pd.DataFrame:
        """Two subjects whose images score with each other almost as they do among themselves."""
        means, pairs = self.sums / self.sizes[:, None], []
        for one, mean in enumerate(means[:-1]):
            scores = means[one + 1 :] @ mean
            genuine = (self.genuine[one] + self.genuine[one + 1 :]) / 2
            best = (scores - genuine).argmax()
            pairs.append((*self.first_rows[[one, one + 1 + best]], scores[best], genuine[best]))
        table = pd.DataFrame(pairs, columns=COLUMNS[1:5])
        return _by_lead(table[self.looks_genuine(table["score"], table["own_score"])])
