"""Reading pretrained tensors without running any code from the file."""

import pickle
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from auricle.errors import AuricleError


def weights_file(folder: Path) -> Path:
    """The file of tensors in a folder. A .safetensors file is preferred."""
    for suffix in ("safetensors", "pth", "pt", "bin"):
        if found := sorted(folder.glob(f"*.{suffix}")):
            return found[0]
    raise AuricleError(f"{folder} holds no .safetensors, .pth, .pt or .bin file. Check `weights`.")


def read_tensors(folder: Path) -> dict[str, Tensor]:
    """Read the tensors of a folder's weights file by name, onto the CPU."""
    file = weights_file(folder)
    try:
        if file.suffix == ".safetensors":
            return load_file(file)
        return torch.load(file, map_location="cpu", weights_only=True)
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise AuricleError(
            f"{file} is not a plain file of tensors ({type(error).__name__}). Fetch it again."
        ) from None


def load_all(module: nn.Module, tensors: Mapping[str, Tensor], origin: Path) -> None:
    """Fill every tensor of the module. Others in the file, such as its classifier, are ignored."""
    try:
        missing = module.load_state_dict(tensors, strict=False).missing_keys
    except RuntimeError as error:
        raise misfit(origin, str(error).splitlines()[-1].strip()) from None
    if missing:
        raise misfit(origin, f"{missing[0]} and {len(missing) - 1} more are missing")


def misfit(origin: Path, detail: str) -> AuricleError:
    """The error for weights that don't fit their model."""
    return AuricleError(
        f"The weights in {origin} don't fit the model ({detail}). Check the config's `weights`."
    )


def write_weights(model: nn.Module, file: Path) -> None:
    """Write a safetensors file. That library's own writer would let only its owner read it."""
    tensors = {key: tensor.cpu().contiguous().clone() for key, tensor in model.state_dict().items()}
    file.write_bytes(save(tensors))
