"""A study of a few images and a one-layer network, in a folder, with ways to change it."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from PIL import Image

NETWORK = """
import torch
class Net(torch.nn.Conv2d):
    def __init__(self):
        super().__init__(3, 8, 3)
    def forward(self, x):
        return (super().forward(x) * {gain}).tanh().mean((2, 3))
"""
# Subjects 2, 4 and 6 are verification's test part. Images 2 and 3 are identification's.
SUBJECTS, IMAGES = range(1, 7), range(4)


@dataclass(frozen=True)
class Content:
    """All that decides the figures."""

    edited: frozenset = frozenset()  # images, as (subject, number)
    removed: frozenset = frozenset()
    relabelled: frozenset = frozenset()  # to the subject two further on
    gain: int = 1  # in the user's code
    epochs: int = 1

    def toggled(self, field, image):
        return replace(self, **{field: getattr(self, field) ^ {image}})

    @property
    def rows(self):
        return [
            (s, n, (s + 1) % 6 + 1 if (s, n) in self.relabelled else s)
            for s in SUBJECTS
            for n in IMAGES
            if (s, n) not in self.removed
        ]

    def trainings(self):
        """What each of the two models learns from."""
        rows = [(*row, row[:2] in self.edited) for row in self.rows]
        return {
            "learn": (tuple(row for row in rows if row[2] % 2), self.gain, self.epochs),
            "identify": (tuple(row for row in rows if row[1] < 2), self.gain, self.epochs),
        }


@dataclass
class Study:
    folder: Path
    content: Content = Content()
    dataset: str = "ears"
    part: str = "train"
    data: str = "images"

    def write(self):
        """Edits keep each file's size and modification time."""
        data = self.folder / self.data
        data.mkdir(parents=True, exist_ok=True)
        for subject, number, _ in self.content.rows:
            seed = [subject, number, (subject, number) in self.content.edited]
            pixels = np.random.default_rng(seed).integers(0, 128, (12, 8, 3), np.uint8)
            pixels += np.random.default_rng(subject).integers(0, 40, 3, np.uint8)
            Image.fromarray(pixels).save(data / ".new", "BMP")
            save(data / f"{subject}-{number}.bmp", (data / ".new").read_bytes())
        lines = [f"{s}-{n}.bmp,{who},{['train', 'test'][n > 1]}" for s, n, who in self.content.rows]
        save(data / "manifest.csv", "\n".join(["path,subject,fold", *lines]).encode())
        save(self.folder / "net.py", NETWORK.format(gain=self.content.gain).encode())
        (self.folder / "auricle.yaml").write_text(yaml.safe_dump(self.settings()))
        return self

    def settings(self):
        name, grid = self.dataset, {"model": "net:Net", "recipe": "quick"}
        parts = {"test": {"mod": [2, 0]}, self.part: "rest"}
        recipe = {"canvas": [8, 12], "batch_size": 6, "classes": "subject", "augmentation": None}
        return {
            "version": 1,
            "name": "study",
            "device": "cpu",
            "datasets": {
                name: {"layout": "manifest", "path": self.data, "parts": parts, "shards": 1}
            },
            "recipes": {"quick": recipe | {"epochs": self.content.epochs}},
            "experiments": {
                "pairs": {
                    "study": "verification",
                    "train": f"{name}:{self.part}",
                    "test": f"{name}:test",
                    "protocols": "subject",
                    "grid": grid,
                },
                "names": {
                    "study": "identification",
                    "datasets": name,
                    "split": {"by": "column", "column": "fold"},
                    "grid": grid,
                },
            },
        }

    def figures(self):
        metrics = pd.read_csv(self.folder / "results/study/metrics.csv")
        found = metrics.set_index(["experiment", "metric"])["value"].to_dict()
        # Ranks hide small changes, so the classifier's posteriors count too.
        run = json.loads((self.folder / "results/study/run.json").read_bytes())
        (place,) = (each for each in run["provenance"]["jobs"] if each.startswith("identify/"))
        with np.load(self.folder / "results/store" / place / "posteriors.npz") as saved:
            return found | {"posteriors": saved["probabilities"].tolist()}


def save(file, content):
    if not file.exists():
        file.write_bytes(content)
    elif file.read_bytes() != content:
        before = file.stat()
        file.write_bytes(content)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
