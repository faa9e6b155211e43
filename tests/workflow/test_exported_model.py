import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from onnxruntime import InferenceSession
from PIL import Image

import auricle
from auricle.cli.recognition import embed
from auricle.config.costs import Cost
from auricle.data.image_set import ImageSet
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.recognizer.export import export_model

# Any use of the network ends the command.
OFFLINE = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from auricle.cli.main import main
main()
"""
CHAIN = {"condition": "gated", "max_side": 9, "tools": {}, "steps": []}


def command(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", OFFLINE, *arguments, "--json"], capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def results(tiny_run):
    return tiny_run / "results/tiny"


@pytest.fixture(scope="module")
def drawn(tiny_run):
    return next(tiny_run.glob("results/store/synthesize/*"))


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    """With the longest chain: alignment, a masker, a gate and a diffusion model."""
    written = tmp_path_factory.mktemp("export") / "here"
    command("export", results, "pairing/on-gated", "-o", written)
    return written.rename(written.with_name("moved"))


@pytest.fixture(scope="module")
def model(folder):
    return auricle.load(folder)


def test_the_list_names_what_can_embed_and_says_which_are_calibrated(results):
    assert {each["name"]: each["calibrated"] for each in command("export", results)["models"]} == {
        "naming/ears/timm:test_resnet/probe/raw/seed0": False,
        "pairing/vit_t_p56_s28/cosface/aligned/seed0": True,
        "pairing/vit_t_p56_s28/cosface/aligned/on-gated/seed0": True,
        "pairing/pair/cosface+frozen/aligned+raw/seed0": True,
    }


def test_the_folder_holds_only_plain_weights_and_no_path(folder, tiny_run):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".safetensors", ".json"}
    assert not any(str(tiny_run.parent) in path.read_text() for path in folder.rglob("*.json"))


def beside_the_workflows(results, name, embedded):
    """The test images' embeddings from `auricle embed`, and from the store."""
    provenance, store = read_json(results / "run.json")["provenance"], results.parent / "store"
    parents = provenance["jobs"][provenance["models"][name]["scored"]]["parents"]
    (theirs,) = store.glob(f"*/{parents['embeddings'][0]}/embeddings.npy")
    paths = ImageSet(store / "members" / parents["members"][0]).manifest["path"]
    labels = pd.read_csv(embedded / "labels.csv")
    ours = pd.DataFrame(np.load(embedded / "embeddings.npy"), labels["path"])
    return ours.loc[paths].to_numpy(), np.load(theirs)


def test_embed_gives_what_the_workflow_gave_and_score_reads_it(folder, results, drawn, tmp_path):
    assert command("embed", folder, drawn / "manifest.csv", "-o", tmp_path)["images"] == 54
    name = "pairing/vit_t_p56_s28/cosface/aligned/on-gated/seed0"
    ours, theirs = beside_the_workflows(results, name, tmp_path)
    assert ours == pytest.approx(theirs, abs=1e-3)
    assert (
        command("score", tmp_path / "embeddings.npy", tmp_path / "labels.csv")["genuine_pairs"]
        == 9 * 15
    )


def test_verify_draws_each_conditions_explanation(results, drawn, tmp_path):
    export_model(results, "pair", tmp_path / "pair")
    images = [drawn / f"pictures/003_0{number}.png" for number in (0, 1)]
    command("verify", tmp_path / "pair", *images, "--explain", tmp_path / "why.png")
    pixels = np.asarray(Image.open(tmp_path / "why.png").convert("RGB"), int)
    assert (pixels[..., 0] - pixels[..., 2] > 150).any()
    found = auricle.load(tmp_path / "pair").explain(*images)
    assert {condition: len(shares) for condition, (_, shares) in found.items()} == {
        "aligned": 2,
        "raw": 2,
    }


