"""A finished run, as its run.json describes it."""

from pathlib import Path

from auricle.config import parse_config
from auricle.config.base import unknown
from auricle.config.conditions import AnyCondition, Diffusion, Lama
from auricle.config.jobs import RUN_FORMAT, STORE
from auricle.errors import AuricleError
from auricle.files import read_json


class FinishedRun:
    def __init__(self, results: Path) -> None:
        file = results / "run.json"
        try:
            run = read_json(file)
            if run["format_version"] > RUN_FORMAT:
                raise AuricleError(f"{file} was written by a newer auricle. Upgrade to read it.")
            self.config = parse_config(run["config"], str(file))
            places: dict[str, str] = run["provenance"]["tools"]
            inpainters: dict[str, str] = run["provenance"]["inpainters"]
        except (OSError, ValueError, KeyError, TypeError):
            raise AuricleError(
                f"{file} is missing or damaged. Name a finished run's folder, such as results/demo."
            ) from None
        store = results.resolve().parent / STORE.name
        self._models = {name: store / place for name, place in places.items()}
        self._inpainters = {name: store / place for name, place in inpainters.items()}

    def steps(self, condition: str) -> list[AnyCondition]:
        """The steps from `raw` to a condition."""
        if condition not in (known := ["raw", *self.config.conditions]):
            raise AuricleError(f"The run has an {unknown('condition', condition, known)}")
        return self.config.steps(condition)

    @property
    def side_tool(self) -> str | None:
        return next(
            (name for name in self._models if self.config.tool(name).finds == "sides"), None
        )

    def model_of(self, tool: str) -> Path:
        return _stored(self._models.get(tool), f"the tool '{tool}'")

    def inpainter_of(self, step: AnyCondition) -> Path | None:
        """The network that a step runs, if any."""
        if not isinstance(step, Lama | Diffusion):
            return None
        name = next(name for name, each in self.config.conditions.items() if each is step)
        return _stored(self._inpainters.get(name), f"the inpainter of '{name}'")


def _stored(folder: Path | None, what: str) -> Path:
    if folder is None:
        raise AuricleError(
            f"The run never used {what}. Run an experiment with this condition first; one with "
            "`study: preparation` is enough."
        )
    if not folder.is_dir():
        raise AuricleError(
            f"{folder} is missing. Keep the run's folder beside its `store`, or run the workflow "
            "again."
        )
    return folder
