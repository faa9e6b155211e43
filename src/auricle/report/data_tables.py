"""Tables of what became of the pictures."""

import pandas as pd

from auricle.config import Plan
from auricle.config.jobs import Job
from auricle.data.image_set import rows_of
from auricle.files import read_json
from auricle.report.names import set_title
from auricle.report.table import Table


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
        # Ids rather than paths, since EarVN1.0's folders carry people's names.
        {
            "Dataset": job.context["dataset"],
            "File": row["id"] or row["path"],
            "Reason": row["reason"],
        }
        for job in plan.stage("clean")
        for row in rows_of(pd.read_csv(job.path / "dropped.csv", dtype=str, keep_default_na=False))
    ]
    return Table("dropped", "Files left out", rows, 3)


def stages_table(plan: Plan) -> Table:
    rows = []
    for job in plan.stage("join"):
        manifest = pd.read_parquet(job.path / "manifest.parquet")
        outcomes = manifest["step_status" if "step" in job.context else "status"]
        if "tool" in job.context and "source" in manifest:
            outcomes = manifest["source"] + " " + manifest["side"]
        counted = ", ".join(f"{n:,} {outcome}" for outcome, n in outcomes.value_counts().items())
        rows.append(
            {"Stage": stage_title(plan, job), "Outcome": counted, "Pictures": f"{len(manifest):,}"}
        )
    notes = ["A picture whose status is not ok passes through a step as it was."]
    for job in plan.stage("fit"):
        if job.parents_as("labels"):
            lessons = read_json(job.path / "lessons.json")
            notes.append(
                f"The tool {job.context['tool_name']} learned from {lessons['kept']} of its "
                f"teacher's {lessons['offered']} masks: the plausible and confident ones."
            )
    return Table("stages", "Tools and steps", rows, 2, notes)


def passed_through_table(plan: Plan) -> Table:
    rows = []
    for job in plan.stage("join"):
        if "step" in job.context:
            manifest, title = pd.read_parquet(job.path / "manifest.parquet"), stage_title(plan, job)
            for row in rows_of(manifest[manifest["step_status"] != "ok"]):
                rows.append({"Stage": title, "Picture": row["id"], "Status": row["step_status"]})
    return Table("passed_through", "Pictures that a step left as they were", rows, 3)


def source_of(job: Job) -> Job:
    """The image set that a joined annotation or condition was made from."""
    (images,) = job.parents_as("shards")[0].parents_as("images")
    return images


def stage_title(plan: Plan, job: Job) -> str:
    source = source_of(job).context
    pictures = set_title(
        plan.config, source.get("reference", source["dataset"]), source.get("condition", "raw")
    )
    if "step" in job.context:
        return f"Condition {job.context['condition']} of {pictures}"
    tool = job.context["tool"]
    labelled = "" if tool.kind.startswith("given") or tool.finds == "sides" else ", model-labelled"
    sample = "a sample of " if "reference" in source else ""
    return f"{tool.finds.capitalize()} ({tool.kind}{labelled}) of {sample}{pictures}"