def test_an_ensemble_across_conditions_scores_as_in_the_workflow(results, drawn, tmp_path):
    card = export_model(results, "pair", tmp_path / "pair")
    command("embed", tmp_path / "pair", drawn / "manifest.csv", "-o", tmp_path)
    ours, theirs = beside_the_workflows(results, card.name, tmp_path)
    assert ours @ ours.T == pytest.approx(theirs @ theirs.T, abs=1e-3)
    answer = auricle.load(tmp_path / "pair").verify(
        *[drawn / "pictures/003_00.png"] * 2, threshold=0.99
    )
    assert answer["match"]
    assert answer["sides"] in (["left"] * 2, ["right"] * 2)


def test_verify_states_its_rate_and_warns_of_opposite_sides(folder, model, drawn, tmp_path):
    image = drawn / "pictures/003_00.png"
    assert "strictest threshold" in model.verify(image, image)["reason"]  # two people are too few
    same = model.verify(image, np.asarray(Image.open(image)), far=1)
    assert (same["score"], same["match"], same["warnings"]) == (pytest.approx(1), True, [])
    assert 0 <= same["false_accept_rate"] < 1
    Image.open(image).transpose(Image.FLIP_LEFT_RIGHT).save(tmp_path / "mirrored.png")
    other = command("verify", folder, image, tmp_path / "mirrored.png", "--far", "1")
    a, b = model.embed([image, tmp_path / "mirrored.png"])
    assert other["score"] == pytest.approx(a @ b / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-4)
    assert other["match"] == (other["score"] >= other["threshold"])
    assert any("opposite sides" in warning for warning in other["warnings"])
    with pytest.raises(AuricleError, match="No threshold was calibrated"):
        model.verify(image, image, far=1e-9)


def test_identify_names_the_subject_or_nobody(folder, model, drawn):
    known, stranger = drawn / "pictures/003_00.png", drawn / "pictures/009_01.png"
    (answer,) = command(
        "identify", folder, drawn / "manifest.csv", known, "--top", "3", "--far", "1"
    )["probes"]
    assert (answer["subject"], len(answer["candidates"])) == ("003", 3)
    assert "Against 54 gallery images" in answer["warnings"][-1]
    gallery = {"ann": [known], "bo": drawn / "pictures/006_00.png"}
    answers = model.identify(gallery, [known, stranger], threshold=0.9999)
    assert [each["subject"] for each in answers] == ["ann", None]


def test_an_uncalibrated_model_gives_a_score_but_no_verdict(results, drawn, tmp_path):
    export_model(results, "naming", tmp_path)
    answer = auricle.load(tmp_path).verify(*sorted(drawn.glob("pictures/001_0[02].png")))
    assert -1 <= answer["score"] <= 1
    assert (answer["threshold"], answer["match"]) == (None, None)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("card.json", {"format_version": 4, "more": 1}, "Upgrade auricle"),
        ("networks/0/model.json", {"name": "os:abort"}, "os:abort is code"),
        ("networks/0/config.json", {"text_config": {"auto_map": {"a": "b"}}}, "names code"),
        ("tools/student/model.json", {"name": "timm:hf-hub:a/b"}, "is code"),
        ("card.json", {"chains": [CHAIN | {"steps": [{"step": "os:abort"}]}]}, "is code"),
        ("card.json", {"chains": [CHAIN | {"condition": "raw"}]}, "'gated' is missing"),
    ],
)
def test_a_newer_format_or_a_folder_that_names_code_is_refused(
    folder, tmp_path, file, change, message
):
    copy = shutil.copytree(folder, tmp_path / "copy")
    write_json(copy / file, (read_json(copy / file) if (copy / file).exists() else {}) | change)
    with pytest.raises(AuricleError, match=message):
        auricle.load(copy)


def test_a_model_that_a_later_run_replaced_is_not_passed_off_as_this_runs(results, tmp_path):
    run = read_json(results / "run.json")
    for notes in run["provenance"]["jobs"].values():
        notes |= {"started": "2001-01-01T00:00:00+00:00", "digest": "of another model"}
    (tmp_path / "earlier").mkdir()
    (tmp_path / "store").symlink_to(results.parent / "store")
    write_json(tmp_path / "earlier/run.json", run)
    with pytest.raises(AuricleError, match="made anew after this run"):
        export_model(tmp_path / "earlier", "naming", tmp_path / "out")


