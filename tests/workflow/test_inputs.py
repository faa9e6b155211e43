"""How the workflow meets its data: missing, downloaded from loopback, changed, or leaking."""

import re
import shutil

import pytest
import yaml
from PIL import Image

from auricle.files import read_json, sha256_of


@pytest.fixture
def run(snakemake, tmp_path):
    def with_settings(settings, *arguments):
        (file := tmp_path / "mine.yaml").write_text(
            yaml.dump({"version": 1, "name": "mine"} | settings)
        )
        return snakemake(tmp_path, *arguments, config=file)

    return with_settings


@pytest.mark.parametrize("name", [None, "paper"])
def test_a_dry_run_needs_no_data(snakemake, root, tmp_path, name):
    done = snakemake(tmp_path, "-n", "-q", "rules", config=name and root / f"config/{name}.yaml")
    assert done.returncode == 0, done.stdout[-3000:]
    assert ("synthesize" in done.stdout) == (name is None)
    assert not (tmp_path / "results").exists()


def test_a_bad_config_gets_a_message_and_no_traceback(run):
    done = run({"devcie": "cpu"})
    assert done.returncode == 2
    assert "Did you mean 'device'" in done.stdout
    assert "Traceback" not in done.stdout


def test_one_check_lists_all_that_is_missing_before_any_work(run, address, tmp_path):
    datasets = {
        "awe": {"layout": "awe"},
        "gone": {"layout": "folders", "downloads": {f"{address}/gone.zip": None}},
        "drawn": {"layout": "synthetic"},
    }
    grid = {"model": "vgg11", "recipe": "tuned"}
    done = run(
        {
            "datasets": datasets | {"unused": {"layout": "uerc"}},
            "weights": {"vgg11": "absent.pth"},
            "recipes": {"tuned": {"strategy": "fine_tuning"}},
            "experiments": {
                "x": {"study": "identification", "datasets": [*datasets], "grid": grid}
            },
        }
    )
    assert done.returncode == 2
    assert re.findall(r"  - (\w+ \S+)", done.stdout) == [
        "Dataset 'awe'",
        "Dataset 'gone'",
        "Weights absent.pth:",
    ]
    assert "signed form" in done.stdout
    assert "skip_datasets" in done.stdout
    assert not (tmp_path / "results/store").exists()


def test_a_download_is_unpacked_and_a_later_edit_is_noticed(run, address, tmp_path, noise):
    for subject in "ab":
        (tmp_path / "tree" / subject).mkdir(parents=True)
        Image.fromarray(noise()).save(tmp_path / "tree" / subject / "1.png")
    shutil.make_archive(tmp_path / "served/ears", "zip", tmp_path / "tree")
    downloads = {f"{address}/ears.zip": sha256_of(tmp_path / "served/ears.zip")}
    settings = {
        "datasets": {"ears": {"layout": "folders", "downloads": downloads, "shards": 2}},
        "experiments": {"look": {"study": "preparation", "datasets": "ears"}},
    }

    def images():
        done = run(settings, "tables")
        assert done.returncode == 0, done.stdout[-3000:]
        return read_json(tmp_path / "results/mine/run.json")["provenance"]["datasets"]["ears"][
            "images"
        ]

    assert run(settings, "download").returncode == 0
    assert (tmp_path / "data/ears/b/1.png").exists()
    assert not (tmp_path / "results/store/index").exists()
    assert images() == 2
    Image.fromarray(noise()).save(tmp_path / "data/ears/a/2.png")
    assert images() == 3
    assert "Nothing to be done" in run(settings, "tables").stdout
    shutil.copytree(tmp_path / "served", tmp_path / "zipped/ears")
    wrong = run(settings | {"data_dir": "zipped"}, "-n")
    assert (wrong.returncode, "holds no images" in wrong.stdout) == (2, True)


def test_results_inside_the_dataset_are_refused(run):
    datasets = {"ears": {"layout": "folders", "path": "."}}
    done = run(
        {"datasets": datasets, "experiments": {"x": {"study": "preparation", "datasets": "ears"}}}
    )
    assert (done.returncode, "inside the dataset" in done.stdout) == (2, True)


def test_a_shared_subject_stops_the_run_before_training(run, synthetic_folder, tmp_path):
    parts = {"train": {"between": [1, 4]}, "test": {"between": [4, 6]}}
    experiment = {"study": "verification", "train": "ears:train", "test": "ears:test"}
    done = run(
        {
            "datasets": {
                "ears": {"layout": "manifest", "path": str(synthetic_folder), "parts": parts}
            },
            "recipes": {"any": {}},
            "experiments": {
                "x": experiment | {"grid": {"model": "vit_t_p56_s56", "recipe": "any"}}
            },
        }
    )
    assert done.returncode == 2
    assert "shares 1 subjects with it: 004" in done.stdout.splitlines()[-1]
    assert "Traceback" not in done.stdout
    assert not (tmp_path / "results/logs/learn").exists()
