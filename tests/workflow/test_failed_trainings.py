"""A sweep in which one learning rate wrecks the network, and results that are too many to show."""

import numpy as np
import pandas as pd
import pytest
import yaml
from tiny_study import Study

from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.recognizer.export import export_model


@pytest.fixture(scope="module")
def results(quick_run, tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("failed")).write()
    settings, model = study.settings(), "timm:test_resnet"
    sound = {"canvas": [32, 48], "batch_size": 6, "epochs": 2, "learning_rate": 1e-4}
    settings["recipes"] = {"wrecked": sound | {"learning_rate": 3}, "sound": sound}
    names = settings["experiments"]["names"]
    names["grid"] = {"model": model, "recipe": ["wrecked", "sound"]}
    settings["experiments"] = {
        "all": names
        | {
            "ensembles": {"both": [{"model": model, "recipe": r} for r in ("wrecked", "sound")]},
            "baseline": "sound",
            "compare": [{"recipe": ["wrecked", "sound"]}],
        },
        "best": names | {"choose": "rank1"},
    }
    (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(study.folder)
    assert done.status == 0, done.said[-3000:]
    return study.folder / "results/study"


def test_it_and_its_ensemble_have_no_figure_anywhere(results):
    metrics = pd.read_csv(results / "metrics.csv").query("experiment == 'all'")
    failed = metrics["recipe"].str.contains("wrecked")
    assert metrics["metric"][failed].tolist() == ["diverged"] * 2
    assert "rank1" in set(metrics["metric"][~failed])
    summary = read_json(results / "summary.json")
    assert [row["Value"] == "failed" for row in summary["headlines"]] == [True, False, True, False]
    assert any("diverged" in warning for warning in summary["warnings"])
    for name in ("results_all", "identification", "ablation", "costs"):
        lines = (results / f"tables/{name}.csv").read_text().splitlines()[1:]
        assert all(("failed" in line) == ("wrecked" in line) for line in lines)
    assert pd.read_csv(results / "comparisons.csv")["difference"].isna().all()


def test_no_choice_takes_it(results):
    chosen = pd.read_csv(results / "metrics.csv").query("experiment == 'best' & metric == 'rank1'")
    assert chosen["recipe"].tolist() == ["sound"]


def test_it_is_exported_only_on_request(results, tmp_path):
    with pytest.raises(AuricleError, match=r"diverged.*--allow-diverged"):
        export_model(results, "all/wrecked", tmp_path)
    assert "wrecked" in export_model(results, "all/wrecked", tmp_path, allow_diverged=True).name


def test_the_headline_is_the_best_on_validation_images_or_else_the_first(study, quick_run):
    paths = sorted(file.name for file in (study.folder / "images").glob("*.bmp"))
    models = [f"n{number}" for number in range(9)]
    for number, name in enumerate(models):
        (study.folder / name).mkdir()
        vectors = np.random.default_rng([number, 1]).normal(size=(len(paths), 4))
        np.save(study.folder / name / "embeddings.npy", vectors)
        (study.folder / name / "labels.csv").write_text("\n".join(["path", *paths]))
    settings = study.settings() | {"embeddings": {n: {"folders": {"ears": n}} for n in models}}
    settings["datasets"]["ears"]["parts"] = {f"p{n}": {"mod": [3, n]} for n in range(3)}
    plain = {"study": "verification", "train": "ears:p0", "test": "ears:p1", "protocols": "subject"}
    plain["grid"] = {"model": [f"given:{name}" for name in models]}
    settings["experiments"] = {"plain": plain, "validated": plain | {"validation": "ears:p2"}}
    (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(study.folder, "tables")
    assert done.status == 0, done.said[-3000:]
    metrics = pd.read_csv(study.folder / "results/study/metrics.csv")
    best = metrics.loc[metrics.groupby("metric")["value"].idxmax()].set_index("metric")["model"]
    assert best["auc"] not in (best["validation_auc"], "given:n0")
    shown = read_json(study.folder / "results/study/summary.json")["headlines"]
    assert [row["Model"].split()[0] for row in shown] == ["given:n0", best["validation_auc"]]
