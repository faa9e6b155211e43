"""A model's answers on the test images; ensembles of them; their ranks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.data.spreadsheets import write_csv
from auricle.errors import AuricleError
from auricle.metrics.cmc import cmc_curve, identification_metrics, true_ranks
from auricle.metrics.estimate import Estimate, mean_estimate
from auricle.studies.breakdowns import write_breakdowns
from auricle.studies.scores import write_scores

TESTED, HELD_OUT = "posteriors.npz", "held_out.npz"


@dataclass(frozen=True)
class Posteriors:
    """A classifier's probabilities for each test image, kept as posteriors.npz."""

    ids: NDArray[np.str_]
    classes: NDArray[np.str_]
    truth: NDArray[np.intp]  # indices into `classes`
    probabilities: NDArray[np.float64]  # ids × classes

    @property
    def metrics(self) -> dict[str, float]:
        ranks = true_ranks(self.probabilities, self.truth)
        return identification_metrics(cmc_curve(ranks, len(self.classes)))

    def without(self, ids: Collection[str]) -> "Posteriors":
        kept = ~np.isin(self.ids, list(ids))
        return Posteriors(self.ids[kept], self.classes, self.truth[kept], self.probabilities[kept])

    def save(self, folder: Path, name: str = TESTED) -> None:
        np.savez(folder / name, **vars(self))

    @classmethod
    def load(cls, folder: Path, name: str = TESTED) -> "Posteriors":
        with np.load(folder / name) as arrays:
            return cls(**arrays)


def ensemble(members: Sequence[Posteriors]) -> Posteriors:
    """The mean of posterior probabilities (Alshazly et al. 2019, section 3.4)."""
    first = members[0]
    for member in members:
        if list(member.ids) != list(first.ids) or list(member.classes) != list(first.classes):
            raise AuricleError("An ensemble's members differ in their split. Fit them on one.")
    return replace(first, probabilities=np.mean([m.probabilities for m in members], axis=0))


def write_ranks(
    posteriors: Posteriors, manifest: pd.DataFrame, out: Path, breakdowns: Sequence[str] = ()
) -> None:
    """Write the scores, the breakdowns, cmc.csv, and ranks.csv with a row for each test image."""
    classes = posteriors.classes
    ranks = true_ranks(posteriors.probabilities, posteriors.truth)
    curve = cmc_curve(ranks, len(classes))
    subjects, answers = classes[posteriors.truth], classes[posteriors.probabilities.argmax(1)]
    write_scores(out, *rank_scores(ranks, subjects, classes))
    write_breakdowns(
        manifest.set_index("id").loc[posteriors.ids.tolist()],
        breakdowns,
        lambda rows: identification_metrics(cmc_curve(ranks[rows], len(classes))),
        out,
    )
    cmc = pd.DataFrame({"rank": np.arange(len(curve)) + 1, "rate": curve})
    write_csv(cmc, out / "cmc.csv")
    table = pd.DataFrame({"id": posteriors.ids, "subject": subjects, "answer": answers})
    write_csv(table.assign(rank=ranks), out / "ranks.csv")


def rank_scores(
    ranks: NDArray[np.intp], subjects: NDArray[np.str_], classes: NDArray[np.str_]
) -> tuple[dict[str, float], dict[str, Estimate]]:
    """The metrics of the test images' ranks, and what their intervals need."""
    estimates = {
        f"rank{within}": _over_all_classes(mean_estimate(ranks <= within, subjects), classes)
        for within in (1, 5)
        if len(set(subjects)) > 1
    }
    return identification_metrics(cmc_curve(ranks, len(classes))), estimates


def _over_all_classes(estimate: Estimate, classes: NDArray[np.str_]) -> Estimate:
    """Splits may test different subjects. Leaving out an untested one changes nothing."""
    shifts = dict(zip(estimate.subjects, estimate.shifts, strict=True))
    padded, untested = [shifts.get(c, 0.0) for c in classes], len(classes) - len(shifts)
    return replace(estimate, subjects=classes.tolist(), shifts=padded, untested=untested)
