"""A program that was written against a released version keeps working."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import yaml

from auricle.config import parse_config
from auricle.plan import make_plan
from auricle.released_names import WORDS

RELEASED = yaml.safe_load(
    Path(__file__).with_suffix(".yaml").with_stem("released_names").read_bytes()
)
# Only the class above the built-in steps had these, to tell itself which field names the tool.
GONE = {"ToolStep.needs", "ToolStep.tool_key"}


def takes(function, arguments):
    parameters = list(inspect.signature(function).parameters)
    is_wrapped = hasattr(function, "__wrapped__")
    released = [each for each in arguments.split() if each not in ("self", "cls")]
    now = [each for each in parameters if each not in ("self", "cls")]
    return "more" in now or all(
        old in now or (is_wrapped and set(WORDS.get(old, "").split()) & set(now))
        for old in released
    )


@pytest.mark.parametrize("module", RELEASED)
def test_every_public_name_imports_with_its_members_and_arguments(module):
    for name, shape in RELEASED[module].items():
        found = getattr(import_module(module), name)
        if isinstance(shape, str):
            assert takes(found, shape), name
        for member, arguments in shape.items() if isinstance(shape, dict) else []:
            if f"{name}.{member}" in GONE:
                continue
            declared = any(member in inspect.get_annotations(each) for each in found.__mro__)
            assert declared or hasattr(found, member), (name, member)
            if inspect.isfunction(method := getattr(found, member, None)):
                assert takes(method, arguments), (name, member)


def test_an_old_name_is_the_same_object_as_the_new_one():
    from auricle.data.pictures import UnreadablePicture

    from auricle.data.decoding import UnreadableImage

    assert UnreadablePicture is UnreadableImage


def test_old_words_still_name_arguments_and_attributes():
    from auricle.geometry.annotation import Annotation

    from auricle.recognizer.inputs import as_pixels

    assert Annotation(facts={"status": "ok"}).facts == {"status": "ok"}
    assert as_pixels(picture=np.zeros((4, 5, 3), np.uint8)).shape == (4, 5, 3)


def test_a_job_still_has_its_context(settings_of):
    from auricle.config.jobs import Job

    decode = make_plan(parse_config(settings_of("ami"))).stage("decode")[0]
    assert decode.context["dataset"] == "ami" and decode.context["shard"][0] == 0
    assert Job("index", "ami", {}, {}, {"dataset": "ami"}).context == {"dataset": "ami"}


def test_an_unknown_name_is_still_an_error():
    with pytest.raises(ImportError):
        from auricle.data.pictures import read_pictures  # noqa: F401


def test_an_old_name_loads_no_torch_and_may_be_the_first_import():
    code = "from auricle.config import make_plan; import sys; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
