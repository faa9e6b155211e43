"""Tables of what became of the images."""

import re

import pandas as pd

from auricle.config.accessory_tools import BoxFilter
from auricle.config.schema import GivenTool
from auricle.data.image_set import rows_of
from auricle.files import read_json
from auricle.plan import Plan
from auricle.plan.jobs import Job
from auricle.report.names import set_title
from auricle.report.tables.table import Table
from auricle.tools.accessories.annotations import candidates

_EAR_SAMPLES = "{kept} of its teacher's {offered} masks: the plausible and confident ones"
_ACCESSORY_SAMPLES = (
    "{composites} composites, and from other tools' annotations in {offered} images: "
    "{adorned} with an accessory and {bare} unoccluded"
)


def datasets_table(plan: Plan) -> Table:
    rows, notes = [], []
    for job in plan.stage("clean"):
        summary = read_json(job.path / "summary.json")
        title = set_title(plan.config, job.context["dataset"])
        counts = {
            key.capitalize(): f"{summary[key]:,}"
            for key in ("files", "dropped", "images", "subjects")
        }
        rows.append({"Dataset": title, "Fingerprint": summary["fingerprint"]} | counts)
        notes += [f"{title}: {warning}" for warning in summary["warnings"]]
    return Table("datasets", "Datasets after cleaning", rows, 2, notes)


def dropped_table(plan: Plan) -> Table:
    rows = [
        {
            "Dataset": job.context["dataset"],
            "File": row["id"] or _nameless(row["path"], plan.config.datasets[job.name].layout),
            "Reason": row["reason"],
        }
        for job in plan.stage("clean")
        for row in rows_of(pd.read_csv(job.path / "dropped.csv", dtype=str, keep_default_na=False))
    ]
    return Table("dropped", "Files left out", rows, 3)


def _nameless(path: str, layout: str) -> str:
    """EarVN1.0's folders carry people's names after their numbers."""
    return re.sub(r"(^|/)(\d{3})[^/]*(?=/)", r"\1\2", path) if layout == "earvn" else path


def stages_table(plan: Plan) -> Table:
    rows = []
    for job in plan.stage("join"):
        manifest = pd.read_parquet(job.path / "manifest.parquet")
        outcomes = _outcomes(job, manifest)
        counted = ", ".join(f"{n:,} {outcome}" for outcome, n in outcomes.value_counts().items())
        rows.append(
            {"Stage": stage_title(plan, job), "Outcome": counted, "Pictures": f"{len(manifest):,}"}
        )
    notes = ["An image whose status is not ok passes through a step as it was."]
    for job in plan.stage("fit", "fit_detector", "fit_masker"):
        if job.parents_as("labels"):
            wording = _EAR_SAMPLES if job.stage == "fit" else _ACCESSORY_SAMPLES
            training_samples = wording.format(**read_json(job.path / "lessons.json"))
            notes.append(f"The tool {job.context['tool_name']} learned from {training_samples}.")
    return Table("stages", "Tools and steps", rows, 2, notes)


def _outcomes(job: Job, manifest: pd.DataFrame) -> pd.Series:
    if "step" in job.context:
        return manifest["step_restoration" if "step_restoration" in manifest else "step_status"]
    if isinstance(tool := job.context["tool"], BoxFilter):
        boxed = [
            (candidates(attributes, tool)[:, 4] >= 0.5).any() for attributes in rows_of(manifest)
        ]
        return pd.Series(boxed).map({True: "found", False: "nothing_found"})
    return (
        manifest["source"] + " " + manifest["side"] if "source" in manifest else manifest["status"]
    )


def passed_through_table(plan: Plan) -> Table:
    rows = []
    for job in plan.stage("join"):
        if "step" in job.context:
            manifest, title = pd.read_parquet(job.path / "manifest.parquet"), stage_title(plan, job)
            for row in rows_of(manifest[manifest["step_status"] != "ok"]):
                rows.append({"Stage": title, "Picture": row["id"], "Status": row["step_status"]})
    return Table("passed_through", "Images that a step left as they were", rows, 3)


def stage_title(plan: Plan, job: Job) -> str:
    """What a joined annotation or condition is, and of which images."""
    source = job.context["of"].context
    images = set_title(plan.config, source.get("reference", source["dataset"]), source["condition"])
    images = f"a sample of {images}" if "reference" in source else images
    if "step" in job.context:
        annotations = job.parents_as("shards")[0].parents_as("annotations")
        is_true = any(each.stage == "carry" for each in annotations)
        return f"Condition {job.context['condition']} of {images}" + is_true * ", by true masks"
    tool = job.context["tool"]
    labelled = "" if isinstance(tool, GivenTool) or tool.finds == "sides" else ", model-labelled"
    labelled += f", from a score of {tool.threshold:g}" if isinstance(tool, BoxFilter) else ""
    return f"{tool.finds.capitalize()} ({tool.kind}{labelled}) of {images}"
