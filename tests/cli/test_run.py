import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from snakemake.cli import get_argument_parser
from typer.main import get_command

from auricle.cli.main import app
from auricle.hardware import usable_cores


@pytest.fixture(scope="module")
def parser():
    return get_argument_parser()


@pytest.fixture
def understood(command, parser, monkeypatch):
    """What Snakemake's own parser makes of the call."""

    def run(*arguments):
        calls = []
        monkeypatch.setattr(os, "execv", lambda program, call: calls.append(call))
        assert command("run", *arguments).returncode == 0
        (call,) = calls
        return parser.parse_args(call[call.index("snakemake") + 1 :])

    return run


def limits(parsed):
    return {name: resource.value for name, resource in parsed.resources.items()}


def test_the_defaults_are_the_demo_all_cores_and_one_gpu(understood, root):
    parsed = understood()
    assert (Path(parsed.snakefile), parsed.configfile) == (root.resolve() / "Snakefile", [])
    assert (parsed.cores, limits(parsed)) == (usable_cores(), {"gpu": 1})


@pytest.mark.parametrize("arguments", [["tables"], ["-q", "--", "tables"], ["-n", "tables"]])
def test_the_folders_config_is_found_and_swallows_no_target(understood, arguments):
    Path("auricle.yaml").write_text("version: 1")
    parsed = understood(*arguments)
    assert (parsed.configfile, list(parsed.targets)) == ([Path("auricle.yaml")], ["tables"])


def test_the_users_options_win(understood):
    for name in ("auricle.yaml", "other.yaml"):
        Path(name).write_text("version: 1")
    parsed = understood("-c7", "--configfile=other.yaml", "--resources", "mem_mb=9")
    assert (parsed.cores, parsed.configfile) == (7, [Path("other.yaml")])
    assert limits(parsed) == {"mem_mb": 9, "gpu": 1}
    assert limits(understood("--resources", "gpu=4")) == {"gpu": 4}


def test_a_profile_sets_its_own_limits(understood, root):
    parsed = understood("--profile=profiles/slurm")
    assert parsed.profile == [str(root.resolve() / "profiles/slurm")]
    assert (parsed.cores, limits(parsed)) == (None, {})


def test_a_shipped_config_is_found_unless_the_folder_has_its_own(understood, root):
    arguments = ["--configfile", "config/paper.yaml"]
    assert understood(*arguments).configfile == [root.resolve() / "config/paper.yaml"]
    Path("config").mkdir()
    Path("config/paper.yaml").write_text("version: 1")
    assert understood(*arguments).configfile == [Path("config/paper.yaml")]


@pytest.mark.parametrize(
    ("text", "message"), [(None, "can't be opened"), ("a: ]", "line 1"), ("", "holds no settings")]
)
def test_a_broken_config_exits_with_2(command, monkeypatch, text, message):
    monkeypatch.delattr(os, "execv")  # it would replace the test run
    if text is not None:
        Path("mine.yaml").write_text(text)
    done = command("run", "--configfile", "mine.yaml")
    assert done.returncode == 2
    assert message in done.stderr


def test_a_dry_run_follows_init(command, images):
    command("init", images(*(f"{subject}/{n}.png" for subject in "abc" for n in range(4))))
    call = [sys.executable, "-m", "auricle", "run", "-n", "-q", "rules"]
    done = subprocess.run(call, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
    rules = {line.split()[0] for line in done.stdout.splitlines() if line.strip()}
    assert {"index", "train_classifier", "score_verification", "report"} <= rules
    assert not {"synthesize", "download_dataset"} & rules


def test_a_config_without_its_option_is_refused(command):
    done = command("run", "other.yaml")
    assert done.returncode == 2 and "--configfile other.yaml" in done.stderr


def test_each_commands_help_has_an_example_that_it_takes(command):
    for name, described in get_command(app).commands.items():
        example = described.epilog.removeprefix("Example: ")
        assert example.split()[:2] == ["auricle", name]
        described.make_context(name, shlex.split(example)[2:])
        assert f"auricle {name}" in command(name, "--help").stdout.rpartition("Example:")[2]
