import numpy as np
import pytest

from auricle.data.image_set import ImageSet, pixel_digest, write_image_set
from auricle.errors import AuricleError
from auricle.studies.audit import AuditedSet
from auricle.studies.combining import combine


@pytest.fixture
def combined(tmp_path):
    def make(*sets):
        """Each set is its name, its `people`, and its subjects with a grey level each."""
        parts, images = [], []
        for number, (name, people, levels) in enumerate(sets):
            pixels = {
                subject: np.full((2, 2, 3), level, np.uint8) for subject, level in levels.items()
            }
            rows = [
                ({"id": s, "subject": s, "digest": pixel_digest(p)}, p) for s, p in pixels.items()
            ]
            images.append(write_image_set(tmp_path / str(number), rows))
            parts.append(AuditedSet(name, name, images[-1].manifest, people))
        (tmp_path / "out").mkdir()
        combine(parts, images, tmp_path / "out")
        made = ImageSet(tmp_path / "out")
        people = made.manifest.groupby("subject")["id"]
        return sorted(sorted(int(made[image][0, 0, 0]) for image in ids) for _, ids in people)

    return make


@pytest.mark.parametrize(
    ("first", "second", "classes"),
    [
        (
            ("a", "lab", {"Ann": 1, "007": 2}),
            ("b", "lab", {"ann": 3, "7": 4, "8": 5}),
            [[1, 3], [2, 4], [5]],
        ),
        (("a", "lab", {"ann": 1}), ("b", "street", {"ann": 2}), [[1], [2]]),
        (("a", None, {"1": 1}), ("b", None, {"1": 2}), [[1], [2]]),
        (("a:x", None, {"7": 1, "007": 2}), ("a:y", None, {"7": 1, "8": 3}), [[1], [2], [3]]),
        (("awe", "awe", {"001": 1}), ("uerc", "uerc", {"0001": 2, "0101": 3}), [[1, 2], [3]]),
    ],
)
def test_a_person_is_one_class(combined, first, second, classes):
    assert combined(first, second) == classes


@pytest.mark.parametrize(
    ("second", "message"),
    [({"ann": 2}, "both have the subjects 'ann'"), ({"bob": 1}, "two people")],
)
def test_what_may_be_one_person_is_not_guessed(combined, second, message):
    with pytest.raises(AuricleError, match=message):
        combined(("a", None, {"ann": 1}), ("b", None, second))
