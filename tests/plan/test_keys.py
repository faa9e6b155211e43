"""Every setting that can change a job's output changes some key, and each rule names its inputs."""

import copy
import re
from collections import defaultdict
from contextlib import suppress
from typing import get_args

import pytest
import yaml

from auricle.config import parse_config
from auricle.config.base import Settings
from auricle.config.conditions import Step
from auricle.config.tools import ToolSettings
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.plan.stages import STAGES

FITTED = "fit_on: ears:train, ears: mask"
CONFIG = f"""
version: 1
name: keys
datasets:
  ears: {{layout: synthetic, parts: {{test: {{mod: [2, 0]}}, train: rest}}}}
  more: {{layout: pattern, pattern: "(?P<subject>a)", path: there, max_per_subject: 9}}
embeddings: {{theirs: {{folders: {{ears: there}}}}}}
tools:
  mask: {{kind: student, fit_on: ears:train}}
  sam: {{kind: sam2, weights: sam.pt, architecture: a.yaml}}
  drawn: {{kind: given_masks}}
  probe: {{kind: mirror_probe, fit_on: ears:train}}
  sides: {{kind: side_network, fit_on: ears:train, model: vgg11}}
  box: {{kind: ear_detector}}
  locator: {{kind: ear_locator, teacher: box, fit_on: ears:train}}
  noted: {{kind: given_boxes}}
  owl: {{kind: zero_shot}}
  labels: {{kind: given_accessory_boxes}}
  yolo: {{kind: yolo, teacher: owl, bare_by: labels, {FITTED}}}
  chain: {{kind: detect_and_segment, detectors: [owl, labels, yolo]}}
  fast: {{kind: fast_masker, teacher: chain, bare_by: owl, {FITTED}}}
  worn: {{kind: given_accessory_masks}}
  painter:
    kind: ear_diffusion
    fit_on: ears:train
    bare_by: worn
    identity: {{model: vgg11, recipe: wide}}
conditions:
  a: {{step: locate, box: box}}
  b: {{step: crop, mask: mask}}
  c: {{step: align, mask: sam}}
  d: {{step: clahe}}
  e: {{step: occlude, mask: drawn}}
  f: {{step: blank, mask: fast, gate: {{}}}}
  g: {{step: opencv, mask: fast}}
  h: {{step: lama, mask: fast}}
  i: {{step: diffusion, mask: fast, model: painter}}
  j: {{step: "mine:step", mask: fast, options: {{box: 1, weights: 1}}, depends: [file]}}
  l: {{step: low_resolution, height: 8}}
  m: {{step: blur, sigma: 0.1}}
  n: {{step: noise, sigma: 8}}
  o: {{step: jpeg, quality: 8}}
  p: {{step: rotate, degrees: 8}}
  q: {{step: hide_ear}}
  k: {{step: given, folders: {{ears: there}}}}
recipes:
  plain: {{refine: {{}}, projection: 8, clip_norm: 1, canvas: [8, 8], start_from: s}}
  steered: {{validate_every: 1, loss: "a:b", miner: "a:c", transform: "a:d", teacher: t}}
  fixed: {{strategy: frozen}}
  wide: {{fit: stretch, classes: subject}}
experiments:
  all:
    study: preparation
    datasets: ears
    conditions: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q]
    tools: [probe, sides, noted, locator]
  pairs:
    study: verification
    train: ears:train
    validation: ears:test
    test: more
    sides: probe
    grid: {{model: vit_t_p28_s28, recipe: [plain, steered]}}
    choose: auc
  folded:
    study: verification
    train: ears
    folds: 2
    sides: probe
    pairs: {{across: {{column: side}}}}
    grid: {{model: lbp, recipe: fixed}}
  names:
    study: identification
    datasets: ears
    choose: rank1
    grid: {{model: [vgg11, "given:theirs"], recipe: wide}}
"""
# They say where data lies or comes from, or how work is divided, and change no output.
NEUTRAL = {"sha256", "shards", "downloads", "people"}
# Valid only together with another change, or only in one value.
FIXED = {"kind", "step", "layout", "loss", "per_dataset", "per_model", "release"}


def keys_of(settings):
    return {job.key for job in make_plan(parse_config(settings)).jobs.values()}


def literals(annotation):
    return [
        v
        for each in get_args(annotation)
        for v in ([each] if isinstance(each, str | int) else literals(each))
    ]


