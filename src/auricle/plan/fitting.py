"""The jobs that fit tools."""

from typing import TYPE_CHECKING, Any

from auricle.config.accessory_tools import BoxFilter, EarDiffusion, FastMasker, Learner, Yolo
from auricle.config.experiments import Member
from auricle.config.model_names import revision_of
from auricle.config.schema import AnyTool
from auricle.config.tools import Fitted, FittedTool, Student
from auricle.plan import sources
from auricle.plan.jobs import Job, Parents

if TYPE_CHECKING:
    from auricle.plan.images import ImageJobs

# What these settings name enters a key through the job's parents.
NAMING = (
    *("fit_on", "condition", "source", "weights", "identity"),
    *("teacher", "mask", "box", "ears", "detectors", "bare_by"),
)
# These act on a network's output. They enter the keys of what uses it, and not its own.
FILTERS = tuple(BoxFilter.model_fields)
_MASK_SHAPING = ("threshold", "working_size", "dilation")

_STAGES = {Yolo: "fit_detector", FastMasker: "fit_masker", EarDiffusion: "fit_inpainter"}

_Needs = tuple[Parents, dict[str, Any]]  # and settings


def fitting(
    jobs: "ImageJobs", name: str, tool: FittedTool | Yolo | FastMasker | EarDiffusion
) -> Job:
    samples = _samples(jobs, tool, tool.pictures)
    context: dict[str, Any] = {"tool": tool, "tool_name": name}
    parents: Parents = {"samples": samples}
    settings: dict[str, Any] = {}
    if isinstance(tool, EarDiffusion):
        parents, settings = _for_inpainter(jobs, tool, samples)
    elif isinstance(tool, Learner):
        parents, settings = _for_learner(jobs, tool, samples)
        finders = filter(None, [tool.teacher, tool.bare_by])
        context["finders"] = [jobs.config.tool(each) for each in finders for _ in tool.fit_on]
    elif isinstance(tool, Student):
        parents["labels"] = [jobs.annotations(tool.teacher, each) for each in samples]
    revision = 0
    if isinstance(tool, Yolo):
        parents |= {"weights": sources.weights(tool.weights)} if tool.weights else {}
    elif not isinstance(tool, EarDiffusion):
        parents |= jobs.model_sources(tool.model, tool.pretrained)
        revision = revision_of(tool.model)
    settings["tool"] = tool.changed(omit=(*NAMING, *FILTERS, *_MASK_SHAPING))
    return Job(_STAGES.get(type(tool), "fit"), tool.kind, settings, parents, context, revision)


def filters_of(tool: AnyTool) -> dict[str, Any]:
    return tool.model_dump(include=set(FILTERS)) if isinstance(tool, BoxFilter) else {}


def _for_learner(jobs: "ImageJobs", tool: Learner, samples: list[Job]) -> _Needs:
    labels = [jobs.annotations(tool.teacher, each) for each in samples]
    settings = {"filters": filters_of(jobs.config.tool(tool.teacher))}
    if tool.bare_by:
        settings["bare_filters"] = filters_of(jobs.config.tool(tool.bare_by))
        more = _samples(jobs, tool, tool.bare_pictures)
        samples = samples + more
        labels += [jobs.annotations(tool.bare_by, each) for each in more]
    parents: Parents = {"samples": samples, "labels": labels}
    if tool.ears and tool.composites:
        parents["ears"] = [jobs.annotations(tool.ears, each) for each in samples]
    return parents, settings


def _for_inpainter(jobs: "ImageJobs", tool: EarDiffusion, samples: list[Job]) -> _Needs:
    parents: Parents = {
        "samples": samples,
        "bare": [jobs.unoccluded(s, tool.bare_by) for s in samples],
    }
    if (loss := tool.identity) is None:
        return parents, {}
    member = Member(model=loss.model, recipe=loss.recipe)
    parents["judge"] = jobs.embedder(tool.fit_on[0], tool.condition, member, loss.seed)
    return parents, {"identity_weight": loss.weight}


def _samples(jobs: "ImageJobs", tool: Fitted, count: int) -> list[Job]:
    return [jobs.sample(each, tool.condition, count, tool.seed) for each in sorted(tool.fit_on)]
