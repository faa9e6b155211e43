import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageEnhance, ImageOps

from auricle.data.near_duplicates import group_numbers, thumbnail


def saved_again(image, quality=60):
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file)


CHANGES = {
    "saved again": saved_again,
    "smaller": lambda image: saved_again(ImageOps.scale(image, 0.6), 85),
    "larger": lambda image: ImageOps.scale(image, 1.7),
    "mirrored": ImageOps.mirror,
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.25),
    "grey": ImageOps.grayscale,
    "padded": lambda image: ImageOps.pad(image, (160, 160)),
}


def groups_of(images):
    return group_numbers(thumbnail(np.asarray(image.convert("RGB"))) for image in images)


@pytest.fixture(scope="module")
def drawn(ears):
    return [Image.fromarray(ears[each]) for each in ears.ids]


@pytest.fixture(scope="module")
def real(ami):
    files = sorted(ami.rglob("*.jpg"))
    opened = [Image.open(file) for file in files]
    for image in opened:
        image.draft("RGB", (120, 170))
    return [image.convert("RGB") for image in opened], [file.name[:3] for file in files]


@pytest.mark.parametrize("change", CHANGES)
def test_each_copy_joins_its_original_and_no_other(drawn, change):
    groups = groups_of([*drawn, *map(CHANGES[change], drawn)]).reshape(2, -1)
    assert len(set(groups[0])) == len(drawn)
    assert (groups[0] == groups[1]).mean() >= 0.95


def test_copies_of_real_ears_are_found_and_no_two_people_are_joined(real):
    images, subjects = real
    changes = list(CHANGES.values())
    copies = [changes[number % len(changes)](each) for number, each in enumerate(images[::3])]
    groups = groups_of(images + copies)
    assert (groups[: len(images) : 3] == groups[len(images) :]).mean() >= 0.97
    assert pd.Series(subjects + subjects[::3]).groupby(groups).nunique().max() == 1


def test_a_shared_frame_or_mask_joins_no_two_people(real):
    images, subjects = real
    oval = np.hypot(np.linspace(-1, 1, 112)[:, None], np.linspace(-1, 1, 80)) < 0.8
    masked = [Image.fromarray(np.asarray(i.resize((80, 112))) * oval[..., None]) for i in images]
    for framed in (masked, [ImageOps.pad(each, (300, 112), color="white") for each in images]):
        assert pd.Series(subjects).groupby(groups_of(framed)).nunique().max() == 1


def test_flat_and_tiny_images_are_nobodys_copies():
    images = [Image.new("RGB", (n + 1, 2 * n + 1), (9 * n,) * 3) for n in range(25)]
    assert len(set(groups_of(images))) == 25
    assert groups_of(images[:1]).tolist() == [0]
