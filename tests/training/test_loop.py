import errno
import io
import math
import tracemalloc
from itertools import count
from unittest.mock import Mock

import pytest
import torch
from torch import nn

from auricle.config.recipes import Optimization
from auricle.errors import AuricleError
from auricle.training.checkpoint import Checkpoint
from auricle.training.loop import epoch_batches, train
from auricle.training.step import learning_rate

SETTINGS = Optimization(epochs=4, batch_size=8, learning_rate=0.05, schedule="cosine")


class Killed(Exception):
    pass


def fit(settings=SETTINGS, seed=0, checkpoint=None, dies_after=None):
    """Returns the weights, the curve, and how many steps were taken."""
    torch.manual_seed(0)
    inputs = torch.randn(33, 4)
    model = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(0.2), nn.Linear(8, 1))
    steps = []

    def objective(batch):
        if len(steps) == dies_after:
            raise Killed
        steps.append(batch)
        return {"loss": (model(inputs[batch])[:, 0] - inputs[batch].sum(1)).square().mean()}

    curve = train(model, objective, len(inputs), settings, seed=seed, checkpoint=checkpoint)
    weights = torch.cat([tensor.flatten() for tensor in model.state_dict().values()])
    return weights, curve.drop(columns="seconds"), len(steps)


def test_it_learns_and_the_seed_decides():
    weights, curve, _ = fit()
    assert curve["epoch"].tolist() == [1, 2, 3, 4]
    assert curve["loss"].iloc[-1] < curve["loss"].iloc[0] * 0.8
    assert torch.equal(weights, fit()[0])
    assert not torch.equal(weights, fit(seed=1)[0])


@pytest.mark.parametrize("optimizer", ["sgd", "adamw"])
@pytest.mark.parametrize("step", [4, 6])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, optimizer, step):
    settings = SETTINGS.model_copy(update={"optimizer": optimizer})
    checkpoint = Checkpoint(tmp_path / "state.pt", "mine", every_seconds=0)
    with pytest.raises(Killed):
        fit(settings, checkpoint=checkpoint, dies_after=step)
    weights, curve, steps = fit(settings, checkpoint=checkpoint)
    unbroken_weights, unbroken_curve, all_steps = fit(settings)
    assert steps == all_steps - step
    assert torch.equal(weights, unbroken_weights)
    assert curve.equals(unbroken_curve)


def test_a_checkpoint_of_other_data_or_a_damaged_one_is_not_resumed(tmp_path, caplog):
    checkpoint = Checkpoint(tmp_path / "state.pt", "mine", every_seconds=0)
    fit(checkpoint=checkpoint.of_data("old"))
    assert fit(checkpoint=checkpoint.of_data("new"))[2] == 16
    checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:100])
    assert fit(checkpoint=checkpoint.of_data("new"))[2] == 16
    assert "other settings or data" in caplog.text
    assert "damaged" in caplog.text


def test_a_checkpoint_that_cannot_be_read_just_now_is_not_given_up(tmp_path, monkeypatch):
    checkpoint = Checkpoint(tmp_path / "state.pt", "mine", every_seconds=0)
    fit(checkpoint=checkpoint)
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.open", Mock(side_effect=OSError(errno.ESTALE, "Stale")))
        with pytest.raises(OSError, match="Stale"):
            fit(checkpoint=checkpoint)
    assert fit(checkpoint=checkpoint)[2] == 0


def test_a_node_that_cannot_compile_says_so_and_trains_all_the_same(monkeypatch, caplog):
    expected = fit()[0]
    monkeypatch.setattr("auricle.training.loop.pays_to_compile", lambda *_: True)
    monkeypatch.setattr(torch, "compile", Mock(side_effect=RuntimeError("no Python.h")))
    assert torch.equal(fit()[0], expected)
    assert "no Python.h" in caplog.text


@pytest.mark.parametrize("fails_in", ["forward", "backward"])
@pytest.mark.parametrize("step", [0, 3])
def test_a_compiler_that_fails_at_some_step_costs_no_result(monkeypatch, caplog, fails_in, step):
    """PyTorch compiles each pass when it is first used, and again for another batch size."""
    calls = count()

    def fail(*_):
        raise RuntimeError("Triton found no compiler")

    def lazily(forward):
        def compiled(inputs):
            is_due = next(calls) == step
            outputs = fail() if is_due and fails_in == "forward" else forward(inputs)
            if is_due:
                outputs.register_hook(fail)
            return outputs

        return compiled

    expected = fit()[1]
    monkeypatch.setattr("auricle.training.loop.pays_to_compile", lambda *_: True)
    monkeypatch.setattr(torch, "compile", lazily)
    assert fit()[1].equals(expected)
    assert "Triton found no compiler" in caplog.text
    assert next(calls) == step + 1


