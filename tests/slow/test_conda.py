"""`make test-conda`: every file in envs/ builds, is complete by itself, and runs its rules."""

import ast
import re
import shutil
import sys

import pytest
import yaml

# Besides what their scripts import, the libraries that each environment's jobs load when needed.
ON_DEMAND = {
    "data": "huggingface_hub libarchive",
    "report": "",
    "torch": "timm auricle.tools.accessories.ear_diffusion auricle.models.zero_shot",
    "yolo": "ultralytics auricle.tools.accessories.yolo auricle.tools.registry",
    "lama": "simple_lama_inpainting auricle.steps.lama",
}
# Has a job for LaMa's environment, which the demo lacks. It is never run.
LAMA = {
    "version": 1,
    "name": "lama",
    "datasets": {"ears": {"layout": "synthetic"}},
    "tools": {"worn": {"kind": "given_accessory_masks"}},
    "conditions": {"inpainted": {"step": "lama", "mask": "worn", "weights": "absent.pt"}},
    "experiments": {
        "look": {"study": "preparation", "datasets": "ears", "conditions": "inpainted"}
    },
}


@pytest.fixture
def conda_run(root, run):
    prefix = ["--sdm", "conda", "--conda-prefix", root / ".snakemake/conda"]
    return lambda *options: run(sys.executable, "-m", "auricle", "run", *prefix, *options)


def imports_of(root, environment):
    rules = "".join(file.read_text() for file in (root / "workflow/rules").glob("*.smk"))
    for rule in re.split(r"^rule ", rules, flags=re.MULTILINE):
        named, script = re.search(r"envs/(\w+)\.yaml", rule), re.search(r"scripts/\w+\.py", rule)
        if script and (named[1] if named else "torch") == environment:
            for node in ast.parse((root / "workflow" / script[0]).read_text()).body:
                if isinstance(node, ast.Import | ast.ImportFrom):
                    yield ast.unparse(node)


def test_each_environment_is_complete_by_itself(root, run, conda_run, tmp_path):
    (tmp_path / "lama.yaml").write_text(yaml.dump(LAMA))
    conda_run("--conda-create-envs-only")
    conda_run("--conda-create-envs-only", "--configfile", "lama.yaml")
    built = {
        file.read_text(): file.with_suffix("")
        for file in (root / ".snakemake/conda").glob("*.yaml")
    }
    assert {file.stem for file in (root / "envs").glob("*.yaml")} == set(ON_DEMAND)
    for name, modules in ON_DEMAND.items():
        lines = [
            f"import sys; sys.path.insert(0, {str(root / 'src')!r})",
            "import auricle.runtime.runner",
        ]
        lines += [*imports_of(root, name), *(f"import {module}" for module in modules.split())]
        python = built[(root / f"envs/{name}.yaml").read_text()] / "bin/python"
        run(python, "-I", "-c", "\n".join(lines))


def test_a_users_step_runs_in_its_own_environment(root, run, conda_run, tmp_path):
    shutil.copytree(root / "examples/own_method", tmp_path, dirs_exist_ok=True)
    with (tmp_path / "my_code.py").open("a") as code:
        code.write(
            "import importlib.util\nprint('Has torch:', bool(importlib.util.find_spec('torch')))"
        )
    run(sys.executable, "make_inputs.py")
    conda_run("--until", "import_step_output")
    assert "Has torch: False" in next(tmp_path.glob("results/logs/own_step/*")).read_text()


def test_the_demo_runs(conda_run):
    assert conda_run().splitlines()[-1] == "Report: results/demo/report.html"
