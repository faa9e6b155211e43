from auricle.config import parse_config
from auricle.plan import make_plan


def test_a_trial_has_every_kind_of_job_and_shares_no_result_with_the_real_run(settings_of):
    settings = settings_of("paper") | {"run": ["ensembles_wput", "deocclusion"]}
    real, trial = (make_plan(parse_config(settings | {"trial": each})) for each in (False, True))
    assert {job.stage for job in trial.jobs.values()} == {job.stage for job in real.jobs.values()}
    assert {job.settings["recipe"].epochs for job in trial.stage("learn", "identify")} == {1}
    assert {job.settings["max_per_subject"] for job in trial.stage("decode")} == {4}
    assert {cell.seed for cell in trial.results} == {0}
    assert {real.jobs[path].stage for path in set(trial.jobs) & set(real.jobs)} == {
        "index",
        "weights",
    }
    assert trial.folder.name == "paper-trial"
    assert make_plan(trial.config).jobs.keys() == trial.jobs.keys()
