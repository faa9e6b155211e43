from itertools import combinations

import cv2
import numpy as np
import pytest
from scipy import ndimage

from auricle.data.synthetic import ACCESSORIES, draw_accessory, render_ear

SIDES = ["left", "right"]


def longest_chords_angle(mask):
    """Degrees anticlockwise from vertical, from every pair of the mask's border pixels."""
    border = np.argwhere(mask & ~ndimage.binary_erosion(mask))
    down, right = (border[:, None] - border[None]).reshape(-1, 2).T
    lengths = np.hypot(down, right)
    longest = (lengths > 0.99 * lengths.max()) & (down > 0)
    return np.degrees(np.arctan2(right[longest], down[longest])).mean()


def upright_left(ear, image):
    """Undo the roll, side, position and scale of a shot."""
    height, width = ear.ear_mask.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), -ear.angle, 0.8)
    image, mask = (
        cv2.warpAffine(layer.astype(np.float32), turn, (width, height))
        for layer in (image, ear.ear_mask)
    )
    (box,) = ndimage.find_objects((mask > 0.5).astype(int))
    image = cv2.resize(image[box], (32, 56), interpolation=cv2.INTER_AREA)
    return image if ear.side == "left" else image[:, ::-1]


def silhouette(ear):
    return upright_left(ear, ear.ear_mask)


def creases(ear):
    """The shading within the ear, without its colour or brightness."""
    shading = np.log(upright_left(ear, ear.pixels.mean(axis=2)) + 1)
    detail = (shading - ndimage.gaussian_filter(shading, 3))[10:-12, 6:-6]
    return detail / detail.std()


@pytest.fixture(scope="module")
def ears():
    """Eight people, each with two shots of either ear."""
    return [
        (subject, render_ear(subject, shot, side, accessory_rate=0))
        for subject in range(8)
        for shot in range(2)
        for side in SIDES
    ]


@pytest.fixture
def photo():
    return np.random.default_rng(0).integers(0, 256, (120, 90, 3), dtype=np.uint8)


def test_the_same_arguments_give_the_same_image():
    first, _, again = (render_ear(subject, 2, "left", accessory_rate=1) for subject in (1, 5, 1))
    np.testing.assert_equal(vars(first), vars(again))


@pytest.mark.parametrize("change", [{"subject": 1}, {"shot": 1}, {"side": "right"}, {"seed": 1}])
def test_every_argument_changes_the_image(change):
    arguments = {"subject": 0, "shot": 0, "side": "left", "seed": 0}
    assert (render_ear(**arguments).ear_mask != render_ear(**arguments | change).ear_mask).any()


def test_the_angle_is_that_of_the_longest_chords(ears):
    for _, ear in ears:
        assert ear.angle == pytest.approx(longest_chords_angle(ear.ear_mask), abs=2.5)
    angles = [ear.angle for _, ear in ears]
    assert -25 <= min(angles) < -15 and 15 < max(angles) <= 25


def test_a_max_angle_of_zero_gives_upright_ears():
    ear = render_ear(3, 0, "right", max_angle=0)
    assert ear.angle == 0
    assert abs(longest_chords_angle(ear.ear_mask)) < 2.5


def test_the_canal_lies_towards_the_face(ears):
    for _, ear in ears:
        brightness = ndimage.gaussian_filter(ear.pixels.mean(axis=2), 2)
        interior = ndimage.binary_erosion(ear.ear_mask, iterations=4)
        row, canal = ndimage.minimum_position(brightness, interior)
        helix_is_on_the_right = canal < np.flatnonzero(ear.ear_mask[row]).mean()
        assert helix_is_on_the_right == (ear.side == "left")


def test_the_ear_is_one_piece_that_fills_most_of_the_height(ears):
    for _, ear in ears:
        assert ndimage.label(ear.ear_mask)[1] == 1
        assert 0.64 < ear.ear_mask.any(axis=1).mean() < 0.86


