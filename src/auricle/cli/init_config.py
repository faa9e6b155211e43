"""A first config for a user's dataset, fitted to what `auricle check` finds in it."""

import os
import textwrap
from pathlib import Path

import jinja2
import pandas as pd
import yaml

from auricle.cli.inspect_dataset import Inspection
from auricle.config.experiments import Split
from auricle.data.layouts.listing import root_of
from auricle.data.splits import split_images
from auricle.data.subjects import why_no_study
from auricle.errors import AuricleError

NAME = "mine"  # of the run and of its dataset
_MAX_PROBED = 3000  # images; a probe's memory grows with the square of their number
_FEWEST_TO_CALIBRATE = 4  # subjects
_ALWAYS_TWO_TO_TRAIN = 4  # images of a subject, under the default split


def init_config(found: Inspection, *, locate: bool = False) -> tuple[str, list[str]]:
    """The config's text, and why a study is missing from it, if one is."""
    images = found.images
    if obstacle := why_no_study(images):
        raise AuricleError(f"{found.location}: {obstacle}")
    counts = images["subject"].value_counts().sort_index()
    tested, can_identify = _test_subjects(counts), _can_probe(images, counts)
    calibrating, omissions = _validation_subjects(counts, tested), []
    if not tested:
        omissions.append(
            "Verification is left out: it needs three subjects, two to test and one to train on."
        )
    if not can_identify:
        omissions.append(
            "Identification is left out: its probe needs a subject with two training images "
            "besides those tested. Four images of one subject are enough."
        )
    if not tested and not can_identify:
        raise AuricleError(" ".join([f"{found.location} is too small for a study.", *omissions]))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["yaml"] = _as_yaml
    text = environment.get_template("init_config.yaml.jinja").render(
        name=NAME,
        dataset=found.dataset,
        path=str(_absolute(found.location)),
        tested=tested,
        calibrating=calibrating,
        probed=_probed_subjects(counts, tested),
        can_identify=can_identify,
        by_ear=all(
            _has_ear_pairs(images[images["subject"].isin(part)])
            for part in filter(None, [tested, calibrating])
        ),
        locate=locate,
    )
    return text, omissions


def lies_in_data(folder: Path, data: Path, found: Inspection) -> bool:
    """Whether a folder lies inside a dataset.

    For a manifest, the data is the smallest folder that holds all its images.
    """
    if not data.is_dir():
        root = root_of(found.location).resolve()
        folders = {(root / path).parent for path in found.images["path"]}
        data = Path(os.path.commonpath([os.path.normpath(folder) for folder in folders]))
    return folder.resolve().is_relative_to(data.resolve())


def _absolute(location: Path) -> Path:
    """A manifest that is a link stays one, since its paths are relative to where it lies."""
    return location.parent.resolve() / location.name if location.is_file() else location.resolve()


def _test_subjects(counts: "pd.Series[int]") -> list[str]:
    """Every second subject that has a genuine pair, and at least two."""
    if len(counts) < 3:
        return []
    tested = counts.index[counts > 1][::2].tolist()
    if len(tested) < 2:
        tested.append(counts.drop(tested).idxmax())
    return sorted(tested)


def _validation_subjects(counts: "pd.Series[int]", tested: list[str]) -> list[str]:
    """Every second of the others, if those are enough to set a threshold on."""
    others = counts.drop(tested)
    chosen = others.index[others > 1][1::2].tolist()
    return chosen if tested and len(chosen) >= _FEWEST_TO_CALIBRATE else []


def _probed_subjects(counts: "pd.Series[int]", tested: list[str]) -> list[str]:
    """None unless the dataset is too large. They are test subjects, so `rest` stays as it is."""
    if counts.sum() <= _MAX_PROBED:
        return []
    return tested[: max(2, (counts[tested].cumsum() <= _MAX_PROBED).sum())]


def _can_probe(images: pd.DataFrame, counts: "pd.Series[int]") -> bool:
    if counts.max() >= _ALWAYS_TWO_TO_TRAIN:
        return True
    roles = split_images(images, Split(), seed=0)
    return bool(roles.loc[roles["role"] == "train", "subject"].duplicated().any())


def _has_ear_pairs(images: pd.DataFrame) -> bool:
    sides_known = "side" in images and images["side"].notna().all()
    return bool(sides_known and images.duplicated(["subject", "side"]).any())


def _as_yaml(value: str | list[str]) -> str:
    """In quotes, so that 007, NO and a path with # in it stay what they are."""
    width = 88 if isinstance(value, list) else float("inf")
    text = yaml.safe_dump(
        value, default_style='"', default_flow_style=True, allow_unicode=True, width=width
    )
    return textwrap.indent(text, " " * 10).strip()
