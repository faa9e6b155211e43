import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.metrics.evaluation import Evaluation
from auricle.studies.audit import AuditedSet, require_unseen
from auricle.studies.embedding import embed, fit_embedder
from auricle.studies.scores import read_metrics
from auricle.studies.verification import write_verification


@pytest.fixture
def members():
    rows = [
        (f"{s}/{n}", str(s), ["left", "right"][n % 2], "fm"[s % 2])
        for s in range(8)
        for n in range(6)
    ]
    return pd.DataFrame(rows, columns=["id", "subject", "side", "gender"])


@pytest.fixture
def embeddings():
    rng = np.random.default_rng(0)
    return (rng.normal(size=(8, 8)).repeat(6, axis=0) + rng.normal(size=(48, 8))).astype(np.float32)


def pairs(embeddings, labels):
    units, upper = (
        embeddings / np.linalg.norm(embeddings, axis=1)[:, None],
        np.triu_indices(len(labels), 1),
    )
    labels = np.asarray(labels)
    return (labels[:, None] == labels)[upper], (units @ units.T)[upper]


@pytest.mark.parametrize("protocol", ["subject", "ear"])
def test_protocols_and_breakdowns_match_scikit_learn(members, embeddings, tmp_path, protocol):
    write_verification(
        embeddings, members, tmp_path, protocol=protocol, breakdowns=["gender", "age"]
    )
    labels = members["subject"] + (members["side"] if protocol == "ear" else "")
    assert read_metrics(tmp_path)["auc"] == pytest.approx(roc_auc_score(*pairs(embeddings, labels)))
    found = pd.read_parquet(tmp_path / "breakdowns.parquet").set_index(["group", "metric"])["value"]
    women = members["gender"] == "f"
    assert found["f", "auc"] == pytest.approx(
        roc_auc_score(*pairs(embeddings[women], labels[women]))
    )
    f, m = found["f", "eer"], found["m", "eer"]
    assert found["(all)", "eer_gini"] == pytest.approx(abs(f - m) / (2 * (f + m)))
    assert np.isnan(found["(no such column)", ""])


def test_thresholds_come_from_the_validation_subjects(members, embeddings, tmp_path):
    write_verification(embeddings[:24], members[:24], tmp_path, protocol="subject")
    calibration = Evaluation.load(tmp_path)
    write_verification(
        embeddings[24:], members[24:], tmp_path, protocol="subject", calibration=calibration
    )
    genuine, scores = pairs(embeddings[24:], members["subject"][24:])
    expected = (scores[~genuine] >= calibration.thresholds["eer"]).mean()
    assert read_metrics(tmp_path)["calibrated_far_at_eer"] == pytest.approx(expected)


def test_unknown_sides_are_not_guessed(members, embeddings, tmp_path):
    with pytest.raises(AuricleError, match="Name a side tool"):
        write_verification(embeddings, members.drop(columns="side"), tmp_path, protocol="ear")


def test_training_draws_a_persons_images_together(ears, small_weights, cpu, tmp_path):
    def auc(**settings):
        recipe = Recipe(canvas=(32, 44), augmentation=None, optimizer="adamw", **settings)
        common = {"model": "timm:test_resnet", "seed": 0, "device": cpu, "weights": small_weights}
        fit_embedder(ears, ears.manifest, tmp_path, recipe=recipe, **common)
        return roc_auc_score(*pairs(embed(tmp_path, ears, ears.ids, cpu), ears.manifest["subject"]))

    schedule = {"epochs": 30, "batch_size": 12, "learning_rate": 0.003, "schedule": "cosine"}
    loss = {"classes": "subject", "cosface": {"scale": 16, "sample_rate": 1}}
    trained = auc(strategy="fine_tuning", projection=16, **schedule, **loss)
    assert trained > 0.95 > auc(strategy="frozen")
    with pytest.raises(AuricleError, match="nothing to train"):
        auc(strategy="feature_extraction")


def part(name, subjects, digests=None):
    manifest = pd.DataFrame({"id": subjects, "subject": subjects})
    manifest["digest"] = digests or [name + subject for subject in subjects]
    return AuditedSet(name, name.partition(":")[0], manifest)


@pytest.mark.parametrize(
    ("tested", "seen", "message"),
    [
        (part("a:test", ["1", "2"]), part("a:train", ["2", "3"]), "shares 1 subjects with it: 2"),
        (
            part("a", ["1"], ["same"]),
            part("b", ["9"], ["same"]),
            "shares 1 images with it: 1 is its 9",
        ),
        (part("awe", ["100"]), part("uerc", ["0100", "0101"]), r"0100\. UERC2023's first 100"),
    ],
)
def test_what_training_and_test_share_is_named(tested, seen, message):
    require_unseen(tested, [part("other", ["1", "2"]), part("uerc:train", ["0101"])])
    with pytest.raises(AuricleError, match=message):
        require_unseen(tested, [seen])


def test_a_teacher_draws_the_students_cosines_to_its_own(ears, cpu, tmp_path):
    rows = ears.manifest
    teachers = np.random.default_rng(0).normal(size=(len(rows), 3)).astype(np.float32)
    teachers = teachers[rows["subject"].factorize()[0]]
    np.save(tmp_path / "embeddings.npy", teachers)
    recipe = Recipe(
        canvas=(32, 32),
        classes="subject",
        projection=16,
        optimizer="adamw",
        epochs=30,
        batch_size=16,
        learning_rate=0.003,
        schedule="cosine",  # or the batch norms' statistics lag behind the weights
        augmentation=None,
    )
    errors = []
    for targets in (None, tmp_path):
        given = {"model": "timm:test_resnet", "recipe": recipe, "seed": 0, "device": cpu}
        fit_embedder(ears, rows, tmp_path / "student", targets=targets, **given)
        students = embed(tmp_path / "student", ears, ears.ids, cpu)
        errors.append(np.square(cosine_similarity(students) - cosine_similarity(teachers)).mean())
    assert errors[1] < errors[0] / 5
