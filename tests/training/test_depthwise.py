import pytest
import torch
from torch import nn

from auricle.training.depthwise import fast_depthwise


def gradients(network, images):
    network.zero_grad()
    images = images.clone().requires_grad_()
    network(images).square().sum().backward()
    return [images.grad, *(each.grad for each in network.parameters())]


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (12, 8), (40, 30)])
@pytest.mark.parametrize(
    "options",
    [
        {"kernel_size": 7, "padding": 3},
        {"kernel_size": (3, 5), "padding": (1, 2), "bias": False},
        {"kernel_size": 3, "padding": 1, "stride": 2},
        {"kernel_size": 4, "padding": 2},
    ],
)
def test_gradients_are_pytorchs(size, options):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv2d(4, 4, groups=4, **options), nn.ReLU(inplace=True)).double()
    images = torch.randn(3, 4, *size, dtype=torch.double)
    with fast_depthwise(network):
        found = gradients(network, images)
    assert type(network[0]) is nn.Conv2d
    torch.testing.assert_close(found, gradients(network, images))
