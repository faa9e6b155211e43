"""Time side, ear mask and alignment together, beside SAM 2 alone.

    python benchmarks/preparing.py results/earvn

The run must be finished, and have a side tool and the condition `aligned`.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from runs import Run

from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.hardware import describe_device
from auricle.recognizer.preparer import Preparer
from auricle.training.inputs import INFERENCE_BATCH

ExperimentJobs = Callable[[list[Row], list[Pixels]], object]


def seconds_each(work: ExperimentJobs, images: list[Pixels]) -> float:
    began = time.perf_counter()
    work([{}] * len(images), images)
    return (time.perf_counter() - began) / len(images)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    run = Run(args.results)
    dataset = run.largest_dataset
    chain, folders = run.finished.chain("aligned", run.finished.config.datasets[dataset].max_side)
    if chain.side_tool is None:
        parser.error(f"{args.results} has no side tool; name a run that has.")
    ours, sam = Preparer(chain, folders, run.device), run.tool("sam2")
    _, images = run.sample(dataset, INFERENCE_BATCH * (args.rounds + 1))
    batches = [images[n :: args.rounds + 1] for n in range(args.rounds + 1)]
    # In turns, so that a busy moment slows both. The first round warms up.
    rounds = [(seconds_each(ours, batch), seconds_each(sam, batch[:1])) for batch in batches][1:]
    quick, slow = map(median, zip(*rounds, strict=True))
    print(f"Preparing {dataset} on {describe_device(run.device)}")
    print(f"  side, ear mask and alignment  {quick * 1000:6.0f} ms an image")
    print(f"  SAM 2 alone                   {slow * 1000:6.0f} ms")
    print(f"  times as fast                 {slow / quick:6.0f}    (target 100)")


if __name__ == "__main__":
    main()
