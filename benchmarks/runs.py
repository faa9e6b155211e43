"""A finished run, as the benchmarks use it."""

from pathlib import Path

import pandas as pd

from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet
from auricle.data.splits import select_subjects, spread_over_subjects
from auricle.files import read_json
from auricle.hardware import take_device, usable_cores
from auricle.recognizer.finished_run import FinishedRun
from auricle.tools.interface import Annotator
from auricle.tools.registry import load_tool


class Run:
    def __init__(self, results: Path) -> None:
        self.finished = FinishedRun(results)
        self.store = results.parent / "store"
        self.provenance = read_json(results / "run.json")["provenance"]
        self.device = take_device("auto", usable_cores())

    @property
    def largest_dataset(self) -> str:
        return max(self.provenance["datasets"], key=lambda name: len(self.images(f"clean/{name}")))

    def images(self, prefix: str) -> ImageSet:
        (place,) = (
            place for place in self.provenance["jobs"] if place.rpartition("-")[0] == prefix
        )
        return ImageSet(self.store / place)

    def sample(
        self, dataset: str, count: int, part: str | None = None
    ) -> tuple[pd.DataFrame, list[Pixels]]:
        images = self.images(f"clean/{dataset}")
        subjects = self.finished.config.datasets[dataset].selection(part)
        chosen = spread_over_subjects(select_subjects(images.manifest, subjects), count, seed=0)
        return chosen, [images[image_id] for image_id in chosen["id"]]

    def tool(self, name: str) -> Annotator:
        return load_tool(self.finished.config.tool(name), self.finished.model_of(name), self.device)
