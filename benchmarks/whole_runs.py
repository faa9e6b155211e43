"""The CPU time of whole runs, beside that of another checkout on the same work.

    python benchmarks/whole_runs.py OTHER_CHECKOUT DATA_DIR

Each runs its own shipped configs on one core, and both start together, so that they meet
the same load. DATA_DIR holds `ami`. Downloading the weights is not timed.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from auricle.data.synthetic.render import render_ear

RUNS = {
    "first": [],
    "dry": ["config/paper.yaml", "--dry-run"],
    "demo": ["config/config.yaml"],
    "ami": ["config/ami.yaml", "run=committee"],
}


def python(checkout: Path, project: Path, *arguments: str | Path) -> float:
    """The CPU seconds of a command and of all its processes."""
    project.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {"PYTHONPATH": str(checkout / "src"), "OMP_NUM_THREADS": "1"}
    with (project / "output.txt").open("a") as output:
        command = [sys.executable, "-P", "-m", *arguments]
        run = subprocess.Popen(command, cwd=project, env=environment, stdout=output, stderr=output)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit((project / "output.txt").read_text())
    return usage.ru_utime + usage.ru_stime


def first_config(other: Path, work: Path) -> Path:
    """What the other checkout's `init` writes for ten images each of twelve people."""
    for person in range(12):
        (folder := work / f"ears/person{person}").mkdir(parents=True)
        for number in range(10):
            ear = render_ear(person, number, "left" if number % 2 else "right", size=(128, 176))
            Image.fromarray(ear.pixels).save(folder / f"{number}.jpg")
    python(other, work / "init", "auricle", "init", work / "ears")
    return work / "init/auricle.yaml"


def compare(name: str, checkouts: dict[str, Path], data: Path, work: Path) -> None:
    config, *options = RUNS[name] or [first_config(checkouts["other"], work)]

    def seconds(label: str) -> float:
        checkout, project = checkouts[label], work / name / label
        settings = ["--cores", "1"]
        settings += ["--configfile", checkout / config, "--config", f"data_dir={data}", *options]
        if name != "dry":
            python(checkout, project, "auricle", "run", "download", *settings)
        repeats = 3 if name == "dry" else 1
        times = [python(checkout, project, "auricle", "run", *settings) for _ in range(repeats)]
        if name == "ami":
            metrics = pd.read_csv(project / "results/ami/metrics.csv")
            ensemble = metrics.query("metric == 'rank1' and model == 'committee'")
            print(f"  Rank-1, {label}:", ensemble.groupby("condition")["value"].mean().to_dict())
        return np.median(times)

    with ThreadPoolExecutor() as pool:
        other, this = pool.map(seconds, checkouts)
    print(f"{name}: {this:.1f} s beside {other:.1f} s, {other / this:.2f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--keep", type=Path, help="a new folder to leave the runs in")
    args = parser.parse_args()
    checkouts = {"other": args.other.resolve(), "this": Path(__file__).resolve().parents[1]}
    with TemporaryDirectory() as work:
        for name in args.runs:
            compare(name, checkouts, args.data_dir.resolve(), (args.keep or Path(work)).resolve())


if __name__ == "__main__":
    main()
