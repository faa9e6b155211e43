"""The jobs that make image sets, tools and annotations, which every study builds on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

from auricle.config.conditions import BuiltInStep, GivenImages, OwnStep, Restore
from auricle.config.datasets import Selection, split_reference
from auricle.config.experiments import Member
from auricle.config.idle_settings import shown_settings
from auricle.config.kinds import Role
from auricle.config.recipes import Recipe
from auricle.config.schema import Config
from auricle.config.tools import Fitted, GivenTool
from auricle.errors import AuricleError
from auricle.plan import sources
from auricle.plan.fitting import fitting
from auricle.plan.jobs import Job, Parents
from auricle.plan.typed_jobs import ImagesJob, PartJob, StepJob, ToolJob, UnoccludedJob

J = TypeVar("J", StepJob, ToolJob)


class ImageJobs:
    """Makes the jobs of a config's conditions, tools and embedding networks on request."""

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

    def restoring(self, dataset: str, condition: str) -> ToolJob | StepJob | None:
        """The accessory masks by which a condition restores, if it does."""
        for step in reversed(self.config.steps(condition)):
            if isinstance(step, Restore):
                return self.annotations(step.mask, self.images(dataset, step.source))
        return None

    def sample(self, reference: str, condition: str, count: int, seed: int) -> PartJob:
        """Some images of a part, spread evenly over its subjects."""
        part = self.members(reference)
        return replace(
            part,
            stage="sample",
            name=f"{reference}-{count}",
            settings={**part.settings, "count": count, "seed": seed},
            parents={**part.parents, "images": self.images(part.dataset, condition)},
            condition=condition,
        )

    def unoccluded(self, images: ImagesJob, tool: str) -> UnoccludedJob:
        """The images in which a tool finds no accessory."""
        finder = self.config.tool(tool)
        return UnoccludedJob(
            "bare",
            f"{images.name}-bare",
            finder.values_of(Role.FILTER),
            {"images": images, "annotations": self.annotations(tool, images)},
            dataset=images.dataset,
            reference=images.reference,
            condition=images.condition,
            finder=finder,
        )

    def step(self, condition: str, source: ImagesJob, annotations: Job | None = None) -> StepJob:
        """A condition's last step on any image set, with its tool's annotations or true masks."""
        step = self.config.step(condition)
        if annotations and isinstance(step, Restore):
            step = step.for_true_masks()
        job = StepJob(
            step.job_stage,
            f"{source.name}-{step.step}",
            {"step": step.key_settings()},
            dataset=source.dataset,
            reference=source.reference,
            condition=condition,
            step=step,
            source=source,
        )
        if isinstance(step, GivenImages):
            return self._given_images(job, step)
        own = (self.annotations(tool, source) for tool in step.annotators)
        found = [annotations] if annotations else list[Job](own)
        if isinstance(step, OwnStep):
            return self._own_step(job, step, found)
        parents: Parents = {"images": source} | ({"annotations": found} if found else {})
        if model := self.step_model(condition):
            parents["model"] = model
        return self._sharded(replace(job, parents=parents))

    def step_model(self, condition: str) -> Job | None:
        """The weights or the fitted tool that a condition's last step runs, if any."""
        step = self.config.conditions[condition]
        if step.model_tool:
            return self.tool_model(step.model_tool)
        return sources.weights(step.weights_source) if step.weights_source else None

    def carried(self, made: StepJob, masks: Job | None = None) -> StepJob:
        """The true accessory masks after the step that `made` a set, from those before it."""
        if not (isinstance(made.step, BuiltInStep) and made.step.can_carry_masks):
            raise AuricleError(
                f"Given accessory masks can't follow their images through the step of "
                f"'{made.condition}'. Use them before it."
            )
        shard = made.parents_as("shards")[0]
        parents = {role: jobs for role, jobs in shard.parents.items() if role != "model"}
        parents |= {"masks": masks} if masks else {}
        return replace(made, stage="carry", settings=shard.settings, parents=parents, source=made)

    def embedder(
        self,
        references: Sequence[str],
        condition: str,
        member: Member,
        seed: int,
        sides: str | None = None,
        validation: str | None = None,
    ) -> Job:
        """The job that trains an embedding network, or that refines it if the recipe says so."""
        recipe = self._recipe_on(references, member)
        sides = sides if recipe.classes == "ear" and recipe.strategy != "frozen" else None
        parents = self._training_set(references, condition, sides)
        if validation and recipe.validate_every and recipe.strategy != "frozen":
            other = split_reference(validation)[0]
            parents["validation_images"] = self.images(other, condition)
            parents["validation_members"] = self.members(validation)
            if sides:
                parents["validation_sides"] = self.annotations_of(sides, other)
        parents |= sources.training_sources(self.config, member.model, recipe)
        if recipe.teacher:
            raw = self._training_set(references, "raw", None)
            taught = raw | {"teacher": parents["teacher"]}
            precision = {"bfloat16": recipe.mixed_precision}
            parents["targets"] = Job("teach", "+".join(references), precision, taught)
        shown = shown_settings(self.config, member, "verification", chooses=False)
        images = parents["images"]
        assert isinstance(images, Job)
        name = sources.training_name(images, member.model, recipe, shown, seed)
        settings = {"model": member.model, "recipe": recipe.for_training(), "seed": seed}
        revision = sources.training_revision(member.model, recipe)
        trained = Job("learn", name, settings, parents, revision=revision)
        if (refine := recipe.refine) is None:
            return trained
        if len(references) == 1:
            sample: Job = self.sample(references[0], condition, refine.pictures, seed=0)
        else:
            drawing = {"subjects": Selection(), "count": refine.pictures, "seed": 0}
            sample = Job("sample", f"{images.name}-{refine.pictures}", drawing, {"images": images})
        settings = {"mirror": refine.mirror, "whitening": refine.whitening}
        settings |= {"before_projection": True} if refine.before_projection else {}
        return Job("refine", f"{name}-refined", settings, {"model": trained, "samples": sample})

    def _recipe_on(self, references: Sequence[str], member: Member) -> Recipe:
        datasets = [split_reference(reference)[0] for reference in references]
        recipe, *others = (self.config.recipe_of(member, dataset) for dataset in datasets)
        if any(other != recipe for other in others):
            raise AuricleError(
                f"The recipe '{member.recipe}' has other values for one of {', '.join(datasets)} "
                "under `per_dataset`, but they train one model. Give that a recipe of its own."
            )
        return recipe

    def _training_set(
        self, references: Sequence[str], condition: str, sides: str | None
    ) -> Parents:
        """A training's `images`, `members` and `sides`. Several sets are first made into one."""
        parts = [self.members(reference) for reference in sorted(references)]
        images = [self.images(part.dataset, condition) for part in parts]
        found = {"sides": [self.annotations_of(sides, p.dataset) for p in parts]} if sides else {}
        if len(parts) == 1:
            return {"images": images[0], "members": parts[0], **found}
        people = [[part.people, part.ruled_out] for part in parts]
        name = "+".join(dict.fromkeys(each.name for each in images))
        parents: Parents = {"parts": parts, "images": images, **found}
        joined = ImagesJob(
            "combine",
            name,
            {"people": people},
            parents,
            dataset=parts[0].dataset,
            condition=condition,
        )
        return {"images": joined, "members": joined}

    def _images(self, dataset: str, condition: str) -> ImagesJob:
        if condition == "raw":
            return sources.raw(self.config, dataset)
        return self.step(condition, self.images(dataset, self.config.conditions[condition].source))

    def _own_step(self, job: StepJob, step: OwnStep, masks: Sequence[Job]) -> StepJob:
        """Three jobs a shard, so that the one which runs it needs nothing of auricle's."""
        code = sources.code(step.step, [*step.depends, *filter(None, [step.env])])
        parents: Parents = {"images": job.source, "masks": masks, "code": code}
        shards = []
        for given in sources.shards(self.config, replace(job, stage="hand_over", parents=parents)):
            done = replace(given, stage="own_step", settings={}, parents={"handover": given})
            answers = {"images": job.source, "answers": done}
            shards.append(replace(given, stage="take_back", parents=answers))
        return replace(job, stage="join", settings={}, parents={"shards": shards})

    def _given_images(self, job: StepJob, step: GivenImages) -> StepJob:
        files = sources.given_folder(f"conditions.{job.condition}", step.folders, job.dataset)
        settings = {"max_side": self.config.datasets[job.dataset].max_side}
        parents = {"images": job.source, "files": files}
        return self._sharded(replace(job, settings=settings, parents=parents))

    def _annotations(self, name: str, images: ImagesJob) -> ToolJob | StepJob:
        tool, dataset = self.config.tool(name), images.dataset
        if isinstance(tool, GivenTool) and tool.follows_steps and images.condition != "raw":
            made = self.images(dataset, images.condition)
            assert isinstance(made, StepJob)
            return self.carried(made, self.annotations(name, made.source))
        settings: dict[str, Any] = {"tool": tool.key_settings(Role.FILTER)}
        parents: Parents = {"images": images}
        if model := self.tool_model(name):
            parents["model"] = model
        if isinstance(tool, GivenTool) and tool.reads_label_files:
            parents["files"] = sources.yolo_labels(self.config, dataset)
        if annotators := [self.config.tool(each) for each in tool.annotators]:
            parents["boxes"] = [self.annotations(each, images) for each in tool.annotators]
            settings["filters"] = [each.values_of(Role.FILTER) for each in annotators]
        job = ToolJob(
            tool.job_stage,
            f"{images.name}-{tool.kind}",
            settings,
            parents,
            dataset=dataset,
            reference=images.reference,
            tool=tool,
            tool_name=name,
            source=images,
            location=sources.index(self.config, dataset).location,
            annotators=annotators,
        )
        return self._sharded(job)

    def _tool_model(self, name: str) -> Job | None:
        """What a tool runs from, if it has a fitted model or weights."""
        tool = self.config.tool(name)
        if isinstance(tool, Fitted):
            return fitting(self, name, tool)
        return sources.weights(tool.weights_source) if tool.weights_source else None

    def _home(self, name: str) -> str:
        tool = self.config.tool(name)
        if isinstance(tool, Fitted):
            return tool.condition
        return next((home for home in map(self._home, tool.uses) if home != "raw"), "raw")

    def _sharded(self, job: J) -> J:
        shards = sources.shards(self.config, job)
        return replace(job, stage="join", settings={}, parents={"shards": shards})
