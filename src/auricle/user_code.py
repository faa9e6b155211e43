"""Running users' own networks and steps.

As a script, `python user_code.py HANDOVER OUT` applies a step to one shard. It may then run in the
user's environment, so it imports nothing but NumPy, and keeps to what Python 3.8 has.
"""

from __future__ import annotations

import inspect
import json
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module, machinery
from pathlib import Path
from typing import Any

import numpy as np

HANDOVER, PIXELS, SHAPES = "handover.json", "pixels.bin", "shapes.json"


class UserCodeError(Exception):
    """The code is not where the config says, or doesn't keep to the interface."""


class _FromSource(machinery.SourceFileLoader):
    """Python's cached bytecode would hide an edit that keeps a file's size and time."""

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self.get_data(self.path), self.path)


def _finder_of_users_code(place: str) -> machinery.FileFinder:
    """For the working folder and its packages, but not for an environment that lies in it."""
    folder = Path(place).resolve()
    is_users = Path.cwd() in (folder, *folder.parents) and "site-packages" not in folder.parts
    if not is_users or not folder.is_dir():
        raise ImportError
    return machinery.FileFinder(
        str(folder),
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_FromSource, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


def find(reference: str) -> Any:
    """What `module:name` names, from the working folder or an installed package."""
    module, _, name = reference.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    if _finder_of_users_code not in sys.path_hooks:
        sys.path_hooks.insert(0, _finder_of_users_code)
        sys.path_importer_cache.pop(str(Path.cwd()), None)
    try:
        found = import_module(module)
    except ModuleNotFoundError as error:
        if f"{module}.".startswith(f"{error.name}."):
            file = module.replace(".", "/") + ".py"
            raise UserCodeError(
                f"{reference} needs {file} in the folder that auricle runs in, or an installed "
                "package of that name."
            ) from None
        raise UserCodeError(
            f"{reference} imports '{error.name}', which isn't installed. Install it; a step can "
            "also name an `env`, which `--sdm conda` builds."
        ) from None
    if not callable(getattr(found, name, None)):
        raise UserCodeError(
            f"{found.__file__} has no function or class '{name}'. Check the config."
        )
    return getattr(found, name)


def set_up_step(reference: str, options: dict[str, Any]) -> Callable[..., Any]:
    """Set a user's step up as a function of an image and its masks, giving an image or None."""
    found = find(reference)
    step: Any = found(**options) if inspect.isclass(found) else partial(found, **options)

    def checked(image: Any, masks: dict[str, Any]) -> Any:
        answer = step(np.array(image), {name: mask > 0 for name, mask in masks.items()})
        if answer is None:
            return None
        pixels = np.asarray(answer)
        pixels = np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
            raise UserCodeError(
                f"{reference} returned {pixels.dtype} of shape {pixels.shape}. Return height × "
                "width × 3 bytes (numpy.uint8) in RGB, or None to leave the image as it is."
            )
        return pixels

    return checked


def apply_to_shard(handover: Path, out: Path) -> None:
    """Apply a user's step to a shard, and write the new pixels.

    SHAPES is written last, so that it vouches for the pixels.
    """
    task = json.loads((handover / HANDOVER).read_text(encoding="utf-8"))
    step, shapes = set_up_step(task["step"], task["options"]), []
    out.mkdir(parents=True, exist_ok=True)
    out.chmod(handover.stat().st_mode)  # which is no more open than the images
    with (out / PIXELS).open("wb") as file:
        for each in task["pictures"]:
            masks = {name: _read(*place) for name, place in each["masks"].items()}
            try:
                pixels = step(_read(*each["place"]), masks)
            except Exception:
                print(f"{task['step']} failed on the image {each['id']}:", file=sys.stderr)
                raise
            shapes.append(None if pixels is None else pixels.shape)
            file.write(b"" if pixels is None else pixels.tobytes())
    (out / SHAPES).write_text(json.dumps(shapes))


def _read(file: str, offset: int, shape: list[int]) -> Any:
    return np.fromfile(file, np.uint8, int(np.prod(shape)), offset=offset).reshape(shape)


if __name__ == "__main__":
    del sys.path[0]  # auricle's own modules would hide users' of the same names
    try:
        apply_to_shard(Path(sys.argv[1]), Path(sys.argv[2]))
    except UserCodeError as error:
        sys.exit(f"[own_step] Error: {error}")
