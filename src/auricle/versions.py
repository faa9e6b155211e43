"""Versions of Python and of libraries under which a method gives wrong results, or none.

pyproject.toml rules out what it can, but an older install or one made by hand may hold them.
"""

import sys

from packaging.version import Version

GROUNDING_DINO_TRANSFORMERS = Version("5.23")
BFLOAT16_TORCH = (2, 13)  # in earlier ones, `torch.library.register_autocast` fails
PYTHON = sys.version_info[:2]


def why_no_grounding_dino(transformers_version: str) -> str | None:
    """Say why this transformers can't run Grounding DINO, and the remedy. None if it can."""
    if Version(transformers_version) >= GROUNDING_DINO_TRANSFORMERS:
        return None
    return (
        f"Grounding DINO gives wrong boxes under transformers {transformers_version}. Run "
        f'`pip install "transformers>={GROUNDING_DINO_TRANSFORMERS}"`, or add `--sdm conda`.'
    )


def why_no_lama() -> str | None:
    """Say why this Python can't run LaMa, and the remedy. None if it can."""
    if PYTHON < (3, 14):
        return None
    return (
        "LaMa's weights are TorchScript, which PyTorch doesn't support from Python 3.14 on. "
        "Install auricle under Python 3.11 to 3.13, or add `--sdm conda`."
    )


def why_no_bfloat16_training(torch_version: str) -> str | None:
    """Say why this PyTorch can't train in bfloat16 on a CPU. None if it can."""
    if Version(torch_version).release >= BFLOAT16_TORCH:
        return None
    return f"Training in bfloat16 on a CPU needs PyTorch 2.13, and this is {torch_version}."
