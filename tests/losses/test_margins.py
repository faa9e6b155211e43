"""ArcFace and AdaFace against their papers' formulas, one image and one class at a time."""

import math
import statistics

import pytest
import torch
from pytorch_metric_learning.losses import ArcFaceLoss

from auricle.config.recipes import Recipe
from auricle.losses import build_loss


def batch(seed):
    generator = torch.Generator().manual_seed(seed)
    embeddings = torch.randn(12, 3, generator=generator) * (1 + torch.arange(12)[:, None])
    return embeddings, torch.randint(5, (12,), generator=generator)


def by_formula(loss, embeddings, labels, true_logit):
    total = 0
    for embedding, label in zip(embeddings, labels.tolist(), strict=True):
        cosines = [torch.cosine_similarity(embedding, c, 0).item() for c in loss.centres]
        cosines[label] = true_logit(math.acos(cosines[label]), embedding.norm().item())
        total -= math.log(math.exp(8 * cosines[label]) / sum(math.exp(8 * c) for c in cosines))
    return total / len(labels)


@pytest.mark.parametrize("seed", range(4))
def test_arcface_equals_pytorch_metric_learnings(seed):
    ours = build_loss(Recipe(loss="arcface", arcface={"scale": 8, "margin": 0.9}), 5, 3)
    theirs = ArcFaceLoss(5, 3, margin=math.degrees(0.9), scale=8)
    theirs.W.data = ours.centres.data.T
    assert ours(*batch(seed))["loss"].item() == pytest.approx(theirs(*batch(seed)).item(), rel=1e-4)


def test_adaface_follows_its_formula_and_its_running_statistics():
    torch.manual_seed(0)
    loss = build_loss(Recipe(loss="adaface", adaface={"scale": 8, "h": 0.8}), 5, 3)
    running = None
    for embeddings, labels in map(batch, range(3)):
        lengths = embeddings.norm(dim=1).tolist()
        now = statistics.mean(lengths), statistics.stdev(lengths)
        running = [0.99 * a + 0.01 * b for a, b in zip(running or now, now, strict=True)]

        def true_logit(angle, length, running=running):
            quality = max(-1, min(1, (length - running[0]) / (running[1] / 0.8)))
            return math.cos(max(0, min(math.pi, angle - 0.4 * quality))) - (0.4 * quality + 0.4)

        expected = by_formula(loss, embeddings, labels, true_logit)
        assert loss(embeddings, labels)["loss"].item() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", ["arcface", "adaface"])
def test_an_embedding_on_or_opposite_its_centre_has_a_finite_gradient(name):
    loss = build_loss(Recipe(loss=name), 2, 3)
    embeddings = (loss.centres.detach() * torch.tensor([[1.0], [-1.0]])).requires_grad_()
    loss(embeddings, torch.arange(2))["loss"].backward()
    assert embeddings.grad.isfinite().all()
