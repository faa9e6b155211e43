from types import SimpleNamespace

import pytest
import yaml
from snakemake_executor_plugin_slurm.utils import set_gres_string
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra

from auricle.config import parse_config
from auricle.config.cluster import Cluster
from auricle.config.schema import parse_settings
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.plan.scoring_groups import scoring_groups
from auricle.runtime.conda_envs import with_cuda


@pytest.mark.parametrize("kind", ["a100", "a100-80gb", "nvidia_a100_3g.40gb", "A100-SXM4-80GB"])
def test_the_slurm_plugin_takes_any_gpu_type(kind):
    asked = Cluster(gpu_type=kind).placement(1)
    job = SimpleNamespace(resources=SimpleNamespace(get=asked.get, **asked))
    validate_slurm_extra(job)
    (option,) = f"{set_gres_string(job)} {asked.get('slurm_extra', '')}".split()
    assert option.endswith(f"={kind}:1")
    assert not Cluster(gpu_type=kind).placement(0)


def test_a_gpu_type_stays_one_word_of_the_command():
    with pytest.raises(AuricleError, match="type alone"):
        parse_settings(Cluster, {"gpu_type": "a100; ls"}, "cluster.yaml")


def test_jobs_that_share_a_submission_keep_within_the_time_limit_together():
    assert 12 * Cluster(max_hours=1).minutes(15, attempt=3, jobs=12) == 60


def test_no_scoring_group_waits_for_itself(settings_of):
    """An ensemble's jobs follow several networks' groups, so they have their own."""
    jobs = make_plan(parse_config(settings_of("earvn"))).jobs
    groups = scoring_groups(jobs.values())
    for path, group in groups.items():
        others = {groups.get(parent.path, group) for parent in jobs[path].all_parents} - {group}
        assert all(other.embeds and not group.embeds for other in others)
    assert {group.embeds for group in groups.values()} == {True, False}


def test_gpu_jobs_never_share_an_environment_with_a_cpu_build(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain = root / "envs/lama.yaml"
    files = [plain, with_cuda(plain, None), with_cuda(plain, "12.9"), with_cuda(plain, "13.0")]
    assert len({file.read_bytes() for file in files}) == 4  # which is what Snakemake goes by
    pinned, _, for_cluster, _ = (yaml.safe_load(f.read_bytes())["dependencies"] for f in files)
    assert for_cluster == ["pytorch=*=cuda*", "cuda-version<=12.9", *pinned]
    assert files[2].with_suffix(".post-deploy.sh").exists()
