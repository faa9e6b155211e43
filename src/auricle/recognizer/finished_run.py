"""A finished run, as its run.json describes it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from auricle.config.base import unknown
from auricle.config.conditions import GivenImages
from auricle.config.costs import COSTS
from auricle.config.datasets import split_reference
from auricle.config.tools import EarLocator, Fitted
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.plan import sources
from auricle.plan.jobs import RUN_FORMAT, STORE, Job
from auricle.plan.typed_jobs import WatchJob
from auricle.recognizer.chain import Chain, Folders
from auricle.store.records import NOTES, require_whole
from auricle.store.run_configs import config_of_run
from auricle.store.watching import changes_to


@dataclass(frozen=True, eq=False, kw_only=True)
class _NotedJob(Job):
    """A job as run.json has it, which today's plan may give another key."""

    run: "FinishedRun"
    noted_place: str

    @cached_property
    def key(self) -> str:
        return _key_of(self.noted_place)

    @cached_property
    def path(self) -> Path:
        return self.run.stored(self.noted_place, self.name)


class FinishedRun:
    """The config, models and fitted tools of the run in a results folder."""

    def __init__(self, results: Path) -> None:
        file = results / "run.json"
        try:
            run = read_json(file)
            if run["format_version"] > RUN_FORMAT:
                raise AuricleError(f"{file} was written by a newer auricle. Upgrade to read it.")
            self.config = config_of_run(file, run)
            self._tools: dict[str, str] = run["provenance"]["tools"]
            self._inpainters: dict[str, str] = run["provenance"]["inpainters"]
            self.jobs: dict[str, dict[str, Any]] = run["provenance"]["jobs"]
            self.format_version: int = run["format_version"]
            self.results: list[dict[str, Any]] = run["provenance"]["cells"]
            self.models: dict[str, dict[str, Any]] = run["provenance"]["models"]
        except (OSError, ValueError, KeyError, TypeError):
            raise AuricleError(
                f"{file} is missing or damaged. Name a finished run's folder: results/NAME, "
                "where NAME is its config's `name`."
            ) from None
        self.store = results.resolve().parent / STORE.name
        self._places = {_key_of(place): place for place in self.jobs}
        self._noted: dict[str, Job] = {}

    def max_sides(self, model: str) -> dict[str, int]:
        """The size that each test set of one of `models` was shrunk to."""
        experiment = self.config.experiments[model.partition("/")[0]]
        tested = getattr(experiment, "test", None) or [self.models[model]["dataset"]]
        return {name: self.config.datasets[split_reference(name)[0]].max_side for name in tested}

    def chain(self, condition: str, max_side: int | None = None) -> tuple[Chain, Folders]:
        """Images are shrunk to `max_side`, or else as the least shrunk dataset's were."""
        config = self.config
        if condition not in (known := ["raw", *config.conditions]):
            raise AuricleError(f"The run has an {unknown('condition', condition, known)}")
        steps = config.steps(condition)
        if any(isinstance(step, GivenImages) for step in steps):
            raise AuricleError(
                f"The images of '{condition}' were made elsewhere, so auricle can't make more. "
                "Use what made them."
            )
        sides = next((name for name in self._tools if config.tool(name).finds == "sides"), None)
        names = [name for step in steps for name in step.annotators] + [*filter(None, [sides])]
        names += [each for name in names for each in config.tool(name).annotators]
        tools = {name: config.tool(name) for name in names}
        folders = {
            f"tools/{name}": self.model_of(name) for name, tool in tools.items() if tool.has_model
        }
        side_tool = tools[sides] if sides else None
        fitted_after = (
            len(config.steps(side_tool.condition)) if isinstance(side_tool, Fitted) else 0
        )
        chain = Chain(
            condition=condition,
            max_side=max_side or max(dataset.max_side for dataset in config.datasets.values()),
            steps=steps,
            tools=tools,
            side_tool=sides,
            # As near as this chain comes to the images that the tool was fitted on.
            sides_after=min(fitted_after, len(steps)),
        )
        name = condition
        for number, step in reversed(list(enumerate(steps))):
            if step.has_model:
                place = self._inpainters.get(name)
                folders[chain.step_place(number)] = self.stored(place, f"the inpainter of '{name}'")
            name = step.source
        return chain, folders

    @property
    def detectors(self) -> list[str]:
        """The ear locators that the run fitted."""
        return [name for name in self._tools if isinstance(self.config.tool(name), EarLocator)]

    def costs(self) -> dict[str, Any]:
        """By a network's place in the store. A run of an earlier auricle has none."""
        place = next((each for each in self.jobs if each.startswith("cost/")), None)
        return read_json(self.stored(place, "its costs") / COSTS) if place else {}

    def require_same_code(self, model: str) -> None:
        """Refuse a user's network whose code, in the working folder, has changed since the run."""
        job = sources.code(model)
        assert isinstance(job, WatchJob)
        if changes := changes_to(job.files, self.stored(job.place, model)):
            raise AuricleError(
                f"The code of {model} is not as it was in the run ({changes}). Export from the "
                "folder that the run was started in, and put the code back or run again first."
            )

    def job(self, place: str) -> Job:
        """The job at a place in the store, with all that it rests on but shards."""
        if place not in self._noted:
            notes, (stage, name) = self.jobs[place], place.split("/")
            parents = {
                role: [self.job(self._places[key]) for key in map(_key_of, ids)]
                for role, ids in notes["parents"].items()
                if role != "shards" and ids
            }
            self._noted[place] = _NotedJob(
                stage, name, notes["settings"], parents, run=self, noted_place=place
            )
        return self._noted[place]

    def model_of(self, tool: str) -> Path:
        return self.stored(self._tools.get(tool), f"the tool '{tool}'")

    def stored(self, place: str | None, what: str) -> Path:
        if place is None:
            raise AuricleError(
                f"The run never used {what}. Run an experiment with this condition first; one "
                "with `study: preparation` is enough."
            )
        if not (folder := self._folder_of(place)).is_dir():
            raise AuricleError(
                f"{folder} is missing. Keep the run's folder beside its `store`, or run the "
                "workflow again."
            )
        require_whole(folder, recall=False)
        if not _is_same_job(read_json(folder / NOTES), self.jobs[place]):
            raise AuricleError(
                f"{folder} was made anew after this run, perhaps from other images. Run the "
                "workflow again with this run's config and data."
            )
        return folder

    def _folder_of(self, place: str) -> Path:
        """run.json has a pseudonym for the name of a job that is called after a user's file."""
        if (folder := self.store / place).exists():
            return folder
        return next(folder.parent.glob(f"[!.]*-{_key_of(place)}"), folder)


def _key_of(name: str) -> str:
    """A job's id ends in its key. The words before it may have changed since a child noted it."""
    return name.rpartition("-")[2]


def _is_same_job(now: dict[str, Any], then: dict[str, Any]) -> bool:
    """A job that ran again still is, if it gave the same result."""
    if "digest" in now:
        return bool(now["digest"] == then.get("digest"))
    return all(now[key] == then[key] for key in ("started", "seconds"))  # from before records
