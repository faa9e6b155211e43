"""Measure the accessory tools on model-labelled EarVN1.0 images, after config/earvn.yaml has run.

python benchmarks/accessories.py validation   # the thresholds that each tool should have
python benchmarks/accessories.py test         # what the config's thresholds reach, and how fast
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import binomtest

from auricle.config import load_config
from auricle.config.accessory_tools import BoxFilter, DetectAndSegment
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet
from auricle.hardware import describe_device, take_device, usable_cores
from auricle.models.sam2 import load_sam2
from auricle.plan.images import ImageJobs
from auricle.tools.accessories.annotations import candidates
from auricle.tools.accessories.detect_and_segment import segment
from auricle.tools.accessories.fast_masker import TEMPERATURE
from auricle.tools.interface import Annotation
from auricle.tools.registry import load_tool

LABELS = Path(__file__).parent / "labels/earvn_accessories.csv"
MOST_BARE_MARKED = 0.08


class Bench:
    def __init__(self, config: Path, part: str, threads: int) -> None:
        self.jobs = ImageJobs(load_config(config))
        self.device = take_device("auto", threads)
        aligned = ImageSet(self.jobs.images("earvn", "aligned").path)
        self.labels = pd.read_csv(LABELS).query("part == @part")
        self.occluded = (self.labels["accessory"] != "none").to_numpy()
        self.images: list[Pixels] = [aligned[image_id] for image_id in self.labels["id"]]
        self.seconds: dict[str, float] = {}

    def run(self, name: str) -> list[Annotation]:
        tool, model = self.jobs.config.tool(name), self.jobs.tool_model(name)
        annotate = load_tool(tool, model.path, self.device)
        annotate([{}] * 2, self.images[:2])  # warms up
        return self.timed(name, lambda: annotate([{}] * len(self.images), self.images))

    def timed(self, name: str, work: Callable[[], list[Annotation]]) -> list[Annotation]:
        began = time.perf_counter()
        found = work()
        self.seconds[name] = (time.perf_counter() - began) / len(self.images)
        return found

    def report(self, name: str, marked: np.ndarray) -> None:
        def rate(among: np.ndarray) -> str:
            low, high = binomtest(int(marked[among].sum()), int(among.sum())).proportion_ci()
            counts = f"{marked[among].sum()} of {among.sum()}"
            return f"{counts} ({marked[among].mean():.1%}, {low:.0%} to {high:.0%})"

        print(
            f"{name}: finds {rate(self.occluded)}; marks {rate(~self.occluded)} unoccluded",
            flush=True,
        )


def best_scores(bench: Bench, name: str) -> np.ndarray:
    """For each image, the highest threshold at which the tool marks it."""
    tool, found = bench.jobs.config.tool(name), bench.run(name)
    if isinstance(tool, BoxFilter):
        sureness = np.array([candidates(a.attributes, tool)[:, 4].max(initial=0) for a in found])
        return tool.threshold * sureness / (1 - sureness)
    sureness = np.array([answer.attributes["confidence"] for answer in found])
    return expit(logit(sureness) * TEMPERATURE + logit(tool.threshold))


def choose(bench: Bench, names: list[str]) -> None:
    """Each tool's threshold alone, then the detectors' pair that finds most together."""
    scores = {name: best_scores(bench, name) for name in names}
    allowed = int(MOST_BARE_MARKED * (~bench.occluded).sum())

    def threshold(name: str, false_alarms: int) -> float:
        return np.sort(scores[name][~bench.occluded])[::-1][false_alarms : false_alarms + 2].mean()

    for name in names:
        bar = threshold(name, allowed - 1)
        bench.report(f"{name} alone at {bar:.4g}", scores[name] >= bar)
    first, second = bench.jobs.config.tool("chain").detectors
    if {first, second} <= set(names):
        options = []
        for a, b in np.ndindex(allowed, allowed):
            bars = threshold(first, a), threshold(second, b)
            marked = (scores[first] >= bars[0]) | (scores[second] >= bars[1])
            if (wrong := marked[~bench.occluded].sum()) <= allowed:
                options.append((marked[bench.occluded].sum(), -wrong, bars, marked))
        *_, bars, marked = max(options, key=lambda option: option[:2])
        bench.report(f"{first} at {bars[0]:.4g} with {second} at {bars[1]:.4g}", marked)


def measure(bench: Bench) -> None:
    """An image is marked if its mask isn't empty."""
    config = bench.jobs.config
    chain = config.tool("chain")
    assert isinstance(chain, DetectAndSegment)
    boxes = {
        name: [candidates(answer.attributes, config.tool(name)) for answer in bench.run(name)]
        for name in chain.detectors
    }
    encode = load_sam2(bench.jobs.tool_model("chain").path, chain.architecture, bench.device)
    decoders = {}

    def masks(names: list[str]) -> list[Annotation]:
        def encode_once(pixels: Pixels) -> Callable:
            if id(pixels) not in decoders:
                decoders[id(pixels)] = encode(pixels)
            return decoders[id(pixels)]

        by_image = zip(bench.images, *(boxes[name] for name in names), strict=True)
        return [segment(encode_once, chain, pixels, found) for pixels, *found in by_image]

    results = {"both detectors": bench.timed("SAM 2", lambda: masks(chain.detectors))}
    results |= {name: masks([name]) for name in chain.detectors}
    whole_chain = sum(bench.seconds.values())
    results["masker"] = bench.run("masker")
    for name, found in results.items():
        bench.report(name, np.array([answer.mask.any() for answer in found]))
    print(", ".join(f"{name} {seconds * 1000:.0f} ms" for name, seconds in bench.seconds.items()))
    print(f"The masker is {whole_chain / bench.seconds['masker']:.0f} times as fast as the chain")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["validation", "test"])
    parser.add_argument("--config", type=Path, default=Path("config/earvn.yaml"))
    parser.add_argument(
        "--tools", nargs="+", default=["yolo", "sure_owl", "masker"], help="to tune"
    )
    parser.add_argument("--threads", type=int, default=usable_cores())
    args = parser.parse_args()
    bench = Bench(args.config, args.part, args.threads)
    print(describe_device(bench.device))
    if args.part == "validation":
        choose(bench, args.tools)
    else:
        measure(bench)


if __name__ == "__main__":
    main()
