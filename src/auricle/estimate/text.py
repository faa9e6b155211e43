"""An estimate as text for a terminal."""

import textwrap
from collections.abc import Iterator

from auricle.estimate.summary import Estimate, Remark, Total

_SOURCES = {
    "store": "in the store",
    "files": "counted from its files",
    "synthetic": "to be drawn",
    "published": "absent, so at its published size",
}
_HEADINGS = (
    "Experiment",
    "Jobs",
    "Done",
    "Not counted",
    "Hours",
    "Hours left",
    "Peak GPU GB",
    "Disk GB",
)


def as_text(estimate: Estimate) -> str:
    """A table of the experiments, and then all that qualifies it."""
    rows = [_HEADINGS, *(_row(*pair) for pair in estimate.experiments.items())]
    rows.append(_row("Total", estimate.total))
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    table = ["  ".join([name.ljust(first), *map(str.rjust, rest, others)]) for name, *rest in rows]
    remarks = (textwrap.fill(line, 100, subsequent_indent="    ") for line in _remarks(estimate))
    return "\n".join([f"Measured on {estimate.hardware}.", "", *table, "", *remarks])


def _row(name: str, total: Total) -> tuple[str, ...]:
    return (
        name if total.fits else f"{name} (does not fit)",
        f"{total.jobs:,}",
        f"{total.jobs_done:,}",
        f"{total.jobs_not_counted:,}",
        _number(total.hours),
        _number(total.hours_left),
        "-" if total.peak_gpu_gb is None else _number(total.peak_gpu_gb),
        _number(total.disk_gb),
    )


def _number(value: float) -> str:
    decimals = sum(value < limit for limit in (100, 10, 0.1))
    return f"{value:,.{decimals}f}"


def _remarks(estimate: Estimate) -> Iterator[str]:
    yield "The total counts a job once, however many experiments share it."
    if estimate.why_no_gpu:
        yield f"There is no figure for GPU memory, since {estimate.why_no_gpu}."
    yield from estimate.notes
    yield from ("", "Datasets:")
    for name, size in estimate.datasets.items():
        if size.images is None:
            yield f"  {name}: absent and of unknown size. Check `data_dir`, or give its `release`."
        else:
            yield f"  {name}: {size.images:,} images, {_SOURCES[size.source]}"
    yield from _section("Does not fit the memory:", estimate.not_fitting)
    yield from _section("Not counted, beyond each job's start:", estimate.not_counted)
    yield from _section("Scaled from a smaller step, and so rougher:", estimate.scaled)


def _section(title: str, remarks: list[Remark]) -> Iterator[str]:
    if remarks:
        yield from ("", title)
    for what, jobs, why in ((each.what, each.jobs, each.why) for each in remarks):
        yield f"  {', '.join(what)} ({jobs:,} job{'s' if jobs > 1 else ''}): {why}"
