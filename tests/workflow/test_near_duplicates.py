"""A tiny study with copies across its splits, from `check` to the tables."""

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image, ImageOps
from sklearn.metrics import roc_auc_score

from auricle.cli.inspect_dataset import inspect_dataset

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


def test_the_figures_without_them_stand_beside_the_full_ones(leaky, quick_run):
    done = quick_run(leaky.folder, "tables")
    assert done.status == 0, done.said[-3000:]
    figures, results = leaky.figures(), leaky.folder / "results"
    table = pd.read_csv(results / "study/tables/near_duplicates.csv", index_col="Experiment")
    counts = table[["Tested", "Crossing", "Repeated"]]
    assert counts.T.to_dict("list") == {"names": [13, 1, 0], "pairs": [13, 1, 1]}
    assert "1 joins two subjects" in (results / "study/tables/near_duplicates.md").read_text()

    ranks = pd.read_csv(next(results.glob("store/rank/*/ranks.csv"))).query("id != 'y.png'")
    assert figures["names", "rank1_without_near_duplicates"] == pytest.approx(
        (ranks["rank"] == 1).mean()
    )
    members = pd.read_parquet(next(results.glob("store/members/ears_test*/manifest.parquet")))
    kept = ~members["id"].isin(["2-0.bmp", "y.png"]).to_numpy()
    vectors = np.load(next(results.glob("store/embed/*/embeddings.npy"))).astype(float)[kept]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    subjects, pairs = members["subject"].to_numpy()[kept], np.triu_indices(kept.sum(), 1)
    auc = roc_auc_score(subjects[pairs[0]] == subjects[pairs[1]], (vectors @ vectors.T)[pairs])
    assert figures["pairs", "auc_without_near_duplicates"] == pytest.approx(auc)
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
