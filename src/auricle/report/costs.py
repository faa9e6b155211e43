"""Each model's cost beside its accuracy: costs.csv and its table."""

from collections.abc import Iterator
from statistics import mean

import pandas as pd

from auricle.config.costs import COSTS, Cost
from auricle.files import read_json
from auricle.plan import Plan
from auricle.plan.costs import networks_of
from auricle.plan.results import CELL_COLUMNS
from auricle.report.seed_groups import SeedGroup, seed_groups_of
from auricle.report.tables.results import label_count, row_labels
from auricle.report.tables.table import Table


def costs_by_group(plan: Plan) -> Iterator[tuple[SeedGroup, list[Cost]]]:
    """Each row of results that has networks, with its cost under each seed."""
    measured = read_json(plan.cost.path / COSTS) if plan.cost else {}
    for each in seed_groups_of(plan, with_folds=True):
        networks = list(map(networks_of, each.cells))
        if all(networks):
            yield each, [Cost.of_all([Cost(**measured[j.place]) for j in n]) for n in networks]


def costs_frame(plan: Plan) -> pd.DataFrame:
    """The rows of costs.csv: one for each result and seed."""
    rows = [
        each.key | cell.key | cost.model_dump()
        for each, costs in costs_by_group(plan)
        for cell, cost in zip(each.cells, costs, strict=True)
    ]
    frame = pd.DataFrame(rows, columns=[*CELL_COLUMNS, *plan.swept, *Cost.model_fields])
    return frame.astype({"flops": "Int64"})


def costs_table(plan: Plan) -> Table:
    """Each model's headline figure, with its size, arithmetic and latency."""
    rows, hardware = [], set()
    for each, costs in costs_by_group(plan):
        row = row_labels(each) | {each.headline.title: each.headline_text}
        for title, name, unit, digits in (
            ("Parameters (M)", "parameters", 1e6, 2),
            ("Size (MB)", "bytes", 1e6, 1),
            ("GFLOPs", "flops", 1e9, 2),
            ("Latency (ms)", "latency_ms", 1, 1),
        ):
            values = [getattr(cost, name) for cost in costs]
            row[title] = "" if None in values else f"{mean(values) / unit:.{digits}f}"
        rows.append(row)
        hardware.add(costs[0].hardware)
    notes = [
        "For one image, without the steps that prepare it. A multiplication and an addition count "
        f"as two FLOPs. The latency is on {', '.join(hardware)}."
    ]
    return Table("costs", "Cost beside accuracy", rows, label_count(plan.swept), notes)
