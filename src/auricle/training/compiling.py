"""Compiling a network for a long training on a GPU. On a CPU it is slower than without."""

import logging
from collections.abc import Callable
from typing import Self, TypeVar

import torch
from torch import Tensor, nn

from auricle.errors import AuricleError

log = logging.getLogger(__name__)

FEWEST_STEPS = 20_000  # that win back the minute or two that it takes

T = TypeVar("T")


def pays_to_compile(device: torch.device, steps: int) -> bool:
    """Whether a training is long enough on this device to earn back its compiling."""
    return device.type == "cuda" and steps >= FEWEST_STEPS


def compile_short_trainings() -> None:
    """For a trial, which has to meet what the real run would."""
    global FEWEST_STEPS
    FEWEST_STEPS = 0


def compile_if_possible(model: nn.Module, device: torch.device | None = None) -> None:
    """Give a model a compiled forward pass. PyTorch does the work, or fails, at its first use."""
    try:
        from torch._functorch import config

        # Or what the forward pass keeps in single precision would go back in half.
        config.backward_pass_autocast = "off"
        model.forward = torch.compile(model.forward)
    except Exception as error:  # from an unsupported Python or PyTorch
        _warn(error)
    else:
        log.info("Compiling the network; TORCHDYNAMO_DISABLE=1 turns that off")


class Compilation:
    """A context in which a network is compiled for as long as that works.

    Any step may compile, forward or backward: the first, and each with a new batch size.
    """

    def __init__(self, model: nn.Module, is_wanted: bool, may_repeat_a_step: bool = True) -> None:
        self._model, self._is_wanted, self._may_repeat = model, is_wanted, may_repeat_a_step

    def __enter__(self) -> Self:
        if self._is_wanted:
            compile_if_possible(self._model)
        return self

    def __exit__(self, *_: object) -> None:
        self._undo()

    def run(self, step: Callable[[Tensor], T], batch: Tensor) -> T:
        """Take a step, and if it fails compiled, take it again plainly."""
        if "forward" in vars(self._model):
            try:
                return step(batch)
            except AuricleError:
                raise
            except Exception as error:  # from Triton, the C compiler or the GPU
                if not self._may_repeat:  # the other processes would be out of step
                    error.add_note("If compiling is what failed, set TORCHDYNAMO_DISABLE=1.")
                    raise
                _warn(error)
                self._undo()
        return step(batch)

    def _undo(self) -> None:
        vars(self._model).pop("forward", None)


def _warn(error: Exception) -> None:
    log.warning(
        "Training without compiling, which is slower. It needs Triton, a C compiler and "
        "Python's headers on this node: %s",
        str(error)[:300],
    )
