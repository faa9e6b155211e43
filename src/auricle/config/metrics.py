"""The metrics by which a config may choose an epoch or a run, on validation images."""

from typing import Literal, get_args

VerificationMetric = Literal[
    "auc", "eer", "tar_at_far_1e-2", "tar_at_far_1e-3", "tar_at_far_1e-4", "d_prime"
]
IdentificationMetric = Literal["rank1", "rank5", "cmc_auc"]
ChoiceMetric = Literal[VerificationMetric, IdentificationMetric]

# The first of each is its default.
STUDY_METRICS = {
    "verification": get_args(VerificationMetric),
    "identification": get_args(IdentificationMetric),
}


def is_better(metric: str, value: float, than: float) -> bool:
    """Whether one value of a metric beats another."""
    return value < than if metric == "eer" else value > than
