import pytest
import torch

from auricle.config.tools import MirrorProbe, SideNetwork
from auricle.data.image_set import copy_images, rows_of
from auricle.errors import AuricleError
from auricle.tools.ears.sides import SideClassifier, fit_sides, mirror

COMMON = {"fit_on": ["ears"], "model": "timm:test_resnet", "canvas": (48, 64)}
PROBE = MirrorProbe(kind="mirror_probe", stage=1, **COMMON)
TRAINING = {"epochs": 30, "batch_size": 12, "optimizer": "adamw", "learning_rate": 0.003}
NETWORK = SideNetwork(
    kind="side_network",
    training=TRAINING,
    augmentation={"rotation": 10, "blur_chance": 0},
    **COMMON,
)


@pytest.fixture(scope="module", params=[PROBE, NETWORK], ids=lambda tool: tool.kind)
def classifier(request, ears, small_weights, cpu, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sides")
    one_side = ears.manifest.query("subject < '005' and side == 'right'")
    sample = copy_images(ears, one_side, folder / "sample")
    fit_sides(request.param, [sample], folder, device=cpu, weights=small_weights)
    return SideClassifier(folder, cpu)


def test_right_ears_alone_teach_both_sides_of_other_people(classifier, ears):
    rows = rows_of(ears.manifest.query("subject >= '005'"))
    answers = classifier([{}] * len(rows), [ears[row["id"]] for row in rows])
    assert (
        sum(a.attributes["side"] == row["side"] for a, row in zip(answers, rows, strict=True)) >= 13
    )


def test_mirroring_always_swaps_the_answer(classifier, noise):
    images = [noise(height, width) for height, width in [(31, 17), (5, 90), (200, 133), (2, 2)]]
    scores = classifier.scores(images)
    assert scores.all()
    assert classifier.scores([mirror(image) for image in images]).equal(-scores)


def test_a_known_side_beats_the_prediction(classifier, noise):
    rows = [{"side": "left"}, {"side": float("nan")}, {"side": "right"}]
    first, unknown, last = (answer.attributes for answer in classifier(rows, [noise()] * 3))
    assert (first["side"], last["side"], last["source"]) == ("left", "right", "known")
    assert unknown["source"] == "predicted"
    assert 0.5 <= unknown["confidence"] <= 1


def test_images_of_unknown_side_join_the_fit(ears, small_weights, cpu, tmp_path):
    known = copy_images(ears, ears.manifest[:16], tmp_path / "known")
    unknown = copy_images(ears, ears.manifest[16:].drop(columns="side"), tmp_path / "unknown")
    truth = torch.tensor([1 if side == "left" else -1 for side in ears.manifest["side"][16:]])
    margins = []
    for samples in ([known], [known, unknown]):
        fit_sides(PROBE, samples, tmp_path, device=cpu, weights=small_weights)
        scores = SideClassifier(tmp_path, cpu).scores([unknown[name] for name in unknown.ids])
        margins.append((scores * truth).mean())
    assert 0 < margins[0] < margins[1]


def test_fitting_needs_a_known_side(ears, cpu, tmp_path):
    sample = copy_images(ears, ears.manifest.drop(columns="side"), tmp_path)
    with pytest.raises(AuricleError, match="Add AMI"):
        fit_sides(PROBE, [sample], tmp_path, device=cpu)


def test_the_default_tool_reads_real_ears(ami, hub, ingest, cpu, tmp_path):
    for file in sorted(ami.rglob("*.jpg"))[:35]:
        (tmp_path / file.name).symlink_to(file)
    images = ingest(tmp_path, "ami")
    sample = copy_images(images, images.manifest[:14], tmp_path / "sample")
    tool = MirrorProbe(kind="mirror_probe", fit_on=["ami"])
    fit_sides(tool, [sample], tmp_path, device=cpu, weights=hub("facebook/dinov2-small"))
    scores = SideClassifier(tmp_path, cpu).scores([images[name] for name in images.ids[14:]])
    assert (scores > 0).tolist() == ["back" in name for name in images.ids[14:]]
