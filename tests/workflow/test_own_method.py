"""The example in examples/own_method, as a user runs it."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps
from sklearn.metrics import roc_auc_score

from auricle.data.image_set import ImageSet
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.recognizer.export import export_model


def auricle(folder, *arguments):
    command = [sys.executable, "-m", "auricle", *arguments]
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout[-6000:]
    return done.stdout


@pytest.fixture(scope="module")
def folder(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "it's $HOME; mine"
    shutil.copytree(root / "examples/own_method", folder)
    subprocess.run([sys.executable, "make_inputs.py"], cwd=folder, check=True)
    said = auricle(folder, "run", "--max-threads", "1")
    assert "runs here and not in my_env.yaml" in said
    return folder


def condition(folder, name):
    return ImageSet(next(folder.glob(f"results/store/join/ears-{name}-*")))


@contextmanager
def edited(file):
    content = file.read_bytes()
    file.write_bytes(content + b"\n")
    yield
    file.write_bytes(content)


def test_all_methods_stand_in_the_same_tables(folder):
    metrics = pd.read_csv(folder / "results/own/metrics.csv").query("metric in ['auc', 'rank1']")
    assert set(
        zip(metrics["study"].str[0], metrics["model"], metrics["condition"], strict=True)
    ) == {
        ("i", "timm:test_resnet", "raw"),
        ("i", "given:thumbnails", "raw"),
        ("v", "given:thumbnails", "raw"),
        *(("v", "both", each) for each in ("raw", "plain_background+raw", "equalised+raw")),
        *(
            ("v", "my_code:small_network", each)
            for each in ("raw", "plain_background", "equalised")
        ),
    }
    compared = pd.read_csv(folder / "results/own/comparisons.csv").query("metric == 'auc'")
    assert compared["factor"].tolist() == ["model"] * 4 + ["condition"]
    assert compared["first"].iloc[3] == "both (quick+given, equalised+raw, trained raw)"


def test_given_embeddings_score_as_they_are(folder):
    subjects = pd.read_csv(folder / "ears/manifest.csv")["subject"].to_numpy()
    units = np.load(folder / "thumbnails/embeddings.npy")[subjects % 2 == 0]
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    tested, upper = subjects[subjects % 2 == 0], np.triu_indices(len(units), 1)
    expected = roc_auc_score((tested[:, None] == tested)[upper], (units @ units.T)[upper])
    ours = pd.read_csv(folder / "results/own/metrics.csv").query("model == 'given:thumbnails'")
    assert ours.set_index("metric")["value"]["auc"] == pytest.approx(expected, abs=1e-4)
    assert ours.set_index("metric")["value"]["rank1"] > 3 / 8


def test_a_ensemble_scores_by_its_members_weighted_cosines(folder):
    def cosines(table):
        units = table / np.linalg.norm(table, axis=1, keepdims=True)
        return (units @ units.T)[np.triu_indices(len(units), 1)]

    provenance = read_json(folder / "results/own/run.json")["provenance"]
    scored = provenance["models"]["pairing/my_code:small_network/quick/raw/on-equalised/seed0"]
    (embedded,) = provenance["jobs"][scored["scored"]]["parents"]["embeddings"]
    subjects = pd.read_csv(folder / "ears/manifest.csv")["subject"].to_numpy()
    tested = subjects % 2 == 0
    scores = cosines(np.load(folder / "results/store/embed" / embedded / "embeddings.npy"))
    scores += 3 * cosines(np.load(folder / "thumbnails/embeddings.npy")[tested])
    genuine = cosines(pd.get_dummies(subjects[tested]).to_numpy(float)) == 1
    metrics = pd.read_csv(folder / "results/own/metrics.csv")
    (ours,) = metrics.query("condition == 'equalised+raw' and metric == 'auc'")["value"]
    assert ours == pytest.approx(roc_auc_score(genuine, scores), abs=1e-4)


def test_the_page_explains_the_ensemble_and_has_no_papers_table(folder):
    page = (folder / "results/own/report.html").read_text()
    assert "thumbnails (given, weight 3)" in page
    assert "Beside the papers" not in page
    assert "not run" not in page


def test_the_step_and_the_given_images_arrive_unchanged(folder, tmp_path):
    hidden, equalised = condition(folder, "my_code_HideBackground"), condition(folder, "given")
    auricle(
        folder,
        "prepare",
        "results/own",
        "ears/manifest.csv",
        "-o",
        tmp_path,
        "--condition",
        "plain_background",
    )
    for row in hidden.manifest.itertuples():
        image = Image.open(folder / "ears" / row.path)
        on_ear = np.asarray(Image.open(folder / "ears" / row.ear_mask)) > 0
        expected = np.where(on_ear[..., None], image, 128)
        assert np.array_equal(hidden[row.id], expected)
        assert np.array_equal(Image.open(tmp_path / row.path), expected)
        assert np.array_equal(equalised[row.id], ImageOps.equalize(image))


def test_export_refuses_code_and_points_to_prepare(folder, tmp_path):
    with pytest.raises(AuricleError, match=r"HideBackground is code and .* `auricle prepare"):
        export_model(folder / "results/own", "on-plain_background", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("file", "rerun", "kept"),
    [
        ("colour.txt", "own_step", {"train_embedder", "import_embeddings", "import_images"}),
        ("my_code.py", "train_embedder", {"train_classifier", "import_images"}),
        ("thumbnails/labels.csv", "classify", {"train_embedder", "own_step"}),
        ("equalised/pictures/001_00.bmp", "import_images", {"train_embedder", "own_step"}),
    ],
)
def test_an_edited_file_reruns_what_rests_on_it(folder, file, rerun, kept):
    with edited(folder / file):
        due = set(re.findall(r"rule (\w+):", auricle(folder, "run", "-n")))
    assert rerun in due
    assert not kept & due


def test_files_that_were_only_touched_rerun_nothing(folder):
    (folder / "colour.txt").touch()
    assert "Nothing to be done" in auricle(folder, "run", "-n")
