"""Stands in for your data, and for programs of yours that ran on it outside auricle."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from auricle.config.datasets import Synthesis
from auricle.data.synthetic.dataset import write_dataset

write_dataset(Synthesis(subjects=8, pictures=6, size=(48, 64)), Path("ears"))
paths = pd.read_csv("ears/manifest.csv")["path"]

thumbnails = []
for path in paths:
    with Image.open(Path("ears", path)) as image:
        Path("equalised", path).parent.mkdir(parents=True, exist_ok=True)
        ImageOps.equalize(image).save(Path("equalised", path).with_suffix(".bmp"))
        thumbnails.append(np.ravel(image.resize((6, 8))))

Path("thumbnails").mkdir(exist_ok=True)
np.save("thumbnails/embeddings.npy", thumbnails - np.mean(thumbnails, axis=0))
paths.to_csv("thumbnails/labels.csv", index=False)
