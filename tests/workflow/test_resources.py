"""What jobs ask for, from dry runs."""

import re
from pathlib import Path

import pytest

from auricle.config import load_config
from auricle.hardware import has_gpu_driver, usable_cores
from auricle.plan import make_plan
from auricle.plan.scoring_groups import scoring_groups
from auricle.plan.stages import STAGES

SLOW = Path(__file__).with_name("slow.yaml")


def requests(said):
    found = re.findall(
        r"rule (\w+):\n(?:    .*\n)*?(?:    threads: (\d+)\n)?    resources: (.*)", said
    )
    return {
        rule: {"threads": threads or "1", **dict(each.split("=") for each in resources.split(", "))}
        for rule, threads, resources in found
    }


def test_more_cores_than_the_machine_has_are_not_believed(snakemake, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    asked = requests(snakemake(tmp_path, "-n", config=SLOW, cores=1000).stdout)
    assert int(asked["train_classifier"]["threads"]) == min(8, usable_cores())


def test_jobs_keep_to_the_users_limit_on_threads(snakemake, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    asked = requests(snakemake(tmp_path, "-n", config=SLOW, cores=1000).stdout)
    assert asked["train_classifier"]["threads"] == "1"


def test_a_gpu_is_asked_for_only_where_there_is_one(snakemake, tmp_path, monkeypatch):
    def asked():
        options = ["-n", "--resources", "gpu=1"]
        return requests(snakemake(tmp_path, *options, config=SLOW).stdout)["train_classifier"]

    assert ("gpu" in asked()) == has_gpu_driver()
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert asked().items() >= {"gpu": "1", "threads": "1"}.items()  # one of the two cores


@pytest.mark.parametrize(
    ("attempt", "memory", "minutes"), [(1, "16000", "480"), (3, "40000", "1440")]
)
def test_slurm_jobs_get_the_clusters_settings_and_more_on_a_retry(
    snakemake, root, tmp_path, attempt, memory, minutes
):
    (tmp_path / "profiles/slurm").mkdir(parents=True)
    (tmp_path / "profiles/slurm/cluster.yaml").write_text(
        "{account: ears, partition: cpus, gpu_partition: gpus, gpu_type: a100, max_memory_gb: 40}"
    )
    options = ["-n", "--profile", root / "profiles/slurm", "--attempt", str(attempt)]
    asked = requests(snakemake(tmp_path, *options, config=SLOW, cores=None).stdout)
    wanted = {"slurm_account": "ears", "slurm_partition": "gpus", "gpu": "1", "gpu_model": "a100"}
    assert (
        asked["train_classifier"].items()
        >= (wanted | {"threads": "8", "mem_mb": memory, "runtime": minutes}).items()
    )
    assert asked["decode"]["slurm_partition"] == "cpus"
    assert not {"gpu", "gpu_model"} & set(asked["decode"])


def test_a_model_is_scored_on_all_its_test_sets_in_one_submission(snakemake, root, tmp_path):
    options = ["-n", "--profile", root / "profiles/slurm", "--resources", "gpu=1", "--config"]
    options += ["run=overlap", "only={model: [vit_t_p56_s56, vit_l_p16_s8], seed: 0}"]
    said = snakemake(tmp_path, *options, config=root / "config/paper.yaml", cores=None).stdout
    assert "doesn't limit their number" in said
    groups = said.split("Group job ")[1:]
    assert [
        len(re.findall(r"\n    rule (?:embed|score_verification):", each)) for each in groups
    ] == [12, 12]
    minutes = re.findall(
        r"rule train_embedder:\n(?:    .*\n)*?    resources: .*runtime=(\d+)", said
    )
    least, most = sorted(map(int, minutes))
    assert least < 300 < 24 * 60 < most


def test_the_papers_config_needs_at_most_1000_submissions(root):
    rules = "".join(file.read_text() for file in (root / "workflow/rules").glob("*.smk"))
    local = re.findall(r'log_of\("(\w+)"\),\n    localrule: True', rules)
    jobs = make_plan(load_config(root / "config/paper.yaml")).jobs
    groups = scoring_groups(jobs.values())
    submitted = {groups.get(path, path) for path, job in jobs.items() if job.stage not in local}
    assert 348 + 240 < len(submitted) + len(["tables", "report"]) <= 1000


def test_a_run_that_falls_back_on_the_cpu_says_why_first_and_last(snakemake, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    lines = snakemake(tmp_path, "--until", "synthesize", config=SLOW).stdout.splitlines()
    for some in (lines[:3], lines[-3:]):
        assert re.search("uses the CPU.*has a GPU driver, but PyTorch", " ".join(some))


def test_every_stage_has_a_rule(root):
    rules = "".join(file.read_text() for file in (root / "workflow/rules").glob("*.smk"))
    assert set(re.findall(r'stored\("(\w+)"\)', rules)) == set(STAGES)


TWO_BATCHES = "recipes={quick: {batch_size: 2, accumulate: 2}}"


@pytest.fixture
def gpu_driver(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")


def test_a_training_asks_this_machine_for_its_gpus(snakemake, tmp_path, gpu_driver):
    def dry_run(limit):
        options = ["-n", "--resources", f"gpu={limit}", "--config", "gpus_per_training=4"]
        return snakemake(tmp_path, *options, TWO_BATCHES, config=SLOW)

    assert requests(dry_run(4).stdout)["train_classifier"]["gpu"] == "2"
    refused = dry_run(1)
    assert refused.returncode == 2 and "Add `--resources gpu=2`" in refused.stdout


def test_a_training_asks_slurm_for_its_gpus_on_one_node(snakemake, root, tmp_path):
    options = ["-n", "--profile", root / "profiles/slurm", "--resources", "gpu=1", "--config"]
    said = snakemake(
        tmp_path, *options, "gpus_per_training=2", TWO_BATCHES, config=SLOW, cores=None
    )
    asked = requests(said.stdout)
    assert (
        asked["train_classifier"].items() >= {"gpu": "2", "nodes": "1", "mem_mb": "32000"}.items()
    )
    assert asked["cost"].get("gpu") != "2"
    refused = snakemake(tmp_path, *options, "trainings_per_gpu=2", config=SLOW, cores=None)
    assert refused.returncode == 2 and "`trainings_per_gpu` is for one machine" in refused.stdout
