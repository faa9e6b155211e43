import re
import shutil
import subprocess
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from auricle.data.image_set import ImageSet
from auricle.files import read_json, sha256_of

KEY = "experiment study train_dataset train_condition dataset condition model recipe protocol"
KEY += " seed metric"


@pytest.fixture
def results(tiny_run):
    return tiny_run / "results/tiny"


@pytest.fixture
def metrics(results):
    return pd.read_csv(results / "metrics.csv")


def test_every_job_left_a_log_and_a_record_of_what_made_it(tiny_run, results):
    jobs = read_json(results / "run.json")["provenance"]["jobs"]
    logged = {log.stem.rpartition("-")[2] for log in tiny_run.glob("results/logs/*/*.log")}
    assert {place.rpartition("-")[2] for place in jobs} <= logged
    rows = pd.read_csv(results / "tables/provenance.csv", dtype=str)
    fingerprint = read_json(next(tiny_run.glob("results/store/clean/*/summary.json")))[
        "fingerprint"
    ]
    assert (rows["Data"] == f"ears {fingerprint}").all()
    assert rows["Weights"].str.contains(sha256_of(tiny_run / "weights.safetensors")[:12]).all()
    assert rows["Code"].str.fullmatch(r"[\d.]+\+\w{8}").all()
    assert rows["Hardware"].str.contains(", 1 thread").all()


def test_metrics_csv_keeps_its_contract(metrics):
    assert list(metrics.columns) == [*KEY.split(), "value"]
    assert not metrics.duplicated(KEY.split()).any()
    assert metrics.notna().all(axis=None)
    named = metrics.groupby("study")["metric"].agg(set)
    assert named["identification"] == {"rank1", "rank5", "cmc_auc"}
    assert named["verification"] >= {"auc", "eer", "d_prime", "tar_at_far_1e-2"}
    assert "tar_at_far_1e-4" not in named["verification"]
    validated = metrics["metric"].str.startswith("validation_")
    assert set(metrics["dataset"][~validated]) == {"ears", "ears:test"}
    assert set(metrics["dataset"][validated]) == {"ears:validation"}


def test_the_ensembles_figure_follows_from_its_members_posteriors(tiny_run, metrics):
    members = [np.load(file) for file in tiny_run.glob("results/store/identify/*/posteriors.npz")]
    answers = sum(member["probabilities"] for member in members).argmax(1)
    (ours,) = metrics.query("model == 'both' and metric == 'rank1'")["value"]
    assert ours == pytest.approx((answers == members[0]["truth"]).mean())


def test_the_auc_follows_from_the_embeddings(tiny_run, metrics):
    provenance = read_json(tiny_run / "results/tiny/run.json")["provenance"]
    scored = provenance["models"]["pairing/vit_t_p56_s28/cosface/aligned/seed0"]["scored"]
    (embedded,) = provenance["jobs"][scored]["parents"]["embeddings"]
    units = np.load(tiny_run / "results/store/embed" / embedded / "embeddings.npy")
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    subjects, upper = np.arange(18) // 6, np.triu_indices(18, 1)
    expected = roc_auc_score((subjects[:, None] == subjects)[upper], (units @ units.T)[upper])
    (ours,) = metrics.query("protocol == 'subject' and metric == 'auc' and condition == 'aligned'")[
        "value"
    ]
    assert ours == pytest.approx(expected, abs=1e-3)


def test_comparisons_and_breakdowns_agree_with_the_metrics(results, metrics):
    rank1 = metrics.query("metric == 'rank1'").set_index("model")["value"]
    compared = pd.read_csv(results / "comparisons.csv").set_index("metric").loc["rank1"]
    assert compared["difference"] == pytest.approx(rank1["both"] - rank1["timm:test_resnet"])
    sides = pd.read_csv(results / "breakdowns.csv").query("model == 'both' and metric == 'rank1'")
    assert np.average(sides["value"], weights=sides["pictures"]) == pytest.approx(rank1["both"])


