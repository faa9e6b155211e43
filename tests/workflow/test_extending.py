"""The examples of docs/extending.md, applied to a copy of the project as the page says."""

import re
import shutil
from contextlib import closing

import pandas as pd
import pytest
from quick_runs import QuickRuns


@pytest.fixture(scope="module")
def examples(root):
    return re.findall(
        r"(?ms)^```(python|yaml)\n(.*?)^```", (root / "docs/extending.md").read_text()
    )


def apply(example, project):
    heading, _, code = example.partition("\n")
    name, _, above = heading.removeprefix("# ").partition(", above: ")
    text = (project / name).read_text() if above else ""
    assert not above or text.count(f"\n{above}") == 1, heading
    (project / name).write_text(text.replace(f"\n{above}", f"\n{code}{above}") if above else code)


def test_a_step_a_tool_a_loss_a_metric_and_a_study_reach_the_report(root, examples, tmp_path):
    project, work = tmp_path / "auricle", tmp_path / "work"
    for folder in ("src", "workflow", "envs", "profiles"):
        shutil.copytree(root / folder, project / folder)
    shutil.copy(root / "Snakefile", project)
    work.mkdir()
    for language, example in examples:
        if language == "yaml":
            (work / "auricle.yaml").write_text(example)
        elif not example.startswith("# Snakefile"):
            apply(example, project)
    with closing(QuickRuns(project)) as run:
        done = run(work)
    assert done.status == 0, done.said[-3000:]

    metrics = pd.read_csv(work / "results/extended/metrics.csv")
    value = metrics.set_index(["metric", "condition"])["value"]
    assert value["laplacian_variance", "sharp"] > 2 * value["laplacian_variance", "cropped"]
    assert 0 <= value["min_hter", "sharp"] <= value["eer", "sharp"]
    (estimates,) = work.glob("results/store/verify/*/estimates.json")
    assert "min_hter" in estimates.read_text()
    page = (work / "results/extended/report.html").read_text()
    for text in ("HTER", "laplacian_variance", "Masks (oval", "Condition sharp"):
        assert text in page


@pytest.fixture
def as_module(examples, quick_run, study):
    (snakefile,) = (text for _, text in examples if text.startswith("# Snakefile"))
    (study.folder / "Snakefile").write_text(snakefile + '\nonstart:\n    print("My own handler")\n')
    return lambda *targets: quick_run(study.folder, *targets, snakefile="Snakefile")


def test_a_users_snakefile_gets_tables_from_the_module(as_module, study):
    figures = study.figures()
    shutil.rmtree(study.folder / "results")
    done = as_module("aucs")
    assert (done.status, len(done.trained)) == (0, 2), done.said[-3000:]
    assert "My own handler" in done.said
    assert study.figures() == figures
    assert float((study.folder / "aucs.csv").read_text().split(",")[-1]) == figures["pairs", "auc"]


def test_contents_decide_what_reruns_under_a_module(as_module, study):
    for file in study.folder.glob("results/store/clean/*"):
        file.touch()
    assert "rule train_embedder" not in as_module("aucs").said
    study.content = study.content.toggled("edited", (1, 0))
    study.write()
    assert len(as_module("aucs").trained) == 2


def test_the_checks_before_a_run_hold_under_a_module(as_module, study):
    config = study.folder / "auricle.yaml"
    config.write_text(config.read_text().replace("path: images", "path: elsewhere"))
    done = as_module("aucs")
    assert done.status == 2
    assert "Nothing was started" in done.said and "elsewhere" in done.said
