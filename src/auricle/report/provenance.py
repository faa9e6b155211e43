"""run.json: the resolved config, and what produced each result."""

from datetime import UTC, datetime
from typing import Any

from auricle import __version__
from auricle.config import Plan
from auricle.config.cells import CELL_COLUMNS
from auricle.config.jobs import RUN_FORMAT, STORE, Job
from auricle.files import read_json


def describe_run(plan: Plan) -> dict[str, Any]:
    """Jobs are named by their place in the store."""
    used = [job for job in plan.stage("annotate") if "model" in job.parents]
    return {
        "format_version": RUN_FORMAT,
        "config": plan.config.model_dump(mode="json", by_alias=True),
        "provenance": {
            "auricle": __version__,
            "written": datetime.now(UTC).isoformat(timespec="seconds"),
            "datasets": {
                job.context["dataset"]: read_json(job.path / "summary.json")
                for job in plan.stage("clean")
            },
            "weights": [read_json(job.path / "origin.json") for job in plan.stage("weights")],
            "tools": {job.context["tool_name"]: _place(job.parents_as("model")[0]) for job in used},
            "cells": [
                {column: getattr(cell, column) for column in CELL_COLUMNS}
                | {"job": _place(cell.job)}
                for cell in plan.cells
            ],
            "jobs": {_place(job): read_json(job.path / "job.json") for job in plan.reported},
        },
    }


def _place(job: Job) -> str:
    return job.path.relative_to(STORE).as_posix()
