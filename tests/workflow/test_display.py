"""What `auricle run` prints, and the warm starts of its jobs."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest
import yaml
from tiny_study import Study

COMMAND = [sys.executable, "-m", "auricle", "run", "tables", "--max-threads", "1"]


def run(study, *arguments):
    done = subprocess.run(
        [*COMMAND, *arguments],
        cwd=study.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return done.returncode, done.stdout


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("display")).write()
    status, said = run(study)
    assert status == 0, said
    return study, said


def test_a_run_prints_its_plan_and_figures_and_logs_the_rest(first):
    study, said = first
    assert len(said.splitlines()) <= 60
    assert (
        said.index("Jobs to run") < said.index("train_embedder is finished") < said.index("Rank-1")
    )
    assert f"{study.figures()['pairs', 'auc']:.3f}" in said
    assert said.endswith("Tables: results/study/tables\n")
    assert "rule train_embedder" not in said
    assert "rule train_embedder" in (study.folder / "results/logs/study.log").read_text()


def test_forked_jobs_give_the_figures_of_plain_ones(first, finished_study):
    assert first[0].figures() == finished_study.figures()


def test_a_second_run_repeats_the_figures_and_verbose_is_snakemakes(first):
    quiet, verbose = run(first[0])[1], run(first[0], "--verbose")[1]
    assert "Nothing to be done" in quiet and "Rank-1" in quiet
    assert "Building DAG" in verbose and "Building DAG" not in quiet


def test_a_mistake_in_a_job_ends_the_output(study):
    (study.folder / "net.py").write_text("Other = 1")
    status, said = run(study)
    assert status == 2
    assert "Net" in said.strip().splitlines()[-1]
    assert "Traceback" not in said


def test_a_terminal_shows_the_epoch_loss_and_time_left(study):
    study.content = replace(study.content, epochs=3)
    code = study.write().folder / "net.py"
    waiting = "    def forward(self, x):\n        __import__('time').sleep(0.3 * self.training)\n"
    code.write_text(code.read_text().replace("    def forward(self, x):\n", waiting))
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    process, shown = subprocess.Popen(COMMAND, cwd=study.folder, env=environment, **streams), b""
    os.close(theirs)
    with suppress(OSError):  # which is how Linux ends a terminal
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0
    assert re.search(rb"epoch \d/3, loss \d+\.\d{3}, 0:00:\d\d left", shown)


def test_experiments_with_like_names_keep_their_own_files(study, quick_run):
    settings, names = study.settings(), ["тест", "опыт", "a+", "a-", "A-"]
    experiment = settings["experiments"]["names"] | {"write": "protocols"}
    settings["experiments"] = dict.fromkeys(names, experiment)
    (study.folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(study.folder)
    assert done.status == 0, done.said[-3000:]
    results = study.folder / "results/study"
    page = (results / "report.html").read_text()
    for pattern in ("tables/results_*.tex", "figures/learning_*.pdf"):
        files = [file.relative_to(results).as_posix() for file in results.glob(pattern)]
        assert len(set(map(str.lower, files))) == len(names)
        assert all(file in page for file in files)
    assert len({file.name.lower() for file in results.glob("protocols/*.csv")}) == len(names)
