import pytest

from auricle.config import load_config
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.plan.gpus import may_share_a_gpu, processes_of


def paper(root, **changes):
    return make_plan(load_config(root / "config/paper.yaml", only={"seed": 0}, **changes))


def test_neither_setting_changes_a_key(root):
    changed = paper(root, gpus_per_training=2, trainings_per_gpu=3)
    assert changed.jobs.keys() == paper(root).jobs.keys()


def test_only_the_overlap_papers_trainings_take_two_gpus_and_the_others_may_share(root):
    plan = paper(root, gpus_per_training=8, trainings_per_gpu=2)
    counts = {job: processes_of(job, plan.config) for job in plan.jobs.values()}
    assert sorted(set(counts.values())) == [1, 2]
    shared_out = {job for job, count in counts.items() if count == 2}
    assert len(shared_out) == 24 and {job.stage for job in shared_out} == {"learn"}
    sharing = {job for job in counts if may_share_a_gpu(job, plan.config)}
    assert sharing == set(plan.stage("learn", "identify")) - shared_out


def test_a_tool_that_accumulates_takes_several_gpus_too(root, settings_of):
    tools = settings_of("paper")["tools"]
    tools["yolo"]["training"]["accumulate"] = 6
    plan = paper(root, gpus_per_training=4, tools=tools, run="deocclusion")
    assert [job.stage for job in plan.jobs.values() if processes_of(job, plan.config) == 2] == [
        "fit_detector"
    ]


@pytest.mark.parametrize(("gpus", "run"), [(2, "ensembles"), (3, "overlap")])
def test_gpus_that_no_training_would_use_are_refused(root, gpus, run):
    with pytest.raises(
        AuricleError, match=r"halve the recipe's `batch_size` and double its `accum"
    ):
        paper(root, gpus_per_training=gpus, run=run)
