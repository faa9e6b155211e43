from copy import deepcopy
from functools import partial
from unittest.mock import Mock

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from auricle.models import build_model
from auricle.models.linear import Linear, linear, with_fast_linears


@pytest.fixture
def convolutions(monkeypatch):
    """Counts them, as if on one of AMD's processors."""
    monkeypatch.setattr("auricle.models.linear.is_amd_with_avx512", lambda: True)
    monkeypatch.setattr(F, "conv2d", counted := Mock(wraps=F.conv2d))
    torch.manual_seed(0)
    return counted


@pytest.mark.parametrize("rows", [(130,), (5, 49), (2, 9, 9)])
@pytest.mark.parametrize("bias", [True, False])
def test_values_and_gradients_are_those_of_a_linear_layer(convolutions, rows, bias):
    theirs = nn.Linear(300, 500, bias)
    ours = with_fast_linears(deepcopy(theirs))
    inputs = torch.randn(300, *rows).movedim(0, -1).requires_grad_()
    answers = [layer(inputs) for layer in (ours, theirs)]
    gradients = [
        torch.autograd.grad(answer.square().mean(), [inputs, *layer.parameters()])
        for answer, layer in zip(answers, (ours, theirs), strict=True)
    ]
    assert convolutions.call_count == 1
    assert answers[0].is_contiguous()
    torch.testing.assert_close(*answers)
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-8)


def test_small_products_and_other_formats_stay_products(convolutions):
    inputs, weight = torch.randn(256, 300), torch.randn(500, 300)
    linear(inputs[:100], weight.repeat(4, 1))
    linear(inputs, weight[:8])
    linear(inputs.double(), weight.double())
    with torch.autocast("cpu"):
        linear(inputs, weight)
    convolutions.assert_not_called()


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("threads", [1, 2])
def test_the_convolution_is_onednns(convolutions, threads, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(threads)
    with torch.profiler.profile() as profile:
        linear(torch.randn(256, 300), torch.randn(500, 300))
    assert "aten::mkldnn_convolution" in {event.key for event in profile.key_averages()}


def test_it_takes_what_a_linear_layer_takes(convolutions):
    layer, inputs = with_fast_linears(nn.Linear(300, 500)), torch.randn(256, 300)
    expected = F.linear(inputs, layer.weight, layer.bias)
    ragged = torch.nested.as_nested_tensor([inputs, inputs[:9]], layout=torch.jagged)
    compiled = torch.compile(layer, fullgraph=True, backend="eager")
    for answer in (
        layer(input=inputs),
        layer(inputs.to_sparse()),
        layer(ragged)[0],
        compiled(inputs),
    ):
        torch.testing.assert_close(answer, expected)


def test_a_network_keeps_its_embeddings_and_its_weights_names(convolutions, cpu):
    plain = build_model("vit_t_p56_s28").eval()
    fast, images = deepcopy(plain).on(cpu), torch.randn(16, 3, 112, 112)
    assert isinstance(fast.backbone[1].mlp.fc1, Linear)
    assert list(fast.state_dict()) == list(plain.state_dict())
    torch.testing.assert_close(fast(images), plain(images), rtol=1e-3, atol=1e-4)


def test_a_users_own_kind_of_linear_layer_is_left_alone(convolutions):
    class Doubling(nn.Linear):
        def forward(self, inputs):
            return 2 * super().forward(inputs)

    assert type(with_fast_linears(Doubling(2, 2))) is Doubling
