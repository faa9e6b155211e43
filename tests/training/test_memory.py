import pytest

from auricle.config.recipes import Recipe
from auricle.plan.workload import network_size
from auricle.training.memory import training_bytes


@pytest.mark.parametrize("model", ["vgg11", "vit_t_p28_s14"])
def test_the_estimate_has_a_margin_over_what_the_networks_shape_needs(model):
    size = network_size(model, None)
    needed = 4 * (128 * size.activations + 4 * size.parameters)
    assert needed < training_bytes(model, Recipe(batch_size=128, optimizer="adamw")) < 4 * needed


@pytest.mark.parametrize("model", ["timm:test_resnet", "lbp"])
def test_any_small_network_needs_little(model):
    assert training_bytes(model, Recipe(canvas=(32, 32))) < 2**30
