"""The chains of `auricle deocclude`: of pretrained tools alone, or of a finished run's."""

from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from auricle.config.base import unknown
from auricle.config.conditions import Restore
from auricle.config.tools import GivenTool
from auricle.data.decoding import MAX_PIXELS
from auricle.data.download.weights import cached_weights
from auricle.errors import AuricleError
from auricle.recognizer.chain import Chain, Folders
from auricle.recognizer.finished_run import FinishedRun

Detector = Literal["owlvit", "grounding_dino"]
Inpainter = Literal["opencv", "lama"]

_DETECTORS: dict[Detector, dict[str, Any]] = {
    # Chosen on EarVN1.0's validation subjects by benchmarks/deocclude.py.
    "owlvit": {
        "prompts": ["a jewel", "a pendant", "a wireless earbud"],
        "threshold": 0.013,
        "bfloat16": True,
    },
    # As in config/paper.yaml.
    "grounding_dino": {
        "weights": "hub:IDEA-Research/grounding-dino-base",
        "prompts": ["earring", "wireless earbud", "earphone", "hearing aid"],
        "rivals": [],
        "threshold": 0.3,
        "text_threshold": 0.25,
        "square": 800,
        "scale": 0.6,
    },
}
_SEGMENTER = {"dilation": 4, "square": 768, "bfloat16": True, "find_ear": True}


def pretrained_chain(
    detector: Detector = "owlvit",
    inpainter: Inpainter = "opencv",
    threshold: float | None = None,
    detector_weights: str | None = None,
    lama_weights: str | None = None,
) -> Chain:
    """A zero-shot detector, SAM 2 and a guarded inpainter, on images at their own size."""
    if detector not in _DETECTORS:
        raise AuricleError(f"There is an {unknown('detector', detector, list(_DETECTORS))}")
    if inpainter not in ("opencv", "lama"):
        raise AuricleError(f"There is an {unknown('inpainter', inpainter, ['opencv', 'lama'])}")
    if lama_weights and inpainter != "lama":
        raise AuricleError("--lama-weights would do nothing. Add --inpainter lama.")
    given = {"threshold": threshold, "weights": detector_weights}
    boxes = _DETECTORS[detector] | {key: value for key, value in given.items() if value is not None}
    step = {"step": inpainter, "mask": "masks", "guard": True}
    try:
        return Chain.model_validate(
            {
                "condition": "deoccluded",
                "max_side": MAX_PIXELS,
                "steps": [step | {"weights": lama_weights} if lama_weights else step],
                "tools": {
                    "boxes": {"kind": "zero_shot", **boxes},
                    "masks": {"kind": "detect_and_segment", "detectors": "boxes", **_SEGMENTER},
                },
            }
        )
    except ValidationError:
        raise AuricleError(f"The threshold is {threshold}. Give one over 0, up to 1.") from None


def weights_of(chain: Chain) -> Folders:
    """The folders of a pretrained chain. What is missing is downloaded."""
    sources = {f"tools/{name}": tool.weights_source for name, tool in chain.tools.items()}
    sources[chain.step_place(0)] = chain.steps[0].weights_source
    return {place: cached_weights(source) for place, source in sources.items() if source}


def chain_of_run(results: Path, condition: str | None) -> tuple[Chain, Folders]:
    """The last step of a run's restoring condition, guarded, and without the steps before it."""
    run = FinishedRun(results)
    restoring = [name for name, step in run.config.conditions.items() if isinstance(step, Restore)]
    if not restoring:
        raise AuricleError(f"{results} has no condition that restores. Leave --run out.")
    if condition not in restoring and (condition or len(restoring) > 1):
        raise AuricleError(f"Choose the run's tools with --condition: {', '.join(restoring)}.")
    whole, folders = run.chain(condition or restoring[0])
    *before, step = whole.steps
    assert isinstance(step, Restore)
    names = [step.mask, *whole.tools[step.mask].annotators]
    if any(isinstance(whole.tools[name], GivenTool) for name in names):
        raise AuricleError(
            f"'{whole.condition}' reads its accessories from files. Use `auricle prepare` for it."
        )
    chain = Chain(
        condition=whole.condition,
        max_side=MAX_PIXELS,
        steps=[step.model_copy(update={"guard": True})],
        tools={name: whole.tools[name] for name in names},
    )
    places = {f"tools/{name}": f"tools/{name}" for name in names}
    places[chain.step_place(0)] = whole.step_place(len(before))
    return chain, {new: folders[old] for new, old in places.items() if old in folders}
