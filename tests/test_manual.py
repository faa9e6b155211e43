"""The manual's commands, configs and links, held against the product.

The tutorial, the examples and docs/extending.md are run by tests of their own.
"""

import re
import shlex
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from auricle.cli.estimate import understand
from auricle.cli.main import app
from auricle.config import parse_config
from auricle.config.base import merged
from auricle.config.yaml_files import with_numbers
from auricle.plan import make_plan

ROOT = Path(__file__).parent.parent
PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    *(ROOT / f"{folder}/README.md" for folder in ("config", "results")),
]
# What the pages' fragments of configs take for granted.
SURROUNDINGS = """
version: 1
name: manual
datasets:
  mine: {layout: folders, parts: {test: {mod: [2, 0]}, train: rest}}
  spring: {layout: folders, parts: {test: {mod: [2, 0]}, train: rest}}
  autumn: {layout: folders}
tools:
  ears: {kind: student, fit_on: "mine:train"}
  masker: {kind: given_accessory_masks}
  painter: {kind: ear_diffusion, fit_on: "mine:train", bare_by: masker}
conditions:
  aligned: {step: align, mask: ears}
recipes: {mine: {}, cosface: {}, arcface: {loss: arcface}}
experiments:
  pairs:
    study: verification
    train: "mine:train"
    test: "mine:test"
    protocols: subject
    grid: {model: iresnet18, recipe: [cosface, arcface]}
"""


def blocks(*kinds):
    for page in PAGES:
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.S):
            if kind in kinds:
                yield page.name, block


def commands():
    for _, block in blocks("sh", "console"):
        for line in block.replace("\\\n", " ").splitlines():
            for part in line.removeprefix("$ ").split("&&"):
                if re.match(r"\s*(auricle [a-z]|snakemake )", part):
                    yield " ".join(part.split())


@pytest.mark.parametrize("line", sorted(set(commands())))
def test_each_command_is_taken_and_each_run_is_planned(line, work):
    program, *words = shlex.split(line, comments=True)
    name, *arguments = ["run", *words] if program == "snakemake" else words
    if name not in ("run", "estimate"):
        assert get_command(app).commands[name].make_context(name, arguments).args == []
        return
    arguments = [word.replace("this_week.yaml", "config/ami.yaml") for word in arguments]
    config, _ = understand([word for word in arguments if word != "download"])
    assert make_plan(config).jobs


@pytest.mark.parametrize(("page", "block"), list(blocks("yaml")))
def test_each_config_is_planned(page, block, work):
    if page == "extending.md":
        pytest.skip("needs that page's additions; see tests/workflow/test_extending.py")
    settings, given = yaml.safe_load(SURROUNDINGS), with_numbers(yaml.safe_load(block))
    for key, value in given.items():
        if key in ("datasets", "tools", "conditions", "recipes", "experiments", "embeddings"):
            for name, entry in value.items():
                known = settings.setdefault(key, {}).get(name, {})
                settings[key][name] = merged(known, entry) if key == "datasets" else entry
        elif key not in ("version", "name"):
            settings["experiments"]["pairs"][key] = value
    assert make_plan(parse_config(settings)).results


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_each_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
