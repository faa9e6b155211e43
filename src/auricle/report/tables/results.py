"""Tables of what ran, whichever paper it belongs to."""

from collections.abc import Sequence

import pandas as pd

from auricle.config import Config
from auricle.config.experiments import EnsembleMember
from auricle.config.metrics import (
    HEADLINES,
    IDENTIFICATION_METRICS,
    METRICS,
    VERIFICATION_METRICS,
    Metric,
    metric_named,
)
from auricle.config.recipes import Recipe
from auricle.data.image_set import Row, rows_of
from auricle.metrics.roc import FAR_ONE_IN
from auricle.report.comparisons import BASELINE, side_title
from auricle.report.names import set_title, trained_note
from auricle.report.papers.ensembles import best_published_rank1
from auricle.report.seed_groups import GROUP_COLUMNS, SeedGroup, grouped
from auricle.report.table import NOT_MEASURABLE, Table

_SPREAD = "± is the standard deviation over seeds. Intervals are 95%, over subjects and seeds."
_BREAKDOWN_METRICS = {name: METRICS[name] for name in ("rank1", "auc", "eer")}
_BREAKDOWN_METRICS["eer_gini"] = Metric("Gini of EERs")


def identification_table(seed_groups: list[SeedGroup]) -> Table:
    """Rank-1, rank-5 and the CMC area of each identification result, in per cent."""
    rows = []
    for each in seed_groups:
        row = row_labels(each) | each.columns_with_interval(*IDENTIFICATION_METRICS)
        if (best := best_published_rank1(each)) is not None:
            row["The paper's best rank-1 (%)"] = f"{best:.2f}"
        rows.append(row)
    return _table("identification", "Identification", rows, [_SPREAD])


def verification_table(seed_groups: list[SeedGroup]) -> Table:
    """The metrics of each verification result, as means over seeds."""
    rows = [
        row_labels(each)
        | each.columns_with_interval(*VERIFICATION_METRICS)
        | each.columns("gallery_rank1_mean")
        for each in seed_groups
    ]
    notes = [_SPREAD, "Rank-1 is the mean of 20 galleries, which hold one image of each identity."]
    if any(each.first.folds for each in seed_groups):
        notes.append("A cross-validation's figures are means over its folds.")
    notes += dict.fromkeys(_ensemble(each) for each in seed_groups if len(each.first.members) > 1)
    if any(
        s.first.protocol == "ear" and any(each.refine for each in s.recipes) for s in seed_groups
    ):
        notes.append(
            "Refining brings a person's two ears together, and `ear` counts that as wrong."
        )
    return _table("verification", "Verification, over all pairs", rows, notes)


def other_studies_tables(seed_groups: list[SeedGroup]) -> list[Table]:
    """A table of all metrics for each study that has no table of its own."""
    others = [s for s in seed_groups if s.first.study not in ("identification", "verification")]
    return [
        _table(
            study := groups[0].first.study,
            study.capitalize(),
            [
                row_labels(each) | {name: each.text(name) for name in each.metric_names}
                for each in groups
            ],
        )
        for groups in grouped(others, "study")
    ]


def calibration_table(seed_groups: list[SeedGroup]) -> Table:
    """The rates that thresholds from the validation subjects reach on the test subjects."""
    points = {"eer": "the EER"} | {
        f"far_{_far(name)}": f"{100 / n:g}% FMR" for name, n in FAR_ONE_IN.items()
    }
    rates = {"far": metric_named("fmr"), "tar": metric_named("fnmr")._replace(complement=True)}
    rows = [
        row_labels(each)
        | {
            f"{form.title} at {heading} (%)": each.text(f"calibrated_{rate}_at_{point}", form)
            for point, heading in points.items()
            for rate, form in rates.items()
        }
        for each in seed_groups
        if each.mean("calibrated_far_at_eer") is not None
    ]
    title = "What thresholds set on the validation subjects reach on the test subjects"
    return _table("calibration", title, rows)


