"""Sparing Snakemake two costs that grow with the jobs: sweeps for garbage, and signatures."""

import atexit
import gc
from functools import cache, lru_cache
from types import FunctionType
from typing import Any

from snakemake import common, rules

from auricle.engine.patching import replace, require


@cache
def quicken_planning() -> None:
    """Call it before the other imports, which it quickens too."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    require(common, "get_function_params")
    read = common.get_function_params
    remembered = lru_cache(1024)(read)

    def get_function_params(function: Any) -> Any:
        return remembered(function) if isinstance(function, FunctionType) else read(function)

    for module in (common, rules):
        replace(module, "get_function_params", get_function_params)
