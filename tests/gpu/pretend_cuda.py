"""A pretend CUDA device: CPU tensors whose storage is marked as lying on cuda:0.

They follow CUDA's rules for mixing devices and for autocast, through a backward pass too, which
torch's fake tensors can't run without a GPU. There are no CUDA kernels, no memory limit and no
second random generator. Compiled code, TorchScript and hooks of the backward pass go unchecked.
"""

import sys
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

DEVICE = torch.device("cuda", 0)
NAME = "Pretend GPU"

# The lists of CUDA's autocast, as far as our networks reach them. The CPU's lists differ.
_IN_HALF = {
    *("linear", "conv1d", "conv2d", "conv_transpose2d", "prelu", "scaled_dot_product_attention"),
    *("matmul", "__matmul__", "mm", "bmm", "addmm", "baddbmm", "einsum"),
}
_IN_SINGLE = {
    *("layer_norm", "group_norm", "norm", "normalize", "softmax", "log_softmax", "softplus"),
    *("sum", "prod", "cumsum", "exp", "log", "pow", "__pow__", "rsqrt", "interpolate"),
    *("cross_entropy", "binary_cross_entropy_with_logits", "l1_loss", "mse_loss"),
    "cosine_similarity",
}
# These take tensors of both devices, and answer on that of the first.
_ACROSS_DEVICES = {
    *("copy_", "view_as", "expand_as", "reshape_as", "is_same_size", "new_tensor"),
    *("_has_compatible_shallow_copy_type", "__set__", "__getitem__", "__setitem__"),
}


class PretendCuda(TorchFunctionMode):
    """Sees every call to torch. `pretend_cuda` sets it up."""

    device = DEVICE

    def __init__(self):
        super().__init__()
        self.free_bytes = 80 * 2**30
        self.share = 1.0  # of its memory, that the process may take
        self.products = Counter()  # matrix products and convolutions on the device, by format

    @contextmanager
    def computing(self, kind=torch.float32):
        """Fails if the block leaves the device idle, as one that stayed on the CPU would."""
        before = self.products[kind]
        yield
        assert self.products[kind] > before, f"No layer ran on the GPU in {kind}."

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), dict(kwargs or {})
        if name == "__get__":
            return _attribute(function, args[0])
        if name in ("to", "cpu", "cuda", "type_as"):
            return _moved(name, *args, **kwargs)
        if name == "_parse_to":
            return function(*args, **kwargs)

        tensors = list(_tensors_in([*args, *kwargs.values()]))
        on_gpu = _answers_on_gpu(name, args, tensors)
        if name == "pin_memory":
            return args[0]
        if kwargs.get("device") is not None and (on_gpu := _is_cuda(kwargs["device"])):
            kwargs["device"] = "cpu"
        if not on_gpu:
            return function(*args, **kwargs)
        if kwargs.get("generator") is not None:
            raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")
        result = _under_autocast(name, function, args, kwargs)
        if name in _IN_HALF:
            self.products[result.dtype] += 1
        for tensor in _tensors_in([result]):
            _mark(tensor)
        return result


@contextmanager
def pretend_cuda():
    """Within the block, auricle finds one GPU. Afterwards torch is as before."""
    gpu = PretendCuda()
    answers = {
        "is_available": _is_available,
        "device_count": lambda: 1,
        "current_device": lambda: 0,
        "get_device_name": lambda device=None: NAME,
        "get_device_properties": lambda device=None: SimpleNamespace(
            name=NAME, uuid="pretend", total_memory=80 * 2**30
        ),
        "get_per_process_memory_fraction": lambda device=None: gpu.share,
        "mem_get_info": lambda device=None: (gpu.free_bytes, gpu.free_bytes),
        "max_memory_allocated": lambda device=None: 0,
        "max_memory_reserved": lambda device=None: 0,
    }
    idle = [
        "set_device",
        "synchronize",
        "manual_seed_all",
        "empty_cache",
        "reset_peak_memory_stats",
    ]
    with pytest.MonkeyPatch.context() as patch, gpu:
        for name, answer in (answers | dict.fromkeys(idle, lambda *_: None)).items():
            patch.setattr(torch.cuda, name, answer)
        yield gpu


