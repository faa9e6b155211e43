"""A model's answers on the test pictures; committees of them; their ranks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.errors import AuricleError
from auricle.files import write_json
from auricle.metrics.cmc import cmc_curve, identification_metrics, true_ranks


@dataclass(frozen=True)
class Posteriors:
    ids: NDArray[np.str_]
    classes: NDArray[np.str_]
    truth: NDArray[np.intp]  # indices into `classes`
    probabilities: NDArray[np.float64]  # ids × classes

    def save(self, folder: Path) -> None:
        np.savez(folder / "posteriors.npz", **vars(self))

    @classmethod
    def load(cls, folder: Path) -> "Posteriors":
        with np.load(folder / "posteriors.npz") as arrays:
            return cls(**arrays)


def committee(members: Sequence[Posteriors]) -> Posteriors:
    """The mean of posterior probabilities (Alshazly et al. 2019, section 3.4)."""
    first = members[0]
    for member in members:
        if not (np.array_equal(member.ids, first.ids) and np.array_equal(member.classes, first.classes)):
            raise AuricleError("A committee's members differ in their split. Fit them on one.")
    return replace(first, probabilities=np.mean([m.probabilities for m in members], axis=0))


def write_ranks(posteriors: Posteriors, out: Path) -> None:
    """Write metrics.json, cmc.csv, and ranks.csv with a row for each test picture."""
    ranks = true_ranks(posteriors.probabilities, posteriors.truth)
    curve = cmc_curve(ranks, len(posteriors.classes))
    write_json(out / "metrics.json", identification_metrics(curve))
    cmc = pd.DataFrame({"rank": np.arange(len(curve)) + 1, "rate": curve})
    cmc.to_csv(out / "cmc.csv", index=False)
    answers = {
        "id": posteriors.ids,
        "subject": posteriors.classes[posteriors.truth],
        "answer": posteriors.classes[posteriors.probabilities.argmax(1)],
        "rank": ranks,
    }
    pd.DataFrame(answers).to_csv(out / "ranks.csv", index=False)
