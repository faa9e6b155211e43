"""examples/method_paper on a few synthetic ears, and a choice in identification."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import auricle
from auricle.config.yaml_files import read_yaml, with_numbers
from auricle.recognizer.export import export_model

RECIPES = ["cosface", "arcface", "adaface", "two_centres"]
TITLES = ["CosFace", "ArcFace", "AdaFace", "Two centres"]


@pytest.fixture(scope="module")
def paper(root, quick_run, small_weights, tmp_path_factory):
    folder = shutil.copytree(root / "examples/method_paper", tmp_path_factory.mktemp("paper") / "p")
    settings = with_numbers(read_yaml(folder / "auricle.yaml"))
    settings["datasets"]["ears"]["synthetic"] = {"subjects": 16, "pictures": 4, "size": [32, 48]}
    settings["experiments"]["losses"]["grid"]["model"] = "timm:test_resnet"
    del settings["titles"]["timm:resnet18.a1_in1k"]
    settings["weights"] = {"timm:test_resnet": str(small_weights / "weights.safetensors")}
    for recipe in settings["recipes"].values():
        recipe |= {"epochs": 2, "canvas": [32, 48]}
    (folder / "auricle.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    done = quick_run(folder)
    assert (done.status, len(done.trained)) == (0, 24), done.said[-3000:]
    return folder


def values(metrics, metric):
    return metrics[metrics["metric"] == metric].set_index(["recipe", "learning_rate", "seed"])[
        "value"
    ]


def test_only_the_best_rate_of_each_loss_meets_the_test_set(paper):
    metrics = auricle.results(paper / "results/method").metrics
    means = values(metrics, "validation_auc").groupby(["recipe", "learning_rate"]).mean()
    assert len(means) == 8
    winners = set(means.groupby("recipe").idxmax())
    assert set(values(metrics, "auc").index) == {(*w, seed) for w in winners for seed in range(3)}
    assert len(list(paper.glob("results/store/embed/*ears_test*"))) == 12


def test_each_model_is_its_best_epochs(paper):
    results = auricle.results(paper / "results/method")
    best = results.curves.groupby(["recipe", "settings", "seed"])["validation_auc"].max()
    assert len(results.curves) == 48
    final = values(results.metrics, "validation_auc").sort_index()
    assert best.tolist() == pytest.approx(final.tolist())


def test_the_ablation_gives_each_loss_against_the_baseline(paper):
    results = auricle.results(paper / "results/method")
    means = values(results.metrics, "auc").groupby("recipe").mean()
    found = results.comparisons.query("metric == 'auc'").set_index("recipe")
    assert found["difference"].to_dict() == pytest.approx(
        (means - means["cosface"])[RECIPES[1:]].to_dict()
    )
    assert ((found["low"] <= found["difference"]) & (found["difference"] <= found["high"])).all()
    table = pd.read_csv(paper / "results/method/tables/ablation.csv")
    assert table["Recipe"].tolist() == TITLES
    assert table["Difference"][0] == "baseline"
    chosen = pd.read_csv(paper / "results/method/tables/validation.csv").query("Chosen == 'yes'")
    assert chosen["learning_rate"].tolist() == table["learning_rate"].tolist()


def test_a_quoted_row_is_marked_and_cited_and_enters_no_figure(paper):
    results = paper / "results/method"
    row = pd.read_csv(results / "tables/results_losses.csv", dtype=str).iloc[-1]
    assert (row["Model"], row["AUC"]) == ("ViT-T p28 s14 (quoted)", "0.7838")
    assert "@article{arun2025," in (results / "references.bib").read_text()
    for name in ("metrics", "comparisons"):
        assert "ViT" not in (results / f"{name}.csv").read_text()


def test_the_plots_points_give_each_models_auc(paper):
    points = pd.read_csv(paper / "results/method/figures/losses_det.csv")
    means = values(auricle.results(paper / "results/method").metrics, "auc").groupby("recipe")
    for recipe, (title, curve) in zip(RECIPES, points.groupby("model", sort=False), strict=True):
        assert title == TITLES[RECIPES.index(recipe)]
        area = np.trapezoid(1 - curve["fnmr"], curve["fmr"])
        assert area == pytest.approx(means.mean()[recipe], abs=0.02)


def test_the_plot_is_a_column_wide_and_holds_its_fonts(paper):
    content = (paper / "results/method/figures/losses_det.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content)[1]) == pytest.approx(3.4 * 72)
    assert b"/FontFile2" in content and b"/Type3" not in content


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_paper_compiles_with_its_citation(paper):
    latex = ["pdflatex", "-halt-on-error", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, latex):
        done = subprocess.run(command, cwd=paper, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-2000:]
    assert "undefined" not in done.stdout and "Overfull" not in done.stdout
    assert "Arun" in (paper / "paper.bbl").read_text()


def test_the_store_and_tensorboard_show_the_swept_setting(paper):
    board = min(paper.glob("results/logs/tensorboard/*learning_rate_0.002-seed2-*"))
    curve = pd.read_csv(paper / "results/store/learn" / board.name / "curve.csv")
    events = EventAccumulator(str(board)).Reload().Scalars("validation_auc")
    assert [each.value for each in events] == pytest.approx(curve["validation_auc"].tolist())


def test_the_chosen_model_exports_with_its_own_thresholds(paper, tmp_path, noise):
    card = export_model(paper / "results/method", "two_centres/seed1", tmp_path / "model")
    metrics = auricle.results(paper / "results/method").metrics
    validated = values(metrics, "validation_eer")["two_centres"]
    rate = float(card.name.split("learning_rate=")[1].split("/")[0])
    assert card.thresholds[0].false_accept_rate == pytest.approx(validated[rate, 1])
    assert auricle.load(tmp_path / "model").embed([noise()]).shape == (1, 128)


def test_an_edit_of_the_loss_trains_only_its_models(paper, quick_run, tmp_path):
    folder = shutil.copytree(paper, tmp_path / "copy")
    (folder / "my_loss.py").write_text((folder / "my_loss.py").read_text() + "# edited\n")
    assert "At most 6 trainings will run." in quick_run(folder, "--dry-run", "--quiet").said


def test_identification_chooses_on_held_out_training_images(study, quick_run):
    settings = study.settings()
    del settings["experiments"]["pairs"]
    settings["recipes"]["quick"]["validation_fraction"] = 0.5
    names = settings["experiments"]["names"]
    names |= {"choose": "cmc_auc", "grid": names["grid"] | {"epochs": [1, 30]}}
    (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(study.folder, "tables")
    assert done.status == 0, done.said[-3000:]
    metrics = auricle.results(study.folder / "results/study").metrics.set_index(
        ["metric", "epochs"]
    )
    assert metrics["value"]["rank1"].index.tolist() == [
        metrics["value"]["validation_cmc_auc"].idxmax()
    ]
    for ranks in map(pd.read_csv, study.folder.glob("results/store/rank/*held_out*/ranks.csv")):
        assert len(ranks) == 6 and ranks["id"].str.contains("-[01].bmp").all()


@pytest.mark.parametrize("choose", [None, {"by": None}])
def test_a_sweep_stays_apart_in_every_other_table(study, quick_run, choose):
    settings = study.settings()
    parts = {"validation": {"subjects": ["5", "6"]}, "test": {"subjects": ["2", "4"]}}
    settings["datasets"]["ears"]["parts"] |= parts
    settings["conditions"] = {"even": {"step": "clahe"}}
    settings["experiments"]["pairs"]["validation"] = "ears:validation"
    for experiment in settings["experiments"].values():
        experiment["grid"] = experiment["grid"] | {"epochs": [1, 2], "condition": ["raw", "even"]}
        experiment |= {"compare": {"condition": ["even", "raw"]}, "breakdowns": "fold"}
        experiment |= {"choose": choose, "baseline": {"condition": "raw"}}
    (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(study.folder, "tables")
    assert done.status == 0, done.said[-3000:]
    results = auricle.results(study.folder / "results/study")
    found = results.comparisons.query("metric in ['auc', 'rank1']")
    counts = found.groupby(["experiment", "factor"]).size()
    assert counts.tolist() == [1 if choose else 2] * 4
    for name in ("verification", "identification", "ablation"):
        assert set(pd.read_csv(results.folder / f"tables/{name}.csv")["Seeds"]) == {1}
    assert "epochs" in results.breakdowns
