"""What `auricle run` shows in place of Snakemake's output: the plan, progress and the results."""

import logging
import os
import re
import sys
import threading
from collections import Counter
from pathlib import Path
from typing import ClassVar, Self

from rich.console import Console
from rich.table import Table

from auricle.files import read_json
from auricle.runtime.job_progress import REPORT_EVERY
from auricle.runtime.progress_bars import Bars, Lines

_MOST_WARNINGS = 8
_WARNING = re.compile(r"^\S+ \S+ WARNING (.*)", re.M)  # as `runner.logged` writes it
_NOTHING_TO_DO = "Nothing to be done"


class Display:
    """Until jobs start, it holds Snakemake's messages back. If none start, it shows them all."""

    current: ClassVar["Display | None"] = None

    def __init__(self, is_dry: bool) -> None:
        self.results: Path | None = None  # the workflow says where they lie
        self.succeeded = self.is_explained = False
        self._is_dry, self._lock = is_dry, threading.RLock()
        self._held, self._errors, self._logs = list[str](), list[str](), list[Path]()
        self._progress: Bars | Lines | None = None
        self._log: Path | None = None
        self._is_idle = self._is_closed = False

    @classmethod
    def open(cls, is_dry: bool) -> Self:
        cls.current = display = cls(is_dry)
        return display

    def start(self, rules: Counter[str], log: Path, seconds_between_reports: float) -> None:
        """Show the plan, which has so many jobs of each rule, and send all else to `log`."""
        with self._lock:
            self._log = log
            _divert_output(log)
            os.write(2, "".join(self._held).encode())
            os.environ[REPORT_EVERY] = str(seconds_between_reports)
            console = _console()
            listed = ", ".join(f"{count} {rule}" for rule, count in rules.items())
            console.print(
                f"Jobs to run: {rules.total():,} ({listed}).", soft_wrap=not sys.stdout.isatty()
            )
            console.print(f"Snakemake's output goes to {log}.", soft_wrap=True)
            self._progress = (Bars if console.is_interactive else Lines)(console, rules)

    def hear(self, record: logging.LogRecord, text: str) -> None:
        """Take one of Snakemake's messages, which reads as `text`."""
        with self._lock:
            event, fields = getattr(record, "event", None), vars(record)
            is_slow_step = "conda environment" in text  # those are built before any job
            self._is_idle |= text.startswith(_NOTHING_TO_DO)
            if self._is_dry:
                print(text)
                return
            is_shown = is_slow_step or (record.levelno == logging.WARNING and not event)
            if is_shown:
                print(text, file=sys.stderr)
            if self._progress is None:
                if not is_shown:
                    self._held.append(f"{text}\n")
                return
            os.write(2, f"{text}\n".encode())
            if event == "job_info":
                logs = list(map(Path, fields["log"]))
                self._logs += logs
                self._progress.begin(fields["jobid"], fields["rule_name"], next(iter(logs), None))
            elif event == "job_finished":
                self._progress.end(fields["job_id"], is_done=True)
            elif event == "job_error":
                self._progress.end(fields["jobid"], is_done=False)
            elif record.levelno >= logging.ERROR:
                self._errors.append(text)

    def close(self) -> None:
        """Say how the run has ended."""
        with self._lock:
            if self._is_closed or self._is_dry:
                return
            self._is_closed = True
        if self._progress:
            self._progress.stop()
        if self._is_idle and self.results:
            print(f"{_NOTHING_TO_DO}.")
            self._show_results(self.results)
            if (page := self.results / "report.html").exists():
                print(f"Report: {page}")
        elif self._progress is None:
            print("".join(self._held), end="", file=sys.stderr)
        elif self.succeeded:
            self._show_results(self.results)
        else:
            unexplained = [] if self.is_explained else self._errors
            print(
                *unexplained, f"The run did not finish. See {self._log}.", sep="\n", file=sys.stderr
            )

    def _show_results(self, results: Path | None) -> None:
        file = results and results / "summary.json"
        summary = read_json(file) if file and file.exists() else {}
        console = _console()
        if rows := summary.get("headlines"):
            table = Table(box=None, pad_edge=False)
            for column in rows[0]:
                table.add_column(column, overflow="fold")
            for row in rows:
                table.add_row(*row.values())
            console.print()
            console.print(table)
            console.print(*summary["notes"], sep="\n", soft_wrap=True)
        texts = (log.read_text("utf-8", "replace") for log in self._logs if log.exists())
        logged = [warning for text in texts for warning in _WARNING.findall(text)]
        warnings = list(dict.fromkeys([*summary.get("warnings", []), *logged]))
        for warning in warnings[:_MOST_WARNINGS]:
            console.print(f"Warning: {warning}", soft_wrap=True)
        if (more := len(warnings) - _MOST_WARNINGS) > 0:
            places = f"the report or in {self._log}" if logged else "the report"
            console.print(f"{more:,} more warnings are in {places}.")


def _console() -> Console:
    """Users' names stay text, whatever brackets and colons they hold."""
    width = None if sys.stdout.isatty() else 200
    return Console(file=sys.stdout, markup=False, emoji=False, highlight=False, width=width)


def _divert_output(log: Path) -> None:
    """Jobs inherit the log as their output. What this process prints still reaches the user."""
    log.parent.mkdir(parents=True, exist_ok=True)
    file = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o666)
    for name, number in (("stdout", 1), ("stderr", 2)):
        stream = getattr(sys, name)
        stream.flush()
        kept = os.fdopen(os.dup(number), "w", 1, stream.encoding, "backslashreplace")
        setattr(sys, name, kept)
        os.dup2(file, number)
    os.close(file)
