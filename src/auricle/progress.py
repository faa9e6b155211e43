"""How far a long loop over images is: as a bar in a terminal, and in the job's log."""

import logging
from collections.abc import Collection, Iterator
from datetime import timedelta
from time import monotonic
from typing import TypeVar

from tqdm import tqdm

log = logging.getLogger("auricle")
progress_log = logging.getLogger("auricle.progress")  # after each step, at the level DEBUG

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 120


def with_progress(items: Collection[T], label: str) -> Iterator[T]:
    """Yield the items, and say how many are done and how long the rest will take."""
    began = logged = monotonic()
    for step, item in enumerate(tqdm(items, label, disable=None), 1):
        yield item
        now = monotonic()
        left = (now - began) / step * (len(items) - step)
        state = {"label": label, "step": step, "steps": len(items), "seconds_left": left}
        progress_log.debug("%s", state)
        if now - logged >= _SECONDS_BETWEEN_LINES:
            logged = now
            with tqdm.external_write_mode():
                log.info("%s", share_done(label, step, len(items), left))


def share_done(label: str, step: int, steps: int, seconds_left: float) -> str:
    """Such as "Decoding 40% done, 0:12:30 left"."""
    return f"{label} {100 * step // steps}% done, {clock(seconds_left)} left"


def clock(seconds: float) -> str:
    """A duration in hours, minutes and seconds."""
    return str(timedelta(seconds=round(seconds)))
