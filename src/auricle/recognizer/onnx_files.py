"""Writing ONNX files, each of which is checked against PyTorch before it counts as written."""

import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from auricle.errors import AuricleError
from auricle.models.onnx_network import open_session, require_onnx

Arrays = Sequence[NDArray[Any]]

_OPSET = 18
_MOST_BYTES = 2**31 - 2**24  # protobuf's limit, less some room for the graph
TOLERANCE = 2e-3  # of the difference's length, as a share of the answer's


def write_onnx(
    module: nn.Module,
    file: Path,
    *,
    inputs: Mapping[str, Mapping[int, str]],
    outputs: Sequence[str],
    trials: Sequence[Arrays],
    expected: Callable[..., Arrays],
    tolerance: float = TOLERANCE,
) -> float:
    """Export a module, and give the largest relative difference from `expected` on the `trials`.

    `inputs` names each input's free axes. The first trial is the one that is traced.
    """
    require_onnx("onnx", "onnxscript", "onnxruntime")
    if (size := sum(each.nbytes for each in module.state_dict().values())) > _MOST_BYTES:
        raise AuricleError(
            f"The model has {size / 1e9:.1f} GB of weights, and one ONNX file holds 2 GB. Export "
            "its members one by one."
        )
    free = {name: torch.export.Dim(name) for axes in inputs.values() for name in axes.values()}
    shapes = tuple({axis: free[name] for axis, name in axes.items()} for axes in inputs.values())
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        # The exporter warns of its own internals, and prints whole graphs when it fails.
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
            program = torch.onnx.export(
                _Listed(module).eval(),
                (tuple(map(torch.from_numpy, trials[0])),),
                input_names=list(inputs),
                output_names=list(outputs),
                dynamic_shapes=(shapes,),
                opset_version=_OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise _unfit(str(error.__cause__ or error).strip().splitlines()[0]) from None
    assert program is not None
    _forget_origins(program.model)
    program.save(file, external_data=False)

    session, largest = open_session(file), 0.0
    for trial in trials:
        try:
            answers = session.run(None, dict(zip(inputs, trial, strict=True)))
        except Exception as error:  # its errors have no base of their own
            raise _unfit(" ".join(str(error).split())) from None
        for ours, theirs in zip(answers, expected(*trial), strict=True):
            if ours.shape != theirs.shape:
                raise _unfit(f"its answer has the shape {ours.shape}, and not {theirs.shape}")
            difference = _difference(ours, theirs)
            if not difference <= tolerance:
                raise AuricleError(
                    f"ONNX Runtime's answer differs from PyTorch's by {difference:.2%}, so nothing "
                    "was written. The network must give the same answer each time, for any batch."
                )
            largest = max(largest, difference)
    return largest


def _unfit(cause: str) -> AuricleError:
    return AuricleError(
        f"PyTorch can't write this network as ONNX ({cause[:300]}). Its forward pass may use only "
        "operators that ONNX has, and may not branch on a tensor's values. It must take any batch "
        "size: write `x.flatten(1)` or `x.shape[0]`, and not `len(x)`, `squeeze()` or a loop over "
        "the batch."
    )


class _Listed(nn.Module):
    """Takes all inputs as one argument, however many the module has."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, inputs: tuple[torch.Tensor, ...]) -> Any:
        return self.module(*inputs)


def _forget_origins(model: Any) -> None:
    """The exporter notes each node's lines of source, with their paths."""
    for node in model.graph.all_nodes():
        node.metadata_props.clear()


def _difference(ours: NDArray[Any], theirs: NDArray[Any]) -> float:
    ours, theirs = (each.astype(float).reshape(len(each), -1) for each in (ours, theirs))
    lengths = np.linalg.norm(theirs, axis=1).clip(min=1e-30)
    return float((np.linalg.norm(ours - theirs, axis=1) / lengths).max())
