import numpy as np
import pytest
import torch
import torchvision
from safetensors.torch import load_file, save_file

import auricle
from auricle.errors import AuricleError
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import save_model
from auricle.studies.gradcam import heat_maps

VIT_SETTINGS = ["p16_s8", "p16_s16", "p28_s14", "p28_s28", "p56_s28", "p56_s56"]
VIT_PARAMETERS = {
    "t": [20_916_736, 13_021_696, 13_427_200, 11_256_064, 12_601_856, 12_272_896],
    "s": [82_857_984, 51_339_264, 52_150_272, 43_482_624, 45_256_704, 43_943_424],
    "b": [120_668_160, 89_149_440, 89_960_448, 81_292_800, 83_066_880, 81_753_600],
    "l": [270_851_584, 199_980_544, 201_197_056, 181_707_520, 182_992_384, 180_039_424],
}


@pytest.mark.parametrize(
    ("name", "classes", "published"),
    [
        ("vgg11", 100, 39_843_684),
        ("vgg13", 100, 40_028_580),
        ("vgg16", 100, 45_340_836),
        ("vgg19", 100, 50_653_092),
        ("iresnet100", 0, 65_156_160),
        *(
            (f"vit_{size}_{setting}", 0, count)
            for size, counts in VIT_PARAMETERS.items()
            for setting, count in zip(VIT_SETTINGS, counts, strict=True)
        ),
    ],
)
def test_parameter_counts_are_the_published_ones(name, classes, published):
    with torch.device("meta"):
        model = auricle.create_model(name, classes)
    assert sum(parameter.numel() for parameter in model.parameters()) == published


def test_vggs_maps_have_the_sizes_of_table_1():
    with torch.device("meta"):
        model = auricle.create_model("vgg13")
        maps = model.feature_maps(torch.zeros(1, *model.input_size))
    assert [tuple(m.shape[2:]) for m in maps] == [(190, 133), (95, 66), (47, 33), (23, 16), (11, 8)]


@pytest.mark.parametrize("name", ["vgg11", "vgg16"])
def test_a_vgg_trains_exactly_as_its_layers_in_their_order_would(name):
    torch.manual_seed(0)
    ours, images = build_model(name, 3, (19, 33)).backbone.train(), torch.randn(3, 3, 33, 19)

    def outputs_and_gradients(layers):
        outputs = layers(images)
        return [outputs, *torch.autograd.grad(outputs.cos().sum(), list(layers.parameters()))]

    plain = outputs_and_gradients(torch.nn.Sequential(*ours))
    torch.testing.assert_close(outputs_and_gradients(ours), plain, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("name", "canvas"),
    [
        ("vgg11", (32, 48)),
        ("vit_t_p56_s28", None),
        ("iresnet18", (24, 40)),
        ("dinov2_small", (30, 45)),
        ("timm:test_resnet", (48, 64)),
        ("timm:test_efficientnet", (48, 64)),
        ("timm:test_vit", (48, 80)),
        ("timm:test_mambaout", (64, 96)),
    ],
)
def test_every_family_offers_the_same_methods(name, canvas):
    torch.manual_seed(0)
    model = build_model(name, 3, canvas).eval()
    images = torch.randn(2, *model.input_size)
    assert model(images).shape == (2, 3)
    assert model.embed(images).shape == (2, model.num_features)
    assert all(m.ndim == 4 and m.shape[2] >= m.shape[3] for m in model.feature_maps(images))
    model.freeze_backbone()
    heat = heat_maps(model, images.repeat(2, 1, 1, 1), np.array([0, 1, 2, 0]))
    assert heat.shape == (4, *model.input_size[1:])
    assert heat.max() > 0.5


def test_without_classes_a_model_gives_embeddings():
    model = auricle.create_model("vit_t_p56_s56").eval()
    assert model(torch.zeros(1, *model.input_size)).shape == (1, 512)


@pytest.mark.parametrize("name", ["vit_t_p28_s14", "vit_t_p28_s28"])
def test_a_vits_tokens_are_those_of_the_papers_convolution(name):
    tokens, images = build_model(name, canvas=(56, 84)).backbone[0], torch.randn(2, 3, 84, 56)
    convolved = tokens.projection(images).flatten(2).mT + tokens.positions
    assert torch.allclose(tokens(images), convolved, atol=1e-4)


def test_torchvisions_weights_give_torchvisions_features(tmp_path):
    reference = torchvision.models.vgg.make_layers(torchvision.models.vgg.cfgs["A"], True).eval()
    tensors = {f"features.{key}": value for key, value in reference.state_dict().items()}
    torch.save(tensors | {"classifier.0.bias": torch.zeros(4096)}, tmp_path / "vgg11_bn.pth")
    images = torch.randn(1, 3, 32, 32)
    ours = build_model("vgg11", weights=tmp_path).eval().backbone(images)
    assert torch.allclose(ours, reference[:-1](images))
    with pytest.raises(AuricleError, match="don't fit the model"):
        build_model("vgg13", weights=tmp_path)


