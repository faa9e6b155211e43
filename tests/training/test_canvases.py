import pytest
import torch

from auricle.config.recipes import Augmentation, CosFace
from auricle.models import build_model
from auricle.models.cosface import CosFaceLoss
from auricle.models.preprocessing import stretched_for
from auricle.training import canvases
from auricle.training.inputs import as_input


@pytest.mark.parametrize(("limit", "place"), [(2**30, "in memory"), (0, "in a mapped file")])
def test_batches_are_the_same_wherever_the_set_lies(
    noise, cpu, tmp_path, monkeypatch, caplog, limit, place
):
    monkeypatch.setattr(canvases, "MOST_IN_MEMORY", limit)
    monkeypatch.setattr(canvases, "_AT_ONCE", 3)
    caplog.set_level("INFO")
    pictures, batch = [noise(9 + n, 7) for n in range(8)], torch.tensor([7, 0, 3])
    preprocessing = stretched_for(build_model("timm:test_resnet", 0, (16, 24)))
    kept = canvases.Canvases(pictures, preprocessing, cpu, tmp_path)
    assert torch.equal(kept[batch], preprocessing.place(pictures)[batch])
    assert place in caplog.text
    assert not list(tmp_path.iterdir())


def test_a_step_reads_nothing_back_from_its_device():
    """The meta device holds no values, so whatever would wait for a GPU fails on it."""
    meta = torch.device("meta")
    network = build_model("vit_t_p56_s56").on(meta)
    loss = CosFaceLoss(20, network.num_features, CosFace()).to(meta)
    batch = torch.zeros(4, 3, 112, 112, dtype=torch.uint8)
    inputs = as_input(batch, stretched_for(network), meta, Augmentation())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "autocast", lambda *_, **__: torch.enable_grad())
        loss(network(inputs), torch.arange(4))["loss"].backward()
    assert loss.centres.grad.is_meta
