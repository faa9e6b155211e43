"""A verification result's further protocols, as the files of its `analyse` job."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.config.metrics import VERIFICATION_METRICS
from auricle.config.protocols import Fairness, PairSet, Search
from auricle.data.spreadsheets import write_csv
from auricle.errors import AuricleError
from auricle.files import write_json
from auricle.metrics.evaluation import Evaluation
from auricle.metrics.pairs import NoPairs
from auricle.metrics.roc import FAR_ONE_IN
from auricle.studies.protocols import ROLES, Scored, TestSet
from auricle.studies.score_exports import scored_pairs, write_bob_scores, write_pair_scores
from auricle.studies.scores import write_scores

SEARCH = "search"  # the prefix of its metrics, as a set of pairs has its name


def write_analysis(
    tested: TestSet,
    calibration: Evaluation,
    out: Path,
    *,
    search: Search | None = None,
    pairs: Mapping[str, PairSet] | None = None,
    fairness: Fairness | None = None,
    errors: bool = False,
    write: Sequence[str] = (),
    names: pd.DataFrame | None = None,
) -> None:
    """Write metrics.json, curves.json, fairness.json, errors.parquet, scores/ and protocols/.

    `calibration` gives the thresholds: the validation subjects' evaluation, or else the set's own.
    `names` has each image's `path`, `subject`, `identity` and `sha256` for the last two.
    """
    pairs = pairs or {}
    scored = {name: _unless_empty(tested, settings) for name, settings in pairs.items()}
    scored |= {SEARCH: tested.search(search)} if search else {}
    metrics = {f"{n}_{m}": v for n, s in scored.items() for m, v in s.metrics.items() if m != "cmc"}
    estimates = {f"{n}_{m}": v for n, s in scored.items() for m, v in s.estimates.items()}
    write_scores(out, metrics, estimates)
    write_json(out / "curves.json", {name: each.curve for name, each in scored.items()})
    if fairness:
        write_json(out / "fairness.json", _fairness(tested, calibration, fairness))
    if errors:
        tested.errors(error_threshold(calibration), "id").to_parquet(
            out / "errors.parquet", index=False
        )
    pairs = {name: settings for name, settings in pairs.items() if scored[name].curve}
    if names is None:
        return
    if "scores" in write:
        (folder := out / "scores").mkdir()
        for name, settings in {"all": None, **pairs}.items():
            write_bob_scores(tested, settings, names, folder / f"{name}.csv")
            if settings and settings.file:
                write_pair_scores(tested, settings, names, folder / f"{name}.tsv")
    if "protocols" in write:
        _write_protocols(tested, names.drop(columns="identity"), search, pairs, out / "protocols")


def _unless_empty(tested: TestSet, settings: PairSet) -> Scored:
    """Left against right has no genuine pair under the protocol `ear`, which is no mistake."""
    try:
        return tested.pairs(settings)
    except NoPairs:
        return Scored(dict.fromkeys(VERIFICATION_METRICS), {}, {})


def error_threshold(calibration: Evaluation) -> float:
    """That for an FMR of 1%, or the EER's in a set too small for it."""
    found = (calibration.thresholds[name] for name in ("tar_at_far_1e-2", "eer"))
    return next(each for each in found if each is not None)


def shared_threshold(calibration: Evaluation, fmr: float) -> tuple[float, int]:
    """The threshold for one of the usual FMRs, and in how many impostor pairs it allows one."""
    name, one_in = next(each for each in FAR_ONE_IN.items() if each[1] == round(1 / fmr))
    if (threshold := calibration.thresholds[name]) is None:
        raise AuricleError(
            f"A threshold for an FMR of {fmr:g} takes {one_in:,} impostor pairs, and there are "
            f"{calibration.metrics['impostor_pairs']:,}. Add subjects, or ask for a higher FMR."
        )
    return threshold, one_in


def _fairness(tested: TestSet, calibration: Evaluation, settings: Fairness) -> dict[str, object]:
    threshold, one_in = shared_threshold(calibration, settings.fmr)
    groups = [
        {"attribute": column, "group": group, **asdict(rates)}
        for column in settings.columns
        for group, rates in tested.fairness(column, threshold, one_in).items()
    ]
    return {"threshold": threshold, "groups": groups}


def _write_protocols(
    tested: TestSet,
    images: pd.DataFrame,
    search: Search | None,
    pairs: Mapping[str, PairSet],
    folder: Path,
) -> None:
    folder.mkdir()
    if search:
        draws = [
            images.iloc[rows].assign(role=np.where(enrolled, *ROLES), draw=number)
            for number, (rows, enrolled) in enumerate(tested.galleries(search))
        ]
        write_csv(pd.concat(draws), folder / f"{SEARCH}.csv")
    for name, settings in pairs.items():
        listed = pd.concat(scored_pairs(tested, settings)).filter(
            ["first", "second", "genuine", "fold"]
        )
        named = {
            f"{side}{suffix}": images[column].to_numpy()[listed[side]]
            for suffix, column in (("_sha256", "sha256"), ("", "path"))
            for side in ("first", "second")
        }
        write_csv(listed.astype({"genuine": int}).assign(**named), folder / f"{name}.csv")