def test_a_trained_network_is_no_longer_compiled(monkeypatch):
    model, compiled = nn.Linear(1, 1), Mock(return_value=torch.ones(1, requires_grad=True))
    monkeypatch.setattr("auricle.training.loop.pays_to_compile", lambda *_: True)
    monkeypatch.setattr(torch, "compile", lambda _: compiled)
    train(model, lambda _: {"loss": model(torch.ones(1)).sum()}, 8, SETTINGS, seed=0)
    model(torch.ones(1))
    assert compiled.call_count == SETTINGS.epochs


@pytest.mark.parametrize(("samples", "sizes"), [(16, [4] * 4), (13, [4, 4, 3, 2]), (11, [4, 4, 3])])
def test_accumulated_batches_take_the_step_of_one_large_batch(samples, sizes):
    def trained(**settings):
        torch.manual_seed(0)
        inputs, model, seen = torch.randn(samples, 4), nn.Linear(4, 1), []

        def objective(batch):
            seen.append(len(batch))
            return {"loss": (model(inputs[batch]) - 1).square().mean()}

        recipe = Optimization(epochs=1, learning_rate=0.1, clip_norm=1, **settings)
        loss = train(model, objective, samples, recipe, seed=0)["loss"][0]
        return model.weight, loss, seen

    weights, loss, seen = trained(batch_size=4, accumulate=2)
    whole_weights, whole_loss, _ = trained(batch_size=8)
    assert seen == sizes
    assert torch.allclose(weights, whole_weights, atol=1e-6)
    assert loss == pytest.approx(whole_loss)


def test_a_disk_that_fills_while_torch_writes_is_called_full(tmp_path, monkeypatch):
    class Filling(io.BytesIO):
        def write(self, data):
            if self.tell() > 2000:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr("pathlib.Path.open", lambda *_: Filling())
    with pytest.raises(OSError, match="No space"):
        Checkpoint(tmp_path / "state.pt", "mine").save({"a": torch.ones(999), "b": torch.ones(999)})


def test_a_checkpoint_is_never_held_in_memory_as_a_file(tmp_path):
    checkpoint, weights = Checkpoint(tmp_path / "state.pt", "mine"), torch.ones(2**24)
    checkpoint.save({"weights": weights[:1].clone()})
    tracemalloc.start()  # it sees Python's buffers, and not tensors
    checkpoint.save({"weights": weights})
    assert torch.equal(checkpoint.load()["weights"], weights)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < weights.nbytes / 2


def test_a_nan_loss_stops_the_job_and_is_not_saved(tmp_path):
    checkpoint = Checkpoint(tmp_path / "state.pt", "mine", every_seconds=0)
    with pytest.raises(AuricleError, match=r"turned NaN.*Lower `learning_rate`"):
        fit(SETTINGS.model_copy(update={"learning_rate": 1e12}), checkpoint=checkpoint)
    assert all(map(math.isfinite, checkpoint.load()["progress"]["sums"].values()))


@pytest.mark.parametrize(
    ("samples", "drop_last", "sizes"),
    [(17, False, [8, 8]), (18, False, [8, 8, 2]), (23, True, [8, 8])],
)
def test_last_batches(samples, drop_last, sizes):
    batches = epoch_batches(samples, Optimization(batch_size=8, drop_last=drop_last), 0, 0)
    assert [len(batch) for batch in batches] == sizes
    assert len(torch.cat(batches).unique()) == sum(sizes)


@pytest.mark.parametrize(
    ("schedule", "theirs"),
    [
        ("step", lambda optimizer: torch.optim.lr_scheduler.StepLR(optimizer, 6, 1 / 5)),
        ("linear", lambda optimizer: torch.optim.lr_scheduler.PolynomialLR(optimizer, 18)),
        ("cosine", lambda optimizer: torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 18)),
    ],
)
def test_schedules_match_pytorchs(schedule, theirs):
    settings = Optimization(epochs=6, schedule=schedule, step_epochs=2, step_divisor=5)
    scheduler = theirs(optimizer := torch.optim.SGD([nn.Parameter(torch.zeros(1))], 0.01))
    for step in range(18):
        assert learning_rate(settings, step, 3) == pytest.approx(scheduler.get_last_lr()[0])
        optimizer.step()
        scheduler.step()


def test_the_warm_up_rises_by_the_step():
    settings = Optimization(epochs=3, warmup_epochs=1, schedule="linear", learning_rate=1)
    assert [learning_rate(settings, step, 2) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]


def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, monkeypatch):
    checkpoint, saves = Checkpoint(tmp_path / "state.pt", "mine", every_seconds=0), count()

    def fsync(_):
        if next(saves) == 5:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        fit(checkpoint=checkpoint)
    assert list(tmp_path.iterdir()) == [checkpoint.path]
    weights, _, steps = fit(checkpoint=checkpoint)
    assert steps == 16 - 5
    assert torch.equal(weights, fit()[0])
