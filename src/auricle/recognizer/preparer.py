"""A condition's whole chain, applied to pictures in memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from auricle.config.accessory_tools import BoxFilter, DetectAndSegment, GivenAccessoryMasks
from auricle.config.conditions import AnyCondition
from auricle.config.tools import Fitted
from auricle.data.image_set import Row
from auricle.data.pictures import Pixels
from auricle.deocclusion.findings import known_annotation
from auricle.deocclusion.steps import follow, load_step
from auricle.deocclusion.tools import load_tool
from auricle.geometry.annotation import Annotation, Annotator
from auricle.recognizer.finished_run import FinishedRun


def load_run_tool(run: FinishedRun, name: str, device: torch.device, root: Path) -> Annotator:
    """A run's tool with its detectors. Users' own files are named from `root`."""
    tool, detectors = run.config.tool(name), []
    for each in tool.detectors if isinstance(tool, DetectAndSegment) else []:
        settings = run.config.tool(each)
        assert isinstance(settings, BoxFilter)
        detectors.append((settings, load_run_tool(run, each, device, root)))
    folder = root if tool.kind.startswith("given") else run.model_of(name)
    return load_tool(tool, folder, device, detectors)


class Preparer:
    def __init__(self, run: FinishedRun, condition: str, device: torch.device, root: Path) -> None:
        self._config, self._steps = run.config, run.steps(condition)
        self._applies = [load_step(step, run.inpainter_of(step), device) for step in self._steps]
        names = dict.fromkeys(filter(None, [*(step.tool for step in self._steps), run.side_tool]))
        self._tools = {name: load_run_tool(run, name, device, root) for name in names}
        self._sides, self._sides_after = None, 0
        if name := run.side_tool:
            tool = run.config.tool(name)
            assert isinstance(tool, Fitted)
            self._sides = self._tools[name]
            # As near as this chain comes to the pictures that the tool was fitted on.
            self._sides_after = min(len(run.steps(tool.condition)), len(self._steps))

    def __call__(
        self, rows: Sequence[Row], pictures: Sequence[Pixels]
    ) -> list[tuple[dict[str, Any], Pixels]]:
        """For each picture, what was found and the result. The status is the first failure's."""
        found: list[dict[str, Any]] = [
            {"status": "ok", "side": row.get("side"), "angle": 0.0} for row in rows
        ]
        stages, annotated = [list(pictures)], list[list[Annotation]]()
        for step, apply in zip(self._steps, self._applies, strict=True):
            annotated.append(self._annotate(step, rows, stages, annotated))
            results = list(map(apply, stages[-1], annotated[-1]))
            stages.append([pixels for _, pixels in results])
            for facts, (done, _) in zip(found, results, strict=True):
                status = done["status"] if facts["status"] == "ok" else facts["status"]
                facts |= done | {"status": status, "angle": facts["angle"] + done.get("angle", 0)}
        if self._sides:
            for facts, (side, _) in zip(
                found, self._sides(rows, stages[self._sides_after]), strict=True
            ):
                facts |= {"side": side["side"], "side_confidence": side["confidence"]}
        return list(zip(found, stages[-1], strict=True))

    def _annotate(
        self,
        step: AnyCondition,
        rows: Sequence[Row],
        stages: list[list[Pixels]],
        annotated: list[list[Annotation]],
    ) -> list[Annotation]:
        annotate = self._tools[step.tool]
        if not isinstance(self._config.tool(step.tool), GivenAccessoryMasks):
            return annotate(rows, stages[-1])
        masks = [mask > 0 for _, mask in annotate(rows, stages[0]) if mask is not None]
        for earlier, pictures, annotations in zip(self._steps, stages, annotated, strict=False):
            masks = [
                follow(earlier, *each) for each in zip(pictures, annotations, masks, strict=True)
            ]
        return list(map(known_annotation, masks))