@pytest.mark.parametrize("describe", [silhouette, creases])
def test_shape_alone_tells_people_apart(ears, describe):
    described = [(subject, describe(ear)) for subject, ear in ears]
    genuine, impostor = [], []
    for (one, first), (other, second) in combinations(described, 2):
        (genuine if one == other else impostor).append(np.linalg.norm(first - second))
    assert np.less.outer(genuine, impostor).mean() > 0.85


@pytest.mark.parametrize("size", [(32, 44), (33, 47), (101, 67), (50, 200), (492, 702)])
def test_the_ear_is_whole_at_any_size(size):
    ear = render_ear(2, 1, "right", size=size, max_angle=60, accessory_rate=1)
    assert ear.pixels.shape == (size[1], size[0], 3) and ear.pixels.dtype == np.uint8
    for mask in (ear.ear_mask, ear.accessory_mask):
        assert mask.shape == size[::-1] and mask.dtype == bool and mask.any()
    assert ear.ear_mask[1:-1, 1:-1].sum() == ear.ear_mask.sum()


def test_accessories_are_worn_in_their_place_and_change_nothing_else():
    seen = set()
    for shot in range(12):
        unoccluded, worn = (
            render_ear(4, shot, SIDES[shot % 2], accessory_rate=rate) for rate in (0, 1)
        )
        seen.add(worn.accessory)
        assert unoccluded.accessory == "none" and not unoccluded.accessory_mask.any()
        assert not (unoccluded.pixels != worn.pixels)[~worn.accessory_mask].any()

        rows = np.flatnonzero(worn.ear_mask.any(axis=1))
        top = np.flatnonzero((worn.accessory_mask & worn.ear_mask).any(axis=1))[0]
        depth = (top - rows[0]) / len(rows)
        assert 0.3 < depth < 0.6 if worn.accessory == "earbud" else depth > 0.7
    assert seen == set(ACCESSORIES)


@pytest.mark.parametrize("kind", ACCESSORIES)
def test_an_accessory_mask_is_exactly_what_was_drawn(photo, kind):
    original = photo.copy()
    drawn, mask = draw_accessory(photo, kind, (45, 40), 100, np.random.default_rng(1))
    np.testing.assert_array_equal(photo, original)
    np.testing.assert_array_equal((drawn != photo).any(axis=2), mask)
    assert mask[40, 45]


def test_an_accessory_scales_with_the_ear_and_turns_anticlockwise(photo):
    def mask(ear_length, angle=0):
        rng = np.random.default_rng(1)
        return draw_accessory(photo, "earbud", (45, 40), ear_length, rng, angle=angle)[1]

    assert mask(140).sum() / mask(70).sum() == pytest.approx(4, rel=0.1)
    assert ndimage.center_of_mass(mask(100, 45))[1] > ndimage.center_of_mass(mask(100))[1] + 1


@pytest.mark.parametrize(
    ("position", "visible"),
    [((0, 0), True), ((89, 119), True), ((-50, 9), False), ((9, 500), False)],
)
def test_an_accessory_is_cut_off_at_the_border(photo, position, visible):
    _, mask = draw_accessory(photo, "stud", position, 100, np.random.default_rng(1))
    assert mask.any() == visible


@pytest.mark.parametrize(
    "mistake",
    [{"side": "up"}, {"shot": -1}, {"size": (0, 44)}, {"max_angle": -1}, {"accessory_rate": 2}],
)
def test_a_bad_argument_is_named(mistake):
    with pytest.raises(ValueError, match=next(iter(mistake))):
        render_ear(**{"subject": 0, "shot": 0, "side": "left"} | mistake)


def test_an_unknown_accessory_lists_the_known_ones(photo):
    with pytest.raises(ValueError, match="stud, hoop, pendant, earbud"):
        draw_accessory(photo, "tiara", (45, 40), 100, np.random.default_rng(1))
