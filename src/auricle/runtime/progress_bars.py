"""A run's progress: bars in a terminal, and a few lines anywhere else."""

import re
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn
from rich.table import Column

from auricle.progress import clock, share_done
from auricle.runtime.job_progress import progress_file, read_progress

_MOST_BARS = 10


class _Job(NamedTuple):
    rule: str
    log: Path | None
    began: float

    @property
    def title(self) -> str:
        name = re.sub(r"-[0-9a-f]{12}$", "", self.log.stem) if self.log else ""
        return f"{self.rule} {name}"


class _Tracker:
    """Follows the jobs, and calls `_tick` every few seconds."""

    _SECONDS: float

    def __init__(self, console: Console, rules: Counter[str]) -> None:
        self._console, self._planned, self._done = console, rules, Counter[str]()
        self._running: dict[int, _Job] = {}
        self._began, self._stopped = time.monotonic(), threading.Event()
        self._clock = threading.Thread(target=self._keep_ticking, daemon=True)
        self._clock.start()

    def begin(self, number: int, rule: str, log: Path | None) -> None:
        if rule in self._planned:
            self._running[number] = _Job(rule, log, time.monotonic())

    def end(self, number: int, is_done: bool) -> str | None:
        """Gives the job's rule, if all of its jobs are now done."""
        if not (job := self._running.pop(number, None)):
            return None
        if job.log:
            progress_file(job.log).unlink(missing_ok=True)
        self._done[job.rule] += is_done
        if not is_done:
            self._console.print(f"Failed: {job.title}", soft_wrap=True)
        return job.rule if is_done and self._done[job.rule] == self._planned[job.rule] else None

    def stop(self) -> None:
        self._stopped.set()
        self._clock.join()

    @property
    def _count(self) -> str:
        spent = clock(time.monotonic() - self._began)
        return f"{self._done.total():,} of {self._planned.total():,} jobs done in {spent}"

    def _states(self) -> list[tuple[_Job, dict[str, Any] | None]]:
        """The running jobs, with those first that say how far they are."""
        jobs = list(self._running.values())  # another thread changes them
        states = [(job, read_progress(job.log) if job.log else None) for job in jobs]
        return sorted(states, key=lambda each: not each[1])[:_MOST_BARS]

    def _keep_ticking(self) -> None:
        while not self._stopped.wait(self._SECONDS):
            self._tick()

    def _tick(self) -> None:
        raise NotImplementedError


class Lines(_Tracker):
    """A line when a stage is done, and one now and then for each long job."""

    _SECONDS = 120

    def end(self, number: int, is_done: bool) -> str | None:
        if rule := super().end(number, is_done):
            self._console.print(f"{self._count}: {rule} is finished.")
        return rule

    def _tick(self) -> None:
        for job, state in self._states():
            if state:
                self._console.print(f"{job.title}: {_how_far(state)}", soft_wrap=True)


class Bars(_Tracker):
    """A bar for the run, and one for each running job."""

    _SECONDS = 0.5

    def __init__(self, console: Console, rules: Counter[str]) -> None:
        title = Column(no_wrap=True, overflow="ellipsis", ratio=1, max_width=70)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False, table_column=title),
            BarColumn(12),
            TextColumn("{task.fields[state]}", markup=False, table_column=Column(width=40)),
            console=console,
            auto_refresh=False,
            transient=True,
            expand=True,
        )
        self._all = self._bars.add_task("All jobs", total=rules.total(), state="")
        self._rows: list[TaskID] = []
        self._bars.start()
        super().__init__(console, rules)

    def stop(self) -> None:
        super().stop()
        self._bars.stop()
        self._console.print(f"{self._count}.")

    def _tick(self) -> None:
        self._bars.update(self._all, completed=self._done.total(), state=self._count)
        states = self._states()
        while len(self._rows) < len(states):
            self._rows.append(self._bars.add_task("", visible=False, state=""))
        for row in self._rows[len(states) :]:
            self._bars.update(row, visible=False)
        for row, (job, state) in zip(self._rows, states, strict=False):
            self._bars.update(
                row,
                description=job.title,
                visible=True,
                completed=100 * state["step"] / state["steps"] if state else 0,
                state=_how_far(state) if state else clock(time.monotonic() - job.began),
            )
        self._bars.refresh()


def _how_far(state: dict[str, Any]) -> str:
    if "epoch" not in state:
        return share_done(**state)
    left = clock(state["seconds_left"])
    return "epoch {epoch}/{epochs}, loss {loss:.3f}, {left} left".format(**state, left=left)
