"""The pretend device refuses what CUDA refuses, or the tests that use it would prove nothing."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from auricle.config.recipes import Recipe
from auricle.studies.embedding import fit_embedder

from .pretend_cuda import pretend_cuda

FAULTS = {
    "sum": lambda there, here: there + here,
    "join": lambda there, here: torch.cat([there, here]),
    "keyword": lambda there, here: torch.add(there, other=here),
    "layer left behind": lambda there, here: nn.Linear(3, 3)(there),
    "input left behind": lambda there, here: nn.Linear(3, 3).cuda()(here),
    "numpy": lambda there, here: (there * 2)[:1].numpy(),
    "index": lambda there, here: here[there.long()],
    "assignment": lambda there, here: there.__setitem__(here > 0, here),
    "total on the CPU": lambda there, here: here.sum().add_(there.sum()),
    "generator": lambda there, here: there.normal_(generator=torch.Generator()),
    "pinning": lambda there, here: there.pin_memory(),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_device_mismatch_is_caught(gpu, fault):
    with pytest.raises((RuntimeError, TypeError), match=r"device|pinned"):
        FAULTS[fault](torch.ones(3, device=gpu.device), torch.ones(3))


def test_what_cuda_allows_is_allowed(gpu):
    there, here = torch.ones(3, device=gpu.device), torch.arange(3)
    assert (there * torch.tensor(2.0)).is_cuda
    assert there[here].is_cuda
    assert there.copy_(here).cpu().numpy().tolist() == [0, 1, 2]
    assert here.to(there).is_cuda
    assert here.view_as(there).is_cpu
    assert (there.device, here.device) == (gpu.device, torch.device("cpu"))


def test_gradients_lie_with_their_parameters(gpu):
    layer = nn.Linear(3, 1).to(gpu.device)
    layer(torch.ones(3, device=gpu.device)).backward()
    assert layer.weight.grad.is_cuda
    assert layer.weight.grad.tolist() == [[1, 1, 1]]


def test_autocast_follows_cudas_lists_and_overflows(gpu):
    there, here = torch.full((2, 2), 300.0, device=gpu.device), torch.ones(2, 2)
    with torch.autocast("cuda"), torch.autocast("cpu", enabled=False):
        product = there @ there
        assert product.dtype == torch.float16
        assert product.isinf().all()
        assert F.layer_norm(there.half(), [2]).dtype == (here @ here).dtype == torch.float32


def test_work_that_stays_on_the_cpu_is_noticed(gpu):
    with pytest.raises(AssertionError, match="No layer ran"), gpu.computing():
        nn.Linear(3, 3)(torch.ones(3))


def test_a_fault_planted_in_training_is_caught(gpu, ears, tmp_path, monkeypatch):
    monkeypatch.setattr("auricle.models.preprocessing.constant", lambda at, _: torch.tensor(at))
    given = {"model": "timm:test_resnet", "recipe": Recipe(canvas=(32, 32), epochs=1), "seed": 0}
    with pytest.raises(RuntimeError, match="same device"):
        fit_embedder(ears, ears.manifest, tmp_path, device=gpu.device, **given)


def test_it_is_undone_even_after_a_failure():
    before = dict(vars(torch.cuda))
    with pytest.raises(TypeError), pretend_cuda() as gpu:
        (left_over := torch.ones(1, device=gpu.device)).numpy()
    assert vars(torch.cuda) == before
    assert left_over.is_cpu
    assert not torch.overrides.has_torch_function([left_over])
