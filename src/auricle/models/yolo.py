"""YOLOv10 with one class: ultralytics' network and loss, without its trainer.

That trainer downloads fonts and models, reports usage and writes caches into the data.
"""

import os
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import torch
from PIL import Image
from torch import Tensor, nn

from auricle.errors import AuricleError
from auricle.models.network import Network
from auricle.models.weights_io import load_all, misfit, read_tensors, weights_file

_CLASS_SCORES = re.compile(r"model\.\d+\.(one2one_)?cv3\.\d")
_MOST_BOXES = 30
_SIZE_PRIOR = 0.7  # the fall in log odds for each cell that an edge lies further out


class YoloNetwork(Network):
    """YOLOv10 as a `Network`, so that auricle's own loop can train it."""

    pixel_mean, pixel_std = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)

    def __init__(self, size: str, canvas: tuple[int, int]) -> None:
        super().__init__(canvas, 0, 0)
        library = _ultralytics()
        self.detector = library.nn.tasks.DetectionModel(f"yolov10{size}.yaml", nc=1, verbose=False)
        self.detector.args = library.cfg.get_cfg()
        head = self.detector.model[-1]
        head.end2end, head.max_det = True, _MOST_BOXES
        # Its defaults suit long runs on large images: boxes start out 15 cells wide, which
        # matches no earring, and BatchNorm takes hundreds of steps to settle.
        for branch in [*head.cv2, *head.one2one_cv2]:
            branch[-1].bias.data = -torch.arange(float(head.reg_max)).repeat(4) * _SIZE_PRIOR
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.momentum = 0.1

    def forward(self, images: Tensor) -> Tensor:
        """For each image, rows of a box's four edges in shares of its size, and a score."""
        found = self.detector(images)[0]
        edges = found[..., :4] / found.new_tensor(self.canvas).repeat(2)
        return torch.cat([edges.clamp(0, 1), found[..., 4:5]], dim=2)

    def loss(self, images: Tensor, boxes: Tensor, owners: Tensor) -> Tensor:
        """`boxes` are edges in shares, and `owners` says which image each is in."""
        targets = torch.cat([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]], dim=1)
        batch = {"img": images, "bboxes": targets, "batch_idx": owners, "cls": owners * 0}
        return self.detector.loss(batch)[0].sum() / len(images)

    def weigh_heads(self, epoch: int, epochs: int) -> None:
        """Set the loss for an epoch, counted from 0, as ultralytics' trainer would have by then.

        The weight moves from the head that helps in training to the one that predicts.
        """
        self.detector.args.epochs = epochs
        self.detector.criterion = criterion = self.detector.init_criterion()
        for _ in range(epoch):
            criterion.update()

    def load_backbone(self, folder: Path) -> None:
        """All but the class scores, from one of ultralytics' checkpoints, which are pickles.

        ultralytics' loader knows the former names of its classes, which older checkpoints use.
        With `safe_only` it builds those classes alone, and runs no other code from the file.
        """
        file = weights_file(folder).resolve()
        try:
            with TemporaryDirectory() as scratch:
                # The loader takes only `.pt`, and rewrites paths that hold an apostrophe or
                # another model's name, and then looks for those online.
                (link := Path(scratch, "start.pt")).symlink_to(file)
                saved, _ = _ultralytics().nn.tasks.torch_safe_load(str(link), safe_only=True)
            theirs = (saved.get("ema") or saved["model"]).float().state_dict()
        except Exception as error:  # unpickling can raise anything
            cause = str(error).rpartition("start.pt ")[2].partition(". ")[0]
            raise misfit(folder, f"not a checkpoint of ultralytics': {cause}"[:200]) from None
        try:
            load_all(self.detector, theirs, folder, lambda key: bool(_CLASS_SCORES.match(key)))
        except AuricleError as error:
            raise AuricleError(f"{error} Also check `size`.") from None

    def restore(self, fitted: Path) -> Self:
        load_all(self, read_tensors(fitted), fitted)
        return self.eval()


@cache
def _ultralytics() -> Any:
    """The library, kept from the network and the home folder, and with its patches undone."""
    unpatched = Image.open, torch.save
    with TemporaryDirectory() as scratch:
        os.environ["YOLO_OFFLINE"] = "true"  # older versions don't take "1" for true
        os.environ.update(YOLO_AUTOINSTALL="0", YOLO_VERBOSE="0", YOLO_CONFIG_DIR=scratch)
        try:
            import ultralytics.cfg
            import ultralytics.nn.tasks
            import ultralytics.utils.checks
        except ImportError:
            raise AuricleError(
                "YOLOv10 needs ultralytics, which is under the AGPL and so an extra. "
                "Install `auricle[yolo]`, or run with `--sdm conda`."
            ) from None
        finally:
            Image.open, torch.save = unpatched
    # The variable comes too late if the user's code has imported the library already.
    ultralytics.utils.checks.AUTOINSTALL = False
    return ultralytics
