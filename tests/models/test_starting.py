import pytest
import torch

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.models.projected import Projected
from auricle.models.refined import Refined
from auricle.models.saving import load_model, save_model
from auricle.models.starting import exported_network

RESNET = "timm:test_resnet"


@pytest.fixture
def export(tmp_path):
    def write(name, wrap=lambda network: network, options=None, number=0):
        network = wrap(build_model(name, 0, (64, 64), None, options)).eval()
        save_model(tmp_path / f"networks/{number}", network, name, [], stretched_for(network))
        return network

    return write


@pytest.mark.parametrize("name", [RESNET, "timm:test_vit", "vgg11"])
def test_another_canvas_keeps_the_weights(export, tmp_path, name):
    old = export(name, lambda network: Projected(network, 8)).state_dict()
    network, preprocessing = exported_network(name, Recipe(canvas=(96, 128)), 0, tmp_path)
    assert (preprocessing.canvas, preprocessing.fit) == ((96, 128), "stretch")
    assert network(torch.zeros(2, 3, 128, 96)).shape == (2, 8)
    changed = [
        key for key, tensor in network.state_dict().items() if tensor.shape != old[key].shape
    ]
    assert changed == (["backbone.backbone.pos_embed"] if "vit" in name else [])
    assert all(
        torch.equal(p, old[key]) for key, p in network.named_parameters() if key not in changed
    )


def test_options_travel_with_a_saved_model(export, tmp_path):
    saved = export(RESNET, lambda network: Refined(network, True), {"global_pool": "catavgmax"})
    images = torch.rand(2, 3, 64, 64)
    assert saved.num_features == 2 * build_model(RESNET).num_features
    torch.testing.assert_close(load_model(tmp_path / "networks/0")[0](images), saved(images))


def test_options_reach_a_users_builder():
    options = {"num_classes": 7}
    assert build_model("torchvision.models:resnet18", 0, (32, 32), None, options).num_features == 7


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (RESNET, {"no_such": 1}, "can't take these `model_options`"),
        (RESNET, {"checkpoint_path": "x.pkl"}, "auricle sets timm's `checkpoint_path`"),
        ("vgg11", {"width": 1}, "vgg11 is neither"),
        ("torch.nn:Tanh", {"width": 1}, "width"),
    ],
)
def test_an_option_is_used_or_refused(name, options, message):
    with pytest.raises(AuricleError, match=message):
        build_model(name, 0, (64, 64), None, options)


@pytest.mark.parametrize(
    ("name", "recipe", "message"),
    [
        ("vgg11", {}, "an export of timm:test_resnet"),
        (RESNET, {"projection": 4}, "projection of width 8"),
        (RESNET, {"model_options": {"global_pool": "catavgmax"}}, "`model_options` that it had"),
    ],
)
def test_a_start_that_doesnt_fit_is_refused(export, tmp_path, name, recipe, message):
    export(RESNET, lambda network: Projected(network, 8))
    with pytest.raises(AuricleError, match=message):
        exported_network(name, Recipe(**recipe), 0, tmp_path)


def test_an_ensemble_is_no_start(export, tmp_path):
    export(RESNET), export(RESNET, number=1)
    with pytest.raises(AuricleError, match="ensemble"):
        exported_network(RESNET, Recipe(), 0, tmp_path)
