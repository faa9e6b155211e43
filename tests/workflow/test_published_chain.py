"""Users' boxes through YOLOv10, real SAM 2 and LaMa's library, as separate rules."""

import re

import numpy as np
import pytest
import torch
import yaml
from PIL import Image

from auricle.data.image_set import ImageSet
from auricle.data.synthetic.render import render_ear
from auricle.tools.masks import iou


class Green(torch.nn.Module):
    def forward(self, image, mask):
        return torch.tensor([0.0, 1.0, 0.0]).view(1, 3, 1, 1).expand_as(image)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_the_chain_paints_a_boxed_earbud_over(snakemake, hub, address, tmp_path):
    ears = (render_ear(n, 0, "left", accessory_rate=1) for n in range(40))
    worn, unoccluded = (
        next(e for e in ears if e.accessory == "earbud"),
        render_ear(0, 0, "left", accessory_rate=0),
    )
    for folder in ("images", "labels"):
        (tmp_path / "boxed" / folder).mkdir(parents=True)
    Image.fromarray(worn.pixels).save(tmp_path / "boxed/images/worn.png")
    Image.fromarray(unoccluded.pixels).save(tmp_path / "boxed/images/bare.png")
    places = np.argwhere(worn.accessory_mask)[:, ::-1]
    start, end = places.min(0) / (128, 176), (places.max(0) + 1) / (128, 176)
    label = tmp_path / "boxed/labels/worn.txt"
    label.write_text(" ".join(map(str, [0, *(start + end) / 2, *(end - start)])))
    torch.jit.script(Green()).save(tmp_path / "served/lama.pt")
    yolo = {"kind": "yolo", "teacher": "labels", "fit_on": "boxed", "composites": 0, "threshold": 1}
    settings = {
        "version": 1,
        "name": "chain",
        "datasets": {
            "boxed": {"layout": "pattern", "pattern": "(?P<subject>.+)", "path": "boxed/images"}
        },
        "tools": {
            "labels": {"kind": "given_accessory_boxes"},
            "yolo": yolo | {"training": {"epochs": 1, "batch_size": 2}},
            "chain": {
                "kind": "detect_and_segment",
                "detectors": ["yolo", "labels"],
                "weights": str(hub("facebook/sam2.1-hiera-tiny")),
            },
        },
        "conditions": {
            "inpainted": {"step": "lama", "mask": "chain", "weights": f"{address}/lama.pt"}
        },
        "experiments": {
            "look": {"study": "preparation", "datasets": "boxed", "conditions": "inpainted"}
        },
    }
    (config := tmp_path / "chain.yaml").write_text(yaml.dump(settings))
    before = sorted((tmp_path / "boxed").rglob("*"))
    done = snakemake(tmp_path, config=config)
    assert done.returncode == 0, done.stdout[-5000:]

    results = ImageSet(next(tmp_path.glob("results/store/join/boxed-lama-*")))
    painted = (results["worn.png"] == [0, 255, 0]).all(2)
    assert iou(painted, worn.accessory_mask) > 0.7
    assert np.array_equal(results["worn.png"][~painted], worn.pixels[~painted])
    assert np.array_equal(results["bare.png"], unoccluded.pixels)
    assert sorted((tmp_path / "boxed").rglob("*")) == before
    label.write_text("")
    assert "fit_detector" in re.findall(
        r"rule (\w+):", snakemake(tmp_path, "-n", config=config).stdout
    )