def test_weights_of_another_timm_model_are_refused(small_weights):
    with pytest.raises(AuricleError, match="don't fit the model"):
        build_model("timm:test_efficientnet", weights=small_weights)


def test_a_canvas_that_a_timm_model_cannot_take_is_explained():
    with pytest.raises(AuricleError, match=r"can't take a canvas of \(50, 70\).*patch size"):
        build_model("timm:test_vit", canvas=(50, 70))


def test_pretrained_resnet_equals_timms(hub):
    import timm

    hub("timm/resnet18.a1_in1k")
    images = torch.randn(1, 3, 64, 64)
    theirs = timm.create_model("resnet18", pretrained=True, num_classes=0).eval()
    ours = auricle.create_model("timm:resnet18", pretrained=True).eval()
    assert torch.allclose(ours(images), theirs(images))


def test_pretrained_dinov2_equals_transformers(hub):
    from transformers import AutoModel

    folder, images = hub("facebook/dinov2-small"), torch.randn(1, 3, 42, 28)
    theirs = AutoModel.from_pretrained(folder)(images).last_hidden_state[0]
    ours = build_model("dinov2_small", canvas=(28, 42), weights=folder).eval()
    assert torch.allclose(ours(images)[0, :384], theirs[0], atol=1e-4)
    assert torch.allclose(ours.feature_maps(images)[-1][0, :, 2, 0], theirs[5], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "message"),
    [("vgg12", "Did you mean 'vgg1"), ("timm:resnet_18", "Did you mean 'resnet18'")],
)
def test_an_unknown_name_suggests_the_nearest(name, message):
    with pytest.raises(AuricleError, match=message):
        auricle.create_model(name)


@pytest.mark.parametrize("name", ["levit_128s", "xcit_nano_12_p16_224", "mvitv2_tiny", "nest_tiny"])
def test_a_canvas_is_refused_plainly_however_timm_fails_on_it(name):
    with (
        torch.device("meta"),
        pytest.raises(AuricleError, match="leave it out for its own 224×224"),
    ):
        build_model(f"timm:{name}", canvas=(98, 140))


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("test_vit", (6, 4)),
        ("test_convnext", (3, 2)),
        ("xcit_nano_12_p16_224", (6, 4)),
        ("pit_ti_distilled_224", (3, 2)),
        ("coat_lite_tiny", (3, 2)),
        ("swin_tiny_patch4_window7_224", (3, 2)),
    ],
)
def test_grad_cam_reads_a_timm_model_where_it_keeps_the_images_places(name, grid):
    torch.manual_seed(0)
    model, outputs = build_model(f"timm:{name}", 2, (64, 96)).eval(), []
    images = torch.randn(2, 3, 96, 64)
    assert heat_maps(model, images, np.arange(2)).std((1, 2)).max() > 0.1
    model.cam_layer().register_forward_hook(lambda _layer, _input, output: outputs.append(output))
    (gradient,) = torch.autograd.grad(model(images)[0, 0], outputs)
    assert model.as_map(gradient).shape[2:] == grid
    assert model.as_map(gradient)[0].abs().sum(0).all()


def test_saved_weights_can_be_read_by_whoever_can_read_their_card(tmp_path):
    model = build_model("timm:test_resnet")
    save_model(tmp_path, model, "timm:test_resnet", [], stretched_for(model))
    assert len({file.stat().st_mode for file in tmp_path.iterdir()}) == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda tensors: {"junk": torch.zeros(3)}, "more are missing"),
        (lambda tensors: {f"module.x.{k}": v for k, v in tensors.items()}, "more are missing"),
        (lambda tensors: {k: v for k, v in tensors.items() if k != "bn1.bias"}, "bn1.bias and 0"),
        (lambda tensors: tensors | {"layer1.7.conv1.weight": torch.zeros(3)}, "a larger network"),
        (lambda tensors: tensors | {"bn1.bias": torch.zeros(3)}, "bn1.bias"),
    ],
)
def test_weights_fill_every_tensor_or_are_refused(small_weights, tmp_path, spoil, message):
    save_file(spoil(load_file(small_weights / "weights.safetensors")), tmp_path / "a.safetensors")
    with pytest.raises(AuricleError, match=f"don't fit the model.*{message}"):
        build_model("timm:test_resnet", weights=tmp_path)


def test_only_the_classifier_may_be_left_out(tmp_path):
    tensors = build_model("iresnet18", 0, (16, 16)).state_dict()
    save_file(tensors | {"fc.weight": torch.zeros(3)}, tmp_path / "a.safetensors")
    loaded = build_model("iresnet18", 5, (16, 16), tmp_path).state_dict()
    assert all(torch.equal(loaded[key], tensor) for key, tensor in tensors.items())
    save_file(tensors, tmp_path / "b.safetensors")
    with pytest.raises(AuricleError, match=r"both a\.safetensors and b\.safetensors"):
        build_model("iresnet18", 5, (16, 16), tmp_path)
