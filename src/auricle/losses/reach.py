"""What a user's loss holds, also in closures, globals and plain attributes, which torch misses.

Its parameters have to be optimised, and all else has to be saved for a training to resume.
"""

import inspect
import random
import sys
from collections import deque
from collections.abc import Iterator, MutableMapping
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

_SCALARS = (bool, int, float, str, bytes, type(None))
_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, deque)}
_UNSAVABLE = (Iterator, random.Random, np.random.Generator, np.random.RandomState, torch.Generator)
_TORCHS_OWN = set(vars(nn.Module()))


class Variables:
    """The variables that can be reached from some objects, each by a path that stays the same."""

    def __init__(self, **roots: object) -> None:
        self.modules: list[nn.Module] = []
        self.parameters: list[nn.Parameter] = []
        self.unsavable: list[str] = []
        self._scopes: dict[str, tuple[MutableMapping[Any, Any], set[str] | None]] = {}
        self._seen: dict[int, object] = {}  # which keeps them, so that no id is used again
        for name, root in roots.items():
            self._visit(name, root)

    def items(self) -> Iterator[tuple[str, str, Any]]:
        """Each variable that holds only data, as its scope's path, its name and its value."""
        for path in self._scopes:
            yield from ((path, name, value) for name, value in self._of(path) if _is_data(value))

    def assign(self, path: str, name: str, value: Any) -> None:
        """Set a variable. A container is refilled, since others may hold it too."""
        scope, _ = self._scopes[path]
        held = scope.get(name)
        if isinstance(held, list | deque) and isinstance(value, list | deque):
            held.clear()
            held.extend(value)
        elif isinstance(held, dict | set) and isinstance(value, dict | set):
            held.clear()
            held.update(value)
        else:
            scope[name] = value

    @property
    def paths(self) -> set[str]:
        return set(self._scopes)

    def _of(self, path: str) -> list[tuple[str, Any]]:
        scope, names = self._scopes[path]
        keys = scope.keys() - _TORCHS_OWN if names is None else names & scope.keys()
        return [(name, scope[name]) for name in sorted(keys, key=str)]

    def _visit(self, path: str, value: Any) -> None:
        if id(value) in self._seen or _is_data(value) or isinstance(value, ModuleType | type):
            return
        self._seen[id(value)] = value
        if isinstance(value, nn.Parameter):
            self.parameters.append(value)
        elif isinstance(value, _UNSAVABLE):
            self.unsavable.append(path)
        elif isinstance(value, dict):
            self._enter(path, value)
        elif isinstance(value, list | tuple | deque):
            for number, item in enumerate(value):
                self._visit(f"{path}[{number}]", item)
        elif isinstance(value, partial):
            self._visit(path, [value.func, value.args, value.keywords])
        elif isinstance(value, MethodType):
            self._visit(path, [value.__self__, value.__func__])
        elif isinstance(value, FunctionType):
            self._visit_function(path, value)
        elif hasattr(value, "__dict__") and not _is_pythons_own(value):
            self._visit_instance(path, value)

    def _visit_function(self, path: str, function: FunctionType) -> None:
        code = function.__code__
        self._enter(path, _Cells(zip(code.co_freevars, function.__closure__ or (), strict=True)))
        self._visit(f"{path}.defaults", function.__defaults__)
        # A library's globals are its caches and loggers.
        is_pythons = (function.__module__ or "").partition(".")[0] in sys.stdlib_module_names
        if not is_pythons and "site-packages" not in code.co_filename:
            self._enter(f"{path}.globals", function.__globals__, set(code.co_names))

    def _visit_instance(self, path: str, instance: Any) -> None:
        if isinstance(instance, nn.Module):
            self.modules.append(instance)
            self._enter(f"{path}.buffers", instance._buffers)  # also those that torch doesn't save
            for name, child in instance.named_children():
                self._visit(f"{path}.{name}", child)
        self._enter(path, vars(instance))
        for name, method in vars(type(instance)).items():
            if inspect.isfunction(method) and name != "__init__":
                self._visit(f"{path}.{name}", method)

    def _enter(self, path: str, scope: Any, names: set[str] | None = None) -> None:
        self._scopes[path] = scope, names
        for name, value in self._of(path):
            self._visit(f"{path}.{name}", value)


class _Cells(dict[str, Any]):
    """A closure's variables by name."""

    def keys(self) -> Any:
        # An empty cell sorts first, and comparing with it never looks at the other's content.
        return {name for name, cell in self.items() if cell > CellType()}

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self.keys() else default

    def __getitem__(self, name: str) -> Any:
        return super().__getitem__(name).cell_contents

    def __setitem__(self, name: str, value: Any) -> None:
        super().__getitem__(name).cell_contents = value


def _is_pythons_own(value: object) -> bool:
    library = type(value).__module__.partition(".")[0]
    return library in sys.stdlib_module_names and not isinstance(value, SimpleNamespace)


def _is_data(value: Any) -> bool:
    if isinstance(value, dict):
        return _is_data(list(value)) and _is_data(list(value.values()))
    if type(value) in _SEQUENCES.values():
        return all(map(_is_data, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biuf"
    is_tensor = isinstance(value, Tensor) and not isinstance(value, nn.Parameter)
    return is_tensor or type(value) in _SCALARS


def packed(value: Any) -> Any:
    """Data in the few types that a checkpoint can hold without running code."""
    if isinstance(value, Tensor):
        return "tensor", value.detach().cpu(), value.is_cpu
    if isinstance(value, np.ndarray | np.generic):
        return "array", torch.tensor(value), isinstance(value, np.generic)
    if isinstance(value, dict):
        return "dict", [packed(item) for item in value.items()], None
    if type(value) in _SCALARS:
        return "scalar", value, None
    return type(value).__name__, list(map(packed, value)), getattr(value, "maxlen", None)


def unpacked(saved: Any, device: torch.device) -> Any:
    """What `packed` was given. Tensors that lay on a GPU go to `device`."""
    kind, content, detail = saved
    if kind == "tensor":
        return content if detail else content.to(device)
    if kind == "array":
        return content.numpy()[()] if detail else content.numpy()
    if kind == "scalar":
        return content
    items = [unpacked(item, device) for item in content]
    if kind == "dict":
        return dict(items)
    return deque(items, detail) if kind == "deque" else _SEQUENCES[kind](items)
