import json

import pytest
import yaml
from typer.testing import CliRunner

from auricle.cli.main import app
from auricle.config import load_config, parse_config
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.runtime.held_results import note_start


def clean(*arguments):
    said = CliRunner().invoke(app, ["clean", "--json", *arguments], catch_exceptions=False).stdout
    return {each["path"] for each in json.loads(said)["unused"]}


@pytest.fixture
def store(settings_of, tmp_path, monkeypatch):
    """The jobs of the config in this folder, and those that only an older one had."""
    monkeypatch.chdir(tmp_path)
    settings = settings_of("config")
    (tmp_path / "auricle.yaml").write_text(yaml.dump(settings | {"run": "ensembles"}))
    used = set(make_plan(parse_config(settings)).jobs)
    settings["experiments"]["ensembles"]["seeds"] = [7]
    (tmp_path / "old.yml").write_text(yaml.dump(settings))
    old = set(make_plan(parse_config(settings)).jobs) - used
    for path in used | old:
        path.mkdir(parents=True)
        (path / "job.json").write_text("{}")
    return used, old


def test_it_lists_what_no_config_uses_and_removes_it_only_when_asked(store):
    used, old = store
    assert clean() == set(map(str, old))
    assert len(old) == 8 and all("seed0" not in path.name for path in old)
    assert not clean("old.yml")
    assert all(path.exists() for path in old)
    clean("--delete")
    assert not any(path.exists() for path in old)
    assert all(path.exists() for path in used)


def test_nothing_is_removed_during_a_run_or_beside_a_broken_config(store, tmp_path):
    (lock := tmp_path / ".snakemake/locks/0.output.lock").parent.mkdir(parents=True)
    lock.touch()
    with pytest.raises(AuricleError, match="under way"):
        clean("--delete")
    lock.unlink()
    (tmp_path / "auricle.yaml").write_text("version: 1")
    with pytest.raises(AuricleError, match="not valid"):
        clean("--delete", "old.yml")
    assert all(path.exists() for paths in store for path in paths)


def test_a_finished_runs_jobs_stay_though_its_config_now_plans_others(store, settings_of, tmp_path):
    places = {path.relative_to("results/store").as_posix(): {} for path in store[1]}
    (tmp_path / "results/demo").mkdir()
    run = {"config": settings_of("config"), "provenance": {"jobs": places}}
    (tmp_path / "results/demo/run.json").write_text(json.dumps(run))
    assert not clean()


def test_the_work_of_a_run_that_never_finished_stays(store, tmp_path):
    note_start(make_plan(load_config(tmp_path / "old.yml")))
    assert not clean()
    (tmp_path / "results/demo/started.json").write_text("{")
    with pytest.raises(AuricleError, match=r"started\.json is damaged"):
        clean()
