"""A condition's whole chain, applied to images in memory."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from auricle.config.conditions import OwnStep, Step
from auricle.config.tools import GivenTool
from auricle.data.decoding import Pixels, capped
from auricle.data.image_set import Row
from auricle.hardware import precision_of_jobs
from auricle.plug_ins import as_users_mistake
from auricle.recognizer.chain import Chain, Folders
from auricle.steps.registry import follow_mask, load_step
from auricle.tools.accessories.annotations import known_annotation
from auricle.tools.interface import Annotation, Annotator
from auricle.tools.registry import load_tool
from auricle.user_code import set_up_step

Prepared = tuple[dict[str, Any], Pixels]
# By step, then by image, then by the step's tool.
_Annotations = list[list[tuple[Annotation, ...]]]


class Preparer:
    """Applies a chain to images. The paths of users' own masks and boxes start from `root`."""

    def __init__(
        self, chain: Chain, folders: Folders, device: torch.device, root: Path = Path()
    ) -> None:
        self._chain, self._folders, self._device, self._root = chain, folders, device, root
        self._tools: dict[str, Annotator] = {}
        self._applies = [self._load_step(*numbered) for numbered in enumerate(chain.steps)]

    @precision_of_jobs()
    def __call__(
        self, rows: Sequence[Row], images: Sequence[Pixels], *, sides: bool = True
    ) -> list[Prepared]:
        """For each image, what was found and the result. The status is the first failure's."""
        chain = self._chain
        rows = [
            {**row, "native_height": len(pixels), "native_width": pixels.shape[1]}
            for row, pixels in zip(rows, images, strict=True)
        ]
        found = [{"status": "ok", "side": row.get("side"), "angle": 0.0} for row in rows]
        stages = [[capped(pixels, chain.max_side) for pixels in images]]
        annotated: _Annotations = []
        for step, apply in zip(chain.steps, self._applies, strict=True):
            by_tool = [self._annotate(name, rows, stages, annotated) for name in step.annotators]
            annotated.append([tuple(each[n] for each in by_tool) for n in range(len(rows))])
            results = [apply(p, *each) for p, each in zip(stages[-1], annotated[-1], strict=True)]
            stages.append([pixels for _, pixels in results])
            for attributes, (done, _), told in zip(found, results, annotated[-1], strict=True):
                # A detector that has seen the whole head may know the side.
                for each in (each.attributes for each in told if not attributes["side"]):
                    attributes |= {k: each[k] for k in ("side", "side_confidence") if k in each}
                status = done["status"] if attributes["status"] == "ok" else attributes["status"]
                attributes |= done | {
                    "status": status,
                    "angle": attributes["angle"] + done.get("angle", 0),
                }
        if sides and chain.side_tool:
            answers = self._tool(chain.side_tool)(rows, stages[chain.sides_after])
            for attributes, (side, _) in zip(found, answers, strict=True):
                attributes |= {"side": side["side"], "side_confidence": side["confidence"]}
        return list(zip(found, stages[-1], strict=True))

    def _tool(self, name: str) -> Annotator:
        if name not in self._tools:
            tools = self._chain.tools
            detectors = [(tools[each], self._tool(each)) for each in tools[name].annotators]
            folder = self._folders.get(f"tools/{name}", self._root)
            self._tools[name] = load_tool(tools[name], folder, self._device, detectors)
        return self._tools[name]

    def _load_step(self, number: int, step: Step) -> Callable[..., Prepared]:
        if isinstance(step, OwnStep):
            return _own_step(step)
        return load_step(step, self._folders.get(self._chain.step_place(number)), self._device)

    def _annotate(
        self, name: str, rows: Sequence[Row], stages: list[list[Pixels]], annotated: _Annotations
    ) -> list[Annotation]:
        tool = self._chain.tools[name]
        if not (isinstance(tool, GivenTool) and tool.follows_steps):
            return self._tool(name)(rows, stages[-1])
        masks = [mask > 0 for _, mask in self._tool(name)(rows, stages[0]) if mask is not None]
        for step, images, earlier in zip(self._chain.steps, stages, annotated, strict=False):
            masks = [
                follow_mask(step, pixels, annotations, mask)
                for pixels, annotations, mask in zip(images, earlier, masks, strict=True)
            ]
        return list(map(known_annotation, masks))


def _own_step(step: OwnStep) -> Callable[..., Prepared]:
    """In this process, whatever its `env` says."""
    with as_users_mistake():
        run = set_up_step(step.step, step.options)

    def apply(pixels: Pixels, *annotations: Annotation) -> Prepared:
        masks = {name: each.mask for name, each in zip(step.mask, annotations, strict=True)}
        with as_users_mistake():
            answer = run(pixels, masks)
        return ({"status": "declined"}, pixels) if answer is None else ({"status": "ok"}, answer)

    return apply
