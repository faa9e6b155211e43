"""What produced each result."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from auricle.files import read_json
from auricle.plan.jobs import lineage
from auricle.report.findings import Findings
from auricle.report.provenance import origin_of
from auricle.report.redaction import Redaction
from auricle.report.table import Table
from auricle.store.watching import checksum


def lineage_table(findings: Findings) -> Table:
    """The data, weights, software and hardware behind each result."""

    @cache
    def read(path: Path) -> Any:
        return read_json(path)

    rows, redaction = [], Redaction(findings.config)
    for each in findings.groups():
        jobs = lineage(result.job for result in each.results)
        notes = [read(job.path / "job.json") for job in jobs if not job.shard]
        shards = [shard for note in notes for shard in note.get("shards", [])]
        origins = [origin_of(job, redaction) for job in jobs if job.stage == "weights"]
        recipe = each.first.recipe_title + each.trained_note
        rows.append(
            {
                "Experiment": each.first.experiment,
                "Dataset": each.title,
                "Model": f"{each.model_title} ({recipe})",
                "Protocol": each.first.protocol,
                "Jobs": _listed(f"{result.job.stage}/…{result.job.key}" for result in each.results),
                "Data": _listed(
                    f"{job.name} {read(job.path / 'summary.json')['fingerprint']}"
                    for job in jobs
                    if job.stage == "clean"
                ),
                "Weights": _listed(map(weights_title, origins)),
                "Your files": _listed(
                    f"{redaction.job_name(job)} {checksum(job.path)}"
                    for job in jobs
                    if job.stage == "watch"
                ),
                "Code": _listed(note.get("code", "") for note in notes + shards),
                "Hardware": _listed(note["hardware"] for note in notes + shards),
                "Last job": max(note["started"] for note in notes)[:10],
                "Hours": f"{sum(note['seconds'] for note in notes + shards) / 3600:.2f}",
            }
        )
    remarks = [
        "Each row counts all the jobs that its figures rest on, shared ones too, but not the "
        "hours of your own steps. run.json has every job's settings, parents and package versions."
    ]
    return Table("provenance", "What produced each result", rows, 11, remarks)


def weights_title(origin: dict[str, Any]) -> str:
    """The source of some weights, with the hub's revision or the first file's checksum."""
    return f"{origin['source']} at {(origin['revision'] or min(origin['sha256'].values()))[:12]}"


def _listed(items: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, items)))
