"""The commands of docs/tutorial.md, on synthetic ears that are named as AMI's are."""

import os
import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

from auricle.data.synthetic.render import render_ear

VIEWS = ["back", "down", "front", "left", "right", "up", "zoom"]


def first_words(text):
    """Each line's first word, unless it is a figure or a verdict, which other ears change."""
    return set(re.findall(r"^[A-Za-z]+", text, re.M)) - {"Match"}


def test_the_commands_work_as_written(root, hub, tmp_path):
    for repository in ("facebook/dinov2-small", "timm/resnet18.a1_in1k"):
        hub(repository)  # which skips the test if it can't be had
    (folder := tmp_path / "ears/subset-1").mkdir(parents=True)
    for person in range(16):
        for number, view in enumerate(VIEWS):
            ear = render_ear(person, number, "left" if view == "back" else "right", size=(98, 140))
            Image.fromarray(ear.pixels).save(folder / f"{person:03d}_{view}_ear.jpg")
    blocks = re.findall(r"```console\n(.*?)```", (root / "docs/tutorial.md").read_text(), re.S)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.M)
    assert len(steps) == 10
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for command, shown in steps:
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-3000:]
        said = done.stdout + done.stderr
        assert len(said.splitlines()) <= 60
        assert first_words(shown) <= set(re.findall("[A-Za-z]+", said)), command
    assert "DINOv2-S" in (tmp_path / "results/mine/tables/results_verification.tex").read_text()
    assert "not run" not in (tmp_path / "results/mine/report.html").read_text()
    assert (tmp_path / "model/model.onnx").exists()