def test_embed_writes_nothing_among_the_images(folder, drawn):
    with pytest.raises(AuricleError, match="among the input images"):
        embed(folder, drawn, drawn / "pictures")


def test_mistakes_are_explained_and_lose_nothing(results, model, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    for name, message in [
        ("naming", "would be overwritten"),
        ("pairing", "several"),
        ("vgg", "unknown model"),
    ]:
        with pytest.raises(AuricleError, match=message):
            export_model(results, name, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
    for image, message in [
        (tmp_path / "mine.txt", "can't be read"),
        (np.ones((9, 9)), "is no image"),
        ([], "empty"),
    ]:
        with pytest.raises(AuricleError, match=message):
            model.embed(image)
    with pytest.raises(AuricleError, match="auricle export"):
        auricle.load(tmp_path)


def test_a_folder_of_the_first_format_gives_the_same_embeddings(folder, model, drawn, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    first = ["auricle", "name", "about", "networks", "chains", "protocol", "thresholds"]
    card = read_json(copy / "card.json")
    write_json(copy / "card.json", {"format_version": 1} | {key: card[key] for key in first})
    image = drawn / "pictures/003_00.png"
    assert np.array_equal(auricle.load(copy).embed(image), model.embed(image))


def test_the_manuals_onnx_example_gives_the_score_of_verify(root, results, drawn, tmp_path):
    command("export", results, "naming", "-o", tmp_path / "ears", "--onnx")
    for name, source in [("a.jpg", "001_00.png"), ("b.jpg", "002_01.png")]:
        Image.open(drawn / "pictures" / source).resize((150, 230)).save(tmp_path / name)
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/models.md").read_text(), re.S)
    (example,) = (block for block in blocks if "onnxruntime" in block)
    assert len(list(filter(None, example.splitlines()))) <= 10
    alone = "import sys; sys.modules.update(torch=None, auricle=None, cv2=None)\n"
    score = subprocess.check_output([sys.executable, "-c", alone + example], cwd=tmp_path)
    answer = auricle.load(tmp_path / "ears").verify(tmp_path / "a.jpg", tmp_path / "b.jpg")
    assert float(score) == pytest.approx(answer["score"], abs=1e-3)


def test_an_ensembles_onnx_file_takes_each_conditions_images(results, drawn, tmp_path):
    card = export_model(results, "pair", tmp_path / "pair", onnx=True)
    images = sorted(drawn.glob("pictures/00[123]_0[01].png"))
    store = results.parent / "store"
    sets = {
        "raw": ImageSet(next(store.glob("clean/*"))),
        "aligned": ImageSet(next(store.glob("join/ears-align-" + "?" * 12))),
    }
    inputs = {}
    for each in card.onnx.inputs:
        resize, found = InferenceSession(tmp_path / "pair" / each.resize), sets[each.condition]
        ids = found.manifest.set_index("path")["id"][[f"pictures/{i.name}" for i in images]]
        inputs[each.name] = np.concatenate([resize.run(None, {"image": found[i]})[0] for i in ids])
        assert inputs[each.name].shape == (6, each.height, each.width, 3)
    (theirs,) = InferenceSession(tmp_path / "pair/model.onnx").run(None, inputs)
    assert theirs == pytest.approx(auricle.load(tmp_path / "pair").embed(images), abs=5e-3)
    assert str(results.parents[2]).encode() not in (tmp_path / "pair/model.onnx").read_bytes()


def test_a_file_name_for_the_folder_gets_the_right_command(results, tmp_path):
    with pytest.raises(AuricleError, match=r"-o .*model --onnx"):
        export_model(results, "naming", tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


def test_the_cards_cost_is_that_of_the_results(folder, model, results):
    costs = auricle.results(results).costs.query("condition == 'gated' and protocol == 'subject'")
    (row,) = costs.to_dict("records")
    assert model.card.cost.model_dump() == pytest.approx({k: row[k] for k in Cost.model_fields})
    assert row["bytes"] == (folder / "networks/0/model.safetensors").stat().st_size
