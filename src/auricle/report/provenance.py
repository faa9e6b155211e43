"""run.json: the resolved config, and what produced each result."""

from datetime import UTC, datetime
from typing import Any

from auricle import __version__
from auricle.config import Config
from auricle.files import read_json
from auricle.plan import Plan
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import RUN_FORMAT, Job
from auricle.report.redaction import Redaction
from auricle.store.records import NOTES
from auricle.store.run_configs import keep_config
from auricle.store.watching import checksum


def describe_config(config: Config) -> dict[str, Any]:
    """The config with pseudonyms, and the name under which the store now keeps the true one."""
    return keep_config(config) | {"config": Redaction(config).config()}


def describe_run(plan: Plan) -> dict[str, Any]:
    """The contents of run.json. Jobs are named by their place in the store."""
    jobs, redaction = ImageJobs(plan.config), Redaction(plan.config)
    models = {name: jobs.tool_model(name) for name in plan.config.all_tools}
    inpainters = {name: jobs.step_model(name) for name in plan.config.conditions}
    renamed = {
        job.key: f"{name}-{job.key}"
        for job in plan.stage("watch", "weights")
        if (name := redaction.job_name(job)) != job.name
    }

    def place(job: Job) -> str:
        return f"{job.stage}/{renamed.get(job.key, job.id)}"

    def places(named: dict[str, Job | None]) -> dict[str, str]:
        return {name: place(job) for name, job in named.items() if job and job.path in plan.jobs}

    def notes(stored: dict[str, Any], job: Job) -> dict[str, Any]:
        parents = {
            role: [renamed.get(name.rpartition("-")[2], name) for name in names]
            for role, names in stored["parents"].items()
        }
        shards = [notes(shard, job.parents_as("shards")[0]) for shard in stored.get("shards", [])]
        settings = redaction.settings(job.settings)
        return stored | {"settings": settings, "parents": parents, "shards": shards}

    def summary(cleaned: Job) -> dict[str, Any]:
        stored: dict[str, Any] = read_json(cleaned.path / "summary.json")
        return stored | {"warnings": list(map(redaction.text, stored["warnings"]))}

    return {
        "format_version": RUN_FORMAT,
        **describe_config(plan.config),
        "provenance": {
            "auricle": __version__,
            "written": datetime.now(UTC).isoformat(timespec="seconds"),
            "datasets": {job.name: summary(job) for job in plan.stage("clean")},
            "weights": [origin_of(job, redaction) for job in plan.stage("weights")],
            "files": {place(job): checksum(job.path) for job in plan.stage("watch")},
            "tools": places(models),
            "inpainters": places(inpainters),
            "models": _models(plan),
            "cells": [result.key | {"job": result.job.place} for result in plan.results],
            "jobs": {place(job): notes(read_json(job.path / NOTES), job) for job in plan.reported},
        },
    }


def origin_of(weights: Job, redaction: Redaction) -> dict[str, Any]:
    """Where some weights came from, and the checksums of their files."""
    origin: dict[str, Any] = read_json(weights.path / "origin.json")
    if not weights.parents:  # only local ones have any
        return origin
    files = origin["sha256"].items()
    checksums = {redaction.pseudonyms.of("file", name): sha256 for name, sha256 in files}
    return origin | redaction.settings(weights.settings) | {"sha256": checksums}


def _models(plan: Plan) -> dict[str, dict[str, Any]]:
    """What `auricle export` offers: each model that can embed, in each condition of its tests."""
    models: dict[str, dict[str, Any]] = {}
    for result in sorted(plan.results, key=lambda result: result.protocol == "ear"):
        if not result.networks:
            continue
        is_ranked = result.study == "identification"
        tested = [f"on-{result.condition}"] if result.condition != result.train_condition else []
        parts = [result.experiment, *[result.dataset] * is_ranked, result.model, result.recipe]
        parts += [f"{name}={value}" for name, value in result.settings.items()]
        name = "/".join([*parts, result.train_condition, *tested, f"seed{result.seed}"])
        entry = {
            key: getattr(result, key)
            for key in ("train_dataset", "dataset", "condition", "protocol")
        }
        calibration = next((job.place for job in result.job.parents_as("calibration")), None)
        networks = [each._asdict() | {"job": each.job.place} for each in result.networks]
        places = {"networks": networks, "scored": result.job.place, "calibration": calibration}
        places["rescored"] = result.rescoring.place if result.rescoring else None
        models.setdefault(name, entry | places | {"diverged": result.diverged})
    return models
