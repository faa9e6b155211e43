import numpy as np
import pytest
import torch

from auricle.config.conditions import Locate
from auricle.config.tools import Detector, GivenBoxes
from auricle.data.decoding import fit_within, read_image
from auricle.errors import AuricleError
from auricle.models import zero_shot
from auricle.models.zero_shot import ZeroShotDetector
from auricle.steps.registry import load_step
from auricle.tools.ears.boxes import EDGES, given_box
from auricle.tools.registry import load_tool

LOCATE = Locate(step="locate", box="any", margin=0)


def given(pixels, *edges):
    row = {"id": "a.jpg", "native_width": 200, "native_height": 100}
    return given_box(
        GivenBoxes(kind="given_boxes"), row | dict(zip(EDGES, edges, strict=True)), pixels
    )


def test_a_given_box_is_in_the_files_pixels_though_the_image_was_shrunk(noise):
    pixels = noise(50, 100)
    _, located = load_step(LOCATE)(pixels, given(pixels, "40", "20", "100.0", "300"))
    assert np.array_equal(located, pixels[10:50, 20:50])


def test_a_image_without_a_box_passes_through(noise):
    done, located = load_step(LOCATE)(pixels := noise(), given(pixels, "", "", "", ""))
    assert (done["status"], located.shape) == ("no_ear_found", pixels.shape)


@pytest.mark.parametrize("edges", [("50", "0", "10", "90"), ("0", "0", "", "9"), ("nan",) * 4])
def test_a_bad_box_names_its_image(noise, edges):
    with pytest.raises(AuricleError, match=r"a\.jpg: .* is no box"):
        given(noise(100, 200), *edges)


def test_owlvit_finds_a_real_ear_in_a_wide_photo_and_none_in_an_empty_one(ami, hub, cpu):
    ear = fit_within(read_image(next(ami.rglob("001_front_ear.jpg"))), (140, 200))
    photo = np.pad(ear, [(60, 240), (520, 140), (0, 0)], mode="edge")
    annotate = load_tool(
        Detector(kind="ear_detector", scales=[1]), hub("google/owlvit-base-patch32"), cpu
    )
    found, none = (
        answer.attributes for answer in annotate([{}, {}], [photo, np.full_like(photo, 90)])
    )
    assert [found[edge] for edge in EDGES] == pytest.approx([545, 85, 640, 235], abs=25)
    assert none["status"] == "no_ear_found"


def test_grounding_dino_runs_only_through_a_sound_transformers(noise, cpu, tmp_path, monkeypatch):
    """A small model with random weights, so only the form of its answer can be checked."""
    import transformers as hf

    torch.manual_seed(0)
    small = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hf.GroundingDinoConfig(
        backbone_config=hf.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]
        ),
        text_config=hf.BertConfig(vocab_size=1100, intermediate_size=32, **small),
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=20,
    )
    hf.GroundingDinoForObjectDetection(config).save_pretrained(tmp_path)
    words = {
        "[PAD]": 0,
        "[UNK]": 100,
        "[CLS]": 101,
        "[SEP]": 102,
        "[MASK]": 103,
        "ear": 7,
        ".": 1012,
    }
    images = hf.GroundingDinoImageProcessor(size={"shortest_edge": 128, "longest_edge": 128})
    hf.GroundingDinoProcessor(images, hf.BertTokenizer(vocab=words)).save_pretrained(tmp_path)
    boxes, scores = ZeroShotDetector(tmp_path, cpu).detect(noise(60, 50), ["Ear"])
    assert len(boxes) == len(scores) > 0
    assert ((boxes >= 0) & (boxes <= [50, 60, 50, 60])).all()
    assert (np.diff(scores) <= 0).all()

    monkeypatch.setattr(zero_shot.transformers, "__version__", "5.22.2")
    with pytest.raises(AuricleError, match=r'pip install "transformers>=5\.23"'):
        ZeroShotDetector(tmp_path, cpu)


def test_owl_vit_runs_under_an_older_transformers(noise, cpu, tmp_path, monkeypatch):
    import transformers as hf

    small = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hf.OwlViTConfig(text_config=small, vision_config=small, projection_dim=8)
    hf.OwlViTForObjectDetection(config).save_pretrained(tmp_path)
    words = {"<|startoftext|>": 1, "<|endoftext|>": 2, "!": 0}
    tokenizer = hf.CLIPTokenizer(vocab=words, merges=[], model_max_length=16)
    hf.OwlViTProcessor(hf.OwlViTImageProcessor(), tokenizer).save_pretrained(tmp_path)
    monkeypatch.setattr(zero_shot.transformers, "__version__", "5.22.2")
    boxes, scores = ZeroShotDetector(tmp_path, cpu, square=64).detect(noise(50, 50), ["ear"])
    assert len(boxes) == len(scores)
    assert boxes.shape[1] == 4
