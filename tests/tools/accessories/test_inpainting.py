import hashlib
import os

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from auricle.config.accessory_tools import EarDiffusion, Identity
from auricle.config.conditions import Diffusion, Gate, Lama
from auricle.config.recipes import Optimization
from auricle.data.download.weights import fetch_weights
from auricle.errors import AuricleError
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import save_model
from auricle.steps import lama
from auricle.steps.diffusion import load_pipeline
from auricle.steps.lama import load_lama
from auricle.steps.restoring import restore
from auricle.tools.accessories.annotations import accessory_annotation
from auricle.tools.accessories.ear_diffusion import fit_ear_diffusion, load_ear_diffusion
from auricle.tools.accessories.inpainting import blank, inpaint, telea


def white(pixels, mask):
    return np.full_like(pixels, 255)


def square(shape, top, left, side):
    mask = np.zeros(shape, bool)
    mask[top : top + side, left : left + side] = True
    return mask


@given(
    st.integers(2, 40),
    st.integers(2, 40),
    st.sampled_from([(), (1,), (2,), (3,), (4,)]),
    st.sampled_from([white, blank, telea]),
    st.integers(0, 99),
)
def test_only_the_masked_colours_change(height, width, channels, inpainter, seed):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(0, 255, (height, width, *channels), np.uint8)
    mask = rng.random((height, width)) < 0.3
    mask[0, :2] = True, False
    result = inpaint(inpainter, pixels, mask)
    assert (result.shape, result.dtype) == (pixels.shape, pixels.dtype)
    assert np.array_equal(result[~mask], pixels[~mask])
    if channels in [(2,), (4,)]:
        assert np.array_equal(result[..., -1], pixels[..., -1])
    if inpainter is white:
        assert (np.atleast_3d(result)[mask, 0] == 255).all()


@pytest.mark.parametrize("scale", [0.5, 3])
def test_a_mask_of_another_size_covers_the_same_place(scale):
    mask = square((round(20 * scale),) * 2, *(round(n * scale) for n in (4, 8, 6)))
    result = inpaint(white, np.zeros((20, 20), np.uint8), mask * 255)
    assert np.array_equal(result > 0, square((20, 20), 4, 8, 6))


@pytest.mark.parametrize("inpainter", [blank, telea])
@pytest.mark.parametrize("corner", [(0, 0), (5, 6), (14, 0), (14, 14)])
def test_what_was_under_the_mask_leaves_no_trace(noise, inpainter, corner):
    pixels, mask = noise(20, 20), square((20, 20), *corner, 6)
    other = np.where(mask[..., None], 255 - pixels, pixels)
    assert np.array_equal(inpaint(inpainter, pixels, mask), inpaint(inpainter, other, mask))


@pytest.mark.parametrize(
    ("mask", "confidence", "outcome"),
    [
        (square((40, 40), 5, 5, 10), 0.9, "restored"),
        (square((40, 40), 5, 5, 0), 0.9, "nothing_found"),
        (square((40, 40), 5, 5, 10), 0.6, "unsure"),
        (square((40, 40), 5, 5, 2), 0.9, "too_small"),
        (square((40, 40), 5, 5, 30), 0.9, "implausible_mask"),
        (np.tile(square((10, 10), 0, 0, 3), (4, 4)), 0.9, "implausible_mask"),
    ],
)
def test_the_gate_restores_only_confident_and_plausible_masks(noise, mask, confidence, outcome):
    pixels, found = noise(40, 40), accessory_annotation(mask, confidence)
    done, result = restore(white, Gate(min_confidence=0.7), pixels, found)
    assert (done["status"], done["restoration"]) == ("ok", outcome)
    assert done["accessory_fraction"] == mask.mean()
    assert np.array_equal(result, pixels) == (outcome != "restored")
    assert np.array_equal(restore(white, None, pixels, found)[1], pixels) == (not mask.any())


class Inverter(torch.nn.Module):
    """Has LaMa's signature and its need for sides that divide by 8."""

    def forward(self, image, mask):
        assert image.shape[2] % 8 == 0 and image.shape[3] % 8 == 0
        return (1.001 - image) * mask + 0.5 * (1 - mask)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("shape", [(37, 51), (9, 8), (64, 40)])
def test_lama_runs_through_its_library_at_any_size(noise, cpu, tmp_path, monkeypatch, shape):
    monkeypatch.setenv("LAMA_MODEL", "")
    torch.jit.script(Inverter()).save(tmp_path / "lama.pt")
    inpainter = load_lama(tmp_path, cpu)
    pixels, mask = noise(*shape), square(shape, 3, 2, 5)
    expected = np.where(mask[..., None], 255 - pixels, pixels)
    assert np.array_equal(inpaint(inpainter, pixels, mask), expected)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_lama_runs_only_the_file_that_was_meant(cpu, tmp_path, monkeypatch):
    monkeypatch.setenv("LAMA_MODEL", "")
    torch.jit.script(Inverter()).save(file := tmp_path / "big-lama.pt")
    with pytest.raises(AuricleError, match=r"is not run.*and not 7ba7aa7ac37a4d41"):
        lama.load(Lama(step="lama", mask="any"), tmp_path, cpu)
    assert os.environ["LAMA_MODEL"] == ""
    checksum = hashlib.sha256(file.read_bytes()).hexdigest().upper()
    lama.load(Lama(step="lama", mask="any", weights=str(file), sha256=checksum), tmp_path, cpu)
    assert os.environ["LAMA_MODEL"] == str(file)


