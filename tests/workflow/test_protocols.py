"""Every further protocol in one run, and a second run from the protocol files of the first."""

import hashlib
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

import auricle
from auricle.data.score_files import read_comparisons
from auricle.studies.file_scores import score_comparisons

CONFIG = """
version: 1
name: first
device: cpu
datasets:
  ears:
    layout: synthetic
    synthetic: {subjects: 16, pictures: 6, size: [32, 48]}
    parts: {train: {between: [1, 4]}, test: rest}
conditions:
  small: {step: low_resolution, height: 16}
  tiny: {step: low_resolution, height: 4}
  hidden: {step: hide_ear}
recipes:
  fixed: {strategy: frozen}
  probe: {strategy: probe}
experiments:
  open:
    study: verification
    train: ears:train
    test: ears:test
    grid: {model: hog, recipe: fixed}
    search: {draws: 3, images: 2}
    pairs: {across: {column: side}}
    fairness: [side, subject]
    errors: true
    write: [protocols, scores]
  worse:
    study: verification
    train: ears:train
    test: ears:test
    protocols: subject
    grid: {model: lbp, recipe: fixed}
    test_conditions: [raw, small, tiny]
  folded:
    study: verification
    train: ears
    folds: 2
    protocols: subject
    grid: {model: hog, recipe: fixed}
  closed:
    study: identification
    datasets: ears
    grid: {model: colour_histogram, recipe: probe, condition: hidden}
    write: protocols
"""


@pytest.fixture(scope="module")
def first(quick_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("protocols")
    (folder / "auricle.yaml").write_text(CONFIG)
    done = quick_run(folder)
    assert done.status == 0, done.said[-3000:]
    return folder / "results/first"


def figures(results, experiment, protocol="subject"):
    metrics = auricle.results(results).metrics
    return metrics[
        (metrics["experiment"] == experiment) & metrics["protocol"].isin(protocol.split())
    ]


def test_each_protocol_has_its_table_and_figure(first):
    for name in ("search", "pairs", "folds", "fairness", "errors"):
        assert len(pd.read_csv(first / f"tables/{name}.csv"))
        assert list(first.glob(f"figures/{name}_*.png"))
    assert list(first.glob("figures/robustness_worse*.png"))
    assert "inpainting" not in (first / "report.html").read_text()
    pairs = pd.read_csv(first / "tables/pairs.csv", index_col="Protocol")
    assert (pairs["Genuine"]["subject"], pairs["AUC"]["ear"]) == (12 * 9, "not measurable")
    groups = pd.read_csv(first / "tables/fairness.csv")
    assert (
        (groups["FNMR (%)"] == "group too small") == groups["Group"].str.startswith("subject")
    ).all()


def test_the_folds_test_each_subject_once_and_are_averaged(first):
    aucs = figures(first, "folded").query("metric == 'auc'").set_index("dataset")["value"]
    assert aucs["ears"] == pytest.approx(aucs.drop("ears").mean()) and len(aucs) == 3
    folds = first.parent.glob("store/members/ears_fold*/manifest.parquet")
    subjects = np.concatenate([pd.read_parquet(each)["subject"].unique() for each in folds])
    assert len(subjects) == len(set(subjects)) == 16


def test_the_written_scores_give_the_runs_figures(first):
    ours = figures(first, "open").set_index("metric")["value"]
    for name, prefix in (("all", ""), ("across", "across_")):
        (file,) = first.glob(f"scores/*_subject_*_{name}.csv")
        assert score_comparisons(read_comparisons(file))["auc"] == pytest.approx(
            ours[f"{prefix}auc"]
        )


@pytest.fixture
def again(first, tmp_path):
    folder = shutil.copytree(first.parent.parent, tmp_path / "again")
    shutil.copytree(first / "protocols", folder / "p")
    settings = yaml.safe_load(CONFIG) | {"name": "again", "run": ["open", "closed"]}
    settings["datasets"]["ears"]["parts"] = {
        "train": "rest",
        "test": {"file": "p/open_ears-test.csv"},
    }
    settings["experiments"]["closed"] |= {"split": {"file": "p/closed_ears_split_seed0.csv"}}
    settings["experiments"]["open"] |= {
        "protocols": "subject",
        "search": {"file": "p/open_ears-test_subject_search.csv"},
        "pairs": {"across": {"file": "p/open_ears-test_subject_across.csv"}},
    }
    (folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    return folder


def test_the_written_protocols_repeat_the_figures(first, again, quick_run):
    done = quick_run(again, "tables")
    assert (done.status, done.trained) == (0, []), done.said[-3000:]
    for experiment in ("open", "closed"):
        then, now = (
            figures(results, experiment, "subject stratified file").set_index("metric")["value"]
            for results in (first, again / "results/again")
        )
        assert now.to_dict() == pytest.approx(then.to_dict(), abs=1e-6)


def test_experiments_with_like_names_keep_their_own_protocols_and_scores(first, again, quick_run):
    settings = yaml.safe_load(CONFIG) | {"name": "again"}
    settings["experiments"] = dict.fromkeys(["a+", "a-"], settings["experiments"]["open"])
    (again / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(again, "tables")
    assert done.status == 0, done.said[-3000:]
    for folder in ("protocols", "scores"):
        once = [file.read_bytes() for file in (first / folder).glob("open_*")]
        twice = [file.read_bytes() for file in (again / "results/again" / folder).glob("a-_*")]
        assert sorted(twice) == sorted(2 * once) != []


def test_an_image_that_differs_from_the_protocols_stops_the_run(again, quick_run):
    file = again / "p/open_ears-test.csv"
    listed = pd.read_csv(file, dtype=str)
    (image,) = again.glob(f"results/store/synthesize/*/{listed['path'][0]}")
    assert listed["sha256"][0] == hashlib.sha256(image.read_bytes()).hexdigest()
    listed.loc[3, "sha256"] = "0" * 64
    listed.to_csv(file, index=False)
    done = quick_run(again, "tables")
    assert done.status == 2
    assert "open_ears-test.csv, line 5" in done.said
