"""The job that fits a tool, from what the tool's settings say that it needs."""

from typing import TYPE_CHECKING, Any

from auricle.config.kinds import Role
from auricle.config.model_names import revision_of
from auricle.config.tools import Fitted
from auricle.plan import sources
from auricle.plan.jobs import Parents
from auricle.plan.typed_jobs import FitJob, PartJob

if TYPE_CHECKING:
    from auricle.plan.images import ImageJobs


def fitting(jobs: "ImageJobs", name: str, tool: Fitted) -> FitJob:
    """The job that fits the tool of this name."""
    needs, config = tool.fit_needs, jobs.config
    samples = _samples(jobs, tool, tool.pictures)
    settings: dict[str, Any] = {"tool": tool.key_settings(Role.FILTER, Role.POSTPROCESSING)}
    labelled = [(needs.teacher, each) for each in samples if needs.teacher]
    if needs.teacher and tool.finds.startswith("accessory"):
        settings["filters"] = config.tool(needs.teacher).values_of(Role.FILTER)
    if needs.more_by:
        finder, count = needs.more_by
        settings["bare_filters"] = config.tool(finder).values_of(Role.FILTER)
        labelled += [(finder, each) for each in _samples(jobs, tool, count)]
        samples = [each for _, each in labelled]

    parents: Parents = {"samples": samples}
    if labelled:
        parents["labels"] = [jobs.annotations(finder, each) for finder, each in labelled]
    if needs.ears:
        parents["ears"] = [jobs.annotations(needs.ears, each) for each in samples]
    if needs.unoccluded_by:
        parents["unoccluded"] = [jobs.unoccluded(each, needs.unoccluded_by) for each in samples]
    if needs.identity:
        member, seed, settings["identity_weight"] = needs.identity
        parents["identity_network"] = jobs.embedder(tool.fit_on[:1], tool.condition, member, seed)
    if tool.weights_source:
        parents["weights"] = sources.weights(tool.weights_source)
    if tool.network:
        parents |= jobs.model_sources(*tool.network)
    return FitJob(
        tool.fit_stage,
        tool.kind,
        settings,
        parents,
        revision=revision_of(tool.network[0]) if tool.network else 0,
        tool=tool,
        tool_name=name,
        finders=[config.tool(finder) for finder, _ in labelled],
    )


def _samples(jobs: "ImageJobs", tool: Fitted, count: int) -> list[PartJob]:
    return [jobs.sample(each, tool.condition, count, tool.seed) for each in sorted(tool.fit_on)]
