"""Time ViT-T's training beside a plain loop and bare matrix products, and the share of loading.

    python benchmarks/training.py results/earvn

The images are from the largest dataset of that finished run.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import torch
from PIL import Image
from plain_vit import PlainVit, train_plainly
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from auricle.config.recipes import Recipe
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet
from auricle.hardware import TORCH_ENVIRONMENT, describe_device
from auricle.models import build_model
from auricle.models.linear import linear
from auricle.report.papers.published import OVERLAP_RECIPE
from auricle.studies.embedding import fit_embedder
from auricle.training import compiling
from auricle.training.image_cache import ImageCache
from auricle.training.inputs import as_input, fit_preprocessing
from auricle.training.loop import train
from auricle.training.precision import number_format

VIT = "vit_t_p28_s14"
BATCH = OVERLAP_RECIPE.batch_size
BATCHES = {"cpu": 1, "cuda": 50}  # in an epoch
SQUARE_SIDE = {"cpu": 2048, "cuda": 8192}
TIMED_EPOCHS = 3  # after one that warms up


def train_ours(
    folder: Path, members: pd.DataFrame, mixed: bool, device: torch.device
) -> list[float]:
    """As the rule `learn` does in a run of the paper's length."""
    compiling.FEWEST_STEPS = 0
    changes = {"epochs": 1 + TIMED_EPOCHS, "warmup_epochs": 1, "classes": "subject"}
    recipe = OVERLAP_RECIPE.model_copy(update=changes | {"mixed_precision": mixed})
    with TemporaryDirectory() as out:
        fit_embedder(
            ImageSet(folder), members, Path(out), model=VIT, recipe=recipe, seed=0, device=device
        )
        return pd.read_csv(Path(out, "curve.csv"))["seconds"].tolist()


def in_new_process(environment: dict[str, str], function: Callable[..., Any], *given: Any) -> Any:
    """Since the environment acts when a process starts."""
    for name in TORCH_ENVIRONMENT:
        os.environ.pop(name, None)
    os.environ.update(environment)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *given).result()


def timed(call: Callable[[], object], device: torch.device) -> float:
    began = time.perf_counter()
    call()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - began


def matrix_rates(kind: torch.dtype, device: torch.device) -> tuple[float, float]:
    """Operations a second in products of large squares, by `torch.mm` and by our layers' way."""
    side = SQUARE_SIDE[device.type]
    square = torch.randn(side, side, dtype=kind, device=device)

    def rate(product: Callable[[Tensor, Tensor], Tensor]) -> float:
        return 2 * side**3 / min(timed(lambda: product(square, square), device) for _ in range(9))

    return rate(torch.mm), rate(linear)


def operations_an_image() -> float:
    """Those of the matrix products, forward and back."""
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        PlainVit()(torch.zeros(2, 3, 112, 112)).sum().backward()
    return counter.get_total_flops() / 2


def beside_a_plain_loop(
    images: ImageSet, members: pd.DataFrame, mixed: bool, rounds: int, device: torch.device
) -> None:
    """Print the speed of both loops on the `members` of a set, all in one number format."""
    on_gpu, kind = device.type == "cuda", number_format(mixed, device)
    count = len(members) // BATCH * BATCH
    plain, ours, rates = [], [], []
    with TemporaryDirectory() as folder:
        for number, (image_id, subject) in enumerate(members[["id", "subject"]].to_numpy()):
            Path(folder, subject).mkdir(exist_ok=True)
            Image.fromarray(images[image_id]).save(
                Path(folder, subject, f"{number}.jpg"), quality=95
            )
        plainly = (Path(folder), 1 + TIMED_EPOCHS, BATCH, kind, device)
        our_way = (images.folder, members, mixed, device)
        for _ in range(rounds):  # in turns and by their best, since a busy moment only slows
            plain += in_new_process({}, train_plainly, *plainly)[1:]
            rates.append(in_new_process(TORCH_ENVIRONMENT, matrix_rates, kind, device))
            ours += in_new_process(TORCH_ENVIRONMENT, train_ours, *our_way)[1:]
    ratio, our_rate = min(plain) / min(ours), operations_an_image() * count / min(ours)
    by_mm, fastest = max(rate for rate, _ in rates), max(map(max, rates))
    print(f"ViT-T p28 s14 in {kind} on {describe_device(device)}")
    print(f"  the plain loop           {count / min(plain):8.1f} images a second")
    print(f"  ours                     {count / min(ours):8.1f}")
    print(f"  times as fast            {ratio:8.2f} (target {3 if on_gpu else 1.25})")
    print(f"  of torch.mm's rate       {our_rate / by_mm:8.0%}")
    print(f"  of the fastest products' {our_rate / fastest:8.0%} (target on a CPU: 85%)")


def loading_share(name: str, recipe: Recipe, images: list[Pixels], device: torch.device) -> float:
    """With an epoch's share of putting the images on their canvases, which is done once."""
    model = build_model(name, 100, recipe.canvas).on(device)
    preprocessing = fit_preprocessing(recipe, model, images)
    batch, labels = torch.arange(recipe.batch_size), torch.zeros(recipe.batch_size, device=device)
    with TemporaryDirectory() as scratch:
        began = time.perf_counter()
        canvases = ImageCache(images[: len(batch)], preprocessing, device, Path(scratch))
        placing = (time.perf_counter() - began) / recipe.epochs

    def load() -> torch.Tensor:
        return as_input(canvases[batch], preprocessing, device, recipe.augmentation)

    def objective(_: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"loss": torch.nn.functional.cross_entropy(model(load()), labels.long())}

    brief = recipe.model_copy(update={"epochs": 1 + TIMED_EPOCHS})
    step = median(train(model, objective, len(batch), brief, seed=0)["seconds"][1:])
    return (median(timed(load, device) for _ in range(9)) + placing) / (step + placing)


def main() -> None:
    from runs import Run  # here, since `make test-gpu` uses this file with fewer libraries

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    run = Run(args.results)
    dataset = run.largest_dataset
    images = run.images(f"clean/{dataset}")
    members = run.sample(dataset, BATCHES[run.device.type] * BATCH)[0]
    print(f"Images from {dataset}")
    if run.device.type == "cpu":
        beside_a_plain_loop(images, members, False, args.rounds, run.device)
    if number_format(True, run.device) != torch.float32:
        beside_a_plain_loop(images, members, True, args.rounds, run.device)
    pixels = run.sample(dataset, BATCH)[1]
    for name, recipe in (("vgg11", Recipe()), (VIT, OVERLAP_RECIPE)):
        share = in_new_process(TORCH_ENVIRONMENT, loading_share, name, recipe, pixels, run.device)
        print(f"Loading and augmentation, {name}: {share:.1%} of a step (target on a CPU: 5%)")


if __name__ == "__main__":
    main()
