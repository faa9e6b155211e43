"""One short table for each experiment, narrow enough for a column of a paper."""

from dataclasses import replace

from auricle.config import Config
from auricle.config.metrics import METRICS, TABLE_METRICS, metric_named
from auricle.config.studies import Study
from auricle.report.findings import Findings
from auricle.report.names import file_name, set_title
from auricle.report.seed_groups import SeedGroup, grouped
from auricle.report.table import NOT_MEASURABLE, Table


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
    best = {form.heading: form.best for form in map(metric_named, _metrics(groups[0]))}
    table = Table(
        file_name("results", first.experiment),
        title,
        rows,
        len(varied),
        [" ".join(notes)],
        best=best,
        rivals_share=("Dataset", "Protocol"),
    )
    study = config.experiments[first.experiment]
    return _with_quotes(table, config, study) if isinstance(study, Study) else table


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
    cells = group.columns_with_interval(*_metrics(group))
    return {
        "95% interval" if heading == "Interval" else heading: cells[heading] for heading in cells
    }


def _metrics(group: SeedGroup) -> tuple[str, ...]:
    return TABLE_METRICS.get(group.first.study, (group.headline,))


def _with_quotes(table: Table, config: Config, study: Study) -> Table:
    """Other papers' rows follow ours. They are never bold, since their protocols differ."""
    rows, notes, citations = list(table.rows), list(table.notes), {}
    for quote in study.published:
        dataset = set_title(config, quote.dataset or study.test_sets[0])
        row = dict.fromkeys(table.columns, "") | {"Model": f"{quote.model} (quoted)"}
        has_column = "Dataset" in row
        row |= {"Dataset": dataset} if has_column else {}
        row |= {METRICS[name].heading: METRICS[name].text(v) for name, v in quote.metrics.items()}
        citations[len(rows)] = quote.citation.key
        rows.append(row)
        tested = "" if has_column or len(study.test_sets) == 1 else f" for {dataset}"
        notes.append(f"{quote.model} is quoted{tested}, and was not run here. {quote.protocol}")
    return replace(table, rows=rows, notes=notes, citations=citations)
