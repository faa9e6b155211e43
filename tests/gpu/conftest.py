import numpy as np
import pytest

from auricle.data.image_set import write_image_set
from auricle.data.synthetic.render import render_ear
from auricle.tools.accessories.annotations import known_annotation
from auricle.tools.interface import mask_annotation


@pytest.fixture
def gpu(monkeypatch):
    import torch

    from .pretend_cuda import pretend_cuda

    # Or `take_device` would take every core, for the tests that follow too.
    monkeypatch.setattr("auricle.hardware.usable_cores", torch.get_num_threads)
    with pretend_cuda() as pretend:
        yield pretend


@pytest.fixture(scope="session")
def unoccluded(tmp_path_factory):
    """Image sets of four ears without accessories, their empty accessory masks, and ear masks."""
    folder = tmp_path_factory.mktemp("unoccluded")
    drawn = [render_ear(n, 0, "right", size=(64, 88), accessory_rate=0) for n in range(4)]

    def written(name, describe):
        pairs = enumerate(map(describe, drawn))
        return write_image_set(folder / name, (({"id": str(n)} | a, b) for n, (a, b) in pairs))

    return (
        written("images", lambda ear: ({"side": "right"}, ear.pixels)),
        written("accessories", lambda ear: known_annotation(np.zeros_like(ear.ear_mask))),
        written("ears", lambda ear: mask_annotation(ear.ear_mask, 1)),
    )
