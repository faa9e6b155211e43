"""Keeping NumPy from a sort that is six times too slow on AMD's Zen 4."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path


def has_slow_sort(cpu_info: str) -> bool:
    """Whether /proc/cpuinfo is that of a Zen 4, which emulates an instruction of that sort."""
    signs = ("AuthenticAMD", r"cpu family\s*: 25\b", r"\bavx512f\b")
    return all(re.search(sign, cpu_info) for sign in signs)


def avoid_slow_sort() -> None:
    """Have NumPy take its AVX2 code there. That works only before NumPy is loaded."""
    if "numpy" in sys.modules or "NPY_ENABLE_CPU_FEATURES" in os.environ:
        return
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        if has_slow_sort(file.read(4096)):
            os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")
