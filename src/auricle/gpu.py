"""Whether a GPU can be used, and if not, why. Importing this loads no torch."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

NO_DRIVER = "This machine has no GPU driver."
ON_CLUSTER = "AURICLE_ON_CLUSTER"  # the workflow sets this variable in a submitted job

# SLURM sets one of these in a job that it gave a GPU.
_GIVEN_BY_SLURM = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE")
_ASK = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from auricle.gpu import why_no_gpu; print(why_no_gpu() or '')"
)


def has_gpu_driver() -> bool:
    """Whether NVIDIA's or AMD's driver is installed. Planning can call it, as it needs no torch."""
    return has_nvidia_driver() or bool(shutil.which("rocm-smi"))


def has_nvidia_driver() -> bool:
    """Whether an NVIDIA driver is installed. It doesn't import torch, so planning can call it."""
    return bool(shutil.which("nvidia-smi")) or Path("/dev/nvidiactl").exists()


def is_given_a_gpu() -> bool:
    """Whether this process is part of a SLURM job that holds a GPU."""
    return any(name in os.environ for name in _GIVEN_BY_SLURM)


def why_no_gpu(number: int | None = None) -> str | None:
    """What keeps PyTorch from computing on this GPU, or on its current one, with the remedy."""
    import torch

    if not torch.cuda.is_available():
        if not has_gpu_driver():
            return NO_DRIVER
        return (
            f"This machine has a GPU driver, but PyTorch {torch.__version__} can use no GPU. "
            "Install a build for the CUDA version that `nvidia-smi` shows."
        )
    try:
        # A build may find a GPU that it has no code for.
        (torch.ones(2, device="cuda" if number is None else f"cuda:{number}") + 1).sum().item()
    except RuntimeError as error:
        # A busy GPU still works. A job that meets one stops, rather than run on the CPU.
        if not any(busy in str(error) for busy in ("out of memory", "busy or unavailable")):
            return (
                f"PyTorch {torch.__version__} finds a GPU but can't compute on it "
                f"({str(error).strip().splitlines()[0]}). Install a build that supports this GPU."
            )
    return None


def why_no_gpu_for(python: Path | str = sys.executable) -> str | None:
    """As `why_no_gpu`, but asked of another Python, so that this process stays free of torch."""
    if not has_gpu_driver():
        return NO_DRIVER
    command = [python, "-P", "-c", _ASK, Path(__file__).parents[1]]
    asked = subprocess.run(command, capture_output=True, text=True)
    if asked.returncode:
        return f"PyTorch fails to start ({asked.stderr.strip().rpartition(os.linesep)[2]})."
    return asked.stdout.strip() or None
