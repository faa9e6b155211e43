"""`auricle compare` and `auricle share`, against the figures that the runs themselves wrote."""

import io
import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from tiny_study import Content, Study

from auricle.evidence.sharing import share


@pytest.fixture
def answer(command):
    def run(*arguments):
        done = command(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def run_with(quick_run, study, name, change=None):
    settings = study.settings() | {"name": name}
    settings["experiments"]["pairs"]["write"] = "scores"
    if change:
        change(settings)
    (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(study.folder, "tables")
    assert done.status == 0, done.said[-3000:]
    return study.folder / "results" / name


@pytest.fixture(scope="module")
def runs(quick_run, tmp_path_factory):
    """Two runs on copies of the data under other names, one with both, and one on other images."""

    def study(**more):
        return Study(tmp_path_factory.mktemp("study"), **more).write()

    def both(settings):
        quick = settings["recipes"]["quick"]
        settings["recipes"] = {"short": quick, "long": quick | {"epochs": 9}}
        for experiment in settings["experiments"].values():
            experiment["grid"] = {"model": "net:Net", "recipe": ["short", "long"]}
            experiment["compare"] = {"recipe": ["short", "long"]}

    edited = Content(edited=frozenset({(2, 3)}))
    return {
        "short": run_with(quick_run, study(), "short"),
        "long": run_with(quick_run, study(content=Content(epochs=9), dataset="lobes"), "long"),
        "both": run_with(quick_run, study(), "both", both),
        "edited": run_with(quick_run, study(content=edited), "edited"),
    }


@pytest.fixture(scope="module")
def package(tiny_run, tmp_path_factory):
    share(tiny_run / "results/tiny", file := tmp_path_factory.mktemp("package") / "tiny.zip")
    return file


FOUND = ["difference", "low", "high", "p_value"]


def test_two_runs_differ_as_their_models_do_within_one_run(runs, answer):
    found = pd.DataFrame(answer("compare", runs["short"], runs["long"])["comparisons"])
    within = pd.read_csv(runs["both"] / "comparisons.csv").set_index("metric")
    assert sorted(found["metric"]) == ["auc", "eer", "rank1", "rank5"]
    assert found["difference"].any()
    for row in found[found["metric"].isin(within.index)].itertuples():
        expected = within.loc[row.metric, FOUND].tolist()
        assert [getattr(row, name) for name in FOUND] == pytest.approx(expected)
        assert row.settings == {"epochs": ["1", "9"]}


def test_one_other_image_under_the_same_names_ends_the_pairing(runs, answer, command):
    for row in answer("compare", runs["short"], runs["edited"])["comparisons"]:
        assert [row[name] for name in FOUND] == [None] * 4
        assert row["first_value"] is not None and "not tested on the same images" in row["reason"]
    assert "not paired" in command("compare", runs["short"], runs["edited"]).stdout


def test_score_files_pair_with_each_other_and_with_a_run(runs, answer):
    (short,), (long,) = (runs[name].glob("scores/*_all.csv") for name in ("short", "long"))
    expected = answer("compare", runs["short"], runs["long"], "--first", "pairs")["comparisons"][0]
    for arguments in ([short, long], [runs["short"], long, "--first", "pairs"]):
        found = answer("compare", *arguments)["comparisons"][0]
        assert [found[n] for n in FOUND] == pytest.approx([expected[n] for n in FOUND], abs=5e-3)


def test_scores_that_name_nobody_stand_side_by_side_unpaired(answer, work):
    (work / "a.txt").write_text("1 0.9\n1 0.4\n-1 0.5\n-1 0.1\n")
    (work / "b.txt").write_text("1 0.9\n1 0.8\n-1 0.5\n-1 0.1\n")
    row = answer("compare", "a.txt", "b.txt")["comparisons"][0]
    assert (row["first_value"], row["second_value"], row["difference"]) == (0.75, 1, None)


def test_models_are_named_where_no_names_match(runs, command, answer):
    done = command("compare", runs["short"], runs["both"])
    assert done.returncode == 2 and "--first and --second" in done.stderr
    done = command("compare", runs["short"], runs["both"], "--first", "pairs")
    assert done.returncode == 2 and "fits several models" in done.stderr
    named = ["--first", "pairs", "--second", "pairs/short"]
    pair = runs["short"], runs["both"]
    row = answer("compare", *pair, *named)["comparisons"][0]
    assert (row["difference"], row["settings"]) == (0, {})
    assert "net:Net/quick against net:Net/short" in command("compare", *pair, *named).stdout
    assert r"\begin{tabular}" in command("compare", runs["short"], runs["long"], "--latex").stdout


def test_a_package_alone_gives_every_figure_and_interval_again(package, tiny_run, answer, work):
    shutil.copy(package, work)
    again = answer("score", "tiny.zip", "--intervals")["results"]
    metrics = pd.read_csv(tiny_run / "results/tiny/metrics.csv", keep_default_na=False)
    metrics = metrics[~metrics["metric"].str.startswith("validation_")]
    name = ["experiment", "dataset", "model", "recipe", "condition", "protocol"]
    checked = 0
    for labels, rows in metrics.query("study in ['verification', 'identification']").groupby(name):
        (found,) = (r for r in again if r["name"].partition("/trained-")[0] == "/".join(labels))
        for row in rows[rows["metric"].isin(found)].itertuples():
            assert found[row.metric] == pytest.approx(float(row.value), abs=1e-12)
            checked += 1
    assert checked == 54
    for row in answer("compare", tiny_run / "results/tiny", "tiny.zip")["comparisons"]:
        assert row["first_interval"] == pytest.approx(row["second_interval"], abs=1e-12)
        assert row["difference"] == 0
    assert [file.name for file in work.iterdir()] == ["tiny.zip"]


def test_a_package_holds_only_text_and_scores(package):
    with zipfile.ZipFile(package) as archive:
        names = archive.namelist()
        arrays = [np.load(archive.open(name)) for name in names if name.endswith(".npy")]
        assert "auricle score" in archive.read("README.md").decode()
    assert {name.rpartition(".")[2] for name in names} == {"csv", "md", "tex", "bib", "json", "npy"}
    assert {array.shape for array in arrays} == {(18 * 17 // 2,)}


def test_share_keeps_a_users_file_and_refuses_an_edited_table(runs, command, work):
    (work / "mine.zip").write_text("mine")
    assert command("share", runs["short"], "-o", "mine.zip").returncode == 2
    assert (work / "mine.zip").read_text() == "mine"
    project = shutil.copytree(runs["short"].parents[1], work / "copy")
    (project / "results/short/metrics.csv").write_text("better")
    done = command("share", project / "results/short", "-o", "new.zip")
    assert done.returncode == 2 and "metrics.csv is not as the run wrote it" in done.stderr
    assert not (work / "new.zip").exists()


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


def as_npy(array):
    np.save(content := io.BytesIO(), array, allow_pickle=True)
    return content.getvalue()


DAMAGE = {
    "a pickle": (".npy", lambda _: as_npy(np.array([Trap()]))),
    "no numbers": (".npy", lambda old: old[:-4] + np.float32("nan").tobytes()),
    "too few scores": (".npy", lambda old: old[:-4]),
    "a bomb": (".npy", lambda old: old + bytes(10**7)),
    "no table": (".csv", lambda _: b"\xff\x00"),
    "too many images": (".csv", lambda _: b"image,subject,identity\n" + b"a,b,c\n" * 10_001),
    "no JSON": ("package.json", lambda _: b"{"),
    "deep JSON": ("package.json", lambda _: b"[" * 10**5),
    "a list": ("package.json", lambda _: b"[]"),
    "a later format": ("package.json", lambda _: b'{"format_version": 2}'),
    "a path outside": ("package.json", lambda old: old.replace(b'"scores/', b'"../../')),
    "an escape code": ("run.json", lambda old: old.replace(b'"pairing"', b'"\\u001b[2J"')),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_package_is_refused_and_does_nothing(kind, package, command, work):
    ending, spoil = DAMAGE[kind]
    with zipfile.ZipFile(package) as source, zipfile.ZipFile("bad.zip", "w", 8) as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, spoil(content) if name.endswith(ending) else content)
    for arguments in (["score", "bad.zip"], ["compare", "bad.zip", package]):
        done = command(*arguments)
        assert done.returncode == 2 and "bad.zip" in done.stderr
    assert [file.name for file in work.iterdir()] == ["bad.zip"]


def test_a_package_past_the_limit_is_refused(package, command, monkeypatch):
    monkeypatch.setattr("auricle.evidence.package.MOST_BYTES", package.stat().st_size)
    assert "would unpack to more than" in command("score", package).stderr
