"""Tables of what became of the images."""

import re

import pandas as pd

from auricle.config.accessory_tools import BoxFilter
from auricle.config.tools import GivenTool
from auricle.data.image_set import rows_of
from auricle.data.ingest import read_dropped
from auricle.files import read_json
from auricle.plan import Plan
from auricle.plan.jobs import Job
from auricle.plan.typed_jobs import FitJob, StepJob, ToolJob
from auricle.report.names import set_title
from auricle.report.redaction import Redaction
from auricle.report.table import Table, with_pseudonyms
from auricle.tools.accessories.annotations import candidates


def datasets_table(plan: Plan) -> Table:
    """Each dataset's counts and warnings after cleaning."""
    rows, notes, redaction = [], [], Redaction(plan.config)
    for job in plan.stage("clean"):
        summary = read_json(job.path / "summary.json")
        title = set_title(plan.config, job.name)
        counts = {
            key.capitalize(): f"{summary[key]:,}"
            for key in ("files", "dropped", "images", "subjects")
        }
        rows.append({"Dataset": title, "Fingerprint": summary["fingerprint"]} | counts)
        notes += [f"{title}: {redaction.text(warning)}" for warning in summary["warnings"]]
    return Table("datasets", "Datasets after cleaning", rows, 2, notes)


def dropped_table(plan: Plan) -> Table:
    """Each file that was left out, with the reason."""
    rows, nameless, redaction = [], [], Redaction(plan.config)
    for job in plan.stage("clean"):
        layout = plan.config.datasets[job.name].layout
        for row in rows_of(read_dropped(job.path)):
            if row["id"]:
                file, shown = row["id"], redaction.image(job.name, row["id"])
            else:
                file, shown = (
                    _nameless(row["path"], layout),
                    redaction.pseudonyms.of("file", row["path"]),
                )
            rows.append({"Dataset": job.name, "File": file, "Reason": row["reason"]})
            nameless.append({"File": shown, "Reason": redaction.reason(job.name, row["reason"])})
    return with_pseudonyms(Table("dropped", "Files left out", rows, 3), nameless)


def _nameless(path: str, layout: str) -> str:
    """EarVN1.0's folders carry people's names after their numbers."""
    return re.sub(r"(^|/)(\d{3})[^/]*(?=/)", r"\1\2", path) if layout == "earvn" else path


def stages_table(plan: Plan) -> Table:
    """How many images had each outcome under each tool and step."""
    rows = []
    for job in plan.stage("join"):
        manifest = pd.read_parquet(job.path / "manifest.parquet")
        outcomes = _outcomes(job, manifest)
        counted = ", ".join(f"{n:,} {outcome}" for outcome, n in outcomes.value_counts().items())
        rows.append(
            {"Stage": stage_title(plan, job), "Outcome": counted, "Pictures": f"{len(manifest):,}"}
        )
    notes = ["An image whose status is not ok passes through a step as it was."]
    for fit in plan.of_type(FitJob):
        if fit.tool.samples_note:
            samples = fit.tool.samples_note.format(**read_json(fit.path / "lessons.json"))
            notes.append(f"The tool {fit.tool_name} learned from {samples}.")
    return Table("stages", "Tools and steps", rows, 2, notes)


def _outcomes(job: Job, manifest: pd.DataFrame) -> pd.Series:
    if not isinstance(job, ToolJob):
        return manifest["step_restoration" if "step_restoration" in manifest else "step_status"]
    if isinstance(tool := job.tool, BoxFilter):
        boxed = [
            (candidates(attributes, tool)[:, 4] >= 0.5).any() for attributes in rows_of(manifest)
        ]
        return pd.Series(boxed).map({True: "found", False: "nothing_found"})
    return (
        manifest["source"] + " " + manifest["side"] if "source" in manifest else manifest["status"]
    )


def passed_through_table(plan: Plan) -> Table:
    """Each image that a step left as it was, with the reason."""
    rows, nameless, redaction = [], [], Redaction(plan.config)
    for job in plan.stage("join"):
        if isinstance(job, StepJob):
            manifest, title = pd.read_parquet(job.path / "manifest.parquet"), stage_title(plan, job)
            for row in rows_of(manifest[manifest["step_status"] != "ok"]):
                rows.append({"Stage": title, "Picture": row["id"], "Status": row["step_status"]})
                nameless.append({"Picture": redaction.image(job.dataset, row["id"])})
    table = Table("passed_through", "Images that a step left as they were", rows, 3)
    return with_pseudonyms(table, nameless)


def stage_title(plan: Plan, job: Job) -> str:
    """What a joined annotation or condition is, and of which images."""
    assert isinstance(job, StepJob | ToolJob)
    source = job.source
    images = set_title(plan.config, source.reference or source.dataset, source.condition)
    images = f"a sample of {images}" if source.reference else images
    if isinstance(job, StepJob):
        annotations = job.parents_as("shards")[0].parents_as("annotations")
        is_true = any(each.stage == "carry" for each in annotations)
        return f"Condition {job.condition} of {images}" + (", by true masks" if is_true else "")
    tool = job.tool
    labelled = "" if isinstance(tool, GivenTool) or tool.finds == "sides" else ", model-labelled"
    labelled += f", from a score of {tool.threshold:g}" if isinstance(tool, BoxFilter) else ""
    return f"{tool.finds.capitalize()} ({tool.kind}{labelled}) of {images}"
