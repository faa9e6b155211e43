import numpy as np
import pytest
from scipy import ndimage

from auricle.config.accessory_tools import BoxFilter, DetectAndSegment, GivenAccessoryBoxes
from auricle.data.synthetic.render import render_ear
from auricle.errors import AuricleError
from auricle.models.sam2 import load_sam2
from auricle.tools.accessories.annotations import boxes_annotation, candidates, is_unoccluded
from auricle.tools.accessories.detect_and_segment import segment, tidy
from auricle.tools.accessories.given import given_boxes
from auricle.tools.masks import iou

CHAIN = DetectAndSegment(kind="detect_and_segment", detectors=["any"])


def test_thresholds_and_the_area_limit_apply_to_stored_boxes():
    boxes = [[0, 0, 1, 1, 0.9], [0.1, 0.1, 0.3, 0.3, 0.2], [0.1, 0.1, 0.3, 0.31, 0.15]]
    attributes = boxes_annotation(np.array(boxes)).attributes
    assert candidates(attributes, BoxFilter(threshold=0.2)).tolist() == [[0.1, 0.1, 0.3, 0.3, 0.5]]
    assert candidates(attributes, BoxFilter(max_area=1))[:, :4].tolist() == [[0, 0, 1, 1]]
    assert [is_unoccluded(attributes, BoxFilter(threshold=bar)) for bar in (0.3, 0.5)] == [
        False,
        True,
    ]


def test_tidying_is_the_papers_erosion_and_median():
    mask = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(60, 50)), 2) > 0
    eroded = ndimage.binary_erosion(mask, np.ones((3, 3)), border_value=1)
    expected = ndimage.median_filter(eroded, 5, mode="nearest")
    assert np.array_equal(tidy(mask, CHAIN), expected)
    grown = tidy(mask, CHAIN.model_copy(update={"dilation": 1}))
    assert np.array_equal(grown, ndimage.binary_dilation(expected))


def test_sam_is_not_run_without_a_box(noise):
    found = segment(None, CHAIN, noise(), [np.array([[0, 0, 0.3, 0.3, 0.4]]), np.empty((0, 5))])
    assert (found.attributes["status"], found.attributes["confidence"]) == ("nothing_found", 0.4)
    assert not found.mask.any()


def test_each_box_gives_its_best_mask_and_a_stud_survives_in_a_tiny_image(noise):
    logits = np.full((6, 256, 256), -9, np.float32)
    logits[[0, 2, 3, 4]] = 9
    logits[1, 192:208, 96:128] = 9
    logits[5] = 9  # leaks over everything

    def decode(boxes, points, inside):
        return logits, np.array([0.1, 0.9, 0.2, 0.3, 0.1, 0.8])

    boxes = [np.array([[0.3, 0.7, 0.6, 0.9, 0.9]]), np.array([[0, 0, 0.23, 0.115, 0.6]])]
    expected = np.zeros((32, 16), bool)
    expected[24:26, 6:8] = expected[:4, :4] = True
    assert np.array_equal(segment(lambda _: decode, CHAIN, noise(32, 16), boxes).mask, expected)


def test_real_sam_outlines_an_earbud_in_its_box(hub, cpu):
    ears = (render_ear(n, 0, "left", accessory_rate=1) for n in range(40))
    ear = next(each for each in ears if each.accessory == "earbud")
    rows, columns = np.nonzero(ear.accessory_mask)
    box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / (
        (128, 176) * 2
    )
    encode = load_sam2(hub("facebook/sam2.1-hiera-tiny"), None, cpu)
    found = segment(encode, CHAIN, ear.pixels, [np.array([[*box, 1]])])
    assert iou(found.mask > 0, ear.accessory_mask) > 0.7


@pytest.mark.parametrize(
    "label", ["labels/train/a.txt", "images/train/a.txt", "images/train/a.TXT"]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_yolo_labels_are_found_and_read(tmp_path, label, encoding):
    (tmp_path / label).parent.mkdir(parents=True)
    (tmp_path / label).write_text("3 0.5 0.75\t0.2 0,1\r\n\r\n", encoding)
    tool = GivenAccessoryBoxes(kind="given_accessory_boxes")
    found = given_boxes(tmp_path / "images", {"path": "train/a.jpg"})
    assert candidates(found.attributes, tool)[0, :4] == pytest.approx([0.4, 0.7, 0.6, 0.8])
    assert is_unoccluded(given_boxes(tmp_path / "images", {"path": "train/b.jpg"}).attributes, tool)


@pytest.mark.parametrize("line", ["0 50 75 20 10", "0 0.5 0.5 0.1", "earring", "0 .5 .5 0 nan"])
def test_a_bad_label_names_its_line(tmp_path, line):
    (tmp_path / "a.txt").write_text(f"0 .5 .5 .1 .1\n{line}\n")
    with pytest.raises(AuricleError, match=r"a\.txt, line 2: .* is no box"):
        given_boxes(tmp_path, {"path": "a.jpg"})
