import subprocess
import sys

import pytest

from auricle.errors import AuricleError
from auricle.estimate.bench import Bench, DoesNotFit
from auricle.estimate.worker import outcome_of


def test_a_killed_measurement_does_not_fit_and_the_next_gets_a_new_process(rig, monkeypatch):
    programs = iter(
        [
            "import os, sys; sys.stdin.buffer.read(1); os.kill(os.getpid(), 9)",
            "import pickle, sys; pickle.dump(('done', 7), sys.stdout.buffer); print(flush=True);"
            "sys.stdin.buffer.read()",
        ]
    )

    def start(bench):
        call = [sys.executable, "-c", next(programs)]
        bench._process = subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return rig

    monkeypatch.setattr(Bench, "_start", start)
    bench = Bench("cpu", 1, rig.scratch, 1)
    with pytest.raises(DoesNotFit, match="killed"):
        bench.measure(max, "large")
    assert bench.measure(max, "small") == 7
    bench.close()


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (AuricleError("unknown model"), "mistake"),
        (RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), "memory"),
        (MemoryError(), "memory"),
        (RuntimeError("unable to mmap 9 bytes: Cannot allocate memory (12)"), "memory"),
        (KeyError("shape"), "failed"),
    ],
)
def test_errors_are_told_apart(error, kind):
    def fail():
        raise error

    assert outcome_of(fail)[0] == kind
