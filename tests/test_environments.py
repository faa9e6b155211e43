"""Each file in envs/ lists every library that its jobs import as they start.

`make test-conda` really builds them, which takes too long for every change.
"""

import ast
import re
import sys
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.utils import canonicalize_name

from auricle.config.kinds import Operation

ROOT = Path(__file__).parent.parent
DISTRIBUTIONS = packages_distributions()
COMES_WITH = {
    "cycler": "matplotlib-base",
    "matplotlib": "matplotlib-base",
    "pydantic-core": "pydantic",
    "torch": "pytorch",
}
SCRIPTS_WITH_LIBRARY = {"yolo": ["fit", "annotate"], "lama": ["transform"]}


def source_of(module):
    path = ROOT.joinpath("src", *module.split("."))
    return next(filter(Path.is_file, [path.with_suffix(".py"), path / "__init__.py"]), None)


@cache
def imported_by(file):
    """The modules that a file imports at its top level, with the packages above them."""
    names = []
    for node in ast.parse(file.read_text()).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            above = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names += [(above + each.name).split(".") for each in node.names]
    return {".".join(name[: end + 1]) for name in names for end in range(len(name))}


def environment_of(kind):
    usual = "data" if kind.job_stage == "transform" else "torch"
    return kind.library.environment if kind.library else usual


def first_files(environment):
    """The scripts of an environment's rules, and the code of the steps and tools they load."""
    scripts = list(SCRIPTS_WITH_LIBRARY.get(environment, []))
    rules = "".join(file.read_text() for file in (ROOT / "workflow/rules").glob("*.smk"))
    for rule in re.split(r"^rule ", rules, flags=re.MULTILINE):
        named = re.search(r"envs/(\w+)\.yaml", rule)
        if (named[1] if named else "torch") == environment:
            scripts += re.findall(r"scripts/(\w+)\.py", rule)
    assert scripts
    yield from (ROOT / f"workflow/scripts/{script}.py" for script in scripts)
    for kind in Operation.family():
        if hasattr(kind, "tag_key") and kind.tag() and environment_of(kind) == environment:
            codes = [getattr(kind, name, None) or "" for name in ("code", "fit_code")]
            modules = [f"auricle.steps.{kind.tag()}", *(code.split(":")[0] for code in codes)]
            yield from filter(None, map(source_of, modules))


@pytest.mark.parametrize("file", sorted(ROOT.glob("envs/*.yaml")), ids=lambda file: file.stem)
def test_an_environment_lists_what_its_jobs_import(file):
    *conda, pip = yaml.safe_load(file.read_text())["dependencies"]
    listed = {canonicalize_name(line.split("=")[0]) for line in conda + pip["pip"]}
    sources, missing = list(first_files(file.stem)), {}
    for source in sources:  # which grow meanwhile
        for module in imported_by(source):
            if (own := source_of(module)) and own not in sources:
                sources.append(own)
            elif "." not in module and module not in {"auricle", *sys.stdlib_module_names}:
                names = map(canonicalize_name, DISTRIBUTIONS.get(module, [module]))
                if listed.isdisjoint(COMES_WITH.get(name, name) for name in names):
                    missing[module] = source.relative_to(ROOT).as_posix()
    assert missing == {}
