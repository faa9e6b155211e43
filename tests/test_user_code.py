import os
import py_compile
import sys

import numpy as np
import pytest

from auricle.errors import AuricleError
from auricle.models import build_model
from auricle.user_code import UserCodeError, set_up_step

CODE = """
import numpy as np
from torch import nn
def brighter(image, masks, by): return image + np.uint8(by)
def floats(image, masks): return image / 255
def grey(image, masks): return image[..., 0]
def maps(): return nn.Conv2d(3, 4, 3)
def fixed(): return nn.Sequential(nn.Flatten(), nn.Linear(5, 2))
"""


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(CODE)
    (tmp_path / "needy.py").write_text("import no_such_package")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "path_hooks", list(sys.path_hooks))
    yield
    sys.modules.pop("mine", None)


def test_a_function_gets_its_options_and_may_answer_in_grey(noise):
    pixels = noise()
    assert np.array_equal(set_up_step("mine:brighter", {"by": 2})(pixels, {}), pixels + 2)
    assert np.array_equal(set_up_step("mine:grey", {})(pixels, {})[..., 2], pixels[..., 0])


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("yours:step", r"needs yours\.py"),
        ("needy:step", "imports 'no_such_package'"),
        ("mine:absent", "no function or class 'absent'"),
        ("mine:floats", "returned float64"),
    ],
)
def test_a_steps_mistakes_are_named(noise, reference, message):
    with pytest.raises(UserCodeError, match=message):
        set_up_step(reference, {})(noise(), {})


@pytest.mark.parametrize(
    ("name", "message"), [("mine:maps", "images × features"), ("mine:fixed", "`canvas`")]
)
def test_a_networks_mistakes_are_named(name, message):
    with pytest.raises(AuricleError, match=message):
        build_model(name)


def test_cached_bytecode_hides_no_edit_that_keeps_size_and_time(tmp_path, noise):
    file, pixels = tmp_path / "mine.py", noise()
    py_compile.compile(file)
    before = file.stat()
    file.write_text(CODE.replace("image + np", "image - np"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert np.array_equal(set_up_step("mine:brighter", {"by": 2})(pixels, {}), pixels - 2)
