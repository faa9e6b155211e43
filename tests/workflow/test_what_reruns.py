"""The table "What reruns" of docs/architecture.md, line by line, on a finished tiny study."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from tiny_study import save

from auricle.files import sha256_of

TESTED = []


def line(change):
    TESTED.append(change)
    return lambda test: test


def test_each_line_has_a_test(root):
    section = (root / "docs/architecture.md").read_text().split("## What reruns")[1].split("##")[0]
    assert re.findall(r"^\| (.+?) \|", section, re.MULTILINE)[1:] == TESTED


@pytest.fixture
def rerun(study, quick_run):
    """Runs the study, and gives the rules that ran and the stages that trained."""

    def run(*arguments, settings=None):
        if settings:
            (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
        done = quick_run(study.folder, "tables", *arguments)
        assert done.status == 0, done.said[-3000:]
        run.said = done.said
        rules = set(re.findall(r"^(?:local)?rule (\w+):", done.said, re.MULTILINE))
        return rules, sorted(each.partition("-")[0] for each in done.trained)

    return run


def change(study, field, image):
    study.content = study.content.toggled(field, image)
    study.write()


def contents(folder):
    return {file: sha256_of(file) for file in folder.rglob("*") if file.is_file()}


def models(study):
    return set(contents(study.folder / "results/store/kept").items())


@line("A setting")
def test_a_setting(study, rerun):
    before = contents(study.folder / "results/store/learn")
    study.content = replace(study.content, epochs=2)
    study.write()
    rerun("-n")
    assert "recipes.quick.epochs is 2, and was 1." in rerun.said
    assert "At most 2 trainings" in rerun.said
    rules, trained = rerun()
    assert trained == ["identify", "learn"]
    assert "index" not in rules
    assert before.items() < contents(study.folder / "results/store/learn").items()


@line("A test image is added, edited, relabelled or removed")
def test_a_test_image(study, rerun):
    for field in ("edited", "relabelled", "removed", "removed"):
        before = study.figures()
        change(study, field, (2, 3))
        assert rerun()[1] == []
        assert study.figures() != before


@line("A training image is added, edited, relabelled or removed")
def test_a_training_image(study, rerun):
    for field, image, trained in [
        ("edited", (1, 0), ["identify", "learn"]),
        ("relabelled", (1, 3), ["learn"]),
        ("removed", (2, 0), ["identify"]),
    ]:
        before = models(study)
        change(study, field, image)
        assert rerun()[1] == trained
        assert before < models(study)


@line("A validation image is changed")
def test_a_validation_image(study, quick_run):
    def run():
        study.write()
        settings = study.settings()
        del settings["experiments"]["names"]
        parts = {"validation": {"subjects": ["5", "6"]}, "test": {"subjects": ["2", "4"]}}
        settings["datasets"]["ears"]["parts"] |= parts
        settings["recipes"]["quick"]["validate_every"] = 1
        settings["experiments"]["pairs"]["validation"] = "ears:validation"
        (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
        done = quick_run(study.folder, "tables")
        assert done.status == 0, done.said[-3000:]
        return len(done.trained)

    assert run() == 1
    for image, trainings in (((2, 0), 0), ((5, 0), 1)):
        study.content = study.content.toggled("edited", image)
        assert run() == trainings


@line("A change is taken back")
def test_going_back(study, rerun):
    before = study.figures()
    for trained in (["identify", "learn"], []):
        change(study, "edited", (1, 0))
        assert rerun()[1] == trained
        assert "1-0.bmp edited" in rerun.said
    assert study.figures() == before


@line("Your code, or a file that it imports from the working folder")
def test_users_code(study, rerun):
    code = study.folder / "net.py"
    code.write_text("from gain import GAIN" + code.read_text().replace("* 1", "* GAIN"))
    figures = []
    for gain in (1, 2):
        save(study.folder / "gain.py", f"GAIN = {gain}".encode())
        assert rerun()[1] == ["identify", "learn"]
        figures.append(study.figures())
    assert figures[0] != figures[1]


@line("Local weights, labels or embeddings")
def test_files_that_the_config_names(study, rerun):
    (given := study.folder / "given").mkdir()
    labels = pd.read_csv(study.folder / "images/manifest.csv")[["path"]]
    settings = study.settings() | {"embeddings": {"mine": {"folders": {"ears": "given"}}}}
    settings["experiments"]["pairs"]["grid"] = {"model": "given:mine"}
    np.save(given / "embeddings.npy", np.random.default_rng(0).normal(size=(len(labels), 4)))
    figures = []
    for order in (labels, labels.sample(frac=1, random_state=0)):
        save(given / "labels.csv", order.to_csv(index=False).encode())
        rules, trained = rerun(settings=settings)
        assert ("score_verification" in rules, "index" in rules, trained) == (True, False, [])
        figures.append(study.figures())
    assert figures[0] != figures[1]


@line("A recipe's `refine`, `breakdowns`, or an ensemble of models that exist")
def test_new_ways_to_score(study, rerun):
    settings = study.settings()
    pairs, quick = settings["experiments"]["pairs"], settings["recipes"]["quick"]
    settings["recipes"]["refined"] = quick | {"refine": {}}
    pairs["grid"] = {"model": "net:Net", "recipe": ["quick", "refined"]}
    pairs["breakdowns"] = ["size"]
    pairs["ensembles"] = {"both": [{"model": "net:Net", "recipe": r} for r in ("quick", "refined")]}
    rules, trained = rerun(settings=settings)
    assert {"refine", "fuse", "score_verification"} <= rules
    assert not {"train_embedder", "train_classifier"} & {*rules} and trained == ["refine"]


@line("The name of a dataset or a part, or a dataset's `path`")
def test_new_names(study, rerun):
    before = study.figures()
    (study.folder / "images").rename(study.folder / "moved")
    study.dataset, study.part, study.data = "lobes", "known", "moved"
    study.write()
    rules, trained = rerun()
    assert ("score_verification" in rules, trained) == (True, [])
    assert study.figures() == before


@line("The project is copied or moved, `data_dir` is moved, or files' times change")
def test_new_places_and_times(study, rerun, tmp_path):
    settings = study.settings()
    settings["datasets"]["ears"].pop("path")
    for data_dir in (tmp_path / "first", tmp_path / "second"):
        shutil.copytree(study.folder / "images", data_dir / "ears", copy_function=shutil.copy)
        for number, path in enumerate(sorted(study.folder.rglob("*"), reverse=True)):
            os.utime(path, (10**9 + number,) * 2)
        rules, trained = rerun(settings=settings | {"data_dir": str(data_dir)})
    assert (rules, trained) == ({"tables"}, [])


@line("A dataset is missing or unreadable")
def test_missing_data(study, quick_run):
    before = contents(study.folder / "results").items()
    for file in (study.folder / "images").glob("*.bmp"):
        file.unlink()
    assert quick_run(study.folder, "tables").status == 2
    shutil.rmtree(study.folder / "images")
    done = quick_run(study.folder, "tables")
    assert (done.status, "'ears' is not at images" in done.said) == (2, True)
    assert contents(study.folder / "results").items() >= before


@line("A file in the store is damaged")
def test_damage(study, rerun):
    before = study.figures()
    weights = next(study.folder.glob("results/store/learn/*/model.safetensors"))
    kept = next(study.folder.glob("results/store/kept/learn-*/model.safetensors"))
    for files, trained in [([weights], []), ([weights, kept], ["learn"])]:
        content = weights.read_bytes()
        for file in files:
            save(file, content[:-1] + bytes([content[-1] ^ 1]))
        assert rerun()[1] == trained
        assert f"{weights.relative_to(study.folder)} is damaged" in rerun.said
        assert study.figures() == before
        weights.unlink()  # it is a link to the kept one again
        weights.write_bytes(content)
    assert len(list(study.folder.glob("results/store/set_aside/*"))) == 1


@pytest.fixture
def upgraded(study, root, tmp_path):
    """Gives the rules that are due under a copy of auricle in which one file is edited."""

    def run(file):
        shutil.copy(root / "Snakefile", tmp_path)
        for folder in ("src", "workflow", "envs", "profiles"):
            shutil.copytree(root / folder, tmp_path / folder)
        with (tmp_path / "src/auricle" / file).open("a") as code:
            code.write("# edited\n")
        command = [sys.executable, "-m", "snakemake", "tables", "-n", "--configfile=auricle.yaml"]
        command += ["-s", tmp_path / "Snakefile"]
        done = subprocess.run(command, cwd=study.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:]
        return set(re.findall(r"^(?:local)?rule (\w+):", done.stdout, re.MULTILINE))

    return run


@line("auricle's code in `report/`")
def test_the_reports_code(upgraded):
    assert upgraded("report/tables/results.py") == {"tables"}


@line("auricle's other code, or the machine")
def test_other_code(upgraded):
    assert upgraded("training/loop.py") == set()