def other_values(value, annotation):
    """Candidates, of which the first that is valid counts."""
    yield from literals(annotation)
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield from (value * 2, value + 1, value / 2, 0.1)
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in other_values(value[0], None))
        yield from (value[1:], ["ears:test"])
    elif isinstance(value, dict):
        yield from (
            value | {key: other} for key in value for other in other_values(value[key], None)
        )
    elif isinstance(value, str):
        yield from (f"x{value}", f"x?{value}", "vgg13", "timm:resnet34.a1_in1k", "d", "plain")
        yield from ("sam", "mask", "yolo", "owl", "worn", "hub:a/b", [1, 2, 3])
    yield from (2, 0.5, "file", [16, 16], {}, {"fit": "stretch"})


def leaves(settings, place):
    for name, field in type(settings).model_fields.items():
        if isinstance(value := getattr(settings, name), Settings):
            yield from leaves(value, [*place, name])
        elif name not in NEUTRAL | FIXED:
            yield [*place, field.alias or name], field.annotation


CONFIGURED = parse_config(yaml.safe_load(CONFIG))
ENTRIES = [
    (group, name)
    for group in ("datasets", "tools", "conditions")
    for name in getattr(CONFIGURED, group)
]


def test_the_config_has_every_kind_of_step_and_tool():
    used = {type(each) for each in [*CONFIGURED.tools.values(), *CONFIGURED.conditions.values()]}
    assert used == {kind for kind in Step.family() + ToolSettings.family() if kind.tag()}


@pytest.mark.parametrize(
    ("group", "name"), [*ENTRIES, ("recipes", "plain"), ("recipes", "steered")]
)
def test_each_setting_reaches_a_key(group, name):
    settings = CONFIGURED.model_dump(mode="json", by_alias=True)
    before, reached, missed = keys_of(settings), 0, []
    for place, annotation in leaves(getattr(CONFIGURED, group)[name], [group, name]):
        within = changed = copy.deepcopy(settings)
        for key in place[:-1]:
            within = within[key]
        value = within[place[-1]]
        for within[place[-1]] in (v for v in other_values(value, annotation) if v != value):
            with suppress(AuricleError):
                is_reached = keys_of(changed) != before
                reached, missed = reached + is_reached, missed + [place] * (not is_reached)
                break
    assert reached
    assert missed in ([], [["datasets", "ears", "path"]])  # synthetic ears lie in the store


def rules_of(root):
    """Each rule's text. A variant's is that of the rule that it inherits from."""
    text = "".join(file.read_text() for file in root.glob("workflow/rules/*.smk"))
    rules = dict(re.findall(r"(?ms)^rule (\w+):(.*?)(?=^\S|\Z)", text))
    return rules | {
        name: rules[base] for base, name in re.findall(r"use rule (\w+) as (\w+)", text)
    }


def test_each_script_reads_just_what_its_rule_declares(root):
    for rule, text in rules_of(root).items():
        if script := re.search(r"scripts/\w+\.py", text):
            inputs = re.findall(r"(?m)^        (\w+)=", text.partition("    output:")[0])
            read = re.findall(
                r"snakemake\.input\.(\w+)", (root / "workflow" / script[0]).read_text()
            )
            assert set(read) == set(inputs) - {"waits_for", "audits"}, rule


def test_each_rule_names_the_inputs_that_its_jobs_have(root, settings_of):
    rules = rules_of(root)
    named = {
        stage: set(re.findall(r'"(\w+)"', "".join(re.findall(r"parents\(.*\)", rules[row.rule]))))
        for stage, row in STAGES.items()
    }
    named["index"].add("images")  # which `data_of_index` gives
    roles = defaultdict(set)
    tiny = yaml.safe_load((root / "tests/workflow/tiny.yaml").read_text())
    week = yaml.safe_load((root / "examples/second_week/auricle.yaml").read_text())
    for settings in [
        yaml.safe_load(CONFIG),
        tiny,
        week,
        *map(settings_of, ["config", "ami", "earvn"]),
        settings_of("earvn") | {"run": "protocols"},
    ]:
        for job in make_plan(parse_config(settings)).jobs.values():
            roles[job.stage] |= set(job.parents)
    assert roles.keys() == STAGES.keys()
    assert {
        stage: roles[stage] - named[stage] for stage in roles if roles[stage] - named[stage]
    } == {}
