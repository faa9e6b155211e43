"""Tables of what became of the pictures."""

import re

import pandas as pd

from auricle.config import Plan
from auricle.config.accessory_tools import BoxFilter
from auricle.config.jobs import Job
from auricle.config.schema import GivenTool
from auricle.data.image_set import rows_of
from auricle.deocclusion.findings import candidates
from auricle.files import read_json
from auricle.report.names import set_title
from auricle.report.table import Table

_EAR_LESSONS = "{kept} of its teacher's {offered} masks: the plausible and confident ones"
_ACCESSORY_LESSONS = (
    "{composites} composites, and from other tools' findings in {offered} pictures: "
    "{adorned} with an accessory and {bare} bare"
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
    notes = ["A picture whose status is not ok passes through a step as it was."]
    for job in plan.stage("fit", "fit_detector", "fit_masker"):
        if job.parents_as("labels"):
            wording = _EAR_LESSONS if job.stage == "fit" else _ACCESSORY_LESSONS
            lessons = wording.format(**read_json(job.path / "lessons.json"))
            notes.append(f"The tool {job.context['tool_name']} learned from {lessons}.")
    return Table("stages", "Tools and steps", rows, 2, notes)


def _outcomes(job: Job, manifest: pd.DataFrame) -> pd.Series:
    if "step" in job.context:
        return manifest["step_restoration" if "step_restoration" in manifest else "step_status"]
    if isinstance(tool := job.context["tool"], BoxFilter):
        boxed = [(candidates(facts, tool)[:, 4] >= 0.5).any() for facts in rows_of(manifest)]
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
    return Table("passed_through", "Pictures that a step left as they were", rows, 3)


def stage_title(plan: Plan, job: Job) -> str:
    """What a joined annotation or condition is, and of which pictures."""
    source = job.context["of"].context
    pictures = set_title(
        plan.config, source.get("reference", source["dataset"]), source["condition"]
    )
    pictures = f"a sample of {pictures}" if "reference" in source else pictures
    if "step" in job.context:
        findings = job.parents_as("shards")[0].parents_as("annotations")
        is_true = any(each.stage == "carry" for each in findings)
        return f"Condition {job.context['condition']} of {pictures}" + is_true * ", by true masks"
    tool = job.context["tool"]
    labelled = "" if isinstance(tool, GivenTool) or tool.finds == "sides" else ", model-labelled"
    labelled += f", from a score of {tool.threshold:g}" if isinstance(tool, BoxFilter) else ""
    return f"{tool.finds.capitalize()} ({tool.kind}{labelled}) of {pictures}"
