"""Two processes that share a step's batches learn what one does."""

from functools import partial
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from auricle.data.image_set import ImageSet
from auricle.errors import AuricleError
from auricle.runtime.processes import in_processes

CASES = ["partial_fc", "uneven_turns", "three_batches", "thawing", "masked_tokens", "stopping"]


@pytest.fixture(scope="module")
def trainings():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        yield import_module("shared_trainings")


@pytest.fixture(scope="module")
def runs(trainings, ears, cpu, tmp_path_factory):
    """The folders of one process and of two."""
    alone, shared = (tmp_path_factory.mktemp(name) for name in ("alone", "shared"))
    trainings.fit_all(ears, alone, alone, cpu)
    in_processes(partial(trainings.fit_all, ImageSet(ears.folder), shared), shared, 2, threads=2)
    return alone, shared


def curve(folder):
    return pd.read_csv(folder / "curve.csv").drop(columns="seconds")


def learned(folder):
    tensors = load_file(folder / "model.safetensors").items()
    return {k: v for k, v in tensors if "running_" not in k and "batches_tracked" not in k}


@pytest.mark.parametrize("case", [*CASES, "compiled"])
def test_two_processes_give_the_curve_and_the_weights_of_one(runs, case):
    alone, shared = (folder / case for folder in runs)
    pd.testing.assert_frame_equal(curve(shared), curve(alone), rtol=2e-4)
    # Adam turns the rounding of a gradient near zero into a whole step.
    tolerance = 1e-3 if case == "thawing" else 1e-5
    torch.testing.assert_close(learned(shared), learned(alone), rtol=0, atol=tolerance)


def test_all_processes_stop_when_the_first_runs_out_of_patience(runs):
    assert 1 < len(curve(runs[1] / "stopping")) < 30


def test_two_processes_resume_exactly(runs):
    unbroken, resumed = runs[1] / "partial_fc", runs[1] / "resumed"
    assert (resumed / "model.safetensors").read_bytes() == (
        unbroken / "model.safetensors"
    ).read_bytes()
    assert curve(resumed).equals(curve(unbroken))
    # Only a resumed run has the very seconds of the first epoch.
    assert len({pd.read_csv(run / "curve.csv")["seconds"][0] for run in (unbroken, resumed)}) == 1


def test_a_mistake_in_one_process_stops_the_other_and_keeps_its_message(trainings, tmp_path):
    with pytest.raises(AuricleError, match=r"^A mistake, with its remedy\.$"):
        in_processes(trainings.fail_in_the_second, tmp_path, 2, threads=2)
    assert list(tmp_path.iterdir()) == []
