import pandas as pd
import pytest

from auricle.config.recipes import Recipe
from auricle.files import write_json
from auricle.plan.jobs import Job
from auricle.studies.divergence import has_diverged


@pytest.fixture
def trained(tmp_path, monkeypatch):
    """A training on 50 images of each of 8 people, so that guessing costs 2.08."""
    monkeypatch.chdir(tmp_path)

    def make(stage, curve, notes, **recipe):
        data = Job("split", "data")
        job = Job(
            stage,
            "net",
            {"recipe": Recipe(batch_size=25, **recipe)},
            {"split": data, "members": data},
        )
        for each in (data, job):
            each.path.mkdir(parents=True)
        images = pd.DataFrame({"subject": list("abcdefgh") * 50, "role": "train"})
        for name in ("split", "manifest"):
            images.to_parquet(data.path / f"{name}.parquet")
        pd.DataFrame(curve).to_csv(job.path / "curve.csv", index=False)
        if notes:
            write_json(job.path / "training.json", notes)
        return job

    return make


@pytest.mark.parametrize(
    ("stage", "notes", "losses", "accuracy", "failed"),
    [
        ("identify", {"initial_loss": 2.1}, [40, 9], 0.13, True),  # falling, but wrecked
        ("identify", None, [40, 9], 0.13, True),  # as an earlier release stored it
        ("identify", {"initial_loss": 2.1}, [2.1, 2.2], 0.12, False),  # barely moving
        ("identify", {"initial_loss": 9}, [9, 8.9], 0.12, False),  # likewise, from a bad start
        ("identify", {"initial_loss": 2.1}, [40, 9], 0.6, False),  # overconfident, but it learns
        ("learn", {"initial_loss": 35}, [35, 33], 0.12, False),  # a margin loss
        ("learn", None, [35, 33], 0.12, False),
        ("learn", None, [20, 30, 40, 40, 40], 0.12, True),
        ("learn", {"initial_loss": 26}, [34, 45], 0.12, False),  # in its first few steps
        ("learn", {"initial_loss": 20}, [31, 30, 31, 32, 31], 0.12, False),  # a lucky first batch
        ("learn", {"initial_loss": -3}, [-3, -2.9], 0.12, False),
        ("learn", {"initial_loss": 1, "training_auc": 0.5}, [5, 9], None, True),  # a pair loss
        ("learn", {"initial_loss": 1, "training_auc": 0.9}, [5, 9], None, False),
    ],
)
def test_it_takes_a_worse_loss_and_chance(trained, stage, notes, losses, accuracy, failed):
    curve = {"loss": losses} | ({"accuracy": accuracy} if accuracy else {})
    assert has_diverged(trained(stage, curve, notes)) is failed


@pytest.mark.parametrize("keep_best", [True, False])
def test_a_healthy_epoch_that_is_kept_is_no_failure(trained, keep_best):
    curve = {"loss": [1, 30], "accuracy": [0.7, 0.1], "validation_rank1": [0.6, 0.1]}
    job = trained("identify", curve, {"initial_loss": 2.1}, validate_every=1, keep_best=keep_best)
    assert has_diverged(job) is not keep_best
