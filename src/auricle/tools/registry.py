"""Loading and fitting any tool, through the code that its settings name."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from auricle.config.tools import Fitted, ToolSettings
from auricle.tools.interface import Annotator

if TYPE_CHECKING:
    import torch

# The settings of a tool whose annotations another reads, and what runs it or looks them up.
Detector = tuple[Any, Annotator]


def load_tool(
    tool: ToolSettings,
    folder: Path | None,
    device: "torch.device | None" = None,
    detectors: Sequence[Detector] = (),
) -> Annotator:
    """Make a tool ready to annotate images.

    `folder` holds what it runs from: its fitted model, its weights, or users' files. `detectors`
    are the tools whose annotations it reads. Its code gets those of these arguments that it names.
    """
    return _call(tool.code, tool=tool, folder=folder, device=device, detectors=detectors)


def fit_tool(tool: Fitted, out: Path, **offered: Any) -> None:
    """Fit a tool, and save it in the folder `out`. Its code gets the arguments that it names."""
    _call(tool.fit_code, tool=tool, out=out, **offered)


def _call(code: str, **offered: Any) -> Any:
    function = resolve_name(code)  # imported only now, so that a tool loads only its own libraries
    wanted = inspect.signature(function).parameters
    return function(**{name: value for name, value in offered.items() if name in wanted})
