"""Checking, cleaning and sharing a real store, and taking over one of the first layout."""

import json
import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from tiny_study import Content, Study
from typer.testing import CliRunner

from auricle.cli.main import app
from auricle.errors import AuricleError
from auricle.files import read_json, remove, sha256_of, write_json
from auricle.recognizer.finished_run import FinishedRun


@pytest.fixture
def auricle(monkeypatch):
    def run(folder, *arguments):
        monkeypatch.chdir(folder)
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run


def models(study):
    return sorted(path.name for path in study.folder.glob("results/store/kept/*"))


def rules_in(said):
    return set(re.findall(r"^(?:local)?rule (\w+):", said, re.MULTILINE))


def test_check_names_a_damaged_file_and_the_next_run_mends_it(study, auricle, quick_run):
    assert auricle(study.folder, "clean", "--check").exit_code == 0
    file = max(study.folder.glob("results/store/embed/*/*"), key=lambda each: each.stat().st_size)
    os.truncate(file, 10)
    checked = auricle(study.folder, "clean", "--check", "--json")
    assert checked.exit_code == 1
    assert json.loads(checked.stdout)["damaged"] == [str(file.relative_to(study.folder))]
    assert quick_run(study.folder, "tables").trained == []
    assert auricle(study.folder, "clean", "--check").exit_code == 0


def test_cut_weights_are_refused_by_what_exports_and_prepares(study):
    os.truncate(next(study.folder.glob("results/store/learn/*/model.safetensors")), 100)
    run = FinishedRun(study.folder / "results/study")
    (folder,) = study.folder.glob("results/store/learn/*")
    with pytest.raises(AuricleError, match=r"model\.safetensors is damaged"):
        run.stored(f"learn/{folder.name}", "the model")


def test_an_old_model_goes_only_when_clean_is_told_to_delete(study, auricle, quick_run):
    first = models(study)
    study.content = study.content.toggled("edited", (1, 0))
    second = quick_run(study.write().folder, "tables").trained
    unused = json.loads(auricle(study.folder, "clean", "--json").stdout)["unused"]
    assert [each["path"] for each in unused] == [f"results/store/kept/{each}" for each in first]
    assert models(study) == sorted(first + second)
    auricle(study.folder, "clean", "--delete")
    assert models(study) == sorted(second)
    assert "Nothing to be done" in quick_run(study.folder, "tables").said


def test_clean_keeps_the_work_of_all_who_share_a_store(study, auricle, quick_run, tmp_path):
    other = Study(tmp_path / "other", Content(epochs=2)).write()
    (other.folder / "results").mkdir()
    (other.folder / "results/store").symlink_to(study.folder / "results/store")
    assert len(quick_run(other.folder, "tables").trained) == 2
    for folder in (study.folder, other.folder):
        assert json.loads(auricle(folder, "clean", "--json").stdout)["unused"] == []
    other.folder.rename(tmp_path / "unmounted")
    assert json.loads(auricle(study.folder, "clean", "--json").stdout)["unused"] == []


def as_the_first_layout(study):
    store = study.folder / "results/store"
    for path in [*store.glob("*/*/.record.json"), *study.folder.glob("results/study/.*.stamp")]:
        path.unlink()
    for name in ("kept", "content_ids", "locks", "layout.json"):
        remove(store / name)
    for file in store.glob("*/*/job.json"):
        # There, no model was older than its parents.
        notes = (read_json(file) | {"started": "2026-01-01T00:00:00+00:00"}).items()
        write_json(file, {key: each for key, each in notes if key not in ("digest", "content_id")})
    shutil.rmtree(study.folder / ".snakemake")


def test_a_store_of_the_first_layout_is_only_scored_again(study, quick_run):
    figures, before = study.figures(), models(study)
    as_the_first_layout(study)
    done = quick_run(study.folder, "tables")
    assert (done.status, done.trained) == (0, [])
    assert rules_in(done.said) == {
        "score_verification",
        "rescore",
        "tables",
    }  # for `gallery_rank1_mean`
    assert (study.figures(), models(study)) == (figures, before)


def test_its_models_outlive_data_that_changed_before_the_upgrade(study, quick_run):
    figures = study.figures()
    as_the_first_layout(study)
    for trainings in (2, 0):
        study.content = study.content.toggled("edited", (1, 0))
        assert len(quick_run(study.write().folder, "tables").trained) == trainings
    assert study.figures() == figures


def test_its_cut_model_is_set_aside_and_trained_again(study, quick_run):
    figures = study.figures()
    as_the_first_layout(study)
    os.truncate(next(study.folder.glob("results/store/learn/*/model.safetensors")), 100)
    assert [each[:5] for each in quick_run(study.folder, "tables").trained] == ["learn"]
    assert study.figures() == figures
    assert len(list(study.folder.glob("results/store/set_aside/*"))) == 1


def test_its_images_are_decoded_again_only_if_a_correction_changes_one(study, quick_run):
    """The first layout's reader divided twelve bits by 257, so the stored image was dark."""
    levels = np.random.default_rng(0).integers(0, 4096, (12, 8), np.uint16)
    file = study.folder / "images/2-3.bmp"
    Image.fromarray((levels / 257).round().astype(np.uint8)).save(file, "PNG")
    quick_run(study.folder, "tables")
    dark = study.figures()
    as_the_first_layout(study)

    Image.fromarray(levels).save(file, "PNG")
    (sources,) = study.folder.glob("results/store/index/*/sources.json")
    recorded = read_json(sources)
    recorded["files"][file.name][2] = sha256_of(file)
    write_json(sources, recorded)
    done = quick_run(study.folder, "tables")
    assert "correction to `decode`" in done.said
    assert (done.status, done.trained) == (0, [])
    assert study.figures() != dark
