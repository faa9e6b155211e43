"""A synthetic dataset on disk, in the form of a user's: images, masks and a manifest."""

from itertools import product
from pathlib import Path

import pandas as pd
from PIL import Image
from tqdm import tqdm

from auricle.config.datasets import Synthesis
from auricle.data.spreadsheets import write_csv
from auricle.data.synthetic.render import render_ear


def write_dataset(settings: Synthesis, folder: Path) -> None:
    """Draw a synthetic dataset, and write its images, masks and manifest.csv to `folder`."""
    shots = list(product(range(1, settings.subjects + 1), range(settings.pictures)))
    rows = []
    for subject, shot in tqdm(shots, "Drawing", disable=None):
        ear = render_ear(
            subject,
            shot,
            "left" if shot % 2 else "right",
            seed=settings.seed,
            size=settings.size,
            max_angle=settings.max_angle,
            accessory_rate=settings.accessory_rate,
        )
        row = {"subject": f"{subject:03d}", "side": ear.side, "accessory": ear.accessory}
        row["true_angle"] = f"{ear.angle:.2f}"
        layers = {
            "path": ear.pixels,
            "ear_mask": ear.ear_mask,
            "accessory_mask": ear.accessory_mask,
        }
        for column, pixels in layers.items():
            kind = "pictures" if column == "path" else f"{column}s"
            row[column] = f"{kind}/{subject:03d}_{shot:02d}.png"
            (folder / kind).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / row[column], compress_level=1)
        rows.append(row)
    write_csv(pd.DataFrame(rows), folder / "manifest.csv")
