"""What only a real GPU can show. `real_gpu.py` runs these, and prints each one's docstring."""

import gc
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import SkipTest
from unittest.mock import patch

import numpy as np
import torch
import training as benchmark
from torch import nn

from auricle.config.recipes import Augmentation
from auricle.data.image_set import write_image_set
from auricle.data.synthetic.render import render_ear
from auricle.losses.cosface import CosFaceLoss
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.report.papers.published import OVERLAP_RECIPE
from auricle.runtime.processes import in_processes
from auricle.training.augmentation import draw_warps, warp
from auricle.training.checkpoint import Checkpoint
from auricle.training.image_cache import ImageCache
from auricle.training.inputs import as_input
from auricle.training.loop import train

CLASSES = 2404  # as in the overlap paper
SHOTS = 4  # of each subject
VITS = tuple(
    f"vit_{size}_p{patch}_s{stride}"
    for size in "tsbl"
    for patch in (16, 28, 56)
    for stride in (patch // 2, patch)
)


@dataclass(frozen=True)
class Scale:
    """How large the checks are. CI makes them tiny."""

    compared: tuple[str, ...] = ("vgg11", "iresnet18", benchmark.VIT)
    trained: str = benchmark.VIT
    measured: tuple[str, ...] = VITS
    canvas: tuple[int, int] | None = None
    batch: int = 128
    steps: int = 40  # well past the first ten or so, which may overflow and be skipped


class Killed(Exception):
    pass


class Training:
    """The overlap paper's recipe on a single batch, so that the curve has a row for each step."""

    def __init__(self, name, device, scale, **changes):
        torch.manual_seed(0)
        self.network = build_model(name, 0, scale.canvas).on(device)
        brief = {"epochs": scale.steps, "warmup_epochs": 1, "batch_size": scale.batch}
        self._recipe = OVERLAP_RECIPE.model_copy(update=brief | changes)
        self._loss = CosFaceLoss(CLASSES, self.network.num_features, self._recipe.cosface)
        self._loss.to(device)
        self._device, self.steps_taken = device, 0

    def run(self, checkpoint=None, killed_after=None):
        """Returns each step's loss."""
        size, preprocessing = self._recipe.step_size, stretched_for(self.network)
        labels = torch.arange(size) // SHOTS

        def objective(batch):
            if self.steps_taken == killed_after:
                raise Killed
            self.steps_taken += 1
            inputs = as_input(canvases[batch], preprocessing, self._device)
            return self._loss(self.network(inputs), labels[batch])

        with TemporaryDirectory() as scratch:
            canvases = ImageCache(ears(size), preprocessing, self._device, Path(scratch))
            given = {"seed": 0, "checkpoint": checkpoint, "loss": self._loss}
            return train(self.network, objective, size, self._recipe, **given)["loss"].tolist()

    def watch(self, hook):
        """Call `hook` with each output of a layer deep within the network."""
        modules = self.network.backbone.modules()
        *_, layer = (each for each in modules if isinstance(each, nn.Linear | nn.Conv2d))
        layer.register_forward_hook(lambda _, __, output: hook(output))


def agreement(device, scale):
    """Outputs, gradients and turned images are the CPU's, in single precision."""
    for name in scale.compared:
        torch.manual_seed(0)
        network = build_model(name, 10, scale.canvas).eval()
        here, there = (_both_passes(network, each) for each in (torch.device("cpu"), device))
        outputs, gradients = map(_relative_error, there, here)
        print(f"  {name:16} outputs differ by {outputs:.1e}, gradients by {gradients:.1e}")
        assert outputs < 1e-3, f"The outputs of {name} are not the CPU's."
        # A rounding error can switch a ReLU or a pooling, which moves a gradient much further.
        assert gradients < 5e-2, f"The gradients of {name} are not the CPU's."
    images = stretched_for(network).place(ears(SHOTS)) / 255
    warps, grey = draw_warps(images, Augmentation()), (0.5, 0.5, 0.5)
    turned = warp(images.to(device), warps.to(device), grey).cpu()
    assert _relative_error(turned, warp(images, warps, grey)) < 1e-3, "Turned images differ."


def mixed_precision(device, scale):
    """Training really is in 16 bits, starts where single precision does, and learns."""
    curves = []
    for mixed, kind in ((False, torch.float32), (True, torch.float16)):
        training, formats = Training(scale.trained, device, scale, mixed_precision=mixed), set()
        training.watch(lambda output, formats=formats: formats.add(output.dtype))
        curves.append(losses := training.run())
        print(f"  in {kind}, the loss went from {losses[0]:.2f} to {losses[-1]:.2f}")
        assert formats == {kind}, f"The network computed in {formats}."
        _require_learning(losses)
    _require_same_start(*curves)


def resuming(device, scale):
    """A training that is killed and resumed ends as near an unbroken one as a second one does."""
    unbroken, again, killed, resumed = (Training(scale.trained, device, scale) for _ in range(4))
    half = scale.steps // 2
    _require_learning(unbroken.run())
    again.run()
    with TemporaryDirectory() as folder:
        with suppress(Killed):
            killed.run(Checkpoint(Path(folder, "state.pt"), "check", every_seconds=0), half)
        resumed.run(Checkpoint(Path(folder, "state.pt"), "check"))
    assert resumed.steps_taken == scale.steps - half, "It did not resume where it was killed."
    # A GPU adds some gradients up in any order, so even two unbroken trainings differ.
    noise, found = (_relative_error(_weights(one), _weights(unbroken)) for one in (again, resumed))
    print(f"  the weights differ by {found:.1e}, and those of two unbroken runs by {noise:.1e}")
    assert found <= 5 * noise, "The resumed training is not the unbroken one."


def two_gpus(device, scale):
    """Two GPUs that share a step's batches give the losses of one."""
    if device.type == "cuda" and torch.cuda.device_count() < 2:
        raise SkipTest("it needs two GPUs")
    with TemporaryDirectory() as folder:
        alone, shared = Path(folder, "alone"), Path(folder, "shared")
        for out in (alone, shared):
            out.mkdir()
        for out, count in ((alone, 1), (shared, 2)):
            gpus = list(range(count)) if device.type == "cuda" else []
            in_processes(partial(_note_losses, scale), out, count, threads=count, gpus=gpus)
        expected, found = (np.load(out / "losses.npy") for out in (alone, shared))
    print(f"  the losses are {expected.round(3)} on one, and {found.round(3)} on two")
    assert np.allclose(found, expected, rtol=2e-3), "The losses differ."


def _note_losses(scale, out, device):
    changes = {"epochs": 4, "batch_size": scale.batch // 2, "accumulate": 2}
    training = Training(scale.trained, device, scale, **changes, mixed_precision=False)
    np.save(out / "losses.npy", training.run())


def compiling(device, scale):
    """Every step runs compiled, with no fall-back, and the network learns."""
    training, compiled = Training(scale.trained, device, scale), torch.zeros((), device=device)

    def count_if_compiled(_):
        if torch.compiler.is_compiling():  # so the addition exists only in the compiled graph
            compiled.add_(1)

    training.watch(count_if_compiled)
    with patch("auricle.training.loop.pays_to_compile", return_value=True):
        losses = training.run()
    print(f"  {compiled.item():.0f} of {training.steps_taken} forward passes were compiled")
    print(f"  the loss went from {losses[0]:.2f} to {losses[-1]:.2f}")
    assert compiled.item() == training.steps_taken == scale.steps, "It trained without compiling."
    _require_learning(losses)


def memory(device, scale):
    """Each ViT's peak in mixed precision, uncompiled, unmasked and without a training set."""
    print(f"  GiB at a batch of {scale.batch}: in tensors, and reserved by PyTorch")
    fitting = 0
    for name in scale.measured:
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats(device)
        try:
            Training(name, device, scale, epochs=3).run()
        except torch.OutOfMemoryError:
            print(f"  {name:16} does not fit this GPU", flush=True)
            continue
        used, held = torch.cuda.max_memory_allocated(device), torch.cuda.max_memory_reserved(device)
        print(f"  {name:16}{used / 2**30:7.1f}{held / 2**30:7.1f}", flush=True)
        fitting += 1
    assert fitting, "No ViT fits this GPU."


def speed(device, scale):
    """Both loops run on synthetic ears. Their ratio is only reported."""
    gc.collect()
    torch.cuda.empty_cache()  # the loops run in processes of their own
    drawn, total = ears(scale.batch), benchmark.BATCHES[device.type] * benchmark.BATCH
    rows = (
        (
            {"id": str(n), "subject": str(n // SHOTS)},
            np.roll(drawn[n % len(drawn)], n // len(drawn), 0),
        )
        for n in range(total)
    )
    with TemporaryDirectory() as folder:
        images = write_image_set(Path(folder), rows)
        benchmark.beside_a_plain_loop(images, images.manifest, True, 1, device)


@cache
def ears(number):
    return [render_ear(*divmod(n, SHOTS), "right").pixels for n in range(number)]


def _both_passes(network, device):
    """The outputs for a few ears, and the gradients of all parameters."""
    network, preprocessing = deepcopy(network).on(device), stretched_for(network)
    outputs = network(as_input(preprocessing.place(ears(SHOTS)), preprocessing, device))
    nn.functional.cross_entropy(outputs, torch.arange(SHOTS, device=device)).backward()
    gradients = torch.cat([each.grad.flatten() for each in network.parameters()])
    return outputs.detach().cpu(), gradients.cpu()


def _relative_error(found, expected):
    return float((found - expected).norm() / expected.norm())


def _require_learning(losses):
    assert losses[-1] < 0.95 * losses[0], "The loss did not fall."


def _require_same_start(single, mixed):
    assert abs(mixed[0] / single[0] - 1) < 0.02, "The first losses differ by over 2%."


def _weights(training):
    return torch.cat(
        [weights.detach().flatten().cpu() for weights in training.network.parameters()]
    )
