"""Two trials on the plain ResNet-18 of this record, before its whitening.

python after_training.py MODEL IMAGES MEMBERS

These are the folders of its learn, clean and members jobs.
"""

import sys
from pathlib import Path

import pandas as pd
import torch
import variants

import auricle
from auricle.data.image_set import ImageSet
from auricle.models.saving import load_model
from auricle.training.inputs import predict

CPU = torch.device("cpu")
network, card = load_model(Path(sys.argv[1]))
network, stored = network.on(CPU), ImageSet(Path(sys.argv[2]))
members = pd.read_parquet(Path(sys.argv[3]) / "manifest.parquet")
images = [stored[name] for name in members["id"]]


def embed(shown):
    def mirrored(batch):
        return network.embed(batch) + network.embed(batch.flip(3))

    return predict(mirrored, shown, card.preprocessing, CPU)


def report(title, embeddings):
    print(title, f"{auricle.score(embeddings, members['subject'])['auc']:.4f}", flush=True)


def middle(image):
    top, left = (round(0.06 * side) for side in image.shape[:2])
    return image[top : len(image) - top, left : image.shape[1] - left]


report("With its mirror image", plain := embed(images))
report("Also with a closer view", plain + embed(list(map(middle, images))))
resnet = next(part for part in network.modules() if isinstance(part, variants.Pooled)).resnet
tuned = {name: tensor.clone() for name, tensor in resnet.state_dict().items()}
pretrained = variants.average().resnet.state_dict()
resnet.load_state_dict({name: 0.9 * tuned[name] + 0.1 * pretrained[name] for name in tuned})
report("With a tenth of the pretrained weights", embed(images))
