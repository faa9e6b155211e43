"""Each metric, once: what it is called, which way is better, and how it is printed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from auricle.metrics.counting import Count


class Metric(NamedTuple):
    """A figure that results have. Files keep it as a fraction, and tables show it as this says."""

    title: str
    of: Callable[["Count"], float | None] | None = None
    """For a verification metric: its value for some counted pairs, or None if not measurable."""
    smoothed: Callable[["Count"], float] | None = None
    """For intervals, if `of` moves in steps."""
    is_lower_better: bool = False
    is_rate: bool = True
    """From 0 to 1, which its interval then keeps to."""
    complement: bool = False
    """Tables show 1 minus it, which is what its title names."""
    in_percent: bool = False
    digits: int = 4

    @property
    def heading(self) -> str:
        """The title with its unit."""
        return f"{self.title} (%)" if self.in_percent else self.title

    @property
    def scale(self) -> int:
        return 100 if self.in_percent else 1

    @property
    def best(self) -> Callable[..., float]:
        """Which of several shown values is the best."""
        return min if self.is_lower_better != self.complement else max

    def shown(self, value: float) -> float:
        """A stored value as tables and plots have it."""
        return (1 - value if self.complement else value) * self.scale

    def text(self, value: float) -> str:
        return f"{self.shown(value):.{self.digits}f}"

    def range_text(self, low: float, high: float) -> str:
        ends = (high, low) if self.complement else (low, high)
        return " to ".join(map(self.text, ends))

    def difference_text(self, difference: float) -> str:
        return f"{difference * self.scale:+.{self.digits}f}"

    def beats(self, value: float, other: float) -> bool:
        """Whether one stored value is better than another."""
        return value < other if self.is_lower_better else value > other


def _percentage(title: str, **more: Any) -> Metric:
    return Metric(title, in_percent=True, digits=2, **more)


def _fnmr_at(fmr: str) -> Metric:
    one_in = round(1 / float(fmr))
    return _percentage(
        f"FNMR at {100 * float(fmr):g}% FMR",
        of=lambda count: count.roc.at_far(one_in)[0],
        smoothed=lambda count: count.roc.interpolated_tar(1 / one_in),
        complement=True,
    )


# A study's first metric is the one that its results are judged by.
VERIFICATION_METRICS = {
    "auc": Metric("AUC", lambda count: count.auc),
    "eer": _percentage("EER", of=lambda count: count.roc.equal_error()[0], is_lower_better=True),
    **{f"tar_at_far_{fmr}": _fnmr_at(fmr) for fmr in ("1e-2", "1e-3", "1e-4")},
    "d_prime": Metric("d′", lambda count: count.d_prime, is_rate=False, digits=2),
}
IDENTIFICATION_METRICS = {
    "rank1": _percentage("Rank-1"),
    "rank5": _percentage("Rank-5"),
    "cmc_auc": _percentage("CMC area"),
}
STUDY_METRICS = {
    "verification": tuple(VERIFICATION_METRICS),
    "identification": tuple(IDENTIFICATION_METRICS),
}
METRICS = VERIFICATION_METRICS | IDENTIFICATION_METRICS
# Those of the further protocols.
_FURTHER = {
    "gallery_rank1": _percentage("Rank-1"),
    "gallery_rank1_mean": _percentage("Rank-1"),
    "map": _percentage("mAP"),
    "accuracy": _percentage("Accuracy over folds"),
    "fmr": _percentage("FMR", is_lower_better=True),
    "fnmr": _percentage("FNMR", is_lower_better=True),
    "fnir_at_fpir_1e-1": _percentage("FNIR at 10% FPIR", is_lower_better=True),
    "fnir_at_fpir_1e-2": _percentage("FNIR at 1% FPIR", is_lower_better=True),
}
# An experiment's own table has these, and so may a row that it quotes.
TABLE_METRICS = {
    "verification": ("auc", "eer", "tar_at_far_1e-2"),
    "identification": ("rank1", "rank5"),
}
HEADLINES = tuple(names[0] for names in STUDY_METRICS.values())

# Those by which a config may choose an epoch or a run, on validation images.
if TYPE_CHECKING:
    ChoiceMetric = str
else:
    ChoiceMetric = Literal[tuple(METRICS)]


def metric_named(name: str) -> Metric:
    """A metric of the table, or a plain fraction for any other figure, such as a new study's."""
    return METRICS.get(name) or _FURTHER.get(name) or Metric(name)
