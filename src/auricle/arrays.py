"""Taking numbers as a PyTorch user holds them, without importing torch."""

import sys
from typing import Any


def is_tensor(value: object) -> bool:
    """Whether this is one of torch's tensors."""
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def without_tensors(value: Any) -> Any:
    """The same values, with arrays for a tensor of any type and device, or for a list of them."""
    if isinstance(value, list | tuple) and value and is_tensor(value[0]):
        return list(map(without_tensors, value))
    if not is_tensor(value):
        return value
    tensor = value.detach().cpu()
    tensor = tensor.dequantize() if tensor.is_quantized else tensor.to_dense()
    # NumPy has neither bfloat16 nor the 8-bit floats, and single precision holds them all.
    return (
        tensor.float() if tensor.is_floating_point() and tensor.itemsize < 4 else tensor
    ).numpy()
