"""A condition's whole chain, applied to pictures in memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from auricle.config.tools import Fitted, GivenBoxes, GivenMasks
from auricle.data.image_set import Row
from auricle.data.pictures import Pixels
from auricle.geometry.annotation import Annotator
from auricle.geometry.steps import apply_step
from auricle.geometry.tools import load_tool
from auricle.recognizer.finished_run import FinishedRun


class Preparer:
    """`root` is the folder that users' own masks are named from."""

    def __init__(self, run: FinishedRun, condition: str, device: torch.device, root: Path) -> None:
        def load(name: str) -> Annotator:
            tool = run.config.tool(name)
            is_given = isinstance(tool, GivenMasks | GivenBoxes)
            return load_tool(tool, root if is_given else run.model_of(name), device)

        self._steps = [(step, load(step.tool)) for step in run.steps(condition)]
        self._sides, self._sides_after = None, 0
        if name := run.side_tool:
            tool = run.config.tool(name)
            assert isinstance(tool, Fitted)
            self._sides = load(name)
            # As near as this chain comes to the pictures that the tool was fitted on.
            self._sides_after = min(len(run.steps(tool.condition)), len(self._steps))

    def __call__(
        self, rows: Sequence[Row], pictures: Sequence[Pixels]
    ) -> list[tuple[dict[str, Any], Pixels]]:
        """For each picture, what was found and the result. The status is the first failure's."""
        found: list[dict[str, Any]] = [
            {"status": "ok", "side": row.get("side"), "angle": 0.0} for row in rows
        ]
        stages = [list(pictures)]
        for step, annotate in self._steps:
            stages.append([])
            annotations = annotate(rows, stages[-2])
            for facts, pixels, annotation in zip(found, stages[-2], annotations, strict=True):
                done, pixels = apply_step(step, pixels, annotation)
                stages[-1].append(pixels)
                facts["angle"] += done["angle"]
                if facts["status"] == "ok":
                    facts["status"] = done["status"]
        if self._sides:
            for facts, (side, _) in zip(
                found, self._sides(rows, stages[self._sides_after]), strict=True
            ):
                facts |= {"side": side["side"], "side_confidence": side["confidence"]}
        return list(zip(found, stages[-1], strict=True))
