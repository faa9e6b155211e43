"""The bounds and pins of dependencies agree, and versions that can't be trusted are refused."""

import json
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from auricle import versions
from auricle.config import parse_config
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.runtime import preflight

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DECLARED = [
    Requirement(line)
    for lines in [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]
    for line in lines
]
PIN_FILES = [ROOT / "constraints.txt", *sorted(ROOT.glob("envs/*.yaml"))]
PYPI_NAMES = {
    "matplotlib-base": "matplotlib",
    "python-libarchive-c": "libarchive-c",
    "pytorch": "torch",
}
DINO, OWL = "hub:IDEA-Research/grounding-dino-base", "hub:google/owlvit-base-patch32"


def pins_in(file):
    if file.suffix == ".txt":
        lines = [line for line in file.read_text().splitlines() if not line.startswith("#")]
    else:
        *conda, pip = yaml.safe_load(file.read_text())["dependencies"]
        lines = [line.replace("=", "==") for line in conda] + pip["pip"]
    pairs = (line.split("==") for line in lines)
    return {canonicalize_name(PYPI_NAMES.get(name, name)): version for name, version in pairs}


def test_every_dependency_has_a_lower_bound_and_a_tested_version():
    unbounded = [each for each in DECLARED if ">=" not in str(each.specifier)]
    assert unbounded == []
    assert {canonicalize_name(each.name) for each in DECLARED} <= pins_in(PIN_FILES[0]).keys()


@pytest.mark.parametrize("file", PIN_FILES, ids=lambda file: file.name)
def test_the_bounds_admit_what_is_pinned(file):
    pins = pins_in(file)
    shared = [(each, pins[name]) for each in DECLARED if (name := each.name.lower()) in pins]
    assert len(shared) > 10
    assert [(each, pin) for each, pin in shared if pin not in each.specifier] == []


@pytest.mark.parametrize(
    ("name", "version"),
    [("transformers", "5.22.2"), ("torch", "2.10.0"), ("torch", "2.15.0"), ("snakemake", "9.28.0")],
)
def test_the_bounds_rule_out_versions_that_fail_or_are_untested(name, version):
    (requirement,) = (each for each in DECLARED if each.name == name)
    assert version not in requirement.specifier


def test_the_oldest_torch_that_is_admitted_is_the_one_that_is_tested():
    (requirement,) = (each for each in DECLARED if each.name == "torch")
    (oldest,) = (bound.version for bound in requirement.specifier if bound.operator == ">=")
    assert f"torch=={oldest}.0" in (ROOT / "Makefile").read_text()


def test_condas_torch_has_what_recipes_may_need():
    assert {"pytorch-metric-learning", "tensorboard"} <= pins_in(ROOT / "envs/torch.yaml").keys()


def test_condas_transformers_comes_from_pip():
    *conda, pip = yaml.safe_load((ROOT / "envs/torch.yaml").read_text())["dependencies"]
    assert not any(line.startswith("transformers") for line in conda)
    assert any(line.startswith("transformers==") for line in pip["pip"])


def check(tools, step):
    """Run the check before any work on a config that prepares images with one step."""
    experiment = {"study": "preparation", "datasets": "ears", "conditions": "changed"}
    config = parse_config(
        {
            "version": 1,
            "name": "versions",
            "datasets": {"ears": {"layout": "synthetic"}},
            "tools": tools,
            "conditions": {"changed": step},
            "experiments": {"look": experiment},
        }
    )
    preflight.check_inputs(config, [], [], iter(make_plan(config).jobs.values()))


def check_ear_detector(weights):
    check({"ear": {"kind": "ear_detector", "weights": weights}}, {"step": "locate", "box": "ear"})


def check_accessory_detector(weights):
    tools = {
        "boxes": {"kind": "zero_shot", "weights": weights},
        "worn": {"kind": "detect_and_segment", "detectors": ["boxes"]},
    }
    check(tools, {"step": "blank", "mask": "worn"})


@pytest.mark.parametrize("check_detector", [check_ear_detector, check_accessory_detector])
def test_an_old_transformers_stops_only_grounding_dino_before_any_work(check_detector, monkeypatch):
    monkeypatch.setattr(preflight, "version", {"transformers": "5.23.0"}.get)
    check_detector(DINO)
    monkeypatch.setattr(preflight, "version", {"transformers": "5.3.0"}.get)
    check_detector(OWL)
    with pytest.raises(AuricleError, match=r'(?s)Nothing was started.*"transformers>=5\.23"'):
        check_detector(DINO)


def test_a_folder_is_told_by_its_settings_and_not_by_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr(preflight, "version", {"transformers": "5.22.2"}.get)
    for name, kind in {"grounding-dino": "owlvit", "mine": "grounding-dino"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text(json.dumps({"model_type": kind}))
    check_ear_detector(str(tmp_path / "grounding-dino"))
    with pytest.raises(AuricleError, match=r"wrong boxes under transformers 5\.22\.2"):
        check_ear_detector(str(tmp_path / "mine"))


def test_python_3_14_stops_only_lama_before_any_work(monkeypatch):
    tools = {"worn": {"kind": "given_accessory_masks"}}
    monkeypatch.setattr(versions, "PYTHON", (3, 13))
    check(tools, {"step": "lama", "mask": "worn"})
    monkeypatch.setattr(versions, "PYTHON", (3, 14))
    check(tools, {"step": "blank", "mask": "worn"})
    with pytest.raises(AuricleError, match=r"(?s)Nothing was started.*Python 3\.11 to 3\.13"):
        check(tools, {"step": "lama", "mask": "worn"})