def _is_available():
    """Only to auricle and to mixed precision. Other libraries would remember it after the test."""
    asker = sys._getframe(1).f_globals["__name__"]
    return asker.startswith(("auricle.", "torch.amp.", "torch.cuda.amp."))


def _is_cuda(device):
    return torch.device(device).type == "cuda"


def _is_marked(tensor):
    """The mark is on the storage, so views and `parameter.data = ...` keep it."""
    return getattr(tensor.untyped_storage(), "is_on_pretend_gpu", False)


def _mark(tensor):
    tensor.untyped_storage().is_on_pretend_gpu = True
    return tensor


def _tensors_in(values):
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors_in(value)


def _attribute(getter, tensor):
    value, name = getter(tensor), getattr(getter.__self__, "__name__", "")
    if name not in ("grad", "device", "is_cuda", "is_cpu") or not _is_marked(tensor):
        return value
    if name == "grad":  # the backward pass made it out of our sight
        return value if value is None else _mark(value)
    return {"device": DEVICE, "is_cuda": True, "is_cpu": False}[name]


def _moved(name, tensor, *args, copy=False, **kwargs):
    was_on_gpu, dtype, layout = _is_marked(tensor), None, None
    if name in ("cpu", "cuda"):
        device = name
    elif args and isinstance(args[0], Tensor):
        device, dtype = DEVICE if _is_marked(args[0]) else args[0].device, args[0].dtype
    else:
        device, dtype, _, layout = torch._C._nn._parse_to(*args, **kwargs)
    to_gpu = was_on_gpu if device is None else _is_cuda(device)
    result = tensor.to(
        device="cpu" if to_gpu else device,
        dtype=dtype,
        copy=copy or to_gpu != was_on_gpu,
        memory_format=layout or torch.preserve_format,
    )
    return _mark(result) if to_gpu else result


def _answers_on_gpu(name, args, tensors):
    """Raises where CUDA would. A CPU tensor without dimensions passes for a number."""
    if not any(map(_is_marked, tensors)):
        return False
    if name in ("numpy", "__array__"):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")
    if name == "pin_memory":
        raise RuntimeError("only dense CPU tensors can be pinned")
    if name in ("__getitem__", "__setitem__"):
        _check_indexing(*args)
    if name in _ACROSS_DEVICES:
        return _is_marked(args[0])
    if name in ("tensor", "as_tensor"):
        return True
    writes_to_cpu = name.endswith("_") and not name.endswith("__") and not _is_marked(tensors[0])
    if writes_to_cpu or any(each.dim() and not _is_marked(each) for each in tensors):
        raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")
    return True


def _check_indexing(tensor, index, value=None):
    indices = [each for each in _tensors_in([index]) if each.dim()]
    if not _is_marked(tensor) and any(map(_is_marked, indices)):
        raise RuntimeError("indices should be either on cpu or on the same device")
    is_array = isinstance(value, Tensor) and value.dim()
    if indices and is_array and _is_marked(value) != _is_marked(tensor):
        raise RuntimeError("Expected all tensors to be on the same device, in index_put")


def _under_autocast(name, function, args, kwargs):
    """Half precision is rounding around a single-precision call, which a CPU does far faster."""
    if not torch.is_autocast_enabled("cuda"):
        return function(*args, **kwargs)
    if name == "binary_cross_entropy":
        raise RuntimeError("binary_cross_entropy is unsafe to autocast")
    if name not in _IN_HALF and name not in _IN_SINGLE:
        return function(*args, **kwargs)
    kind = torch.get_autocast_dtype("cuda") if name in _IN_HALF else torch.float32

    def rounded(value):
        is_cast = isinstance(value, Tensor) and value.dtype in (torch.float16, torch.float32)
        return value.to(kind).float() if is_cast else value

    result = function(*map(rounded, args), **{key: rounded(each) for key, each in kwargs.items()})
    return result.to(kind) if result.dtype == torch.float32 else result
