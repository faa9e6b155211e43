"""run.json: the resolved config, and what produced each result."""

from datetime import UTC, datetime
from typing import Any

from auricle import __version__
from auricle.data.watching import checksum
from auricle.files import read_json
from auricle.plan import Plan
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import RUN_FORMAT, Job


def describe_run(plan: Plan) -> dict[str, Any]:
    """The contents of run.json. Jobs are named by their place in the store."""
    jobs = ImageJobs(plan.config)
    models = {name: jobs.tool_model(name) for name in plan.config.all_tools}
    inpainters = {name: jobs.step_model(name) for name in plan.config.conditions}

    def places(named: dict[str, Job | None]) -> dict[str, str]:
        return {name: job.place for name, job in named.items() if job and job.path in plan.jobs}

    return {
        "format_version": RUN_FORMAT,
        "config": plan.config.model_dump(mode="json", by_alias=True),
        "provenance": {
            "auricle": __version__,
            "written": datetime.now(UTC).isoformat(timespec="seconds"),
            "datasets": {
                job.name: read_json(job.path / "summary.json") for job in plan.stage("clean")
            },
            "weights": [read_json(job.path / "origin.json") for job in plan.stage("weights")],
            "files": {job.place: checksum(job.path) for job in plan.stage("watch")},
            "tools": places(models),
            "inpainters": places(inpainters),
            "models": _models(plan),
            "cells": [cell.key | {"job": cell.job.place} for cell in plan.cells],
            "jobs": {job.place: read_json(job.path / "job.json") for job in plan.reported},
        },
    }


def _models(plan: Plan) -> dict[str, dict[str, Any]]:
    """What `auricle export` offers: each model that can embed, in each condition of its tests."""
    models: dict[str, dict[str, Any]] = {}
    for cell in sorted(plan.cells, key=lambda cell: cell.protocol == "ear"):
        if not cell.networks:
            continue
        is_ranked = cell.study == "identification"
        tested = [f"on-{cell.condition}"] if cell.condition != cell.train_condition else []
        parts = [cell.experiment, *[cell.dataset] * is_ranked, cell.model, cell.recipe]
        parts += [f"{name}={value}" for name, value in cell.settings.items()]
        name = "/".join([*parts, cell.train_condition, *tested, f"seed{cell.seed}"])
        entry = {
            key: getattr(cell, key) for key in ("train_dataset", "dataset", "condition", "protocol")
        }
        calibration = next((job.place for job in cell.job.parents_as("calibration")), None)
        networks = [each._asdict() | {"job": each.job.place} for each in cell.networks]
        places = {"networks": networks, "scored": cell.job.place, "calibration": calibration}
        places["rescored"] = cell.rescoring.place if cell.rescoring else None
        models.setdefault(name, entry | places | {"diverged": cell.diverged})
    return models
