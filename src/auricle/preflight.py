"""One check, before any work, for everything that is missing."""

from collections.abc import Iterable, Iterator

from auricle.config import Config
from auricle.config.jobs import Job
from auricle.data.download import is_in_place, why_unreachable
from auricle.data.weights import remedy, why_unavailable
from auricle.errors import AuricleError


def check_inputs(config: Config, datasets: Iterable[str], weights: Iterable[Job]) -> None:
    """One error lists each dataset and weight file that is neither here nor to be had."""
    missing = [*_missing_datasets(config, datasets), *_missing_weights(weights)]
    if missing:
        listed = "".join(f"\n\n  - {problem}" for problem in missing)
        raise AuricleError(f"Nothing was started, since these are missing:{listed}")


def _missing_datasets(config: Config, datasets: Iterable[str]) -> Iterator[str]:
    for dataset in sorted(set(datasets)):
        settings, location = config.datasets[dataset], config.location(dataset)
        if settings.layout == "synthetic" or is_in_place(location):
            continue
        obstacle = next(filter(None, map(why_unreachable, settings.archives)), None)
        if settings.archives and not obstacle:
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
