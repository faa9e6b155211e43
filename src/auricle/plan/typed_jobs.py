"""Jobs that need more than their settings and parents. Nothing that they add enters a key."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from auricle.config.conditions import Step
from auricle.config.experiments import Member
from auricle.config.tools import Fitted, ToolSettings
from auricle.plan.jobs import Job, Watched


@dataclass(frozen=True, eq=False, kw_only=True)
class WatchJob(Job):
    """Notes the contents of files that the config names."""

    files: Watched


@dataclass(frozen=True, eq=False, kw_only=True)
class ExportJob(Job):
    """Copies an exported model, which a recipe starts from or is taught by."""

    folder: Path
    other_people: bool  # as that recipe says

    @property
    def title(self) -> str:
        return f"the exported model {self.folder}"


@dataclass(frozen=True, eq=False, kw_only=True)
class DatasetJob(Job):
    """A job on the images of one dataset, or of a part such as `earvn:test`."""

    dataset: str
    reference: str | None = None  # the part, if it isn't on the whole dataset


@dataclass(frozen=True, eq=False, kw_only=True)
class FilesJob(DatasetJob):
    """Reads a user's files: a dataset, or embeddings that were computed elsewhere."""

    location: Path


@dataclass(frozen=True, eq=False, kw_only=True)
class ImagesJob(DatasetJob):
    """Makes an image set, or lists the images of one."""

    condition: str = "raw"


@dataclass(frozen=True, eq=False, kw_only=True)
class PartJob(ImagesJob):
    """Lists a part's images, or draws some of them."""

    reference: str
    origin: str  # datasets with one origin share their subjects' ids
    people: str | None = None  # whose ids those are, if the settings tell
    location: Path = Path()  # of the dataset
    has_typed_ids: bool = False  # these two as its dataset has them
    ruled_out: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class UnoccludedJob(ImagesJob):
    """Keeps the images in which a tool finds no accessory."""

    finder: ToolSettings


@dataclass(frozen=True, eq=False, kw_only=True)
class StepJob(ImagesJob):
    """Applies a condition's last step to the images of `source`, or follows masks through it."""

    step: Step
    source: ImagesJob

    @property
    def operation(self) -> Step:
        return self.step


@dataclass(frozen=True, eq=False, kw_only=True)
class ToolJob(DatasetJob):
    """Annotates the images of `source` with a tool."""

    tool: ToolSettings
    tool_name: str
    source: ImagesJob
    location: Path  # of the dataset, where users' own masks and boxes lie
    annotators: Sequence[ToolSettings]  # the tools whose annotations it reads

    @property
    def operation(self) -> ToolSettings:
        return self.tool


@dataclass(frozen=True, eq=False, kw_only=True)
class FitJob(Job):
    """Fits a tool."""

    tool: Fitted
    tool_name: str
    finders: Sequence[ToolSettings]  # the tool behind each of its `labels`

    @property
    def operation(self) -> Fitted:
        return self.tool


@dataclass(frozen=True, eq=False, kw_only=True)
class GradCamJob(DatasetJob):
    """Shows where one model looks."""

    condition: str
    member: Member
