import io
import logging
from collections import Counter

import pytest
from rich.console import Console

from auricle import progress
from auricle.progress import progress_log, with_progress
from auricle.runtime.job_progress import REPORT_EVERY, report_progress
from auricle.runtime.progress_bars import Bars, Lines


@pytest.fixture
def taking(monkeypatch):
    """Goes through items that each take so many seconds, on a pretended clock."""
    now = [0.0]
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])

    def loop(seconds, items):
        for item in with_progress(items, "Annotating"):
            now[0] += seconds
            yield item

    return loop


@pytest.fixture
def lines(monkeypatch, caplog):
    monkeypatch.setattr(progress.log, "propagate", True)
    caplog.set_level(logging.INFO, "auricle")
    return caplog


def test_a_long_loop_says_how_far_it_is_every_two_minutes(taking, lines):
    assert list(taking(50, range(8))) == list(range(8))
    assert lines.messages == [
        "Annotating 37% done, 0:04:10 left",
        "Annotating 75% done, 0:01:40 left",
    ]


@pytest.mark.parametrize("items", [[], list(range(100))])
def test_a_short_loop_logs_nothing(taking, lines, items):
    assert list(taking(1, items)) == items
    assert lines.messages == []


@pytest.mark.parametrize("display", [Lines, Bars])
def test_the_display_of_a_run_shows_a_loop_over_images(taking, display, tmp_path, monkeypatch):
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(progress_log, name, getattr(progress_log, name))
    monkeypatch.setenv(REPORT_EVERY, "0")
    log = tmp_path / "earvn-sam2.log"
    report_progress(log)
    try:
        loop = taking(30, range(4))
        assert [next(loop), next(loop)] == [0, 1]
    finally:
        progress_log.setLevel(logging.NOTSET)

    shown = io.StringIO()
    tracker = display(
        Console(file=shown, force_terminal=True, color_system=None, width=120), Counter(annotate=1)
    )
    tracker.begin(1, "annotate", log)
    tracker._tick()
    tracker.stop()
    assert "annotate earvn-sam2" in shown.getvalue()
    assert "Annotating 25% done, 0:01:30 left" in shown.getvalue()
