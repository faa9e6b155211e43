import pytest

from auricle.config.naming import meant_by
from auricle.errors import AuricleError

NAMES = [
    "pairs/timm:resnet18.a1_in1k/tuned/seed10",
    "pairs/dinov2_small/tuned/seed0",
    "pairs/dinov2_small/frozen/seed0",
]
TITLES = {"dinov2_small": "DINOv2-S", "timm:resnet18.a1_in1k": "frozen"}


@pytest.mark.parametrize(
    ("wanted", "number"),
    [(NAMES[1], 1), ("resnet18", 0), ("resnet18.a1_in1k", 0), ("DINOv2-S/tuned", 1), ("frozen", 2)],
)
def test_a_model_answers_to_its_parts_before_its_titles(wanted, number):
    assert meant_by(wanted, NAMES, TITLES, "run") == NAMES[number]


@pytest.mark.parametrize(("wanted", "listed"), [("DINOv2-S", NAMES[1:]), ("seed1", NAMES)])
def test_nothing_is_guessed(wanted, listed):
    with pytest.raises(AuricleError) as error:
        meant_by(wanted, NAMES, TITLES, "run")
    assert str(error.value).split("\n  ")[1:] == listed
