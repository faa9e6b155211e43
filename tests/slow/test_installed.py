"""`auricle run` in an empty folder, installed from a wheel and from a git address."""

import re
import subprocess
import sys
import sysconfig

import pytest


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_outside_the_checkout(
    request, root, run, small_config, tmp_path, tmp_path_factory, source
):
    is_demo = request.config.getoption("--demo")
    place = tmp_path_factory.mktemp("installed")
    pip = [sys.executable, "-m", "pip"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", place, root)
        (wheel,) = place.glob("*.whl")
        package = f"auricle[yolo] @ {wheel.as_uri()}"
    else:
        # Older pips take no address without a host.
        package = f"auricle[yolo] @ git+{root.as_uri().replace('://', '://localhost')}"
    run(sys.executable, "-m", "venv", "--without-pip", place / "venv")
    python = place / "venv/bin/python"
    pinned = ["--constraint", root / "constraints.txt"]
    run(*pip, "--python", python, "install", *(pinned if is_demo else ["--no-deps"]), package)
    if not is_demo:
        # The tests' own libraries spare a second download of torch. Its link to the checkout is a
        # .pth file, which a folder named in another is not searched for.
        (site,) = place.glob("venv/lib/*/site-packages")
        (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        small_config()
    said = run(place / "venv/bin/auricle", "run")
    assert (tmp_path / said.splitlines()[-1].removeprefix("Report: ")).stat().st_size > 10_000
    home = subprocess.check_output(
        [python, "-c", "import auricle; print(auricle.__file__)"], text=True
    )
    assert home.startswith(str(place))
    (log,) = tmp_path.glob("results/logs/*.log")
    assert re.search(rf"Snakefile: {re.escape(str(place))}", log.read_text())
