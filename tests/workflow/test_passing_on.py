"""A name and a path that are planted in a dataset reach no file that is meant to be passed on."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image
from safetensors.numpy import save_file
from tiny_study import NETWORK

from auricle.evidence.sharing import share
from auricle.recognizer.export import export_model

NAME, PLACE = "Zebedee", "quokka"
PEOPLE = [f"{NAME} {letter}" for letter in "abcdefgh"]


def settings(data, **open_set):
    parts = {"test": {"subjects": PEOPLE[:4]}, "train": "rest"}
    grid = {"model": "net:Net", "recipe": "quick"}
    recipe = {"canvas": [8, 12], "batch_size": 6, "epochs": 1, "classes": "subject"}
    pairs = {"study": "verification", "train": "d:train", "test": "d:test", "protocols": "subject"}
    return {
        "version": 1,
        "name": "r",
        "device": "cpu",
        "data_dir": str(data.parent),
        "datasets": {"d": {"layout": "folders", "path": str(data), "parts": parts, "shards": 1}},
        "weights": {"net:Net": str(data.parent / f"{PLACE}.safetensors")},
        "recipes": {"quick": recipe | {"strategy": "fine_tuning"}},
        "experiments": {
            "open": pairs | {"grid": grid, **open_set},
            "closed": {
                "study": "identification",
                "datasets": "d",
                "grid": grid,
                "write": "protocols",
            },
        },
    }


def run(quick_run, folder, given, *targets):
    (folder / "net.py").write_text(NETWORK.format(gain=1))
    (folder / "auricle.yaml").write_text(yaml.safe_dump(given))
    done = quick_run(folder, *targets)
    assert done.status == 0, done.said[-3000:]
    return folder / "results/r"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp(PLACE) / f"{PLACE} ears", np.random.default_rng(0)
    for person in PEOPLE:
        (folder / person).mkdir(parents=True)
        for number in range(1 if person == PEOPLE[-1] else 4):
            image = Image.fromarray(rng.integers(0, 256, (12, 8, 3), np.uint8))
            image.save(folder / person / f"{NAME}{number}.png")
    shutil.copy(folder / PEOPLE[4] / f"{NAME}0.png", folder / PEOPLE[5] / f"{NAME} again.png")
    (folder / PEOPLE[0] / f"{NAME} broken.png").write_text("no image")
    weights = {"weight": rng.normal(size=(8, 3, 3, 3)), "bias": np.zeros(8)}
    save_file(weights, folder.parent / f"{PLACE}.safetensors")
    listed = [f"{PEOPLE[0]}/{NAME}0.PNG\t{person}/{NAME}1.png\n" for person in PEOPLE[:3]]
    (folder.parent / f"{PLACE}.tsv").write_text("".join(listed))
    return folder


@pytest.fixture(scope="module")
def results(quick_run, data, tmp_path_factory):
    given = settings(
        data,
        write=["protocols", "scores"],
        errors=True,
        search={"draws": 1},
        breakdowns=["subject"],
        pairs={"listed": {"file": str(data.parent / f"{PLACE}.tsv")}},
    )
    return run(quick_run, tmp_path_factory.mktemp("project"), given)


def test_nothing_to_pass_on_holds_the_name_or_the_path(results, tmp_path, monkeypatch):
    monkeypatch.chdir(project := results.parents[1])
    export_model(results, "open", tmp_path / "model", onnx=True)
    share(results, tmp_path / "package.zip")
    shutil.unpack_archive(tmp_path / "package.zip", tmp_path / "package")
    files = [file for file in [*results.rglob("*"), *tmp_path.rglob("*")] if file.is_file()]
    secret = re.compile("|".join(map(re.escape, [NAME, PLACE, str(project)])).encode())
    telling = [f for f in files if f.parent.name != "figures" and secret.search(f.read_bytes())]
    names = {re.sub(r"open_.*_", "", f.relative_to(f.parents[1]).as_posix()) for f in telling}
    owners = {"r/errors.csv", "r/summary.json", "tables/dropped.csv", "tables/errors.csv"}
    assert names == owners | {"scores/listed.tsv"}


def test_the_answer_to_a_list_keeps_its_paths(results, data):
    (answer,) = results.glob("scores/*.tsv")
    paths = [line.rpartition("\t")[0] for line in answer.read_text().splitlines()]
    assert paths == (data.parent / f"{PLACE}.tsv").read_text().splitlines()


def test_the_owner_can_look_each_pseudonym_up(results):
    key = pd.read_csv(results.parent / "store/pseudonyms/r.csv", index_col="pseudonym")["name"]
    (scores,) = results.glob("scores/*_all.csv")
    tested = pd.read_csv(results / "protocols/open_d-test.csv")["subject"]
    assert set(key[tested]) == set(key[pd.read_csv(scores)["probe_subject_id"]]) == set(PEOPLE[:4])


def test_the_page_links_to_the_sheets_of_people(results):
    page = (results / "report.html").read_text()
    linked = re.findall(r'<img src="(figures/[^"]+)"', page)
    sheets = {
        f"figures/{file.name}"
        for kind in ("sheet", "errors", "explained")
        for file in results.glob(f"figures/{kind}_*.png")
    }
    assert set(linked) == sheets
    assert len(sheets) == 3
    assert page.count("data:image/") == len(list(results.glob("figures/*.png"))) - 3


def test_protocols_read_back_on_a_copy_with_other_names(results, data, quick_run, tmp_path):
    copy = shutil.copytree(data.parent, tmp_path / "theirs") / data.name
    for person in PEOPLE:
        (copy / person).rename(copy / person.replace(NAME, "someone"))
    protocols = results / "protocols"
    (search,), (pairs,) = protocols.glob("*_search.csv"), protocols.glob("*_listed.csv")
    given = settings(copy, search={"file": str(search)}, pairs={"listed": {"file": str(pairs)}})
    given["datasets"]["d"]["parts"]["test"] = {"file": str(protocols / "open_d-test.csv")}
    given["experiments"]["closed"]["split"] = {"file": str(protocols / "closed_d_split_seed0.csv")}
    theirs = run(quick_run, tmp_path, given, "tables")
    tables = [pd.read_csv(each / "metrics.csv")[["metric", "value"]] for each in (results, theirs)]
    pd.testing.assert_frame_equal(*tables)


def test_clean_knows_the_true_config_from_the_store(results, command, monkeypatch, tmp_path):
    monkeypatch.chdir(shutil.copytree(results.parents[1], tmp_path / "project"))
    (tmp_path / "project/auricle.yaml").unlink()
    assert json.loads(command("clean", "--json").stdout)["unused"] == []
