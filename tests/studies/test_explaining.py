"""The cells that an explanation marks are those on which the score rests."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import torch

from auricle.data.decoding import fit_within
from auricle.models.factory import build_model
from auricle.models.preprocessing import Preprocessing
from auricle.studies.explaining import WeightedNetwork, embedder, pair_shares, tinted

CANVAS = (56, 56)


def member(name, weight=1, weights=None, canvas=CANVAS):
    torch.manual_seed(0)
    network = build_model(name, canvas=canvas, weights=weights).eval()
    spread = {"mean": (0.45,) * 3, "std": (0.25,) * 3}
    preprocessing = Preprocessing(canvas=canvas, fit="stretch", fill=(0,) * 3, **spread)
    return WeightedNetwork(network, preprocessing, weight)


def score(embed, a, b):
    first, second = embed([a, b])
    return float(first @ second)


def falls(embed, pair):
    """The score's fall when a quarter of an image is blurred: the best, any, and the worst."""
    image, other = pair
    heat = cv2.resize(pair_shares(embed, pair)[0], image.shape[1::-1])
    blurred = cv2.GaussianBlur(image, (0, 0), image.shape[1] / 6)
    hidden = (rank > np.quantile(rank, 0.75) for rank in (heat, heat[::-1, ::-1], -heat))
    changed = (np.where(places[..., None], blurred, image) for places in hidden)
    return [score(embed, *pair) - score(embed, shown, other) for shown in changed]


@pytest.fixture(scope="module")
def pairs(ears):
    by_subject = ears.manifest.groupby("subject")["id"]
    return [[ears[name] for name in names[:2]] for _, names in by_subject][:4]


@pytest.mark.parametrize(
    "names", [["timm:test_resnet"], ["vit_t_p28_s28"], ["hog"], ["timm:test_resnet", "hog"]]
)
def test_hiding_the_marked_places_lowers_the_score_most(names, pairs, cpu):
    embed = embedder(list(map(member, names)), cpu)
    marked, others, opposite = np.mean([falls(embed, pair) for pair in pairs], axis=0)
    assert marked > others > opposite


def test_the_same_holds_for_real_ears_and_a_pretrained_network(ami, hub, cpu):
    weights = hub("timm/resnet18.a1_in1k")
    embed = embedder([member("timm:resnet18.a1_in1k", 1, weights, (48, 64))], cpu)

    def read(subject, view):
        (file,) = Path(ami).rglob(f"{subject:03}_{view}_ear.jpg")
        return fit_within(cv2.imread(str(file))[..., ::-1].copy(), (96, 96))

    found = np.array([falls(embed, [read(s, "front"), read(s, "up")]) for s in (0, 1, 2, 3)])
    assert found[:, 0].mean() > found[:, 1].mean()
    assert (found[:, 0] > found[:, 2]).all()


@pytest.mark.parametrize("size", [(40, 30), (3, 200), (200, 3), (1, 1)])
def test_the_cells_add_up_to_the_score_less_that_of_a_blank_image(size, noise, cpu):
    embed = embedder([member("timm:test_resnet", 3), member("hog")], cpu)
    a, b = noise(*size), noise(20, 20)
    shares = pair_shares(embed, [a, b])
    blank = np.zeros_like(a) + a.mean((0, 1)).astype(np.uint8)
    assert shares[0].sum() == pytest.approx(score(embed, a, b) - score(embed, blank, b), abs=1e-5)
    assert [picture.shape for picture in tinted([a, b], shares)] == [a.shape, b.shape]


def test_an_ensembles_cells_are_the_weighted_mean_of_its_members(pairs, cpu):
    members = [member("timm:test_resnet", 3), member("hog")]
    first, second = (pair_shares(embedder([one], cpu), pairs[0])[0] for one in members)
    both = pair_shares(embedder(members, cpu), pairs[0])[0]
    assert both == pytest.approx(0.75 * first + 0.25 * second, abs=1e-5)


def test_red_raises_and_blue_lowers():
    grey = np.full((4, 40, 3), 100, np.uint8)
    picture, _ = tinted([grey, grey], [np.float32([[1, 0, -1]])] * 2)
    assert picture[0, 0].argmax() == 0
    assert picture[0, -1].argmax() == 2