def test_lama_is_refused_on_python_3_14(cpu, tmp_path, monkeypatch):
    monkeypatch.setattr("auricle.versions.PYTHON", (3, 14))
    with pytest.raises(AuricleError, match=r"Python 3\.11 to 3\.13, or add `--sdm conda`"):
        load_lama(tmp_path, cpu)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_weights_that_are_no_inpainter_are_explained(cpu, tmp_path, monkeypatch):
    monkeypatch.setenv("LAMA_MODEL", "")
    (tmp_path / "lama.pt").write_text("a web page")
    with pytest.raises(AuricleError, match="not a TorchScript model"):
        load_lama(tmp_path, cpu)
    with pytest.raises(AuricleError, match="not an inpainting pipeline"):
        load_pipeline(Diffusion(step="diffusion", mask="any", model="a/b"), tmp_path, cpu)


def test_a_hub_pipeline_runs_through_diffusers(noise, cpu, tmp_path):
    """A small Stable Diffusion with random weights, so only the form of its answer is checked."""
    import diffusers
    import transformers as hf

    torch.manual_seed(0)
    small = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
    text = hf.CLIPTextConfig(
        vocab_size=3, hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=1
    )
    words = {"<|startoftext|>": 0, "<|endoftext|>": 1, "a</w>": 2}
    diffusers.StableDiffusionInpaintPipeline(
        unet=diffusers.UNet2DConditionModel(
            sample_size=16,
            in_channels=9,
            down_block_types=("DownBlock2D",) * 2,
            up_block_types=("UpBlock2D",) * 2,
            cross_attention_dim=8,
            **small,
        ),
        vae=diffusers.AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * 2,
            up_block_types=("UpDecoderBlock2D",) * 2,
            **small,
        ),
        text_encoder=hf.CLIPTextModel(text),
        tokenizer=hf.CLIPTokenizer(vocab=words, merges=[], model_max_length=77),
        scheduler=diffusers.DDIMScheduler(steps_offset=1),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(tmp_path / "saved")
    step = Diffusion(step="diffusion", mask="any", model=str(tmp_path / "saved"), steps=2)
    fetch_weights(step.model, tmp_path / "stored")
    fill = load_pipeline(step, tmp_path / "stored", cpu)
    pixels, mask = noise(23, 17), square((23, 17), 4, 4, 8)
    result = inpaint(fill, pixels, mask)
    assert np.array_equal((result != pixels).any(2), mask)
    assert np.array_equal(result, inpaint(fill, pixels, mask))


def painter(epochs, **settings):
    training = Optimization(
        epochs=epochs, batch_size=12, optimizer="adamw", learning_rate=5e-3, schedule="cosine"
    )
    return EarDiffusion(
        kind="ear_diffusion",
        fit_on=["any"],
        bare_by="any",
        canvas=(16, 24),
        width=16,
        training=training,
        **settings,
    )


def test_the_diffusion_model_learns_to_beat_opencv_on_its_ears(unoccluded_sets, cpu, tmp_path):
    ears = unoccluded_sets[0]
    fit_ear_diffusion(painter(150), [ears], tmp_path, device=cpu)
    fill = load_ear_diffusion(Diffusion(step="diffusion", mask="any", model="any"), tmp_path, cpu)
    mask = square((88, 64), 32, 20, 26)

    def error(inpainter):
        truths = [ears[each] for each in ears.ids]
        return np.mean([(inpaint(inpainter, p, mask) - p.astype(float)) ** 2 for p in truths])

    assert error(fill) < 0.9 * error(telea)


def test_the_identity_loss_changes_what_is_learned(unoccluded_sets, cpu, tmp_path):
    torch.manual_seed(0)
    identity_network = build_model("timm:test_resnet", 0, (32, 32))
    save_model(
        tmp_path / "judge",
        identity_network,
        "timm:test_resnet",
        [],
        stretched_for(identity_network),
    )
    loss = Identity(model="timm:test_resnet", recipe="any", weight=1000)
    fit_ear_diffusion(painter(2), unoccluded_sets[:1], tmp_path / "plain", device=cpu)
    fit_ear_diffusion(
        painter(2, identity=loss),
        unoccluded_sets[:1],
        tmp_path / "own",
        device=cpu,
        identity_network=tmp_path / "judge",
    )
    plain, own = ((tmp_path / name / "model.safetensors").read_bytes() for name in ("plain", "own"))
    assert plain != own
    assert "identity" in (tmp_path / "own/curve.csv").read_text()
