"""A first config for a user's dataset, fitted to what `auricle check` finds in it."""

import os
import textwrap
from pathlib import Path

import jinja2
import pandas as pd
import yaml

from auricle.cli.inspect_dataset import Inspection
from auricle.config.experiments import Split
from auricle.data.given_split import GivenSplit, given_split
from auricle.data.layouts.listing import root_of
from auricle.data.sittings import sitting_column
from auricle.data.splits import split_images
from auricle.data.subject_ids import possible_people
from auricle.data.subjects import why_no_study
from auricle.errors import AuricleError

NAME = "mine"  # of the run and of its dataset
_MAX_PROBED = 3000  # images; a probe's memory grows with the square of their number
_FEWEST_TO_CALIBRATE = 4  # subjects
_FEWEST_TO_TRAIN = (10, 100)  # subjects with two images, and images
_FEWEST_TO_TEACH = (400, 100)  # photos that win back a locator's fit, and photos to fit it on
_ALWAYS_TWO_TO_TRAIN = 4  # images of a subject, under the default split
_SEEDS = [0, 1, 2]


def init_config(
    found: Inspection, *, locate: bool = False, random_split: bool = False
) -> tuple[str, list[str]]:
    """The config's text, and why a study is missing from it, if one is."""
    images = found.images
    if obstacle := why_no_study(images):
        raise AuricleError(f"{found.location}: {obstacle}")
    counts = images["subject"].value_counts().sort_index()
    given = None if random_split else given_split(images)
    omissions = []
    if given and given.divides_subjects and counts[sorted(given.unseen)].max() < 2:
        omissions.append("The split's unseen subjects have one image each, so others are tested.")
    tested, calibrating = _held_out_subjects(counts, given)
    by_column = given if given and given.divides_images else None
    probed = _probed_subjects(counts, tested, by_column)
    identified = images[images["subject"].isin(probed or counts.index)]
    split = Split() if random_split else _split_of(identified, by_column)
    can_identify = _can_probe(identified, split)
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
        probed=probed,
        # `rest` would leave out the probed subjects.
        trained=[]
        if set(probed) <= set(tested)
        else counts.drop(tested + calibrating).index.tolist(),
        split=split,
        seeds=_SEEDS,
        colours=_colour_control(counts[tested].sum()),
        sitting=sitting_column(images[images["subject"].isin(tested)]),
        can_identify=can_identify,
        can_train=bool(calibrating) and _can_train(counts.drop(tested + calibrating)),
        by_ear=all(
            _has_ear_pairs(images[images["subject"].isin(part)])
            for part in filter(None, [tested, calibrating])
        ),
        locate=locate,
        pays_to_teach=bool(tested)
        and len(images) >= _FEWEST_TO_TEACH[0]
        and counts.drop(tested + calibrating).sum() >= _FEWEST_TO_TEACH[1],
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


def _held_out_subjects(
    counts: "pd.Series[int]", given: GivenSplit | None
) -> tuple[list[str], list[str]]:
    """Verification's test and validation subjects: the data's own, or else every second one."""
    if given and given.divides_subjects and counts[sorted(given.unseen)].max() > 1:
        calibrating = sorted(given.calibrating)
        is_enough = len(calibrating) > 1 and counts[calibrating].max() > 1
        return sorted(given.unseen), calibrating if is_enough else []
    people = possible_people(counts.index)
    paired = set(counts.index[counts > 1])
    tested, others = _halves([ids for ids in people if paired.intersection(ids)])
    if len(_ids(tested)) < 2:
        tested.append(others.pop(0) if others else next(p for p in people if p not in tested))
    if len(tested) == len(people):
        return [], []
    chosen = _halves(others)[1]
    return _ids(tested), _ids(chosen) if len(chosen) >= _FEWEST_TO_CALIBRATE else []


def _halves(people: list[list[str]]) -> tuple[list[list[str]], list[list[str]]]:
    """Deal people out in turn, each with all their ids, so that the ids are about halved."""
    halves: tuple[list[list[str]], list[list[str]]] = ([], [])
    lead = 0
    for ids in people:
        halves[lead > 0].append(ids)
        lead += -len(ids) if lead > 0 else len(ids)
    return halves


def _ids(people: list[list[str]]) -> list[str]:
    return sorted(name for ids in people for name in ids)


def _probed_subjects(
    counts: "pd.Series[int]", tested: list[str], given: GivenSplit | None
) -> list[str]:
    """Identification's subjects, or none for all. A split trains on each, and they are few."""
    if counts.sum() <= _MAX_PROBED and (not given or len(given.trained) == len(counts)):
        return []
    pool = sorted(given.trained, key=lambda s: (s not in given.tested, s)) if given else tested
    return sorted(pool[: max(2, (counts[pool].cumsum() <= _MAX_PROBED).sum())])


def _split_of(images: pd.DataFrame, given: GivenSplit | None) -> Split:
    """The data's own, or else by sitting, since one sitting's light and hair give a person away."""
    if given:
        return Split(by="column", column=given.column)
    if (column := sitting_column(images)) is None:
        return Split()
    if len(blank := images[images[column].fillna("") == ""]):
        raise AuricleError(
            f"{blank['path'].iloc[0]} has no '{column}', by which identification is split. Give "
            "each image one, or add --random-split."
        )
    return Split(by="group", column=column)


def _can_probe(images: pd.DataFrame, split: Split) -> bool:
    most = images["subject"].value_counts().max()
    if not split.column and not 1 < most < _ALWAYS_TWO_TO_TRAIN:
        return most > 1
    splits = (split_images(images, split, seed) for seed in _SEEDS)
    return all(roles["subject"][roles["role"] == "train"].duplicated().any() for roles in splits)


def _colour_control(tested_images: int) -> str:
    """As fine as is quick to score, since finer is stronger. A probe chooses by itself."""
    if not tested_images:
        return "colour_histogram"
    return "colour_histogram_32" if tested_images <= _MAX_PROBED else "colour_histogram_16"


def _can_train(counts: "pd.Series[int]") -> bool:
    return bool((counts > 1).sum() >= _FEWEST_TO_TRAIN[0] and counts.sum() >= _FEWEST_TO_TRAIN[1])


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
