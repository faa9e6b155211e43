import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import auricle

EMBEDDINGS = np.array([[1, 0], [0.6, 0.8], [0.8, 0.6], [0, 1]])
LABELS = "subject\n007\n007\n7\n7\n"


@pytest.fixture
def score(tmp_path):
    def run(embeddings=EMBEDDINGS, labels=LABELS):
        np.save(tmp_path / "e.npy", embeddings)
        (tmp_path / "l.csv").write_text(labels)
        command = [
            sys.executable,
            "-X",
            "importtime",
            "-m",
            "auricle",
            "score",
            "e.npy",
            "l.csv",
            "--json",
        ]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_the_command_and_the_function_agree_with_counting_by_hand(score):
    done = score()
    metrics = json.loads(done.stdout)
    assert metrics == auricle.score(EMBEDDINGS, ["007", "007", "7", "7"])
    # Both genuine pairs score 0.6, and the impostors 0, 0.8, 0.8 and 0.96.
    assert (metrics["auc"], metrics["genuine_pairs"], metrics["impostor_pairs"]) == (0.25, 2, 4)
    assert metrics["tar_at_far_1e-2"] is None
    assert " torch\n" not in done.stderr


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"embeddings": EMBEDDINGS[:3]}, "3 rows but 4 labels"),
        ({"embeddings": np.array([None])}, "e.npy is not a .npy file of numbers"),
        ({"labels": "person\na\n"}, "l.csv has no header"),
    ],
)
def test_a_mistake_exits_with_2_and_no_traceback(score, inputs, message):
    done = score(**inputs)
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("ids", "flag"),
    [("Bob bob 007 7", "--merge-spellings"), ("a_L a_R b_L b_R", "--side-in-subject")],
)
def test_ids_that_may_be_one_person_are_named_and_can_be_joined(command, ids, flag, caplog):
    np.save("e.npy", np.repeat(EMBEDDINGS, 2, 0))
    subjects = np.repeat(ids.split(), 2)
    Path("l.csv").write_text("\n".join(["subject", *subjects]))
    options = (["--no-side-in-subject"], [flag])
    apart, joined = (command("score", "e.npy", "l.csv", "--json", *more) for more in options)
    assert flag in apart.stderr and all(f"'{name}'" in apart.stderr for name in ids.split())
    assert json.loads(apart.stdout) == auricle.score(np.load("e.npy"), subjects)
    assert "count as different people" in caplog.text
    assert (json.loads(joined.stdout)["genuine_pairs"], joined.stderr) == (12, "")


def test_a_matrix_of_scores_is_not_taken_for_embeddings(command, caplog):
    np.save("e.npy", EMBEDDINGS @ EMBEDDINGS.T)
    Path("l.csv").write_text("subject\na\na\nb\nb\n")
    done = command("score", "e.npy", "l.csv")
    assert (done.returncode, done.stdout) == (2, "")
    assert "e.npy looks like a matrix of scores" in done.stderr
    done = command("score", "e.npy", "l.csv", "--as-embeddings", "--json")
    assert json.loads(done.stdout) == auricle.score(np.load("e.npy"), "aabb")
    assert "look like a matrix of scores" in caplog.text
