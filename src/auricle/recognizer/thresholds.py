"""A model's thresholds: setting them on labelled images, and taking the one for an answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from auricle.errors import AuricleError
from auricle.metrics.counting import count_pairs
from auricle.metrics.evaluation import rounded_up
from auricle.metrics.roc import Roc
from auricle.recognizer.card import Threshold
from auricle.studies.protocols import TestSet

USUAL_FAR = 0.01
CALIBRATE = "`auricle calibrate MODEL IMAGES -o OUT`"


def fit_thresholds(validation: TestSet, test: TestSet | None = None) -> list[Threshold]:
    """At the EER, at each tenth from 1% down, and at the lowest rate that the pairs can measure.

    They come from the most lenient to the strictest, with what they reach on any `test` set.
    """
    roc = count_pairs(validation.all_pairs(), validation.threads).roc
    pairs = roc.impostor_pairs
    equal_rate, at_equal_rate = roc.equal_error()
    # Where no impostor pair passed, the rate is only known to be under one in all of them.
    found = [(at_equal_rate, max(equal_rate, 1 / pairs))]
    steps = [10**power for power in range(2, len(str(pairs)))]
    if equal_rate > 1 / pairs and pairs not in steps:
        steps.append(pairs)
    found += [(roc.at_far(one_in)[1] or 0.0, 1 / one_in) for one_in in steps]
    scores, rates = zip(*sorted(found, key=lambda each: (each[0], -each[1])), strict=True)
    thresholds: list[dict[str, Any]] = [
        {"score": score, "false_accept_rate": rate, "false_reject_rate": frr}
        for score, rate, frr in zip(scores, rates, _at(validation, scores).frr, strict=True)
    ]
    if test:
        reached = _at(test, scores)
        for each, far, tar in zip(thresholds, reached.far, reached.tar, strict=True):
            each |= {"test_false_accept_rate": far, "test_true_accept_rate": tar}
    return [Threshold(**each) for each in thresholds]


def _at(images: TestSet, scores: ArrayLike) -> Roc:
    kept = rounded_up(np.asarray(scores, np.float64))
    return count_pairs(images.all_pairs(), images.threads, keep=kept).roc.at_thresholds(kept)


def choose_threshold(
    thresholds: Sequence[Threshold], far: float | None, given: float | None, comparisons: int = 1
) -> tuple[dict[str, float | None], str | None]:
    """An answer's `threshold` with its error rates, and the reason if there is none.

    Unless `far` or a threshold is `given`, about 1% of strangers may pass in so many comparisons.
    """
    if given is not None:
        if far is not None:
            raise AuricleError("`far` has no effect beside `threshold`. Give only one of them.")
        if not -1 <= given <= 1:
            raise AuricleError("Give a `threshold` from -1 to 1.")
        return _described(None) | {"threshold": given}, None
    wanted = USUAL_FAR / comparisons if far is None else far
    # Rounding must not put 1% / 100 under 1 / 10,000.
    if strict := [each for each in thresholds if each.false_accept_rate <= wanted * (1 + 1e-9)]:
        return _described(strict[0]), None
    if far is not None:
        rates = ", ".join(f"{each.false_accept_rate:.2g}" for each in thresholds) or "none"
        raise AuricleError(
            f"No threshold was calibrated for a false-accept rate of {far:g} or less; the model "
            f"has: {rates}. Choose one of those, or calibrate on more people with {CALIBRATE}."
        )
    return _described(None), _why_none(thresholds, wanted, comparisons)


def _why_none(thresholds: Sequence[Threshold], wanted: float, comparisons: int) -> str:
    if not thresholds:
        return (
            "The model has no threshold, since its experiment had no `validation` subjects. Set "
            f"one on labelled images with {CALIBRATE}, or give --threshold."
        )
    needs = f"A gallery of {comparisons:,} images needs" if comparisons > 1 else "An answer needs"
    return (
        f"{needs} a false-accept rate of {wanted:.2g} a pair, and the model's strictest threshold "
        f"has {min(each.false_accept_rate for each in thresholds):.2g}. Calibrate it on more "
        f"images with {CALIBRATE}, or give --threshold."
    )


def _described(bar: Threshold | None) -> dict[str, float | None]:
    accepted = bar.test_true_accept_rate if bar else None
    return {
        "threshold": bar.score if bar else None,
        "false_accept_rate": bar.false_accept_rate if bar else None,
        "false_reject_rate": bar.false_reject_rate if bar else None,
        "test_false_accept_rate": bar.test_false_accept_rate if bar else None,
        "test_false_reject_rate": None if accepted is None else 1 - accepted,
    }
