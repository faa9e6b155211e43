"""The pretrained tools on the pretend GPU, as small models with random weights."""

import numpy as np
import pytest
import torch
from torch import nn

from auricle.config.accessory_tools import DetectAndSegment, ZeroShot
from auricle.config.conditions import Diffusion
from auricle.config.tools import Detector, Sam2
from auricle.steps.diffusion import load_pipeline
from auricle.steps.lama import load_lama
from auricle.tools.accessories.annotations import boxes_annotation, boxes_of
from auricle.tools.accessories.inpainting import inpaint
from auricle.tools.interface import singly
from auricle.tools.registry import load_tool

TRANSFORMER = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
CLIP_WORDS = {"!": 0, "a</w>": 1, "<|startoftext|>": 2, "<|endoftext|>": 3}
HOLE = np.pad(np.ones((8, 8), bool), [(4, 11), (4, 5)])


@pytest.fixture(scope="module")
def hf():
    import transformers

    return transformers


@pytest.fixture
def folder(tmp_path):
    """For a model with the same random weights each time."""
    torch.manual_seed(0)
    return tmp_path


@pytest.fixture
def sam(hf, folder):
    stages = {"blocks_per_stage": [1, 1, 1, 1], "num_attention_heads_per_stage": [1] * 4}
    backbone = hf.Sam2HieraDetConfig(
        hidden_size=8,
        embed_dim_per_stage=[8, 16, 32, 64],
        image_size=[128, 128],
        global_attention_blocks=[],
        window_size_per_stage=[4, 4, 4, 4],
        **stages,
    )
    config = hf.Sam2Config(
        vision_config=hf.Sam2VisionConfig(
            backbone_config=backbone,
            backbone_channel_list=[64, 32, 16, 8],
            backbone_feature_sizes=[[32, 32], [16, 16], [8, 8]],
            fpn_hidden_size=32,
        ),
        prompt_encoder_config=hf.Sam2PromptEncoderConfig(hidden_size=32, image_size=128),
        mask_decoder_config=hf.Sam2MaskDecoderConfig(
            hidden_size=32, mlp_dim=32, num_attention_heads=2, iou_head_hidden_dim=32
        ),
    )
    hf.Sam2Model(config).save_pretrained(folder)
    hf.Sam2ImageProcessor(size={"height": 128, "width": 128}).save_pretrained(folder)
    return folder


def save_owl_vit(hf, folder):
    config = hf.OwlViTConfig(
        text_config=TRANSFORMER | {"vocab_size": 4, "bos_token_id": 2, "eos_token_id": 3},
        vision_config=TRANSFORMER | {"image_size": 64},
        projection_dim=32,
    )
    model = hf.OwlViTForObjectDetection(config)
    for head in (model.box_head, model.class_head):  # which start out far too wide to find a box
        for parameter in head.parameters():
            nn.init.normal_(parameter, std=0.02)
    model.save_pretrained(folder)
    tokenizer = hf.CLIPTokenizer(vocab=CLIP_WORDS, merges=[], model_max_length=16, pad_token="!")
    hf.OwlViTProcessor(hf.OwlViTImageProcessor(), tokenizer).save_pretrained(folder)


def save_grounding_dino(hf, folder):
    config = hf.GroundingDinoConfig(
        backbone_config=hf.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]
        ),
        text_config=hf.BertConfig(vocab_size=1100, **TRANSFORMER),
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=20,
    )
    hf.GroundingDinoForObjectDetection(config).save_pretrained(folder)
    words = {"[PAD]": 0, "[UNK]": 100, "[CLS]": 101, "[SEP]": 102, "[MASK]": 103, ".": 1012}
    tokenizer = hf.BertTokenizer(vocab=words)
    hf.GroundingDinoProcessor(hf.GroundingDinoImageProcessor(), tokenizer).save_pretrained(folder)


@pytest.fixture(params=[save_owl_vit, save_grounding_dino], ids=["OWL-ViT", "Grounding DINO"])
def detector(request, hf, folder):
    request.param(hf, folder)
    return folder


