import inspect
import io
import sys
from itertools import count
from types import SimpleNamespace

import pytest
import torch
from pytorch_metric_learning import losses, miners

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.losses import build_loss

PML = "pytorch_metric_learning"
# These wrap other losses or take no labels, so they need code of the user's.
WRAPPERS = {
    "CrossBatchMemory",
    "MultipleLosses",
    "SelfSupervisedLoss",
    "BaseLossWrapper",
    "VICRegLoss",
    "ManifoldLoss",
}
BASES = {
    "BaseMetricLossFunction",
    "GenericPairLoss",
    "WeightRegularizerMixin",
    "EmbeddingRegularizerMixin",
}
OPTIONS = {
    "RankedListLoss": {"margin": 0.4, "Tn": 1},
    "P2SGradLoss": {"descriptors_dim": 8},
    "HistogramLoss": {"n_bins": 20},
}
STEPS = count()
NAMES = sorted({name for name, _ in inspect.getmembers(losses, inspect.isclass)} - WRAPPERS - BASES)


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return torch.randn(12, 8, requires_grad=True), torch.arange(4).repeat_interleave(3)


@pytest.mark.parametrize("name", NAMES)
def test_each_loss_of_pytorch_metric_learning_gives_gradients_and_can_be_saved(name, batch):
    loss = build_loss(Recipe(loss=f"{PML}.losses:{name}", loss_options=OPTIONS.get(name, {})), 4, 8)
    for _ in range(2):
        loss(batch[0] * 1, batch[1])["loss"].backward()
    assert batch[0].grad.any()
    torch.save(loss.variables(), saved := io.BytesIO())
    loss.restore(torch.load(io.BytesIO(saved.getvalue()), weights_only=True), batch[0].device)


def test_options_and_a_miner_reach_it(batch):
    recipe = Recipe(
        loss=f"{PML}.losses:TripletMarginLoss",
        loss_options={"margin": 0.3},
        miner=f"{PML}.miners:TripletMarginMiner",
        miner_options={"type_of_triplets": "hard"},
    )
    mined = miners.TripletMarginMiner(type_of_triplets="hard")(*batch)
    theirs = losses.TripletMarginLoss(margin=0.3)
    assert build_loss(recipe, 4, 8)(*batch)["loss"] == theirs(*batch, mined) != theirs(*batch)


@pytest.fixture
def own(monkeypatch):
    def build(code, **options):
        monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(loss=code))
        return build_loss(Recipe(loss="mine:loss", loss_options=options), 4, 8)

    return build


def test_a_function_may_be_the_loss_or_build_it(own, batch):
    plain = own(lambda embeddings, labels, power: embeddings.abs().pow(power).mean(), power=2)
    assert plain(*batch)["loss"] == batch[0].square().mean()
    built = own(lambda embedding_size: losses.CrossBatchMemory(losses.NTXentLoss(), embedding_size))
    assert built(*batch)["loss"] > 0
    assert next(own(losses.ProxyAnchorLoss).parameters()).shape == (4, 8)


@pytest.mark.parametrize(
    ("code", "options", "message"),
    [
        (losses.TripletMarginLoss, {"margn": 1}, "can't be built from"),
        (lambda embeddings, labels: 0, {"power": 2}, "can't be built from"),
        (lambda embeddings, labels: embeddings, {}, "must return one number"),
        (lambda embeddings, labels: embeddings.sum().item(), {}, "must return one number"),
        (lambda embeddings: embeddings.sum(), {}, "is called with embeddings and labels"),
        (lambda e, labels: {"loss": e.sum(), "rows": e}, {}, "'rows', which is not one number"),
        (lambda e, labels: {"loss": e.sum(), "epoch": 1}, {}, "'epoch', which is a column"),
        (lambda e, labels: torch.nn.Linear(8, 1)(e).sum(), {}, "the optimiser can't reach"),
        (lambda e, labels: e.sum() * next(STEPS), {}, "keeps an iterator"),
    ],
)
def test_a_mistake_is_named(own, batch, code, options, message):
    with pytest.raises(AuricleError, match=message):
        own(code, **options)(*batch)
