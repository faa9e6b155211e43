"""A run with nothing to do on a set the size of UERC2023, beside that of another checkout.

    python benchmarks/idle_run.py OTHER_CHECKOUT

The other checkout makes the store, so an older one also shows the time that taking it over needs.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import numpy as np

IMAGES_A_SUBJECT = 190
CONFIG = """
version: 1
name: idle
data_dir: ..
datasets: {ears: {layout: folders}}
experiments: {look: {study: preparation, datasets: [ears]}}
"""


def draw(folder: Path, count: int) -> None:
    """Tiny images will do, since such a run opens none of them."""
    rng = np.random.default_rng(0)
    for number in range(count):
        subject = folder / f"{number // IMAGES_A_SUBJECT:04d}"
        subject.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(subject / f"{number}.jpg"), rng.integers(0, 256, (24, 16, 3), np.uint8))


def run(checkout: Path, project: Path) -> tuple[float, str]:
    """The CPU seconds of one run, and what it said."""
    command = [sys.executable, "-m", "snakemake", "tables", "-s", str(checkout / "Snakefile")]
    command += ["-c1", "--configfile", "auricle.yaml"]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    before = os.times()
    said = subprocess.check_output(
        command, cwd=project, env=environment, stderr=subprocess.STDOUT, text=True
    )
    _, _, user, system, _ = np.subtract(os.times(), before)
    return user + system, said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--images", type=int, default=250_000)
    args = parser.parse_args()
    checkouts = {"other": args.other.resolve(), "this": Path(__file__).resolve().parents[1]}
    with TemporaryDirectory() as work:
        draw(Path(work, "ears"), args.images)
        Path(work, "other").mkdir()
        Path(work, "other/auricle.yaml").write_text(CONFIG)
        run(checkouts["other"], Path(work, "other"))
        shutil.copytree(Path(work, "other"), Path(work, "this"))
        print(f"Taking over the store: {run(checkouts['this'], Path(work, 'this'))[0]:.1f} s")
        seconds: dict[str, list[float]] = {name: [] for name in checkouts}
        for _ in range(3):
            for name, checkout in checkouts.items():
                taken, said = run(checkout, Path(work, name))
                if "Nothing to be done" not in said:
                    raise SystemExit(f"The run of {checkout} had work to do:\n{said}")
                seconds[name].append(taken)
    other, this = map(median, seconds.values())
    print(f"Nothing to do: {this:.1f} s beside {other:.1f} s of CPU time, {this / other:.2f} times")


if __name__ == "__main__":
    main()
