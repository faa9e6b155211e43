"""The errors that stand for a user's mistake or a machine's limit, rather than a bug."""

import errno


class AuricleError(Exception):
    """Bad input. The message names the cause and the remedy, and is shown without a traceback."""


class UnknownSubjects(AuricleError):
    """Images that don't tell who is in them. Each command has its own remedy for that."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause


def advice_on(error: Exception) -> str | None:
    """What to do about a full disk or memory, if that is what the error means."""
    text = str(error).lower()
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if is_full or "no space left on device" in text or "disk quota exceeded" in text:
        return (
            "The disk is full. Free some space (`auricle clean` shows what no config uses) and "
            "run again; training resumes from its last checkpoint."
        )
    if "out of memory" in text:
        return (
            "The GPU ran out of memory. Lower `batch_size` or `canvas` in this job's recipe or "
            "tool, set `mixed_precision: true` there, or ask for a larger `gpu_type`. With half "
            "the `batch_size` and twice the `accumulate`, a step has as many images as before. "
            "If trainings share the GPU, lower `trainings_per_gpu`."
        )
    if "busy or unavailable" in text:
        return (
            "The GPU is in exclusive mode, and another process has it. Leave it out of "
            "CUDA_VISIBLE_DEVICES, and keep `trainings_per_gpu` at 1."
        )
    if isinstance(error, MemoryError) or "can't allocate memory" in text:
        return (
            "The machine ran out of memory. Lower `batch_size` or `canvas` in this job's recipe or "
            "tool, or the dataset's `max_side`; on a cluster, raise `max_memory_gb`."
        )
    return None
