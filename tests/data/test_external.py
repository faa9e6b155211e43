import numpy as np
import pandas as pd
import pytest
from PIL import Image

from auricle.data.external import adopt_embeddings, adopt_images
from auricle.errors import AuricleError

MANIFEST = pd.DataFrame({"path": ["a/1.jpg", "b/1.jpg"]})


def given(folder, paths, vectors):
    np.save(folder / "embeddings.npy", vectors)
    (folder / "labels.csv").write_text("\n".join(["Path", *paths]))
    return adopt_embeddings(folder, MANIFEST)


def test_rows_are_matched_by_path_whatever_their_order_case_and_suffix(tmp_path):
    found = given(tmp_path, ["B\\1.PNG", "c/1.jpg", "./a/1.jpg"], [[1, 0], [2, 0], [3, 0]])
    assert found.tolist() == [[3, 0], [1, 0]]


@pytest.mark.parametrize(
    ("paths", "vectors", "message"),
    [
        (["a/1.jpg"], [[1]], "lacks 1 of 2 images, such as b/1.jpg"),
        (["a/1.jpg", "b/1.jpg"], [[1]], "has 2 rows"),
        (["a/1.jpg", "b/1.jpg"], [[1], [np.nan]], "b/1.jpg .* not finite"),
        (["a/1.jpg", "b/1.png", "b/1.bmp"], [[1]] * 3, "both b/1.png and b/1.bmp"),
    ],
)
def test_mistakes_are_named(tmp_path, paths, vectors, message):
    with pytest.raises(AuricleError, match=message):
        given(tmp_path, paths, vectors)


def test_a_image_without_a_counterpart_passes_through(ears, noise, tmp_path):
    (tmp_path / "given/pictures").mkdir(parents=True)
    with pytest.raises(AuricleError, match="named like"):
        adopt_images(ears, tmp_path / "given", tmp_path / "out", 99)
    Image.fromarray(pixels := noise()).save(tmp_path / "given" / ears.manifest["path"][0])
    adopted = adopt_images(ears, tmp_path / "given", tmp_path / "out", 99)
    assert adopted.manifest["step_status"].tolist() == ["ok"] + ["not_given"] * (len(ears) - 1)
    assert np.array_equal(adopted[ears.ids[0]], pixels)
    assert np.array_equal(adopted[ears.ids[1]], ears[ears.ids[1]])