def test_tables_and_figures_come_in_every_form(results):
    for folder, suffixes in [("tables", {".csv", ".md", ".tex"}), ("figures", {".png", ".pdf"})]:
        files = pd.DataFrame((file.stem, file.suffix) for file in (results / folder).glob("[!.]*"))
        assert all(found == suffixes for found in files.groupby(0)[1].agg(set))
    table = (results / "tables/ensembles_table2.md").read_text()
    assert "ears (synthetic)" in table
    assert "| not run | 97.50 |" in table


def test_the_page_is_self_contained_and_says_synthetic(results):
    page = (results / "report.html").read_text()
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    assert page.count("<img") == len(list(results.glob("figures/*.png")))
    assert page.index("are synthetic") < page.index("What was run") < page.index("<table")


def test_run_json_leads_from_each_cell_to_its_job(results):
    run = read_json(results / "run.json")
    assert run["format_version"] == 2
    assert list(run["config"]["datasets"]) == ["ears"], "the demo's datasets must not leak in"
    assert all(cell["job"] in run["provenance"]["jobs"] for cell in run["provenance"]["cells"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(results, tmp_path):
    command = ["pdflatex", "-halt-on-error", f"-output-directory={tmp_path}", "tables.tex"]
    done = subprocess.run(command, cwd=results, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]


def test_a_second_run_does_nothing_wherever_the_data_lies(snakemake, tiny_run):
    assert "Nothing to be done" in snakemake(tiny_run).stdout
    again = snakemake(tiny_run, "-n", "--config", "data_dir=elsewhere", "device=auto")
    assert re.findall(r"rule (\w+):", again.stdout) == ["tables", "report", "all"]


def test_a_new_test_set_trains_nothing(snakemake, tiny_run, root, tmp_path):
    settings = yaml.safe_load((root / "tests/workflow/tiny.yaml").read_text())
    settings["datasets"]["more"] = {"layout": "synthetic", "synthetic": {"seed": 1}}
    settings["experiments"]["pairing"]["test"] = ["ears:test", "more"]
    (config := tmp_path / "more.yaml").write_text(yaml.dump(settings))
    due = re.findall(r"rule (\w+):", snakemake(tiny_run, "-n", config=config).stdout)
    assert due.count("embed") == 3  # one for each condition
    assert not {"train_embedder", "fit", "fit_masker", "fit_inpainter", "train_classifier"} & set(
        due
    )


def test_edited_weights_are_noticed(snakemake, tiny_run):
    file = tiny_run / "weights.safetensors"
    content = file.read_bytes()
    try:
        file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
        due = set(re.findall(r"rule (\w+):", snakemake(tiny_run, "-n").stdout))
    finally:
        file.write_bytes(content)
    assert {"download_weights", "fit", "train_classifier"} <= due
    assert "decode" not in due


def test_snakemakes_own_report_holds_ours(snakemake, tiny_run, tmp_path):
    done = snakemake(tiny_run, "--report", tmp_path / "report.zip")
    assert done.returncode == 0, done.stdout[-3000:]
    assert any(name.endswith("metrics.csv") for name in ZipFile(tmp_path / "report.zip").namelist())


def test_the_benchmark_and_the_breakdown_agree_with_the_images(tiny_run, results):
    benchmark = pd.read_csv(results / "occlusion.csv").fillna({"masks": ""})
    errors = benchmark.set_index(["condition", "masks"])["error"]
    assert errors["gated", "true"] < errors["occluded", ""]
    aligned = ImageSet(next(tiny_run.glob("results/store/join/ears-align-" + "?" * 12)))
    gated = ImageSet(next(tiny_run.glob("results/store/join/ears-align-diffusion-*")))
    changed = [not np.array_equal(aligned[each], gated[each]) for each in aligned.ids]
    assert changed == (gated.manifest["step_restoration"] == "restored").tolist()
    assert f"{sum(changed)} of 54" in (results / "tables/restored.md").read_text()
    groups = pd.read_csv(results / "breakdowns.csv").query("attribute == 'accessory_found'")
    assert set(groups["condition"]) == {"aligned", "gated", "aligned+raw"}