@pytest.fixture
def pipeline(hf, folder):
    import diffusers

    small = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
    diffusers.StableDiffusionInpaintPipeline(
        unet=diffusers.UNet2DConditionModel(
            sample_size=16,
            in_channels=9,
            down_block_types=("DownBlock2D",) * 2,
            up_block_types=("UpBlock2D",) * 2,
            cross_attention_dim=32,
            **small,
        ),
        vae=diffusers.AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * 2,
            up_block_types=("UpDecoderBlock2D",) * 2,
            **small,
        ),
        text_encoder=hf.CLIPTextModel(hf.CLIPTextConfig(vocab_size=4, **TRANSFORMER)),
        tokenizer=hf.CLIPTokenizer(vocab=CLIP_WORDS, merges=[], model_max_length=77),
        scheduler=diffusers.DDIMScheduler(steps_offset=1),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder)
    return folder


def test_sam_finds_the_cpus_ear_mask(sam, gpu, cpu, noise):
    tool, given = Sam2(kind="sam2"), ([{}], [noise(40, 30)])
    with gpu.computing():
        (found,) = load_tool(tool, sam, gpu.device)(*given)
    assert np.array_equal(found.mask, load_tool(tool, sam, cpu)(*given)[0].mask)


def test_sam_segments_a_detectors_boxes(sam, gpu, noise):
    boxes = boxes_annotation(np.array([[0.1, 0.1, 0.4, 0.4, 0.9], [0.6, 0.6, 0.9, 0.9, 0.9]]))
    detectors = [(ZeroShot(kind="zero_shot"), singly(lambda *_: boxes))]
    tool = DetectAndSegment(kind="detect_and_segment", detectors=["any"])
    with gpu.computing():
        (found,) = load_tool(tool, sam, gpu.device, detectors)([{}], [noise(40, 30)])
    assert found.mask.shape == (40, 30)


def test_a_zero_shot_detector_finds_the_cpus_boxes(detector, gpu, cpu, noise):
    tool = ZeroShot(kind="zero_shot", square=128, prompts=["a"], rivals=[])
    given = [{}], [noise(60, 60)]
    with gpu.computing():
        found = boxes_of(load_tool(tool, detector, gpu.device)(*given)[0].attributes)
    assert len(found)
    expected = boxes_of(load_tool(tool, detector, cpu)(*given)[0].attributes)
    assert found == pytest.approx(expected, abs=1e-3)


def test_the_ear_detector(hf, folder, gpu, cpu, noise):
    save_owl_vit(hf, folder)
    tool, given = Detector(kind="ear_detector", threshold=0, scales=[1]), ([{}], [noise(240, 240)])
    with gpu.computing():
        (found,) = load_tool(tool, folder, gpu.device)(*given)
    assert found.attributes["status"] == "ok"
    assert found.attributes == pytest.approx(
        load_tool(tool, folder, cpu)(*given)[0].attributes, abs=1e-3
    )


def test_an_inpainting_pipeline(pipeline, gpu, noise):
    step, pixels = Diffusion(step="diffusion", mask="any", model="a/b", steps=2), noise(*HOLE.shape)
    with gpu.computing():
        filled = inpaint(load_pipeline(step, pipeline, gpu.device), pixels, HOLE)
    assert np.array_equal((filled != pixels).any(2), HOLE)


class SmallLama(nn.Conv2d):
    def forward(self, image, mask):
        return super().forward(torch.cat([image, mask], dim=1)).sigmoid()


def test_lama(gpu, noise, tmp_path, monkeypatch):
    """An ordinary module stands in for the file, since TorchScript bypasses the pretend device."""
    monkeypatch.setenv("LAMA_MODEL", "")
    monkeypatch.setattr(torch.jit, "load", lambda *_, **__: SmallLama(4, 3, 1))
    (tmp_path / "lama.pt").touch()
    pixels = noise(*HOLE.shape)
    with gpu.computing():
        filled = inpaint(load_lama(tmp_path, gpu.device), pixels, HOLE)
    assert np.array_equal((filled != pixels).any(2), HOLE)
