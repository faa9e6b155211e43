"""How the ViTs start and train, against their authors' code."""

import pytest
import torch

from auricle.errors import AuricleError
from auricle.models import build_model
from auricle.training.token_masking import masking_tokens


@pytest.mark.parametrize("patch", [16, 28, 56])
def test_the_patch_projection_starts_alike_for_every_patch_size(patch):
    projection = build_model(f"vit_t_p{patch}_s{patch}").backbone[0].projection
    assert projection.weight.std().item() == pytest.approx(0.02, rel=0.02)
    assert not projection.bias.any()


@pytest.mark.parametrize(("name", "kept"), [("vit_t_p28_s14", 44), ("vit_t_p56_s56", 3)])
def test_masked_tokens_skip_the_blocks_in_training_only(name, kept):
    torch.manual_seed(0)
    vit, images, seen = build_model(name), torch.randn(6, 3, 112, 112), {}
    names, unmasked = set(vit.state_dict()), vit.eval()(images)
    vit.backbone[1].register_forward_pre_hook(lambda _, given: seen.update(first=given[0]))
    vit.backbone[-1].register_forward_hook(lambda _, __, made: seen.update(last=made))
    vit.neck.register_forward_pre_hook(lambda _, given: seen.update(head=given[0]))
    with masking_tokens(vit, 0.1):
        assert torch.equal(vit(images), unmasked)
        vit.train()(images).square().sum().backward()
        is_masked = (seen["head"] == vit.masking.token).all(2)
        assert vit.masking.token.grad.any()
    assert (~is_masked).sum(1).tolist() == [kept] * 6
    assert len(is_masked.unique(dim=0)) > 1, "each image has its own draw"
    # Each token comes back to the place of its patch.
    places = torch.cdist(seen["first"], vit.backbone[0](images)).argmin(2)
    assert torch.equal(seen["head"][torch.arange(6)[:, None], places], seen["last"])
    assert set(vit.state_dict()) == names


def test_another_network_has_no_tokens_to_mask():
    with (
        pytest.raises(AuricleError, match="ViTs"),
        masking_tokens(build_model("timm:test_resnet"), 0.1),
    ):
        pass


@pytest.mark.parametrize("statistics", [True, False])
def test_feature_extraction_freezes_the_statistics_only_if_asked(statistics):
    vgg = build_model("vgg11", 3, (16, 16))
    vgg.freeze_backbone(statistics)
    vgg.train()(torch.randn(4, 3, 16, 16)).sum().backward()
    assert vgg.backbone[1].running_mean.any() != statistics
    assert all(parameter.grad is None for parameter in vgg.backbone.parameters())
    assert not vgg.eval().backbone[1].training
