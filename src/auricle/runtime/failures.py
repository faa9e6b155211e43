"""Why jobs failed, from their logs, so that the causes can be a run's last words."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

# As `runner.logged` writes it, or `user_code`.
_CAUSE = re.compile(r"^(?:\S+ \S+ (ERROR|CRITICAL)|\[own_step\]) (Error: .*)", re.M | re.DOTALL)


class Failure(NamedTuple):
    """Why one job failed."""

    message: str
    is_mistake: bool  # the user's, and not a machine's limit or a bug
    has_cause: bool = True  # if not, the message only points to the log


def failures_in(logs: Iterable[Path], since: float) -> list[Failure]:
    """Read why jobs failed from their logs.

    `logs` are those of the unfinished jobs. One that is older than `since` is another run's.
    """
    found = []
    for file in logs:
        if file.exists() and file.stat().st_mtime >= since:
            cause = _CAUSE.search(file.read_text(encoding="utf-8", errors="replace"))
            message = cause[2].strip() if cause else f"A job did not finish; see {file}"
            found.append(Failure(message, bool(cause and cause[1] != "CRITICAL"), bool(cause)))
    return list(dict.fromkeys(found))
