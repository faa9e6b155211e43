import numpy as np
import pytest
import torch
from onnxruntime import InferenceSession
from torch import nn

from auricle.errors import AuricleError
from auricle.recognizer.onnx_files import write_onnx


class Branching(nn.Module):
    def forward(self, rows):
        return rows if rows.sum() > 0 else -rows


class Counting(nn.Module):
    def forward(self, rows):
        return rows.view(len(rows), -1)


class Squeezing(nn.Module):
    def forward(self, rows):
        return rows.squeeze()


def write(module, file, expected):
    trials = [[np.ones((count, 3), np.float32)] for count in (2, 1)]
    inputs = {"rows": {0: "batch"}}
    return write_onnx(
        module, file, inputs=inputs, outputs=["out"], trials=trials, expected=expected
    )


def test_a_file_takes_any_batch(tmp_path):
    assert write(nn.Tanh(), tmp_path / "a.onnx", lambda rows: [np.tanh(rows)]) < 1e-6
    rows = torch.randn(7, 3, generator=torch.manual_seed(0)).numpy()
    (out,) = InferenceSession(tmp_path / "a.onnx").run(None, {"rows": rows})
    assert out == pytest.approx(np.tanh(rows), abs=1e-6)


@pytest.mark.parametrize("off", [1.01, np.nan])
def test_another_answer_than_pytorchs_is_an_error(tmp_path, off):
    with pytest.raises(AuricleError, match="differs from PyTorch's"):
        write(nn.Tanh(), tmp_path / "a.onnx", lambda rows: [np.tanh(rows) * off])


@pytest.mark.parametrize("module", [Branching(), Counting(), Squeezing()])
def test_a_network_that_cannot_be_written_says_what_it_needs(tmp_path, module):
    with pytest.raises(AuricleError, match=r"may not branch.*not `len\(x\)`, `squeeze\(\)`"):
        write(module, tmp_path / "a.onnx", lambda rows: [rows])
