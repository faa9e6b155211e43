"""The size and training speed of models (Table 5 of the paper)."""

import logging
import time

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F

from auricle.config.experiments import Timing
from auricle.config.recipes import Optimization
from auricle.models import build_model
from auricle.training.step import TrainStep

log = logging.getLogger(__name__)


def measure_models(timing: Timing, device: torch.device) -> pd.DataFrame:
    """Measure each model's size and training speed, with a row for each model."""
    return pd.DataFrame([_measure(name, timing, device) for name in timing.models])


def _measure(name: str, timing: Timing, device: torch.device) -> dict[str, object]:
    model = build_model(name, timing.classes, timing.canvas).on(device)
    settings = Optimization()
    train_step = TrainStep(model, settings)
    images = torch.randn(timing.batch_size, *model.input_size, device=device)
    labels = torch.randint(timing.classes, [timing.batch_size], device=device)
    seconds = []
    for _ in range(1 + timing.batches):
        began = time.perf_counter()
        train_step.step(F.cross_entropy(model(images), labels), settings.learning_rate)
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        seconds.append(time.perf_counter() - began)
    median = float(np.median(seconds[1:]))
    log.info("%s takes %.2f s for a batch of %d", name, median, timing.batch_size)
    return {
        "model": name,
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "mebibytes": sum(parameter.nbytes for parameter in model.parameters()) / 2**20,
        "features": model.num_features,
        "seconds_per_batch": median,
    }
