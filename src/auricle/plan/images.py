"""The jobs that make image sets, tools and annotations, which every study builds on."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from auricle.config.accessory_tools import (
    BoxFilter,
    DetectAndSegment,
    GivenAccessoryBoxes,
    GivenAccessoryMasks,
    ZeroShot,
)
from auricle.config.conditions import BuiltInStep, Diffusion, GivenImages, Lama, OwnStep, Restore
from auricle.config.datasets import split_reference
from auricle.config.experiments import Member
from auricle.config.model_names import revision_of
from auricle.config.schema import AnyTool, Config, GivenTool
from auricle.config.tools import Detector, Fitted, SamWeights
from auricle.errors import AuricleError
from auricle.plan import sources
from auricle.plan.fitting import FILTERS, NAMING, filters_of, fitting
from auricle.plan.jobs import Job, Parents


class ImageJobs:
    def __init__(self, config: Config) -> None:
        self.config = config
        # A grid asks for the same few sets many times.
        self.images = cache(self._images)
        self.annotations = cache(self._annotations)
        self.tool_model = cache(self._tool_model)
        self.members = cache(partial(sources.members, config))
        self.model_sources = partial(sources.model_sources, config)

    def annotations_of(self, name: str, dataset: str) -> Job:
        """A tool's annotations on a whole dataset, in the condition that it was fitted on."""
        return self.annotations(name, self.images(dataset, self._home(name)))

    def restoring(self, dataset: str, condition: str) -> Job | None:
        """The accessory masks by which a condition restores, if it does."""
        for step in reversed(self.config.steps(condition)):
            if isinstance(step, Restore):
                return self.annotations(step.mask, self.images(dataset, step.source))
        return None

    def sample(self, reference: str, condition: str, count: int, seed: int) -> Job:
        part = self.members(reference)
        return Job(
            "sample",
            f"{reference}-{count}",
            {**part.settings, "count": count, "seed": seed},
            {"images": self.images(part.context["dataset"], condition)},
            {**part.context, "condition": condition},
        )

    def unoccluded(self, images: Job, tool: str) -> Job:
        """The images in which a tool finds no accessory."""
        parents = {"images": images, "findings": self.annotations(tool, images)}
        context = {**images.context, "finder": self.config.tool(tool)}
        return Job(
            "bare", f"{images.name}-bare", filters_of(self.config.tool(tool)), parents, context
        )

    def step(self, condition: str, source: Job, annotations: Job | None = None) -> Job:
        """A condition's last step on any image set, with its own tool's annotations or others."""
        step = self.config.conditions[condition]
        context = {**self._origin(source), "condition": condition, "step": step, "of": source}
        if isinstance(step, OwnStep):
            return self._own_step(step, source, context)
        if isinstance(step, GivenImages):
            return self._given_images(step, source, context)
        parents: Parents = {"images": source}
        parents["annotations"] = annotations or self.annotations(step.tool, source)
        if model := self.step_model(condition):
            parents["model"] = model
        settings = {"step": step.changed(omit=(*NAMING, "model"))}
        stage = "inpaint" if model else "transform"
        return self._sharded(stage, f"{source.name}-{step.step}", settings, parents, context)

    def step_model(self, condition: str) -> Job | None:
        step = self.config.conditions[condition]
        if isinstance(step, Diffusion):
            return (sources.weights if step.is_pipeline else self.tool_model)(step.model)
        return sources.weights(step.weights) if isinstance(step, Lama) else None

    def carried(self, made: Job, masks: Job | None = None) -> Job:
        """The true accessory masks after the step that `made` a set, from those before it."""
        if not isinstance(made.context["step"], BuiltInStep):
            raise AuricleError(
                f"Given accessory masks can't follow their images through the step of "
                f"'{made.context['condition']}'. Use them before it."
            )
        shard = made.parents_as("shards")[0]
        parents = {role: shard.parents[role] for role in ("images", "annotations")}
        parents |= {"masks": masks} if masks else {}
        context = {**self._origin(made), "step": made.context["step"], "of": made}
        return Job("carry", made.name, shard.settings, parents, context)

    def embedder(
        self, reference: str, condition: str, member: Member, seed: int, sides: str | None = None
    ) -> Job:
        dataset = split_reference(reference)[0]
        recipe = self.config.recipes[member.recipe].on(dataset, member.model)
        images = self.images(dataset, condition)
        parents = {"images": images, "members": self.members(reference)}
        if sides and recipe.classes == "ear" and recipe.strategy != "frozen":
            parents["sides"] = self.annotations_of(sides, dataset)
        parents |= self.model_sources(member.model, recipe.pretrained)
        name = f"{images.name}-{member.model}-{recipe.strategy}-seed{seed}"
        training = recipe.model_copy(update={"refine": None})
        settings = {"model": member.model, "recipe": training, "seed": seed}
        revision = 0 if recipe.strategy == "frozen" else revision_of(member.model)
        trained = Job("learn", name, settings, parents, revision=revision)
        if (refine := recipe.refine) is None:
            return trained
        sample = self.sample(reference, condition, refine.pictures, seed=0)
        settings = {"mirror": refine.mirror, "whitening": refine.whitening}
        return Job("refine", f"{name}-refined", settings, {"model": trained, "samples": sample})

    def _images(self, dataset: str, condition: str) -> Job:
        if condition == "raw":
            return sources.raw(self.config, dataset)
        return self.step(condition, self.images(dataset, self.config.conditions[condition].source))

    def _own_step(self, step: OwnStep, source: Job, context: dict[str, Any]) -> Job:
        """Three jobs a shard, so that the one which runs it needs nothing of auricle's."""
        name = f"{source.name}-{step.step}"
        parents: Parents = {
            "images": source,
            "masks": [self.annotations(tool, source) for tool in step.mask],
            "code": sources.code(step.step, [*step.depends, *filter(None, [step.env])]),
        }
        settings = {"step": step.changed(omit=["source", "depends", "env"])}
        shards = []
        for given in sources.shards(self.config, "hand_over", name, settings, parents, context):
            done = Job("own_step", given.name, {}, {"handover": given}, given.context)
            answers = {"images": source, "answers": done}
            shards.append(Job("take_back", given.name, settings, answers, given.context))
        return Job("join", name, parents={"shards": shards}, context=context)

    def _given_images(self, step: GivenImages, source: Job, context: dict[str, Any]) -> Job:
        place, dataset = f"conditions.{context['condition']}", context["dataset"]
        files = sources.given_folder(place, step.folders, dataset)
        settings = {"max_side": self.config.datasets[dataset].max_side}
        context |= {"folder": step.folders[dataset].expanduser()}
        parents: Parents = {"images": source, "files": files}
        return self._sharded("adopt_pictures", f"{source.name}-given", settings, parents, context)

    def _annotations(self, name: str, images: Job) -> Job:
        tool, dataset = self.config.tool(name), images.context["dataset"]
        if isinstance(tool, GivenAccessoryMasks) and images.context["condition"] != "raw":
            made = self.images(dataset, images.context["condition"])
            return self.carried(made, self.annotations(name, made.context["of"]))
        parents: Parents = {"images": images}
        if model := self.tool_model(name):
            parents["model"] = model
        context = {**sources.index(self.config, dataset).context, **self._origin(images)}
        context |= {"tool": tool, "tool_name": name, "of": images}
        omitted = (*NAMING, *FILTERS) if isinstance(tool, BoxFilter) else NAMING
        settings: dict[str, Any] = {"tool": tool.changed(omit=omitted)}
        if isinstance(tool, GivenAccessoryBoxes):
            parents["files"] = sources.yolo_labels(self.config, dataset)
        if isinstance(tool, DetectAndSegment):
            parents["boxes"] = [self.annotations(each, images) for each in tool.detectors]
            settings["filters"] = [filters_of(self.config.tool(each)) for each in tool.detectors]
            context["detectors"] = [self.config.tool(each) for each in tool.detectors]
        stage = _annotating_stage(tool)
        return self._sharded(stage, f"{images.name}-{tool.kind}", settings, parents, context)

    def _tool_model(self, name: str) -> Job | None:
        """What a tool runs from, unless it only reads what users give."""
        tool = self.config.tool(name)
        if isinstance(tool, SamWeights | Detector | ZeroShot):
            return sources.weights(tool.weights)
        return fitting(self, name, tool) if isinstance(tool, Fitted) else None

    def _home(self, name: str) -> str:
        tool = self.config.tool(name)
        if isinstance(tool, Fitted):
            return tool.condition
        return next((home for home in map(self._home, tool.uses) if home != "raw"), "raw")

    @staticmethod
    def _origin(images: Job) -> dict[str, Any]:
        """The dataset, and for a sample the part that it is from."""
        return {
            key: images.context[key] for key in ("dataset", "reference") if key in images.context
        }

    def _sharded(
        self,
        stage: str,
        name: str,
        settings: Mapping[str, Any],
        parents: Parents,
        context: Mapping[str, Any],
    ) -> Job:
        shards = sources.shards(self.config, stage, name, settings, parents, context)
        return Job("join", name, parents={"shards": shards}, context=context)


def _annotating_stage(tool: AnyTool) -> str:
    if isinstance(tool, GivenTool):
        return "adopt_annotations"
    if isinstance(tool, DetectAndSegment):
        return "segment"
    return {"accessory boxes": "detect", "accessory masks": "mask"}.get(tool.finds, "annotate")
