"""The jobs that make image sets and annotations, which every study builds on."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from auricle.config.datasets import split_reference
from auricle.config.jobs import Job
from auricle.config.model_names import HUB_PREFIX, hub_weights
from auricle.config.schema import Config
from auricle.config.tools import Detector, Fitted, FittedTool, Sam2, Student

# What these settings name enters a key through the job's parents.
_NAMES = ("fit_on", "condition", "teacher", "weights", "source", "mask", "box")


class ImageJobs:
    def __init__(self, config: Config) -> None:
        self.config = config
        # A grid asks for the same few sets many times.
        self.images = cache(self._images)
        self.annotations = cache(self._annotations)
        self.tool_model = cache(self._tool_model)

    def model_weights(self, model: str) -> Job:
        return _weights(self.config.weights.get(model) or HUB_PREFIX + hub_weights(model))

    def members(self, reference: str) -> Job:
        """The list of a part's pictures, which is the same in every condition."""
        dataset, part = split_reference(reference)
        given = self.config.datasets[dataset]
        return Job(
            "members",
            reference,
            {"subjects": given.selection(part)},
            {"images": self.images(dataset, "raw")},
            {"dataset": dataset, "reference": reference, "origin": given.release_id or dataset},
        )

    def annotations_of(self, name: str, dataset: str) -> Job:
        """A tool's findings on a whole dataset, in the condition that it was fitted on."""
        tool = self.config.tool(name)
        condition = tool.condition if isinstance(tool, Fitted) else "raw"
        return self.annotations(name, self.images(dataset, condition))

    def _images(self, dataset: str, condition: str) -> Job:
        if condition == "raw":
            return self._raw(dataset)
        step = self.config.conditions[condition]
        source = self.images(dataset, step.source)
        return self._sharded(
            "transform",
            f"{source.name}-{step.step}",
            {"step": step.changed(omit=_NAMES)},
            {"images": source, "annotations": self.annotations(step.tool, source)},
            {"dataset": dataset, "condition": condition, "step": step},
        )

    def _annotations(self, name: str, images: Job) -> Job:
        tool, dataset = self.config.tool(name), images.context["dataset"]
        parents = {"images": images}
        if model := self.tool_model(name):
            parents["model"] = model
        context = {**self._index(dataset).context, "tool": tool, "tool_name": name}
        settings = {"tool": tool.changed(omit=_NAMES)}
        return self._sharded("annotate", f"{images.name}-{tool.kind}", settings, parents, context)

    def _tool_model(self, name: str) -> Job | None:
        """What a tool runs from, unless it only reads what users give."""
        tool = self.config.tool(name)
        if isinstance(tool, Sam2 | Detector):
            return _weights(tool.weights)
        return self._fit(name, tool) if isinstance(tool, FittedTool) else None

    def _fit(self, name: str, tool: FittedTool) -> Job:
        samples = [self._sample(reference, tool) for reference in sorted(tool.fit_on)]
        parents: dict[str, Job | list[Job]] = {"samples": samples}
        if isinstance(tool, Student):
            parents["labels"] = [self.annotations(tool.teacher, sample) for sample in samples]
        if tool.pretrained:
            parents["weights"] = self.model_weights(tool.model)
        settings = {"tool": tool.changed(omit=_NAMES)}
        return Job("fit", tool.kind, settings, parents, {"tool": tool, "tool_name": name})

    def _sample(self, reference: str, tool: Fitted) -> Job:
        part = self.members(reference)
        return Job(
            "sample",
            f"{reference}-{tool.pictures}",
            {**part.settings, "count": tool.pictures, "seed": tool.seed},
            {"images": self.images(part.context["dataset"], tool.condition)},
            part.context,
        )

    def _raw(self, dataset: str) -> Job:
        settings, index = self.config.datasets[dataset], self._index(dataset)
        shards = self._shards(
            "decode",
            dataset,
            {"max_side": settings.max_side, "apply_exif": settings.layout != "earvn"},
            {"index": index},
            index.context,
        )
        return Job(
            "clean",
            dataset,
            {"release": settings.release_id, "max_unreadable": settings.max_unreadable},
            {"index": index, "shards": shards},
            {"dataset": dataset, "condition": "raw"},
        )

    def _index(self, dataset: str) -> Job:
        given = self.config.datasets[dataset]
        settings = {"layout": given.layout, "pattern": given.pattern}
        if given.layout == "synthetic":
            drawn = Job("synthesize", dataset, {"synthesis": given.synthetic})
            context = {"dataset": dataset, "location": drawn.path}
            return Job("index", dataset, settings, {"pictures": drawn}, context)
        context = {"dataset": dataset, "location": self.config.location(dataset)}
        return Job("index", dataset, settings | {"at": given.path or dataset}, context=context)

    def _sharded(
        self,
        stage: str,
        name: str,
        settings: Mapping[str, Any],
        parents: Mapping[str, Job],
        context: Mapping[str, Any],
    ) -> Job:
        shards = self._shards(stage, name, settings, parents, context)
        return Job("join", name, parents={"shards": shards}, context=context)

    def _shards(
        self,
        stage: str,
        name: str,
        settings: Mapping[str, Any],
        parents: Mapping[str, Job],
        context: Mapping[str, Any],
    ) -> list[Job]:
        count = self.config.datasets[context["dataset"]].shards
        return [
            Job(
                stage,
                f"{name}-{n + 1}of{count}",
                settings,
                parents,
                {**context, "shard": (n, count)},
            )
            for n in range(count)
        ]


def _weights(source: str) -> Job:
    return Job("weights", source.rstrip("/").rpartition("/")[2], {"source": source})
