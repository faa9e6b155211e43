"""A tiny study with copies across its splits, from `check` to the tables."""

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image, ImageOps
from sklearn.metrics import roc_auc_score

from auricle.cli.inspect_dataset import inspect_dataset
from auricle.files import read_json

# A copy, its subject and fold, and the image that it is made from.
COPIES = [
    ("x.png", 1, "train", "2-0.bmp"),  # crosses in verification, and joins two subjects
    ("y.png", 4, "test", "4-0.bmp"),  # a repeat in verification; crosses in identification
]


@pytest.fixture
def leaky(study):
    data = study.folder / "images"
    for name, subject, fold, original in COPIES:
        ImageOps.mirror(Image.open(data / original)).save(data / name)
        with (data / "manifest.csv").open("a") as manifest:
            manifest.write(f"\n{name},{subject},{fold}")
    return study


def test_check_lists_the_groups_and_warns_of_two_subjects(leaky):
    summary = inspect_dataset(leaky.folder / "images").summary()
    assert summary["near_duplicates"] == [["2-0.bmp", "x.png"], ["4-0.bmp", "y.png"]]
    assert any("2-0.bmp and x.png. Check whose" in each for each in summary["warnings"])


def test_the_plain_figures_leave_them_out(leaky, quick_run):
    settings = leaky.settings()
    (leaky.folder / "pairs.csv").write_text(
        "first,second\n2-0.bmp,2-1.bmp\n2-1.bmp,2-2.bmp\n4-0.bmp,y.png\n2-1.bmp,4-0.bmp\n"
    )
    settings["experiments"]["pairs"] |= {
        "pairs": {"mine": {"file": "pairs.csv"}},
        "write": "scores",
    }
    (leaky.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(leaky.folder, "tables")
    assert done.status == 0, done.said[-3000:]
    figures, results = leaky.figures(), leaky.folder / "results"
    table = pd.read_csv(results / "study/tables/near_duplicates.csv", index_col="Experiment")
    counts = table[["Tested", "Crossing", "Repeated"]]
    assert counts.T.to_dict("list") == {"names": [13, 1, 0], "pairs": [13, 1, 1]}
    assert "1 joins two subjects" in (results / "study/tables/near_duplicates.md").read_text()

    ranks = pd.read_csv(next(results.glob("store/rank/*/ranks.csv"))).query("id != 'y.png'")
    assert figures["names", "rank1"] == pytest.approx((ranks["rank"] == 1).mean())
    every = pd.read_csv(next(results.glob("store/rank/*/ranks.csv")))["rank"]
    assert figures["names", "rank1_with_near_duplicates"] == pytest.approx((every == 1).mean())
    members = pd.read_parquet(next(results.glob("store/members/ears_test*/manifest.parquet")))
    kept = ~members["id"].isin(["2-0.bmp", "y.png"]).to_numpy()
    vectors = np.load(next(results.glob("store/embed/*/embeddings.npy"))).astype(float)[kept]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    subjects, pairs = members["subject"].to_numpy()[kept], np.triu_indices(kept.sum(), 1)
    auc = roc_auc_score(subjects[pairs[0]] == subjects[pairs[1]], (vectors @ vectors.T)[pairs])
    assert figures["pairs", "auc_without_near_duplicates"] == pytest.approx(auc)
    assert figures["pairs", "auc"] == pytest.approx(auc)
    assert figures["pairs", "auc_with_near_duplicates"] != pytest.approx(auc)
    headline = read_json(results / "study/summary.json")["headlines"]
    assert {row["Experiment"]: row["Value"] for row in headline}["pairs"] == f"{auc:.4f}"
    (scores,) = results.glob("study/scores/*mine.tsv")
    assert [name for name in ("2-2", "4-0", "2-0", "y.png") if name in scores.read_text()] == [
        "2-2",
        "4-0",
    ]
    assert table["Without"]["pairs"] == pytest.approx(auc, abs=1e-4)


def test_dropping_them_gives_the_figures_of_the_data_without(leaky, finished_study, quick_run):
    settings = leaky.settings()
    settings["datasets"]["ears"]["drop_near_duplicates"] = True
    (leaky.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(leaky.folder, "tables")
    assert (done.status, done.trained) == (0, []), done.said[-3000:]
    assert leaky.figures() == finished_study.figures()
    dropped = pd.read_csv(leaky.folder / "results/study/tables/dropped.csv")
    assert dropped["Reason"].tolist() == [
        "near-duplicate of 2-0.bmp, which is under subject 2",
        "near-duplicate of 4-0.bmp",
    ]


def test_a_test_set_of_nothing_but_copies_has_no_figure(study, quick_run):
    for image in (study.folder / "images").glob("*-[23].bmp"):
        ImageOps.mirror(
            Image.open(image.with_stem(f"{image.stem[0]}-{int(image.stem[2]) - 2}"))
        ).save(image)
    settings = study.settings()
    settings["experiments"]["pairs"] |= {"folds": 2, "train": "ears", "test": []}
    (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(study.folder)
    assert done.status == 0, done.said[-3000:]
    summary = read_json(study.folder / "results/study/summary.json")
    assert {row["Experiment"]: row["Value"] for row in summary["headlines"]}[
        "names"
    ] == "not measurable"
    figures = pd.read_csv(study.folder / "results/study/metrics.csv")
    assert not figures.query("experiment == 'names' and metric == 'rank1'").size
    aucs = figures.query("metric == 'auc'").set_index("dataset")["value"]
    assert aucs["ears"] == pytest.approx(aucs.drop("ears").mean())
    assert (
        aucs["ears"]
        < figures.query("metric == 'auc_with_near_duplicates' and dataset == 'ears'")[
            "value"
        ].item()
    )
