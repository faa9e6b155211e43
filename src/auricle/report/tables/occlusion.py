"""Tables of how often accessories were restored, and of how well where the truth is known."""

import pandas as pd

from auricle.config.conditions import Restore
from auricle.config.experiments import OCCLUDED
from auricle.data.image_set import rows_of
from auricle.plan import Plan
from auricle.plan.typed_jobs import StepJob
from auricle.report.names import set_title, step_title
from auricle.report.table import NOT_MEASURABLE, Table
from auricle.report.tables.data import stage_title
from auricle.steps.restoring import CHANGED
from auricle.studies.scores import read_metrics


def occlusion_table(plan: Plan, frame: pd.DataFrame) -> Table:
    """The occlusion benchmark's results, from the rows of occlusion.csv."""
    rows = []
    for found in rows_of(frame):
        step = plan.config.conditions.get(found["condition"])
        dataset, model = set_title(plan.config, found["dataset"]), plan.config.title(found["model"])
        row = {
            "Experiment": found["experiment"],
            "Dataset": f"{dataset} ({found['pictures']:,} images)",
            "Model": f"{model} ({found['recipe']}, {found['train_condition']})",
            "Pictures": found["condition"]
            + (f" by {step_title(step)}" if isinstance(step, Restore) else ""),
            "Masks": found["masks"],
            "Error": "" if pd.isna(found["error"]) else f"{found['error']:.1f}",
            "AUC": _or_none("{:.4f}", found["auc"]),
        }
        if found["condition"] != OCCLUDED:
            row["Gain"] = _or_none("{:+.4f}", found["gain"])
            row["Interval"] = _or_none("{:.4f} to {:.4f}", found["gain_low"], found["gain_high"])
            row["Won back"] = _or_none("{:.0%}", found["won_back"])
        rows.append(row)
    notes = [
        "The error is the mean absolute one inside the true mask, in levels of 255. The gain is "
        "over the occluded images, with a paired 95% interval. Won back is its share of what the "
        "occlusion cost, and not measurable if that was nothing."
    ]
    return Table("occlusion", "The occlusion benchmark", rows, 5, notes)


def masks_table(plan: Plan) -> Table:
    """How well each tool's accessory masks match the true ones."""
    rows = []
    for job in plan.stage("grade"):
        for masks in job.parents_as("masks"):
            grades = read_metrics(job.path)
            rows.append(
                {
                    "Masks": stage_title(plan, masks),
                    "With an accessory": f"{grades['adorned']:,}",
                    "Found": _or_none("{:.1%}", grades["found"]),
                    "Mean IoU": _or_none("{:.3f}", grades["iou"]),
                    "Bare": f"{grades['bare']:,}",
                    "Marked wrongly": _or_none("{:.1%}", grades["bare_marked"]),
                }
            )
    notes = ["An accessory is found if the mask touches it. One that is missed has an IoU of 0."]
    return Table("accessory_masks", "Accessory masks against the truth", rows, 1, notes)


def restored_table(plan: Plan) -> Table:
    """How many images each restoring step changed, and why it left the others."""
    rows = []
    for job in plan.of_type(StepJob, "join"):
        if isinstance(step := job.step, Restore):
            manifest = pd.read_parquet(job.path / "manifest.parquet")
            outcomes = manifest["step_restoration"]
            left = outcomes[~outcomes.isin(CHANGED)].value_counts()
            shares = manifest["step_accessory_fraction"][outcomes.isin(CHANGED)]
            rows.append(
                {
                    "Stage": stage_title(plan, job),
                    "Inpainter": step_title(step),
                    "Left alone": ", ".join(f"{count:,} {why}" for why, count in left.items()),
                    "Restored": f"{len(shares):,} of {len(manifest):,}",
                    "Share": f"{len(shares) / len(manifest):.1%}",
                    "Median area": _or_none("{:.1%}", shares.median() if len(shares) else None),
                }
            )
    return Table("restored", "How often images were restored", rows, 3)


def _or_none(form: str, *values: float | None) -> str:
    return NOT_MEASURABLE if any(map(pd.isna, values)) else form.format(*values)
