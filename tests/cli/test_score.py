import json
import subprocess
import sys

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
