"""One check, before any work, for everything that is missing."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from auricle.config import Config
from auricle.config.model_names import HUB_PREFIX
from auricle.config.studies import Study
from auricle.data.download.fetching import why_unreachable
from auricle.data.download.weights import remedy, why_unavailable
from auricle.errors import AuricleError
from auricle.files import is_in_place
from auricle.hardware import has_fast_bfloat16
from auricle.plan.jobs import RESULTS, Job
from auricle.versions import why_no_bfloat16_training, why_no_grounding_dino, why_no_lama


def check_inputs(
    config: Config, datasets: Iterable[str], weights: Iterable[Job], jobs: Iterable[Job] = ()
) -> None:
    """Check that all that a plan needs can be had.

    One error lists each dataset and weight file that is neither here nor to be had, and each
    library or version that `jobs` need and this environment lacks.
    """
    jobs = list(jobs)
    missing = [
        *_missing_datasets(config, datasets),
        *_missing_weights(weights),
        *_missing_extras(jobs),
        *_missing_versions(jobs),
    ]
    if missing:
        listed = "".join(f"\n\n  - {problem}" for problem in missing)
        raise AuricleError(f"Nothing was started, since these are missing:{listed}")


def require_results_apart(config: Config, datasets: Iterable[str]) -> None:
    """Refuse a results folder that lies inside a dataset's folder."""
    for dataset in datasets:
        is_walked = config.datasets[dataset].layout not in ("manifest", "synthetic")
        if is_walked and RESULTS.resolve().is_relative_to(config.location(dataset).resolve()):
            raise AuricleError(
                f"The results would lie inside the dataset '{dataset}', and their figures would "
                "count as its images. Run from a folder outside it."
            )


def require_swept_formats(config: Config) -> None:
    """For a run on this processor: refuse a sweep of 16 bits if it would compute in 32 anyway."""
    lack = None if has_fast_bfloat16() else "This processor has no bfloat16."
    for name in config.run or config.experiments:
        study = config.experiments[name]
        for key, values in study.grid.sweep.items() if isinstance(study, Study) else ():
            if key == "mixed_precision" and find_spec("torch"):
                lack = lack or why_no_bfloat16_training(version("torch"))
            if lack and key in ("mixed_precision", "probe.bfloat16") and len(values) > 1:
                raise AuricleError(
                    f"`{key}` is swept in '{name}', but does nothing here. {lack} Take it out."
                )


def _missing_datasets(config: Config, datasets: Iterable[str]) -> Iterator[str]:
    for dataset in sorted(set(datasets)):
        settings, location = config.datasets[dataset], config.location(dataset)
        if settings.layout == "synthetic" or is_in_place(location):
            continue
        obstacle = next(filter(None, map(why_unreachable, config.archives(dataset))), None)
        if config.archives(dataset) and not obstacle:
            continue
        failure = f", and it can't be downloaded ({obstacle})" if obstacle else ""
        get_it = f"{settings.published.access} and unpack" if settings.published else "Put"
        yield (
            f"Dataset '{dataset}' is not at {location}{failure}.\n    {get_it} it there, set "
            f"`data_dir` or its `path`, or add '{dataset}' to `skip_datasets`."
        )


def _missing_weights(jobs: Iterable[Job]) -> Iterator[str]:
    for source in sorted({job.settings["source"] for job in jobs}):
        if obstacle := why_unavailable(source):
            yield f"Weights {source}: {obstacle}.\n    {remedy(source)}"


def _missing_extras(jobs: Iterable[Job]) -> Iterator[str]:
    needed = {job.operation.library for job in jobs if job.operation and job.library}
    for library in sorted(filter(None, needed)):
        if not find_spec(library.module):
            how = f"Run {library.how_to_get}, or add `--sdm conda`."
            yield f"The library {library.module}.\n    {how}"


def _missing_versions(jobs: list[Job]) -> Iterator[str]:
    if any(job.library == "lama" for job in jobs) and (obstacle := why_no_lama()):
        yield f"A Python that runs LaMa.\n    {obstacle}"
    sources = filter(None, {job.operation.weights_source for job in jobs if job.operation})
    is_needed = any(map(_is_grounding_dino, sources)) and find_spec("transformers")
    if is_needed and (obstacle := why_no_grounding_dino(version("transformers"))):
        yield f"A newer transformers.\n    {obstacle}"


def _is_grounding_dino(source: str) -> bool:
    """As far as a repository's name or a folder's settings tell. Loading checks again."""
    if source.startswith(HUB_PREFIX):
        return "grounding-dino" in source.lower().replace("_", "-")
    settings = Path(source).expanduser() / "config.json"
    content = settings.read_bytes() if settings.is_file() else b""
    return bool(re.search(rb'"model_type":\s*"[\w-]*grounding-dino"', content))