def comparisons_table(config: Config, comparisons: pd.DataFrame) -> Table:
    """The differences in rank-1 and AUC that `compare` asks for, with their intervals."""
    rows, swept = [], _swept_in(comparisons)
    shown = comparisons["metric"].isin(HEADLINES) & (comparisons["factor"] != BASELINE)
    for found in rows_of(comparisons[shown]):
        first, second = (side_title(config, found[side]) for side in ("first", "second"))
        shared = [found[c] for c in ("model", "recipe", "protocol") if found[c]]
        shared += [f"{name}={found[name]}" for name in swept if found[name]]
        row = {
            "Experiment": found["experiment"],
            "Dataset": set_title(config, found["dataset"], found["condition"] or "raw"),
            "Difference of": f"{first} − {second}",
            "With": ", ".join(map(config.title, shared)) + trained_note(found),
            "Metric": METRICS[found["metric"]].heading,
        }
        rows.append(row | difference_columns(found))
    notes = [
        "Intervals are 95%, paired over subjects and seeds. Holm's correction runs over each "
        "experiment's rows."
    ]
    return Table("comparisons", "Comparisons", rows, 5, notes)


def breakdowns_table(config: Config, breakdowns: pd.DataFrame) -> Table:
    """The metrics of each group of images that `breakdowns` asks for, as means over seeds."""
    rows, swept = [], _swept_in(breakdowns)
    for _, group in breakdowns.groupby([*GROUP_COLUMNS, *swept, "attribute", "group"], sort=False):
        first, means = rows_of(group)[0], group.groupby("metric")["value"].mean().dropna()
        row = {
            "Experiment": first["experiment"],
            "Dataset": set_title(config, first["dataset"], first["condition"]),
            "Model": f"{config.title(first['model'])} ({first['recipe']}{trained_note(first)})",
            **{name: first[name] for name in swept},
            "Protocol": first["protocol"],
            "Group": f"{first['attribute']}: {first['group']}",
            "Pictures": f"{group['pictures'].mean():,.0f}",
        }
        measured = _BREAKDOWN_METRICS.items()
        rows.append(
            row | {form.heading: form.text(means[key]) for key, form in measured if key in means}
        )
    notes = [
        "Means over seeds. In verification both images of a pair are of the group, and a group "
        "without genuine or impostor pairs has no figures."
    ]
    return Table("breakdowns", "Results by group", rows, label_count(swept), notes)


def difference_columns(found: Row) -> dict[str, str]:
    """The cells for a row of comparisons.csv. There is no difference if a side has no figure."""
    form = METRICS[found["metric"]]
    if pd.isna(found["difference"]):
        return {"Difference": NOT_MEASURABLE, "Interval": NOT_MEASURABLE}
    cells = {"Difference": form.difference_text(found["difference"]), "Interval": NOT_MEASURABLE}
    if pd.notna(found["p_value"]):
        cells["Interval"] = form.range_text(found["low"], found["high"])
        cells |= {"p": f"{found['p_value']:.2g}", "p, corrected": f"{found['p_corrected']:.2g}"}
    return cells


def label_count(swept: Sequence[str]) -> int:
    """How many of `row_labels` are words rather than numbers."""
    return 5 + len(swept)


def _swept_in(frame: pd.DataFrame) -> list[str]:
    """The columns of a long table that are swept settings."""
    return [column for column in frame.columns if column.partition(".")[0] in Recipe.model_fields]


def _table(name: str, title: str, rows: list[dict[str, str]], notes: Sequence[str] = ()) -> Table:
    """A table whose rows start with `row_labels`."""
    return Table(name, title, rows, list(rows[0]).index("Seeds") if rows else 0, list(notes))


def row_labels(seed_group: SeedGroup) -> dict[str, str]:
    """The first columns of a row of results."""
    result = seed_group.first
    return {
        "Experiment": seed_group.config.title(result.experiment),
        "Dataset": seed_group.title,
        "Model": seed_group.model_title,
        "Recipe": seed_group.config.title(result.recipe) + seed_group.trained_note,
        **{name: seed_group.key[name] for name in seed_group.swept},
        "Protocol": result.protocol,
        "Seeds": str(len(seed_group.results)),
    }


def _ensemble(seed_group: SeedGroup) -> str:
    result, config = seed_group.first, seed_group.config

    def title(member: EnsembleMember) -> str:
        weight = f"weight {member.weight:g}" if member.weight != 1 else None
        details = filter(None, [member.recipe, member.condition, weight])
        return f"{config.title(member.model)} ({', '.join(details)})"

    listed = ", ".join(
        title(member) for member in result.members if isinstance(member, EnsembleMember)
    )
    return f"{seed_group.model_title} is the mean cosine of {listed}."


def _far(metric: str) -> str:
    return metric.removeprefix("tar_at_far_")
