"""One short table for each experiment, narrow enough for a column of a paper."""

from dataclasses import replace

from auricle.plan import Plan
from auricle.report.names import file_name, set_title
from auricle.report.seed_groups import SeedGroup, grouped, seed_groups_of
from auricle.report.tables.table import NOT_MEASURABLE, Table

_FNMR = "FNMR at 1% FMR (%)"


def experiment_tables(plan: Plan) -> list[Table]:
    """The labels that all of an experiment's rows share go into its caption."""
    tables, names = [], set[str]()
    for groups in grouped(seed_groups_of(plan), "experiment"):
        if (table := _table(groups)).name.lower() in names:  # such as a.b and a+b
            table = replace(table, name=f"{table.name}-{len(names)}")
        names.add(table.name.lower())
        tables.append(table)
    return tables


def _table(groups: list[SeedGroup]) -> Table:
    first, config = groups[0].first, groups[0].config
    groups = [each for rivals in grouped(groups, "dataset", "protocol") for each in rivals]
    labels = list(map(_labels, groups))
    varied = [c for c in labels[0] if c == "Model" or len({each[c] for each in labels}) > 1]
    if all(each["Trained in"] == each["Images"] for each in labels) and "Trained in" in varied:
        varied.remove("Trained in")
    rows = [
        {column: label[column] for column in varied} | _figures(each)
        for each, label in zip(groups, labels, strict=True)
    ]
    unmeasured = {c for c in rows[0] if all(row[c] == NOT_MEASURABLE for row in rows)}
    rows = [{c: text for c, text in row.items() if c not in unmeasured} for row in rows]
    shared = {column: text for column, text in labels[0].items() if column not in varied}
    title = config.title(first.experiment)
    title = title.capitalize() if title == first.study else f"{title}: {first.study}"
    title += f" on {shared.pop('Dataset')}" if "Dataset" in shared else ""
    if shared.get("Trained in") == labels[0]["Images"]:
        del shared["Trained in"]
    notes = [f"{column}: {text}." for column, text in shared.items() if text]
    seeds = max(len(each.cells) for each in groups)
    notes += [f"± is the standard deviation over {seeds} seeds."] * (seeds > 1)
    if "95% interval" in rows[0]:
        metric = groups[0].headline.title.removesuffix(" (%)")
        notes.append(f"The interval is that of the {metric}, over subjects and seeds.")
    best = {groups[0].headline.title: max, "Rank-5 (%)": max, "EER (%)": min, _FNMR: min}
    return Table(
        file_name("results", first.experiment),
        title,
        rows,
        len(varied),
        [" ".join(notes)],
        best=best,
        rivals_share=("Dataset", "Protocol"),
    )


def _labels(each: SeedGroup) -> dict[str, str]:
    cell, config = each.first, each.config
    return {
        "Dataset": set_title(config, cell.dataset),
        "Protocol": cell.protocol,
        "Model": config.title(cell.model),
        "Recipe": config.title(cell.recipe),
        **{name: each.key[name] for name in each.swept},
        "Images": config.title(cell.condition),
        "Trained in": config.title(cell.train_condition),
    }


def _figures(each: SeedGroup) -> dict[str, str]:
    metric, title, scale, digits = each.headline
    digits = min(digits, 3 if scale == 1 else 1)
    figures = {title: each.text(metric, scale, digits)}
    figures["95% interval"] = each.interval_text(metric, scale, digits)
    if each.first.study == "identification":
        figures["Rank-5 (%)"] = each.text("rank5", 100, 1)
    if each.first.study == "verification":
        figures["EER (%)"] = each.text("eer", 100, 1)
        figures[_FNMR] = each.text("tar_at_far_1e-2", 100, 1, complement=True)
    return figures
