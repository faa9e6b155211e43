import numpy as np
import pytest
from pydantic import TypeAdapter

from auricle.config.steps import Condition
from auricle.steps.registry import load_step


def applied(pixels, **settings):
    return load_step(TypeAdapter(Condition).validate_python(settings))(pixels)[1]


@pytest.mark.parametrize(
    ("step", "key", "levels"),
    [
        ("low_resolution", "height", [44, 22, 8]),
        ("blur", "sigma", [0.01, 0.03, 0.1]),
        ("noise", "sigma", [2, 8, 30]),
        ("jpeg", "quality", [80, 20, 3]),
        ("rotate", "degrees", [2, 10, 40]),
    ],
)
def test_a_higher_severity_changes_an_image_more_and_always_alike(ears, noise, step, key, levels):
    ear = ears[ears.ids[0]]
    changed = [applied(ear, step=step, **{key: level}) for level in levels]
    errors = [np.abs(each - ear.astype(float)).mean() for each in changed]
    assert 0 < errors[0] < errors[1] < errors[2]
    assert np.array_equal(changed[0], applied(ear, step=step, **{key: levels[0]}))
    assert applied(noise(1, 1), step=step, **{key: levels[2]}).shape == (1, 1, 3)


def test_the_noise_has_its_standard_deviation():
    assert applied(np.full((99, 99, 3), 128, "u1"), step="noise", sigma=10).std() == pytest.approx(
        10, rel=0.02
    )


def test_the_ear_is_hidden_under_its_box(noise):
    hidden = applied(image := noise(20, 10), step="hide_ear", box=[0.1, 0.25, 0.8, 1])
    image[5:, 1:8] = 128
    assert np.array_equal(hidden, image)
