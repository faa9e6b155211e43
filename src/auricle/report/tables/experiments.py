"""One short table for each experiment, narrow enough for a column of a paper."""

from dataclasses import replace

from auricle.config.metrics import Metric, metric_named
from auricle.report.findings import Findings
from auricle.report.names import file_name, set_title
from auricle.report.seed_groups import SeedGroup, grouped
from auricle.report.table import NOT_MEASURABLE, Table

_FURTHER = {
    "identification": {"rank5": "Rank-5"},
    "verification": {"eer": "EER", "tar_at_far_1e-2": "FNMR at 1% FMR"},
}


def experiment_tables(findings: Findings) -> list[Table]:
    """The labels that all of an experiment's rows share go into its caption."""
    tables, names = [], set[str]()
    for groups in grouped(findings.groups(), "experiment"):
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
    seeds = max(len(each.results) for each in groups)
    if seeds > 1:
        notes.append(f"± is the standard deviation over {seeds} seeds.")
    if "95% interval" in rows[0]:
        metric = metric_named(groups[0].headline).title
        notes.append(f"The interval is that of the {metric}, over subjects and seeds.")
    best = {form.heading: form.best for form in _shown(groups[0]).values()}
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
    result, config = each.first, each.config
    return {
        "Dataset": set_title(config, result.dataset),
        "Protocol": result.protocol,
        "Model": config.title(result.model),
        "Recipe": config.title(result.recipe),
        **{name: each.key[name] for name in each.swept},
        "Images": config.title(result.condition),
        "Trained in": config.title(result.train_condition),
    }


def _figures(group: SeedGroup) -> dict[str, str]:
    (headline, form), *others = _shown(group).items()
    figures = {form.heading: group.text(headline, form)}
    figures["95% interval"] = group.interval_text(headline, form)
    return figures | {form.heading: group.text(name, form) for name, form in others}


def _shown(group: SeedGroup) -> dict[str, Metric]:
    """Its metrics, with few enough digits for a column of a paper."""
    headline = metric_named(group.headline)
    shown = {group.headline: headline._replace(digits=1 if headline.in_percent else 3)}
    for name, title in _FURTHER.get(group.first.study, {}).items():
        shown[name] = metric_named(name)._replace(title=title, in_percent=True, digits=1)
    return shown
