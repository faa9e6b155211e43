"""A network that is kept as an ONNX file, which is how a user's own travels without its code."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from auricle.errors import AuricleError
from auricle.models.network import Network

MODEL_FILE = "model.onnx"


class OnnxNetwork(Network):
    """Embeds normalised images through ONNX Runtime, on the CPU."""

    def __init__(self, folder: Path, canvas: tuple[int, int]) -> None:
        content = (folder / MODEL_FILE).read_bytes()
        session = open_session(folder / MODEL_FILE, content)
        super().__init__(canvas, session.get_outputs()[0].shape[1], 0)
        self._session, self._source = session, (folder / MODEL_FILE, content)

    def __getstate__(self) -> dict[str, Any]:
        """A session can't be pickled, so a pool's process opens its own from the same bytes."""
        return super().__getstate__() | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_session": open_session(*state["_source"])})

    def embed(self, images: Tensor) -> Tensor:
        (embeddings,) = self._session.run(None, {"images": images.cpu().contiguous().numpy()})
        return torch.from_numpy(embeddings).to(images.device)


def open_session(file: Path, content: bytes | None = None) -> Any:
    """An ONNX Runtime session with as many threads as torch has, and only built-in operators."""
    require_onnx("onnxruntime")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 4
    try:
        return onnxruntime.InferenceSession(
            content or file.read_bytes(), options, ["CPUExecutionProvider"]
        )
    except Exception as error:  # its errors have no base of their own
        raise AuricleError(
            f"ONNX Runtime can't open {file.name} of {file.parent} ({str(error)[:200]}). Export "
            "the model again."
        ) from None


def require_onnx(*modules: str) -> None:
    """Raise an error that says how to install these, if one is missing."""
    if missing := [name for name in modules if not find_spec(name)]:
        raise AuricleError(
            f"This needs auricle's extra `onnx`. Run `pip install {' '.join(missing)}`."
        )
