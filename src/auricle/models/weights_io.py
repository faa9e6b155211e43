"""Reading pretrained tensors without running any code from the file."""

import pickle
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from auricle.errors import AuricleError

WEIGHTS_ADVICE = "Check the config's `weights`."
_HEADS = ("head", "classifier", "fc")


def weights_file(folder: Path) -> Path:
    """The file of tensors in a folder. A .safetensors file is preferred."""
    for name in ("model.safetensors", "*.safetensors", "*.pth", "*.pt", "*.bin"):
        found = sorted(folder.glob(name))
        if len(found) > 1:
            raise AuricleError(
                f"The weights are both {found[0].name} and {found[1].name}. Name one file in "
                "`weights`, and not their folder."
            )
        if found:
            return found[0]
    raise AuricleError(f"{folder} holds no .safetensors, .pth, .pt or .bin file. Check `weights`.")


def read_tensors(folder: Path) -> dict[str, Tensor]:
    """Read the tensors of a folder's weights file by name, onto the CPU."""
    file = weights_file(folder)
    try:
        if file.suffix == ".safetensors":
            return load_file(file)
        tensors = torch.load(file, map_location="cpu", weights_only=True)
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise AuricleError(
            f"{file} is not a plain file of tensors ({type(error).__name__}). Fetch it again."
        ) from None
    if not (isinstance(tensors, Mapping) and all(isinstance(t, Tensor) for t in tensors.values())):
        raise AuricleError(
            f"{file} holds more than tensors by name. Save the `state_dict()` alone."
        )
    return dict(tensors)


def load_all(
    module: nn.Module,
    tensors: Mapping[str, Tensor],
    origin: Path,
    is_head: Callable[[str], bool] = lambda _: False,
) -> None:
    """Fill every tensor of a module, or refuse. All weights are loaded through here.

    The tensors that `is_head` names are a classifier's, and stay as they are unless they fit.
    """
    own = module.state_dict()
    for key in own.keys() & tensors.keys():
        if tensors[key].shape != own[key].shape and not is_head(key):
            shapes = (tuple(side[key].shape) for side in (tensors, own))
            raise misfit(origin, "{} has the shape {} and not {}".format(key, *shapes))
    fitting = {k: v for k, v in tensors.items() if k not in own or v.shape == own[k].shape}
    missing, unexpected = module.load_state_dict(fitting, strict=False)
    require_none_missing([key for key in missing if not is_head(key)], origin)
    if surplus := [key for key in unexpected if _lies_among_layers(key, module)]:
        raise misfit(origin, f"they are of a larger network, which has {surplus[0]}")


def require_none_missing(missing: Collection[str], origin: Path) -> None:
    """Refuse weights that lack these tensors, in whose place libraries leave random values."""
    if missing:
        raise misfit(origin, f"{min(missing)} and {len(missing) - 1} more are missing")


def _lies_among_layers(key: str, module: nn.Module) -> bool:
    """Whether a tensor that the module lacks belongs within it, and not to a head that it lacks."""
    *places, name = key.split(".")
    inner = module
    for place in places:
        if place not in dict(inner.named_children()):
            break
        inner = inner.get_submodule(place)
    is_head = inner is module or places[0] in _HEADS or next(inner.parameters(), None) is None
    return not is_head and name not in inner._buffers


def misfit(origin: Path, detail: str) -> AuricleError:
    """The error for weights that don't fit their model."""
    return AuricleError(f"The weights in {origin} don't fit the model ({detail}). {WEIGHTS_ADVICE}")


def write_weights(model: nn.Module, file: Path) -> None:
    """Write a safetensors file. That library's own writer would let only its owner read it."""
    tensors = {key: tensor.cpu().contiguous().clone() for key, tensor in model.state_dict().items()}
    file.write_bytes(save(tensors))
