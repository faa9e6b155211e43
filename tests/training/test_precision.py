import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

from auricle.config.recipes import Augmentation, CosFace, Optimization
from auricle.losses.cosface import CosFaceLoss
from auricle.models import build_model
from auricle.training.augmentation import augment, draw_warps, warp_boxes
from auricle.training.loop import train
from auricle.training.precision import attention_for, computing_in, inference_format, number_format


def test_the_format_suits_the_hardware(cpu, monkeypatch, caplog):
    caplog.set_level("DEBUG", "auricle")
    monkeypatch.setattr("auricle.training.precision.has_fast_bfloat16", lambda: False)
    assert number_format(True, torch.device("cuda")) == torch.float16
    assert number_format(True, cpu) == torch.float32
    assert "no bfloat16" in caplog.text


def test_a_vit_learns_in_bfloat16_as_in_single_precision(bfloat16, cpu):
    def losses(mixed_precision):
        torch.manual_seed(0)
        network, loss = build_model("vit_t_p28_s28", 0, (56, 56)), CosFaceLoss(4, 512, CosFace())
        images, labels, formats = torch.randn(16, 3, 56, 56), torch.arange(16) % 4, set()
        network.backbone[1].mlp.register_forward_hook(lambda *call: formats.add(call[2].dtype))
        settings = Optimization(
            epochs=4,
            batch_size=16,
            optimizer="adamw",
            learning_rate=1e-5,
            mixed_precision=mixed_precision,
        )

        def objective(batch):
            return loss(network(images[batch]), labels[batch])

        curve = train(network.on(cpu), objective, 16, settings, seed=0, loss=loss)
        assert {weights.dtype for weights in network.parameters()} == {torch.float32}
        return curve["loss"].tolist(), formats

    (single, wide), (mixed, narrow) = losses(False), losses(True)
    assert (wide, narrow) == ({torch.float32}, {torch.bfloat16})
    assert mixed[-1] < 0.9 * mixed[0]
    assert mixed == pytest.approx(single, rel=0.02)


def test_layer_norm_gets_its_true_gradient(cpu, bfloat16):
    def gradient(kind):
        torch.manual_seed(0)
        network = nn.Sequential(nn.Linear(16, 16), nn.LayerNorm(16))
        with computing_in(kind, cpu):
            outputs = network(torch.randn(20_000, 16))
        outputs.float().square().mean().backward()
        return network[1].weight.grad

    torch.testing.assert_close(gradient(torch.bfloat16), gradient(torch.float32), rtol=0.02, atol=0)


def test_a_network_may_compute_its_attention_again_and_losses_add_up(bfloat16):
    layer, tokens = nn.TransformerEncoderLayer(8, 2, 8, dropout=0), torch.randn(3, 2, 8)

    def objective(_):
        outputs = checkpoint(layer, tokens, use_reentrant=False)
        return {"loss": outputs.mean(), "constant": torch.tensor(0.125, dtype=torch.bfloat16)}

    settings = Optimization(epochs=1, batch_size=2, mixed_precision=True)
    assert train(layer, objective, 600, settings, seed=0)["constant"].item() == 0.125


def test_augmentation_is_as_exact_as_without(cpu, bfloat16):
    def augmented(kind):
        torch.manual_seed(0)
        images, boxes = torch.rand(4, 3, 190, 133), torch.tensor([[0.2, 0.3, 0.6, 0.7]] * 4)
        with computing_in(kind, cpu):
            moved = warp_boxes(boxes, draw_warps(images, Augmentation()), (133, 190))
            return augment(images, Augmentation(), (0, 0, 0)), moved

    torch.testing.assert_close(augmented(torch.bfloat16), augmented(torch.float32), rtol=0, atol=0)


def test_attention_is_as_before_afterwards(cpu, bfloat16):
    def attention():
        torch.manual_seed(0)
        return F.scaled_dot_product_attention(*torch.randn(3, 2, 2, 9, 8, requires_grad=True))

    before = attention().grad_fn.name()
    with computing_in(torch.bfloat16, cpu):
        assert attention().grad_fn.name() != before
    assert attention().grad_fn.name() == before
    assert not torch.backends.cuda.fp16_bf16_reduction_math_sdp_allowed()


def test_a_gpu_keeps_its_fast_attention_in_bfloat16():
    with attention_for(torch.bfloat16, torch.device("cuda")):
        assert torch.backends.cuda.flash_sdp_enabled()


def test_an_older_torch_keeps_single_precision_on_a_cpu_and_says_why(cpu, monkeypatch, caplog):
    monkeypatch.setattr("auricle.training.precision.has_fast_bfloat16", lambda: True)
    monkeypatch.setattr(torch, "__version__", "2.12.1+cu128")
    assert number_format(True, cpu) == torch.float32
    assert "needs PyTorch 2.13" in caplog.text
    assert inference_format(True, cpu) == torch.bfloat16
