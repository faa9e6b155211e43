import numpy as np
import pytest

from auricle.data.image_set import write_image_set
from auricle.data.synthetic.render import render_ear
from auricle.tools.accessories.annotations import known_annotation
from auricle.tools.interface import mask_annotation


@pytest.fixture(scope="session")
def unoccluded_ear():
    return render_ear(1, 0, "left", size=(64, 88), accessory_rate=0)


@pytest.fixture(scope="session")
def worn():
    """Synthetic ears that all wear something."""
    return [render_ear(n, 0, "right", size=(64, 88), accessory_rate=1) for n in range(20, 32)]


@pytest.fixture(scope="session")
def unoccluded_sets(tmp_path_factory):
    """Bare ears, a teacher's empty masks of them, and their ear masks."""
    folder = tmp_path_factory.mktemp("bare")
    drawn = [render_ear(n, 0, "right", size=(64, 88), accessory_rate=0) for n in range(12)]

    def written(name, describe):
        pairs = map(describe, drawn)
        return write_image_set(
            folder / name,
            (({"id": str(n)} | attributes, pixels) for n, (attributes, pixels) in enumerate(pairs)),
        )

    return (
        written("pictures", lambda ear: ({}, ear.pixels)),
        written("labels", lambda ear: known_annotation(np.zeros_like(ear.ear_mask))),
        written("ears", lambda ear: mask_annotation(ear.ear_mask, 1)),
    )
