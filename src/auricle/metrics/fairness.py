"""Each group's error rates at one shared threshold, over the pairs within the group."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from auricle.arrays import without_tensors
from auricle.metrics.estimate import Estimate
from auricle.metrics.evaluation import rounded_up
from auricle.metrics.jackknife import by_subject
from auricle.metrics.labels import Labels, encode
from auricle.metrics.pairs import AllPairs, Pairs
from auricle.metrics.threads import thread_count

FEWEST_SUBJECTS = 3


@dataclass(frozen=True)
class GroupRates:
    """One group's FMR and FNMR. A rate is None if the group is too small to measure it."""

    images: int
    subjects: int
    fmr: Estimate | None
    fnmr: Estimate | None


def group_rates(
    embeddings: ArrayLike,
    subjects: Labels,
    groups: Labels,
    threshold: float,
    *,
    identities: Labels | None = None,
    one_in: int = 1,
    threads: int | None = None,
) -> dict[str, GroupRates]:
    """By each label in `groups`. An FMR near 1 / `one_in` takes that many impostor pairs."""
    vectors, bar = np.asarray(without_tensors(embeddings)), rounded_up(np.array([threshold]))
    group, names = encode(groups, len(vectors), "groups")
    subject, people = encode(subjects, len(vectors), "subjects")
    identity = subject if identities is None else encode(identities, len(vectors), "identities")[0]

    def rejected(pairs: AllPairs, kind: Pairs, fewest: int) -> Estimate | None:
        below, moments = by_subject(kind, pairs.subject, bar, thread_count(threads))
        own, total = np.array([each.count for each in moments]), len(kind)
        if total < fewest or (own == total).any():
            return None
        errors = sum(int((kind.scores(tile) < bar).sum()) for tile in kind.tiles())
        shifts = (errors - below[:, 0]) / (total - own) - errors / total
        return Estimate(float(errors / total), pairs.subject_names, shifts.tolist())

    found = {}
    for name in sorted(names):
        rows = group == names.index(name)
        count, fmr, fnmr = len(set(subject[rows])), None, None
        if count >= FEWEST_SUBJECTS and len(set(identity[rows])) < rows.sum():
            pairs = AllPairs(vectors[rows], np.array(people)[subject[rows]], identity[rows])
            fnmr = rejected(pairs, pairs.genuine, 1)
            if true := rejected(pairs, pairs.impostor, one_in):
                fmr = Estimate(1 - true.value, true.subjects, [-each for each in true.shifts])
        found[name] = GroupRates(int(rows.sum()), count, fmr, fnmr)
    return found
