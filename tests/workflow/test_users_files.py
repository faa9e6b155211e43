"""No command loses a file of the user's, and a narrow run erases nothing of a wider one."""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import yaml

from auricle.written import LIST, REPLACED

RESULTS = Path("results/study")
# Some of these are names that auricle would write itself.
NAMES = ["mine.txt", "my plot.png", "weights.pt", "ablation.tex", "labels.csv", "datasets.md"]


def edit_settings(study, change):
    settings = study.settings()
    change(settings)
    (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))


def experiments(study):
    return set(pd.read_csv(study.folder / RESULTS / "metrics.csv")["experiment"])


@pytest.mark.parametrize("seed", [0, 1])
def test_no_sequence_of_commands_changes_a_users_file(study, quick_run, command, monkeypatch, seed):
    monkeypatch.chdir(study.folder)
    rng, planted, statuses = random.Random(seed), {}, []

    def configure(epochs):
        study.content = replace(study.content, epochs=epochs)

        def change(settings):
            settings["experiments"]["pairs"]["write"] = ["protocols", "scores"]
            settings["recipes"]["still"] = {"strategy": "frozen", "canvas": [32, 48]}
            grid = {"model": "colour_histogram", "recipe": "still"}
            settings["experiments"]["control"] = settings["experiments"]["pairs"] | {"grid": grid}

        edit_settings(study, change)
        return 0

    def cli(*arguments):
        return lambda: command(*arguments).returncode

    actions = [
        lambda: quick_run(study.folder, "tables").status,
        cli("export", RESULTS, "control", "-o", "model"),
        cli("embed", "model", "images", "-o", "embedded"),
        cli("enrol", "model", "images", "-o", "embedded/gallery", "--keep-all"),
        cli("prepare", RESULTS, "images", "-o", "prepared", "--condition", "raw"),
        cli(
            "score", "embedded/embeddings.npy", "embedded/labels.csv", "--write-scores", "s/all.csv"
        ),
        cli("clean", "--delete"),
        lambda: configure(rng.randint(1, 2)) or quick_run(study.folder, "tables").status,
        lambda: quick_run(study.folder, "tables", "--config", "run=names").status,
    ]
    configure(1)
    assert [action() for action in actions[:6]] == [0] * 6
    actions.append(cli("init", "images"))
    for action in rng.sample(actions, len(actions)) + rng.sample(actions, 4):
        roots = map(Path, ["results", "model", "embedded", "prepared", "s"])
        folders = sorted(
            each for root in roots for each in [root, *root.rglob("*")] if each.is_dir()
        )
        # A file in a stored job stops a run that redoes it, so few get one, and lose it after that.
        files = [f / rng.choice(NAMES) for f in folders if len(f.parts) < 4 or rng.random() < 0.03]
        files = [file for file in files if not file.exists()]
        if rng.random() < 0.3:
            files.append(
                Path(rng.choice(["s/all.csv", "prepared/1-0.png", "prepared/prepared.csv"]))
            )
        for file in files:
            planted[file] = rng.randbytes(8).hex()
            file.write_text(planted[file])
        statuses.append(action())
        assert {file: file.read_text() for file in planted} == planted
        for file in [file for file in planted if statuses[-1] and len(file.parts) > 4]:
            file.unlink()
            del planted[file]
    assert set(statuses) == {0, 2}
    assert statuses.count(0) > len(statuses) / 2


@pytest.mark.parametrize("name", ["metrics.csv", "tables/results_pairs.tex"])
def test_an_edited_result_stops_a_run_before_it_trains(study, quick_run, name):
    (edited := study.folder / RESULTS / name).write_text("by hand")
    study.content = replace(study.content, epochs=2)
    done = quick_run(study.write().folder, "tables")
    assert (done.status, done.trained, edited.read_text()) == (2, [], "by hand")
    assert f"{name} has been edited" in done.said
    edited.rename(edited.with_name("mine"))
    assert quick_run(study.folder, "tables").status == 0


def test_a_folder_without_a_list_goes_on_and_loses_nothing(study, quick_run):
    results = study.folder / RESULTS
    (results / LIST).unlink()
    (results / "tables/results_pairs.tex").write_text("by hand")
    (results / "tables/mine.tex").write_text("mine")
    assert quick_run(study.folder, "tables", "--config", "run=pairs").status == 0
    assert "AUC" in (results / "tables/results_pairs.tex").read_text()
    assert (results / "tables/mine.tex").read_text() == "mine"
    assert (results / REPLACED / "1/tables/results_pairs.tex").read_text() == "by hand"


@pytest.mark.parametrize("narrowing", ["run=names", "only={dataset: 'ears:test'}"])
def test_a_narrow_run_shows_what_the_store_holds(study, quick_run, narrowing):
    def written():
        files = [
            *(study.folder / RESULTS).glob("*.csv"),
            *(study.folder / RESULTS).glob("tables/*"),
        ]
        return {file: file.read_bytes() for file in files}

    before = written()
    assert quick_run(study.folder, "tables", "--config", narrowing).status == 0
    assert written() == before


def test_a_narrow_run_leaves_out_what_is_stale(study, quick_run):
    study.content = study.content.toggled("edited", (2, 3))
    assert quick_run(study.write().folder, "tables", "--config", "run=names").status == 0
    assert experiments(study) == {"names"}
    assert not (study.folder / RESULTS / "tables/results_pairs.tex").exists()
    warnings = json.loads((study.folder / RESULTS / "summary.json").read_text())["warnings"]
    assert any(warning.endswith("no current results: pairs.") for warning in warnings)


def test_the_results_of_a_skipped_dataset_stay_while_it_is_away(study, quick_run):
    def add_a_copy(settings):
        settings["datasets"]["copy"] = settings["datasets"]["ears"] | {"path": "copy"}
        settings["experiments"]["again"] = settings["experiments"]["names"] | {"datasets": "copy"}

    shutil.copytree(study.folder / "images", study.folder / "copy")
    edit_settings(study, add_a_copy)
    assert quick_run(study.folder, "tables").status == 0
    shutil.rmtree(study.folder / "copy")
    done = quick_run(study.folder, "tables", "--config", "skip_datasets=copy")
    assert done.status == 0, done.said[-2000:]
    assert experiments(study) == {"pairs", "names", "again"}


@pytest.mark.parametrize(("store", "mode"), [(0o755, 0o700), (0o2775, 0o750)])
def test_closing_the_data_closes_its_copies_but_not_to_a_sharing_group(
    study, quick_run, store, mode
):
    (study.folder / "images").chmod(0o700)
    (study.folder / "results/store").chmod(store)
    assert quick_run(study.folder, "tables").status == 0
    copies = [
        job for stage in ("clean", "embed") for job in study.folder.glob(f"results/store/{stage}/*")
    ]
    assert {job.stat().st_mode & 0o777 for job in copies} == {mode}
